//! Finding the test files that reach no surviving mutant, so that they need not be repeated.
//!
//! Most of a test file's time goes into its imports, so the files of a folder share a worker here: one of them is
//! replaced by a file that loads the others.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use forge_seam::{Fault, RepoPath};
use forge_ts_syntax::Ending;
use forge_ts_tools::cores;
use serde_json::json;
use tracing::instrument;

use crate::harness::Harness;
use crate::log::{self, Event};

/// A test with one of these changes its worker for the files after it, or needs another kind.
const OWN_WORKER: [&str; 4] = ["vi.", "vitest.", "-environment", "mock"];

const FEWEST_TO_SHARE: usize = 4;

#[instrument(name = "prefilter", level = "debug", skip_all, fields(tests = tests.len()))]
pub async fn unrelated_tests(
    harness: &Harness<'_>,
    tests: &[usize],
    killed: &BTreeSet<usize>,
    log: &Path,
) -> Result<BTreeSet<usize>, Fault> {
    let (files, hosts) = forge_host::in_place(|| shared_workers(harness, tests, log));
    if hosts.is_empty() {
        return Ok(BTreeSet::new());
    }
    log::reset(log, [])?;
    harness.run(files, &hosts).await;
    let entries = log::read(log);
    let files_with = |wanted: &dyn Fn(Event, usize) -> bool| -> BTreeSet<usize> {
        entries.iter().filter(|(event, id, _)| wanted(*event, *id)).map(|(.., file)| *file).collect()
    };
    let reaching = files_with(&|event, id| event == Event::Reached && !killed.contains(&id));
    Ok(&files_with(&|event, _| event == Event::Done) - &reaching)
}

/// The files to write, and those of `tests` that load the others.
fn shared_workers(harness: &Harness, tests: &[usize], log: &Path) -> (BTreeMap<RepoPath, String>, Vec<usize>) {
    let can_share = |test: &&usize| !OWN_WORKER.iter().any(|word| harness.text(&harness.tests[**test]).contains(word));
    let mut by_folder: BTreeMap<RepoPath, Vec<usize>> = BTreeMap::new();
    tests
        .iter()
        .filter(can_share)
        .for_each(|test| by_folder.entry(harness.tests[*test].parent()).or_default().push(*test));
    let groups = by_folder.values().flat_map(|all| all.chunks(tests.len().div_ceil(cores()).max(1)));
    let (mut files, mut hosts) = (harness.with_switches(), Vec::new());
    for group in groups.filter(|group| group.len() >= FEWEST_TO_SHARE) {
        let host = &harness.tests[group[0]];
        let line = |test: &usize| {
            format!(
                "__forge({}, {test}, () => import({}));\n",
                json!(log),
                json!(Ending::Own.relative(host, &harness.tests[*test]))
            )
        };
        let text = harness.import_of("probe", host, &mut files) + &group[1..].iter().map(line).collect::<String>();
        files.insert(host.clone(), text);
        hosts.push(group[0]);
    }
    (files, hosts)
}
