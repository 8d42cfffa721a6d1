//! Stopping, and going on from the log.

use forge_changes::Direction;

use crate::support::*;

async fn interrupted(repo: &FakeRepo) -> std::sync::Arc<FakeModel> {
    let model = FakeModel::new([writes("tax.src", "mistyped rate\n"), hangs()]);
    let (setup, stop) = (setup(repo, &model), |event: &Event| {
        matches!(event, Event::Asking { turn: 2, .. }).then_some(Command::Interrupt)
    });
    let session = Session::new(&setup.repo.state());
    assert_eq!(drive(setup, session, task("Add tax."), stop).await.ending, Ending::Interrupted);
    model
}

#[tokio::test]
async fn a_resumed_run_extends_the_conversation_and_the_undo_step() {
    let fake = FakeRepo::green();
    let (first, session) = (interrupted(&fake).await, latest_session(&fake));
    assert_eq!((session.unfinished(), &session.options), (Some("Add tax.".into()), &json!({"kept": true})));
    let model = FakeModel::new([replaces("tax.src", "mistyped ", "")]);
    assert_eq!(drive(setup(&fake, &model), session, Assignment::Resume, |_| None).await.ending, Ending::Green);
    assert!(model.requests()[0].starts_with(&first.requests()[1]));
    insta::assert_snapshot!(model.transcript());

    assert_eq!(latest_session(&fake).unfinished(), None);
    let (repo, project) = fake.open();
    forge_changes::undo(&repo.state(), &project.workspace, Direction::Undo).await.unwrap();
    assert_eq!(fake.read("tax.src"), None);
    let model = FakeModel::new([gives_up()]);
    drive(setup(&fake, &model), latest_session(&fake), task("Try again."), |_| None).await;
    assert!(model.transcript().contains("The user took back your changes to tax.src."));
}

#[tokio::test]
async fn a_log_that_was_cut_at_any_line_or_within_it_is_resumed() {
    let fake = FakeRepo::green();
    interrupted(&fake).await;
    let file = find_session(&fake.open().0.state(), None).unwrap().file;
    let log = std::fs::read_to_string(&file).unwrap();
    let (started, _) = log.match_indices("\"started\"").next().unwrap();
    for (end, _) in log.match_indices('\n').filter(|(end, _)| *end > started) {
        std::fs::write(&file, &log[..log.len().min(end + 9)]).unwrap();
        let model = FakeModel::new([gives_up()]);
        let summary = drive(setup(&fake, &model), latest_session(&fake), Assignment::Resume, |_| None).await;
        assert_eq!((summary.ending.name(), model.transcript().contains("Add tax.")), ("blocked", true));
    }
}

#[tokio::test]
async fn a_plan_goes_on_at_its_first_open_step() {
    let markdown = "# Tax\n- [ ] Add the rate\n  - Files: rate.src\n- [ ] Add the tax\n  - Files: tax.src\n";
    let (repo, model) = (FakeRepo::green(), FakeModel::new([writes("rate.src", "7"), says("Done."), gives_up()]));
    run_with(setup(&repo, &model), Assignment::Implement(Plan::parse(markdown).unwrap(), markdown.into())).await;
    assert_eq!(repo.read(".forge/plans/tax.md").unwrap(), markdown.replacen("[ ]", "[x]", 1));
    let model = FakeModel::new([writes("tax.src", "tax")]);
    assert_eq!(
        drive(setup(&repo, &model), latest_session(&repo), Assignment::Resume, |_| None).await.ending,
        Ending::Green
    );
    assert_eq!(repo.read(".forge/plans/tax.md").unwrap(), markdown.replace("[ ]", "[x]"));
}

#[tokio::test]
async fn a_plan_with_a_nul_in_it_is_ticked_like_any_other() {
    let markdown = "# Tax\n- [ ] Add the\0 rate\n  - Files: rate.src\n- [ ] Look it over\n";
    let (repo, model) = (FakeRepo::green(), FakeModel::new([writes("rate.src", "7")]));
    let summary =
        run_with(setup(&repo, &model), Assignment::Implement(Plan::parse(markdown).unwrap(), markdown.into())).await;
    assert_eq!((summary.ending, summary.turns), (Ending::Green, 3));
}
