//! The judge of a tree, as an adapter supplies it.

use std::fmt;
use std::sync::Arc;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};

use crate::{Detected, Finding, Outcome, RepoPath, Tree};

/// In the order in which findings are worth reading.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CheckName {
    Types,
    Lint,
    Tests,
    Format,
    /// A command given by the user.
    Command,
}

impl CheckName {
    /// Whether it executes the project's code, and so may give another answer on the same tree.
    pub fn runs_code(self) -> bool {
        matches!(self, Self::Tests | Self::Command)
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Types => "types",
            Self::Lint => "lint",
            Self::Tests => "tests",
            Self::Format => "format",
            Self::Command => "command",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    /// The project's own check, which must pass outright.
    Project,
    /// One that forge adds, which judges only what is new since the base.
    Addition,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Check {
    pub name: CheckName,
    pub origin: Origin,
}

impl Check {
    pub const fn own(name: CheckName) -> Self {
        Self { name, origin: Origin::Project }
    }
}

impl fmt::Display for CheckName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.name.fmt(f)
    }
}

/// How far a check looks. The first two can only find red: passing them proves nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// The edited files, if the check can answer for them at once.
    Edited,
    /// The files that use the edited ones, on the same condition.
    Users,
    /// Everything, but it may stop at the first failure.
    FirstFailure,
    Everything,
}

#[derive(Clone)]
pub struct Job {
    pub tree: Arc<Tree>,
    /// What the tree is compared with, if anything.
    pub base: Option<Arc<Tree>>,
    /// Where to look first: the files changed since the last green, latest first.
    pub edited: Vec<RepoPath>,
    pub reach: Reach,
}

#[async_trait]
pub trait Gate: Send + Sync {
    /// The syntax errors in a file's content, found in process. Empty for a language it does not know.
    fn inspect(&self, path: &RepoPath, content: &[u8]) -> Vec<Finding>;

    /// Every check that this gate knows, present in the project or not.
    fn checks(&self) -> Vec<Check>;

    /// Runs one check on the files on disk, which `job.tree` describes. Dropping the future cancels it.
    async fn run(&self, check: Check, job: &Job) -> Outcome;

    /// Whether a change to `path` is likely to change a verdict, unlike one to a log or a report.
    fn depends_on(&self, path: &RepoPath) -> bool;

    /// What was detected in `tree`, and why.
    fn explain(&self, tree: &Arc<Tree>) -> Vec<Detected>;
}
