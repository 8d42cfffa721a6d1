//! What tools fix without the model.

use serde_json::json;

use crate::support::*;

fn with_prettier() -> Repo {
    let repo = Repo::bare().with_project_files().pinning(&[OLDER_TOOLS, &[("prettier", "3.6.2")]].concat()).install();
    let config = "import { defineConfig } from \"eslint/config\";\nimport tseslint from \"typescript-eslint\";\n\n\
        export default defineConfig(tseslint.configs.recommended, { rules: { \"prefer-const\": \"error\" } });\n";
    repo.with_eslint(config)
        .write(".prettierrc", "{ \"printWidth\": 120 }\n")
        .write("src/ugly.ts", "export const ugly = {a:1}\n")
        .commit()
}

#[test]
fn imports_lint_and_format_are_fixed_at_a_check_and_the_old_hash_still_edits() {
    let sloppy = "import { billableQuarters, type Entry } from \"./invoice\";\nexport function hours(entry: Entry): number {\n  let minutes = parseDuration( entry.duration )\n  return minutes / 61;\n}\n";
    let (repo, hash) = (with_prettier(), std::sync::Arc::new(std::sync::OnceLock::new()));
    let seen = hash.clone();
    let checks = later(move |news| seen.set(hash_in(news)).map(|()| call("check", json!({}))).unwrap());
    let edits = later(move |_| {
        call("edit", json!({"path": "src/hours.ts", "hash": hash.get(), "ops": "replace 4:\n+  return minutes / 60;"}))
    });
    let server = Server::new([makes(("src/ugly.ts", "a:1", "a:2")), writes("src/hours.ts", sloppy), checks, edits]);
    repo.run(&server, &[]).exits(0).says(&["Fixed src/hours.ts"]);
    assert_has(&server.news(2), &["TS2304", "On TS2304: Nothing of this name"]);
    assert_has(
        &server.news(3),
        &[
            "(imported parseDuration from ./duration, removed the unused import of billableQuarters",
            "¶src/hours.ts#",
            "The gate is green",
        ],
    );
    let fixed = "import { type Entry } from \"./invoice\";\nimport { parseDuration } from \"./duration\";\nexport function hours(entry: Entry): number {\n  const minutes = parseDuration(entry.duration);\n  return minutes / 60;\n}\n";
    assert_eq!([repo.read("src/hours.ts"), repo.read("src/ugly.ts")], [fixed, "export const ugly = {a:2}\n"]);
    repo.forge(&["undo"]).exits(0);
    assert_eq!(repo.git_status(), "");
}

#[test]
fn a_name_with_two_candidates_is_left_and_a_fix_that_makes_things_worse_is_undone() {
    let repo = Repo::with_typescript("7.1.2")
        .write("src/a.ts", "export const twice = 1;\nexport const rate = 1;\n")
        .write("src/b.ts", "export const twice = 2;\n")
        .commit();
    let ambiguous = "export const c = twice;\n";
    let worse = "const n = rate;\nexport const d: string = n;\nexport const e: string = n;\n";
    let repo = repo.write("src/c.ts", ambiguous).write("src/d.ts", worse);
    let errors = repo.gate(&["--fix", "--only", "types"]).exits(1).errors();
    assert_eq!(errors, ["TS2304 src/c.ts:1", "TS2304 src/d.ts:1"]);
    assert_eq!([repo.read("src/c.ts"), repo.read("src/d.ts")], [ambiguous, worse]);
}

#[test]
fn gate_fix_fixes_only_changed_files_with_oxlint_and_biome_and_keeps_a_byte_order_mark() {
    let tools = json!({"oxlint": "1.100.0", "@biomejs/biome": "2.3.8"});
    let repo = Repo::with_tools(tools, json!({"lint": "oxlint -c lint.json src", "format:check": "biome format src"}));
    let repo = repo
        .write("lint.json", r#"{"rules": {"no-var": "error"}}"#)
        .write("src/old.js", "var a = 1;\nexport { a };\n")
        .commit();
    let repo = repo.write("src/new.js", "\u{feff}var b = {c:1}\nexport { b };\n");
    let ran = repo
        .gate(&["--fix", "--only", "lint,format"])
        .exits(1)
        .says(&["Fixed src/new.js: applied the linter's fixes, formatted it."]);
    assert_eq!(ran.errors(), ["no-var src/old.js:1"]);
    assert_eq!(repo.read("src/new.js"), "\u{feff}const b = { c: 1 };\nexport { b };\n");
}

#[test]
fn oxfmt_in_a_lint_script_formats_without_the_model() {
    for version in ["0.43.0", "0.85.0"] {
        let tools = json!({"oxlint": "1.100.0", "oxfmt": version});
        let repo = Repo::with_tools(tools, json!({"lint": "oxlint src && oxfmt --check src"}));
        let repo = repo.write("src/a.js", "export const a = 1;\n").commit().write("src/a.js", "export const a =   2\n");
        assert_eq!(repo.gate(&[]).exits(1).errors(), ["oxfmt src/a.js:null"]);
        repo.gate(&["--fix"]).exits(0);
        assert_eq!(repo.read("src/a.js"), "export const a = 2;\n");
    }
}
