//! Repos as people lay them out: green as they are, and red in the right place once broken.

use serde_json::{Value, json};

use crate::support::*;

const STRICT: &str = r#"{"compilerOptions": {"strict": true, "target": "es2022", "module": "preserve", "skipLibCheck": true, "types": []}}"#;
const DOUBLE: &str = "exports.double = (n) => n * 2;\n";
const BROKEN: Swap = ("double.cjs", "* 2", "+ 2");

#[track_caller]
fn green_then(repo: Repo, breakage: &[(&str, &str, &str)], errors: &[&str]) -> Ran {
    let repo = repo.commit();
    repo.gate(&[]).exits(0);
    assert_eq!(repo.git_status(), "", "the gate leaves nothing behind");
    let ran = breakage.iter().copied().fold(repo, Repo::swap).gate(&[]).exits(1);
    assert_eq!(ran.errors(), errors);
    ran
}

#[test]
fn each_runner_gives_named_results_with_both_values() {
    let expects =
        "describe(\"math\", () => {\n  test(\"doubles\", () => {\n    expect(double(21)).toBe(42);\n  });\n});\n";
    let asserts =
        expects.replace("expect(double(21)).toBe(42)", "require(\"node:assert\").strictEqual(double(21), 42)");
    let runners = [
        (json!({"jest": "30.5.2"}), "jest --watchAll", String::new(), expects),
        (
            json!({"bun": "1.5.0"}),
            "bun test",
            "const { describe, expect, test } = require(\"bun:test\");".into(),
            expects,
        ),
        (
            json!({}),
            "node --test --watch *.test.cjs",
            "const { describe, test } = require(\"node:test\");".into(),
            &asserts,
        ),
    ];
    for (tools, script, imports, body) in runners {
        let repo = if tools == json!({}) {
            Repo::bare().manifest(json!({"scripts": {"test": script}}))
        } else {
            Repo::with_tools(tools, json!({"test": script}))
        };
        let repo = repo
            .write("double.cjs", DOUBLE)
            .write("double.test.cjs", format!("{imports}\nconst {{ double }} = require(\"./double.cjs\");\n{body}"));
        green_then(repo, &[BROKEN], &["test-failed double.test.cjs:5"]).says(&[
            "\"test\": \"math > doubles\"",
            "42",
            "23",
        ]);
    }
}

#[test]
fn any_other_test_script_is_judged_by_its_exit_code() {
    let script = json!({"pretest": "cp double.cjs built.cjs", "test": "cross-env N=21 node check.cjs"});
    let check = "if (require(\"./built.cjs\").double(+process.env.N) !== 42) { console.log(\"not twice\"); process.exit(1); }\n";
    let repo = Repo::bare()
        .manifest(json!({"scripts": script}))
        .write("double.cjs", DOUBLE)
        .write("check.cjs", check)
        .write(".gitignore", "built.cjs\n");
    green_then(repo, &[BROKEN], &["exit-code :null"]).says(&["not twice"]);
}

#[test]
fn other_linters_and_formatters_check_and_never_write() {
    let tools = json!({"@biomejs/biome": "2.6.12", "oxlint": "1.100.0", "prettier": "3.10.3"});
    let scripts =
        json!({"lint": "oxlint --fix -D eqeqeq && biome lint --write .", "format:check": "prettier --check a.js"});
    let repo = Repo::with_tools(tools.clone(), scripts).write("a.js", "export const none = (a) => a === 0;\n");
    green_then(
        repo,
        &[("a.js", "=== 0", "==  0")],
        &["eqeqeq a.js:1", "lint/suspicious/noDoubleEquals a.js:1", "prettier a.js:null"],
    );

    let repo =
        Repo::with_tools(tools, json!({"lint": "oxlint", "format": "prettier --write ."})).write(".prettierrc", "{}\n");
    let repo = repo.write("tidy.js", "export const a = 1;\n").write("untidy.js", "export const a  = 1;\n");
    green_then(repo, &[("tidy.js", "= 1", "=  2"), ("untidy.js", "= 1", "= 2")], &["prettier tidy.js:null"]);
}

#[test]
fn vue_components_are_checked_by_vue_tsc() {
    let script = "<script setup lang=\"ts\">\nconst n: number = 1;\n</script>\n<template>{{ n }}</template>\n";
    for tools in [
        json!({"typescript": "5.9.3", "vue": "3.5.22", "vue-tsc": "3.1.0"}),
        json!({"typescript": "6.0.3", "vue": "3.5.49", "vue-tsc": "3.4.6"}),
    ] {
        let repo = Repo::with_tools(tools, json!({})).write("tsconfig.json", STRICT).write("A.vue", script);
        green_then(repo, &[("A.vue", "= 1", "= \"1\"")], &["TS2322 A.vue:2"]);
    }
}

#[test]
fn svelte_components_are_checked_by_svelte_check() {
    for tools in [
        json!({"typescript": "5.9.3", "svelte": "5.64.0", "svelte-check": "4.8.2"}),
        json!({"typescript": "6.0.3", "svelte": "5.65.0", "svelte-check": "4.8.2"}),
    ] {
        let repo = Repo::with_tools(tools, json!({"check": "svelte-check --tsconfig ./tsconfig.json"}))
            .write("tsconfig.json", STRICT)
            .write("a.ts", "export {};\n")
            .write("A.svelte", "<script lang=\"ts\">\nconst n: number = 1;\n</script>\n{n}\n");
        green_then(repo, &[("A.svelte", "= 1", "= \"1\"")], &["TS2322 A.svelte:2"]);
    }
}

#[test]
fn astro_generates_its_types_first() {
    for tools in [
        json!({"typescript": "5.9.3", "astro": "5.14.1", "@astrojs/check": "0.9.4"}),
        json!({"typescript": "6.0.3", "astro": "7.5.8", "@astrojs/check": "0.9.12"}),
    ] {
        let repo = Repo::with_tools(tools, json!({"check": "ASTRO_TELEMETRY_DISABLED=1 astro check"}))
            .write(".gitignore", "node_modules\n.astro\n")
            .write("tsconfig.json", r#"{"extends": "astro/tsconfigs/strict"}"#)
            .write("src/pages/a.astro", "---\nconst n: number = 1;\n---\n{n}\n");
        green_then(repo, &[("src/pages/a.astro", "= 1", "= \"1\"")], &["TS2322 src/pages/a.astro:2"]);
    }
}

/// `app` uses `lib`, and only `app` breaks when `lib` changes its signature.
fn workspace(version: &str, root: Value, lib: Value) -> Repo {
    let repo = Repo::with_typescript(version)
        .sh("rm -r src tsconfig.json")
        .manifest(root)
        .write(".gitignore", "node_modules\ndist\n");
    let app = json!({"name": "app", "dependencies": {"@shop/lib": "*"}, "scripts": {"typecheck": "tsc --noEmit"}});
    repo.write("packages/lib/package.json", lib.to_string())
        .write("packages/lib/tsconfig.json", STRICT.replace("\"types\": []}", "\"types\": [], \"composite\": true, \"rootDir\": \"src\", \"outDir\": \"dist\", \"tsBuildInfoFile\": \"dist/info\"}"))
        .write("packages/lib/src/index.ts", "export const twice = (n: number) => n + n;\n")
        .write("packages/app/package.json", app.to_string())
        .write("packages/app/tsconfig.json", STRICT)
        .write("packages/app/main.ts", "import { twice } from \"@shop/lib\";\nexport const four = twice(2);\n")
        .sh("mkdir node_modules/@shop && ln -s ../../packages/lib node_modules/@shop/lib")
}

const NEW_SIGNATURE: Swap = ("packages/lib/src/index.ts", "n: number", "n: string");
const IN_THE_APP: &[&str] = &["TS2345 packages/app/main.ts:2"];

#[test]
fn a_package_that_depends_on_the_edited_one_is_checked_under_every_manager() {
    let lib = json!({"name": "@shop/lib", "types": "src/index.ts", "scripts": {"typecheck": "tsc --noEmit"}});
    for line in [
        "npm run typecheck --workspaces --if-present",
        "yarn workspaces foreach -A run typecheck",
        "bun run --filter '*' typecheck",
        "turbo run typecheck",
        "npm -w @shop/lib run typecheck",
    ] {
        let root = json!({"workspaces": ["packages/*"], "scripts": {"typecheck": line}});
        green_then(workspace("7.1.2", root, lib.clone()), &[NEW_SIGNATURE], IN_THE_APP);
    }
    let pnpm = workspace("7.1.2", json!({}), lib)
        .write("pnpm-workspace.yaml", "\u{feff}packages:\r\n  - 'packages/**' # all\r\n")
        .commit();
    assert_eq!(
        pnpm.swap(NEW_SIGNATURE).forge(&["-C", "packages/lib", "gate", "--format", "json"]).exits(1).errors(),
        IN_THE_APP
    );
}

#[test]
fn a_member_with_no_script_answers_for_the_new_errors_that_a_dependency_gives_it() {
    let lib = json!({"name": "@shop/lib", "types": "src/index.ts", "scripts": {"typecheck": "tsc --noEmit"}});
    let root = json!({"workspaces": ["packages/*"], "scripts": {"typecheck": "npm run typecheck -ws --if-present"}});
    let repo = workspace("7.1.2", root, lib).swap(("packages/app/package.json", "typecheck", "other"));
    green_then(repo.write("packages/app/old.ts", "export const n: string = 1;\n"), &[NEW_SIGNATURE], IN_THE_APP);
}

#[test]
fn a_package_that_is_seen_through_its_output_is_built_first_and_again() {
    let lib = json!({"name": "@shop/lib", "types": "dist/index.d.ts", "scripts": {"build": "tsc"}});
    green_then(workspace("7.1.2", json!({"workspaces": ["packages/*"]}), lib), &[NEW_SIGNATURE], IN_THE_APP);
}

#[test]
fn project_references_are_followed_without_a_build() {
    for version in ["5.9.3", "7.1.2"] {
        let repo = workspace(
            version,
            json!({"scripts": {"typecheck": "tsc -b"}}),
            json!({"name": "@shop/lib", "types": "dist/index.d.ts"}),
        );
        let repo = repo.write("tsconfig.json", r#"{"files": [], "references": [{"path": "packages/app"}]}"#);
        green_then(
            repo.swap(("packages/app/tsconfig.json", "[]}", "[]}, \"references\": [{\"path\": \"../lib\"}]")),
            &[NEW_SIGNATURE],
            IN_THE_APP,
        );
    }
}

#[test]
fn settings_replace_a_command_and_add_a_step_before_the_checks() {
    let settings =
        "prepare = [\"cp schema.txt src/made.ts\"]\n[checks]\ntests = \"vitest run duration\"\nlint = \"\"\n";
    let repo = Repo::new()
        .swap(BUG)
        .swap(LINT_ERROR)
        .write("forge.toml", settings)
        .write(".gitignore", "node_modules\nmade.ts\n");
    let repo = repo
        .write("schema.txt", "export type Id = number;\n")
        .write("src/use.ts", "import type { Id } from \"./made\";\nexport const id: Id = 1;\n");
    green_then(repo, &[("schema.txt", "number", "string")], &["TS2322 src/use.ts:2"]);
}

#[test]
fn coverage_and_booting_can_be_required() {
    let repo = Repo::bare()
        .manifest(json!({"scripts": {"test": "node --test"}}))
        .write("forge.toml", "coverage = 100\n")
        .write("double.cjs", DOUBLE);
    let repo =
        repo.write("a.test.cjs", "require(\"node:test\")(\"runs\", () => { require(\"./double.cjs\").double(1); });\n");
    green_then(
        repo,
        &[("double.cjs", "n * 2;", "n * 2;\nexports.idle = () => {\n  return 1;\n};")],
        &["coverage :null"],
    );

    let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let server = format!(
        "require(\"node:http\").createServer((_, out) => out.writeHead(200).end()).listen({port}, \"127.0.0.1\");\n"
    );
    let settings = format!("[boot]\ncommand = \"node app.cjs\"\nurl = \"http://127.0.0.1:{port}/\"\nseconds = 8\n");
    green_then(
        Repo::bare().manifest(json!({})).write("app.cjs", server).write("forge.toml", settings),
        &[("app.cjs", "(200)", "(500)")],
        &["no-answer :null"],
    )
    .says(&["500"]);
}

#[test]
fn pnpms_colour_switch_reaches_the_script() {
    let scripts = json!({"test": "pnpm --color run inner", "inner": "printenv FORCE_COLOR"});
    Repo::bare().manifest(json!({"scripts": scripts})).gate(&["--only", "tests"]).exits(0);
}

#[test]
fn more_referenced_projects_than_stay_loaded_are_all_checked() {
    let part = json!({"compilerOptions": {"composite": true, "strict": true, "types": [], "lib": ["es5"]}});
    let references: Vec<_> = (0..10).map(|n| json!({"path": format!("p{n}")})).collect();
    let repo = (0..10).fold(Repo::with_typescript("6.0.3"), |repo, n| {
        repo.write(&format!("p{n}/tsconfig.json"), part.to_string())
            .write(&format!("p{n}/a.ts"), "export const a = 1;\n")
    });
    let repo = repo.write("tsconfig.json", json!({"files": [], "references": references}).to_string()).commit();
    repo.gate(&["--only", "types"]).exits(0);
    let ran = repo.write("p0/a.ts", "export const a: string = 1;\n").gate(&["--only", "types"]).exits(1);
    assert_eq!(ran.errors(), ["TS2322 p0/a.ts:1"]);
}

#[test]
fn no_step_or_argument_of_a_script_is_lost_and_no_server_is_waited_for() {
    let mode =
        "import { expect, test } from \"vitest\";\ntest(\"mode\", () => expect(process.env.MODE).toBe(\"dev\"));\n";
    let mut repo = Repo::with_typescript("7.1.2").sh("rm src/*.test.ts").write("src/mode.test.ts", mode);
    // Stand-ins: forge must either unfold a line in full, or run it whole.
    for (program, body) in [("run-s", "exit 1"), ("concurrently", "exit 0"), ("dprint", "touch rewritten")] {
        let file = format!("node_modules/.bin/{program}");
        repo = repo.write(&file, format!("#!/bin/sh\n{body}\n")).sh(&format!("chmod +x {file}"));
    }
    let mut manifest: Value = serde_json::from_str(&repo.read("package.json")).unwrap();
    for (test, code) in [
        ("vitest run --mode dev", 0),
        ("run-s -c bad ok", 1),
        ("run-s ok \"bad -- --x\"", 1),
        ("concurrently -k -s first \"sleep 600\" \"npm run ok\"", 0),
        ("npx -p vitest vitest run --mode dev", 0),
        ("dprint fmt && npm run ok", 0),
    ] {
        manifest["scripts"] =
            json!({"test": test, "ok": "vitest run --mode dev", "bad": "node -e \"process.exit(1)\""});
        repo = repo.manifest(manifest.clone()).commit();
        let ran = repo.gate(&["--only", "tests,format"]);
        assert_eq!((test, ran.code, repo.has("rewritten")), (test, Some(code), false), "{}", ran.stdout);
    }
}

#[test]
fn a_config_that_only_refers_to_others_is_no_excuse_for_any_compiler_or_in_an_ignored_folder() {
    let generated = r#"{"compilerOptions": {"strict": true, "noEmit": true, "types": []}, "include": ["../src/n.ts"]}"#;
    let mut repo = Repo::with_typescript("6.0.3")
        .sh("ln -s tsc node_modules/.bin/tsgo; echo .made >> .gitignore")
        .write("tsconfig.json", r#"{"files": [], "references": [{"path": ".made/tsconfig.json"}]}"#)
        .write(".made/tsconfig.json", generated)
        .write("src/n.ts", "export const n: string = 1;\n");
    let mut manifest: Value = serde_json::from_str(&repo.read("package.json")).unwrap();
    for compiler in ["tsc", "tsgo"] {
        manifest["scripts"] = json!({"typecheck": format!("{compiler} --noEmit")});
        repo = repo.manifest(manifest.clone()).commit();
        assert_eq!(repo.gate(&["--only", "types"]).exits(1).errors(), ["TS2322 src/n.ts:1"], "{compiler}");
    }
}

#[test]
fn what_a_clone_excludes_is_left_out_in_its_other_work_trees_too() {
    let repo = Repo::bare().commit().sh("git worktree add -q ../other && echo scratch.ts >> .git/info/exclude");
    let repo = repo
        .write("../other/package.json", "{}")
        .write("../other/scratch.ts", "export const run = (text: string) => eval(text);\n");
    repo.gate(&["-C", "../other", "--only", "rules"]).exits(0);
    repo.sh("echo > .git/info/exclude").gate(&["-C", "../other", "--only", "rules"]).exits(1);
}
