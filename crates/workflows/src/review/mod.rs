//! Other models' opinions of a change: the review panel, and the judge of a slice.

mod diff;
mod merge;
mod panel;

use std::sync::Arc;
use std::time::Instant;

use forge_agent::{Policy, ReadTools, Reviewer, Subagents};
use forge_config::ModelOptions;
use forge_gate::{Base, Gate, GateRequest, GateResult, Repo};
use forge_host::{Git, in_place};
use forge_model::Connection;
use forge_seam::{Check, CheckName, CheckResult, Fault, Report, millis_since};

use crate::app::model_chooser;
use crate::ui::Ui;

pub(crate) use panel::Panel;

/// `forge review`. With no `task`, the messages of the change's commits say what it is for.
pub async fn review(
    ui: &dyn Ui,
    repo: &Repo,
    base: Option<String>,
    task: Option<String>,
    model: &ModelOptions,
) -> Result<GateResult, Fault> {
    let chooser = model_chooser(repo, model)?;
    let request = GateRequest { base: Base::Git(base), ..GateRequest::default() };
    let gate = Arc::new(Gate::open(repo, repo.project()?, request).await?);
    let no_base = || Fault::new("there is no base to compare with", "Commit something, or name one with --base.");
    let ((base, commit), workspace) =
        (gate.base().zip(gate.base_commit()).ok_or_else(no_base)?, &gate.project().workspace);
    let tree = workspace.scan().await?;
    if tree.visible_changes_since(base).is_empty() {
        return Err(Fault::new("nothing differs from the base", "Name an earlier one with --base."));
    }
    let Connection { models, note, .. } = chooser.connect().await?;
    note.iter().for_each(|note| ui.note(note));
    let panel =
        Panel { judge: None, reviewers: if models.review.is_empty() { vec![models.code] } else { models.review } };
    let log = || Git::at(&repo.root)?.text(&["log", "--format=%B", "-20", &format!("{}..", commit.commit)]).ok();
    let task = task.or_else(|| in_place(log)).filter(|task| !task.is_empty());
    let mut masker = workspace.masker();
    chooser.keys().iter().for_each(|key| masker.hide(key));

    let (_spinner, started, rules) = (ui.spinner("reviewing"), Instant::now(), &repo.settings.policy);
    let policy = Policy { deny: rules.deny.clone(), ask: rules.ask.clone(), ..Policy::default() };
    let subagents = Subagents::new(ReadTools::new(gate.clone(), tree), policy, masker);
    let outcome = panel.review(&subagents, task.as_deref().unwrap_or("Not stated.")).await;
    let review = CheckResult { check: Check::addition(CheckName::Review), outcome, millis: millis_since(started) };
    Ok(gate.result(Ok(Report { checks: vec![review] })))
}
