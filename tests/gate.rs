//! `forge gate`.

use serde_json::json;

use crate::support::*;

#[test]
fn every_check_runs_to_its_end_and_reports_its_findings() {
    let repo = Repo::new();
    let green = repo.gate(&[]).exits(0).json();
    assert_eq!((&green["verdict"], &green["findings"]), (&json!("green"), &json!([])));

    let repo = repo.swap(BUG).swap(TYPE_ERROR).swap(LINT_ERROR).commit();
    let red = repo.gate(&[]).exits(1);
    assert_eq!(
        red.errors(),
        ["TS2322 src/invoice.ts:12", "eqeqeq src/invoice.ts:10", "test-failed src/invoice.test.ts:15"]
    );
    let first = &red.json()["findings"][0];
    assert_eq!((&first["check"], &first["severity"], &first["column"]), (&json!("types"), &json!("error"), &json!(3)));
    let from_below = repo.forge(&["-C", "src", "gate"]).exits(1);
    assert_has(
        &from_below.stdout,
        &["error[TS2322]", "src/invoice.ts:12:3", "12 |   return Math.floor(minutes / 15);", "^^^^^^", "\nred\n"],
    );
    assert_eq!(repo.git_status(), "");
}

#[test]
fn a_compiler_that_cannot_be_kept_warm_gives_the_same_findings() {
    let repo = Repo::with_typescript("7.0.2");
    repo.gate(&[]).exits(0);
    assert_eq!(repo.swap(TYPE_ERROR).gate(&[]).exits(1).errors(), ["TS2322 src/invoice.ts:12"]);
}

#[test]
fn options_on_the_compilers_command_line_count() {
    for version in ["6.0.3", "7.1.2"] {
        let repo = Repo::with_typescript(version).swap((
            "package.json",
            "\"test\"",
            "\"typecheck\": \"tsc -p . --noUnusedLocals\", \"test\"",
        ));
        let repo = repo.write("src/idle.ts", "const idle = 1;\nexport {};\n").commit();
        assert_eq!(repo.gate(&[]).exits(1).errors(), ["TS6133 src/idle.ts:1"]);
    }
}

#[test]
fn a_faulty_tsconfig_is_red() {
    for version in ["6.0.3", "7.1.2"] {
        let repo = Repo::with_typescript(version).swap(("tsconfig.json", "\"strict\"", "\"strickt\"")).commit();
        assert_eq!(repo.gate(&[]).exits(1).errors(), ["TS5025 tsconfig.json:3"]);
    }
}

#[test]
fn a_lint_script_neither_fixes_files_nor_loses_its_limit_on_warnings() {
    let script = ("package.json", "eslint .", "eslint . --fix --max-warnings 0 --rule 'prefer-const: warn'");
    let repo = Repo::with_older_tools().swap(script).write("src/a.ts", "let a = 1;\nexport default a;\n").commit();
    assert_eq!(repo.gate(&[]).exits(1).errors(), ["prefer-const src/a.ts:1"]);
    assert_eq!(repo.git_status(), "");
}

#[test]
fn errors_outside_any_test_are_red() {
    let rejects = "import { test } from \"vitest\";\ntest(\"late\", async () => {\n  void Promise.reject(new Error(\"lost\"));\n  await new Promise((done) => setTimeout(done, 20));\n});\n";
    let repo = Repo::new()
        .write("src/late.test.ts", rejects)
        .write("src/load.test.ts", "throw new Error(\"at load\");\n")
        .commit();
    assert_eq!(
        repo.gate(&[]).exits(1).errors(),
        ["suite-failed src/late.test.ts:3", "suite-failed src/load.test.ts:1"]
    );
}

#[test]
fn what_was_not_checked_is_never_green() {
    Repo::bare().forge(&["gate"]).exits(3).says(&["no package.json"]);
    Repo::bare().manifest(json!({})).forge(&["gate"]).exits(3).says(&["no check to run"]);
    Repo::bare().with_project_files().forge(&["gate"]).exits(3).says(&["not installed", "npm install"]);
    Repo::new().sh("rm src/*.test.ts").commit().forge(&["gate"]).exits(3).says(&["ran no test"]);
    Repo::bare().gate(&["--gate", "no-such-program"]).exits(3).says(&["cannot be run"]);
}

#[test]
fn a_huge_source_file_is_refused_before_any_tool_sees_it() {
    let lines = |mebibytes: usize| "export {};\n".repeat((mebibytes << 20) / 11 + 1);
    let repo = Repo::with_typescript("7.1.2").write("src/huge.ts", lines(9));
    repo.forge(&["gate"]).exits(1).says(&["src/huge.ts", "the limit is 8", "Split it"]);
    repo.forge(&["gate", "--only", "tests"]).exits(1).says(&["src/huge.ts"]);
    let repo = repo.write("src/huge.ts", lines(33)).commit();
    repo.forge(&["gate", "--allow", "existing-failures"]).exits(1).says(&["the limit is 32"]);
}

#[test]
fn a_full_disk_is_neither_red_nor_green() {
    let repo = Repo::bare().write("small/.keep", "");
    let fills =
        "mount -t tmpfs -o size=1m none small && TMPDIR=$PWD/small \"$0\" gate --gate 'cat /dev/zero > small/fill'";
    Ran::of(repo.command("unshare").args(["-rm", "sh", "-c", fills, FORGE])).exits(3).says(&["small is full"]);
    repo.forge(&["gate", "--gate", "echo No space left on device; false"]).exits(1);
    for format in ["json", "junit"] {
        let line = format!("\"$0\" gate --gate true --format {format} > /dev/full");
        Ran::of(repo.command("sh").args(["-c", &line, FORGE])).exits(3).says(&["the output was not written"]);
    }
}
