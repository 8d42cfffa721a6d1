//! Running the model's tools.

mod account;
mod call;
mod catalogue;
mod edit;
mod explore;
mod extras;
mod leave;
mod mending;
mod refactor;
mod repair;
mod rollback;
mod shell;
mod vet;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

use forge_config::ActionKind;
use forge_model::{ToolCall, Usage};
use forge_seam::{Digest, Fault, RepoPath, Tree};

use crate::events::Events;
use crate::extras::{Moment, Skill, about_a_call};
use crate::ledger::Ledger;
use crate::policy::Subject;
use crate::session::History;
use crate::sight::{Answer, Lookout, Seen, VIEW_BUDGET};
use crate::{Judge, Setup, briefing};

pub use call::Call;
pub use catalogue::{reading_specs, specs};
pub use refactor::Adoption;
pub use repair::{argument_called, repair, tool_called, unwrapped};
pub use vet::PLACEHOLDER_PATTERN;

pub struct Used {
    pub answer: Answer,
    pub edited: bool,
    /// The answer, or the tree that it left, is one that this run has not had before.
    pub novel: bool,
}

pub struct Toolbox {
    setup: Arc<Setup>,
    judge: Arc<Judge>,
    events: Events,
    /// The repo after the latest tool.
    tree: Arc<Tree>,
    pub seen: Seen,
    pub instructed: BTreeSet<RepoPath>,
    /// Each file that a tool has changed, with what it held before the first such change.
    originals: BTreeMap<RepoPath, Option<Vec<u8>>>,
    edits: usize,
    ledger: Ledger,
    history: History,
    /// Changed by a tool since the last scan.
    unnoted: Vec<RepoPath>,
    /// A command whose effects have not been accounted for yet.
    before_command: Option<shell::Command>,
    familiar: HashSet<Digest>,
    /// The most bytes of a file that one answer shows.
    view_budget: usize,
    /// Someone else has changed a file that matters.
    others_have_written: bool,
    /// Each narrows what is left of the task, so loading another widens nothing.
    skills: Vec<Arc<Skill>>,
    /// Why a hook wants the run to end.
    pub halt: Option<String>,
    /// By other models, since the loop last took it over.
    pub spent: Usage,
}

impl Toolbox {
    pub fn new(
        setup: Arc<Setup>,
        judge: Arc<Judge>,
        events: Events,
        base: Arc<Tree>,
        ledger: Ledger,
        history: History,
    ) -> Self {
        let familiar = HashSet::from([base.id()]);
        Self {
            setup,
            judge,
            events,
            tree: base,
            seen: Seen::default(),
            instructed: BTreeSet::new(),
            originals: history.originals(),
            edits: 0,
            ledger,
            history,
            unnoted: Vec::new(),
            before_command: None,
            familiar,
            view_budget: VIEW_BUDGET,
            skills: Vec::new(),
            halt: None,
            spent: Usage::default(),
            others_have_written: false,
        }
    }

    pub fn tree(&self) -> &Arc<Tree> {
        &self.tree
    }

    pub fn lookout(&self) -> Lookout {
        let bounds = self.skills.iter().filter_map(|skill| skill.paths.clone()).collect();
        Lookout { judge: self.judge.clone(), tree: self.tree.clone(), budget: self.view_budget, bounds }
    }

    /// Keeps one answer to about a quarter of `tokens`.
    pub fn fit_views_into(&mut self, tokens: u64) {
        self.view_budget = tokens.clamp(1000, VIEW_BUDGET as u64) as usize;
    }

    async fn dispatch(&mut self, call: Call) -> Result<Answer, Fault> {
        if !matches!(call, Call::Read { .. }) {
            self.settle().await?;
        }
        Ok(match call {
            Call::Read { .. } | Call::Search { .. } | Call::Navigate { .. } => self.look(&call).await,
            Call::Edit { path, hash, ops } => {
                let draft = self.edit(&path, &hash, &ops);
                self.commit(draft).await
            }
            Call::Replace { path, old, new } => {
                let draft = self.replace(&path, &old, &new);
                self.commit(draft).await
            }
            Call::Write { path, content } => {
                let draft = self.write(&path, &content);
                self.commit(draft).await
            }
            Call::Delete { path } => self.delete(&path).await,
            Call::Shell { command } => self.shell(&command).await?,
            Call::Explore { questions } => self.explore(&questions).await,
            Call::Skill { name, file } => self.load_skill(&name, file.as_deref()),
            Call::Outside { name, arguments } => self.call_outside(&name, arguments).await?,
            Call::Check {}
            | Call::Blocked { .. }
            | Call::Ask { .. }
            | Call::Plan { .. }
            | Call::Rename { .. }
            | Call::Move { .. } => {
                unreachable!("these are answered before")
            }
        })
    }

    async fn look(&mut self, call: &Call) -> Answer {
        if let Some(path) = call.path().map(|path| self.resolve(path)).transpose()? {
            self.get_leave(ActionKind::Read, Subject::Path(&path), || None).await?;
        }
        self.lookout().answer(call, &mut self.seen).await
    }

    /// The call between its hooks, unless one of them or a skill stands in its way.
    async fn run_if_admitted(&mut self, made: &ToolCall, call: Call) -> Result<Answer, Fault> {
        if let Some(skill) = self.skills.iter().find(|skill| !skill.admits(&made.name, &call)) {
            return Ok(Err(format!("refused: the skill `{}` does not allow that", skill.name)));
        }
        let (root, input) = (
            self.setup.stack.workspace.root().to_owned(),
            about_a_call(&made.name, &made.arguments, &call, self.setup.stack.workspace.root()),
        );
        // Hooks hear of each file that a refactoring would change.
        let refactored = match self.refactoring(&call).await?.transpose() {
            Ok(refactored) => refactored,
            Err(why) => return Ok(Err(why)),
        };
        let about = |path: &RepoPath| {
            let mut input = input.clone();
            input["tool_input"]["file_path"] = serde_json::json!(path.on_disk(&root));
            input
        };
        let mut inputs =
            refactored.as_ref().map_or(vec![input.clone()], |(changes, _)| changes.keys().map(about).collect());
        let mut before = self.hooks(Moment::PreToolUse, &inputs).await?;
        let context = std::mem::take(&mut before.context);
        if let Some(refusal) = self.objection_in(before, format!("{} {}", made.name, call.subject())).await {
            return Ok(Err(refusal));
        }
        let answer = match refactored {
            Some((changes, remark)) => self.refactor(&changes, &remark).await,
            None => self.dispatch(call).await?,
        };
        let Ok(text) = answer else { return Ok(answer) };
        inputs
            .iter_mut()
            .for_each(|input| input["tool_response"] = serde_json::json!({"success": true, "output": text}));
        let after = self.hooks(Moment::PostToolUse, &inputs).await?;
        let remarks = context.into_iter().chain(after.context).chain(after.objection);
        Ok(Ok(remarks.fold(text, |text, remark| format!("{text}\n\nFrom a hook: {remark}"))))
    }

    pub async fn run(&mut self, made: &ToolCall, call: Call) -> Result<Used, Fault> {
        let (edits, path) = (self.edits, call.path().and_then(|asked| self.resolve(asked).ok()));
        let mut answer = self.run_if_admitted(made, call).await?;
        if let Some((text, path)) = answer.as_mut().ok().zip(path) {
            let instructions = briefing::instructions_for(&self.setup.stack.workspace, &path, &mut self.instructed);
            text.extend(instructions.iter().map(|more| format!("\n\nInstructions for that folder:\n{more}")));
        }
        let edited = self.edits > edits;
        if edited {
            self.settle().await?;
        }
        let novel = match &answer {
            _ if edited => self.familiar.insert(self.tree.id()),
            // Times and process ids make the same output look new.
            Ok(text) => self.familiar.insert(Digest::of(text.replace(|c: char| c.is_ascii_digit(), "").as_bytes())),
            Err(_) => false,
        };
        Ok(Used { answer, edited, novel })
    }

    fn resolve(&self, asked: &str) -> Result<RepoPath, String> {
        self.lookout().resolve(asked)
    }
}
