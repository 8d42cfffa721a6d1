//! What an adapter knows about the code by its symbols: where things are, how to rename or move them, and what matters.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::Arc;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};

use crate::{RepoPath, Tree};

/// The files on disk, less those that may not be shown.
#[derive(Clone)]
pub struct VisibleFiles {
    pub tree: Arc<Tree>,
    pub is_hidden: Arc<dyn Fn(&RepoPath) -> bool + Send + Sync>,
}

impl VisibleFiles {
    pub fn paths(&self) -> impl Iterator<Item = &RepoPath> {
        self.tree.paths().filter(|path| !(self.is_hidden)(path))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Aspect {
    Definition,
    References,
    Callers,
    Type,
    Outline,
    #[default]
    Source,
}

/// A name, perhaps with its owner as in `Cart.add`, and perhaps a file that declares or uses it.
#[derive(Clone, Debug)]
pub struct Symbol {
    pub name: String,
    pub path: Option<RepoPath>,
}

#[derive(Default)]
pub struct Lookup {
    /// What is not lines of the repo's own files, such as a type or a dependency's declaration.
    pub text: String,
    pub places: Vec<Location>,
}

pub struct Location {
    pub path: RepoPath,
    /// Counted from 1.
    pub lines: RangeInclusive<u32>,
    /// The name of the function that it is in, where that was asked.
    pub within: Option<String>,
}

pub enum Refactoring {
    Rename {
        symbol: Symbol,
        to: String,
    },
    /// A file or a folder, or one symbol of a file.
    Move {
        from: RepoPath,
        to: RepoPath,
        symbol: Option<String>,
    },
}

#[derive(Default)]
pub struct Rewrite {
    /// `None` deletes a file.
    pub files: BTreeMap<RepoPath, Option<Vec<u8>>>,
    /// What may be left to do by hand.
    pub remark: String,
}

/// What a map is for.
#[derive(Default)]
pub struct Focus {
    pub task: String,
    /// The files in play.
    pub files: Vec<RepoPath>,
    /// The latest commits first: each one's subject and files.
    pub history: Vec<(String, Vec<RepoPath>)>,
}

#[derive(Serialize)]
pub struct MapEntry {
    pub path: RepoPath,
    /// The most telling first.
    pub signatures: Vec<String>,
}

impl std::fmt::Display for MapEntry {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        writeln!(f, "{}", self.path)?;
        self.signatures.iter().try_for_each(|signature| writeln!(f, "  {signature}"))
    }
}

/// Errors are worded for a model. Nothing here changes a file.
#[async_trait]
pub trait Navigator: Send + Sync {
    async fn look(&self, files: &VisibleFiles, symbol: &Symbol, aspect: Aspect) -> Result<Lookup, String>;

    async fn refactor(&self, files: &VisibleFiles, refactoring: &Refactoring) -> Result<Rewrite, String>;

    /// The `most` files that matter most, in that order.
    async fn map(&self, files: &VisibleFiles, focus: Focus, most: usize) -> Vec<MapEntry>;
}
