//! Asking the user before a call runs.

use forge_config::Mode;

use crate::support::*;

/// The subjects that were asked about, when each question gets the same answer.
async fn asked(repo: &FakeRepo, policy: Policy, answer: fn() -> Answer) -> (Vec<String>, String) {
    let model = FakeModel::new([writes("a.src", "1"), writes("a.src", "2"), writes("b.src", "3"), gives_up()]);
    let (setup, mut subjects) = (Setup { policy, ..setup(repo, &model) }, Vec::new());
    let session = Session::new(&setup.repo.state());
    let react = |event: &Event| {
        let Event::Question(Question::Permission { subject, .. }) = event else { return None };
        subjects.push(subject.clone());
        Some(Command::Answer(answer()))
    };
    drive(setup, session, task("Add tax."), react).await;
    (subjects, model.transcript())
}

#[tokio::test]
async fn always_covers_all_edits_in_the_mode_ask_and_one_file_under_a_rule() {
    let by_mode = Policy { mode: Mode::Ask, is_attended: true, ..Policy::default() };
    assert_eq!(asked(&FakeRepo::green(), by_mode.clone(), || Answer::Yes).await.0, ["a.src", "a.src", "b.src"]);
    assert_eq!(asked(&FakeRepo::green(), by_mode.clone(), || Answer::Always).await.0, ["a.src"]);
    let by_rule = Policy { ask: vec!["write(*.src)".parse().unwrap()], ..by_mode };
    assert_eq!(asked(&FakeRepo::green(), by_rule, || Answer::Always).await.0, ["a.src", "b.src"]);
}

#[tokio::test]
async fn nothing_is_written_when_the_user_declines_or_is_not_there() {
    for (is_attended, told) in
        [(true, "the user declined that, and said: Not there."), (false, "nobody is there to give it")]
    {
        let (repo, policy) = (FakeRepo::green(), Policy { mode: Mode::Ask, is_attended, ..Policy::default() });
        let (_, transcript) = asked(&repo, policy, || Answer::Words("Not there.".into())).await;
        assert!(transcript.contains(told) && repo.read("a.src").is_none(), "{transcript}");
    }
}
