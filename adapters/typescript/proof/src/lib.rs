//! The `proof` check: that the tests would not pass anyway. All of it happens in a copy of the repo.

mod mutants;
mod trials;

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use forge_seam::{Check, CheckName, Fault, Finding, Grant, Job, Outcome, RepoPath, ScratchCopy, Severity, Tree, count};
use forge_ts_project::{Project, Tool};
use forge_ts_syntax::files::{is_config, is_declaration, is_source, is_test, is_test_support, under_judgement};
use forge_ts_tools::Site;

use mutants::{Mutant, mutants};
use trials::{Fate, Trials};

fn finding(code: &str, path: &RepoPath, message: String) -> Finding {
    Finding {
        grant: Some(Grant::Proof),
        ..Finding::error(CheckName::Proof, format!("proof/{code}"), message).in_file(path.clone())
    }
}

pub async fn judge(site: &Site, project: &Project, job: &Job, budget: Duration) -> Result<Outcome, Fault> {
    let (Some(base), Some(lab)) = (&job.base, &job.scratch) else {
        return Err(Fault::new(
            "there is no base to tell the changed lines by",
            "Commit something, or name one with --base.",
        ));
    };
    if job.tests_ran.iter().flatten().any(|test| !test.passed) {
        return Ok(Outcome::skipped("the tests fail"));
    }
    let is_shipped =
        |path: &RepoPath| is_source(path) && !is_test_support(path) && !is_declaration(path) && !is_config(path);
    let sources: Vec<RepoPath> = under_judgement(job).into_iter().filter(is_shipped).collect();
    let moved = moved_lines(base, &job.tree);
    let in_file = |path: &RepoPath| {
        mutants(path, &job.tree.text(path).unwrap_or_default(), &changed_lines(base, &job.tree, path, &moved))
    };
    let all: Vec<Mutant> = sources.iter().flat_map(in_file).collect();
    if all.is_empty() {
        return Ok(Outcome::judged("no changed behaviour", Vec::new()));
    }
    let (since, edited) = (base.clone(), sources.clone());
    let mut tests = site.graph.ask(&job.tree, move |graph| graph.related_tests(&since, &edited)).await;
    let has_run = |path: &RepoPath| {
        let all = job.tests_ran.as_ref().filter(|ran| !ran.is_empty() && site.options.shard.is_none());
        all.is_none_or(|ran| ran.iter().any(|test| test.path == *path))
    };
    tests.retain(|path| has_run(path) && project.steps(CheckName::Tests).count() > 0);
    let is_vitests = |path: &RepoPath| {
        project
            .steps(CheckName::Tests)
            .any(|planned| planned.step.tool == Tool::Vitest && path.within(&planned.step.dir).is_some())
    };

    let mut trials = Trials::new(&**lab, &job.tree, &all, &tests);
    let trying = async {
        trials.in_process(site, is_vitests).await?;
        trials.one_by_one().await
    };
    tokio::time::timeout(budget, trying).await.unwrap_or(Ok(()))?;
    let fates = trials.fates();
    let number = |wanted: Fate| fates.iter().filter(|fate| **fate == wanted).count();
    if number(Fate::Untried) == all.len() {
        return Err(Fault::new(
            format!("no mutant was settled within {} s", budget.as_secs()),
            "Raise `limits.proof_seconds`.",
        ));
    }
    let mut findings = survivors(&job.tree, &all, &fates, &tests);
    findings.extend(idle_tests(&**lab, base, job).await);
    if let Some((first, _)) = all.iter().zip(&fates).find(|(_, fate)| **fate == Fate::Untried) {
        let message = format!(
            "{} had no answer within {} s. `limits.proof_seconds` gives more time.",
            count(number(Fate::Untried), "mutant"),
            budget.as_secs()
        );
        findings.push(Finding {
            severity: Severity::Warning,
            ..finding("out-of-time", &first.path, message).at(first.place.0, first.place.1)
        });
    }
    Ok(Outcome::judged(format!("{} of {} killed", number(Fate::Killed), count(all.len(), "mutant")), findings))
}

/// The lines that the change has taken out somewhere. Where one turns up again, it is no new behaviour.
fn moved_lines(base: &Tree, tree: &Tree) -> BTreeSet<String> {
    let lost = |path: RepoPath| {
        let [then, now] = [base, tree].map(|tree| tree.text(&path).unwrap_or_default());
        let kept: BTreeSet<&str> = now.lines().map(str::trim).collect();
        then.lines().map(str::trim).filter(|line| !kept.contains(line)).map(str::to_owned).collect::<Vec<_>>()
    };
    tree.visible_changes_since(base).into_iter().map(|change| change.path).filter(is_source).flat_map(lost).collect()
}

fn changed_lines(base: &Tree, tree: &Tree, path: &RepoPath, moved: &BTreeSet<String>) -> BTreeSet<u32> {
    let [then, now] = [base, tree].map(|tree| tree.text(path).unwrap_or_default());
    let [then, now] = [&then, &now].map(|text| text.lines().map(str::trim).collect::<Vec<_>>());
    let script = similar::capture_diff_slices(similar::Algorithm::Myers, &then, &now);
    let added = script.iter().filter(|step| step.tag() != similar::DiffTag::Equal).flat_map(similar::DiffOp::new_range);
    added.filter(|at| !moved.contains(now[*at])).map(|at| at as u32 + 1).collect()
}

/// One finding for each line, and one for a run of lines that no test reaches.
fn survivors(tree: &Tree, all: &[Mutant], fates: &[Fate], tests: &[RepoPath]) -> Vec<Finding> {
    let judged: Vec<(&Mutant, Fate)> = all.iter().zip(fates.iter().copied()).collect();
    let runs = judged
        .chunk_by(|(one, fate), (other, next)| one.path == other.path && fate == next && *fate == Fate::Unreached);
    let mut findings: Vec<Finding> = Vec::new();
    for run in runs.filter(|run| matches!(run[0].1, Fate::Survived | Fate::Unreached)) {
        let ((mutant, fate), (line, column)) = (run[0], run[0].0.place);
        let last = run.iter().map(|(mutant, _)| mutant.place.0).max().unwrap_or(line);
        let is_a_tests_input = |constant: &&String| {
            let bare = constant.trim_matches(['"', '\'']);
            bare.len() > 1 && tests.iter().any(|test| tree.text(test).is_some_and(|text| text.contains(bare)))
        };
        let (code, message) = match (fate, mutant.compared.iter().find(is_a_tests_input)) {
            (Fate::Unreached, _) if last > line => ("not-run", format!("No test runs lines {line} to {last}.")),
            (Fate::Unreached, _) => ("not-run", "No test runs this.".into()),
            (_, Some(constant)) => (
                "special-case",
                format!(
                    "{} It singles out {constant}, which a test uses: make the general code right, and test other values.",
                    mutant.missing_case
                ),
            ),
            (_, None) => ("survivor", mutant.missing_case.clone()),
        };
        match findings
            .last_mut()
            .filter(|earlier| (earlier.path.as_ref(), earlier.line) == (Some(&mutant.path), Some(line)))
        {
            Some(earlier) => earlier.details.extend((fate == Fate::Survived).then_some(message)),
            None => findings.push(finding(code, &mutant.path, message).at(line, column)),
        }
    }
    findings
}

/// A new test may be a guard that held before too, so that is only an error if all of them are.
async fn idle_tests(lab: &dyn ScratchCopy, base: &Tree, job: &Job) -> Vec<Finding> {
    let support: Vec<RepoPath> = under_judgement(job).into_iter().filter(is_test_support).collect();
    let files: Vec<RepoPath> = support.iter().filter(|path| is_test(path) && is_source(path)).cloned().collect();
    if files.is_empty() {
        return Vec::new();
    }
    let mixed = Arc::new(base.with(support.iter().map(|path| (path.clone(), job.tree.file(path)))));
    let outcome = lab.run(&mixed, Check::own(CheckName::Tests), Some(&files)).await;
    let line_if_new = |test: &forge_seam::TestRun| {
        let title = test.name.rsplit(" > ").next().filter(|title| !title.is_empty() && files.contains(&test.path))?;
        let line = job.tree.text(&test.path)?.lines().position(|line| line.contains(title))?;
        base.text(&test.path).is_none_or(|text| !text.contains(title)).then_some(line as u32 + 1)
    };
    let severity = if outcome.findings().iter().any(Finding::is_error) { Severity::Warning } else { Severity::Error };
    let idle = |test: &forge_seam::TestRun| {
        let message = format!("`{}` passes without the change too, so it does not test it.", test.name);
        Some(Finding { severity, ..finding("passes-on-base", &test.path, message).at(line_if_new(test)?, 1) })
    };
    outcome.tests().iter().filter(|test| test.passed).filter_map(idle).collect()
}
