//! The file tools, as a model meets them. The gate here is a command that always passes.

use serde_json::json;

use crate::support::*;

const SOURCE: &str = "export function one(): number {\n  return 1;\n}\n";

fn run(repo: &Repo, script: impl IntoIterator<Item = Step>, flags: &[&str]) -> Server {
    let server = Server::new(script.into_iter().chain([gives_up()]));
    repo.run(&server, &[&["--gate", "true"], flags].concat()).exits(5);
    server
}

fn edit(ops: &'static str) -> Step {
    later(move |news| call("edit", json!({"path": "a.ts", "hash": hash_in(news), "ops": ops})))
}

/// An edit that arrives just after the user has saved `saved`.
fn edit_after_the_user(repo: &Repo, saved: String, ops: &'static str) -> Step {
    let file = repo.root.join("a.ts");
    later(move |_| {
        std::fs::write(file, saved).unwrap();
        edit(ops)
    })
}

#[test]
fn an_edit_answers_with_the_new_hash_and_numbers_and_keeps_the_files_form() {
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let repo = Repo::bare().write("lib/a.ts", windows(SOURCE)).sh("chmod 755 lib/a.ts && ln -s lib/a.ts a.ts");
    let server = run(&repo, [read("a.ts"), edit("insert before 1:\n+// One."), edit("replace 3:\n+  return 2;")], &[]);
    assert_has(&server.news(1), &["¶lib/a.ts#", "\n1:export function one(): number {\n2:  return 1;\n3:}"]);
    assert_has(&server.news(2), &["\n1:// One.\n2:export function"]);
    assert_eq!(repo.read("lib/a.ts"), windows(&format!("// One.\n{}", SOURCE.replace('1', "2"))));
    repo.sh("test -x lib/a.ts && test -L a.ts");
}

#[test]
fn a_users_edit_during_the_run_survives() {
    let repo = Repo::bare().write("a.ts", SOURCE);
    run(
        &repo,
        [read("a.ts"), edit_after_the_user(&repo, format!("// Mine.\n{SOURCE}"), "replace 2:\n+  return 2;")],
        &[],
    );
    assert_eq!(repo.read("a.ts"), format!("// Mine.\n{}", SOURCE.replace('1', "2")));

    let server = run(
        &repo,
        [read("a.ts"), edit_after_the_user(&repo, SOURCE.replace('1', "7"), "replace 3:\n+  return 3;")],
        &[],
    );
    assert_has(&server.news(2), &["were changed too", "2:  return 7;"]);
    assert_eq!(repo.read("a.ts"), SOURCE.replace('1', "7"));
}

#[test]
fn edits_that_would_do_damage_are_refused_with_the_reason() {
    let repo = Repo::bare().write("a.ts", SOURCE).write("b.json", "{}\n");
    // With no period, which a stream guard would take for endless repetition.
    let nested: String = (0..200_000_u32).map(|n| if n.count_ones() % 2 == 0 { '!' } else { '~' }).collect();
    let script = [
        call("write", json!({"path": "a.ts", "content": "export {};\n"})),
        edit("replace 2:\n+  return 2;\n+}"),
        makes(("a.ts", "  return 1;", "  // ... rest of the code unchanged")),
        call("edit", json!({"path": "a.ts", "hash": "FFFFFF", "ops": "delete 2"})),
        makes(("b.json", "{}", "{\"a\": 1 \"b\": 2}")),
        call("write", json!({"path": "deep.ts", "content": format!("{nested}x;(")})),
    ];
    let server = run(&repo, script, &[]);
    assert_has(&server.news(1), &["you have not seen", "2:  return 1;"]);
    assert_has(&server.news(2), &["would no longer parse", "3:}\n4:}"]);
    assert_has(&server.news(3), &["stands in for code"]);
    assert_has(&server.news(4), &["not a hash that was shown", "2:  return 1;"]);
    assert_has(&(server.news(5) + &server.news(6)), &["b.json was not changed", "deep.ts was not changed"]);
    assert_eq!((repo.read("a.ts").as_str(), repo.read("b.json").as_str()), (SOURCE, "{}\n"));
}

#[test]
fn a_file_that_does_not_parse_can_be_fixed_in_steps() {
    let repo = Repo::bare().write("a.ts", "let a = (;\nlet b = (;\n");
    run(&repo, [makes(("a.ts", "a = (", "a = 1")), makes(("a.ts", "b = (", "b = 2"))], &[]);
    assert_eq!(repo.read("a.ts"), "let a = 1;\nlet b = 2;\n");
}

#[test]
fn old_line_numbers_under_a_new_hash_are_caught() {
    let repo = Repo::bare().write("a.ts", "let first = 1;\nlet total = sum(first);\n");
    let server = run(
        &repo,
        [read("a.ts"), edit("insert before 1:\n+// Sums."), edit("replace 2:\n+let total = sum(first) * 2;")],
        &[],
    );
    assert_has(&server.news(3), &["your last edit moved these lines", "3:let total"]);
    assert_has(&repo.read("a.ts"), &["let first = 1;"]);
}

#[test]
fn reading_and_searching_are_bounded_and_say_how_to_go_on() {
    let long: String = (1..=5000).map(|n| format!("export const n{n} = {n};\n")).collect();
    let repo = Repo::bare().write("src/long.ts", long).write("src/a.ts", "f(n1);\n").write("logo.png", b"\x89PNG\0");
    let search = |arguments| call("search", arguments);
    let script = [
        read("src/long.ts"),
        search(json!({"pattern": "n1"})),
        search(json!({"pattern": "f(n1", "glob": "*.ts"})),
        read("long.js"),
        read("logo.png"),
        read("."),
    ];
    let server = run(&repo, script, &[]);
    assert!(server.news(1).len() < 17_000 && server.news(2).len() < 4000);
    assert_has(&server.news(1), &["5000 lines in all. Read on with start="]);
    assert_has(&server.news(2), &["src/a.ts\n1:f(n1);", "more here"]);
    assert_eq!(server.news(3), "src/a.ts\n1:f(n1);");
    assert_has(&server.news(4), &["Did you mean src/long.ts?"]);
    assert_has(&server.news(5), &["binary"]);
    assert_has(&server.news(6), &["src/: a.ts long.ts"]);
}

#[test]
fn only_the_files_in_scope_change_whichever_tool_is_used() {
    let repo = Repo::bare().write("src/a.ts", SOURCE).write("b.ts", SOURCE).write("c.ts", SOURCE);
    let script = [
        makes(("b.ts", "1", "2")),
        call("delete", json!({"path": "b.ts"})),
        runs("sed -i s/1/3/ b.ts src/a.ts; rm c.ts; touch d.ts"),
    ];
    let server = run(&repo, script, &["--files", "src/**"]);
    assert_has(&server.news(1), &["may not be changed", "src/**"]);
    assert_has(&server.news(3), &["It changed src/a.ts.", "b.ts, c.ts, d.ts were taken back"]);
    assert_eq!(
        [repo.read("src/a.ts"), repo.read("b.ts"), repo.read("c.ts")],
        [&SOURCE.replace('1', "3"), SOURCE, SOURCE]
    );
    assert!(!repo.has("d.ts"));
}

#[test]
fn a_faulty_call_is_answered_and_the_history_stays_valid() {
    let broken = json!({"tool_calls": [{"index": 0, "function": {"name": "read", "arguments": "{\"path\": \"a"}}]});
    let whole = json!({"tool_calls": [{"index": 0, "function": {"name": "write", "arguments": r#"{"path":"x.ts","content":""}"#}}]});
    let repo = Repo::bare();
    let script = [
        call("fly", json!({})),
        call("read", json!({})),
        events(&[chunk(broken, Some("stop"))]),
        events(&[chunk(whole, Some("length"))]),
    ];
    let server = run(&repo, script, &[]);
    assert_has(&server.news(1), &["no tool `fly`"]);
    assert_has(&server.news(2), &["`path`"]);
    assert_has(&server.news(4), &["cut off"]);
    assert!(!repo.has("x.ts"));
}

#[test]
fn an_edit_is_only_called_free_of_type_errors_if_it_was_checked() {
    let lax = ("tsconfig.json", "\"strict\": true", "\"strict\": false");
    let repo =
        Repo::with_typescript("7.1.2").swap(lax).write("src/loose.ts", "export const same = (a) => a;\n").commit();
    let outside = writes("scripts/n.ts", "export const n: string = 1;\n");
    let server = Server::new([writes("NOTES.md", "Words.\n"), outside, fixes(lax), gives_up()]);
    repo.run(&server, &[]).exits(5);
    assert!(!server.all_news().contains("No type errors"), "{}", server.all_news());
    assert_has(&server.news(3), &["src/loose.ts:1", "TS7006"]);
}
