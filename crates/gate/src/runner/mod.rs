//! Runs checks on the files in one folder, within a deadline, and never twice on the same tree.

mod boot;
mod commands;
mod refusals;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use forge_seam::{
    ChangeKind, Check, CheckName, CheckResult, Digest, Fault, Finding, Job, Outcome, Reach, RepoPath, StackGate,
    Status, Tree, millis_since,
};

use crate::project::Project;
use crate::settings::GateSettings;

/// A check is taken to hang once it has run this much longer than its slowest complete run.
const SLOWDOWN: u32 = 5;
const SLACK: Duration = Duration::from_secs(30);

pub struct Runner {
    project: Project,
    gate: Arc<dyn StackGate>,
    settings: GateSettings,
    /// Held while a check runs to its end, so that a second requester waits and then finds the result.
    turns: BTreeMap<Check, tokio::sync::Mutex<()>>,
    memory: Mutex<Memory>,
}

#[derive(Default)]
struct Memory {
    results: HashMap<(Check, Digest), CheckResult>,
    limits: HashMap<Check, Duration>,
    /// The ignored files that checks have read.
    inputs: BTreeSet<RepoPath>,
    is_kept_open: bool,
    /// The tests that have failed on each tree.
    failures: HashMap<Digest, Vec<Finding>>,
}

impl Runner {
    pub fn new(project: Project, settings: &GateSettings) -> Self {
        let gate = project.adapter.gate(project.workspace.root(), settings.options.clone());
        let users = [(CheckName::Command, !settings.commands.is_empty()), (CheckName::Boot, settings.boot.is_some())];
        let mut checks = gate.checks();
        checks.extend(users.into_iter().filter(|(_, set)| *set).map(|(name, _)| Check::own(name)));
        checks.retain(|check| settings.only.is_empty() || settings.only.contains(&check.name));
        // Every shard runs its part of the tests, and sees to it that they ran. The other checks are dealt out.
        let is_shared = |check: &Check| matches!(check.name, CheckName::Tests | CheckName::Integrity);
        let dealt: Vec<Check> = checks.iter().copied().filter(|check| !is_shared(check)).collect();
        let is_mine = |check: &Check| {
            settings
                .options
                .shard
                .zip(dealt.iter().position(|other| other == check))
                .is_none_or(|(shard, at)| shard.takes(at))
        };
        let turns = checks.into_iter().filter(is_mine).map(|check| (check, Default::default())).collect();
        Self { project, gate, settings: settings.clone(), turns, memory: Mutex::default() }
    }

    pub fn gate(&self) -> &dyn StackGate {
        &*self.gate
    }

    pub fn checks(&self) -> impl Iterator<Item = Check> {
        self.turns.keys().copied()
    }

    fn memory(&self) -> MutexGuard<'_, Memory> {
        self.memory.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn note_kept_open(&self) {
        self.memory().is_kept_open = true;
    }

    pub fn is_kept_open(&self) -> bool {
        self.memory().is_kept_open
    }

    pub fn has_read(&self, ignored: &RepoPath) -> bool {
        self.memory().inputs.contains(ignored)
    }

    /// The result of a complete run on an identical tree that held still, if there was one.
    pub fn recall(&self, check: Check, tree: &Tree) -> Option<CheckResult> {
        self.memory().results.get(&(check, self.fingerprint(tree))).cloned()
    }

    #[tracing::instrument(name = "check", level = "debug", skip_all, fields(%check, reach = ?job.reach))]
    pub async fn run(&self, check: Check, job: &Job) -> CheckResult {
        let whole = job.reach.is_whole();
        let turn = self.turns.get(&check).filter(|_| whole);
        let waited = turn.is_some_and(|turn| turn.try_lock().is_err());
        let _turn = futures::future::OptionFuture::from(turn.map(tokio::sync::Mutex::lock)).await;
        // What runs code may fail by chance, so a failure is only taken over from a run that has just ended.
        let holds = |result: &CheckResult| match result.outcome.status() {
            Status::Failed if check.name.runs_code() => waited,
            Status::NoVerdict => waited,
            _ => true,
        };
        if let Some(result) = self
            .memory()
            .results
            .get(&(check, self.key(check, job)))
            .cloned()
            .filter(|result| job.reach != Reach::Named && holds(result))
        {
            tracing::debug!(status = ?result.outcome.status(), "reused, since the tree is the same");
            return result;
        }
        let started = Instant::now();
        let mut outcome = refusals::set_apart(self.run_in_time(check, job).await, &self.project.launcher);
        if job.reach == Reach::FirstFailure && outcome.is_refused_by_the_sandbox() {
            // A real failure may come after it.
            let all = self.run_in_time(check, &Job { reach: Reach::Everything, ..job.clone() }).await;
            outcome = refusals::set_apart(all, &self.project.launcher);
        }
        outcome = refusals::unless_the_disk_is_full(outcome, self.project.workspace.root());
        if let Outcome::Judged { findings, .. } = &mut outcome {
            // Test files finish in any order.
            if check.name == CheckName::Tests && job.reach == Reach::Everything {
                findings.sort_by(|one, other| one.path.cmp(&other.path));
            }
            forge_seam::add_source_lines(findings, |path| {
                job.tree.text(path).filter(|_| !self.project.workspace.is_secret(path))
            });
        }
        self.mark_flaky(&mut outcome, &job.tree);
        let result = CheckResult { check, outcome, millis: millis_since(started) };
        tracing::debug!(status = ?result.outcome.status(), note = result.outcome.note());
        let complete = job.reach == Reach::Everything || (whole && result.outcome.status() != Status::Failed);
        if !job.reach.is_quick() {
            let inputs = self.gate.inputs(&job.tree);
            self.memory().inputs.extend(inputs.iter().map(|input| input.path.clone()));
            self.project.workspace.reveal(&job.tree, inputs);
        }
        if complete {
            for tree in self.trees_it_holds_for(&job.tree).await {
                self.note_duration(&result);
                self.memory().results.insert((check, self.key(check, &Job { tree, ..job.clone() })), result.clone());
            }
        }
        result
    }

    fn mark_flaky(&self, outcome: &mut Outcome, tree: &Tree) {
        let Outcome::Judged { findings, observed, .. } = outcome else { return };
        let tests = &observed.tests;
        if !tests.is_empty() {
            let mut memory = self.memory();
            let earlier = memory.failures.entry(self.fingerprint(tree)).or_default();
            let passes_now = |failure: &&Finding| {
                tests.iter().any(|test| {
                    test.passed
                        && Some(&test.path) == failure.path.as_ref()
                        && Some(&test.name) == failure.test.as_ref()
                })
            };
            let flaky: Vec<Finding> = earlier.iter().filter(passes_now).map(Finding::as_flaky).collect();
            earlier.extend(
                findings
                    .iter()
                    .filter(|finding| {
                        finding.is_error() && !earlier.iter().any(|known| known.identity() == finding.identity())
                    })
                    .cloned()
                    .collect::<Vec<_>>(),
            );
            findings.extend(flaky);
        }
    }

    /// Learns from a complete run how long its check may take.
    pub fn note_duration(&self, result: &CheckResult) {
        if result.check.name.runs_code()
            && !result.check.name.comes_last()
            && matches!(result.outcome, Outcome::Judged { .. })
        {
            let mut memory = self.memory();
            let limit = memory.limits.entry(result.check).or_default();
            *limit = (Duration::from_millis(result.millis) * SLOWDOWN + SLACK).max(*limit);
        }
    }

    async fn run_in_time(&self, check: Check, job: &Job) -> Outcome {
        let limit =
            self.memory().limits.get(&check).map_or(self.settings.deadline, |limit| self.settings.deadline.min(*limit));
        let (root, launcher) =
            (self.project.workspace.root(), self.project.launcher.with_priority(self.settings.options.priority));
        let running = async {
            match (check.name, &self.settings.boot) {
                (CheckName::Command | CheckName::Boot, _) if job.reach.is_quick() => {
                    Outcome::skipped("it has no fast path")
                }
                (CheckName::Command, _) => commands::run(&self.settings.commands, root, &launcher).await,
                (CheckName::Boot, Some(boot)) => boot::run(boot, root, &launcher).await.into(),
                _ => self.gate.run(check, job).await,
            }
        };
        tokio::time::timeout(limit, running).await.unwrap_or_else(|_| {
            // It may only have become slower, and then it gets through in the end.
            self.memory().limits.entry(check).and_modify(|limit| *limit *= 2);
            let cause = format!("it did not end within {} s, so something in it hangs or loops", limit.as_secs());
            Outcome::NoVerdict(Fault::new(cause, "If it is only slow, raise `limits.check_seconds` in forge.toml."))
        })
    }

    /// None if an input was written while the check ran. A new scan has the inputs that the check has only just shown.
    async fn trees_it_holds_for(&self, tree: &Arc<Tree>) -> Vec<Arc<Tree>> {
        const CLOCK_TICK: Duration = Duration::from_millis(10);
        let workspace = &self.project.workspace;
        let Ok(now) = workspace.scan().await else { return Vec::new() };
        let mut writes = now.writes_since(tree);
        writes.retain(|write| {
            let is_revealed = write.kind == ChangeKind::Created && tree.is_opaque(&write.path);
            !is_revealed || workspace.has_changed_since(&write.path, tree.as_of() - CLOCK_TICK)
        });
        if writes.iter().any(|write| self.gate.depends_on(&write.path) || tree.is_visible(&write.path)) {
            return Vec::new();
        }
        let is_same = writes.is_empty() && now.id() == tree.id();
        [tree.clone()].into_iter().chain(is_same.then_some(now)).collect()
    }

    /// An addition's result also depends on the base, which differs from one task of a session to the next.
    fn key(&self, check: Check, job: &Job) -> Digest {
        let base = job.base.as_ref().filter(|_| check.origin == forge_seam::Origin::Addition);
        base.map_or_else(
            || self.fingerprint(&job.tree),
            |base| Digest::of(format!("{}{}", self.fingerprint(&job.tree), base.id()).as_bytes()),
        )
    }

    /// Unlike a tree's id, this takes in ignored files, such as settings and generated code, but not logs and caches.
    fn fingerprint(&self, tree: &Tree) -> Digest {
        let endings = || ["log", "cache", ".DS_Store"].iter().chain(self.project.workspace.layout().byproducts);
        let is_noise = |name: &str| endings().any(|ending| name.ends_with(ending));
        let ignored = tree.entries().iter().filter(|(path, entry)| entry.ignored && !is_noise(path.name()));
        let listing: String = ignored.map(|(path, entry)| format!("{path}\0{}", entry.digest)).collect();
        Digest::of(format!("{}{} {listing}", tree.id(), tree.revealed()).as_bytes())
    }
}
