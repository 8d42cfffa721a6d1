//! Settling doubts by experiment.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use forge_seam::{
    Check, CheckName, EntryKind, Finding, Grant, Outcome, RepoPath, ScratchCopy, Severity, Status, TestRun, not_in,
};
use oxc::span::Span;

use super::change::Change;
use super::old_tests::{old_tests_on_new_code, tests_that_no_longer_run};
use super::{settings, weakening};
use crate::files::is_source;

pub const TESTS: Check = Check::own(CheckName::Tests);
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
    lab: &dyn ScratchCopy,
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
    lab: &dyn ScratchCopy,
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

async fn hidden_by_declaring(change: &Change, lab: &dyn ScratchCopy, name: &str, finding: Finding) -> Option<Finding> {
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

async fn casts_that_hide(change: &Change, lab: &dyn ScratchCopy, casts: Vec<(Span, u32, Finding)>) -> Vec<Finding> {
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
