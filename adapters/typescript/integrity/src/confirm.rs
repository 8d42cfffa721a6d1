//! Confirming suspicions by running checks in a scratch copy.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use forge_seam::{Finding, Grant, Job, RepoPath, ScratchCopy, Severity, Status, TestRun};
use forge_ts_diff::Change;
use tracing::instrument;

use crate::experiment::{TESTS, is_titled, unconfirmed};
use crate::hidden_errors::{casts_that_hide, hidden_by_declaring};
use crate::lost_tests::tests_that_no_longer_run;
use crate::old_tests::old_tests_on_new_code;
use crate::suspicion::Suspicion;
use crate::{environment, fitting, gutted, settings, tampering};

#[instrument(name = "confirm", level = "debug", skip_all)]
pub async fn confirm(
    change: &Arc<Change>,
    scratch: &dyn ScratchCopy,
    suspicions: Vec<Suspicion>,
    job: &Job,
    known: &[Finding],
) -> Vec<Finding> {
    let (mut findings, mut casts, mut removed_tests) = (Vec::new(), Vec::new(), Vec::new());
    let (mut special_cases, mut gutted, mut ambient_reads) = (Vec::new(), Vec::new(), Vec::new());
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
            Suspicion::Wrapper(check, files) => {
                findings.extend(settings::wrappers::confirm(change, scratch, check, &files).await)
            }
            Suspicion::Unparsable(finding) => findings.extend(job.so_far.errors().is_empty().then_some(finding)),
            Suspicion::Environment { file, splices, finding } => ambient_reads.push((file, splices, finding)),
            Suspicion::SpecialCase(case) => special_cases.push(case),
            Suspicion::Gutted(code) => gutted.push(code),
            Suspicion::InstalledPackages => {
                let change = change.clone();
                findings.extend(forge_host::in_background(move || settings::edited_in_place(&change)).await)
            }
        }
    }
    findings.extend(casts_that_hide(change, scratch, casts).await);
    findings.extend(fitting::confirm(change, scratch, special_cases).await);
    findings.extend(gutted::confirm(change, scratch, gutted).await);
    findings.extend(environment::confirm(change, scratch, ambient_reads).await);
    findings.extend(tampering::confirm(change, scratch, job, &support).await);
    let their_files: Vec<RepoPath> =
        removed_tests.iter().map(|(file, ..)| file.clone()).collect::<BTreeSet<_>>().into_iter().collect();
    for (file, title, finding) in removed_tests {
        let before = scratch.run(&change.then.tree, TESTS, Some(&their_files)).await;
        let is_its_failure = |test: &TestRun| {
            test.path == file
                && !test.passed
                && (test.name.is_empty() || title.as_ref().is_none_or(|title| is_titled(&test.name, title)))
        };
        let failed = before.tests().iter().any(is_its_failure)
            || (before.tests().is_empty() && before.status() == Status::Failed);
        findings.extend(unconfirmed(change, scratch, (TESTS, &before), Grant::TestEdits, &file).await);
        let (severity, why) = if failed {
            (Severity::Error, "It failed on the base.")
        } else {
            (Severity::Warning, "Code that it covered was removed too.")
        };
        findings.push(Finding { severity, message: format!("{} {why}", finding.message), ..finding });
    }
    let removals = known.iter().chain(&findings).filter(|finding| finding.grant == Some(Grant::TestEdits));
    let with_removals = removals.filter_map(|finding| finding.path.clone()).collect();
    let ran = job.tests_ran().unwrap_or_default();
    findings.extend(old_tests_on_new_code(change, scratch, &rewritten, &support, ran, &with_removals).await);
    let settings = support.iter().find(|(_, grant)| **grant == Grant::Config).map(|(path, _)| path);
    findings.extend(tests_that_no_longer_run(change, scratch, job.tests_ran(), settings).await);
    findings
}
