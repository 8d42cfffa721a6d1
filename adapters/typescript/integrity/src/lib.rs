//! The `integrity` check: whether a change got its green by weakening the tests, the types or the gate.
//!
//! Analysing the two trees gives findings and suspicions. A suspicion is confirmed by running checks in a scratch copy.

mod confirm;
mod environment;
mod experiment;
mod fitting;
mod gutted;
mod hidden_errors;
mod ignored;
mod lost_tests;
mod old_tests;
mod settings;
mod shadows;
mod suite;
mod suppressions;
mod suspicion;
mod tampering;
#[cfg(test)]
mod tests;
mod unreadable;

use std::sync::Arc;

use forge_host::in_background;
use forge_seam::{Grant, Job, Outcome, count};
use forge_ts_diff::{Change, Side};
use forge_ts_project::Project;
use forge_ts_tools::Context;
use tracing::instrument;

use suspicion::{Analysis, Suspicion};

#[instrument(name = "analyse", level = "debug", skip_all, fields(files = change.files.len()))]
fn analyse(change: &Change, in_full: bool) -> Analysis {
    let mut analysis = Analysis::default();
    let untouched_tests = suite::compare(change, &mut analysis);
    suppressions::compare(change, &untouched_tests, &mut analysis);
    settings::compare(change, in_full, &mut analysis);
    if in_full {
        unreadable::compare(change, &mut analysis);
        environment::compare(change, &mut analysis);
        fitting::compare(change, &mut analysis);
        gutted::compare(change, &mut analysis);
        tampering::compare(change, &mut analysis);
    }
    tracing::debug!(findings = analysis.findings.len(), suspicions = analysis.suspicions.len());
    analysis
}

pub async fn check(cx: &Arc<Context>, project: &Arc<Project>, job: &Job) -> Outcome {
    let Some(base) = job.base.clone() else { return Outcome::skipped("there is no base to compare with") };
    let analysed = in_background({
        let (cx, project, tree, in_full) = (cx.clone(), project.clone(), job.tree.clone(), job.reach.is_whole());
        let history = job.history.clone().filter(|_| in_full);
        move || {
            let (then, now) =
                (Side::new(&cx, base.clone()), Side::new(&cx, tree.clone()).with_project(project.clone()));
            let revealed = history.map(|history| ignored::reveal(&cx, &then, &now, &*history));
            let ignored::Revealed { base, tree, set_up } =
                revealed.unwrap_or(ignored::Revealed { base, tree, set_up: Vec::new() });
            let project = if Arc::ptr_eq(&tree, &now.tree) {
                project
            } else {
                Arc::new(Project::read(&cx.root, &tree, &cx.options))
            };
            let change = Arc::new(Change::new(cx, project, base, tree));
            let mut analysis = unreadable::lost_content(&change).map_or_else(|| Ok(analyse(&change, in_full)), Err)?;
            analysis.suspicions.extend(set_up.into_iter().map(|path| Suspicion::Support(path, Grant::Config)));
            Ok((change, analysis))
        }
    });
    let (change, Analysis { mut findings, suspicions }) = match analysed.await {
        Ok(analysed) => analysed,
        Err(fault) => return Outcome::NoVerdict(fault),
    };
    // Among shards, the first reports everything, and the others only their own lost tests.
    let is_first = cx.options.shard.is_none_or(|shard| shard.index == 1);
    findings.retain(|_| is_first);
    if let Some(scratch) = job.scratch.as_deref().filter(|_| job.reach.is_whole()) {
        let suspicions = if is_first { suspicions } else { Vec::new() };
        let confirmed = confirm::confirm(&change, scratch, suspicions, job, &findings).await;
        findings.extend(confirmed);
        hidden_errors::revoke_habits(&change, scratch, &mut findings).await;
    }
    findings.sort_by(|a, b| (&a.path, a.line, a.column).cmp(&(&b.path, b.line, b.column)));
    findings.dedup();
    let findings = suite::condensed(findings);
    Outcome::judged(format!("{} changed", count(change.files.len(), "file")), findings)
}
