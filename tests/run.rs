//! The loop, and what the model is told.

use serde_json::{Value, json};

use crate::support::*;

#[test]
fn a_fixed_bug_ends_green_and_leaves_nothing_else_behind() {
    let repo = Repo::new().swap(BUG).commit().write("agents.MD", "\u{feff}Bill in quarters.\r\n").commit();
    let server = Server::new([read(BUG.0), fixes(BUG), call("check", json!({}))]);
    let ran = repo.run(&server, &[]).exits(0);
    assert_has(&ran.stdout, &["M src/invoice.ts +1 -1", "green\n1 file changed, 4 turns"]);
    assert_has(&ran.stderr, &["-  return Math.floor(", "+  return Math.ceil("]);
    assert!(!format!("{}{}", ran.stdout, ran.stderr).contains('\x1b'), "piped output is plain");
    assert_eq!((repo.git_status().as_str(), repo.processes()), (" M src/invoice.ts\n", vec![]));
    assert_has(
        &server.news(0),
        &["TypeScript 7.1.2", "src/: duration.test.ts", "# agents.MD\nBill in quarters.\n", "Make the checks pass."],
    );

    let requests = server.requests();
    for pair in requests.windows(2) {
        let [earlier, later] = [&pair[0], &pair[1]].map(|request| request["messages"].as_array().unwrap());
        assert!(
            later.starts_with(earlier) && pair[0]["tools"] == pair[1]["tools"],
            "a request must extend the one before"
        );
    }
    assert!(json!([requests[0]["messages"][0], requests[0]["tools"]]).to_string().len() <= 8000);
}

#[test]
fn a_claim_is_not_a_verdict() {
    let server = Server::new([]);
    Repo::new().swap(TYPE_ERROR).commit().run(&server, &[]).exits(1).says(&["red: the model kept stopping"]);
    assert_has(&server.news(1), &["src/invoice.ts:12:3 TS2322: Type 'number'", "> return Math.ceil(minutes / 15);"]);
    assert!(server.requests().len() < 15);
}

#[test]
fn a_model_that_goes_in_circles_is_stopped() {
    let server = Server::new((0..60).map(|turn| if turn % 2 == 0 { makes(LINT_ERROR) } else { fixes(LINT_ERROR) }));
    Repo::new().run(&server, &[]).exits(1);
    assert!(server.requests().len() < 40);
}

#[test]
fn new_type_errors_come_back_with_the_edit_under_every_compiler() {
    let own = (
        "src/duration.ts",
        "let minutes = 0;",
        "let minutes = 0;\n  const boxed: { n: string }[] = [{ n: 1 }].slice();",
    );
    let importer = ("src/duration.ts", "(text: string)", "(text: string, strict: boolean)");
    for version in ["5.9.3", "6.0.3", "7.1.2"] {
        let repo = Repo::with_typescript(version).commit();
        let creates =
            call("write", json!({"path": "src/new.ts", "content": "export { nothing } from \"./duration\";\n"}));
        let deletes = |path| call("delete", json!({"path": path}));
        let script = [
            makes(own),
            fixes(own),
            makes(importer),
            fixes(importer),
            creates,
            deletes("src/new.ts"),
            deletes("src/duration.ts"),
            runs("git show HEAD:src/duration.ts > src/duration.ts"),
            makes(("src/invoice.ts", "import ", "// Billing.\nimport ")),
            gives_up(),
        ];
        let server = Server::new(script);
        repo.run(&server, &[]).exits(5);
        assert_has(
            &server.news(1),
            &["src/duration.ts:9:9 TS2322", "\n  Type '{ n: number; }' is not", "Type 'number' is not assignable"],
        );
        assert_has(&server.news(2), &["That undid your edits"]);
        assert_has(&server.news(3), &["TS2554", "src/invoice.ts:11:"]);
        assert_has(&server.news(5), &["src/new.ts:1:10 TS2305"]);
        assert_has(&server.news(6), &["That undid your edits"]);
        assert_has(&server.news(9), &["No type errors"]);
        assert_has(&server.news(7), &["TS2307", "src/invoice.ts:1:"]);
    }
}

#[test]
fn a_failing_test_shows_its_name_both_values_and_the_projects_frames() {
    let repo = Repo::new().swap(BUG).swap(("src/duration.test.ts", "1h 30m", "1h 30s")).commit();
    let output = repo.gate(&[]).exits(1).json();
    assert_eq!(output["findings"][0]["details"], json!(["at src/duration.ts:11:37 in parseDuration"]));
    let server = Server::new([call("check", json!({})), gives_up()]);
    Repo::new().swap(BUG).commit().run(&server, &[]).exits(5).says(&["blocked: I cannot tell."]);
    assert_has(
        &server.news(1),
        &["src/invoice.test.ts:15:47", "a quarter that was begun is billed", "expected: 6\n  actual: 5"],
    );
}

/// Replies with `step` once the run's events, which go to `log`, hold `text`.
fn once_logged(log: std::path::PathBuf, text: &'static str, step: Step) -> Step {
    later(move |_| {
        wait_for(text, || std::fs::read_to_string(&log).unwrap().contains(text));
        step
    })
}

fn run_logged(repo: &Repo, server: &Server, log: &std::path::Path) -> Ran {
    let log = std::fs::File::create(log).unwrap();
    Ran::of(repo.command_with(FORGE, server).args(["run", "Tidy up.", "--format", "jsonl"]).stdout(log))
}

#[test]
fn what_already_failed_reaches_the_model_even_after_an_edit_has_overtaken_the_baseline() {
    let repo = Repo::new().swap(BUG).commit();
    let log = repo.root.with_file_name("log");
    let own_fault = ("src/duration.ts", "\"h\", 60", "\"h\", 61");
    let waits = once_logged(log.clone(), r#"{"event":"baseline","name":"tests""#, read("src/duration.ts"));
    let server = Server::new([makes(own_fault), waits, gives_up()]);
    run_logged(&repo, &server, &log).exits(5);
    assert!(!server.news(0).contains("failed before"), "the first request does not wait");
    assert_has(&server.all_news(), &["failed before you changed anything", "a quarter that was begun"]);
    assert!(!server.all_news().contains("hours and minutes add up"), "the model's own fault is not the base's");
}

#[test]
fn a_green_repo_takes_a_feature() {
    let source = "export function double(minutes: number): number {\n  return minutes * 2;\n}\n";
    let repo = Repo::new();
    let summary = repo
        .run(
            &Server::new([call("write", json!({"path": "src/lib/double.ts", "content": source}))]),
            &["--format", "json"],
        )
        .exits(0)
        .json();
    assert_eq!(repo.read("src/lib/double.ts"), source);
    assert_eq!(
        (&summary["verdict"], &summary["outcome"], &summary["turns"]),
        (&json!("green"), &json!("green"), &json!(2))
    );
    assert_eq!((&summary["files"][0]["path"], &summary["files"][0]["added"]), (&json!("src/lib/double.ts"), &json!(3)));
}

#[test]
fn doing_nothing_is_nudged_once_and_is_not_success_unless_allowed() {
    let (repo, server) = (Repo::new(), Server::new([]));
    repo.run(&server, &[]).exits(5).says(&["changed nothing", "--allow no-change"]);
    assert_eq!(server.requests().len(), 2);
    let lines = repo.run(&Server::new([]), &["--allow", "no-change", "--format", "jsonl"]).exits(0).stdout;
    let events: Vec<Value> = lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!((&events[0]["event"], &events.last().unwrap()["outcome"]), (&json!("started"), &json!("no_change")));
}

#[test]
fn a_users_command_is_part_of_the_gate() {
    let server = Server::new([says("Done."), runs("touch CHANGES")]);
    Repo::bare().run(&server, &["--gate", "echo looking; test -f CHANGES"]).exits(0);
    assert_has(&server.news(1), &["red", "exited with 1", "looking"]);
}

#[test]
fn a_tool_that_was_broken_already_is_not_the_models_fault_but_one_that_it_breaks_is() {
    let broken = ("eslint.config.js", "\"typescript-eslint\"", "\"not-installed\"");
    let server = Server::new([fixes(BUG)]);
    Repo::with_older_tools()
        .swap(BUG)
        .swap(broken)
        .commit()
        .run(&server, &[])
        .exits(3)
        .says(&["no verdict", "not-installed"]);
    assert!(!server.all_news().contains("not-installed"));

    let server = Server::new([makes(broken), says("Done."), fixes(broken)]);
    Repo::with_older_tools().run(&server, &["--allow", "no-change"]).exits(0);
    assert_has(&server.news(2), &["ran before this change", "not-installed"]);
}

#[test]
fn a_hang_that_the_base_did_not_have_is_a_finding() {
    let repo = Repo::bare().write("forge.toml", "[limits]\ncheck_seconds = 2\n");
    let server = Server::new([runs("touch hang"), says("Done."), runs("rm hang")]);
    repo.run(&server, &["--gate", "test ! -f hang || sleep 600", "--allow", "no-change"]).exits(0);
    assert_has(&server.news(2), &["red", "did not end within 2 s"]);
}

#[test]
fn a_green_does_not_count_if_the_code_changed_under_it() {
    let repo = Repo::bare().write("a.ts", "good\n");
    let ran = repo.gate(&["--gate", "grep -q good a.ts && echo bad > a.ts"]).exits(1);
    assert_eq!(ran.errors(), ["exit-code :null"]);
}

#[test]
fn a_recorded_run_replays_without_a_model() {
    let (first, second) = (Repo::new().swap(BUG), Repo::new().swap(BUG));
    let file = first.root.with_file_name("run.jsonl").display().to_string();
    first.run(&Server::new([read(BUG.0), fixes(BUG)]), &["--record", &file]).exits(0);
    second.forge(&["run", "Again.", "--replay", &file]).exits(0).says(&["a recording of scripted"]);
    assert_eq!(second.git_status(), "");
    second.forge(&["run", "Again.", "--replay", "package.json"]).exits(2).says(&["not a forge recording"]);
}

#[test]
fn a_model_that_takes_its_edit_back_is_asked_once_more() {
    let server = Server::new([makes(("a", "1", "2")), call("check", json!({})), makes(("a", "2", "1"))]);
    Repo::bare().write("a", "1").run(&server, &["--gate", "true"]).exits(0).says(&["0 files changed"]);
    assert_has(&server.news(4), &["you have not changed any file"]);
}
