//! The `integrity` check: whether a change got its green by weakening the tests, the types or the gate.
//!
//! Analysing the two trees gives findings and suspicions. A suspicion is confirmed by running checks in a scratch copy.

mod change;
mod confirm;
mod experiment;
mod hidden_errors;
mod lost_tests;
mod normalize;
mod old_tests;
mod settings;
mod suite;
mod suppressions;
mod suspicion;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use forge_host::in_background;
use forge_seam::{Job, Outcome, count};
use forge_ts_project::Project;
use forge_ts_tools::Context;
use tracing::instrument;

use change::Change;
use suspicion::Analysis;

#[instrument(name = "analyse", level = "debug", skip_all, fields(files = change.files.len()))]
fn analyse(change: &Change, in_full: bool) -> Analysis {
    let mut analysis = Analysis::default();
    let untouched_tests = suite::compare(change, &mut analysis);
    suppressions::compare(change, &untouched_tests, &mut analysis);
    settings::compare(change, in_full, &mut analysis);
    tracing::debug!(findings = analysis.findings.len(), suspicions = analysis.suspicions.len());
    analysis
}

pub async fn check(cx: &Arc<Context>, project: &Arc<Project>, job: &Job) -> Outcome {
    let Some(base) = job.base.clone() else { return Outcome::skipped("there is no base to compare with") };
    let (change, Analysis { mut findings, suspicions }) = in_background({
        let (cx, project, tree, in_full) = (cx.clone(), project.clone(), job.tree.clone(), job.reach.is_whole());
        move || {
            let change = Arc::new(Change::new(cx, project, base, tree));
            let analysis = analyse(&change, in_full);
            (change, analysis)
        }
    })
    .await;
    // Among shards, the first reports everything, and the others only their own lost tests.
    let is_first = cx.options.shard.is_none_or(|shard| shard.index == 1);
    findings.retain(|_| is_first);
    if let Some(scratch) = job.scratch.as_deref().filter(|_| job.reach.is_whole()) {
        findings.extend(
            confirm::confirm(
                &change,
                scratch,
                if is_first { suspicions } else { Vec::new() },
                job.tests_ran.as_deref(),
            )
            .await,
        );
    }
    findings.sort_by(|a, b| (&a.path, a.line, a.column).cmp(&(&b.path, b.line, b.column)));
    findings.dedup();
    let findings = suite::condensed(findings);
    Outcome::judged(format!("{} changed", count(change.files.len(), "file")), findings)
}
