//! The newest tools and the older ones that projects pin give the same findings, cold and warm.

use std::sync::mpsc;

use serde_json::{Value, json};

use crate::support::*;

/// Only a linter that knows the types sees this, and it has no fix for forge to apply.
const BLIND_SORT: Swap = ("src/invoice.ts", "theirs.reduce(", "theirs.toSorted().reduce(");
const SORT_RULE: &str = "require-array-sort-compare";

const TYPES_WORKER: &str = "types-worker";
const NATIVE_COMPILER: &str = "tsc --api";
const ESLINT_WORKER: &str = "eslint-worker";
const VITEST_WORKER: &str = "vitest-worker";

/// A fault, and the code, file and line of its one finding.
struct Fault(Swap, String, &'static str, u32);

/// A project, and the prefix that its linter gives to the rules for TypeScript.
struct Project(Repo, &'static str);

fn with_eslint(tools: &[(&str, &str)]) -> Project {
    let rules = json!({"eqeqeq": "error", format!("@typescript-eslint/{SORT_RULE}"): "error"});
    let own =
        json!({"files": ["**/*.ts"], "languageOptions": {"parserOptions": {"projectService": true}}, "rules": rules});
    let config = format!("import ts from \"typescript-eslint\";\nexport default [ts.configs.base, {own}];\n");
    Project(Repo::bare().with_project_files().pinning(tools).with_eslint(&config), "@typescript-eslint")
}

fn with_oxlint(tools: &[(&str, &str)]) -> Project {
    let rules = json!({"eqeqeq": "error", format!("typescript/{SORT_RULE}"): "error"});
    let repo = Repo::bare().with_project_files().pinning(tools);
    let config = json!({"options": {"typeAware": true}, "rules": rules});
    Project(repo.write(".oxlintrc.json", config.to_string()), "typescript")
}

/// `warm` names the checkers that a run must keep loaded: one that fell back to cold would give the same findings.
fn check(Project(repo, prefix): Project, warm: &[&str]) {
    let faults = [
        Fault(TYPE_ERROR, "TS2322".into(), "src/invoice.ts", 12),
        Fault(LINT_ERROR, "eqeqeq".into(), "src/invoice.ts", 10),
        Fault(BLIND_SORT, format!("{prefix}/{SORT_RULE}"), "src/invoice.ts", 11),
        Fault(BUG, "test-failed".into(), "src/invoice.test.ts", 15),
    ];
    let repo = repo.install().commit();
    in_a_run(&repo, &faults, warm);
    in_a_cold_gate(repo, &faults);
}

fn in_a_cold_gate(repo: Repo, faults: &[Fault]) {
    let green = repo.gate(&[]).exits(0).json();
    assert_eq!(green["findings"], json!([]));
    for name in ["types", "lint", "tests"] {
        let passed =
            |check: &Value| check["name"] == name && check["origin"] == "project" && check["status"] == "passed";
        assert!(green["checks"].as_array().unwrap().iter().any(passed), "{name} in {green}");
    }
    // Committed, so that the findings are those of the project's own tools and not of forge's additions.
    let repo = faults.iter().fold(repo, |repo, fault| repo.swap(fault.0)).commit();
    let expected: Vec<_> = faults.iter().map(|Fault(_, code, file, line)| format!("{code} {file}:{line}")).collect();
    assert_eq!(repo.gate(&[]).exits(1).errors(), expected);
}

fn in_a_run(repo: &Repo, faults: &[Fault], warm: &[&str]) {
    let (root, (sender, running)) = (repo.root.clone(), mpsc::channel());
    let checks = || call("check", json!({}));
    let mut script = vec![checks()];
    script.extend(faults.iter().flat_map(|fault| [makes(fault.0), checks(), fixes(fault.0)]));
    script.push(makes(("src/invoice.ts", "minutes / 15", "(minutes * 4) / 60")));
    script.push(checks());
    script.push(later(move |_| {
        sender.send(processes_in(&root)).unwrap();
        says("Done.")
    }));
    let server = Server::new(script);
    repo.run(&server, &[]).exits(0);

    for (index, Fault(_, code, file, line)) in faults.iter().enumerate() {
        let (news, place) = (server.news(3 + 3 * index), format!("{file}:{line}:"));
        assert!(news.lines().any(|line| line.contains(&place) && line.contains(code)), "no {code} at {place}\n{news}");
    }
    assert_has(&running.try_recv().unwrap().join("\n"), warm);
    shell(&repo.root, "git checkout -q .");
}

#[test]
fn typescript_7_with_oxlint_and_vitest_5() {
    check(with_oxlint(&[TYPESCRIPT_7, OXLINT, TSGOLINT, VITEST_5, NODE_TYPES_26]), &[NATIVE_COMPILER, VITEST_WORKER]);
}

#[test]
fn typescript_7_with_oxlint_and_jest() {
    let Project(repo, prefix) = with_oxlint(&[TYPESCRIPT_7, OXLINT, TSGOLINT, JEST, SWC_JEST, NODE_TYPES_26]);
    let repo =
        repo.swap(("package.json", "vitest run", "jest")).sh("sed -i 's|\"vitest\"|\"@jest/globals\"|' src/*.test.ts");
    let config = json!({"transform": {"\\.ts$": "@swc/jest"}});
    check(Project(repo.write("jest.config.json", config.to_string()), prefix), &[NATIVE_COMPILER]);
}

#[test]
fn typescript_6_with_eslint_10_and_vitest_5() {
    let project = with_eslint(&[TYPESCRIPT_6, ESLINT_10, TYPESCRIPT_ESLINT, VITEST_5, NODE_TYPES_26]);
    check(project, &[TYPES_WORKER, ESLINT_WORKER, VITEST_WORKER]);
}

#[test]
fn typescript_5_with_eslint_9_and_vitest_3() {
    let project = with_eslint(&[TYPESCRIPT_5, ESLINT_9, TYPESCRIPT_ESLINT, VITEST_3, NODE_TYPES_22]);
    check(project, &[TYPES_WORKER, ESLINT_WORKER, VITEST_WORKER]);
}

#[test]
fn typescript_6_with_eslint_9_and_vitest_4() {
    check(with_eslint(OLDER_TOOLS), &[TYPES_WORKER, ESLINT_WORKER, VITEST_WORKER]);
}

/// How a project has both TypeScript 7 and typescript-eslint.
#[test]
fn typescript_7_beside_the_6_that_eslint_loads() {
    let compiler = format!("npm:typescript@{}", TYPESCRIPT_7.1);
    let both = [("@typescript/native", compiler.as_str()), TYPESCRIPT_6_AS_A_LIBRARY];
    let project = with_eslint(&[&both[..], &[ESLINT_10, TYPESCRIPT_ESLINT, VITEST_5, NODE_TYPES_26]].concat());
    check(project, &[NATIVE_COMPILER, ESLINT_WORKER, VITEST_WORKER]);
}

#[test]
fn what_forge_ships_needs_node_26_and_has_the_newest_tools() {
    let checkout = std::path::Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."));
    let list = "ls adapters/*/template/package.json specs/bases/*/package.json \
        adapters/typescript/adapter/template/package.json adapters/typescript/adapter/demo/project/package.json";
    for path in shell(checkout, list).lines() {
        let manifest: Value = serde_json::from_slice(&std::fs::read(checkout.join(path)).unwrap()).unwrap();
        assert_eq!(manifest["engines"]["node"], ">=26", "{path}");
        for (name, newest) in [TYPESCRIPT_7, OXLINT, TSGOLINT, VITEST_5, NODE_TYPES_26] {
            if let Some(pinned) = manifest["devDependencies"].get(name) {
                assert_eq!(pinned, newest, "{name} in {path}");
            }
        }
    }
}
