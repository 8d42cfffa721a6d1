//! New tests that pass without the change too.

use std::sync::Arc;

use forge_host::in_place;
use forge_seam::{Check, CheckName, Finding, Job, RepoPath, ScratchCopy, Severity, Tree};
use forge_ts_syntax::files::{files_to_check, is_source, is_test, is_test_support};
use tracing::instrument;

use crate::finding;

/// A new test may be a guard that held before too, so that is only an error if all of them are.
#[instrument(name = "vacuous_tests", level = "debug", skip_all)]
pub async fn vacuous_tests(scratch: &dyn ScratchCopy, base: &Tree, job: &Job) -> Vec<Finding> {
    let support: Vec<RepoPath> = files_to_check(job).into_iter().filter(is_test_support).collect();
    let files: Vec<RepoPath> = support.iter().filter(|path| is_test(path) && is_source(path)).cloned().collect();
    if files.is_empty() {
        return Vec::new();
    }
    let mixed = Arc::new(in_place(|| base.with(support.iter().map(|path| (path.clone(), job.tree.file(path))))));
    let outcome = scratch.run(&mixed, Check::own(CheckName::Tests), Some(&files)).await;
    let line_if_new = |test: &forge_seam::TestRun| {
        let title = test.name.rsplit(" > ").next().filter(|title| !title.is_empty() && files.contains(&test.path))?;
        let line = job.tree.text(&test.path)?.lines().position(|line| line.contains(title))?;
        base.text(&test.path).is_none_or(|text| !text.contains(title)).then_some(line as u32 + 1)
    };
    let severity = if outcome.findings().iter().any(Finding::is_error) { Severity::Warning } else { Severity::Error };
    let vacuous = |test: &forge_seam::TestRun| {
        let message = format!("`{}` passes without the change too, so it does not test it.", test.name);
        Some(Finding { severity, ..finding("passes-on-base", &test.path, message).at(line_if_new(test)?, 1) })
    };
    in_place(|| outcome.tests().iter().filter(|test| test.passed).filter_map(vacuous).collect())
}
