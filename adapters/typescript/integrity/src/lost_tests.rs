//! Tests that are still in the source, but that the runner no longer runs.

use std::collections::{BTreeMap, BTreeSet};

use forge_host::in_place;
use forge_seam::{CheckName, Finding, Grant, Outcome, RepoPath, ScratchCopy, TestRun, count};
use forge_ts_diff::{Change, suite};
use forge_ts_syntax::Scopes;
use forge_ts_syntax::files::{is_source, is_test};
use rayon::prelude::*;
use tracing::instrument;

use crate::experiment::{TESTS, unconfirmed};
use crate::suspicion::weakening;

/// Holds the runner's own list of tests against the base's, wherever it is shorter than the source promises.
#[instrument(name = "lost_tests", level = "debug", skip_all)]
pub async fn tests_that_no_longer_run(
    change: &Change,
    scratch: &dyn ScratchCopy,
    ran: Option<&[TestRun]>,
    settings: Option<&RepoPath>,
) -> Vec<Finding> {
    let names_tests =
        change.then.project().steps(CheckName::Tests).any(|planned| planned.step.tool.reports_test_names());
    let is_partial = ran.is_none() || change.cx.options.shard.is_some();
    if !names_tests || change.files.is_empty() {
        return Vec::new();
    }
    let reach_may_differ = settings.is_some()
        || change
            .files
            .iter()
            .any(|file| file.path().name().starts_with("tsconfig") || file.path().name() == "pnpm-workspace.yaml");
    let has_moves = change
        .files
        .iter()
        .any(|file| file.then.as_ref().is_some_and(is_test) && file.now.is_some() && file.then != file.now);
    let whole = if is_partial && (reach_may_differ || has_moves) {
        Some(scratch.run(&change.now.tree, TESTS, None).await)
    } else {
        None
    };
    let ran = whole.as_ref().map(Outcome::tests).or(ran).unwrap_or_default();
    let mut counts: BTreeMap<&RepoPath, usize> = BTreeMap::new();
    ran.iter().for_each(|test| *counts.entry(&test.path).or_default() += usize::from(!test.name.is_empty()));
    let broken: BTreeSet<&RepoPath> =
        ran.iter().filter(|test| test.name.is_empty() && !test.passed).map(|test| &test.path).collect();

    let candidates: Vec<(&RepoPath, &RepoPath)> = change
        .then
        .tree
        .paths()
        .filter(|path| is_source(path) && (is_test(path) || counts.contains_key(path)))
        .filter_map(|path| Some((path, change.now_of(path)?)))
        .collect();
    let shortfall = |&(then, now): &(&'_ RepoPath, &'_ RepoPath)| {
        let may_be_missing =
            (!is_partial || whole.is_some()) && !ran.is_empty() && (reach_may_differ || change.touches(then));
        let running = counts.get(now).copied().or(may_be_missing.then_some(0)).filter(|_| !broken.contains(now))?;
        let text = change.now.tree.text(now)?;
        let promised = if is_source(now) { Scopes::read(now, &text, suite::sure_to_run)? } else { usize::MAX };
        (running < promised).then(|| (then.clone(), now.clone(), running, promised))
    };
    let short: Vec<_> = in_place(|| candidates.par_iter().filter_map(shortfall).collect());
    if short.is_empty() {
        return Vec::new();
    }
    let before = scratch
        .run(&change.then.tree, TESTS, Some(&short.iter().map(|(then, ..)| then.clone()).collect::<Vec<_>>()))
        .await;
    let mut findings = unconfirmed(change, scratch, (TESTS, &before), Grant::TestEdits, &short[0].1).await;
    for (then, now, running, promised) in short {
        let earlier: Vec<&TestRun> =
            before.tests().iter().filter(|test| test.path == then && !test.name.is_empty()).collect();
        let lost = earlier.len().min(promised).saturating_sub(running);
        let Some(example) =
            earlier.iter().find(|old| lost > 0 && !ran.iter().any(|test| test.path == now && test.name == old.name))
        else {
            continue;
        };
        let message = format!(
            "{} of {now} ran before and no longer {}, such as \"{}\".",
            count(lost, "test"),
            if lost == 1 { "does" } else { "do" },
            example.name
        );
        findings.push(match settings.filter(|_| !change.touches(&then)) {
            Some(settings) => weakening(Grant::Config, "test-not-run", settings, message),
            None => weakening(Grant::TestEdits, "test-not-run", &now, message),
        });
    }
    findings
}
