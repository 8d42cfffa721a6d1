//! What carries a weak model: escalation, checkpoints, compaction, roles and budgets.

use serde_json::json;

use crate::support::*;

const FIX: &str = "touch fixed";
const UNTIL_FIXED: &[&str] = &["--gate", "test -e fixed"];

fn elsewhere(role: &str, server: &Server) -> String {
    format!("[model]\n{role}\n[model.profiles.other]\nbase_url = \"{}\"\n", server.url)
}

fn checks_after(command: &str) -> Step {
    calls(&[("shell", json!({"command": command})), ("check", json!({}))])
}

#[test]
fn a_stalled_model_gets_each_escalation_and_is_stopped_with_a_note() {
    let server = Server::new([says("Use this:\n```\nMath.ceil\n```")]);
    let ran = Repo::new().swap(BUG).commit().run(&server, &[]).exits(1);
    ran.says(&["The model used no tool.", "kept stopping"]);
    let requests = server.requests();
    assert_has(&server.news(1), &["changes no file"]);
    assert_has(&server.news(2), &["The first error is", "toBe(6)"]);
    assert_has(&server.news(3), &["why your attempts failed"]);
    assert!(requests[3]["temperature"].is_null() && requests[4]["temperature"] == 1.0);
    assert_eq!(requests[5]["messages"].as_array().unwrap().len(), 2);
    assert_has(&server.news(5), &["# Task", "Open errors", "only the first error"]);
    assert!(requests.len() == 6 && requests.iter().all(|request| request["tools"] == requests[0]["tools"]));
}

#[test]
fn an_expert_takes_over_and_an_outage_moves_on_to_the_next_model() {
    let expert = Server::new([runs(FIX)]);
    let repo = Repo::bare().with_user_file("config.toml", elsewhere("expert = \"other\"", &expert));
    repo.run(&Server::new([]), UNTIL_FIXED).exits(0).says(&["handing over to the expert"]);
    assert_has(&expert.news(0), &["taking over", "test -e fixed"]);
    assert!(!expert.heads().contains("authorization"), "the usual key goes to no other server");

    let spare = Server::new([runs(FIX)]);
    let repo = Repo::bare().with_user_file("config.toml", elsewhere("fallback = [\"other\"]", &spare));
    let down = Server::new([fails("503 Down\r\nRetry-After: 9999", json!({}))]);
    repo.run(&down, UNTIL_FIXED).exits(0).says(&["going on with other"]);
    repo.write("forge.toml", elsewhere("", &spare)).run(&down, UNTIL_FIXED).exits(2).says(&["model.profiles"]);
}

#[test]
fn each_budget_ends_a_run_as_red() {
    let repo = Repo::bare();
    let run = |flags: &[&str]| {
        let server = Server::new((1..9).map(|n| runs(&format!("touch f{n}"))).chain([Step::Stalls(String::new())]));
        (repo.run(&server, &[UNTIL_FIXED, flags].concat()), server.requests().len())
    };
    run(&["--max-cost", "1"]).0.exits(2).says(&["price"]);
    std::fs::write(repo.home().join("config.toml"), "[model.profiles.\"*\"]\nprice = { input = 1, output = 10 }\n")
        .unwrap();
    for (flags, requests) in [(["--max-turns", "2"], 2), (["--max-tokens", "300"], 3), (["--max-cost", "0.0007"], 4)] {
        let (ran, made) = run(&flags);
        ran.exits(1).says(&["is spent", "shell touch f2", "$0.000"]);
        assert_eq!(made, requests);
    }
    run(&["--max-seconds", "1"]).0.exits(1).says(&["1 s is spent"]);
}

#[test]
fn a_full_window_is_compacted_and_the_model_still_knows_what_it_did() {
    let scribe = Server::new([says("The rate is in chapter two.")]);
    let settings = elsewhere("compact = \"other\"", &scribe) + "[model.profiles.\"*\"]\nwindow = 4096\n";
    let repo = (0..12).fold(Repo::bare().with_user_file("config.toml", settings), |repo, n| {
        repo.write(&format!("{n}.txt"), format!("A line of chapter {}.\n", "x".repeat(n)).repeat(900))
    });
    let overflow = fails("400 No", json!({"error": {"message": "prompt is too long"}}));
    let reads = (0..12).map(|n| read(&format!("{n}.txt")));
    let script = [runs("echo a > made.txt"), read("missing.txt")].into_iter().chain(reads).chain([overflow, runs(FIX)]);
    let server = Server::new(script);
    repo.run(&server, UNTIL_FIXED).exits(0).says(&["summed up"]);
    let sizes: Vec<usize> = server.requests().iter().map(|request| request.to_string().len() / 4).collect();
    assert!(sizes.iter().all(|size| *size < 4096) && sizes[15] < sizes[14], "{sizes:?}");
    assert_has(&server.requests()[14].to_string(), &["# Task", "made.txt (+1 -0)", "missing.txt does not exist"]);
    assert!(server.requests().iter().any(|request| request.to_string().contains("chapter two")));
}

const SIX_ERRORS: &str = "for n in 1 2 3 4 5 6; do echo \"export const v$n: string = $n;\" >> src/duration.ts; done";
const MORE: &str = "echo 'export const w: string = 1;' >> src/duration.ts";

#[test]
fn edits_that_are_clearly_worse_twice_are_taken_back_and_kept_as_a_patch() {
    let repo = Repo::new().swap(BUG).commit();
    let near = "echo '// Minutes.' >> src/duration.ts";
    let server = Server::new([checks_after(near), checks_after(SIX_ERRORS), checks_after(MORE), fixes(BUG)]);
    let ran = repo.run(&server, &[]).exits(0).says(&["were taken back"]);
    assert_has(&server.news(3), &["back at their best state", "TS2322"]);
    assert!(repo.read("src/duration.ts").ends_with("}\n// Minutes.\n"));
    let patch = ran.stderr.split("kept as ").nth(1).unwrap().lines().next().unwrap().trim_end_matches('.');
    assert_has(&repo.sh(&format!("git apply {patch}")).read("src/duration.ts"), &["const w: string"]);
}

#[test]
fn neither_the_base_nor_a_users_edit_is_rolled_back_but_the_best_tree_is_offered() {
    let repo = Repo::new().swap(BUG).commit();
    repo.run(&Server::new([call("check", json!({})), checks_after(SIX_ERRORS), checks_after(MORE), gives_up()]), &[])
        .exits(5);
    assert_has(&repo.read("src/duration.ts"), &["const w"]);

    let repo = Repo::new().swap(BUG).commit();
    let file = repo.root.join("src/mine.ts");
    let saves = later(move |_| {
        std::fs::write(file, "export const mine = 1;\n").unwrap();
        checks_after(MORE)
    });
    repo.run(&Server::new([checks_after("touch a.md"), checks_after(SIX_ERRORS), saves, gives_up()]), &[]).exits(5);
    assert!(repo.has("src/mine.ts") && repo.read("src/duration.ts").contains("const w"));

    let repo = Repo::new().swap(BUG).commit();
    let server = Server::new([checks_after("echo a > a.md"), checks_after(SIX_ERRORS)]);
    let ran = repo.run(&server, &["--max-turns", "2"]).exits(1).says(&["An earlier state had 1 error"]);
    let patch = ran.stdout.split("patch -p1 < ").nth(1).unwrap().lines().next().unwrap();
    assert_eq!(repo.sh(&format!("git apply {patch}")).git_status().trim(), "?? a.md");
}

#[test]
#[ignore = "needs FORGE_TEST_BASE_URL and FORGE_TEST_MODEL, which name a live model"]
fn a_live_model_ends_green_or_red_within_its_budget() {
    let [url, model] = ["FORGE_TEST_BASE_URL", "FORGE_TEST_MODEL"].map(|name| std::env::var(name).expect(name));
    let repo = Repo::new().swap(BUG).commit();
    let mut command = repo.command(FORGE);
    command.env("FORGE_API_KEY", std::env::var("FORGE_TEST_API_KEY").unwrap_or_default());
    command.args(["run", "Make the checks pass.", "--base-url", &url, "--model", &model]);
    let summary = Ran::of(command.args(["--max-turns", "12", "--max-seconds", "600", "--format", "json"])).json();
    assert!(summary["usage"]["output"].as_u64() > Some(0), "{summary}");
    assert!(
        summary["outcome"] == "green" || summary["outcome"] == "blocked" || summary["note"].is_string(),
        "{summary}"
    );
}
