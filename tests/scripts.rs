//! The project's own commands: forge says what they would say, with a place, and lets none of them change the code.

use serde_json::{Value, json};

use crate::support::*;

const DOUBLE: &str = "exports.double = (n) => n + 2;\n";

/// A test that fails on its third line, with `test` from the module `runner`.
fn doubles(runner: &str) -> String {
    let test = match runner {
        "mocha" => "const test = it;".to_owned(),
        "ava" => "import test from \"ava\";".to_owned(),
        _ => format!("import {{ test }} from \"{runner}\";"),
    };
    let imports = "import assert from \"node:assert\"; import math from \"./double.cjs\";";
    format!("{imports} {test}\ntest(\"doubles\", () => {{\n  assert.equal(math.double(21), 42);\n}});\n")
}

#[test]
fn a_file_that_a_check_rewrites_is_put_back_with_or_without_the_sandbox() {
    let repo = Repo::bare().manifest(json!({"scripts": {"lint": "sh tidy.sh"}})).write("a.js", "const a = 1;\n");
    let repo = repo.write("tidy.sh", "sed -i s/var/const/ a.js\n").commit();
    repo.gate(&[]).exits(0);
    let server = Server::new([makes(("a.js", "const", "var")), says("Done."), gives_up()]);
    repo.run(&server, &["--no-autofix"]).exits(5);
    assert_has(&server.news(2), &["a.js source-rewritten"]);
    assert_eq!(repo.gate(&["--only", "lint"]).exits(1).errors(), ["source-rewritten a.js:null"]);
    assert_eq!(repo.read("a.js"), "var a = 1;\n");
}

#[test]
fn a_runner_that_is_judged_by_its_exit_code_still_gives_a_place() {
    let tools = json!({"mocha": "12.0.3", "ava": "8.6.1", "@playwright/test": "1.64.1"});
    let mut repo = Repo::with_tools(tools.clone(), json!({}))
        .write("double.cjs", DOUBLE)
        .write(".gitignore", "node_modules\nout\ntest-results\n");

    for (script, runner) in [
        ("mocha *.test.mjs", "mocha"),
        ("ava", "ava"),
        ("playwright test", "@playwright/test"),
        ("node --test-reporter=tap double.test.mjs", "node:test"),
        ("mkdir -p out; node --test-reporter=junit double.test.mjs > out/report.xml", "node:test"),
    ] {
        repo = repo
            .manifest(json!({"devDependencies": tools, "scripts": {"test": script}}))
            .write("double.test.mjs", doubles(runner))
            .commit();
        let ran = repo.gate(&["--only", "tests"]).exits(1);
        assert_eq!(ran.errors(), ["test-failed double.test.mjs:3"], "{script}: {}", ran.stdout);
        assert_has(ran.json()["findings"][0]["message"].as_str().unwrap(), &["doubles"]);
    }
}

#[test]
fn a_jest_failure_that_holds_a_bigint_or_a_cycle_is_reported() {
    let test = "test(\"big\", () => expect(1n).toBe(2n));\ntest(\"cycle\", () => { const a = {}; a.a = a; expect(a).toEqual({}); });\n";
    let repo = Repo::with_tools(json!({"jest": JEST.1}), json!({"test": "jest --watchAll false"}))
        .write("a.test.cjs", test)
        .commit();
    assert_eq!(
        repo.gate(&["--only", "tests"]).exits(1).errors(),
        ["test-failed a.test.cjs:1", "test-failed a.test.cjs:2"]
    );
}

#[test]
fn flags_and_settings_that_make_a_tool_lenient_or_cached_give_no_false_red() {
    let rejects = "import { test } from \"vitest\";\ntest(\"late\", async () => {\n  void Promise.reject(new Error(\"lost\"));\n  await new Promise((done) => setTimeout(done, 20));\n});\n";
    let repo = Repo::bare().with_project_files().pinning(&[OLDER_TOOLS, &[("prettier", "3.6.2")]].concat()).install();
    let scripts = "\"eslint . --quiet --fix --fix-type layout\", \"format:check\": \"prettier --check --cache --cache-strategy content b.js\"";
    let repo = repo
        .with_eslint("export default [{ rules: { \"no-console\": \"warn\" } }];\n")
        .swap(("package.json", "\"eslint .\"", scripts))
        .write("b.js", "console.log(1);\n")
        .write("src/late.test.ts", rejects)
        .write("vitest.config.js", "export default { test: { dangerouslyIgnoreUnhandledErrors: true } };\n")
        .commit();
    assert_eq!(repo.gate(&["--only", "lint,format,tests"]).exits(0).json()["findings"], json!([]));
}

#[test]
fn the_tasks_of_nx_and_turborepo_run_after_those_that_they_depend_on() {
    let tools = json!({"nx": "24.2.1", "turbo": "2.11.19"});
    let test = doubles("node:test");
    let root = |scripts: Value| json!({"name": "shop", "packageManager": "npm@11.0.0", "workspaces": ["math"], "devDependencies": tools, "scripts": scripts});
    let repo = Repo::with_tools(tools.clone(), json!({}))
        .write(".gitignore", "node_modules\n.nx\n.turbo\ndouble.cjs\n")
        .write("math/double.txt", DOUBLE)
        .write("math/double.test.mjs", test);
    let make = "cp double.txt double.cjs";
    let target = |command| json!({"command": command, "options": {"cwd": "math"}});
    let mut targets = json!({"make": target(make), "test": target("node --test")});
    targets["test"]["dependsOn"] = json!(["make"]);
    let repo = repo
        .manifest(root(json!({})))
        .write("nx.json", "{}")
        .write("math/project.json", json!({"name": "math", "targets": targets}).to_string())
        .commit();
    assert_eq!(repo.gate(&["--only", "tests"]).exits(1).errors(), ["test-failed math/double.test.mjs:3"]);
    let repo = repo.swap(("math/project.json", "node --test", "true"));
    assert_eq!(
        repo.gate(&["--only", "integrity"]).exits(1).errors(),
        ["integrity/script-loosened math/project.json:null"]
    );

    let repo = repo
        .sh("rm nx.json math/project.json math/double.cjs")
        .manifest(root(json!({"test": "turbo run test"})))
        .write("turbo.json", json!({"tasks": {"make": {"cache": false}, "test": {"dependsOn": ["make"]}}}).to_string())
        .write(
            "math/package.json",
            json!({"name": "math", "scripts": {"make": make, "test": "node --test"}}).to_string(),
        )
        .commit();
    assert_eq!(repo.gate(&["--only", "tests"]).exits(1).errors(), ["test-failed math/double.test.mjs:3"]);
}
