//! Steps whose exit code decides, such as builds and the less common checkers. What they print only explains a failure.

use std::path::Path;
use std::time::{Duration, SystemTime};

use forge_host::{Ending, Finished, in_place, plain};
use forge_seam::{CheckName, Fault, Finding, Outcome};
use forge_ts_project::Step;
use forge_ts_tools::Context;

use crate::exit::{crashed, failure_of};
use crate::lint::stylish_errors;
use crate::runners::reports;
use crate::runners::results::{Results, State, own_frames};
use crate::types::compiler_errors;

pub async fn run_for_exit_code(cx: &Context, check: CheckName, step: &Step) -> Result<Outcome, Fault> {
    // File times lag behind the clock.
    let (temp, started) = (cx.temp_dir()?, SystemTime::now() - Duration::from_millis(10));
    let report = temp.path().join("junit.xml");
    let done = cx.run(&reporting(step, &report), &[]).await?;
    if matches!(done.ending, Ending::Signalled(_)) {
        return Err(crashed(step, &done));
    }
    let explained = |failure| in_place(|| explain(cx, step, &done, failure, &report, started));
    let mut findings = failure_of(check, step, &done).map(explained).unwrap_or_default();
    // It may have stopped early, or have failed for more than it says.
    findings.iter_mut().for_each(|finding| finding.hides_others = true);
    Ok(Outcome::judged(format!("`{step}`"), findings))
}

/// `step`, told to run once and to report in a format that forge reads.
fn reporting(step: &Step, report: &Path) -> Step {
    let report = report.display();
    match Vec::from_iter(step.words.iter().take(2).map(|word| word.value.as_str()))[..] {
        ["mocha", ..] => step
            .without(&["-w"], &["--reporter", "-R", "--reporter-option", "--reporter-options", "-O"])
            .with(["--reporter=xunit".into(), format!("--reporter-option=output={report}")]),
        ["ava", ..] => step.without(&["-w", "--tap", "-t", "--update-snapshots", "-u"], &[]).with(["--tap"]),
        ["playwright", "test"] => {
            let mut step = step.without(&["--ui"], &["--reporter"]).with(["--reporter=line,junit"]);
            step.script_env.push(("PLAYWRIGHT_JUNIT_OUTPUT_FILE".into(), report.to_string()));
            step
        }
        ["karma", "start"] => step.without(&["--no-single-run", "--single-run"], &[]).with(["--single-run"]),
        ["ng", "test"] => step.without(&["--watch", "--no-watch"], &[]).with(["--watch=false"]),
        _ => step.clone(),
    }
}

fn explain(
    cx: &Context,
    step: &Step,
    done: &Finished,
    failure: Finding,
    report: &Path,
    started: SystemTime,
) -> Vec<Finding> {
    let printed = plain(&format!("{}\n{}", done.stdout, done.stderr));
    let failed = |results: Results| {
        let cases = results.cases.into_iter().filter(|case| case.state == State::Failed);
        cases.map(|case| case.finding(cx, &step.dir)).collect::<Vec<_>>()
    };
    let mut findings = compiler_errors(cx, &step.dir, done);
    findings.extend(stylish_errors(cx, &step.dir, &printed));
    findings.retain(|finding| finding.path.as_ref().is_some_and(|path| path.on_disk(&cx.root).exists()));
    if failure.check == CheckName::Tests {
        let own = std::fs::read_to_string(report).ok();
        let written = own.map_or_else(|| xml_files_since(&step.dir.on_disk(&cx.root), started, 2), |own| vec![own]);
        let reported: Vec<Finding> = written.iter().flat_map(|report| failed(reports::junit(report))).collect();
        findings.extend(if reported.is_empty() { failed(reports::tap(&printed)) } else { reported });
    }
    if !findings.is_empty() {
        return findings;
    }
    let from_the_failure = ["FAIL", "ERROR", "Error"].iter().find_map(|sign| Some(&printed[printed.find(sign)?..]));
    let frames = own_frames(cx, &step.dir, from_the_failure.unwrap_or_default());
    let place = frames.iter().find(|frame| forge_ts_syntax::files::is_test(&frame.path)).or(frames.first());
    vec![place.into_iter().fold(failure, |failure, at| failure.in_file(at.path.clone()).at(at.line, at.column))]
}

/// The texts of the reports that a runner may have written by its own settings, at most `depth` folders down.
fn xml_files_since(folder: &Path, time: SystemTime, depth: usize) -> Vec<String> {
    let mut texts = Vec::new();
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        let (path, Ok(about)) = (entry.path(), entry.metadata()) else { continue };
        if about.is_dir() && depth > 0 && !path.ends_with("node_modules") && !path.ends_with(".git") {
            texts.extend(xml_files_since(&path, time, depth - 1));
        } else if about.is_file()
            && path.extension().is_some_and(|ending| ending == "xml")
            && about.modified().is_ok_and(|at| at >= time)
        {
            texts.extend(std::fs::read_to_string(path));
        }
    }
    texts
}
