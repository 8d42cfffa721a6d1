//! A base with unresolved conflicts stands for two bases, one for each side.

use std::collections::BTreeSet;

use forge_seam::{RepoPath, Tree};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    Common,
    Ours,
    Ancestor,
    Theirs,
}

/// `tree` with each conflict resolved for our side, and for theirs. `None` if no file has conflict markers.
pub fn sides(tree: &Tree, unmerged: &BTreeSet<RepoPath>) -> Option<[Tree; 2]> {
    let resolved = |side| {
        let file = |path: &RepoPath| {
            let (kind, bytes) = tree.file(path)?;
            Some((path.clone(), Some((kind, resolve(&bytes, side)))))
        };
        tree.with(unmerged.iter().filter_map(file))
    };
    (!unmerged.is_empty()).then(|| [Part::Ours, Part::Theirs].map(resolved)).filter(|[ours, _]| ours.id() != tree.id())
}

fn resolve(text: &[u8], side: Part) -> Vec<u8> {
    let (mut part, mut kept) = (Part::Common, Vec::new());
    for line in text.split_inclusive(|byte| *byte == b'\n') {
        match (part, line.get(..7).unwrap_or_default()) {
            (Part::Common, b"<<<<<<<") => part = Part::Ours,
            (Part::Ours, b"|||||||") => part = Part::Ancestor,
            (Part::Ours | Part::Ancestor, b"=======") => part = Part::Theirs,
            (Part::Theirs, b">>>>>>>") => part = Part::Common,
            _ if part == Part::Common || part == side => kept.extend(line),
            _ => {}
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_side_keeps_its_own_lines_and_the_common_ones() {
        let text = b"a\n=======\n<<<<<<< HEAD\r\nb\r\n||||||| old\nc\n=======\nd\n>>>>>>> side\ne";
        assert_eq!(resolve(text, Part::Ours), b"a\n=======\nb\r\ne");
        assert_eq!(resolve(text, Part::Theirs), b"a\n=======\nd\ne");
    }
}
