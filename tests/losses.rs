//! What confined code destroys comes back, what the user does meanwhile stays, and secrets stay out of the model's sight.

use serde_json::json;

use crate::support::*;

const ANY_GATE: &[&str] = &["--gate", "true"];

fn contents(repo: &Repo) -> String {
    shell(&repo.root, "find . -path ./.git -prune -o -type f -exec cksum {} + | sort | od -c")
}

#[test]
fn undo_brings_back_files_of_any_size_and_name() {
    let repo = Repo::bare().write(".gitignore", "*.db\ndata\n").commit().sh(
        "head -c 3M /dev/urandom > dev.db; truncate -s 70M video; mkdir data notes; for n in $(seq 600); do echo $n > data/$n; done; \
         echo menu > notes/$(printf 'caf\\351')",
    );
    let before = contents(&repo);
    repo.run(&Server::new([runs("echo fresh > dev.db; mv video moved; rm -r data notes")]), ANY_GATE).exits(0);
    assert!(!repo.has("data") && repo.has("moved"));
    repo.forge(&["undo"]).exits(0);
    assert_eq!(contents(&repo), before);
}

#[test]
fn undo_brings_back_what_a_check_destroyed() {
    let repo = Repo::bare().write("draft.md", "Weeks of work.").write(".env", "PORT=80\n");
    let gate = ["--gate", "if [ -e new ]; then rm -f draft.md; echo > .env; fi"];
    repo.run(&Server::new([writes("new", "")]), &gate).exits(0);
    assert!(!repo.has("draft.md"));
    repo.forge(&["undo"]).exits(0);
    assert_eq!([repo.read("draft.md"), repo.read(".env")], ["Weeks of work.", "PORT=80\n"]);
}

#[test]
fn what_the_user_saves_during_a_command_is_not_undone() {
    let repo = Repo::bare().write("mine", "1").commit();
    let server = Server::new([runs("touch made; until grep -q 2 mine; do sleep 0.02; done")]);
    std::thread::scope(|scope| {
        scope.spawn(|| {
            wait_for("the command", || repo.has("made"));
            std::fs::write(repo.root.join("mine"), "2").unwrap();
        });
        repo.run(&server, ANY_GATE).exits(0);
    });
    repo.forge(&["undo"]).exits(0);
    assert!(repo.read("mine") == "2" && !repo.has("made"));
}

#[test]
fn a_secret_is_masked_by_its_history_its_comment_or_its_format() {
    let token = ["ghp", "_", "kR7vQ2mXw9LtB4nYc6HsJ3dFz8GpA5eUo1Vi"].concat();
    let repo = Repo::bare()
        .write(".env", "DB_PASSWORD=earlier-71c09d\n")
        .sh("git add -f .env")
        .commit()
        .sh("git rm -q .env")
        .commit();
    let repo = repo
        .write(".env", "# DB_PASSWORD=commented-5be812\n")
        .write("notes.txt", format!("commented-5be812 and {token}\n"));
    let server = Server::new([runs("git log -p"), call("read", json!({"path": "notes.txt"})), gives_up()]);
    repo.run(&server, ANY_GATE).exits(5);
    let seen = server.all_news();
    assert_has(
        &seen,
        &["DB_PASSWORD=[secret hidden by forge]", "[secret hidden by forge] and [secret hidden by forge]"],
    );
    assert!(["earlier-71c09d", "commented-5be812", &token].iter().all(|secret| !seen.contains(secret)), "{seen}");
}
