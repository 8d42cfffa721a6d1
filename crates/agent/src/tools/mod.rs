//! Running the model's tools.

mod background;
mod command;
mod edit;
mod explore;
mod extensions;
mod fixes;
mod offer;
mod permission;
mod refactor;
mod shell;
mod validate;

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use forge_changes::{CommandKind, Tracker};
use forge_config::ActionKind;
use forge_gate::Gate;
use forge_host::in_place;
use forge_model::{ToolCall, Usage};
use forge_seam::{Digest, Fault, RepoPath};

use crate::briefing;
use crate::calls::Call;
use crate::emitter::Emitter;
use crate::extensions::{HookEvent, HookedCall, Skill};
use crate::policy::Subject;
use crate::read_tools::{ReadTools, Seen, ToolOutput, VIEW_BUDGET};
use crate::setup::Setup;
use crate::subagents::Subagents;

pub use fixes::describe_fix;
pub use offer::{parse_call, specs};
pub use refactor::Patch;

pub struct ToolUse {
    pub answer: ToolOutput,
    pub edited: bool,
    /// The answer, or the tree that it left, is one that this run has not had before.
    pub novel: bool,
}

pub struct Toolbox {
    setup: Arc<Setup>,
    gate: Arc<Gate>,
    events: Emitter,
    pub tracker: Tracker,
    pub seen: Seen,
    pub instructed: BTreeSet<RepoPath>,
    seen_before: HashSet<Digest>,
    /// The most bytes of a file that one answer shows.
    view_budget: usize,
    /// Each narrows what is left of the task, so loading another widens nothing.
    skills: Vec<Arc<dyn Skill>>,
    background: background::Jobs,
    /// Why a hook wants the run to end.
    pub halt: Option<String>,
    /// By other models, since the loop last took it over.
    pub spent: Usage,
}

impl Toolbox {
    pub fn new(setup: Arc<Setup>, gate: Arc<Gate>, events: Emitter, tracker: Tracker) -> Self {
        Self {
            seen_before: HashSet::from([tracker.tree().id()]),
            setup,
            gate,
            events,
            tracker,
            seen: Seen::default(),
            instructed: BTreeSet::new(),
            view_budget: VIEW_BUDGET,
            skills: Vec::new(),
            background: background::Jobs::default(),
            halt: None,
            spent: Usage::default(),
        }
    }

    /// Scans the repo again, and records what an interrupted command has changed.
    pub async fn refresh(&mut self) -> Result<(), Fault> {
        // What runs in the background is held to the same rules as a command.
        if self.background.has_started()
            && self.setup.project.launcher.keeps_a_journal()
            && !self.tracker.has_open_command()
        {
            self.begin_command(CommandKind { has_journal: true, may_touch_dependencies: false }).await?;
            self.end_command().await?;
        }
        if self.tracker.has_open_command() { self.end_command().await.map(drop) } else { self.tracker.refresh().await }
    }

    pub fn subagents(&self) -> Subagents {
        Subagents::new(self.read_tools(), self.setup.policy.clone(), self.events.masker())
    }

    pub fn read_tools(&self) -> ReadTools {
        let bounds = self.skills.iter().filter_map(|skill| skill.paths().cloned()).collect();
        ReadTools { gate: self.gate.clone(), tree: self.tracker.tree().clone(), budget: self.view_budget, bounds }
    }

    /// Keeps one answer to about a quarter of `tokens`.
    pub fn fit_views_into(&mut self, tokens: u64) {
        self.view_budget = tokens.clamp(1000, VIEW_BUDGET as u64) as usize;
    }

    async fn dispatch(&mut self, call: &Call) -> Result<ToolOutput, Fault> {
        // These two go by the disk, so a scan would be wasted on them.
        if !matches!(call, Call::Read { .. } | Call::Shell { .. }) || self.tracker.has_open_command() {
            self.refresh().await?;
        }
        let draft = match call {
            Call::Edit { path, hash, ops } => in_place(|| self.edit(path, hash, ops)),
            Call::Replace { path, old, new } => in_place(|| self.replace(path, old, new)),
            Call::Write { path, content } => in_place(|| self.write(path, content)),
            Call::Read { .. } | Call::Search { .. } | Call::Navigate { .. } => return Ok(self.look(call).await),
            Call::Delete { path } => return Ok(self.delete(path).await),
            Call::Shell { command, background } => return self.shell(command, *background == Some(true)).await,
            Call::Explore { questions } => return Ok(self.explore(questions).await),
            Call::Skill { name, file } => return Ok(self.load_skill(name, file.as_deref())),
            Call::External { name, arguments } => return self.call_external(name, arguments.clone()).await,
            Call::Check {}
            | Call::Blocked { .. }
            | Call::Ask { .. }
            | Call::Plan { .. }
            | Call::Rename { .. }
            | Call::Move { .. } => unreachable!("these are answered before"),
        };
        Ok(self.commit(draft).await)
    }

    async fn look(&mut self, call: &Call) -> ToolOutput {
        if let Some(path) = call.path().map(|path| self.resolve(path)).transpose()? {
            self.authorize(ActionKind::Read, Subject::Path(&path), || None).await?;
        }
        self.read_tools().answer(call, &mut self.seen).await
    }

    /// The call between its hooks, unless one of them or a skill stands in its way.
    async fn run_if_allowed(&mut self, made: &ToolCall, call: &Call) -> Result<ToolOutput, Fault> {
        if let Some(skill) = self.skills.iter().find(|skill| !skill.allows(&made.name, call)) {
            return Ok(Err(format!("refused: the skill `{}` does not allow that", skill.name())));
        }
        let refactored = match self.refactoring(call).await?.transpose() {
            Ok(refactored) => refactored,
            Err(why) => return Ok(Err(why)),
        };
        // Hooks hear of each file that a refactoring would change.
        let files = refactored.as_ref().map_or(vec![None], |(changes, _)| changes.keys().map(Some).collect());
        let hooked = || files.iter().map(|&file| HookedCall { made, call, file });
        let mut before = self.run_hooks(&Vec::from_iter(hooked().map(HookEvent::BeforeCall))).await?;
        let context = std::mem::take(&mut before.context);
        if let Some(refusal) = self.objection_in(before, format!("{} {}", made.name, call.subject())).await {
            return Ok(Err(refusal));
        }
        let answer = match &refactored {
            Some((changes, remark)) => self.refactor(changes, remark).await,
            None => self.dispatch(call).await?,
        };
        let Ok(text) = answer else { return Ok(answer) };
        let after = self.run_hooks(&Vec::from_iter(hooked().map(|call| HookEvent::AfterCall(call, &text)))).await?;
        let remarks = context.into_iter().chain(after.context).chain(after.objection);
        Ok(Ok(remarks.fold(text, |text, remark| format!("{text}\n\nFrom a hook: {remark}"))))
    }

    #[tracing::instrument(name = "tool", level = "debug", skip_all, fields(name = made.name))]
    pub async fn run(&mut self, made: &ToolCall, call: Call) -> Result<ToolUse, Fault> {
        let (edits, path) = (self.tracker.edits(), call.path().and_then(|asked| self.resolve(asked).ok()));
        let mut answer = self.run_if_allowed(made, &call).await?;
        if let Some((text, path)) = answer.as_mut().ok().zip(path) {
            let instructions = briefing::instructions_for(&self.setup.project.workspace, &path, &mut self.instructed);
            text.extend(instructions.iter().map(|more| format!("\n\nInstructions for that folder:\n{more}")));
        }
        let edited = self.tracker.edits() > edits;
        if self.tracker.is_stale() {
            self.refresh().await?;
        }
        let novel = match &answer {
            _ if edited => self.seen_before.insert(self.tracker.tree().id()),
            // Times and process ids make the same output look new.
            Ok(text) => self.seen_before.insert(Digest::of(text.replace(|c: char| c.is_ascii_digit(), "").as_bytes())),
            Err(_) => false,
        };
        Ok(ToolUse { answer, edited, novel })
    }

    fn resolve(&self, asked: &str) -> Result<RepoPath, String> {
        self.read_tools().resolve(asked)
    }
}
