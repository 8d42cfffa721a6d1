//! Runs checks on the files in one folder, within a deadline, and never twice on the same tree.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use forge_seam::{
    Check, CheckName, CheckResult, Digest, Fault, Finding, Gate, Job, Outcome, Priority, Reach, Status, Tree,
};

use super::commands::UserCommands;
use super::{GateSettings, Stack};
use crate::event::millis_since;

/// A check is taken to hang once it has run this much longer than its slowest complete run.
const SLOWDOWN: u32 = 5;
const SLACK: Duration = Duration::from_secs(30);

pub(super) struct Bench {
    stack: Stack,
    gate: Arc<dyn Gate>,
    commands: UserCommands,
    deadline: Duration,
    /// Held while a check runs to its end, so that a second asker waits and then finds the result.
    turns: BTreeMap<Check, tokio::sync::Mutex<()>>,
    memory: Mutex<Memory>,
}

#[derive(Default)]
struct Memory {
    results: HashMap<(Check, Digest), CheckResult>,
    slowest: HashMap<Check, Duration>,
}

impl Bench {
    pub fn new(stack: Stack, settings: &GateSettings, priority: Priority) -> Self {
        let root = stack.workspace.root();
        let gate = stack.adapter.gate(root, priority);
        let commands = UserCommands::new(&settings.commands, root, stack.launcher.with_priority(priority));
        let turns =
            gate.checks().into_iter().chain(commands.check()).map(|check| (check, Default::default())).collect();
        Self { stack, gate, commands, deadline: settings.deadline, turns, memory: Mutex::default() }
    }

    pub fn gate(&self) -> &dyn Gate {
        &*self.gate
    }

    pub fn checks(&self) -> impl Iterator<Item = Check> {
        self.turns.keys().copied()
    }

    fn memory(&self) -> MutexGuard<'_, Memory> {
        self.memory.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The result of a complete run on an identical tree that held still, if there was one.
    pub fn recall(&self, check: Check, tree: &Tree) -> Option<CheckResult> {
        self.memory().results.get(&(check, fingerprint(tree))).cloned()
    }

    pub async fn run(&self, check: Check, job: &Job) -> CheckResult {
        let whole = job.reach >= Reach::FirstFailure;
        let waited = whole && self.turns[&check].try_lock().is_err();
        let _turn = if whole { Some(self.turns[&check].lock().await) } else { None };
        // What runs code may fail by chance, so a failure is only taken over from a run that has just ended.
        let holds = |result: &CheckResult| match result.outcome.status() {
            Status::Failed if check.name.runs_code() => waited,
            Status::NoVerdict => waited,
            _ => true,
        };
        if let Some(result) = self.recall(check, &job.tree).filter(holds) {
            return result;
        }
        let started = Instant::now();
        let mut outcome = self.run_in_time(check, job).await;
        if let Outcome::Judged { findings, .. } = &mut outcome {
            add_source_lines(findings, &job.tree);
        }
        let result = CheckResult { check, outcome, millis: millis_since(started) };
        let complete = job.reach == Reach::Everything || (whole && result.outcome.status() != Status::Failed);
        if complete && self.held_still(&job.tree).await {
            self.note_duration(&result);
            self.memory().results.insert((check, fingerprint(&job.tree)), result.clone());
        }
        result
    }

    /// Learns from a complete run how long its check may take.
    pub fn note_duration(&self, result: &CheckResult) {
        if matches!(result.outcome, Outcome::Judged { .. }) {
            let mut memory = self.memory();
            let slowest = memory.slowest.entry(result.check).or_default();
            *slowest = Duration::from_millis(result.millis).max(*slowest);
        }
    }

    async fn run_in_time(&self, check: Check, job: &Job) -> Outcome {
        let usual = self.memory().slowest.get(&check).map(|slowest| *slowest * SLOWDOWN + SLACK);
        let limit = usual.map_or(self.deadline, |usual| usual.min(self.deadline));
        let running = async {
            match check.name {
                CheckName::Command => self.commands.run(job.reach).await,
                _ => self.gate.run(check, job).await,
            }
        };
        tokio::time::timeout(limit, running).await.unwrap_or_else(|_| {
            let cause = format!("it did not end within {} s, so something in it hangs or loops", limit.as_secs());
            Outcome::NoVerdict(Fault::new(cause, "If it is only slow, raise `limits.check_seconds` in forge.toml."))
        })
    }

    async fn held_still(&self, tree: &Tree) -> bool {
        let Ok(now) = self.stack.scan().await else { return false };
        let is_input =
            |path| self.gate.depends_on(path) || tree.entries().get(path).is_some_and(|entry| !entry.ignored);
        !now.writes_since(tree).iter().any(|write| is_input(&write.path))
    }
}

/// Unlike a tree's id, this takes in ignored files, such as settings and generated code, but not logs and caches.
fn fingerprint(tree: &Tree) -> Digest {
    let is_noise = |name: &str| ["log", "cache", "buildinfo", ".DS_Store"].iter().any(|ending| name.ends_with(ending));
    let ignored = tree.entries().iter().filter(|(path, entry)| entry.ignored && !is_noise(path.name()));
    let listing: String = ignored.map(|(path, entry)| format!("{path}\0{}", entry.digest)).collect();
    Digest::of(format!("{}{listing}", tree.id()).as_bytes())
}

fn add_source_lines(findings: &mut [Finding], tree: &Tree) {
    const LONGEST: usize = 400;
    let mut files: HashMap<_, Vec<String>> = HashMap::new();
    for finding in findings {
        let (Some(path), Some(line)) = (&finding.path, finding.line) else { continue };
        let lines = files.entry(path.clone()).or_insert_with(|| {
            let text = tree.text(path).filter(|_| !forge_host::is_secret(path)).unwrap_or_default();
            text.lines().map(|line| line[..line.floor_char_boundary(LONGEST)].to_owned()).collect()
        });
        finding.source = lines.get((line as usize).wrapping_sub(1)).cloned();
    }
}
