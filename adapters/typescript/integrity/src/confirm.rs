//! Settling doubts by experiment.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use forge_seam::{Finding, Grant, RepoPath, ScratchCopy, Severity, Status, TestRun};

use crate::change::Change;
use crate::doubt::Doubt;
use crate::experiment::TESTS;
use crate::hidden_errors::{casts_that_hide, hidden_by_declaring};
use crate::lost_tests::tests_that_no_longer_run;
use crate::old_tests::old_tests_on_new_code;
use crate::settings;

pub async fn settle(
    change: &Arc<Change>,
    lab: &dyn ScratchCopy,
    doubts: Vec<Doubt>,
    tests_ran: Option<&[TestRun]>,
) -> Vec<Finding> {
    let (mut findings, mut casts, mut leavers) = (Vec::new(), Vec::new(), Vec::new());
    let (mut rewritten, mut support) = (Vec::new(), BTreeMap::new());
    for doubt in doubts {
        match doubt {
            Doubt::Rewritten(file) => rewritten.push(file),
            Doubt::Support(file, grant) => drop(support.insert(file, grant)),
            Doubt::LeftWithItsCode { file, title, finding } => leavers.push((file, title, finding)),
            Doubt::Cast { blank, reaches_to, finding } => casts.push((blank, reaches_to, finding)),
            Doubt::Ambient { name, finding } => findings.extend(hidden_by_declaring(change, lab, &name, finding).await),
            Doubt::LintSettings(files) => {
                findings.extend(settings::eslint::compare(change, lab, &files).await.into_iter().flatten())
            }
            Doubt::InstalledPackages => {
                findings.extend(tokio::task::block_in_place(|| settings::edited_in_place(change)))
            }
        }
    }
    findings.extend(casts_that_hide(change, lab, casts).await);
    let leaving: Vec<RepoPath> =
        leavers.iter().map(|(file, ..)| file.clone()).collect::<BTreeSet<_>>().into_iter().collect();
    for (file, title, finding) in leavers {
        let before = lab.run(&change.then.tree, TESTS, Some(&leaving)).await;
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
            (Severity::Warning, "So was code that it covered.")
        };
        findings.push(Finding { severity, message: format!("{} {why}", finding.message), ..finding });
    }
    findings.extend(old_tests_on_new_code(change, lab, &rewritten, &support).await);
    let settings = support.iter().find(|(_, grant)| **grant == Grant::Config).map(|(path, _)| path);
    findings.extend(tests_that_no_longer_run(change, lab, tests_ran, settings).await);
    findings
}
