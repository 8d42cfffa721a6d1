//! The model's commands, secrets, and what is left running.

use std::process::Stdio;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::json;

use crate::support::*;

#[test]
fn secrets_and_keys_never_reach_the_model() {
    const SECRET: &str = "correct-horse-7";
    let repo = Repo::bare()
        .write(".env", format!("DB_PASSWORD={SECRET}\n"))
        .write("node_modules/x/a.js", "")
        .sh("ln -s .env AGENTS.md");
    let attempts = ["../outside", ".git/config", "node_modules/x/a.js", ".env"].map(read);
    let others = [call("search", json!({"pattern": "PASSWORD"})), runs("cat .env"), runs("env | rev"), gives_up()];
    let server = Server::new(attempts.into_iter().chain(others));
    let mut forge = repo.command_with(FORGE, &server);
    forge.env("MY_COPY", KEY).env("OPENAI_API_KEY", "sk-other-0123456789").args([
        "run",
        "Look around.",
        "--gate",
        "true",
    ]);
    Ran::of(&mut forge).exits(5);
    assert_has(
        &server.all_news(),
        &["outside the repo", "inside `.git`", "inside `node_modules`", "may hold secrets", "No match", "=HTAP"],
    );
    let reversed = |text: &str| text.chars().rev().collect::<String>();
    for hidden in [SECRET.to_owned(), reversed(KEY), reversed("sk-other")] {
        assert!(!server.all_news().contains(&hidden), "{hidden} leaked");
    }
    assert_has(&server.heads(), &[&format!("authorization: bearer {KEY}")]);
}

#[test]
fn a_command_has_no_input_a_deadline_and_bounded_output() {
    let repo = Repo::bare().write("forge.toml", "[limits]\nshell_seconds = 1\n");
    let server =
        Server::new([runs("read answer; echo \"got [$answer]\"; exit 3"), runs("seq 1 100000; sleep 600"), gives_up()]);
    repo.run(&server, &["--gate", "true"]).exits(5);
    assert_eq!(server.news(1), "got []\n(the command exited with 3)");
    assert_has(&server.news(2), &["1\n2\n3\n", "left out", "did not end within 1 s"]);
    assert!(server.news(2).len() < 7000);
}

#[test]
fn no_child_outlives_forge_however_it_ends() {
    for (signal, code) in [(Signal::SIGINT, Some(130)), (Signal::SIGTERM, Some(130)), (Signal::SIGKILL, None)] {
        let (repo, server) = (Repo::new(), Server::new([runs("setsid sleep 641 & sleep 642")]));
        let mut forge = repo
            .command_with(FORGE, &server)
            .args(["run", "Wait."])
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        wait_for("the command", || repo.processes().contains(&"sleep 641 ".to_owned()));
        kill(Pid::from_raw(forge.id() as i32), signal).unwrap();
        assert_eq!(forge.wait().unwrap().code(), code);
        wait_for("the children to end", || repo.processes().is_empty());
    }
}

#[test]
fn a_background_server_is_there_for_later_commands_but_not_for_checks_and_ends_with_the_run() {
    let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let serve = format!(
        "node -e 'http.createServer((_, out) => {{ fs.writeFileSync(\"stray\", \"\"); out.end(6 * 7 + \"-served\") }}).listen({port})' &"
    );
    let ask = format!("curl -s --noproxy '*' localhost:{port}");
    let server = Server::new([
        call("shell", serde_json::json!({"command": serve, "background": true})),
        runs(&format!("until {ask}; do sleep 0.1; done")),
        writes("done", ""),
    ]);
    let repo = Repo::bare();
    repo.run(&server, &["--gate", &format!("test -f done && ! {ask}"), "--files", "done"]).exits(0);
    assert_has(&server.news(2), &["42-served", "stray were taken back"]);
    wait_for("the server to end", || repo.processes().is_empty());
}

#[test]
fn git_waits_for_no_editor_and_has_room_for_large_files() {
    let line = "touch \"$(git config lfs.storage)\" && cd $TMPDIR && git init -q && git -c user.name=t -c user.email=t@example.invalid commit --allow-empty -em $((6 * 7))";
    let (repo, server) = (Repo::bare(), Server::new([runs(line), gives_up()]));
    Ran::of(repo.command_with(FORGE, &server).args(["run", "Work.", "--gate", "true"]).env("GIT_EDITOR", "false"))
        .exits(5);
    assert_has(&server.news(1), &["] 42"]);
}
