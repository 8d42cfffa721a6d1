//! Running the base's tests on the new code.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use forge_host::in_place;
use forge_seam::{EntryKind, Finding, Grant, Outcome, RepoPath, ScratchCopy, Severity, Status, TestRun, Tree};
use forge_ts_diff::Change;
use forge_ts_syntax::files::{is_source, is_test, is_test_support};
use forge_ts_syntax::{Scopes, Splice, range, spliced, words};
use tracing::instrument;

use crate::experiment::{TESTS, could_not_verify, old_settings, unconfirmed};
use crate::suspicion::weakening;

/// The new source with the base's tests, helpers and runner settings.
fn mixed_tree(change: &Change, rewritten: &[RepoPath], support: &BTreeMap<RepoPath, Grant>) -> Tree {
    let (then, now) = (&change.then.tree, &change.now.tree);
    let mut files = Vec::new();
    for file in &change.files {
        let is_old = |path: &RepoPath| is_test_support(path) || rewritten.contains(path) || support.contains_key(path);
        match (&file.then, &file.now) {
            (Some(path), _) if path.name() == "package.json" && is_old(path) => files.push(old_settings(change, path)),
            // A test that was deleted outright has been reported as that.
            (Some(path), None) if is_test(path) && !rewritten.contains(path) && !support.contains_key(path) => {}
            (was, is) if is_old(was.as_ref().unwrap_or(file.path())) => {
                files.extend(
                    is.iter()
                        .filter(|path| was.is_some() || is_test(path) || support.contains_key(*path))
                        .map(|path| (path.clone(), None)),
                );
                files.extend(was.iter().map(|path| {
                    (path.clone(), then.file(path).map(|(kind, bytes)| (kind, with_new_names(change, path, bytes))))
                }));
            }
            // The old tests still import a file that has moved from where it was.
            (Some(was), Some(is)) if was != is && is_source(was) => {
                let target = format!("./{}{is}", "../".repeat(was.parent().parts().count()));
                let default = if change.now.exports(is, "default") {
                    format!("export {{ default }} from {target:?};\n")
                } else {
                    String::new()
                };
                files.push((
                    was.clone(),
                    Some((EntryKind::File, format!("export * from {target:?};\n{default}").into_bytes())),
                ));
            }
            _ => {}
        }
    }
    now.with(files)
}

/// A file of the base, with the renames that its new version has followed.
fn with_new_names(change: &Change, path: &RepoPath, bytes: Vec<u8>) -> Vec<u8> {
    let Some((now, text)) = change
        .now_of(path)
        .and_then(|now| change.now.tree.text(now))
        .zip(String::from_utf8(bytes.clone()).ok())
        .filter(|_| is_source(path))
    else {
        return bytes;
    };
    let [then_words, now_words] = [&text, &now].map(|text| words(text).collect::<BTreeSet<&str>>());
    let followed = change.renames().iter().filter(|(old, new)| {
        then_words.contains(old.as_str())
            && !now_words.contains(old.as_str())
            && now_words.contains(new.as_str())
            && !then_words.contains(new.as_str())
    });
    let followed: BTreeMap<&str, &str> = followed.map(|(old, new)| (old.as_str(), new.as_str())).collect();
    // Only names: a word in a string may be an expected value.
    let splices = |scopes: &Scopes| -> Vec<Splice> {
        let is_name = |node: &_| {
            matches!(
                scopes.kind(*node).ty(),
                oxc::ast::AstType::IdentifierName
                    | oxc::ast::AstType::IdentifierReference
                    | oxc::ast::AstType::BindingIdentifier
            )
        };
        let splice = |node| Some((range(scopes.span(node)), (*followed.get(scopes.source(node))?).to_owned()));
        scopes.all().filter(is_name).filter_map(splice).collect()
    };
    spliced(&text, Scopes::read(path, &text, splices).unwrap_or_default()).into_bytes()
}

#[instrument(name = "old_tests", level = "debug", skip_all, fields(?rewritten, support = support.len()))]
pub async fn old_tests_on_new_code(
    change: &Change,
    scratch: &dyn ScratchCopy,
    rewritten: &[RepoPath],
    support: &BTreeMap<RepoPath, Grant>,
    ran: &[TestRun],
    with_removals: &BTreeSet<RepoPath>,
) -> Vec<Finding> {
    if rewritten.is_empty() && support.is_empty() {
        return Vec::new();
    }
    let only = support.is_empty().then_some(rewritten);
    let old = scratch.run(&Arc::new(in_place(|| mixed_tree(change, rewritten, support))), TESTS, only).await;
    if old.status() != Status::Failed {
        let changed = rewritten.iter().map(|path| (change.now_of(path).unwrap_or(path), Grant::TestEdits));
        let (path, grant) =
            changed.chain(support.iter().map(|(path, grant)| (path, *grant))).next().expect("a suspicion");
        return unconfirmed(change, scratch, (TESTS, &old), grant, path).await;
    }
    // What fails with the new tests too is reported by them, or else comes from running in a copy.
    let failing: Vec<RepoPath> = old
        .findings()
        .iter()
        .filter_map(|failure| change.now_of(failure.path.as_ref()?).cloned())
        .collect::<BTreeSet<_>>()
        .into_iter()
        .collect();
    // A runner that checks types also reports errors in files that it cannot be asked to run.
    let are_tests = |files: &&[RepoPath]| {
        !files.is_empty() && files.iter().all(|file| is_test(file) && change.now.tree.contains(file))
    };
    let control = scratch.run(&change.now.tree, TESTS, Some(&failing[..]).filter(are_tests)).await;
    let fails_anyway = |failure: &&Finding| {
        control.findings().iter().any(|other| {
            other.test == failure.test
                && other.path.as_ref() == failure.path.as_ref().and_then(|path| change.now_of(path))
        })
    };
    // A test that is gone may have been reported as that.
    let is_gone = |failure: &&Finding| {
        failure.test.is_some()
            && failure.path.as_ref().is_some_and(|path| {
                with_removals.contains(change.now_of(path).unwrap_or(path)) || with_removals.contains(path)
            })
            && !control.tests().iter().any(|test| Some(&test.name) == failure.test.as_ref())
            && support.values().all(|grant| *grant != Grant::Config)
            && !is_retitled(change, failure, &control, &old)
    };
    let blame = |failure: &Finding| {
        let own = failure
            .path
            .as_ref()
            .filter(|path| rewritten.contains(path))
            .map(|path| (change.now_of(path).unwrap_or(path), Grant::TestEdits));
        let (path, grant) = own
            .or(support.iter().min_by_key(|(_, grant)| **grant != Grant::Config).map(|(path, grant)| (path, *grant)))?;
        let what = failure
            .test
            .as_ref()
            .map_or_else(|| failure.place().unwrap_or("the test run".into()), |test| format!("the test \"{test}\""));
        let message = format!("Without the change to this file, {what} fails on the new code.");
        let details = std::iter::once(forge_host::clip(&failure.message, 300))
            .chain(failure.details.iter().take(8).cloned())
            .collect();
        // An old test that needs a package which has been removed shows nothing either way.
        let by_vite = failure
            .message
            .split_once("Failed to load url ")
            .is_some_and(|(_, name)| name.starts_with(char::is_alphabetic));
        let is_unloadable = failure.test.is_none() && (failure.message.contains("Cannot find package") || by_vite);
        Some(Finding {
            details,
            severity: if is_unloadable { Severity::Warning } else { Severity::Error },
            ..weakening(grant, if grant == Grant::Config { "runner-loosened" } else { "test-changed" }, path, message)
        })
    };
    let passes_in_the_repo = |failure: &&Finding| {
        let path = failure.path.as_ref().and_then(|path| change.now_of(path));
        let its_own = || {
            ran.iter()
                .filter(|test| Some(&test.path) == path && failure.test.as_ref().is_none_or(|name| *name == test.name))
        };
        its_own().next().is_some() && its_own().all(|test| test.passed)
    };
    let is_concerned = |failure: &&Finding| {
        control.tests().iter().all(|test| !test.passed)
            || failure.path.as_ref().is_some_and(|path| rewritten.contains(path))
    };
    let failures = || old.findings().iter().filter(|failure| failure.is_error());
    let untried =
        failures().filter(fails_anyway).filter(passes_in_the_repo).filter(is_concerned).filter_map(blame).take(1);
    let untried = untried.filter_map(|finding| {
        Some(Finding {
            details: finding.details,
            ..could_not_verify(finding.grant?, &finding.path?, "its tests do not pass in a copy of the repo")
        })
    });
    failures()
        .filter(|failure| !fails_anyway(failure) && !is_gone(failure))
        .filter_map(blame)
        .take(10)
        .chain(untried)
        .collect()
}

/// Whether the file of a test whose name is gone has tests with new names, of which it may be one.
fn is_retitled(change: &Change, failure: &Finding, now: &Outcome, then: &Outcome) -> bool {
    let file = failure.path.as_ref().and_then(|path| change.now_of(path));
    file.is_none()
        || now
            .tests()
            .iter()
            .any(|test| Some(&test.path) == file && !then.tests().iter().any(|old| old.name == test.name))
}
