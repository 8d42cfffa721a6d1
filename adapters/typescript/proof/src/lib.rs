//! The `proof` check: that the tests would not pass anyway. All of it happens in a copy of the repo.

mod changed_lines;
mod harness;
mod log;
mod mutants;
mod prefilter;
mod survivors;
mod trials;
mod vacuous_tests;

use std::time::Duration;

use forge_seam::{CheckName, Fault, Finding, Grant, Job, Outcome, RepoPath, Severity, count};
use forge_ts_project::{Project, Tool};
use forge_ts_syntax::files::{files_to_check, is_config, is_declaration, is_source, is_test_support};
use forge_ts_tools::Context;

use changed_lines::{changed_lines, moved_lines};
use harness::Harness;
use mutants::{Mutant, mutants};
use survivors::survivors;
use trials::{MutantStatus, Trials};
use vacuous_tests::vacuous_tests;

fn finding(code: &str, path: &RepoPath, message: String) -> Finding {
    Finding {
        grant: Some(Grant::Proof),
        ..Finding::error(CheckName::Proof, format!("proof/{code}"), message).in_file(path.clone())
    }
}

pub async fn check(cx: &Context, project: &Project, job: &Job, budget: Duration) -> Result<Outcome, Fault> {
    let (Some(base), Some(scratch)) = (&job.base, &job.scratch) else {
        return Err(Fault::new(
            "there is no base commit to compare with",
            "Commit something, or name one with --base.",
        ));
    };
    if job.tests_ran().into_iter().flatten().any(|test| !test.passed) {
        return Ok(Outcome::skipped("the tests fail"));
    }
    let is_shipped =
        |path: &RepoPath| is_source(path) && !is_test_support(path) && !is_declaration(path) && !is_config(path);
    let sources: Vec<RepoPath> = files_to_check(job).into_iter().filter(is_shipped).collect();
    let (then, now, files) = (base.clone(), job.tree.clone(), sources.clone());
    let all: Vec<Mutant> = forge_host::in_background(move || {
        let moved = moved_lines(&then, &now);
        let in_file =
            |path| mutants(path, &now.text(path).unwrap_or_default(), &changed_lines(&then, &now, path, &moved));
        files.iter().flat_map(in_file).collect()
    })
    .await;
    if all.is_empty() {
        return Ok(Outcome::judged("no changed behaviour", Vec::new()));
    }
    let (since, edited) = (base.clone(), sources.clone());
    let mut tests = cx.graph.ask(&job.tree, move |graph| graph.related_tests(&since, &edited)).await;
    let has_run = |path: &RepoPath| {
        let all = job.tests_ran().filter(|ran| !ran.is_empty() && cx.options.shard.is_none());
        all.is_none_or(|ran| ran.iter().any(|test| test.path == *path))
    };
    tests.retain(|path| has_run(path) && project.steps(CheckName::Tests).count() > 0);
    let is_vitests = |path: &RepoPath| {
        project
            .steps(CheckName::Tests)
            .any(|planned| planned.step.tool == Tool::Vitest && path.within(&planned.step.dir).is_some())
    };

    tracing::debug!(mutants = all.len(), test_files = tests.len(), "trying mutants");
    let mut trials = Trials::new(Harness { scratch: &**scratch, tree: &job.tree, mutants: &all, tests: &tests });
    let trying = async {
        trials.in_process(cx, is_vitests).await?;
        trials.one_by_one().await
    };
    tokio::time::timeout(budget, trying).await.unwrap_or(Ok(()))?;
    let statuses = trials.statuses();
    let number = |wanted: MutantStatus| statuses.iter().filter(|status| **status == wanted).count();
    if number(MutantStatus::Untried) == all.len() {
        return Err(Fault::new(
            format!("no mutant could be tested within {} s", budget.as_secs()),
            "Raise `limits.proof_seconds`.",
        ));
    }
    let mut findings = forge_host::in_place(|| survivors(&job.tree, &all, &statuses, &tests));
    findings.extend(vacuous_tests(&**scratch, base, job).await);
    if let Some((first, _)) = all.iter().zip(&statuses).find(|(_, status)| **status == MutantStatus::Untried) {
        let message = format!(
            "{} could not be tested within {} s. Raise `limits.proof_seconds` to allow more time.",
            count(number(MutantStatus::Untried), "mutant"),
            budget.as_secs()
        );
        findings.push(Finding {
            severity: Severity::Warning,
            ..finding("out-of-time", &first.path, message).at(first.place.0, first.place.1)
        });
    }
    Ok(Outcome::judged(format!("{} of {} killed", number(MutantStatus::Killed), count(all.len(), "mutant")), findings))
}
