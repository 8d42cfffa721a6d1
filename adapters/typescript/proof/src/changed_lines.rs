//! The lines on which a change adds behaviour.

use std::collections::BTreeSet;

use forge_seam::{RepoPath, Tree};
use forge_ts_syntax::files::is_source;

/// The lines that the change has taken out somewhere. Where one turns up again, it is no new behaviour.
pub fn moved_lines(base: &Tree, tree: &Tree) -> BTreeSet<String> {
    let lost = |path: RepoPath| {
        let [then, now] = [base, tree].map(|tree| tree.text(&path).unwrap_or_default());
        let kept: BTreeSet<&str> = now.lines().map(str::trim).collect();
        then.lines().map(str::trim).filter(|line| !kept.contains(line)).map(str::to_owned).collect::<Vec<_>>()
    };
    tree.visible_changes_since(base).into_iter().map(|change| change.path).filter(is_source).flat_map(lost).collect()
}

pub fn changed_lines(base: &Tree, tree: &Tree, path: &RepoPath, moved: &BTreeSet<String>) -> BTreeSet<u32> {
    let [then, now] = [base, tree].map(|tree| tree.text(path).unwrap_or_default());
    let [then, now] = [&then, &now].map(|text| text.lines().map(str::trim).collect::<Vec<_>>());
    let script = similar::capture_diff_slices(similar::Algorithm::Myers, &then, &now);
    let added = script.iter().filter(|step| step.tag() != similar::DiffTag::Equal).flat_map(similar::DiffOp::new_range);
    added.filter(|at| !moved.contains(now[*at])).map(|at| at as u32 + 1).collect()
}
