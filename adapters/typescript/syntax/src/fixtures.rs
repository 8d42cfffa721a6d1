//! Paths and trees for the unit tests of the adapter's crates.

use forge_seam::{EntryKind, RepoPath, Tree};

pub fn path(text: &str) -> RepoPath {
    RepoPath::new(text).unwrap()
}

pub fn tree_of(files: &[(&str, &str)]) -> Tree {
    Tree::empty().with(files.iter().map(|(name, text)| (path(name), Some((EntryKind::File, text.as_bytes().to_vec())))))
}
