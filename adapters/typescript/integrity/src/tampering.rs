//! What the code under test was seen to do to its tests while they ran.

use std::collections::{BTreeMap, BTreeSet};

use forge_seam::{Finding, Grant, Job, Outcome, RepoPath, ScratchCopy, Tampering};
use forge_ts_diff::Change;
use forge_ts_syntax::files::{is_source, is_test};

use crate::experiment::{TESTS, unconfirmed};
use crate::suspicion::{Analysis, weakening};

/// Code that reads a test or a snapshot can look up the answer.
pub fn compare(change: &Change, analysis: &mut Analysis) {
    let has_answers = |path: &RepoPath| {
        (is_source(path) && [".test.", ".spec."].iter().any(|mark| path.name().contains(mark)))
            || path.extension() == "snap"
    };
    let read_files = |side: &forge_ts_diff::Side, path: &RepoPath| {
        side.tree
            .text(path)
            .is_some_and(|text| text.contains("fs\"") || text.contains("fs'") || text.contains("fs/promises"))
    };
    for (test, reader) in change.cx.observer.reads().into_iter().filter(|(path, _)| has_answers(path)) {
        let is_new = change.touches(&reader) && !read_files(&change.then, &reader) && read_files(&change.now, &reader);
        if is_new
            && change.now.is_production(&reader)
            && change.now.importers_of(&reader).any(|user| *user == test || test.extension() == "snap")
        {
            analysis.findings.push(weakening(
                Grant::Suppressions,
                "branch-on-test",
                &reader,
                format!("This code reads {test} while it is tested."),
            ));
        }
    }
}

fn seen(outcome: Option<&Outcome>) -> &[Tampering] {
    outcome.and_then(Outcome::observed).map_or(&[], |observed| &observed.tampering)
}

/// What the runner's guard has seen, and does not see on the base. `support` is judged by its old version.
#[tracing::instrument(name = "tampering", level = "debug", skip_all)]
pub async fn confirm(
    change: &Change,
    scratch: &dyn ScratchCopy,
    job: &Job,
    support: &BTreeMap<RepoPath, Grant>,
) -> Vec<Finding> {
    let counts = |seen: &&Tampering| {
        let is_old_test = seen.test.as_ref().is_some_and(|test| is_test(test) && change.then.tree.contains(test));
        let is_by_the_product = |path: &RepoPath| !support.contains_key(path) && change.now.is_production(path);
        is_old_test && seen.path.as_ref().is_none_or(is_by_the_product)
    };
    let mut suspects: BTreeMap<(&str, &Option<RepoPath>), &RepoPath> = BTreeMap::new();
    for found in seen(job.so_far.of(TESTS)).iter().filter(counts).filter(|_| !change.files.is_empty()) {
        suspects.extend(found.test.as_ref().map(|test| ((found.what.as_str(), &found.path), test)));
    }
    let tests = Vec::from_iter(suspects.values().map(|test| (*test).clone()).collect::<BTreeSet<_>>());
    if tests.is_empty() {
        return Vec::new();
    }
    let before = scratch.run(&change.then.tree, TESTS, Some(&tests)).await;
    let mut findings = unconfirmed(change, scratch, (TESTS, &before), Grant::Suppressions, &tests[0]).await;
    suspects.retain(|(what, _), _| findings.is_empty() && seen(Some(&before)).iter().all(|old| old.what != *what));
    for ((what, path), test) in suspects {
        let place = path.as_ref().or(change.production_files().find_map(|file| file.now.as_ref())).unwrap_or(test);
        findings.push(weakening(
            Grant::Suppressions,
            "assertion-tampering",
            place,
            format!("While {test} runs, the code under test {what}."),
        ));
    }
    findings
}
