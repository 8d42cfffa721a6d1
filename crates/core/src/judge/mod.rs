//! Asks the gate's checks in the order that finds red first, and sees to it that a green is about one tree.

mod base;
mod baseline;
mod bench;
mod commands;

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use forge_host::{Launcher, Workspace};
use forge_seam::{
    ChangeKind, Check, CheckResult, Fault, Finding, Job, Outcome, Priority, Reach, RepoPath, Report, StackAdapter,
    Status, Tree, Verdict,
};
use futures::StreamExt;
use futures::stream::FuturesUnordered;

use base::Base;
pub(crate) use baseline::Baseline;
use bench::Bench;

/// A repo, with the adapter that understands it.
#[derive(Clone)]
pub struct Stack {
    pub workspace: Arc<Workspace>,
    pub adapter: Arc<dyn StackAdapter>,
    pub launcher: Launcher,
}

impl Stack {
    pub async fn scan(&self) -> Result<Arc<Tree>, Fault> {
        let remedy = "Check that the repo can be read, and that there is room in forge's state folder.";
        self.workspace
            .scan()
            .await
            .map_err(|error| Fault::new(format!("cannot take a snapshot of the repo: {error}"), remedy))
    }
}

#[derive(Clone)]
pub struct GateSettings {
    /// Command lines of the user's that must succeed too.
    pub commands: Vec<String>,
    /// The longest that one check may take.
    pub deadline: Duration,
}

pub struct Judge {
    stack: Stack,
    live: Bench,
    base: Option<Base>,
    trail: Mutex<Trail>,
}

/// The files that have changed since the last green, latest first.
struct Trail {
    last_seen: Option<Arc<Tree>>,
    edited: Vec<RepoPath>,
}

impl Judge {
    pub fn new(stack: Stack, settings: GateSettings, base: Option<Arc<Tree>>) -> Self {
        let trail = Mutex::new(Trail { last_seen: base.clone(), edited: Vec::new() });
        let live = Bench::new(stack.clone(), &settings, Priority::Normal);
        Self { base: base.map(|tree| Base::new(tree, stack.clone(), settings)), stack, live, trail }
    }

    pub(crate) fn inspect(&self, path: &RepoPath, content: &[u8]) -> Vec<Finding> {
        self.live.gate().inspect(path, content)
    }

    /// The quick look after an edit: the edited files, then those that use them.
    pub(crate) async fn probe(&self, tree: Arc<Tree>) -> Report {
        let mut report = Report::default();
        for reach in [Reach::Edited, Reach::Users] {
            let job = self.job(&tree, reach);
            if job.edited.is_empty() || report.verdict() == Verdict::Red {
                break;
            }
            report.checks = futures::future::join_all(self.live.checks().map(|check| self.live.run(check, &job))).await;
        }
        report
    }

    /// Answers at the first failure. If there is none, it has covered everything.
    pub(crate) async fn check(&self) -> Result<(Arc<Tree>, Report), Fault> {
        self.on_a_steady_tree(Reach::FirstFailure).await
    }

    /// Runs every check to its end.
    pub async fn full(&self) -> Result<Report, Fault> {
        Ok(self.on_a_steady_tree(Reach::Everything).await?.1)
    }

    /// A green counts only if the files did not change under it.
    async fn on_a_steady_tree(&self, reach: Reach) -> Result<(Arc<Tree>, Report), Fault> {
        const ATTEMPTS: usize = 3;
        let mut tree = self.stack.scan().await?;
        let mut rewritten = BTreeSet::new();
        let mut moved = Vec::new();
        for _ in 0..ATTEMPTS {
            let report = self.judge(&tree, reach).await;
            if report.verdict() != Verdict::Green {
                return Ok((tree, report));
            }
            let after = self.stack.scan().await?;
            moved = after.visible_changes_since(&tree);
            // A file that is new, or that changes on every attempt, is taken for a check's output unless it is code.
            moved.retain(|change| {
                self.live.gate().depends_on(&change.path)
                    || (change.kind != ChangeKind::Created && rewritten.insert(change.path.clone()))
            });
            if moved.is_empty() {
                self.trail.lock().unwrap_or_else(PoisonError::into_inner).edited.clear();
                return Ok((after, report));
            }
            tree = after;
        }
        Err(Fault::new(
            format!("{} kept changing while the checks ran", moved[0].path),
            "Stop whatever writes it, or have git ignore it.",
        ))
    }

    async fn judge(&self, tree: &Arc<Tree>, reach: Reach) -> Report {
        if reach == Reach::FirstFailure {
            let early = self.probe(tree.clone()).await;
            if early.verdict() == Verdict::Red {
                // A pass on a fast path proves nothing, so it is not reported.
                return Report {
                    checks: early
                        .checks
                        .into_iter()
                        .filter(|result| result.outcome.status() == Status::Failed)
                        .collect(),
                };
            }
        }
        let job = self.job(tree, reach);
        let mut running: FuturesUnordered<_> =
            self.live.checks().map(|check| self.run_against_base(check, &job)).collect();
        let mut report = Report::default();
        while let Some(result) = running.next().await {
            report.checks.push(result);
            // With no edit to look at first, the checks that only read code are worth waiting for.
            let is_in =
                |check: Check| check.name.runs_code() || report.checks.iter().any(|result| result.check == check);
            let is_enough = !job.edited.is_empty() || self.live.checks().all(is_in);
            if reach == Reach::FirstFailure && report.verdict() == Verdict::Red && is_enough {
                break;
            }
        }
        drop(running);
        // What is already known about this tree costs nothing to add.
        let unreached: Vec<Check> =
            self.live.checks().filter(|check| report.checks.iter().all(|result| result.check != *check)).collect();
        report.checks.extend(unreached.into_iter().filter_map(|check| self.live.recall(check, tree)));
        report.checks.sort_by_key(|result| result.check);
        report
    }

    async fn run_against_base(&self, check: Check, job: &Job) -> CheckResult {
        let mut result = self.live.run(check, job).await;
        if let (Outcome::NoVerdict(fault), Some(base)) = (&result.outcome, &self.base)
            && !job.tree.visible_changes_since(&base.tree).is_empty()
            && matches!(base.result(check).await.outcome, Outcome::Judged { .. })
        {
            let message = format!("The {check} check ran before this change, and now cannot: {}", fault.cause);
            result.outcome = Outcome::judged("nothing", vec![Finding::error(check.name, "broken-check", message)]);
        }
        result
    }

    fn job(&self, tree: &Arc<Tree>, reach: Reach) -> Job {
        let mut trail = self.trail.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(earlier) = trail.last_seen.replace(tree.clone()) {
            let latest: BTreeSet<RepoPath> =
                tree.visible_changes_since(&earlier).into_iter().map(|change| change.path).collect();
            trail.edited.retain(|path| !latest.contains(path));
            trail.edited.splice(..0, latest);
        }
        Job {
            tree: tree.clone(),
            base: self.base.as_ref().map(|base| base.tree.clone()),
            edited: trail.edited.clone(),
            reach,
        }
    }
}
