//! Trying mutants against tests, in the lab's copy of the repo.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use forge_seam::{Check, CheckName, EntryKind, Fault, Outcome, RepoPath, ScratchCopy, Status, Tree};
use forge_ts_syntax::Ending;
use forge_ts_tools::{Helper, Site, cores};
use serde_json::json;

use crate::mutants::{Mutant, with_switches};

const HARNESS_NAME: &str = "forge-mutants.mjs";
/// A test with one of these may run the code where the harness cannot see it.
const OTHER_PROCESSES: [&str; 5] = ["child_process", "execa", "tinyexec", "worker_threads", "cross-spawn"];

/// A test with one of these changes its worker for the files after it, or needs another kind.
const OWN_WORKER: [&str; 4] = ["vi.", "vitest.", "-environment", "mock"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    Killed,
    Survived,
    /// No test runs its line.
    Unreached,
    /// The time was up first.
    Untried,
}

pub struct Trials<'a> {
    lab: &'a dyn ScratchCopy,
    tree: &'a Tree,
    mutants: &'a [Mutant],
    /// The likeliest to notice first.
    tests: &'a [RepoPath],
    /// For each mutant, the tests that have yet to be heard on it.
    pending: Vec<BTreeSet<usize>>,
    killed: BTreeSet<usize>,
    /// For each mutant, the tests that are known to run its line.
    reached: BTreeMap<usize, BTreeSet<usize>>,
}

impl<'a> Trials<'a> {
    pub fn new(lab: &'a dyn ScratchCopy, tree: &'a Tree, mutants: &'a [Mutant], tests: &'a [RepoPath]) -> Self {
        let (pending, (killed, reached)) = (vec![(0..tests.len()).collect(); mutants.len()], Default::default());
        Self { lab, tree, mutants, tests, pending, killed, reached }
    }

    pub fn fates(&self) -> Vec<Fate> {
        let fate = |id: usize| match self.pending[id].is_empty() {
            _ if self.killed.contains(&id) => Fate::Killed,
            true if self.reached.contains_key(&id) => Fate::Survived,
            true => Fate::Unreached,
            false => Fate::Untried,
        };
        (0..self.mutants.len()).map(fate).collect()
    }

    async fn run(&self, files: impl IntoIterator<Item = (RepoPath, String)>, tests: &[usize]) -> Outcome {
        let tree =
            self.tree.with(files.into_iter().map(|(path, text)| (path, Some((EntryKind::File, text.into_bytes())))));
        let tests: Vec<RepoPath> = tests.iter().map(|test| self.tests[*test].clone()).collect();
        self.lab.run(&Arc::new(tree), Check::own(CheckName::Tests), Some(&tests)).await
    }

    fn text(&self, path: &RepoPath) -> String {
        self.tree.text(path).unwrap_or_default()
    }

    /// All mutants at once, switched inside Vitest's workers. What that cannot settle stays pending.
    pub async fn in_process(&mut self, site: &Site, is_vitests: impl Fn(&RepoPath) -> bool) -> Result<(), Fault> {
        let scratch = site.scratch()?;
        let log = scratch.path().join("log");
        let is_in_sight =
            |path: &RepoPath| is_vitests(path) && !OTHER_PROCESSES.iter().any(|word| self.text(path).contains(word));
        let all: Vec<usize> = (0..self.tests.len()).filter(|test| is_in_sight(&self.tests[*test])).collect();
        let (likeliest, rest) = all.split_at(all.len().min(4 * cores()));
        self.repeat_with_mutants(likeliest, &log, cores()).await?;
        let idle = match self.is_in_doubt(likeliest) || self.killed.len() == self.mutants.len() {
            true => BTreeSet::new(),
            false => self.scout(rest, &log).await?,
        };
        let (idle, busy): (Vec<usize>, Vec<usize>) = rest.iter().partition(|test| idle.contains(test));
        self.repeat_with_mutants(&busy, &log, 9 * cores()).await?;
        // What runs only once, as when it fills a cache, was seen by only one of the files in a worker.
        if self.is_in_doubt(&busy) {
            self.repeat_with_mutants(&idle, &log, 9 * cores()).await?;
        } else {
            self.pending.iter_mut().for_each(|pending| pending.retain(|test| !idle.contains(test)));
        }
        // A repeat cannot miss a statement whose effect is still there from the test's first round.
        const MOST_TO_CONFIRM: usize = 5;
        for (id, tests) in self.reached.iter().filter(|(id, _)| self.mutants[**id].drops_a_statement()) {
            self.pending[*id].extend(tests.iter().take(MOST_TO_CONFIRM));
        }
        Ok(())
    }

    /// Whether one of `tests`, which have been run, could not be heard on a living mutant.
    fn is_in_doubt(&self, tests: &[usize]) -> bool {
        let mut living = self.pending.iter().enumerate().filter(|(id, _)| !self.killed.contains(id));
        living.any(|(_, pending)| tests.iter().any(|test| pending.contains(test)))
    }

    /// Those of `tests` that reach no living mutant. Most of a test file's time goes into its imports, so the files
    /// of a folder share a worker here: one of them makes way for a file that loads the others.
    async fn scout(&self, tests: &[usize], log: &Path) -> Result<BTreeSet<usize>, Fault> {
        const FEWEST_TO_SHARE: usize = 4;
        let can_share = |test: &&usize| !OWN_WORKER.iter().any(|word| self.text(&self.tests[**test]).contains(word));
        let mut by_folder: BTreeMap<RepoPath, Vec<usize>> = BTreeMap::new();
        tests
            .iter()
            .filter(can_share)
            .for_each(|test| by_folder.entry(self.tests[*test].parent()).or_default().push(*test));
        let groups = by_folder.values().flat_map(|all| all.chunks(tests.len().div_ceil(cores()).max(1)));
        let (mut files, mut hosts) = (self.with_switches(), Vec::new());
        for group in groups.filter(|group| group.len() >= FEWEST_TO_SHARE) {
            let host = &self.tests[group[0]];
            let line = |test: &usize| {
                format!(
                    "__forge({}, {test}, () => import({}));\n",
                    json!(log),
                    json!(Ending::Own.relative(host, &self.tests[*test]))
                )
            };
            let text = self.import_of("scout", host, &mut files) + &group[1..].iter().map(line).collect::<String>();
            files.insert(host.clone(), text);
            hosts.push(group[0]);
        }
        if hosts.is_empty() {
            return Ok(BTreeSet::new());
        }
        std::fs::write(log, "").map_err(|error| Fault::no_room("write a file", error))?;
        self.run(files, &hosts).await;
        let text = std::fs::read_to_string(log).unwrap_or_default();
        let with = |wanted: &dyn Fn(&str, usize) -> bool| -> BTreeSet<usize> {
            entries(&text).filter(|(word, id, _)| wanted(word, *id)).map(|(.., file)| file).collect()
        };
        Ok(&with(&|word, _| word == "done") - &with(&|word, id| word == "reached" && !self.killed.contains(&id)))
    }

    /// In batches that start at `size`, and grow.
    async fn repeat_with_mutants(&mut self, tests: &[usize], log: &Path, mut size: usize) -> Result<(), Fault> {
        let (files, mut left) = (self.instrumented(tests, log), tests.to_vec());
        while !left.is_empty() && self.killed.len() < self.mutants.len() {
            let batch: Vec<usize> = left.drain(..size.min(left.len())).collect();
            loop {
                let dead: String = self.killed.iter().map(|id| format!("killed {id} 0\n")).collect();
                std::fs::write(log, &dead).map_err(|error| Fault::no_room("write a file", error))?;
                let hung = tokio::select! {
                    _ = self.run(files.clone(), &batch) => None,
                    id = hanging_mutant(log) => Some(id),
                };
                self.killed.extend(hung);
                self.take_in(&std::fs::read_to_string(log).unwrap_or_default());
                if hung.is_none() {
                    break;
                }
            }
            size *= 3;
        }
        Ok(())
    }

    fn with_switches(&self) -> BTreeMap<RepoPath, String> {
        let paths: BTreeSet<&RepoPath> = self.mutants.iter().map(|mutant| &mutant.path).collect();
        let switched = |path: &RepoPath| {
            let own = self.mutants.iter().enumerate().filter(|(_, mutant)| mutant.path == *path);
            (path.clone(), with_switches(&self.text(path), own))
        };
        paths.into_iter().map(switched).collect()
    }

    /// The statement that gives `test` a function of the harness, which is added to `files`.
    fn import_of(&self, function: &str, test: &RepoPath, files: &mut BTreeMap<RepoPath, String>) -> String {
        let package = test.ancestors().find(|folder| self.tree.contains(&folder.child("package.json")));
        let harness = package.unwrap_or(RepoPath::root()).child(HARNESS_NAME);
        let module = json!(Ending::Own.relative(test, &harness));
        files.entry(harness).or_insert_with(|| Helper::Mutants.javascript());
        format!("import {{ {function} as __forge }} from {module}; ")
    }

    fn instrumented(&self, tests: &[usize], log: &Path) -> BTreeMap<RepoPath, String> {
        let mut files = self.with_switches();
        for (index, path) in tests.iter().map(|test| (test, &self.tests[*test])) {
            let import = self.import_of("watch", path, &mut files);
            files.insert(path.clone(), format!("{import}__forge({}, {index}); {}", json!(log), self.text(path)));
        }
        files
    }

    /// A file that ran to its end has been heard on a mutant if each of its tests that reached it was spared it.
    fn take_in(&mut self, log: &str) {
        let (mut doubts, mut done): (HashMap<(usize, usize), i64>, Vec<usize>) = Default::default();
        for (word, id, file) in entries(log) {
            match word {
                "killed" => _ = self.killed.insert(id),
                "done" => done.push(file),
                "reached" | "outside" | "spared" => {
                    self.reached.entry(id).or_default().insert(file);
                    *doubts.entry((id, file)).or_default() += if word == "spared" { -1 } else { 1 };
                }
                _ => {}
            }
        }
        for (id, pending) in self.pending.iter_mut().enumerate() {
            pending.retain(|file| !done.contains(file) || doubts.get(&(id, *file)).is_some_and(|doubts| *doubts > 0));
        }
    }

    /// Each mutant by itself, written into its file, against the tests that are pending.
    pub async fn one_by_one(&mut self) -> Result<(), Fault> {
        let mut usual_times: HashMap<Vec<usize>, Duration> = HashMap::new();
        for (id, mutant) in self.mutants.iter().enumerate() {
            let mut size = 1;
            while !self.killed.contains(&id) && !self.pending[id].is_empty() {
                let batch: Vec<usize> = self.pending[id].iter().copied().take(size).collect();
                if !usual_times.contains_key(&batch) {
                    let (started, outcome) = (Instant::now(), self.run([], &batch).await);
                    if outcome.status() != Status::Passed {
                        let why = outcome.findings().first().map_or(outcome.note(), |finding| &finding.message);
                        let cause = format!("{} does not pass in a copy of the repo: {why}", self.tests[batch[0]]);
                        return Err(Fault::new(cause, "The proof needs tests that pass wherever the repo lies."));
                    }
                    usual_times.insert(batch.clone(), started.elapsed());
                }
                let running = self.run([(mutant.path.clone(), mutant.applied_to(&self.text(&mutant.path)))], &batch);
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

fn entries(log: &str) -> impl Iterator<Item = (&str, usize, usize)> {
    log.lines().filter_map(|line| {
        let mut words = line.split(' ');
        Some((words.next()?, words.next()?.parse().ok()?, words.next()?.parse().ok()?))
    })
}

/// Ends when a round has gone on for longer than the harness has allowed it.
async fn hanging_mutant(log: &Path) -> usize {
    let mut first_seen: HashMap<usize, Instant> = HashMap::new();
    loop {
        tokio::time::sleep(Duration::from_millis(250)).await;
        let (text, mut open) = (std::fs::read_to_string(log).unwrap_or_default(), HashMap::new());
        for (line, (word, id, millis)) in entries(&text).enumerate() {
            match word {
                "try" => drop(open.insert(id, (line, Duration::from_millis(millis as u64)))),
                "end" => drop(open.remove(&id)),
                _ => {}
            }
        }
        if let Some((id, _)) = open
            .into_iter()
            .find(|(_, (line, limit))| first_seen.entry(*line).or_insert_with(Instant::now).elapsed() > *limit)
        {
            return id;
        }
    }
}
