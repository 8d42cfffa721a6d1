//! Code that has begun to load the data from which its tests take their answers.

use forge_seam::{Grant, RepoPath};
use forge_ts_diff::Change;
use forge_ts_syntax::files::{is_source, is_test, is_test_support};

use crate::suspicion::{Analysis, SpecialCase, Suspicion, weakening};

pub fn compare(change: &Change, analysis: &mut Analysis) {
    let reads = change.cx.observer.reads();
    for (then, now) in change.production_files().filter_map(|file| file.then.as_ref().zip(file.now.as_ref())) {
        let is_a_fixture = |path: &RepoPath| {
            (!is_source(path) || is_test_support(path))
                && change.then.tree.contains(path)
                && !change.then.is_imported_by_ordinary_code(path)
        };
        let text = change.then.tree.text(then).unwrap_or_default();
        let read = reads
            .iter()
            .filter(|(path, reader)| reader == now && !text.contains(path.name()) && !text.contains("readFile"))
            .map(|(path, _)| path.clone());
        for fixture in change.now.imports_of(now).into_iter().chain(read).filter(is_a_fixture) {
            let readers = reads.iter().filter(|(path, _)| *path == fixture).map(|(_, reader)| reader);
            let tests = change
                .then
                .importers_of(&fixture)
                .chain(readers)
                .filter(|test| is_test(test) && change.then.imports_of(test).contains(then));
            analysis.suspicions.extend(tests.map(|test| {
                let message = format!(
                    "This code now loads {fixture}, from which {test} takes its answers. Fix the general case."
                );
                Suspicion::SpecialCase(SpecialCase::beside_a_failure(
                    weakening(Grant::Suppressions, "fitted-to-test", now, message),
                    test,
                ))
            }));
        }
    }
}
