//! Running the trials of an evaluation.

use std::fs;
use std::path::{Path, PathBuf};

use forge_seam::{Fault, Shard, count};
use futures::StreamExt;

use super::output::prepared;
use super::results::{Design, Results, ResultsFile, Trial};
use super::spec::Spec;
use super::start::Start;
use super::trial::TrialRequest;
use super::variant::Variant;
use crate::app::App;
use crate::ui::Ui;

/// A server that is down would otherwise be tried for every trial.
const MOST_MISSES_IN_A_ROW: usize = 3;

pub struct Evaluation {
    pub specs: Vec<Spec>,
    pub variants: Vec<Variant>,
    pub repeats: u32,
    /// How many trials run side by side.
    pub jobs: usize,
    pub shard: Option<Shard>,
    pub out: PathBuf,
}

impl Evaluation {
    /// What sets a shard's files apart from the others'.
    pub fn suffix(&self) -> String {
        self.shard.map(|shard| format!("-{}-of-{}", shard.index, shard.count)).unwrap_or_default()
    }

    /// Runs the trials that `out` does not hold yet. Also gives why the last trial without a result has none.
    pub async fn run(&self, app: &App) -> Result<(Results, Option<Fault>), Fault> {
        let mut design = Design { specs: Vec::new(), variants: Vec::new(), repeats: self.repeats };
        for variant in &self.variants {
            design.variants.push(variant.entry(app).await?);
        }
        for spec in &self.specs {
            design.specs.push(Start::of(app, spec).await?.entry(spec));
        }
        let out = prepared(&self.out)?;
        let mut file = ResultsFile::open(&out.join(format!("results{}.jsonl", self.suffix())), design)
            .map_err(Fault::into_usage)?;
        let request = |trial: Trial| TrialRequest::new(&self.specs[trial.spec], &self.variants[trial.variant], &out);
        let miss = run_trials(app.ui, &mut file, self, request).await?;
        Ok((file.results, miss))
    }
}

/// The results that shards have written to `folders`.
pub fn merge(folders: &[PathBuf]) -> Result<Results, Fault> {
    let files: Vec<PathBuf> = folders.iter().flat_map(|path| results_in(path, 2)).collect();
    Results::merged(&files).map_err(Fault::into_usage)
}

async fn run_trials(
    ui: &dyn Ui,
    file: &mut ResultsFile,
    evaluation: &Evaluation,
    request: impl Fn(Trial) -> TrialRequest,
) -> Result<Option<Fault>, Fault> {
    let design = file.results.design.clone();
    let (done, open): (Vec<Trial>, Vec<Trial>) =
        design.trials(evaluation.shard).partition(|trial| file.results.of(*trial).is_some());
    if !done.is_empty() {
        ui.note(&format!("{} holds {} already.", evaluation.out.display(), count(done.len(), "trial")));
    }
    let (bar, mut misses, mut last_miss) = (ui.counter("trials", open.len()), 0, None);
    let run = async |trial: Trial| (trial, request(trial).run(&design.name_of(trial)).await);
    let mut running = futures::stream::iter(open).map(run).buffer_unordered(evaluation.jobs);
    while misses < MOST_MISSES_IN_A_ROW
        && let Some((trial, result)) = running.next().await
    {
        let name = design.name_of(trial);
        match result {
            Ok(outcome) => {
                bar.count(&format!("{name}: {}, after {}", outcome.class.words(), count(outcome.turns, "turn")));
                file.add(trial, outcome)?;
                misses = 0;
            }
            Err(mut failure) => {
                bar.count(&format!("{name}: no result: {}", failure.cause));
                failure.remedy += " The same command then runs what is missing.";
                (misses, last_miss) = (misses + 1, Some(failure));
            }
        }
    }
    Ok(last_miss)
}

fn results_in(path: &Path, depth: usize) -> Vec<PathBuf> {
    let Ok(entries) = fs::read_dir(path) else { return vec![path.to_owned()] };
    let found = entries.flatten().flat_map(|entry| match entry.file_name().to_string_lossy() {
        name if name.starts_with("results") && name.ends_with(".jsonl") => vec![entry.path()],
        _ if depth > 1 && entry.path().is_dir() => results_in(&entry.path(), depth - 1),
        _ => Vec::new(),
    });
    found.collect()
}
