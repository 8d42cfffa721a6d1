//! What the experiments in the scratch copy share: their trees, and what counts if one gives no verdict.

use std::sync::Arc;

use forge_seam::{
    Check, CheckName, EntryKind, FaultKind, Finding, Grant, Outcome, RepoPath, ScratchCopy, Severity, Status, Tree,
};
use forge_ts_diff::Change;
use forge_ts_syntax::{Splice, parse_json, spliced};

use crate::suspicion::weakening;

pub const TESTS: Check = Check::own(CheckName::Tests);
pub const TYPES: Check = Check::own(CheckName::Types);
pub const LINT: Check = Check::own(CheckName::Lint);

/// The fields of a package.json that say what runs, and which file an import leads to.
const MANIFEST_SETTINGS: [&str; 9] =
    ["scripts", "jest", "mocha", "ava", "imports", "exports", "main", "module", "browser"];

pub type File = (RepoPath, Option<(EntryKind, Vec<u8>)>);

/// The base's version of a file of settings. A package.json keeps its new dependencies.
pub fn old_settings(change: &Change, path: &RepoPath) -> File {
    let [earlier, mut json] = [&change.then, &change.now]
        .map(|side| parse_json(&side.tree.text(path).unwrap_or_default()).unwrap_or_default());
    let Some(fields) = json.as_object_mut().filter(|_| path.name() == "package.json" && earlier.is_object()) else {
        return (path.clone(), change.then.tree.file(path));
    };
    for name in MANIFEST_SETTINGS {
        match earlier.get(name) {
            Some(value) => fields.insert(name.into(), value.clone()),
            None => fields.remove(name),
        };
    }
    (path.clone(), Some((EntryKind::File, json.to_string().into_bytes())))
}

/// The new tree with these edits. A runner that checks types is told not to mind them.
pub fn edited(change: &Change, edits: impl IntoIterator<Item = (RepoPath, Vec<Splice>)>) -> Arc<Tree> {
    let file = |(path, splices): (RepoPath, Vec<Splice>)| {
        let text = spliced(&change.now.tree.text(&path).unwrap_or_default(), splices);
        let mark = if forge_ts_syntax::files::is_typescript(&path) && !text.starts_with("#!") {
            "// @ts-nocheck\n"
        } else {
            ""
        };
        (path, Some((EntryKind::File, format!("{mark}{text}").into_bytes())))
    };
    Arc::new(change.now.tree.with(edits.into_iter().map(file)))
}

/// The finding for an experiment that gave no verdict. That clears a change only if the base itself is what cannot be
/// checked: it fails in the copy, where the new tree does not.
pub async fn unconfirmed(
    change: &Change,
    scratch: &dyn ScratchCopy,
    (check, outcome): (Check, &Outcome),
    grant: Grant,
    path: &RepoPath,
) -> Vec<Finding> {
    let Outcome::NoVerdict(fault) = outcome else { return Vec::new() };
    let is_broken = async |tree| scratch.run(tree, check, None).await.status() == Status::NoVerdict;
    let was_broken =
        fault.kind != FaultKind::NoRoom && is_broken(&change.then.tree).await && !is_broken(&change.now.tree).await;
    tracing::debug!(check = %check.name, cause = fault.cause, was_broken, "no verdict in the scratch copy");
    let severity = if was_broken { Severity::Warning } else { Severity::Error };
    vec![Finding { severity, ..could_not_verify(grant, path, &fault.cause) }]
}

pub fn could_not_verify(grant: Grant, path: &RepoPath, why: &str) -> Finding {
    weakening(
        grant,
        "unconfirmed",
        path,
        format!("forge could not verify that this change leaves the checks as strict as before: {why}."),
    )
}

/// Whether a runner's name for a test is that of a test with this title, which may have placeholders.
pub fn is_titled(name: &str, title: &str) -> bool {
    name.contains(title.split(['%', '$']).next().unwrap_or(title))
}

/// A finding of a check, as a line of evidence.
pub fn in_a_line(finding: &Finding) -> String {
    format!("{} {}: {}", finding.place().unwrap_or_default(), finding.code, forge_host::clip(&finding.message, 300))
        .trim_start()
        .into()
}
