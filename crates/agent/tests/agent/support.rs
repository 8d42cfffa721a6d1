//! Starting the engine as a front end does.

use std::sync::Arc;

pub use forge_agent::*;
use forge_config::CheckOptions;
pub use forge_fakes::*;
use forge_model::Model;
pub use serde_json::json;

pub fn replaces(path: &str, old: &str, new: &str) -> Turn {
    call("replace", json!({"path": path, "old": old, "new": new}))
}

pub fn checks() -> Turn {
    call("check", json!({}))
}

pub fn gives_up() -> Turn {
    call("blocked", json!({"reason": "I cannot."}))
}

pub fn task(text: &str) -> Assignment {
    Assignment::Task(text.into())
}

/// The defaults of `forge run`.
pub fn setup(fake: &FakeRepo, model: &Arc<FakeModel>) -> Setup {
    let (repo, project) = fake.open();
    Setup {
        settings: repo.settings.clone(),
        masker: project.workspace.masker(),
        repo,
        project,
        checks: CheckOptions::default(),
        models: (model.clone() as Arc<dyn Model>).into(),
        edit_tool: None,
        guards: [Guard::against_placeholders()].into(),
        has_steering: true,
        has_autofix: true,
        has_map: true,
        extensions: Extensions::default(),
        reviewer: None,
        budget: Budget::default(),
        policy: Policy::default(),
        scope: None,
        stored_options: json!({"kept": true}),
    }
}

/// One task. `react` gets each event, and may answer with a command.
pub async fn drive(
    setup: Setup,
    session: Session,
    assignment: Assignment,
    mut react: impl FnMut(&Event) -> Option<Command>,
) -> Summary {
    let mut engine = Engine::start(session);
    engine.send(Command::Start(Arc::new(setup), assignment));
    let summary = loop {
        match engine.next_event().await.unwrap() {
            Event::Finished(summary) => break summary,
            event => react(&event).into_iter().for_each(|command| engine.send(command)),
        }
    };
    engine.stop().await;
    summary
}

pub async fn run_with(setup: Setup, assignment: Assignment) -> Summary {
    let session = Session::new(&setup.repo.state());
    drive(setup, session, assignment, |_| None).await
}

pub async fn run(repo: &FakeRepo, script: impl IntoIterator<Item = Turn>) -> (Summary, Arc<FakeModel>) {
    let model = FakeModel::new(script);
    (run_with(setup(repo, &model), task("Add tax.")).await, model)
}

pub fn latest_session(repo: &FakeRepo) -> Session {
    Session::resume(&repo.open().0.state(), None).unwrap()
}
