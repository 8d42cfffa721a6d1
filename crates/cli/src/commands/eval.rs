//! `forge eval`.

use std::path::{Path, PathBuf};

use clap::Args;
use forge_config::ModelOptions;
use forge_seam::{Fault, Shard};
use forge_workflows::eval::{self, Evaluation, Report, Results, Spec, Variant};
use forge_workflows::{App, Exit};

use super::shard;
use crate::report::{self, PlainFormat};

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

pub async fn eval(app: &App, start: &Path, args: EvalArgs) -> Result<Exit, Fault> {
    let elsewhere = |error| Fault::usage(format!("cannot work in {}: {error}", start.display()), "Name a folder.");
    std::env::set_current_dir(start).map_err(elsewhere)?;
    if let Some(commit) = &args.from_commit {
        return eval::write_spec(app, commit, &args.paths[0]).await;
    }
    if args.merge {
        return conclude(&eval::merge(&args.paths)?, &args, "");
    }
    let (specs, jobs) = (Spec::all_in(&args.paths).map_err(Fault::into_usage)?, args.jobs.into());
    if args.verify {
        return eval::verify(app, &specs, args.shard, jobs).await;
    }
    let variants = Variant::completed(args.variant.clone(), &args.options, &args.model)?;
    let evaluation =
        Evaluation { specs, variants, repeats: args.repeats, jobs, shard: args.shard, out: args.out.clone() };
    let (results, miss) = evaluation.run(app).await?;
    conclude(&results, &args, &evaluation.suffix())?;
    miss.map_or(Ok(Exit::Green), Err)
}

/// `forge eval-trial`, which reads its request from standard input.
pub async fn trial(app: &App) -> Result<Exit, Fault> {
    report::out(&eval::serve_trial(app, std::io::stdin()).await?);
    Ok(Exit::Green)
}

fn conclude(results: &Results, args: &EvalArgs, suffix: &str) -> Result<Exit, Fault> {
    let (report, page) = (Report::of(results), format!("report{suffix}.html"));
    let json = format!("{:#}", report::versioned(&report));
    match args.format {
        PlainFormat::Text => report::line(&report.text()),
        PlainFormat::Json => report::out(&json),
    }
    eval::write_report(&args.out, &format!("report{suffix}.json"), &json)?;
    eval::write_report(&args.out, &page, &report.html())?;
    report::note(&format!("The plots are in {}.", args.out.join(page).display()));
    Ok(if report.missing.is_empty() { Exit::Green } else { Exit::NoVerdict })
}
