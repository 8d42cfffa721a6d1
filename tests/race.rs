//! `forge run --race`.

use crate::support::*;

#[test]
fn only_the_green_attempt_reaches_the_repo_and_it_can_be_undone() {
    let repo = Repo::with_typescript("7.1.2").swap(BUG).write(".env", "TOKEN=hunter2hunter2\n").commit();
    let peek = format!("echo junk > junk.txt; base64 '{0}/.env'; echo x > '{0}/leak'", repo.root.display());
    let rest = || later(|news| if news.contains("junk.txt") { Step::Stalls(String::new()) } else { says("Done.") });
    let server = Server::new([runs(&peek), fixes(BUG), rest(), rest()]);
    let ran = Ran::of(repo.command_with(FORGE, &server).args(["run", "Fix it.", "--race", "2", "--format", "json"]));
    let result = ran.exits(0).says(&["green, after 2 turns"]).json();
    assert_eq!((result["verdict"].as_str(), result["turns"].as_u64()), (Some("green"), Some(3)));
    assert_eq!(repo.git_status(), " M src/invoice.ts\n");
    assert!(!server.all_news().contains("VE9LRU49"));
    repo.forge(&["undo"]).exits(0);
    assert_eq!(repo.git_status(), "");
}

#[test]
fn with_no_winner_nothing_changes_and_a_winner_is_judged_again_in_the_repo() {
    let repo = Repo::bare().write("a", "a").commit();
    let race = |server: &Server, gate: &str| {
        Ran::of(repo.command_with(FORGE, server).args(["run", "Do it.", "--race", "2", "--gate", gate]))
    };
    let both = [
        ("write", serde_json::json!({"path": "b", "content": "b"})),
        ("blocked", serde_json::json!({"reason": "No way."})),
    ];
    race(&Server::new([calls(&both), calls(&both)]), "true").exits(5).says(&["No attempt reached green", "No way."]);
    assert_eq!(repo.git_status(), "");
    let step = || {
        later(|news| {
            if news.contains("An earlier attempt has changed b. The gate is red") {
                gives_up()
            } else if news.contains("Wrote") {
                says("Done.")
            } else {
                writes("b", "b")
            }
        })
    };
    race(&Server::new([(); 6].map(|()| step())), "test ! -d .git").exits(5).says(&["I cannot tell."]);
}

#[test]
fn a_winners_script_stays_executable_and_its_links_are_not_followed() {
    let repo = Repo::bare().write("a", "a").commit();
    let step =
        || {
            later(|news| {
                if news.contains("Do it.") { runs("echo true > go; chmod +x go; ln -s a link") } else { says("Done.") }
            })
        };
    let server = Server::new([step(), step(), step(), step()]);
    let ran = Ran::of(repo.command_with(FORGE, &server).args(["run", "Do it.", "--race", "2", "--gate", "./go"]));
    ran.exits(0).says(&["link is a link"]);
    assert_eq!(repo.git_status(), "?? go\n");
    repo.forge(&["undo"]).exits(0);
    assert_eq!(repo.git_status(), "");
}
