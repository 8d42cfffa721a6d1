//! `forge hook`: holds another agent at its stop for what it has made worse.

mod turn;

use std::path::{Path, PathBuf};

use forge_gate::{Base, Context, Gate, GateRequest, ProjectOptions, Repo, feedback};
use forge_host::Git;
use forge_seam::{Fault, Report, Tree, Verdict};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use turn::Turn;

/// An agent that stops so often without an edit has given up, and holding it would only burn tokens.
const MOST_IDLE_STOPS: u32 = 3;
const VERSION: u32 = 1;

/// What Claude Code sends to a hook.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Input {
    hook_event_name: Event,
    session_id: String,
    cwd: Option<PathBuf>,
    permission_mode: String,
    /// An earlier stop of this turn was refused.
    stop_hook_active: bool,
}

#[derive(Default, Deserialize, PartialEq, Eq)]
enum Event {
    UserPromptSubmit,
    #[default]
    #[serde(other)]
    Stop,
}

#[derive(Serialize, Deserialize)]
struct Held {
    version: u32,
    tree: String,
    stops: u32,
}

/// What to answer the agent, if anything. `start` is the project for which the hook was set up.
pub async fn answer(
    context: &Context,
    start: &Path,
    mut request: GateRequest,
    input: Input,
) -> Result<Option<Value>, Fault> {
    let repo = repo_of(context, start, input.cwd.as_deref())?;
    let project = repo.project_with(ProjectOptions { keeps_contents: true, ..ProjectOptions::default() })?;
    let (workspace, turn) = (project.workspace.clone(), Turn::of(&repo, &input.session_id));
    workspace.track_git_index().await;
    let now = workspace.scan().await?;
    if input.hook_event_name == Event::UserPromptSubmit {
        return turn.begin(&workspace, &now).map(|()| None);
    }
    if input.permission_mode == "plan" {
        return Ok(None);
    }
    if let Base::Git(None) = request.base
        && let Some(before) = turn.base(&workspace, &now)
    {
        request.base = Base::Snapshot(before.into(), Default::default());
    }
    let gate = Gate::open(&repo, project, GateRequest { excuses_old_failures: true, ..request }).await?;
    if gate.base().is_some_and(|base| base.id() == now.id()) {
        turn.end();
        return Ok(None);
    }
    let (tree, report) = gate.check().await?;
    let text = workspace.masker().mask(feedback::for_an_agent(&report));
    if report.verdict() == Verdict::Red && may_hold(&repo, &tree, &report, input.stop_hook_active) {
        return Ok(Some(json!({"decision": "block", "reason": text})));
    }
    turn.end();
    Ok(match report.verdict() {
        Verdict::Green if feedback::cautions(&report).is_empty() => None,
        Verdict::Green => Some(json!({"systemMessage": format!("forge: {text}")})),
        _ => Some(json!({"systemMessage": format!("forge is not green. {text}")})),
    })
}

/// The project that the agent is in. Within the one that the hook is for, it may have edited any part.
fn repo_of(context: &Context, start: &Path, cwd: Option<&Path>) -> Result<Repo, Fault> {
    let own = context.find_repo(start)?;
    let is_within =
        |other: &Repo| other.root.starts_with(&own.root) && Git::top_of(&other.root) == Git::top_of(&own.root);
    Ok(match cwd.filter(|cwd| cwd.is_dir()).map(|cwd| context.find_repo(cwd)).transpose()? {
        Some(other) if other.detected && !(own.detected && is_within(&other)) => other,
        _ => own,
    })
}

/// Counts this stop.
fn may_hold(repo: &Repo, tree: &Tree, report: &Report, is_held_already: bool) -> bool {
    let (file, tree) = (repo.state().file("held.json"), tree.id().to_string());
    let earlier = std::fs::read(&file).ok().and_then(|json| serde_json::from_slice::<Held>(&json).ok());
    let is_repeat = |held: &Held| held.version == VERSION && is_held_already && held.tree == tree;
    let stops = earlier.filter(is_repeat).map_or(0, |held| held.stops) + 1;
    let is_noted =
        forge_host::write_private(&file, json!(Held { version: VERSION, tree, stops }).to_string().as_bytes()).is_ok();
    // It has to stop in order to ask its user about a change that only they can allow.
    let needs_the_user = report.errors().iter().all(|finding| finding.grant.is_some());
    stops <= if needs_the_user { 1 } else { MOST_IDLE_STOPS } && (is_noted || !is_held_already)
}
