//! The `integrity` check: whether a change got its green by weakening the tests, the types or the gate.
//!
//! Reading the two trees gives findings and doubts. A doubt is settled by trying something out in the lab.

mod canon;
mod change;
mod confirm;
mod doubt;
mod experiment;
mod hidden_errors;
mod lost_tests;
mod old_tests;
mod settings;
mod suite;
mod suppressions;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use forge_seam::{Job, Outcome, count};
use forge_ts_project::Project;
use forge_ts_tools::Site;

use change::Change;
use doubt::Reading;

fn read(change: &Change, in_full: bool) -> Reading {
    let mut reading = Reading::default();
    let untouched_tests = suite::compare(change, &mut reading);
    suppressions::compare(change, &untouched_tests, &mut reading);
    settings::compare(change, in_full, &mut reading);
    reading
}

pub async fn judge(site: &Arc<Site>, project: &Arc<Project>, job: &Job) -> Outcome {
    let Some(base) = job.base.clone() else { return Outcome::skipped("there is no base to compare with") };
    let change = Arc::new(Change::new(site.clone(), project.clone(), base, job.tree.clone()));
    let (reader, in_full) = (change.clone(), job.reach.is_whole());
    let Reading { mut findings, doubts } =
        tokio::task::spawn_blocking(move || read(&reader, in_full)).await.expect("reading a change does not panic");
    // Among shards, the first does all but watch over the others' tests.
    let is_first = site.options.shard.is_none_or(|shard| shard.index == 1);
    findings.retain(|_| is_first);
    if let Some(lab) = job.scratch.as_deref().filter(|_| job.reach.is_whole()) {
        findings.extend(
            confirm::settle(&change, lab, if is_first { doubts } else { Vec::new() }, job.tests_ran.as_deref()).await,
        );
    }
    findings.sort_by(|a, b| (&a.path, a.line, a.column).cmp(&(&b.path, b.line, b.column)));
    findings.dedup();
    let findings = suite::condensed(findings);
    Outcome::judged(format!("{} changed", count(change.files.len(), "file")), findings)
}
