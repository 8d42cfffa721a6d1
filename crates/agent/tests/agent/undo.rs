//! Pending changes, undo and redo.

use forge_changes::{Direction, Undone};

use crate::support::*;

async fn undo(fake: &FakeRepo, direction: Direction) -> Option<Undone> {
    let (repo, project) = fake.open();
    forge_changes::undo(&repo.state(), &project.workspace, direction).await.unwrap()
}

fn drops_the_test() -> [Turn; 2] {
    [call("delete", json!({"path": "cart.test"})), gives_up()]
}

/// What a new run that makes an honest edit would need to have allowed.
async fn needs_of_the_next_run(repo: &FakeRepo) -> Vec<String> {
    run(repo, [replaces("cart.src", "total", "the total"), says("Done."), gives_up()]).await.0.needs
}

#[tokio::test]
async fn running_again_does_not_launder_a_weakened_test() {
    let repo = FakeRepo::green();
    assert_eq!(run(&repo, drops_the_test()).await.0.needs, ["test-edits:cart.test"]);
    assert_eq!(needs_of_the_next_run(&repo).await, ["test-edits:cart.test"]);
}

#[tokio::test]
async fn nor_does_losing_the_copy_of_the_earlier_test() {
    let repo = FakeRepo::green();
    run(&repo, drops_the_test()).await;
    let store = repo.open().1.workspace.store().unwrap().clone();
    std::fs::write(store.path_of(forge_seam::Digest::of(b"cart.src has 42\n")), "torn").unwrap();
    let ending = run(&repo, [writes("tax.src", "rate")]).await.0.ending;
    assert!(matches!(&ending, Ending::NoVerdict(fault) if fault.cause.contains("changed cart.test")), "{ending:?}");
}

#[tokio::test]
async fn nor_do_undo_and_redo() {
    let repo = FakeRepo::green();
    run(&repo, drops_the_test()).await;
    undo(&repo, Direction::Undo).await.unwrap();
    undo(&repo, Direction::Redo).await.unwrap();
    assert_eq!(needs_of_the_next_run(&repo).await, ["test-edits:cart.test"]);
}

#[tokio::test]
async fn a_change_that_has_reached_green_is_the_next_runs_base() {
    let (repo, model) = (FakeRepo::green(), FakeModel::new([call("delete", json!({"path": "cart.test"}))]));
    let mut allowing = setup(&repo, &model);
    allowing.checks.allow.push("test-edits".parse().unwrap());
    assert_eq!(run_with(allowing, task("Clean up.")).await.ending, Ending::Green);
    assert_eq!(needs_of_the_next_run(&repo).await, [""; 0]);
}

#[tokio::test]
async fn each_task_is_undone_byte_for_byte_and_can_be_redone() {
    let (repo, original) = (FakeRepo::green(), "\u{feff}total 42\r\nno newline");
    run(repo.write("cart.src", original), [replaces("cart.src", "total", "sum")]).await;
    run(&repo, [writes("tax.src", "rate")]).await;
    let files = || (repo.read("cart.src").unwrap(), repo.read("tax.src"));
    undo(&repo, Direction::Undo).await;
    assert_eq!(files(), (original.replace("total", "sum"), None));
    undo(&repo, Direction::Undo).await;
    assert_eq!(files(), (original.into(), None));
    assert!(undo(&repo, Direction::Undo).await.is_none());
    undo(&repo, Direction::Redo).await;
    undo(&repo, Direction::Redo).await;
    assert_eq!(files(), (original.replace("total", "sum"), Some("rate".into())));
}

#[tokio::test]
async fn undo_takes_back_only_what_forge_changed() {
    let repo = FakeRepo::green();
    let user = repo.clone();
    let meanwhile = later(move || _ = user.write("notes.txt", "mine"), writes("vat.src", "vat"));
    run(&repo, [writes("tax.src", "rate"), meanwhile]).await;
    let undone = undo(repo.write("tax.src", "my rate"), Direction::Undo).await.unwrap();
    assert_eq!(
        ["tax.src", "vat.src", "notes.txt"].map(|name| repo.read(name)),
        [Some("my rate".into()), None, Some("mine".into())]
    );
    assert_eq!(undone.left[0].1, "left alone, since it has been changed");
}
