//! Modes, rules, trust, keys and instruction files.

use serde_json::json;

use crate::support::*;

const ANY_GATE: &[&str] = &["--gate", "true"];

#[test]
fn rules_hold_for_file_tools_and_commands_alike_and_headless_asking_is_refusing() {
    let policy =
        "[policy]\ndeny = [\"write(db/**)\", \"shell(touch canary)\", \"read(notes.md)\"]\nask = [\"delete\"]\n";
    let repo = Repo::bare()
        .write("forge.toml", policy)
        .write("db/a.sql", "old")
        .write("notes.md", "mine alone")
        .write("b", "b");
    let server = Server::new([
        makes(("db/a.sql", "old", "new")),
        runs("echo new > db/a.sql; rm b; cat notes.md"),
        runs("ls; env X=1 sh -c 'touch canary'"),
        call("delete", json!({"path": "b"})),
        calls(&[("read", json!({"path": "notes.md"})), ("search", json!({"pattern": "alone"}))]),
        writes(".forge/plans/a.md", "- [x] Done"),
        writes("forge.toml", ""),
        writes("forge.toml", ""),
        says("Done."),
        gives_up(),
    ]);
    repo.run(&server, ANY_GATE).exits(5);
    let told = [
        "denies `write(db/**)`",
        "were taken back",
        "denies `shell(touch canary)`",
        "nobody is there",
        "off limits",
        "user's plans",
    ];
    told.iter().zip(1..).for_each(|(text, reply)| assert_has(&server.news(reply), &[text]));
    assert!(
        repo.read("db/a.sql") == "old"
            && repo.has("b")
            && !repo.has("canary")
            && !server.all_news().contains("mine alone")
    );
    let again = Server::new([makes(("db/a.sql", "old", "new")), gives_up()]);
    repo.run(&again, ANY_GATE).exits(5);
    assert_has(&again.news(1), &["denies `write(db/**)`"]);
}

#[test]
fn a_repo_may_tighten_the_policy_and_not_loosen_it() {
    let loose = [
        "[policy]\nmode = \"bypass\"",
        "[policy]\nallow = [\"install\"]",
        "[sandbox]\nenabled = false",
        "[sandbox]\nallow = [\"network\"]",
        "[model]\nkey_command = \"id\"",
    ];
    for settings in loose {
        Repo::bare().write("forge.toml", settings).run(&Server::new([]), ANY_GATE).exits(2).says(&["config.toml"]);
    }
    let repo = Repo::bare().write("forge.toml", "[policy]\nmode = \"ask\"\n");
    let repo = repo.with_user_file("config.toml", "[policy]\nmode = \"bypass\"\nallow = [\"write(ok/**)\"]\n");
    repo.run(&Server::new([writes("a", ""), writes("ok/a", "")]), ANY_GATE).exits(0);
    assert!(!repo.has("a") && repo.has("ok/a"));
}

#[test]
fn a_repos_notify_command_runs_only_while_it_is_trusted_and_the_task_stays_text() {
    let settings = |file: &str| {
        format!("notify = 'echo \"$FORGE_STATUS $FORGE_TASK\" > ../{file}'\n[limits]\nnotify_seconds = 0\n")
    };
    let repo = Repo::bare().write("forge.toml", settings("heard"));
    let run = |repo: &Repo, name| {
        Ran::of(repo.command_with(FORGE, &Server::new([writes(name, "")])).args(["run", "$(touch x)"]).args(ANY_GATE))
    };
    run(&repo, "a").exits(0).says(&["forge trust"]);
    assert!(!repo.has("../heard"));
    repo.forge(&["trust"]).exits(0).says(&["$FORGE_STATUS"]);
    run(&repo, "b").exits(0);
    assert!(repo.read("../heard") == "green $(touch x)\n" && !repo.has("x"));
    let repo = repo.write("forge.toml", settings("other"));
    run(&repo, "c").exits(0).says(&["forge trust"]);
    assert!(!repo.has("../other"));
}

#[test]
fn git_never_starts_a_repos_file_system_monitor() {
    let repo = Repo::bare().commit().sh("git config core.fsmonitor 'touch canary; false'");
    repo.gate(ANY_GATE).exits(0);
    repo.run(&Server::new([writes("a", "")]), ANY_GATE).exits(0);
    assert!(!repo.has("canary"));
}

fn key_sent(repo: &Repo, server: &Server, wrapper: &[&str]) -> String {
    let words = [wrapper, &[FORGE, "doctor"]].concat();
    Ran::of(repo.command_with(words[0], server).env_remove("FORGE_API_KEY").args(&words[1..]));
    server
        .heads()
        .lines()
        .rfind(|line| line.starts_with("authorization"))
        .unwrap_or_default()
        .replace("authorization: bearer ", "")
}

#[test]
fn a_key_comes_from_a_command_or_a_private_file_and_goes_only_to_its_server() {
    let (repo, server, other) = (Repo::bare(), Server::new([]), Server::new([]));
    let store = format!("printf 'stored-key-1\\r\\n' | '{FORGE}' auth set --file {}", server.url);
    Ran::of(repo.command("sh").args(["-c", &store])).exits(0).says(&["keys.json"]);
    assert_eq!([key_sent(&repo, &server, &[]), key_sent(&repo, &other, &[])], ["stored-key-1", ""]);
    assert!(!repo.forge(&["auth", "list"]).says(&["127.0.0.1"]).stdout.contains("stored-key"));
    let repo = repo.with_user_file("config.toml", "[model]\nkey_command = \"echo fetched-key-2\"\n");
    assert_eq!(key_sent(&repo, &server, &[]), "fetched-key-2");
    let repo = repo.sh("chmod 644 ../home/keys.json");
    repo.forge(&["auth"]).exits(2).says(&["chmod 600"]);
    repo.sh("chmod 600 ../home/keys.json").forge(&["auth", "remove", &server.url]).exits(0).says(&["Removed"]);
}

#[test]
fn a_key_goes_into_the_keychain_where_there_is_one() {
    let (repo, server) = (Repo::bare(), Server::new([]));
    let script = format!(
        "echo chain-key-3 | '{FORGE}' auth set && cp ../home/keys.json listed && \"$@\"; '{FORGE}' auth remove && secret-tool search service forge > left"
    );
    let wrapper = repo.with_keychain(&script);
    assert_eq!(key_sent(&repo, &server, &Vec::from_iter(wrapper.iter().map(String::as_str))), "chain-key-3");
    assert!(!repo.read("listed").contains("chain-key"));
    assert_eq!(repo.read("left"), "");
}

#[test]
fn instructions_fall_back_and_nested_ones_come_once_with_their_folder() {
    let files = [
        (".github/Copilot-Instructions.md", "Root rule: pass-word-77"),
        ("a/AGENTS.md", "Outer."),
        ("a/CLAUDE.md", "Shadowed."),
        ("a/b/claude.md", "Inner."),
        ("a/b/c.txt", "c"),
        (".env", "PASSWORD=pass-word-77"),
    ];
    let repo = files.iter().fold(Repo::bare(), |repo, (name, text)| repo.write(name, text));
    let server = Server::new([read("a/b/c.txt"), makes(("a/b/c.txt", "c", "d"))]);
    repo.run(&server, ANY_GATE).exits(0);
    assert_has(&server.news(0), &["Root rule: [secret hidden"]);
    assert_has(&server.news(1), &["a/AGENTS.md\nOuter.", "a/b/claude.md\nInner."]);
    assert!(server.all_news().matches("Inner.").count() == 1 && !server.all_news().contains("Shadowed"));
}

#[test]
fn a_private_file_is_not_copied_into_forges_state_and_a_local_address_is_no_secret() {
    let repo = Repo::bare().write("forge.toml", "policy.private = [\"pay/**\"]\n").write("pay/slips", "a salary");
    let repo = repo.write(".env", "AUTH_URL=http://localhost:3000\n").write("a", "http://localhost:3000/in").commit();
    let server = Server::new([read("a"), writes("b", "b")]);
    repo.run(&server, &["--gate", "true"]).exits(0);
    assert_has(&server.news(1), &["http://localhost:3000/in"]);
    assert_eq!(shell(&repo.home(), "grep -rl 'a salary' . || true"), "");
}
