//! A change as reviewers see it: numbered, and in parts that fit a context.

use std::collections::{BTreeMap, BTreeSet};

use forge_agent::ReadTools;
use forge_host::{clip, is_binary};
use forge_seam::{RepoPath, Tree};
use similar::{ChangeTag, TextDiff};

const LONGEST_LINE: usize = 400;

#[derive(Default)]
pub struct Diff {
    pub parts: Vec<String>,
    /// The lines that were added, and those before which some were removed.
    pub changed: BTreeMap<RepoPath, BTreeSet<u32>>,
}

impl Diff {
    /// Secret and binary files and lockfiles are left out.
    pub fn between(base: &Tree, read_tools: &ReadTools, part_size: usize) -> Self {
        let mut diff = Self::default();
        for path in read_tools.tree.visible_changes_since(base).into_iter().map(|change| change.path) {
            let sides = [base, &read_tools.tree].map(|tree| tree.read(&path).unwrap_or_default());
            if read_tools.is_hidden(&path) || path.is_lockfile() || sides.iter().any(|bytes| is_binary(bytes)) {
                continue;
            }
            let [old, new] = sides.map(|bytes| String::from_utf8_lossy(&bytes).replace("\r\n", "\n"));
            let (script, mut is_headed) =
                (TextDiff::configure().timeout(std::time::Duration::from_secs(2)).diff_lines(&old, &new), false);
            for hunk in script.grouped_ops(4) {
                let mut number = hunk[0].new_range().start as u32 + 1;
                for change in hunk.iter().flat_map(|step| script.iter_changes(step)) {
                    if diff.parts.last().is_none_or(|part| part.len() > part_size) {
                        diff.parts.push(String::new());
                        is_headed = false;
                    }
                    let head =
                        if std::mem::replace(&mut is_headed, true) { String::new() } else { format!("\n## {path}\n") };
                    let line =
                        format!("{head}{number} {}{}\n", change.tag(), clip(change.value().trim_end(), LONGEST_LINE));
                    diff.parts.last_mut().into_iter().for_each(|part| *part += &line);
                    diff.changed
                        .entry(path.clone())
                        .or_default()
                        .extend((change.tag() != ChangeTag::Equal).then_some(number));
                    number += u32::from(change.tag() != ChangeTag::Delete);
                }
            }
        }
        diff
    }
}
