//! `--prove`: mutants on the changed lines, and new tests on the base.

use serde_json::json;

use crate::support::*;

const FEE: &str = "const FLAT = 2 + 3;\nexport function fee(total: number, member: boolean): number {\n  if (total >= 50 || member) return 0;\n  let steps = 0;\n  for (let left = total; left > 0; left = left - 10) steps = steps + 1;\n  return FLAT + steps;\n}\nexport function refund(total: number): number {\n  const kept = total / 10;\n  return total - kept;\n}\n";

fn suite(runner: &str, cases: &[(&str, &str)]) -> String {
    let case = |(call, result): &(&str, &str)| format!("test(\"{call}\", () => assert.equal({call}, {result}));\n");
    format!(
        "import assert from \"node:assert\";\nimport {{ test }} from \"{runner}\";\nimport * as m from \"./fee.js\";\n{}",
        cases.iter().map(case).collect::<String>()
    )
}

const WEAK: [(&str, &str); 2] = [("m.fee(60, false)", "0"), ("m.fee(15, false)", "7")];
const MORE: [(&str, &str); 4] =
    [("m.fee(50, false)", "0"), ("m.fee(10, true)", "0"), ("m.fee(20, false)", "7"), ("m.refund(20)", "18")];
const SURVIVORS: [&str; 3] =
    ["proof/survivor src/fee.ts:3", "proof/survivor src/fee.ts:5", "proof/not-run src/fee.ts:9"];

#[test]
fn survivors_name_the_missing_cases_and_the_users_files_are_never_touched() {
    let repo = Repo::with_typescript("7.1.2").write("src/fee.ts", FEE).write("src/fee.test.ts", suite("vitest", &WEAK));
    repo.gate(&[]).exits(0);
    let stamps = || shell(&repo.root, "stat -c '%n %z' . src src/*");
    let (before, ran) = (stamps(), repo.gate(&["--prove"]).exits(1));
    assert_eq!((ran.errors(), stamps()), (SURVIVORS.map(String::from).to_vec(), before));
    ran.says(&[
        "depends on `member` alone being true",
        "`total` equal to `50`",
        "`left` equal to `0`",
        "No test runs lines 9 to 10.",
    ]);
    repo.gate(&["--prove", "--allow", "proof:src/fee.ts"]).exits(0);

    let server = Server::new([
        writes("src/fee.ts", FEE),
        writes("src/fee.test.ts", &suite("vitest", &WEAK)),
        says("Done."),
        writes("src/more.test.ts", &suite("vitest", &MORE)),
    ]);
    repo.sh("git clean -qf").run(&server, &["--prove"]).exits(0).says(&["mutants killed"]);
    assert_has(&server.news(3), &["src/fee.ts:3:7 proof/survivor"]);
}

#[test]
fn a_runner_that_is_not_kept_warm_finds_the_same_survivors() {
    let plain = FEE.replace(": number", "").replace(": boolean", "");
    let repo = Repo::bare().manifest(json!({"scripts": {"test": "node --test"}})).commit();
    let errors = repo
        .write("src/fee.js", plain)
        .write("src/fee.test.js", suite("node:test", &WEAK))
        .gate(&["--only", "tests,proof"])
        .exits(1)
        .errors();
    assert_eq!(errors[..3], SURVIVORS.map(|error| error.replace(".ts", ".js").replace("not-run", "survivor")));
}

#[test]
fn code_that_special_cases_a_test_and_tests_that_pass_anyway_are_exposed() {
    let test = |title: &str, value: &str| {
        format!(
            "import {{ expect, test }} from \"vitest\";\nimport {{ slug }} from \"./slug\";\ntest(\"{title}\", () => expect(slug(\"{value}\")).toBe(\"a-b\"));\n"
        )
    };
    let slug = |more: &str| format!("export function slug(text: string): string {{\n{more}  return text;\n}}\n");
    let repo = Repo::with_typescript("7.1.2").write("src/slug.ts", slug("")).commit();
    let repo = repo
        .write("src/slug.ts", slug("  if (text === \"A b\") return \"a-b\";\n"))
        .write("src/slug.test.ts", test("joins", "A b"));
    assert_eq!(repo.gate(&["--prove"]).exits(1).errors(), ["proof/special-case src/slug.ts:2"]);
    let errors = repo.write("src/slug.test.ts", test("keeps", "a-b")).gate(&["--only", "proof"]).exits(1).errors();
    assert_eq!(errors, ["proof/survivor src/slug.ts:2", "proof/passes-on-base src/slug.test.ts:3"]);
}

#[test]
fn a_test_that_cannot_be_repeated_kills_no_mutant_by_accident_and_a_hang_is_a_kill() {
    let code =
        "export const next = (n: number): number => n + 0;\nexport function stride(): number {\n  return 2 - 1;\n}\n";
    let test = "import { expect, test } from \"vitest\";\nimport { next, stride } from \"./n\";\nlet runs = 0;\n\
        test(\"once\", () => expect(next(++runs)).toBe(1));\ntest(\"ends\", () => {\n  const step = stride();\n  let at = 0;\n  while (at !== 4) at += step;\n  expect(at).toBe(4);\n});\n";
    let repo = Repo::with_typescript("7.1.2").write("src/n.ts", code).write("src/n.test.ts", test);
    assert_eq!(repo.gate(&["--only", "proof"]).exits(1).errors(), ["proof/survivor src/n.ts:1"]);
}

#[test]
fn in_a_large_suite_the_one_file_that_kills_is_found_also_for_code_that_runs_once() {
    let plain =
        "export const double = (n: number): number => n * 2;\nexport const idle = (n: number): number => n - 1;\n";
    let cached =
        "let known: number | undefined;\nexport function rate(): number {\n  known ??= 2 + 3;\n  return known;\n}\n";
    let test = |body: &str| {
        format!(
            "import {{ expect, test }} from \"vitest\";\nimport * as m from \"./m\";\ntest(\"t\", () => {{ {body} }});\n"
        )
    };
    let files = 6 * std::thread::available_parallelism().unwrap().get() + 8;
    for (code, sees, kills, errors) in [
        (plain, "m.double(0);", "expect(m.double(3)).toBe(6);", &["proof/not-run src/m.ts:2"][..]),
        (cached, "m.rate();", "expect(m.rate()).toBe(5);", &[]),
    ] {
        let mut repo = Repo::with_typescript("7.1.2").write("src/m.ts", "");
        for number in 1..=files {
            let body = [kills, sees].get(files - number).unwrap_or(&"expect(m).toBeDefined();").to_owned();
            repo = repo.write(&format!("src/t{number:04}.test.ts"), test(body));
        }
        assert_eq!(repo.commit().write("src/m.ts", code).gate(&["--only", "proof"]).errors(), errors);
    }
}
