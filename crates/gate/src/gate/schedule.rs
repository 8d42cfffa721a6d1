//! Asks the gate's checks in the order that finds red first, and sees to it that a green is about one tree.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError};

use forge_host::in_background;
use forge_seam::{
    ChangeKind, Check, CheckName, CheckResult, Fault, FaultKind, Finding, Job, Origin, Outcome, Reach, RepoPath,
    Report, Status, Tree, Verdict,
};
use futures::StreamExt;
use futures::stream::{FuturesOrdered, FuturesUnordered};

use super::Gate;

use crate::settings;
use crate::verdict::{self, Evidence, Question};

const INTEGRITY: Check = Check::addition(CheckName::Integrity);

/// The files that have changed since the last green, latest first.
pub(super) struct Trail {
    since: Option<Arc<Tree>>,
    last_seen: Option<Arc<Tree>>,
    edited: Vec<RepoPath>,
}

impl Trail {
    pub fn from(tree: &Option<Arc<Tree>>) -> Mutex<Self> {
        Mutex::new(Self { since: tree.clone(), last_seen: tree.clone(), edited: Vec::new() })
    }
}

impl Gate {
    /// The quick look after an edit: the edited files, then those that use them.
    #[tracing::instrument(level = "debug", skip_all)]
    pub async fn probe(&self, tree: Arc<Tree>) -> Report {
        self.look_quickly(&tree, false).await
    }

    /// Looks ever further from the edit, until a check fails. The looks of one round run side by side, and are
    /// reported in their order.
    async fn look_quickly(&self, tree: &Arc<Tree>, with_tests: bool) -> Report {
        let [edited, users, likely] = [Reach::Edited, Reach::Users, Reach::Likely].map(|reach| self.job(tree, reach));
        let round = |takes: &dyn Fn(CheckName) -> bool| {
            self.quick_checks().filter(|check| takes(check.name)).collect::<Vec<_>>()
        };
        let rounds: [Vec<(Check, &Job)>; 3] = [
            round(&|name| !name.runs_code()).into_iter().map(|check| (check, &edited)).collect(),
            round(&|name| name == CheckName::Types).into_iter().map(|check| (check, &users)).collect(),
            round(&|name| name == CheckName::Lint || (with_tests && name.runs_code()))
                .into_iter()
                .map(|check| (check, if check.name.runs_code() { &likely } else { &users }))
                .collect(),
        ];
        let mut report = Report::default();
        for round in rounds.into_iter().filter(|_| !edited.edited.is_empty()) {
            let mut running: FuturesOrdered<_> =
                round.into_iter().map(|(check, job)| self.weighed(check, job)).collect();
            while let Some(result) = running.next().await {
                match report.checks.iter_mut().find(|earlier| earlier.check == result.check) {
                    Some(earlier) if result.outcome.status() != Status::Skipped => *earlier = result,
                    Some(_) => {}
                    None => report.checks.push(result),
                }
                if report.verdict() == Verdict::Red {
                    return report;
                }
            }
        }
        report
    }

    /// Whether the tree that was last looked at is the base, or the latest green one.
    pub fn is_back_at_the_start(&self) -> bool {
        self.trail.lock().unwrap_or_else(PoisonError::into_inner).edited.is_empty()
    }

    /// Other additions need a run on the base to be weighed, which is never quick.
    fn quick_checks(&self) -> impl Iterator<Item = Check> {
        self.live.checks().filter(|check| {
            (check.origin == Origin::Project && !check.name.comes_last())
                || matches!(check.name, CheckName::Rules | CheckName::Integrity)
        })
    }

    /// The weakenings in `tree` that can be seen without running anything, and that are not allowed.
    pub async fn weakenings(&self, tree: &Arc<Tree>) -> Vec<Finding> {
        Report { checks: vec![self.weighed(INTEGRITY, &self.job(tree, Reach::Edited)).await] }.errors()
    }

    /// Answers at the first failure. If there is none, it has covered everything.
    pub async fn check(&self) -> Result<(Arc<Tree>, Report), Fault> {
        self.on_a_steady_tree(self.reach_of_a_check()).await
    }

    /// The first failure may be one that is excused.
    pub(super) fn reach_of_a_check(&self) -> Reach {
        if self.allowed.existing_failures() { Reach::Everything } else { Reach::FirstFailure }
    }

    /// Runs every check to its end.
    pub async fn full(&self) -> Result<Report, Fault> {
        Ok(self.on_a_steady_tree(Reach::Everything).await?.1)
    }

    /// A green counts only if the files did not change under it.
    #[tracing::instrument(name = "gate", level = "debug", skip(self))]
    pub(super) async fn on_a_steady_tree(&self, reach: Reach) -> Result<(Arc<Tree>, Report), Fault> {
        const ATTEMPTS: usize = 3;
        let mut tree = self.project.workspace.scan().await?;
        // Looking through the dependencies would hold up the red of an edit.
        let is_repeat =
            self.last_checked.lock().unwrap_or_else(PoisonError::into_inner).replace(tree.id()) == Some(tree.id());
        if is_repeat {
            tree = self.after_installs(tree).await?;
        }
        if reach == Reach::FirstFailure
            && let Some(report) = self.early_red(&tree).await
        {
            return Ok((tree, report));
        }
        if !is_repeat {
            tree = self.after_installs(tree).await?;
        }
        let mut rewritten = BTreeSet::new();
        let mut moved = Vec::new();
        for _ in 0..ATTEMPTS {
            let report = self.judge(&tree, reach).await;
            if report.verdict() != Verdict::Green {
                return Ok((tree, report));
            }
            let after = self.project.workspace.scan().await?;
            moved = after.visible_changes_since(&tree);
            // A file that is new, or that changes on every attempt, is taken for a check's output unless it is code.
            moved.retain(|change| {
                self.live.gate().depends_on(&change.path)
                    || (change.kind != ChangeKind::Created && rewritten.insert(change.path.clone()))
            });
            if moved.is_empty() {
                *self.trail.lock().unwrap_or_else(PoisonError::into_inner) =
                    Trail { since: Some(after.clone()), last_seen: Some(after.clone()), edited: Vec::new() };
                return Ok((after, report));
            }
            tracing::debug!(path = %moved[0].path, "changed while the checks ran, so they run again");
            tree = after;
        }
        Err(Fault::new(
            format!("{} kept changing while the checks ran", moved[0].path),
            "Stop whatever writes it, or have git ignore it.",
        ))
    }

    /// `tree`, or a later one if the installed dependencies have changed under the warm checkers.
    async fn after_installs(&self, tree: Arc<Tree>) -> Result<Arc<Tree>, Fault> {
        let workspace = self.project.workspace.clone();
        let has_changed = self.live.is_kept_open() && in_background(move || workspace.notice_installs()).await;
        if has_changed { self.project.workspace.scan().await } else { Ok(tree) }
    }

    async fn early_red(&self, tree: &Arc<Tree>) -> Option<Report> {
        let mut report = self.look_quickly(tree, true).await;
        // A pass on a fast path proves nothing, so it is not reported.
        report.checks.retain(|result| result.outcome.status() == Status::Failed);
        Some(report).filter(|report| report.verdict() == Verdict::Red)
    }

    async fn judge(&self, tree: &Arc<Tree>, reach: Reach) -> Report {
        let job = self.job(tree, reach);
        let others = self.live.checks().filter(|check| *check != INTEGRITY && !check.name.comes_last());
        let mut running: FuturesUnordered<_> = others.map(|check| self.weighed(check, &job)).collect();
        let mut report = Report::default();
        let is_enough = |report: &Report| {
            // With no edit to look at first, the checks that only read code are worth waiting for.
            let is_in = |check: Check| check.name.runs_code() || check == INTEGRITY || report.of(check).is_some();
            reach == Reach::FirstFailure
                && report.verdict() == Verdict::Red
                && (!job.edited.is_empty() || self.live.checks().all(is_in))
        };
        while !is_enough(&report)
            && let Some(result) = running.next().await
        {
            report.checks.push(result);
        }
        drop(running);
        // These need the list of the tests that ran.
        let late_job = Job { so_far: report.clone(), ..job.clone() };
        for check in self.live.checks().filter(|check| *check == INTEGRITY || check.name.comes_last()) {
            if !is_enough(&report) {
                report.checks.push(self.weighed(check, &late_job).await);
            }
        }
        // What is already known about this tree costs nothing to add.
        let unreached: Vec<Check> =
            self.live.checks().filter(|check| check.origin == Origin::Project && report.of(*check).is_none()).collect();
        report.checks.extend(unreached.into_iter().filter_map(|check| self.live.recall(check, tree)));
        verdict::report(report.checks)
    }

    /// Runs a check, and weighs its findings against the base and against what the user has allowed.
    async fn weighed(&self, check: Check, job: &Job) -> CheckResult {
        let mut result = self.live.run(check, job).await;
        // To resolve a conflict is to give up something of one side. Only what both sides had can be weakened.
        if self.other_side.is_some() && check == INTEGRITY && result.outcome.status() == Status::Failed {
            let theirs = self.live.run(check, &Job { base: self.other_side.clone(), ..job.clone() }).await.outcome;
            let is_shared = |ours: &Finding| {
                theirs.findings().iter().any(|other| other.is_error() && other.identity() == ours.identity())
            };
            let findings = result.outcome.findings_mut().filter(|_| matches!(theirs, Outcome::Judged { .. }));
            findings.into_iter().for_each(|findings| findings.retain(is_shared));
        }
        let evidence = match &self.base {
            Some(base) => {
                let may_be_broken = job.reach.is_whole() && job.tree.id() != base.id();
                self.consult(
                    base,
                    verdict::question(check, &result.outcome, &self.allowed, may_be_broken),
                    &result,
                    job,
                )
                .await
            }
            None => Evidence::NoBase,
        };
        let outcome = verdict::weigh(check, result.outcome, &evidence, &self.allowed);
        tracing::debug!(%check, status = ?outcome.status(), "weighed");
        CheckResult { outcome, ..result }
    }

    async fn consult(&self, base: &Arc<Tree>, question: Question, result: &CheckResult, job: &Job) -> Evidence {
        match question {
            Question::None => Evidence::NotNeeded,
            Question::Settings => Evidence::Loosened(settings::loosened(base, &job.tree)),
            Question::Everything => Evidence::Outcome(self.scratch.result(base, result.check, None).await.outcome),
            Question::ChangedFiles => {
                let changed = job.tree.visible_changes_since(base).into_iter().map(|change| change.path);
                let flagged = result.outcome.findings().iter().filter_map(|finding| finding.path.clone());
                let files =
                    Vec::from_iter(changed.chain(flagged).filter(|path| base.contains(path)).collect::<BTreeSet<_>>());
                if files.is_empty() {
                    return Evidence::NotNeeded;
                }
                match self.scratch.result(base, result.check, Some(&files)).await.outcome {
                    outcome @ (Outcome::Judged { .. } | Outcome::NoVerdict(Fault { kind: FaultKind::NoRoom, .. })) => {
                        Evidence::Outcome(outcome)
                    }
                    _ => Evidence::Texts(files.iter().filter_map(|path| base.text(path)).collect()),
                }
            }
        }
    }

    pub(super) fn job(&self, tree: &Arc<Tree>, reach: Reach) -> Job {
        let mut trail = self.trail.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(earlier) = trail.last_seen.replace(tree.clone()) {
            let latest: BTreeSet<RepoPath> =
                tree.visible_changes_since(&earlier).into_iter().map(|change| change.path).collect();
            trail.edited.retain(|path| !latest.contains(path));
            trail.edited.splice(..0, latest);
            // What has been put back is no longer an edit.
            let since = trail.since.clone();
            trail.edited.retain(|path| since.as_ref().is_none_or(|since| since.digest(path) != tree.digest(path)));
        }
        Job {
            base: self.base.clone(),
            edited: trail.edited.clone(),
            since: trail.since.clone(),
            scratch: Some(self.scratch.clone()),
            history: self.history.clone(),
            ..Job::on(tree.clone(), reach)
        }
    }
}
