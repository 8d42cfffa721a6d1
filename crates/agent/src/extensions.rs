//! What can be added to a run. None of it is in the prompt unless it is there.

use std::path::Path;
use std::sync::Arc;

use async_trait::async_trait;
use forge_gate::Project;
use forge_host::Workspace;
use forge_model::{ToolCall, ToolSpec};
use forge_seam::{Outcome, RepoPath, Scope};
use serde_json::{Map, Value};

use crate::calls::Call;
use crate::subagents::Subagents;

#[derive(Clone, Default)]
pub struct Extensions {
    pub tools: Vec<Arc<dyn ExternalTool>>,
    pub skills: Vec<Arc<dyn Skill>>,
    pub hooks: Option<Arc<dyn Hooks>>,
    /// Gives what the user has had forge remember, as far as it bears on a task.
    pub recall: Option<fn(&Workspace, &str) -> Option<String>>,
}

/// A tool that works outside the repo and its sandbox.
#[async_trait]
pub trait ExternalTool: Send + Sync {
    fn spec(&self) -> ToolSpec;

    fn is_read_only(&self) -> bool;

    async fn call(&self, arguments: Map<String, Value>) -> Result<String, String>;
}

/// Instructions that the model loads on demand, and that may narrow the rest of its task.
pub trait Skill: Send + Sync {
    fn name(&self) -> &str;

    fn description(&self) -> &str;

    /// Its instructions, or another of its files.
    fn text(&self, file: Option<&str>) -> Result<String, String>;

    /// The files that stay in reach. `None` is all.
    fn paths(&self) -> Option<&Scope>;

    /// The policy has its own say, so this can only take away.
    fn allows(&self, tool: &str, call: &Call) -> bool;
}

#[async_trait]
pub trait Hooks: Send + Sync {
    fn listens_to(&self, event: HookEvent, root: &Path) -> bool;

    async fn run(&self, event: HookEvent<'_>, project: &Project, session: &str) -> HookResult;
}

#[derive(Clone, Copy)]
pub enum HookEvent<'a> {
    /// The user has said this.
    Prompt(&'a str),
    BeforeCall(HookedCall<'a>),
    /// With the tool's output.
    AfterCall(HookedCall<'a>, &'a str),
    Stop {
        is_repeat: bool,
        last_words: Option<&'a str>,
    },
}

#[derive(Clone, Copy)]
pub struct HookedCall<'a> {
    pub made: &'a ToolCall,
    pub call: &'a Call,
    /// For a call that changes several files, the one that this event is about.
    pub file: Option<&'a RepoPath>,
}

#[derive(Default)]
pub struct HookResult {
    pub objection: Option<String>,
    /// Why the user should be asked first.
    pub question: Option<String>,
    /// Why all work should end.
    pub halt: Option<String>,
    /// For the model.
    pub context: Vec<String>,
    /// For the user.
    pub notices: Vec<String>,
}

#[async_trait]
pub trait Reviewer: Send + Sync {
    /// The change is what `subagents` see, compared with the base of their gate.
    async fn review(&self, subagents: &Subagents, task: &str) -> Outcome;
}
