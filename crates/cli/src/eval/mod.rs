//! `forge eval`: specs by variants by repeats.

mod from_commit;
mod stage;
pub mod trial;
mod variant;
mod verify;

use std::fs;
use std::path::{Path, PathBuf};

use clap::Args;
use forge_config::ModelOptions;
use forge_eval::{Design, Report, Results, ResultsFile, Spec, Trial};
use forge_seam::{Fault, Shard, count};
use futures::StreamExt;

use crate::args::shard;
use crate::exit::Exit;
use crate::report::{self, PlainFormat, Spinner};
use stage::Stage;
use trial::Order;
use variant::Variant;

/// A server that is down would otherwise be tried for every trial.
const MOST_MISSES_IN_A_ROW: usize = 3;
const OF_A_RUN: [&str; 6] = ["variant", "repeats", "shard", "model", "base_url", "options"];

#[derive(Args)]
pub struct EvalArgs {
    /// Specs, or folders of them
    #[arg(value_name = "PATH", default_value = "specs")]
    paths: Vec<PathBuf>,
    /// A name, then options of `forge run` or --set KEY=VALUE for a setting, as in 'no-map: --no-map'; may be repeated, and the first is the baseline
    #[arg(long, value_name = "NAME[: OPTIONS]")]
    variant: Vec<Variant>,
    /// How often each spec is run in each variant
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=1000))]
    repeats: u32,
    /// How many run side by side
    #[arg(short, long, value_name = "N", default_value_t = 2, value_parser = clap::value_parser!(u8).range(1..))]
    jobs: u8,
    /// Do part I of N of the trials
    #[arg(long, value_name = "I/N", value_parser = shard)]
    shard: Option<Shard>,
    /// The folder for results, transcripts and reports. Trials that it holds are not run again
    #[arg(long, value_name = "DIR", default_value = "forge-eval")]
    out: PathBuf,
    #[command(flatten)]
    model: ModelOptions,
    /// With no model, prove that each spec starts failing and that its solution passes
    #[arg(long, group = "job", conflicts_with_all = ["variant", "repeats", "model", "base_url", "options", "format"])]
    verify: bool,
    /// Report on the results that shards have written to the folders given as PATH
    #[arg(long, group = "job", requires = "paths", conflicts_with_all = OF_A_RUN)]
    merge: bool,
    /// Turn a commit of this repo into a spec, in the folder given as PATH
    #[arg(long, value_name = "SHA", group = "job", conflicts_with_all = OF_A_RUN)]
    from_commit: Option<String>,
    /// What goes to standard output
    #[arg(long, value_enum, default_value_t)]
    format: PlainFormat,
    /// Options of `forge run` for every variant
    #[arg(last = true, value_name = "OPTIONS")]
    options: Vec<String>,
}

pub async fn eval(start: &Path, mut args: EvalArgs) -> Result<Exit, Fault> {
    let elsewhere = |error| Fault::usage(format!("cannot work in {}: {error}", start.display()), "Name a folder.");
    std::env::set_current_dir(start).map_err(elsewhere)?;
    if let Some(commit) = &args.from_commit {
        return from_commit::write_spec(commit, &args.paths[0]).await;
    }
    if args.merge {
        let files: Vec<PathBuf> = args.paths.iter().flat_map(|path| results_in(path, 2)).collect();
        return conclude(&Results::merged(&files).map_err(Fault::into_usage)?, &args, "");
    }
    let specs = Spec::all_in(&args.paths).map_err(Fault::into_usage)?;
    if args.verify {
        return verify::all(&specs, args.shard, args.jobs.into()).await;
    }
    let variants = Variant::completed(std::mem::take(&mut args.variant), &args.options, &args.model)?;
    let mut design = Design { specs: Vec::new(), variants: Vec::new(), repeats: args.repeats };
    for variant in &variants {
        design.variants.push(variant.entry().await?);
    }
    for spec in &specs {
        design.specs.push(Stage::of(spec).await?.entry(spec));
    }
    let part = args.shard.map(|shard| format!("-{}-of-{}", shard.index, shard.count)).unwrap_or_default();
    let out = prepared(&args.out)?;
    let mut file = ResultsFile::open(&out.join(format!("results{part}.jsonl")), design).map_err(Fault::into_usage)?;
    let order = |trial: Trial| Order::new(&specs[trial.spec], &variants[trial.variant], &out);
    let miss = run_trials(&mut file, &args, order).await?;
    conclude(&file.results, &args, &part)?;
    miss.map_or(Ok(Exit::Green), Err)
}

/// Returns why the last trial without a result has none.
async fn run_trials(
    file: &mut ResultsFile,
    args: &EvalArgs,
    order: impl Fn(Trial) -> Order,
) -> Result<Option<Fault>, Fault> {
    let design = file.results.design.clone();
    let (done, open): (Vec<Trial>, Vec<Trial>) =
        design.trials(args.shard).partition(|trial| file.results.of(*trial).is_some());
    if !done.is_empty() {
        report::note(&format!("{} holds {} already.", args.out.display(), count(done.len(), "trial")));
    }
    let (bar, mut misses, mut last_miss) = (Spinner::counting("trials", open.len()), 0, None);
    let run = async |trial: Trial| (trial, order(trial).run(&design.name_of(trial)).await);
    let mut running = futures::stream::iter(open).map(run).buffer_unordered(args.jobs.into());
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

fn unwritable(path: &Path, error: std::io::Error) -> Fault {
    Fault::new(format!("cannot write {}: {error}", path.display()), "Make room, or name another folder.")
}

/// A folder that forge makes keeps itself out of git.
fn prepared(out: &Path) -> Result<PathBuf, Fault> {
    let is_new = !out.exists();
    let made =
        fs::create_dir_all(out).and_then(|()| if is_new { fs::write(out.join(".gitignore"), "*\n") } else { Ok(()) });
    made.and_then(|()| out.canonicalize()).map_err(|error| unwritable(out, error))
}

fn conclude(results: &Results, args: &EvalArgs, part: &str) -> Result<Exit, Fault> {
    let (report, out) = (Report::of(results), prepared(&args.out)?);
    let json = format!("{:#}", report::versioned(&report));
    match args.format {
        PlainFormat::Text => report::line(&report.text()),
        PlainFormat::Json => report::out(&json),
    }
    for (ending, text) in [("json", json), ("html", report.html())] {
        let file = out.join(format!("report{part}.{ending}"));
        fs::write(&file, text + "\n").map_err(|error| unwritable(&file, error))?;
    }
    report::note(&format!("The plots are in {}.", args.out.join(format!("report{part}.html")).display()));
    Ok(if report.missing.is_empty() { Exit::Green } else { Exit::NoVerdict })
}
