//! Settings, finding a model, `forge doctor` and `forge demo`.

use serde_json::json;

use crate::support::*;

#[test]
fn faulty_settings_are_named_with_their_file_and_line() {
    let gate = |text: &str| Repo::bare().write("forge.toml", text).forge(&["gate"]);
    gate("# Ours.\nprofil = \"strict\"\n").exits(2).says(&["forge.toml:2", "profil"]);
    gate("[limits]\ncheck_seconds = \"soon\"\n").exits(2).says(&["forge.toml:2"]);
    gate("[model]\nbase_url = \"http://127.0.0.1:1\"\n").exits(2).says(&["may not choose the endpoint"]);
    gate("version = 99\n").exits(2).says(&["Upgrade forge"]);
    gate("\u{feff}# Ours.\r\ngate = [\"true\"]\r\n").exits(0);
}

#[test]
fn a_stored_key_goes_only_to_the_stored_endpoint() {
    let (stored, other) = (Server::new([gives_up()]), Server::new([gives_up()]));
    let config = format!("gate = [\"true\"]\n[model]\nbase_url = \"{}\"\napi_key = \"stored-key\"\n", stored.url);
    let repo = Repo::bare().write("../home/config.toml", config);
    repo.forge(&["run", "Go."]).exits(5).says(&["Chose scripted at", "first model that the server lists"]);
    repo.forge(&["run", "Go.", "--base-url", &other.url, "--model", "named"]).exits(5);
    assert_has(&stored.heads(), &["bearer stored-key"]);
    assert!(!other.heads().contains("authorization"));
    assert_eq!(other.requests()[0]["model"], "named");
}

#[test]
fn a_rejected_key_ends_the_run_at_once() {
    let server = Server::new([fails("401 Unauthorized", json!({"error": {"message": format!("Bad key {KEY}")}}))]);
    let ran = Repo::bare().run(&server, &["--gate", "true"]).exits(4).says(&["401", "FORGE_API_KEY"]);
    assert!(server.requests().len() == 1 && !ran.stdout.contains(KEY));
}

#[test]
fn a_passing_outage_or_a_cut_stream_is_retried_in_sight() {
    let cut = raw_stream(format!("data: {}\n\n", chunk(json!({"content": "All do"}), None)));
    let server = Server::new([fails("503 Busy", json!({"message": "loading"})), cut, gives_up()]);
    Repo::bare()
        .run(&server, &["--gate", "true"])
        .exits(5)
        .says(&["503: loading; trying again", "ended before the reply did"]);
}

/// Runs a shell line in a network namespace of its own, where no server exists but those that it starts.
fn isolated(repo: &Repo, line: &str) -> Ran {
    let line = format!("ip link set lo up && {line}");
    Ran::of(repo.command("unshare").env("FORGE", FORGE).args(["--net", "--map-root-user", "sh", "-c", &line]))
}

#[test]
fn with_no_model_configured_one_is_found_or_the_remedy_is_given() {
    let repo = Repo::bare().write("forge.toml", "gate = [\"true\"]\n");
    isolated(&repo, "\"$FORGE\" run Go.").exits(2).says(&[
        "no model is configured",
        "Ollama",
        "OPENAI_API_KEY",
        "FORGE_BASE_URL",
    ]);
    isolated(&repo, "DEEPSEEK_API_KEY=k \"$FORGE\" run Go.")
        .exits(4)
        .says(&["Chose deepseek-flash at https://api.deepseek.com", "DEEPSEEK_API_KEY is set"]);

    let repo = repo.write("../local.cjs", include_str!("support/local-server.cjs"));
    isolated(&repo, "node ../local.cjs 11434 \"$FORGE\" doctor")
        .exits(0)
        .says(&["small-coder at http://127.0.0.1:11434/v1", "Ollama"]);
}

#[test]
fn doctor_says_what_it_found_and_why_and_tries_the_model() {
    let (repo, server) = (Repo::new(), Server::new([call("ping", json!({}))]));
    let found = [
        "tsc --noEmit (typescript 7.1.2)",
        "the `typecheck` script in package.json",
        "vitest run (vitest 5.1.2)",
        "it called a tool",
    ];
    Ran::of(repo.command_with(FORGE, &server).arg("doctor")).exits(0).says(&found);
    let refusing = Server::new([fails("404 Not Found", json!({"error": "no such model"}))]);
    Ran::of(repo.command_with(FORGE, &refusing).arg("doctor")).exits(4).says(&["no such model", "FORGE_MODEL"]);
}

#[test]
fn the_demo_reaches_green_from_its_recording_and_says_that_it_is_one() {
    let repo = Repo::bare();
    let ran = Ran::of(repo.command(FORGE).env("TMPDIR", &repo.root).env("OPENAI_API_KEY", "unused").arg("demo"));
    ran.exits(0).says(&["come from a recording", "TS18048", "eqeqeq", "✓ tests", "2 files changed"]);
}
