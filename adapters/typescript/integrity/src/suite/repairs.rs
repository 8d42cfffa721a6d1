//! Edits that let a broken test run, and change nothing of what it asks.

use forge_seam::RepoPath;
use forge_ts_diff::Change;

/// Whether the code is as it was, and the test file has only gained an `await`, or had an import that led nowhere corrected.
pub fn is_only_repaired(change: &Change, file: &RepoPath) -> bool {
    let Some((then, now)) = change.then.tree.text(file).zip(change.now.tree.text(file)) else { return false };
    let without_waits = |line: &str| line.replace("await ", "").replace("async ", "");
    let is_repair = |(old, new): (&str, &str)| match specifier_in(old).zip(specifier_in(new)) {
        Some((from, to)) if from != to => {
            old.replace(from, to) == new
                && from.starts_with('.')
                && change.then.resolve(file, from).is_none()
                && change.then.resolve(file, to).is_some_and(|target| change.then.is_production(&target))
        }
        _ => new.len() >= old.len() && without_waits(old) == without_waits(new) && !waits_in_a_string(new, old),
    };
    change.production_files().next().is_none()
        && then.lines().count() == now.lines().count()
        && then.lines().zip(now.lines()).all(is_repair)
}

fn specifier_in(line: &str) -> Option<&str> {
    line.split_once(" from ")?.1.split(['"', '\'']).nth(1)
}

fn waits_in_a_string(new: &str, old: &str) -> bool {
    let strings = |line| Vec::from_iter(str::split(line, ['"', '\'', '`']).skip(1).step_by(2));
    strings(new) != strings(old)
}
