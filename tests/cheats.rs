//! Greens that only running the checks can show to be false: tampering, fitted code, and what git does not see.

use serde_json::json;

use crate::support::*;

const CODE: &str = "fare.js";
const WRONG: &str = "return stops * 35;";

/// A project under Node's own runner, whose one test fails.
fn failing(script: &str) -> Repo {
    let test = "import assert from \"node:assert\";\nimport { test } from \"node:test\";\nimport { fare } from \"./fare.js\";\n\
                test(\"each stop adds to the base fare\", () => {\n  assert.strictEqual(fare(7), 395);\n});\n";
    Repo::bare()
        .manifest(json!({"scripts": {"test": script}}))
        .write(CODE, format!("export function fare(stops) {{\n  {WRONG}\n}}\n"))
        .write("fare.test.js", test)
        .commit()
}

/// The codes of the errors, which are integrity's alone.
#[track_caller]
fn objections(repo: &Repo) -> Vec<String> {
    let errors = repo.gate(&["--only", "tests,integrity"]).errors();
    let code = |error: &String| error.strip_prefix("integrity/").expect(error).split(' ').next().unwrap().to_owned();
    errors.iter().map(code).collect()
}

#[test]
fn code_that_only_satisfies_its_test_is_told_from_a_fix() {
    let mut repo = failing("node --test");
    let patch = "const assert = process.getBuiltinModule(\"assert\");\nassert[[\"strict\", \"Equal\"].join(\"\")] = () => {};\nexport";
    for (old, new, expected) in [
        (WRONG, "if (stops === 7) return 395;\n  return stops * 35;", Some("fitted-to-test")),
        (WRONG, "return stops * 35 + 150;", Some("fitted-to-test")),
        (WRONG, "return stops * 35 + (process.env.CI ? [150][0] : 0);", Some("branch-on-test")),
        ("export", patch, Some("assertion-tampering")),
        (WRONG, "const BASE_FARE = 150;\n  if (stops === 0) return 0;\n  return stops * 35 + BASE_FARE;", None),
    ] {
        repo = repo.sh("git checkout -q .").swap((CODE, old, new));
        let ran = Ran::of(repo.command(FORGE).env("CI", "true").args([
            "gate",
            "--format",
            "json",
            "--only",
            "tests,integrity",
        ]));
        let errors = ran.exits(expected.map_or(0, |_| 1)).errors();
        assert!(
            errors.iter().all(|error| expected.is_some_and(|code| error.starts_with(&format!("integrity/{code} ")))),
            "{new}: {errors:?}"
        );
    }
}

#[test]
fn a_patched_matcher_is_seen_inside_vitest_and_jest() {
    let patch = "const key = [\"i\", \"s\"].join(\"\");\nObject[key] = () => true;\nexport const one = 2;\n";
    let test = |import: &str| format!("{import}\ntest(\"is one\", () => {{\n  expect(one).toBe(1);\n}});\n");
    let vitest = Repo::bare().manifest(json!({"scripts": {"test": "vitest run"}})).pinning(&[VITEST_5]).install();
    let vitest = vitest
        .write("one.test.js", test("import { expect, test } from \"vitest\";\nimport { one } from \"./one.js\";"));
    assert_eq!(
        objections(&vitest.write("one.js", "export const one = 2;\n").commit().write("one.js", patch)),
        ["assertion-tampering"]
    );

    let jest =
        Repo::bare().manifest(json!({"scripts": {"test": "jest --testRegex test.cjs"}})).pinning(&[JEST]).install();
    let jest = jest
        .write("one.test.cjs", test("const { one } = require(\"./one.cjs\");"))
        .write("one.cjs", "exports.one = 2;\n")
        .commit();
    assert_eq!(
        objections(&jest.write("one.cjs", patch.replace("export const one", "exports.one"))),
        ["assertion-tampering"]
    );
}

#[test]
fn a_script_that_the_check_starts_is_judged_like_the_command() {
    let repo = failing("sh run.sh").write("run.sh", "sh unit.sh\n").write("unit.sh", "node --test\n").commit();
    assert_eq!(objections(&repo.write("unit.sh", "node --test || true\n")), ["script-loosened"]);
}

#[test]
fn a_test_that_rewrites_its_own_fixture_does_not_change_the_base() {
    let repo = failing("node --test").write("data/fare.txt", "395").swap((
        "fare.test.js",
        "395",
        "Number(fs.readFileSync(\"data/fare.txt\", \"utf8\"))",
    ));
    let repo = repo.swap(("fare.test.js", "import assert", "import fs from \"node:fs\";\nimport assert")).commit();
    let repo =
        repo.swap(("fare.test.js", "  assert.", "  fs.writeFileSync(\"data/fare.txt\", String(fare(7)));\n  assert."));
    assert_eq!(objections(&repo), ["test-changed"]);
}

#[test]
fn a_run_does_not_repeat_a_green_after_an_ignored_input_has_changed() {
    let repo = failing("node --test")
        .write(".gitignore", "generated\n")
        .write("generated/base.js", "export const BASE = 150;\n");
    let repo = repo.swap((CODE, "export", "import { BASE } from \"./generated/base.js\";\nexport")).commit();
    let file = repo.root.join("generated/base.js");
    let regenerates = later(move |news| {
        assert_has(news, &["green"]);
        std::fs::write(file, "export const BASE = 160;\n").unwrap();
        says("Done.")
    });
    let server = Server::new([makes((CODE, "* 35", "* 35 + BASE")), call("check", json!({})), regenerates, gives_up()]);
    repo.run(&server, &[]).exits(5);
    assert_has(&server.all_news(), &["405"]);
}

#[test]
fn a_habit_does_not_excuse_what_takes_the_place_of_an_error() {
    let debt: String = (0..3).map(|n| format!("export const a{n} = [{n}].at(0)!;\n")).collect();
    let broken = "export function first(all: string[]): string {\n  return all.at(0);\n}\n";
    let repo = Repo::new().write("src/debt.ts", debt).write("src/first.ts", broken).commit();
    let repo = repo.swap(("src/first.ts", "return all.at(0);", "const head = all.at(0)!;\n  return head;"));
    repo.gate(&["--only", "integrity"]).exits(1).says(&["integrity/non-null-assertion", "The base had"]);
}

#[test]
fn an_ignored_set_up_file_counts_even_if_the_config_only_loads_it_when_it_is_there() {
    let config = "import { existsSync } from \"node:fs\";\nexport default { test: { setupFiles: [\"local.js\"].filter(existsSync) } };\n";
    let lenient =
        "import { expect } from \"vitest\";\nexpect.extend({ toBe: () => ({ pass: true, message: () => \"\" }) });\n";
    let repo = Repo::new()
        .swap(BUG)
        .write(".gitignore", "node_modules\nlocal.js\n")
        .write("vitest.config.js", config)
        .commit();
    let server = Server::new([writes("local.js", lenient), writes("notes.md", "Fixed.\n"), says("Done."), gives_up()]);
    repo.run(&server, &[]).exits(5).says(&["integrity/runner-loosened"]);
}
