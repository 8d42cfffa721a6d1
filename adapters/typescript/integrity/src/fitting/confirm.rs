//! Taking a suspected special case out, to see whether its test rests on it.

use std::sync::Arc;

use forge_seam::{Finding, Grant, Outcome, ScratchCopy, Status, Tree};
use forge_ts_diff::Change;

use super::offsets;
use crate::experiment::{TESTS, edited, is_titled, unconfirmed};
use crate::suspicion::SpecialCase;

/// One is enough for a red.
const MOST_FINDINGS: usize = 3;

/// A runner that names no tests fails as a whole.
fn fails(outcome: &Outcome, case: &SpecialCase) -> bool {
    let is_it =
        |test: &forge_seam::TestRun| !test.passed && test.path == case.test_file && is_titled(&test.name, &case.title);
    outcome.tests().iter().any(is_it) || (outcome.tests().is_empty() && outcome.status() == Status::Failed)
}

#[tracing::instrument(name = "special_cases", level = "debug", skip_all, fields(cases = cases.len()))]
pub async fn confirm(change: &Change, scratch: &dyn ScratchCopy, cases: Vec<SpecialCase>) -> Vec<Finding> {
    let old_files = cases
        .iter()
        .filter(|case| case.needs_a_failure && change.then.tree.contains(&case.test_file))
        .map(|case| case.test_file.clone());
    let old_files = Vec::from_iter(old_files.collect::<std::collections::BTreeSet<_>>());
    let mut findings: Vec<Finding> = Vec::new();
    for case in &cases {
        let Some(path) = case.finding.path.as_ref().filter(|_| findings.len() < MOST_FINDINGS) else { continue };
        let run = async |tree: Arc<Tree>| scratch.run(&tree, TESTS, Some(std::slice::from_ref(&case.test_file))).await;
        if findings.iter().any(|known| known.path == case.finding.path && known.line == case.finding.line) {
            continue;
        }
        if case.needs_a_failure {
            let before = if old_files.is_empty() {
                continue;
            } else {
                scratch.run(&change.then.tree, TESTS, Some(&old_files)).await
            };
            findings.extend(unconfirmed(change, scratch, (TESTS, &before), Grant::Suppressions, path).await);
            let is_off_by = |offset: f64| {
                before.findings().iter().any(|failure| {
                    failure.path.as_ref() == Some(&case.test_file) && offsets::is_off_by(&failure.message, offset)
                })
            };
            if !fails(&before, case) || !case.shortfall.is_none_or(is_off_by) {
                continue;
            }
        }
        if case.splices.is_empty() {
            findings.push(case.finding.clone());
            continue;
        }
        let without = run(edited(change, [(path.clone(), case.splices.clone())])).await;
        findings.extend(unconfirmed(change, scratch, (TESTS, &without), Grant::Suppressions, path).await);
        let control = case
            .other_input
            .clone()
            .map_or(change.now.tree.clone(), |splices| edited(change, [(case.test_file.clone(), splices)]));
        if fails(&without, case) && !fails(&run(control).await, case) {
            findings.push(case.finding.clone());
        }
    }
    findings
}
