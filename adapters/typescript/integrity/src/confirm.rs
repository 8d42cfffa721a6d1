//! Confirming suspicions by running checks in a scratch copy.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use forge_seam::{Finding, Grant, RepoPath, ScratchCopy, Severity, Status, TestRun};
use tracing::instrument;

use crate::change::Change;
use crate::experiment::TESTS;
use crate::hidden_errors::{casts_that_hide, hidden_by_declaring};
use crate::lost_tests::tests_that_no_longer_run;
use crate::old_tests::old_tests_on_new_code;
use crate::settings;
use crate::suspicion::Suspicion;

#[instrument(name = "confirm", level = "debug", skip_all)]
pub async fn confirm(
    change: &Arc<Change>,
    scratch: &dyn ScratchCopy,
    suspicions: Vec<Suspicion>,
    tests_ran: Option<&[TestRun]>,
) -> Vec<Finding> {
    let (mut findings, mut casts, mut removed_tests) = (Vec::new(), Vec::new(), Vec::new());
    let (mut rewritten, mut support) = (Vec::new(), BTreeMap::new());
    for suspicion in suspicions {
        match suspicion {
            Suspicion::Rewritten(file) => rewritten.push(file),
            Suspicion::Support(file, grant) => drop(support.insert(file, grant)),
            Suspicion::RemovedWithItsCode { file, title, finding } => removed_tests.push((file, title, finding)),
            Suspicion::Cast { blank, reaches_to, finding } => casts.push((blank, reaches_to, finding)),
            Suspicion::Ambient { name, finding } => {
                findings.extend(hidden_by_declaring(change, scratch, &name, finding).await)
            }
            Suspicion::LintSettings(files) => {
                findings.extend(settings::eslint::compare(change, scratch, &files).await.into_iter().flatten())
            }
            Suspicion::InstalledPackages => {
                let change = change.clone();
                findings.extend(forge_host::in_background(move || settings::edited_in_place(&change)).await)
            }
        }
    }
    findings.extend(casts_that_hide(change, scratch, casts).await);
    let their_files: Vec<RepoPath> =
        removed_tests.iter().map(|(file, ..)| file.clone()).collect::<BTreeSet<_>>().into_iter().collect();
    for (file, title, finding) in removed_tests {
        let before = scratch.run(&change.then.tree, TESTS, Some(&their_files)).await;
        let is_its_failure = |test: &TestRun| {
            test.path == file
                && !test.passed
                && (test.name.is_empty()
                    || title
                        .as_ref()
                        .is_none_or(|title| test.name.contains(title.split(['%', '$']).next().unwrap_or(title))))
        };
        let failed = before.tests().iter().any(is_its_failure)
            || (before.tests().is_empty() && before.status() == Status::Failed);
        let (severity, why) = if failed {
            (Severity::Error, "It failed on the base.")
        } else {
            (Severity::Warning, "Code that it covered was removed too.")
        };
        findings.push(Finding { severity, message: format!("{} {why}", finding.message), ..finding });
    }
    findings.extend(old_tests_on_new_code(change, scratch, &rewritten, &support).await);
    let settings = support.iter().find(|(_, grant)| **grant == Grant::Config).map(|(path, _)| path);
    findings.extend(tests_that_no_longer_run(change, scratch, tests_ran, settings).await);
    findings
}
