//! The checks of one stack, as its adapter supplies them.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use async_trait::async_trait;
use serde::Serialize;

use crate::{Check, CheckName, EntryKind, Fault, Finding, Navigator, Outcome, RepoPath, Report, TestRun, Tree};

/// One fact about a project, with the evidence for it.
#[derive(Clone, Debug, Serialize)]
pub struct Detected {
    pub topic: String,
    pub found: String,
    pub why: String,
}

/// How far a check looks. Short of the whole, it can only find red: passing proves nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// The edited files, if the check can answer for them at once.
    Edited,
    /// The files that use the edited ones, on the same condition.
    Users,
    /// The few tests that are likeliest to fail.
    Likely,
    /// The files in `Job::edited`, changed or not, and however long that takes.
    Named,
    /// Everything, but it may stop at the first failure.
    FirstFailure,
    Everything,
}

impl Reach {
    pub fn is_quick(self) -> bool {
        self <= Self::Likely
    }

    pub fn is_whole(self) -> bool {
        self >= Self::FirstFailure
    }
}

#[derive(Clone)]
pub struct Job {
    pub tree: Arc<Tree>,
    /// What the tree is compared with, if anything.
    pub base: Option<Arc<Tree>>,
    /// Where to look first: the files changed since the last green, latest first.
    pub edited: Vec<RepoPath>,
    /// The tree of that green, or else the base.
    pub since: Option<Arc<Tree>>,
    pub reach: Reach,
    pub scratch: Option<Arc<dyn ScratchCopy>>,
    /// What the checks before this one have come to on this tree.
    pub so_far: Report,
    pub history: Option<Arc<dyn History>>,
}

impl Job {
    /// A job with no base.
    pub fn on(tree: Arc<Tree>, reach: Reach) -> Self {
        Self {
            tree,
            base: None,
            edited: Vec::new(),
            since: None,
            reach,
            scratch: None,
            so_far: Report::default(),
            history: None,
        }
    }

    /// The tests that have just run on this tree, once that is known.
    pub fn tests_ran(&self) -> Option<&[TestRun]> {
        self.so_far.of(Check::own(CheckName::Tests)).map(Outcome::tests)
    }
}

/// A path that a check has read or looked for.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Input {
    pub path: RepoPath,
    /// It is a folder, and which files it holds matters.
    pub is_listed: bool,
}

/// What an ignored file was at the base.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Past {
    Same,
    /// `None` is no file.
    Was(Option<(EntryKind, Vec<u8>)>),
    /// It has been written since, and nothing says what it held before.
    Unknown,
}

/// The part of the base that its tree does not cover.
pub trait History: Send + Sync {
    fn past_of(&self, ignored: &RepoPath) -> Past;

    /// The ignored files that the change is known to have written.
    fn written(&self) -> Vec<RepoPath>;
}

/// Tries out a tree other than the one on disk, such as the base, in a copy of the repo.
#[async_trait]
pub trait ScratchCopy: Send + Sync {
    /// Runs `check` on `tree`: on the files in `only`, or else on everything.
    async fn run(&self, tree: &Arc<Tree>, check: Check, only: Option<&[RepoPath]>) -> Outcome;

    /// Lays `tree` out. It stays so until the result is dropped.
    async fn lay_out(&self, tree: &Arc<Tree>) -> Result<Box<dyn AsRef<Path> + Send + Sync>, Fault>;
}

/// New content for a file, which a tool is sure of.
pub struct Fix {
    pub path: RepoPath,
    pub content: Vec<u8>,
    /// In a few words, such as "imported `a`".
    pub done: Vec<String>,
}

impl fmt::Display for Fix {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Fixed {}: {}.", self.path, self.done.join(", "))
    }
}

#[async_trait]
pub trait StackGate: Send + Sync {
    /// The syntax errors in a file's content, found in process. Empty for a language it does not know.
    fn inspect(&self, path: &RepoPath, content: &[u8]) -> Vec<Finding>;

    /// Every check that this gate knows, present in the project or not.
    fn checks(&self) -> Vec<Check>;

    /// Starts whatever makes later answers quick. For a gate that will be asked more than once.
    async fn warm_up(&self, tree: &Arc<Tree>);

    /// Runs one check on the files on disk, which `job.tree` describes. Dropping the future cancels it.
    async fn run(&self, check: Check, job: &Job) -> Outcome;

    /// What tools can fix among `errors` without judgement. It changes no file, and is quick if there is nothing.
    async fn fixes(&self, job: &Job, errors: &[Finding]) -> Vec<Fix>;

    /// What a finding with this code means, and the honest way to fix it.
    fn help(&self, code: &str) -> Option<String>;

    /// Whether a change to `path` is likely to change a verdict, unlike one to a log or a report.
    fn depends_on(&self, path: &RepoPath) -> bool;

    /// What its checks have been seen to depend on so far, apart from installed dependencies and what is visible in `tree`.
    fn inputs(&self, tree: &Tree) -> Vec<Input>;

    /// It shares the gate's warm checkers.
    fn navigator(&self) -> &dyn Navigator;

    /// What was detected in `tree`, and why.
    fn explain(&self, tree: &Arc<Tree>) -> Vec<Detected>;
}
