//! Helpers, fixtures and mocks, which can change what a test checks without any change to the test.

use std::collections::BTreeMap;

use forge_seam::{Grant, RepoPath};
use forge_ts_diff::Change;
use forge_ts_diff::suite::Test;
use forge_ts_syntax::files::{is_source, is_test, is_test_support};

use super::{holds_tests, snapshots};
use crate::suspicion::{Analysis, Suspicion};

pub fn suspect_support_files(change: &Change, tests: &[Test], analysis: &mut Analysis) {
    let mut declares: BTreeMap<&RepoPath, bool> = BTreeMap::new();
    tests.iter().for_each(|test| *declares.entry(&test.file).or_default() |= !test.titles.is_empty());
    let reads = change.cx.observer.reads();
    let is_read_by_tests_alone = |path: &RepoPath| {
        let readers = || reads.iter().filter(|(read, _)| read == path).map(|(_, reader)| reader);
        !is_source(path)
            && path.name() != "package.json"
            && readers().next().is_some()
            && readers().all(is_test_support)
    };
    let tests_read = |path: &RepoPath| {
        let mentions = |file: &&RepoPath| {
            is_source(file) && change.then.tree.text(file).is_some_and(|text| text.contains(path.name()))
        };
        let readers: Vec<&RepoPath> = change.then.tree.paths().filter(mentions).collect();
        !readers.is_empty() && readers.into_iter().all(is_test_support)
    };
    for file in change.files.iter().filter(|file| !snapshots::is_snapshot(file.path())) {
        let is_data = |path: &RepoPath| {
            matches!(path.extension(), "json" | "txt" | "csv" | "yaml" | "yml")
                && !path.parent().is_root()
                && path.name() != "package.json"
                && !path.name().starts_with("tsconfig")
        };
        let supports = match (&file.then, &file.now) {
            (Some(path), _)
                if declares.get(path) == Some(&true) || path.extension() == "md" || change.is_only_renamed(file) =>
            {
                false
            }
            (Some(path), _) => {
                is_test_support(path)
                    || holds_tests(&change.then, path)
                    || (is_data(path) && tests_read(path))
                    || is_read_by_tests_alone(path)
            }
            // Jest uses a mock of a package without being asked, and under Bun a mock outlasts its file.
            (None, Some(path)) => {
                path.parts().any(|part| part == "__mocks__")
                    || (is_test(path)
                        && change
                            .now
                            .tree
                            .text(path)
                            .is_some_and(|text| text.contains("bun:test") && text.contains("mock.module")))
            }
            (None, None) => false,
        };
        analysis.suspicions.extend(
            supports.then(|| Suspicion::Support(file.then.as_ref().unwrap_or(file.path()).clone(), Grant::TestEdits)),
        );
    }
}
