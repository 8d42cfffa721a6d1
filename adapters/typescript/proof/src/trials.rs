//! Trying mutants against tests, in a scratch copy of the repo.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;
use std::time::{Duration, Instant};

use forge_host::in_place;
use forge_seam::{Fault, RepoPath, Status};
use forge_ts_tools::{Context, cores};
use serde_json::json;
use tracing::instrument;

use crate::harness::Harness;
use crate::log::{self, Event};
use crate::prefilter::unrelated_tests;

/// A test with one of these may run the code where the harness cannot see it.
const OTHER_PROCESSES: [&str; 5] = ["child_process", "execa", "tinyexec", "worker_threads", "cross-spawn"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MutantStatus {
    Killed,
    Survived,
    /// No test runs its line.
    Unreached,
    /// The time was up first.
    Untried,
}

pub struct Trials<'a> {
    harness: Harness<'a>,
    /// For each mutant, the tests that have yet to be run against it.
    pending: Vec<BTreeSet<usize>>,
    killed: BTreeSet<usize>,
    /// For each mutant, the tests that are known to run its line.
    reached: BTreeMap<usize, BTreeSet<usize>>,
}

impl<'a> Trials<'a> {
    pub fn new(harness: Harness<'a>) -> Self {
        let pending = vec![(0..harness.tests.len()).collect(); harness.mutants.len()];
        Self { harness, pending, killed: BTreeSet::new(), reached: BTreeMap::new() }
    }

    pub fn statuses(&self) -> Vec<MutantStatus> {
        let status = |id: usize| match self.pending[id].is_empty() {
            _ if self.killed.contains(&id) => MutantStatus::Killed,
            true if self.reached.contains_key(&id) => MutantStatus::Survived,
            true => MutantStatus::Unreached,
            false => MutantStatus::Untried,
        };
        (0..self.harness.mutants.len()).map(status).collect()
    }

    /// All mutants at once, switched inside Vitest's workers. What that cannot settle stays pending.
    #[instrument(name = "mutants_in_process", level = "debug", skip_all)]
    pub async fn in_process(&mut self, cx: &Context, is_vitests: impl Fn(&RepoPath) -> bool) -> Result<(), Fault> {
        let temp = cx.temp_dir()?;
        let log = temp.path().join("log");
        let runs_in_process = |path: &RepoPath| {
            is_vitests(path) && !OTHER_PROCESSES.iter().any(|word| self.harness.text(path).contains(word))
        };
        let all: Vec<usize> = in_place(|| {
            (0..self.harness.tests.len()).filter(|test| runs_in_process(&self.harness.tests[*test])).collect()
        });
        let (likeliest, rest) = all.split_at(all.len().min(4 * cores()));
        self.repeat_with_mutants(likeliest, &log, cores()).await?;
        let idle = match self.is_inconclusive(likeliest) || self.killed.len() == self.harness.mutants.len() {
            true => BTreeSet::new(),
            false => unrelated_tests(&self.harness, rest, &self.killed, &log).await?,
        };
        let (idle, busy): (Vec<usize>, Vec<usize>) = rest.iter().partition(|test| idle.contains(test));
        self.repeat_with_mutants(&busy, &log, 9 * cores()).await?;
        // What runs only once, as when it fills a cache, was seen by only one of the files in a worker.
        if self.is_inconclusive(&busy) {
            self.repeat_with_mutants(&idle, &log, 9 * cores()).await?;
        } else {
            self.pending.iter_mut().for_each(|pending| pending.retain(|test| !idle.contains(test)));
        }
        // A repeat cannot miss a statement whose effect is still there from the test's first round.
        const MOST_TO_CONFIRM: usize = 5;
        for (id, tests) in self.reached.iter().filter(|(id, _)| self.harness.mutants[**id].drops_a_statement()) {
            self.pending[*id].extend(tests.iter().take(MOST_TO_CONFIRM));
        }
        Ok(())
    }

    /// Whether one of `tests`, which have been run, gave no result for a surviving mutant.
    fn is_inconclusive(&self, tests: &[usize]) -> bool {
        let mut living = self.pending.iter().enumerate().filter(|(id, _)| !self.killed.contains(id));
        living.any(|(_, pending)| tests.iter().any(|test| pending.contains(test)))
    }

    /// In batches that start at `size`, and grow.
    async fn repeat_with_mutants(&mut self, tests: &[usize], log: &Path, mut size: usize) -> Result<(), Fault> {
        let (files, mut left) = (in_place(|| self.instrumented(tests, log)), tests.to_vec());
        while !left.is_empty() && self.killed.len() < self.harness.mutants.len() {
            let batch: Vec<usize> = left.drain(..size.min(left.len())).collect();
            loop {
                log::reset(log, self.killed.iter().copied())?;
                let hung = tokio::select! {
                    _ = self.harness.run(files.clone(), &batch) => None,
                    id = log::hanging_mutant(log) => Some(id),
                };
                self.killed.extend(hung);
                self.apply_log(log);
                if hung.is_none() {
                    break;
                }
            }
            size *= 3;
        }
        Ok(())
    }

    fn instrumented(&self, tests: &[usize], log: &Path) -> BTreeMap<RepoPath, String> {
        let mut files = self.harness.with_switches();
        for (index, path) in tests.iter().map(|test| (test, &self.harness.tests[*test])) {
            let import = self.harness.import_of("watch", path, &mut files);
            files
                .insert(path.clone(), format!("{import}__forge({}, {index}); {}", json!(log), self.harness.text(path)));
        }
        files
    }

    /// A file that ran to its end has a result for a mutant if each of its tests that reached the mutant passed with it on.
    fn apply_log(&mut self, log: &Path) {
        let (mut open_rounds, mut done): (HashMap<(usize, usize), i64>, Vec<usize>) = Default::default();
        for (event, id, file) in log::read(log) {
            match event {
                Event::Killed => _ = self.killed.insert(id),
                Event::Done => done.push(file),
                Event::Reached | Event::Outside | Event::Survived => {
                    self.reached.entry(id).or_default().insert(file);
                    *open_rounds.entry((id, file)).or_default() += if event == Event::Survived { -1 } else { 1 };
                }
                Event::Try | Event::End => {}
            }
        }
        for (id, pending) in self.pending.iter_mut().enumerate() {
            pending.retain(|file| {
                !done.contains(file) || open_rounds.get(&(id, *file)).is_some_and(|open_rounds| *open_rounds > 0)
            });
        }
    }

    /// Each mutant by itself, written into its file, against the tests that are pending.
    #[instrument(name = "mutants_one_by_one", level = "debug", skip_all)]
    pub async fn one_by_one(&mut self) -> Result<(), Fault> {
        let mut usual_times: HashMap<Vec<usize>, Duration> = HashMap::new();
        for (id, mutant) in self.harness.mutants.iter().enumerate() {
            let mut size = 1;
            while !self.killed.contains(&id) && !self.pending[id].is_empty() {
                let batch: Vec<usize> = self.pending[id].iter().copied().take(size).collect();
                if !usual_times.contains_key(&batch) {
                    let (started, outcome) = (Instant::now(), self.harness.run([], &batch).await);
                    if outcome.status() != Status::Passed {
                        let why = outcome.findings().first().map_or(outcome.note(), |finding| &finding.message);
                        let cause =
                            format!("{} does not pass in a copy of the repo: {why}", self.harness.tests[batch[0]]);
                        return Err(Fault::new(cause, "The proof needs tests that pass from any folder."));
                    }
                    usual_times.insert(batch.clone(), started.elapsed());
                }
                let running = self
                    .harness
                    .run([(mutant.path.clone(), mutant.applied_to(&self.harness.text(&mutant.path)))], &batch);
                match tokio::time::timeout(usual_times[&batch] * 3 + Duration::from_secs(3), running)
                    .await
                    .map(|outcome| outcome.status())
                {
                    Ok(Status::Passed) => self.pending[id].retain(|test| !batch.contains(test)),
                    _ => _ = self.killed.insert(id),
                }
                self.reached.entry(id).or_default();
                size *= 4;
            }
        }
        Ok(())
    }
}
