//! A test runner started from its command line.

use std::path::Path;

use forge_host::in_place;
use forge_seam::shell::Word;
use forge_seam::{CheckName, Fault, Finding, Job, Outcome, Reach};
use forge_ts_project::{Step, Tool};
use forge_ts_tools::{Context, Helper};
use tracing::instrument;

use super::reports;
use super::results::Results;

/// `all_cores` is for a vitest that would leave one idle.
#[instrument(name = "tests_cold", level = "debug", skip_all)]
pub async fn run(cx: &Context, step: &Step, job: &Job, all_cores: bool) -> Result<Outcome, Fault> {
    let temp = cx.temp_dir()?;
    let [report, coverage] = ["report", "coverage"].map(|name| temp.path().join(name).display().to_string());
    let mut step = step.clone();
    let mut extra: Vec<String> = Vec::new();
    // Coverage is a figure for the whole suite, so the first shard runs all of it.
    let shard = cx.options.shard.filter(|shard| shard.index > 1 || cx.options.coverage.is_none());
    let shard = shard.map(|shard| format!("{}/{}", shard.index, shard.count));
    let measures = cx.options.coverage.filter(|_| shard.is_none() && job.reach.is_whole());
    let named = job.edited.iter().filter(|_| job.reach == Reach::Named).map(|path| cx.absolute(path));
    let may_be_empty = job.reach == Reach::Named || cx.options.shard.is_some_and(|shard| shard.index > 1);
    let mut add =
        |wanted: bool, arguments: &[&str]| extra.extend(arguments.iter().filter(|_| wanted).map(ToString::to_string));
    match step.tool {
        Tool::Vitest => {
            add(all_cores, &[&format!("--maxWorkers={}", forge_ts_tools::cores())]);
            step.script_env.push(("FORGE_REPORT".into(), report.clone()));
            add(true, &["--run", &format!("--reporter={}", cx.helper(Helper::VitestReporter)?)]);
            add(
                measures.is_some(),
                &[
                    "--coverage.enabled",
                    "--coverage.reporter=lcovonly",
                    &format!("--coverage.reportsDirectory={coverage}"),
                ],
            );
            add((may_be_empty || shard.is_some()) && !step.has(&["--passWithNoTests"]), &["--passWithNoTests"]);
            extra.extend(shard.map(|shard| format!("--shard={shard}")).into_iter().chain(named));
        }
        Tool::Jest => {
            step = step.without(&["--json", "--ci"], &["--outputFile", "--reporters"]);
            step.script_env.push(("FORGE_REPORT".into(), report.clone()));
            add(true, &[&format!("--reporters={}", cx.helper(Helper::JestReporter)?), "--ci"]);
            add(
                measures.is_some(),
                &["--coverageReporters=lcovonly", &format!("--coverageDirectory={coverage}"), "--coverage"],
            );
            add(may_be_empty, &["--passWithNoTests"]);
            add(job.reach == Reach::Named, &["--coverage=false"]);
            extra.extend(
                shard.map(|shard| format!("--shard={shard}")).into_iter().chain(named.map(|file| regex::escape(&file))),
            );
            // Its option for ignoring paths would take the place of the project's own list, and patterns only add up.
            let others = cx.options.other_checkouts.iter().map(|folder| regex::escape(&(cx.absolute(folder) + "/")));
            let others = others.collect::<Vec<_>>().join("|");
            let takes_all = job.reach != Reach::Named
                && step.arguments().all(|word| word.starts_with('-') && !word.starts_with("--testPath"));
            extra.extend((takes_all && !others.is_empty()).then(|| format!("^(?!{others})/")));
        }
        Tool::NodeTest => {
            step = step.without(&[], &["--test-reporter", "--test-reporter-destination"]);
            add(
                true,
                &[
                    &format!("--test-reporter={}", cx.helper(Helper::NodeTestReporter)?),
                    &format!("--test-reporter-destination={report}"),
                ],
            );
            add(
                measures.is_some(),
                &[
                    "--experimental-test-coverage",
                    "--test-reporter=lcov",
                    &format!("--test-reporter-destination={coverage}"),
                ],
            );
            extra.extend(shard.map(|shard| format!("--test-shard={shard}")));
            // Node takes whatever follows a file's name for another file.
            let after = step.words.iter().position(|word| word.value == "--test").map_or(1, |at| at + 1);
            step.words.splice(after..after, extra.drain(..).map(Word::literal));
        }
        _ => {
            step = step.without(&[], &["--reporter", "--reporter-outfile"]);
            add(true, &["--reporter=junit", &format!("--reporter-outfile={report}")]);
            add(measures.is_some(), &["--coverage", "--coverage-reporter=lcov", &format!("--coverage-dir={coverage}")]);
            extra.extend(shard.map(|shard| format!("--shard={shard}")));
        }
    }
    let done = cx.run(&step, &extra.iter().map(String::as_str).collect::<Vec<_>>()).await?;
    let report = in_place(|| std::fs::read_to_string(report)).unwrap_or_default();
    let results = match step.tool {
        Tool::Jest => reports::jest(&report),
        Tool::BunTest => reports::junit(&report).with_messages_from(&done.stderr),
        _ => Results::from_lines(&report),
    };
    let mut outcome = in_place(|| results.outcome(cx, &step, &done, may_be_empty))?;
    if let Some((least, findings)) =
        measures.zip(outcome.findings_mut()).filter(|(_, findings)| !findings.iter().any(Finding::is_error))
    {
        findings.extend(in_place(|| too_little_coverage(Path::new(&coverage), least))?);
    }
    Ok(outcome)
}

/// Reads an LCOV report, which is `place` itself or lies in it.
fn too_little_coverage(place: &Path, least: f64) -> Result<Option<Finding>, Fault> {
    let report = std::fs::read_to_string(place.join("lcov.info"))
        .or_else(|_| std::fs::read_to_string(place))
        .unwrap_or_default();
    let total =
        |field: &str| report.lines().filter_map(|line| line.strip_prefix(field)?.parse::<f64>().ok()).sum::<f64>();
    if total("LF:") == 0.0 {
        return Err(Fault::new(
            "the test runner measured no coverage",
            "Set up its coverage provider, or take `coverage` out of forge.toml.",
        ));
    }
    let covered = 100.0 * total("LH:") / total("LF:");
    let finding = Finding::error(CheckName::Tests, "coverage", format!("The tests must cover {least}% of the lines."));
    Ok((covered < least).then(|| Finding {
        hides_others: true,
        details: vec![format!("They cover {covered:.1}%.")],
        ..finding
    }))
}
