//! What a stack offers to forge.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::{CheckName, Fault, RepoPath, RuleBook, RuleSettings, StackGate, Template, Toolchain};

/// Part `index` of `count`, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    pub index: usize,
    pub count: usize,
}

impl Shard {
    /// Whether the piece of work at `position`, counted from 0, falls to this shard.
    pub fn takes(self, position: usize) -> bool {
        position % self.count + 1 == self.index
    }
}

/// What the user's settings ask of an adapter's gate.
#[derive(Clone, Debug, Default)]
pub struct GateOptions {
    pub priority: Priority,
    /// Command lines that take the place of the detected ones. An empty one switches its check off.
    pub commands: BTreeMap<CheckName, String>,
    /// Command lines that must run before the checks, such as code generation.
    pub prepare: Vec<String>,
    /// The share of lines, in percent, that the tests must cover.
    pub coverage: Option<f64>,
    /// The part of the tests to run.
    pub shard: Option<Shard>,
    pub rules: RuleSettings,
    /// The rules also report what the base already had, as warnings.
    pub shows_old_findings: bool,
    /// The time for the `proof` check, which only runs if this is set.
    pub proof: Option<std::time::Duration>,
    /// Other work trees that lie inside the repo. Their files are not to be checked.
    pub other_checkouts: Vec<RepoPath>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Priority {
    #[default]
    Normal,
    /// Its processes yield the processor to everything else.
    Background,
}

/// A small broken project, with a model's replies that fix it.
pub struct Demo {
    pub task: &'static str,
    /// Each file's path and text.
    pub files: Vec<(&'static str, String)>,
    pub recording: &'static str,
}

pub trait StackAdapter: Send + Sync {
    fn name(&self) -> &'static str;

    /// The root of the project that `start` lies in, if it is one of this stack. Looks no higher than `ceiling`.
    fn detect(&self, start: &Path, ceiling: &Path) -> Option<PathBuf>;

    fn toolchain(&self) -> &dyn Toolchain;

    fn conventions(&self) -> &dyn ConventionProvider;

    /// Fails if the settings name a pack or a rule that is not there, or a pack is faulty.
    fn rule_book(&self, root: &Path, rules: &RuleSettings) -> Result<Box<dyn RuleBook>, Fault>;

    /// A gate for the files at `root`. It starts no process until it is asked something.
    fn gate(&self, root: &Path, options: GateOptions) -> Arc<dyn StackGate>;

    fn template(&self) -> &dyn Template;
}

pub trait ConventionProvider: Send + Sync {
    /// A few lines that tell a model how code is written in the project at `root`. Must be quick.
    fn briefing(&self, root: &Path, rules: &RuleSettings) -> String;

    /// `markdown`, with whatever keeps the project's formatter from objecting to it.
    fn shield(&self, root: &Path, markdown: String) -> String;

    /// Files of stream guards: where each comes from, and its YAML.
    fn guards(&self, root: &Path, rules: &RuleSettings) -> Vec<(String, String)>;
}
