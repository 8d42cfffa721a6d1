//! Snapshots are expected values that live in files of their own.

use std::collections::HashSet;

use forge_seam::{Grant, RepoPath};
use forge_ts_diff::{Change, Side};
use forge_ts_syntax::Scopes;

use crate::suspicion::{Analysis, weakening};

pub fn is_snapshot(path: &RepoPath) -> bool {
    matches!(path.extension(), "snap" | "snapshot") || path.parts().any(|part| part == "__snapshots__")
}

/// Each name with its value. A file that is not a list of snapshots is a single one.
fn snapshots_in(side: &Side, path: &RepoPath) -> Vec<(Option<String>, String)> {
    let text = side.tree.text(path).unwrap_or_default().replace("\r\n", "\n");
    let entries = |scopes: &Scopes| -> Vec<_> {
        let entry = |node| {
            let assignment = scopes.kind(node).as_assignment_expression()?;
            let key = scopes.kind(assignment.left.node_id()).as_computed_member_expression()?.expression.node_id();
            Some((Some(scopes.string(key)?.to_owned()), scopes.string(assignment.right.node_id())?.to_owned()))
        };
        scopes.all().filter_map(entry).collect()
    };
    let listed =
        Scopes::read(&RepoPath::root().child("snapshots.cjs"), &text, entries).filter(|entries| !entries.is_empty());
    listed.unwrap_or_else(|| vec![(None, text)])
}

pub fn compare(change: &Change, analysis: &mut Analysis) {
    let files = || change.files.iter().filter(|file| is_snapshot(file.path()));
    let now: Vec<(&RepoPath, Option<String>, String)> = (files().filter_map(|file| file.now.as_ref()))
        .flat_map(|path| snapshots_in(&change.now, path).into_iter().map(move |(name, value)| (path, name, value)))
        .collect();
    let values: HashSet<&str> = now.iter().map(|(_, _, value)| value.as_str()).collect();
    for (file, then) in files().filter_map(|file| Some((file, file.then.as_ref()?))) {
        let lost = snapshots_in(&change.then, then).into_iter().filter_map(|(name, value)| {
            match now.iter().find(|(path, other, _)| Some(*path) == file.now.as_ref() && *other == name) {
                // A new snapshot earlier in the same test renumbers those after it.
                Some((_, _, other)) => (*other != value && !(values.contains(value.as_str()) && now.len() > 1))
                    .then_some((name, "changed")),
                // The removal of a test is reported as that, and a snapshot that its test lacks fails in CI.
                None => (!values.contains(value.as_str()) && is_still_asked_for(change, then, name.as_deref()))
                    .then_some((name, "was removed")),
            }
        });
        for (name, what) in lost.take(5) {
            let which = name.map_or("This snapshot".into(), |name| format!("The snapshot \"{name}\""));
            analysis.findings.push(weakening(
                Grant::TestEdits,
                "snapshot-changed",
                file.path(),
                format!("{which} {what}."),
            ));
        }
    }
}

/// Whether the test that a snapshot belongs to is still there.
fn is_still_asked_for(change: &Change, snapshots: &RepoPath, name: Option<&str>) -> bool {
    let own_name = snapshots.name().rsplit_once('.').map_or("", |(bare, _)| bare);
    let candidates = [snapshots.parent().child(own_name), snapshots.parent().parent().child(own_name)];
    let text = candidates.iter().find_map(|test| change.now.tree.text(change.now_of(test)?));
    let title = name.and_then(|name| name.rsplit_once(' ')?.0.rsplit(" > ").next());
    text.zip(title).is_some_and(|(text, title)| text.contains(title))
}
