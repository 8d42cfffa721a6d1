//! Resuming, undoing and tracing, also after a kill.

use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::{Child, Stdio};
use std::time::Instant;

use serde_json::json;

use crate::support::*;

const ANY_GATE: &[&str] = &["--gate", "true"];

fn spawn(repo: &Repo, server: &Server) -> Child {
    let mut forge = repo.command_with(FORGE, server);
    forge.args(["run", "Work."]).args(ANY_GATE).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
}

fn log_of(repo: &Repo) -> PathBuf {
    shell(&repo.root, "ls -t ../home/state/repos/*/sessions/* | head -1").trim().into()
}

/// Every name, mode and content.
fn picture(repo: &Repo) -> String {
    shell(&repo.root, "find . -name .git -prune -o -printf '%p %m %l\\n' -type f -exec cksum {} \\; | sort")
}

#[test]
fn undo_takes_back_edits_and_commands_spares_the_users_changes_and_can_be_redone() {
    let repo = Repo::bare()
        .write(".gitignore", "*.local\ncache/\n")
        .write("a", "1")
        .write("b", "1")
        .write("run.sh", "")
        .commit();
    let repo = repo
        .write("x.local", "1")
        .write("cache/deep/y", "1")
        .sh("chmod 600 x.local; chmod 755 run.sh; mkdir empty; ln -s a link");
    let before = picture(&repo);
    let server = Server::new([
        makes(("a", "1", "2")),
        writes("empty/new/c", "c"),
        runs("rm -r x.local cache run.sh link; echo 2 > b; mkdir link; touch link/d"),
    ]);
    repo.run(&server, ANY_GATE).exits(0);
    let after = picture(&repo);
    repo.forge(&["undo"]).exits(0).says(&["A cache/deep/y", "D empty/new/c", "forge redo"]);
    assert_eq!(picture(&repo), before);
    repo.forge(&["undo"]).exits(0).says(&["nothing to undo"]);
    repo.forge(&["redo"]).exits(0);
    assert_eq!(picture(&repo), after);

    let repo = repo.write("b", "mine").write("later", "mine");
    repo.forge(&["undo"]).exits(0).says(&["b: left alone"]);
    assert_eq!(["a", "b", "later"].map(|name| repo.read(name)), ["1", "mine", "mine"]);
    let server = Server::new([writes("e", "")]);
    repo.run(&server, &["--continue"]).exits(0);
    assert_has(&server.news(0), &["The user took back your changes to a, "]);
    repo.forge(&["redo"]).exits(0).says(&["nothing to redo"]);
}

#[test]
fn an_edit_of_the_users_between_two_of_the_models_survives_undo() {
    let repo = Repo::bare().write("a", "one two three");
    let file = repo.root.join("a");
    let meanwhile = later(move |_| std::fs::write(file, "1 mine three").map(|()| makes(("a", "three", "3"))).unwrap());
    repo.run(&Server::new([makes(("a", "one", "1")), meanwhile]), ANY_GATE).exits(0);
    repo.forge(&["undo"]).exits(0).says(&["that you saved meanwhile"]);
    assert_eq!(repo.read("a"), "1 mine three");
}

#[test]
fn undoing_the_fix_of_a_weakened_test_puts_it_under_judgement_again() {
    let (repo, weaken) = (Repo::with_typescript("7.1.2"), ("src/invoice.test.ts", ".toBe(6)", ".toBeDefined()"));
    repo.run(&Server::new([makes(weaken), gives_up()]), &[]).exits(5);
    repo.run(&Server::new([fixes(weaken)]), &[]).exits(0);
    repo.forge(&["undo"]).exits(0);
    repo.run(&Server::new([writes("notes.md", "a")]), &[]).exits(1).says(&["test-weakened"]);
}

#[test]
fn a_session_resumes_on_its_terms_with_its_reasoning_after_a_torn_line_and_holds_no_secret() {
    let repo = Repo::bare().write(".env", "TOKEN=tok-1a2b3c4d\n").write("a", "1");
    let thinks = json!({"reasoning_content": "Hm.", "tool_calls": [{"id": "a", "function": {"name": "create_file", "arguments": r#"{"path":"a2","content":"tok-1a2b3c4d"}"#}}]});
    let server = Server::new([
        events(&[chunk(thinks, Some("tool_calls"))]),
        gives_up(),
        writes("b", ""),
        makes(("a", "1", "2")),
    ]);
    repo.run(&server, &["--gate", "grep 2 a", "--files", "a*"]).exits(5).says(&["`forge resume` goes on"]);
    let log = repo.root.join(log_of(&repo));
    let text = std::fs::read_to_string(&log).unwrap();
    assert!(text.starts_with("{\"forge_session\":1}\n") && !text.contains("1a2b3c4d") && !text.contains(KEY));
    assert_eq!(log.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    std::fs::write(&log, format!("{text}{{\"event\":\"context\",\"cha")).unwrap();

    repo.resume(&server, &[]).exits(0);
    assert_eq!(server.requests()[2]["messages"][2]["reasoning_content"], "Hm.");
    assert_has(&server.news(3), &["allows only a*"]);
    let trace = repo.forge(&["trace", "--format", "json"]).exits(0).json();
    assert_eq!([&trace["turns"], &trace["notices"]["repair"], &trace["failed_calls"]], [5, 1, 1]);
    repo.forge(&["trace"]).says(&["(blocked)", "(green)", "1 green, 0 red"]);
    repo.resume(&server, &[]).exits(0).says(&["nothing left to do"]);
    repo.forge(&["undo"]).exits(0);
    assert!(repo.read("a") == "1" && !repo.has("a2"), "a run and its resumption are one step");

    std::fs::write(&log, text.replace("\"forge_session\":1", "\"forge_session\":2")).unwrap();
    repo.resume(&server, &[]).exits(2).says(&["Upgrade forge"]);
    repo.resume(&server, &["zzz"]).exits(2).says(&["no session `zzz`"]);
    repo.forge(&["sessions"]).says(&["Make the checks pass.", "KiB"]);
    repo.forge(&["sessions", "--prune", "0"]).exits(0).says(&["has no session"]);
}

#[test]
fn a_second_forge_waits_its_turn() {
    let (repo, first) = (
        Repo::bare().write("a", "1"),
        Server::new([runs("touch began; until [ -e go ]; do sleep 0.02; done; echo 2 > a")]),
    );
    let mut running = spawn(&repo, &first);
    wait_for("the command", || repo.has("began"));
    repo.forge(&["undo"]).exits(2).says(&["another forge"]);
    repo.resume(&first, &[]).exits(2).says(&["has that session open"]);
    let go = repo.root.join("go");
    let second = Server::new([later(move |_| std::fs::write(go, "").map(|()| makes(("a", "2", "3"))).unwrap())]);
    repo.run(&second, ANY_GATE).exits(0);
    assert!(running.wait().unwrap().success());
    for content in ["2\n", "1"] {
        repo.forge(&["undo"]).exits(0);
        assert_eq!(repo.read("a"), content);
    }
}

#[test]
fn what_the_user_writes_after_a_kill_is_not_put_down_to_the_command() {
    let (repo, server) = (Repo::bare().write("a", "1"), Server::new([runs("rm a; touch made; sleep 600")]));
    let mut forge = spawn(&repo, &server);
    wait_for("the command", || repo.has("made"));
    forge.kill().and_then(|()| forge.wait()).unwrap();
    wait_for("the reaper", || {
        !shell(&repo.root, "cat ../home/state/repos/*/command.ended 2>/dev/null; true").is_empty()
    });
    let repo = repo.sh("sleep 0.02").write("later", "mine");
    repo.forge(&["undo"]).exits(0);
    assert_eq!(["a", "made", "later"].map(|name| repo.has(name)), [true, false, true]);
}

#[test]
fn killed_at_any_moment_no_file_is_half_written_no_child_is_left_and_resume_and_undo_work() {
    const KILLS: usize = 12;
    let big = |word: &str| (0..4000).map(|line| format!("{word} {line}\n")).collect::<String>();
    let script = || {
        let command = "setsid sleep 600 & mkdir -p out; echo made > out/f; rm -f gone x.local; sleep 0.02";
        Server::new([
            makes(("big", "old 7\n", "new 7\n")),
            writes("sub/new", &big("new")),
            runs(command),
            call("delete", json!({"path": "a"})),
        ])
    };
    let repo = Repo::bare()
        .write(".gitignore", "*.local\n")
        .write("big", big("old"))
        .write("a", "a")
        .write("gone", "g")
        .commit()
        .write("x.local", "x");
    let (before, started) = (picture(&repo), Instant::now());
    assert!(spawn(&repo, &script()).wait().unwrap().success());
    let (whole_run, mut random, mut interrupted) = (started.elapsed(), fastrand::Rng::with_seed(6), 0);
    repo.forge(&["undo"]).exits(0);

    while interrupted < KILLS {
        shell(&repo.root, "rm -rf ../home/state/repos/*/sessions");
        let server = script();
        let mut forge = spawn(&repo, &server);
        wait_for("a request", || !server.requests().is_empty());
        std::thread::sleep(whole_run.mul_f64(random.f64()));
        forge.kill().unwrap();
        interrupted += usize::from(!forge.wait().unwrap().success());
        wait_for("the children to end", || repo.processes().is_empty());
        assert!([big("old"), big("old").replace("old 7\n", "new 7\n")].contains(&repo.read("big")));
        assert!(!repo.has("sub/new") || repo.read("sub/new") == big("new"));
        if random.bool() {
            let again = Server::new([writes("last", "")]);
            repo.resume(&again, &[]).exits(0);
            assert!(again.requests().iter().all(|request| request.to_string().contains("Work.")));
        }
        repo.forge(&["undo"]).exits(0);
        shell(&repo.root, "rmdir out sub 2>/dev/null; true");
        assert_eq!(picture(&repo), before);
    }
}

#[test]
fn without_a_sandbox_undo_never_deletes_what_may_be_the_only_copy_of_something_too_large_to_keep() {
    for command in ["mv video moved", "mv big.local moved", "cp big.local moved; rm big.local"] {
        let repo = Repo::bare()
            .write(".gitignore", "*.local\n")
            .write("a", "1")
            .sh("truncate -s 70M video; truncate -s 3M big.local");
        repo.run(
            &Server::new([runs(command), makes(("a", "1", "2"))]),
            &[ANY_GATE, &["--no-sandbox", "--mode", "bypass"]].concat(),
        )
        .exits(0);
        repo.forge(&["undo"]).exits(0).says(&["too large to keep", "moved: left alone"]);
        assert!(repo.has("moved") && repo.read("a") == "1");
    }
}

#[test]
fn an_undo_that_could_not_write_a_file_can_be_tried_again() {
    let repo = Repo::bare().write("src/a", "1");
    repo.run(&Server::new([makes(("src/a", "1", "2")), writes("b", "")]), ANY_GATE).exits(0);
    let repo = repo.sh("chmod a-w src");
    Ran::of(repo.command("unshare").args(["--map-user=1000", FORGE, "undo"])).exits(1).says(&["Permission denied"]);
    let repo = repo.sh("chmod u+w src");
    repo.forge(&["undo"]).exits(0);
    assert!(repo.read("src/a") == "1" && !repo.has("b"));
}

#[test]
fn what_the_user_writes_while_forge_is_suspended_is_theirs() {
    let (repo, server) = (Repo::bare(), Server::new([runs("touch made; until [ -e go ]; do sleep 0.02; done")]));
    let mut forge = spawn(&repo, &server);
    wait_for("the command", || repo.has("made"));
    let repo = repo.sh(&format!("kill -STOP {0}; touch go; sleep 2; touch mine; kill -CONT {0}", forge.id()));
    assert!(forge.wait().unwrap().success());
    repo.forge(&["undo"]).exits(0);
    assert!(repo.has("mine") && !repo.has("made"));
}

#[test]
fn a_damaged_ledger_is_an_error_that_names_it() {
    let repo = Repo::bare().sh("for n in $(seq 30); do echo 'export {};' > $n.ts; done").commit();
    repo.run(&Server::new([writes("a", "a"), gives_up()]), &["--gate", "false"]).exits(5);
    shell(&repo.home(), "for file in $(find . -name unsettled.json); do echo '{' > $file; done");
    repo.run(&Server::new([writes("b", "b")]), &["--gate", "true"]).exits(3).says(&["unsettled.json"]);
}
