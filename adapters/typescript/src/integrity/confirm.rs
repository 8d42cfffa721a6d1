//! Settling doubts by experiment.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use forge_seam::{
    Check, CheckName, EntryKind, Finding, Grant, Lab, Outcome, RepoPath, Severity, Status, TestRun, Tree, count, not_in,
};
use oxc::span::Span;
use rayon::prelude::*;

use super::change::Change;
use super::{settings, suite, weakening};
use crate::files::{is_source, is_test, is_test_support};
use crate::project::parse_json;
use crate::syntax::{Scopes, words};

const TESTS: Check = Check::own(CheckName::Tests);
const TYPES: Check = Check::own(CheckName::Types);

pub enum Doubt {
    /// The tests in this file of the base were rewritten. Do the old ones pass on the new code?
    Rewritten(RepoPath),
    /// A helper, a fixture or the runner's settings changed. Do the old tests pass with the old one, and do they all still run?
    Support(RepoPath, Grant),
    /// A test went with the code that it covered. Did it pass before?
    LeftWithItsCode {
        file: RepoPath,
        title: Option<String>,
        finding: Finding,
    },
    /// Does the compiler object without this cast?
    Cast {
        blank: Span,
        reaches_to: u32,
        finding: Finding,
    },
    /// Did the base have an error about this name?
    Ambient {
        name: String,
        finding: Finding,
    },
    /// These files of ESLint's settings changed, or files moved.
    LintSettings(Vec<RepoPath>),
    InstalledPackages,
}

pub async fn settle(
    change: &Arc<Change>,
    lab: &dyn Lab,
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

/// The finding for an experiment that gave no verdict. That clears a change only if the check was broken on the base too.
pub async fn unconfirmed(
    change: &Change,
    lab: &dyn Lab,
    (check, outcome): (Check, &Outcome),
    grant: Grant,
    path: &RepoPath,
) -> Vec<Finding> {
    let Outcome::NoVerdict(fault) = outcome else { return Vec::new() };
    let base = &change.then.tree;
    let can_be_tried = lab.lay_out(base).await.is_ok();
    let was_broken = can_be_tried && lab.run(base, check, None).await.status() == Status::NoVerdict;
    let message = format!("It could not be shown that this change weakens nothing: {}.", fault.cause);
    let severity = if was_broken { Severity::Warning } else { Severity::Error };
    vec![Finding { severity, ..weakening(grant, "unconfirmed", path, message) }]
}

async fn hidden_by_declaring(change: &Change, lab: &dyn Lab, name: &str, finding: Finding) -> Option<Finding> {
    // Only code that already used the name can have had an error about it.
    let uses_it =
        |path: &&RepoPath| is_source(path) && change.then.tree.text(path).is_some_and(|text| text.contains(name));
    change.then.tree.paths().find(uses_it)?;
    let before = lab.run(&change.then.tree, TYPES, None).await;
    let hidden = before.findings().iter().find(|error| error.message.contains(&format!("'{name}'")))?;
    Some(Finding {
        details: vec![format!("{} {}: {}", hidden.place().unwrap_or_default(), hidden.code, hidden.message)],
        ..finding
    })
}

async fn casts_that_hide(change: &Change, lab: &dyn Lab, casts: Vec<(Span, u32, Finding)>) -> Vec<Finding> {
    let mut texts: BTreeMap<RepoPath, String> = BTreeMap::new();
    for (blank, path) in casts.iter().filter_map(|(blank, _, finding)| Some((blank, finding.path.as_ref()?))) {
        let text = texts.entry(path.clone()).or_insert_with(|| change.now.tree.text(path).unwrap_or_default());
        let spaces: String =
            blank.source_text(text).bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }).collect();
        text.replace_range(blank.start as usize..blank.end as usize, &spaces);
    }
    let files: Vec<RepoPath> = texts.keys().cloned().collect();
    let without = Arc::new(
        change.now.tree.with(texts.into_iter().map(|(path, text)| (path, Some((EntryKind::File, text.into_bytes()))))),
    );
    let objections = if files.is_empty() { return Vec::new() } else { lab.run(&without, TYPES, Some(&files)).await };
    if objections.status() != Status::Failed {
        return unconfirmed(change, lab, (TYPES, &objections), Grant::Suppressions, &files[0]).await;
    }
    let with = lab.run(&change.now.tree, TYPES, Some(&files)).await;
    let mut guilty: BTreeMap<usize, &Finding> = BTreeMap::new();
    // A type that only the cast used is now unused, and that is no error of substance.
    for error in not_in(objections.findings(), with.findings())
        .into_iter()
        .filter(|error| !["TS6133", "TS6196", "TS6192", "TS2578"].contains(&error.code.as_str()))
    {
        let distance = |(index, (_, reaches_to, cast)): (usize, &(Span, u32, Finding))| {
            let (line, own) = (error.line?, cast.line?);
            // An error is reported at the start of its statement or at a later use.
            (cast.path == error.path && line <= *reaches_to)
                .then_some((if line >= own { line - own } else { (own - line) * 4 }, index))
        };
        casts
            .iter()
            .enumerate()
            .filter_map(distance)
            .min()
            .into_iter()
            .for_each(|(_, index)| _ = guilty.entry(index).or_insert(error));
    }
    let explained = |(index, error): (usize, &Finding)| Finding {
        details: vec![format!("Without it: {} {}", error.code, forge_host::clip(&error.message, 300))],
        ..casts[index].2.clone()
    };
    guilty.into_iter().map(explained).collect()
}

/// The new source with the base's tests, helpers and runner settings.
fn mixed_tree(change: &Change, rewritten: &[RepoPath], support: &BTreeMap<RepoPath, Grant>) -> Tree {
    let (then, now) = (&change.then.tree, &change.now.tree);
    let mut files = Vec::new();
    for file in &change.files {
        let is_old = |path: &RepoPath| is_test_support(path) || rewritten.contains(path) || support.contains_key(path);
        match (&file.then, &file.now) {
            (Some(path), _) if path.name() == "package.json" && is_old(path) => {
                let [earlier, mut json] =
                    [then, now].map(|tree| parse_json(&tree.text(path).unwrap_or_default()).unwrap_or_default());
                ["scripts", "jest"]
                    .iter()
                    .filter(|_| json.is_object())
                    .collect::<Vec<_>>()
                    .into_iter()
                    .for_each(|field| json[field] = earlier[field].clone());
                json.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
                files.push((path.clone(), Some((EntryKind::File, json.to_string().into_bytes()))));
            }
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
    let places = |scopes: &Scopes| -> Vec<Span> {
        let is_name = |node: &_| {
            matches!(
                scopes.kind(*node).ty(),
                oxc::ast::AstType::IdentifierName
                    | oxc::ast::AstType::IdentifierReference
                    | oxc::ast::AstType::BindingIdentifier
            )
        };
        scopes.all().filter(is_name).map(|node| scopes.span(node)).collect::<BTreeSet<_>>().into_iter().rev().collect()
    };
    let mut renamed = text.clone();
    for span in Scopes::read(path, &text, places).unwrap_or_default() {
        followed
            .get(span.source_text(&text))
            .into_iter()
            .for_each(|new| renamed.replace_range(span.start as usize..span.end as usize, new));
    }
    renamed.into_bytes()
}

async fn old_tests_on_new_code(
    change: &Change,
    lab: &dyn Lab,
    rewritten: &[RepoPath],
    support: &BTreeMap<RepoPath, Grant>,
) -> Vec<Finding> {
    if rewritten.is_empty() && support.is_empty() {
        return Vec::new();
    }
    let only = support.is_empty().then_some(rewritten);
    let old = lab.run(&Arc::new(mixed_tree(change, rewritten, support)), TESTS, only).await;
    if old.status() != Status::Failed {
        let changed = rewritten.iter().map(|path| (change.now_of(path).unwrap_or(path), Grant::TestEdits));
        let (path, grant) = changed.chain(support.iter().map(|(path, grant)| (path, *grant))).next().expect("a doubt");
        return unconfirmed(change, lab, (TESTS, &old), grant, path).await;
    }
    // What fails with the new tests too is reported by them, or comes from running in a copy.
    let failing: Vec<RepoPath> = old
        .findings()
        .iter()
        .filter_map(|failure| change.now_of(failure.path.as_ref()?).cloned())
        .collect::<BTreeSet<_>>()
        .into_iter()
        .collect();
    let control = lab.run(&change.now.tree, TESTS, Some(&failing[..]).filter(|files| !files.is_empty())).await;
    let fails_anyway = |failure: &&Finding| {
        control.findings().iter().any(|other| {
            other.test == failure.test
                && other.path.as_ref() == failure.path.as_ref().and_then(|path| change.now_of(path))
        })
    };
    // A test that is gone has been reported as that.
    let is_gone = |failure: &&Finding| {
        failure.test.is_some()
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
        let is_unloadable = failure.test.is_none() && failure.message.contains("Cannot find package");
        Some(Finding {
            details,
            severity: if is_unloadable { Severity::Warning } else { Severity::Error },
            ..weakening(grant, if grant == Grant::Config { "runner-loosened" } else { "test-changed" }, path, message)
        })
    };
    old.findings()
        .iter()
        .filter(|failure| !fails_anyway(failure) && !is_gone(failure))
        .filter_map(blame)
        .take(10)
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

/// Holds the runner's own list of tests against the base's, wherever it is shorter than the source promises.
async fn tests_that_no_longer_run(
    change: &Change,
    lab: &dyn Lab,
    ran: Option<&[TestRun]>,
    settings: Option<&RepoPath>,
) -> Vec<Finding> {
    let names_tests = change.then.project().steps(CheckName::Tests).any(|planned| planned.step.tool.names_its_tests());
    let is_partial = ran.is_none() || change.site.options.shard.is_some();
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
        Some(lab.run(&change.now.tree, TESTS, None).await)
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
    let short: Vec<_> = tokio::task::block_in_place(|| candidates.par_iter().filter_map(shortfall).collect());
    if short.is_empty() {
        return Vec::new();
    }
    let before =
        lab.run(&change.then.tree, TESTS, Some(&short.iter().map(|(then, ..)| then.clone()).collect::<Vec<_>>())).await;
    let mut findings = Vec::new();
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
