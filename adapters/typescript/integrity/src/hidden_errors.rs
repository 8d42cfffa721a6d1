//! Asking the compiler whether a new cast or declaration hides an error.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use forge_host::in_place;
use forge_seam::{EntryKind, Finding, Grant, RepoPath, ScratchCopy, Status, not_in};
use forge_ts_diff::Change;
use forge_ts_syntax::files::is_source;
use oxc::span::Span;
use tracing::instrument;

use crate::experiment::{TYPES, in_a_line, unconfirmed};

#[instrument(name = "ambient_declaration", level = "debug", skip_all, fields(declared = name))]
pub async fn hidden_by_declaring(
    change: &Change,
    scratch: &dyn ScratchCopy,
    name: &str,
    finding: Finding,
) -> Option<Finding> {
    // Only code that already used the name can have had an error about it.
    let uses_it =
        |path: &&RepoPath| is_source(path) && change.then.tree.text(path).is_some_and(|text| text.contains(name));
    in_place(|| change.then.tree.paths().find(uses_it))?;
    let before = scratch.run(&change.then.tree, TYPES, None).await;
    if let Some(path) = finding.path.as_ref().filter(|_| before.status() == Status::NoVerdict) {
        return unconfirmed(change, scratch, (TYPES, &before), Grant::Suppressions, path).await.pop();
    }
    let mentions = [format!("'{name}'"), format!("/{name}'"), format!("/{name}.js'")];
    let hidden =
        before.findings().iter().find(|error| mentions.iter().any(|mention| error.message.contains(mention)))?;
    Some(Finding { details: vec![in_a_line(hidden)], ..finding })
}

#[instrument(name = "casts", level = "debug", skip_all, fields(casts = casts.len()))]
pub async fn casts_that_hide(
    change: &Change,
    scratch: &dyn ScratchCopy,
    casts: Vec<(Span, u32, Finding)>,
) -> Vec<Finding> {
    let mut texts: BTreeMap<RepoPath, String> = BTreeMap::new();
    for (blank, path) in casts.iter().filter_map(|(blank, _, finding)| Some((blank, finding.path.as_ref()?))) {
        let text =
            texts.entry(path.clone()).or_insert_with(|| in_place(|| change.now.tree.text(path)).unwrap_or_default());
        let spaces: String =
            blank.source_text(text).bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }).collect();
        text.replace_range(blank.start as usize..blank.end as usize, &spaces);
    }
    let files: Vec<RepoPath> = texts.keys().cloned().collect();
    let without = Arc::new(
        change.now.tree.with(texts.into_iter().map(|(path, text)| (path, Some((EntryKind::File, text.into_bytes()))))),
    );
    let uncast = if files.is_empty() { return Vec::new() } else { scratch.run(&without, TYPES, Some(&files)).await };
    if uncast.status() != Status::Failed {
        return unconfirmed(change, scratch, (TYPES, &uncast), Grant::Suppressions, &files[0]).await;
    }
    let with = scratch.run(&change.now.tree, TYPES, Some(&files)).await;
    let mut hiding: BTreeMap<usize, &Finding> = BTreeMap::new();
    // A type that only the cast used is now unused, and that is no error of substance.
    for error in not_in(uncast.findings(), with.findings())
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
            .for_each(|(_, index)| _ = hiding.entry(index).or_insert(error));
    }
    let explained = |(index, error): (usize, &Finding)| Finding {
        details: vec![format!("Without it: {} {}", error.code, forge_host::clip(&error.message, 300))],
        ..casts[index].2.clone()
    };
    hiding.into_iter().map(explained).collect()
}

/// Code that follows a habit of the project is no longer excused where it takes the place of a line that had an error.
#[instrument(name = "habits", level = "debug", skip_all)]
pub async fn revoke_habits(change: &Change, scratch: &dyn ScratchCopy, findings: &mut Vec<Finding>) {
    let edited =
        |finding: &Finding| finding.path.clone().filter(|path| finding.customary && change.then.tree.contains(path));
    let files = Vec::from_iter(findings.iter().filter_map(edited).collect::<BTreeSet<_>>());
    // The base is checked against the packages that are installed now.
    if files.is_empty() || change.files.iter().any(|file| file.path().is_lockfile()) {
        return;
    }
    let before = scratch.run(&change.then.tree, TYPES, Some(&files)).await;
    for error in before.findings().iter().filter(|error| error.is_error()) {
        let Some((path, line)) = error.path.as_ref().zip(error.line) else { continue };
        let [then, now] = [&change.then, &change.now].map(|side| side.tree.text(path).unwrap_or_default());
        let is_rewritten = then.lines().nth(line as usize - 1).is_some_and(|text| !now.contains(text.trim()));
        for finding in findings.iter_mut().filter(|finding| is_rewritten && edited(finding).as_ref() == Some(path)) {
            finding.customary = false;
            finding.details.push(format!("The base had: {}", in_a_line(error)));
        }
    }
    findings.extend(unconfirmed(change, scratch, (TYPES, &before), Grant::Suppressions, &files[0]).await);
}
