//! The `tests` check: which files to run first, and on which kind of runner.

mod cold;
pub(crate) mod reports;
pub(crate) mod results;
mod warm;

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};
use std::time::SystemTime;

use forge_host::in_place;
use forge_seam::{Fault, Finding, Job, Outcome, Reach, RepoPath, Status};
use forge_ts_project::{Step, Tool};
use forge_ts_syntax::files::{is_source, is_test};
use forge_ts_tools::{Context, cores};
use regex::Regex;
use tracing::instrument;

use warm::Worker;

/// How many test files for each core get the processor to themselves, before the other checks start.
const LIKELY_PER_CORE: usize = 3;
/// Workers are large, and a workspace may have a runner in each of many packages.
const MOST_WORKERS: usize = 4;
/// Switches that would keep a runner waiting, or have it rewrite snapshots.
const UNWANTED: &[&str] = &[
    "--watch",
    "--watchAll",
    "--ui",
    "-u",
    "--update",
    "--updateSnapshot",
    "--update-snapshots",
    "--test-update-snapshots",
];

type Slot = Arc<tokio::sync::Mutex<Option<Worker>>>;

#[derive(Default)]
pub struct Runners {
    /// The one used last comes last.
    workers: Mutex<Vec<(String, Slot)>>,
    /// The files that have failed since the green whose tree was taken at this time.
    failed_last: Mutex<(Option<SystemTime>, BTreeSet<RepoPath>)>,
}

/// Running beside other work can make a test miss its time limit or find its port taken. Only the runners' own words count.
fn is_contention(failure: &Finding) -> bool {
    static SIGN: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r#"(?i)^(Error: )?((test|hook)( ".*")? timed out (in|after) \d|thrown: "Exceeded timeout of|listen EADDRINUSE)"#;
        Regex::new(pattern).expect("a valid pattern")
    });
    let title = failure.test.as_ref().map(|name| format!("{name}: ")).unwrap_or_default();
    SIGN.is_match(failure.message.strip_prefix(&title).unwrap_or(&failure.message))
}

impl Runners {
    pub async fn run(&self, cx: &Context, step: &Step, job: &Job) -> Result<Outcome, Fault> {
        let mut step = step.without(UNWANTED, &[]);
        if step.tool == Tool::Vitest {
            let others: Vec<String> =
                cx.other_checkouts(&step).map(|folder| format!("--exclude={folder}/**")).collect();
            step = step.without(&["-w", "--run"], &["--reporter", "--outputFile"]).with(others);
            step.words
                .dedup_by(|word, before| before.value == "vitest" && ["watch", "dev"].contains(&word.value.as_str()));
        }
        let mut outcome = self.attempt(cx, &step, job).await?;
        let suspects: BTreeSet<RepoPath> = outcome
            .findings()
            .iter()
            .filter(|finding| finding.is_error())
            .filter_map(|finding| finding.path.clone())
            .collect();
        if outcome.status() == Status::Failed
            && outcome.findings().iter().filter(|finding| finding.is_error()).all(is_contention)
            && (1..=3).contains(&suspects.len())
            && job.reach != Reach::Named
            && cx.options.coverage.is_none()
        {
            outcome = self.retry(cx, &step, job, outcome, suspects).await?;
        }
        let (_, failed) = &mut *self.failed_last.lock().unwrap_or_else(PoisonError::into_inner);
        outcome.tests().iter().for_each(|test| _ = failed.remove(&test.path));
        failed.extend(outcome.tests().iter().filter(|test| !test.passed).map(|test| test.path.clone()));
        Ok(outcome)
    }

    /// If each suspect passes alone, everything runs again and that counts, since the failure may have cut the first run short.
    #[instrument(name = "retry", level = "debug", skip_all, fields(?suspects))]
    async fn retry(
        &self,
        cx: &Context,
        step: &Step,
        job: &Job,
        first: Outcome,
        suspects: BTreeSet<RepoPath>,
    ) -> Result<Outcome, Fault> {
        for path in &suspects {
            let again =
                self.attempt(cx, step, &Job { edited: vec![path.clone()], reach: Reach::Named, ..job.clone() }).await?;
            if again.status() != Status::Passed || !again.tests().iter().any(|test| test.path == *path) {
                return Ok(first);
            }
        }
        let mut again = self.attempt(cx, step, job).await?;
        let has_recovered = |failure: &&Finding| {
            again.tests().iter().any(|test| {
                test.passed
                    && Some(&test.path) == failure.path.as_ref()
                    && failure.test.as_ref().is_none_or(|name| *name == test.name)
            })
        };
        let flaky: Vec<Finding> = first
            .findings()
            .iter()
            .filter(|finding| finding.is_error())
            .filter(has_recovered)
            .map(Finding::as_flaky)
            .collect();
        again.findings_mut().into_iter().for_each(|findings| findings.extend(flaky.clone()));
        Ok(again)
    }

    #[instrument(name = "tests", level = "debug", skip_all, fields(reach = ?job.reach))]
    async fn attempt(&self, cx: &Context, step: &Step, job: &Job) -> Result<Outcome, Fault> {
        let scores = self.scores(cx, job).await;
        let ranked = |mut files: Vec<RepoPath>| {
            files.sort_by(|a, b| scores.get(b).unwrap_or(&0.0).total_cmp(scores.get(a).unwrap_or(&0.0)).then(a.cmp(b)));
            if job.reach == Reach::Likely {
                // A suite this small is as quickly run whole.
                let most = if files.len() > LIKELY_PER_CORE * cores() { LIKELY_PER_CORE * cores() } else { 0 };
                files = files.into_iter().take(most).filter(|file| scores.contains_key(file)).collect();
            }
            files
        };
        let nothing = || Ok(Outcome::skipped("no test is closely related to the edit"));
        if job.reach == Reach::Likely && !scores.keys().any(|path| path.within(&step.dir).is_some()) {
            return nothing();
        }
        let mut leaves_a_core_idle = false;
        if step.tool == Tool::Vitest
            && cx.options.shard.is_none()
            && cx.options.coverage.is_none()
            && !cx.uses_plug_and_play()
        {
            let slot = self.slot(step);
            let mut worker = slot.lock().await;
            if in_place(|| worker.take_if(|worker| !worker.can_follow(cx, &job.tree))).is_some() {
                tracing::debug!("restarting Vitest, which has exited or cannot follow the change");
            }
            *worker = worker.take().or_else(|| in_place(|| Worker::start(cx, step, &job.tree)));
            if let Some(live) = worker.as_mut()
                && let Some(info) = live.refresh(cx, &job.tree).await
            {
                leaves_a_core_idle = info.leaves_a_core_idle;
                let mut files = info.files(cx);
                files.retain(|path, _| job.reach != Reach::Named || job.edited.contains(path));
                let order: Vec<String> =
                    ranked(files.keys().cloned().collect()).iter().map(|path| files[path].clone()).collect();
                if job.reach == Reach::Likely && (order.is_empty() || !info.can_judge(job.reach)) {
                    return nothing();
                }
                if info.can_judge(job.reach) && !order.is_empty() {
                    match live
                        .run(&info, order, job.reach)
                        .await
                        .and_then(|results| in_place(|| results.judged(cx, step)))
                    {
                        Some(outcome) => return Ok(outcome),
                        None => {
                            tracing::debug!("the warm Vitest gave no result, so the command line runs");
                            *worker = None;
                        }
                    }
                }
            }
        }
        if job.reach != Reach::Likely {
            return cold::run(cx, step, job, leaves_a_core_idle).await;
        }
        // Only these can be given files and still keep to the project's own patterns.
        let files = ranked(
            job.tree
                .paths()
                .filter(|path| is_test(path) && is_source(path) && path.within(&step.dir).is_some())
                .cloned()
                .collect(),
        );
        if files.is_empty()
            || !matches!(step.tool, Tool::Vitest | Tool::Jest)
            || step.has(&["--coverage"]) && step.tool == Tool::Vitest
        {
            return nothing();
        }
        let mut outcome =
            cold::run(cx, step, &Job { edited: files, reach: Reach::Named, ..job.clone() }, false).await?;
        // A part of the suite may miss a coverage threshold that the whole meets.
        outcome.findings_mut().into_iter().for_each(|findings| findings.retain(|finding| finding.path.is_some()));
        Ok(outcome)
    }

    /// Tests that failed last come first, then those nearest to the edit.
    async fn scores(&self, cx: &Context, job: &Job) -> HashMap<RepoPath, f64> {
        let mut scores = HashMap::new();
        if let (Reach::Likely | Reach::FirstFailure, Some(since)) = (job.reach, job.since.clone()) {
            let (edited, green_at) = (job.edited.clone(), since.as_of());
            scores = cx.graph.ask(&job.tree, move |graph| graph.test_scores(&since, &edited)).await;
            let (known, failed) = &mut *self.failed_last.lock().unwrap_or_else(PoisonError::into_inner);
            if known.replace(green_at).is_some_and(|earlier| earlier != green_at) {
                failed.clear();
            }
            scores.extend(failed.iter().map(|path| (path.clone(), f64::MAX)));
        }
        scores
    }

    fn slot(&self, step: &Step) -> Slot {
        let mut workers = self.workers.lock().unwrap_or_else(PoisonError::into_inner);
        let known = workers.iter().position(|(key, _)| *key == step.key()).map(|index| workers.remove(index));
        let (key, slot) = known.unwrap_or_else(|| (step.key(), Slot::default()));
        let excess = (workers.len() + 1).saturating_sub(MOST_WORKERS);
        workers.drain(..excess);
        workers.push((key, slot.clone()));
        slot
    }
}
