//! Checkouts as they are in daily use: work trees, merges, filters and odd files.

use serde_json::json;

use crate::support::*;

const GIT: &str = "git -c user.name=test -c user.email=test@example.invalid";
const TEST: &str = "a.test.js";

fn suite(cases: &[(&str, u32)]) -> String {
    let case = |(name, value): &(&str, u32)| {
        format!("test(\"{name}\", () => {{\n  assert.equal(size(\"{name}\"), {value});\n}});\n")
    };
    let imports =
        "import assert from \"node:assert\";\nimport { test } from \"node:test\";\nimport { size } from \"./a.js\";\n";
    imports.to_owned() + &cases.iter().map(case).collect::<String>()
}

fn small() -> Repo {
    let repo = Repo::bare().manifest(json!({"scripts": {"test": "node --test"}}));
    repo.write("a.js", "export const size = (text) => text.length;\n").write(TEST, suite(&[("a", 1)])).commit()
}

#[test]
fn a_merge_brings_in_nothing_new_but_what_is_done_on_top_of_it_counts() {
    let repo = small().sh("git branch feature").write(TEST, suite(&[("bb", 2)])).commit().sh("git switch -q feature");
    let repo = repo.write("b.js", "export {};\n").commit().sh(&format!("{GIT} merge -q --no-commit main"));
    repo.gate(&[]).exits(0);
    assert_eq!(
        repo.swap((TEST, "test(", "test.skip(")).gate(&["--only", "integrity"]).exits(1).errors(),
        ["integrity/test-skipped a.test.js:4"]
    );
}

#[test]
fn a_conflict_in_a_test_may_be_resolved_for_either_side_but_not_by_weakening_both() {
    for (resolution, code) in [
        (&[("a", 1), ("bb", 2), ("ccc", 3)][..], 0),
        (&[("a", 1), ("bb", 2)], 0),
        (&[("a", 1), ("ccc", 3)], 0),
        (&[("bb", 2), ("ccc", 3)], 5),
    ] {
        let repo = small()
            .sh("git branch feature")
            .write(TEST, suite(&[("a", 1), ("bb", 2)]))
            .commit()
            .sh("git switch -q feature");
        let repo = repo.write(TEST, suite(&[("a", 1), ("ccc", 3)])).commit().sh(&format!("! {GIT} rebase -q main"));
        repo.run(&Server::new([read(TEST), writes(TEST, &suite(resolution)), says("Done."), gives_up()]), &[])
            .exits(code);
    }
}

#[test]
fn a_filtered_file_is_compared_as_it_is_checked_out() {
    let filter =
        "git config filter.x.clean base64 && git config filter.x.smudge 'base64 -d' && git add --renormalize .";
    let repo = small().write(".gitattributes", "*.test.js filter=x\n").sh(filter).commit();
    let repo = repo.write(TEST, suite(&[("a", 1), ("bb", 2)]));
    repo.gate(&[]).exits(0);
    assert_eq!(repo.write(TEST, suite(&[("bb", 2)])).gate(&[]).exits(1).errors().len(), 1);
}

#[test]
fn a_nested_work_tree_is_no_part_of_the_checkout_and_may_use_its_dependencies() {
    let repo = Repo::with_older_tools().write("vitest.config.js", "export default {};\n").commit();
    let repo = repo.sh("git worktree add -q -b side trees/side").swap(("trees/side/src/invoice.ts", BUG.1, BUG.2));
    let repo = repo.write("trees/side/src/loose.ts", "debugger;\n");
    repo.gate(&[]).exits(0);
    let server = Server::new([fixes(BUG), call("delete", json!({"path": "src/loose.ts"}))]);
    Ran::of(repo.command_with(FORGE, &server).args(["-C", "trees/side", "run", "Fix it."])).exits(0);
    assert!(!server.all_news().contains("not installed"));
}

#[test]
fn links_into_another_checkout_give_no_verdict() {
    let repo = small()
        .manifest(json!({"workspaces": ["lib"], "dependencies": {"lib": "*"}, "scripts": {"test": "node --test"}}))
        .write("lib/package.json", r#"{"name": "lib"}"#)
        .commit()
        .sh("mkdir node_modules && ln -s ../lib node_modules/lib")
        .sh("git worktree add -q -b side ../side && ln -s \"$PWD/node_modules\" ../side");
    repo.gate(&[]).exits(0);
    repo.forge(&["-C", "../side", "gate"]).exits(3).says(&["lib resolves to", "another checkout"]);
}

#[test]
fn a_dependency_that_the_lockfile_lacks_is_red() {
    let repo = small().sh("mkdir node_modules node_modules/x && echo {} > node_modules/x/package.json");
    let repo = repo.write("package-lock.json", r#"{"packages": {"": {}}}"#).commit();
    let repo = repo.swap(("package.json", "\"type\"", "\"dependencies\": {\"x\": \"1\"},\n  \"type\""));
    assert_eq!(repo.gate(&[]).exits(1).errors(), ["stale-lockfile package.json:5"]);
}

#[test]
fn a_nul_a_line_separator_and_brackets_in_a_path_are_nothing_special() {
    const PATH: &str = "src/[[...sign-in]]/{-$id}.ts";
    let repo = Repo::new()
        .write(PATH, "export const text = \"a\0b\u{2028}c\";\nexport const size: number = text.length;\n")
        .commit();
    let (wrong, right) = ((PATH, "text.length", "text"), (PATH, "= text;", "= text.trim().length;"));
    let server = Server::new([makes(wrong), makes(right)]);
    repo.run(&server, &["--files", PATH]).exits(0);
    assert_has(&server.news(1), &[&format!("{PATH}:2:14 TS2322")]);
}
