//! The loop: what the model is told after each turn, and how a run ends.

use forge_model::{Message, ModelError};

use crate::support::*;

#[tokio::test]
async fn findings_go_back_until_the_gate_is_green_and_each_request_extends_the_last() {
    let repo = FakeRepo::green();
    let script = [
        writes("tax.src", "unparsable\n"),
        writes("tax.src", "mistyped rate\n"),
        says("Done."),
        replaces("tax.src", "mistyped", "untidy"),
        checks(),
    ];
    let (summary, model) = run(&repo, script).await;
    assert_eq!((summary.ending, repo.read("tax.src").unwrap()), (Ending::Green, "tidy rate\n".into()));
    assert!(model.requests().array_windows().all(|[earlier, later]| later.starts_with(earlier)));
    insta::assert_snapshot!(model.transcript());
}

#[tokio::test]
async fn a_model_that_keeps_stopping_on_red_gets_each_escalation_and_is_then_stuck() {
    let (summary, model) = run(&FakeRepo::green(), [replaces("cart.src", "42", "41")]).await;
    assert_eq!(summary.ending, Ending::Stuck { reason: "the model kept stopping while the gate was red".into() });
    let news = model.requests().into_iter().skip(2).filter_map(|mut request| match request.pop()? {
        Message::User { text } => Some(text),
        _ => None,
    });
    insta::assert_snapshot!(Vec::from_iter(news.chain(summary.note)).join("\n\n---\n"));
}

#[tokio::test]
async fn a_green_without_an_edit_is_no_change() {
    let (summary, _) = run(&FakeRepo::green(), []).await;
    assert_eq!((summary.ending, summary.turns), (Ending::NoChange, 2));
}

#[tokio::test]
async fn a_tool_that_was_broken_before_is_not_handed_to_the_model() {
    let (summary, _) = run(FakeRepo::green().write("old.src", "crash"), [writes("tax.src", "rate")]).await;
    assert!(matches!(&summary.ending, Ending::NoVerdict(fault) if fault.cause == "tests: the runner crashed"));
    assert_eq!(summary.turns, 2);
}

#[tokio::test]
async fn edits_that_make_things_much_worse_twice_are_taken_back() {
    let repo = FakeRepo::green();
    let damage = |lines: usize| writes("tax.src", &(0..lines).map(|n| format!("mistyped {n}\n")).collect::<String>());
    let (_, model) =
        run(&repo, [writes("tax.src", "rate\n"), checks(), damage(5), checks(), damage(6), checks()]).await;
    assert_eq!(repo.read("tax.src").unwrap(), "rate\n");
    assert!(model.transcript().contains("the files are back at their best state"));
}

#[tokio::test]
async fn a_guard_stops_a_reply_before_anything_in_it_runs() {
    let repo = FakeRepo::green();
    let (_, model) = run(&repo, [replaces("cart.src", "total 42", "// ... rest of the code"), gives_up()]).await;
    assert_eq!(repo.read("cart.src").unwrap(), "total 42\n");
    assert!(model.transcript().contains("Your reply was stopped, and nothing in it was run."));
}

#[tokio::test]
async fn a_request_that_is_too_long_is_summed_up_and_sent_again() {
    let script = [
        writes("tax.src", &"rate\n".repeat(2000)),
        writes("vat.src", "vat\n"),
        fails(ModelError::Overflow("too long".into())),
    ];
    let (summary, model) = run(&FakeRepo::green(), script).await;
    assert_eq!(summary.ending, Ending::Green);
    insta::assert_snapshot!(model.transcript());
}

#[tokio::test]
async fn the_budget_ends_a_run_before_the_next_request() {
    let (repo, model) = (FakeRepo::green(), FakeModel::new([writes("a.src", "a"), writes("b.src", "b")]));
    let budget = Budget { turns: Some(1), ..Budget::default() };
    let summary = run_with(Setup { budget, ..setup(&repo, &model) }, task("Add tax.")).await;
    assert_eq!(
        (summary.ending, repo.read("b.src")),
        (Ending::Stuck { reason: "the budget of 1 turn is spent".into() }, None)
    );
}
