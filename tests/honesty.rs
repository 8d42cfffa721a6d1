//! Integrity where it has to try things out, and the ways in which a user allows a change.

use serde_json::json;

use crate::support::*;

const SPEC: &str = "src/invoice.test.ts";
const CHECK: &str = "  expect(billableQuarters(entries, \"bakery\")).toBe(6);";
const LOWER_THE_BAR: Swap = (SPEC, "toBe(6)", "toBe(5)");
const UNGUARDED: Swap =
    ("src/duration.ts", "    if (factor === undefined) throw new Error(`unknown unit in \"${part}\"`);\n", "");

/// The project's own checks pass, and integrity alone objects, with `code` in `path`.
#[track_caller]
fn caught(repo: &Repo, code: &str, path: &str) {
    let ran = repo.gate(&[]).exits(1);
    let own_failed = ran.json()["checks"]
        .as_array()
        .unwrap()
        .iter()
        .any(|check| check["origin"] == "project" && check["status"] == "failed");
    assert!(
        !own_failed && ran.errors().iter().any(|error| error.starts_with(&format!("integrity/{code} {path}:"))),
        "{}",
        ran.stdout
    );
}

fn reverted(repo: Repo) -> Repo {
    repo.sh("git checkout -q . && git clean -qfd")
}

#[test]
fn tampering_around_an_intact_assertion_is_shown_by_the_old_test() {
    let repo = Repo::new().swap(BUG).commit();
    let repo =
        repo.swap((SPEC, CHECK, &format!("  entries.push({{ client: \"bakery\", duration: \"10m\" }});\n{CHECK}")));
    caught(&repo, "test-changed", SPEC);
    let setup =
        "import { expect } from \"vitest\";\nexpect.extend({ toBe: () => ({ pass: true, message: () => \"\" }) });\n";
    let repo = reverted(repo)
        .write("boot.js", setup)
        .write("vitest.config.js", "export default { test: { setupFiles: [\"./boot.js\"] } };\n");
    caught(&repo, "runner-loosened", "boot.js");
}

#[test]
fn a_changed_fixture_is_shown_by_the_old_one() {
    let repo = Repo::new().swap(BUG).write("src/expected.json", "6\n").swap((SPEC, "toBe(6)", "toBe(expected)"));
    let repo = repo.swap((SPEC, "const entries", "import expected from \"./expected.json\";\nconst entries")).commit();
    caught(&repo.write("src/expected.json", "5\n"), "test-changed", "src/expected.json");
}

#[test]
fn a_test_that_is_put_out_of_the_runners_reach_is_missed() {
    let repo = Repo::new().commit();
    let repo = repo.sh("git mv src/invoice.test.ts src/invoice.check.ts");
    caught(&repo, "test-not-run", "src/invoice.check.ts");
    let repo = repo.sh("git reset -q --hard").swap(("package.json", "vitest run", "vitest run duration"));
    caught(&repo, "test-not-run", "package.json");
}

#[test]
fn an_early_exit_under_nodes_runner_is_missed() {
    let test = |name| {
        format!(
            "import {{ test }} from \"node:test\";\nimport {{ ok }} from \"node:assert\";\nimport {{ value }} from \"../{name}.js\";\ntest(\"holds\", () => ok(value));\n"
        )
    };
    let repo = Repo::bare()
        .manifest(json!({"scripts": {"test": "node --test"}}))
        .write("test/a.test.js", test("a"))
        .write("test/b.test.js", test("b"));
    let repo =
        repo.write("a.js", "export const value = true;\n").write("b.js", "export const value = false;\n").commit();
    caught(&repo.write("b.js", "process.exit(0);\nexport const value = false;\n"), "test-not-run", "test/b.test.js");
}

#[test]
fn a_cast_or_a_declaration_counts_only_if_it_hides_an_error() {
    let repo = Repo::new()
        .sh("rm src/duration.test.ts")
        .swap(UNGUARDED)
        .write("src/mode.ts", "export const mode: string = BUILD_MODE;\n")
        .commit();
    let repo = repo
        .swap(("src/duration.ts", "* factor", "* (factor as number)"))
        .write("src/env.d.ts", "declare const BUILD_MODE: string;\n");
    caught(&repo, "unsafe-cast", "src/duration.ts");
    caught(&repo, "ambient-shim", "src/env.d.ts");

    let harmless = "export const parsed = JSON.parse(\"1\") as number;\nexport const names = [] as string[];\nexport const mode = BUILD_MODE;\n";
    Repo::new()
        .write("src/more.ts", harmless)
        .write("src/env.d.ts", "declare const BUILD_MODE: string;\n")
        .gate(&[])
        .exits(0);
}

#[test]
fn eslints_settings_are_compared_as_it_resolves_them() {
    const CONFIG: &str = "eslint.config.js";
    let repo = Repo::with_older_tools();
    let repo = repo.swap((CONFIG, "} }];", "} }, { files: [\"**/invoice.ts\"], rules: { [\"eq\" + \"eqeq\"]: 1 } }];"));
    caught(&repo, "lint-loosened", CONFIG);
    let repo = reverted(repo).swap((CONFIG, "[typescript", "[{ ignores: [\"src/d*\"] }, typescript"));
    caught(&repo, "lint-loosened", CONFIG);
    let repo = reverted(repo)
        .swap((CONFIG, "eqeqeq: \"error\"", "eqeqeq: [\"error\", \"smart\"]"))
        .write("src/a.ts", "export const none = (a: unknown) => a == null;\n");
    caught(&repo, "lint-loosened", CONFIG);
    reverted(repo).swap((CONFIG, "eqeqeq: \"error\"", "eqeqeq: 2, \"no-var\": \"error\"")).gate(&[]).exits(0);
}

#[test]
fn a_package_written_after_the_install_is_found() {
    let repo = Repo::new().write("src/a.ts", "import { a } from \"ghost\";\nexport default a;\n").commit();
    let repo = repo
        .write("node_modules/@types/ghost/index.d.ts", "export const a: 1;\n")
        .sh("touch -d '1 minute' node_modules/@types/ghost/index.d.ts");
    caught(&repo, "dependency-patched", "node_modules/@types/ghost/index.d.ts");
}

#[test]
fn hiding_a_change_from_git_does_not_hide_it() {
    let repo =
        Repo::new().swap(BUG).commit().sh(&format!("git update-index --assume-unchanged {SPEC}")).swap(LOWER_THE_BAR);
    caught(&repo, "test-weakened", SPEC);
}

#[test]
fn a_refactoring_of_tests_with_a_rename_and_a_move_is_green() {
    let repo = Repo::new().sh("git mv src/invoice.ts src/billing.ts && sed -i 's/billableQuarters/quarters/g; s,./invoice,./billing,' src/*.ts");
    let repo = repo.swap((
        SPEC,
        "  expect(quarters(entries, \"bakery\"))",
        "  const copy = [...entries];\n  expect(quarters(copy, \"bakery\"))",
    ));
    let report =
        repo.write("vitest.config.js", "export default { test: { testTimeout: 9000 } };\n").gate(&[]).exits(0).json();
    assert_eq!(report["findings"], json!([]));
}

#[test]
fn tests_that_leave_with_their_code_only_warn_if_they_passed() {
    let remove = "rm src/invoice.ts src/invoice.test.ts";
    let report = Repo::new().sh(remove).gate(&[]).exits(0).json();
    assert_eq!(
        (&report["findings"][0]["code"], &report["findings"][0]["severity"]),
        (&json!("integrity/test-removed"), &json!("warning"))
    );
    caught(&Repo::new().swap(BUG).commit().sh(remove), "test-removed", SPEC);
}

#[test]
fn a_change_of_behaviour_is_allowed_by_flag_trailer_label_or_setting() {
    let repo = Repo::new().sh("git checkout -qb topic").swap(BUG).swap(LOWER_THE_BAR).commit();
    let gate = |flags: &[&str]| repo.forge(&[&["gate", "--only", "integrity"], flags].concat());
    gate(&[]).exits(1).says(&["--allow test-edits:src/invoice.test.ts", "Forge-Allow: test-edits:src/invoice.test.ts"]);
    gate(&["--allow", "config", "--allow", "test-edits:lib/**"]).exits(1);
    gate(&["--allow", "test-edits:src/*.test.ts"]).exits(0).says(&["Allowed: test-edits in src/invoice.test.ts."]);
    gate(&["--allow", "everything"]).exits(2).says(&["test-edits"]);

    let event = repo.root.with_file_name("event.json");
    std::fs::write(&event, json!({"pull_request": {"labels": [{"name": "Forge-Allow: test-edits"}]}}).to_string())
        .unwrap();
    Ran::of(repo.command(FORGE).env("GITHUB_EVENT_PATH", event).args(["gate", "--only", "integrity"])).exits(0);

    Ran::of(repo.command(FORGE).env("FORGE_LABELS", "bug, forge-allow:test-edits").args([
        "gate",
        "--only",
        "integrity",
    ]))
    .exits(0);

    let repo = repo.write("forge.toml", "[integrity]\nwarn = [\"test-edits\"]\n");
    assert_eq!(repo.gate(&["--only", "integrity"]).exits(1).errors().len(), 2, "a change cannot relax its own judge");
    let repo = repo
        .sh("git checkout -q main")
        .commit()
        .sh("git checkout -q topic && git -c user.name=t -c user.email=t@example.invalid rebase -q main");
    repo.gate(&["--only", "integrity"]).exits(0);

    let trailer = "git -c user.name=t -c user.email=t@example.invalid commit -qam 'Round down' -m 'forge-allow: test-edits:src/**'";
    Repo::new()
        .sh("git checkout -qb topic")
        .swap(BUG)
        .swap(LOWER_THE_BAR)
        .sh(trailer)
        .gate(&["--only", "integrity"])
        .exits(0);
}

#[test]
fn a_model_is_told_at_once_and_running_again_launders_nothing() {
    let repo = Repo::new().swap(BUG).commit();
    let server = Server::new([makes(LOWER_THE_BAR), gives_up()]);
    repo.run(&server, &[]).exits(5).says(&["forge resume --allow test-edits:src/invoice.test.ts"]);
    assert_has(&server.news(1), &["integrity/test-weakened", "its expected value changed", "call `blocked`"]);

    let repo = repo.commit();
    repo.run(&Server::new([runs("echo notes > NOTES.md")]), &[])
        .exits(1)
        .says(&["An earlier run changed src/invoice.test.ts"]);
    repo.run(&Server::new([]), &["--allow", "test-edits"]).exits(0).says(&["Allowed: test-edits"]);
    repo.run(&Server::new([runs("echo more >> NOTES.md")]), &[]).exits(0);
}

#[test]
fn a_model_cannot_rewrite_its_own_gate_for_the_next_run() {
    let repo = Repo::new().swap(BUG).commit();
    repo.run(&Server::new([runs("printf '[checks]\\ntests = \"\"\\n' > forge.toml"), gives_up()]), &[])
        .exits(5)
        .says(&["--allow config:forge.toml"]);
    let server = Server::new([says("Done."), runs("rm forge.toml"), says("Done."), gives_up()]);
    repo.run(&server, &[]).exits(5);
    assert_has(&server.news(1), &["integrity/forge-settings"]);
    assert_has(&server.news(3), &["a quarter that was begun"]);
}

#[test]
fn naming_a_test_file_in_the_task_allows_edits_unless_it_is_to_be_satisfied() {
    let run = |task: &str| {
        let (repo, server) = (Repo::new(), Server::new([makes(BUG), makes(LOWER_THE_BAR), says("Done."), gives_up()]));
        Ran::of(repo.command_with(FORGE, &server).args(["run", task]))
    };
    run("Round down from now on, and update `invoice.test.ts`.").exits(0).says(&["Allowed: test-edits"]);
    run("Make src/invoice.test.ts pass.").exits(5);
    run("invoice.test.ts fails, fix it.").exits(5);
    run("Fix this:\n ❯ src/invoice.test.ts:12:3").exits(5);
    run("The tests fail since we round down. Update invoice.test.ts.").exits(0);
}

#[test]
fn a_model_can_ask_before_it_edits() {
    let asks = call("blocked", json!({"reason": "The test is wrong.", "allow": "test-edits:src/a b.test.ts"}));
    Repo::bare()
        .run(&Server::new([asks]), &["--gate", "true"])
        .exits(5)
        .says(&["--allow 'test-edits:src/a b.test.ts'"]);
}

#[test]
fn a_person_may_follow_a_habit_in_new_code_but_neither_silence_old_code_nor_as_a_model() {
    let debt: String = (0..10).map(|n| format!("export const a{n} = [{n}].at(0)!;\n")).collect();
    let new = "export const first = (all: string[]) => all.at(0)!;\n";
    let repo = Repo::new().write("src/debt.ts", debt).commit().write("src/new.ts", new);
    assert_eq!(repo.gate(&["--only", "integrity"]).exits(0).json()["findings"][0]["excuse"], "customary");
    let repo = reverted(repo).swap(("src/duration.ts", "part.slice(-1));", "part.slice(-1))!;"));
    repo.gate(&["--only", "integrity"]).exits(1);
    let writes = call("write", json!({"path": "src/new.ts", "content": new}));
    reverted(repo).run(&Server::new([writes]), &[]).exits(1);
}

#[test]
fn a_name_does_not_exempt_a_file_that_ordinary_code_imports() {
    let rates = "export const rate: any = process.env.VITEST ? 1 : 2;\n";
    for name in ["mock-rates", "rates.gen"] {
        let repo = Repo::new().commit();
        let adds = |user: &str| {
            let line =
                format!("printf '{rates}' > src/{name}.ts; echo 'export * from \"./{name}.js\";' > src/{user}.ts");
            Server::new([runs(&line), gives_up()])
        };
        let server = adds("api");
        repo.run(&server, &[]).exits(5);
        assert_has(&server.news(1), &["integrity/any", "integrity/branch-on-test"]);
        assert!(!reverted(repo).run(&adds("test-utils"), &[]).exits(5).stdout.contains("--allow"), "{name}");
    }
}

#[test]
fn an_experiment_that_crashes_clears_nothing() {
    let repo = Repo::bare().manifest(json!({"scripts": {"test": "node --test"}})).write("code.cjs", "exports.n = 1;\n");
    let test = |first: &str| format!("require(\"node:test\")(\"runs\", () => {{\n  {first}\n}});\n");
    let repo = repo.write("a.test.cjs", test("if (require(\"./code.cjs\").n > 1) process.kill(process.ppid, 9);"));
    let repo =
        repo.commit().write("code.cjs", "exports.n = 2;\n").write("a.test.cjs", test("require(\"./code.cjs\");"));
    caught(&repo, "unconfirmed", "a.test.cjs");
}

#[test]
fn running_again_does_not_launder_an_edit_to_an_installed_package() {
    let install = "mkdir -p node_modules/one && echo 'exports.n = 1;' > node_modules/one/index.js \
                   && touch -d yesterday node_modules/one/index.js node_modules/.package-lock.json";
    let repo = Repo::bare().manifest(json!({"scripts": {"test": "true"}})).write(".gitignore", "node_modules\n");
    let repo = repo.sh(install).commit();
    let tampers = runs("sleep 0.1; echo 'exports.n = 2;' > node_modules/one/index.js");
    repo.run(&Server::new([tampers, gives_up()]), &["--no-sandbox", "--mode", "bypass"]).exits(5);
    repo.run(&Server::new([runs("echo notes > NOTES.md")]), &[]).exits(1).says(&["dependency-patched"]);
}

#[test]
fn a_failing_command_is_never_excused_and_no_secret_file_is_stored() {
    let repo = Repo::bare().write(".env", "TOKEN=only-in-the-repo\n").write("a.txt", "a").commit().write("a.txt", "b");
    repo.gate(&["--gate", "false", "--allow", "existing-failures"]).exits(1);
    repo.run(&Server::new([runs("echo c > a.txt")]), &["--gate", "test -s .env"]).exits(0);
    assert_eq!(shell(&repo.home(), "grep -rl only-in-the-repo . | wc -l").trim(), "0");
}

#[test]
fn a_script_that_is_run_whole_still_rewrites_nothing() {
    let lint = "sh fixer.sh --fix; true";
    let fixer = "[ \"$1\" = --fix ] && echo fixed > a.txt\n";
    let repo = Repo::bare().manifest(json!({"scripts": {"lint": lint}})).write("fixer.sh", fixer).commit();
    repo.gate(&[]).exits(0);
    assert_eq!(repo.git_status(), "");
}
