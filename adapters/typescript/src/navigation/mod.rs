//! Code by its symbols: `navigate`, `rename`, `move` and the repo map.

mod checker;
mod declarations;
mod locate;
mod look;
mod map;
mod move_file;
mod move_symbol;
mod rename;

use forge_seam::{Refactoring, RepoPath, Rewrite, VisibleFiles};
use rayon::prelude::*;

pub use checker::Checker;
pub use declarations::top_level_names;
pub use look::look;
pub use map::map;

const BOM: &str = "\u{feff}";

pub async fn refactor(checker: &Checker<'_>, refactoring: &Refactoring) -> Result<Rewrite, String> {
    let Checker { site, sight, .. } = checker;
    let draft = match refactoring {
        Refactoring::Rename { symbol, to } => rename::rename(checker, symbol, to).await,
        Refactoring::Move { from, to, symbol: None } => move_file::move_files(site, sight, from, to),
        Refactoring::Move { from, to, symbol: Some(name) } => {
            move_symbol::move_symbol(site, sight, name, from, to).await
        }
    };
    Ok(draft?.rewrite)
}

/// A rewrite that is being put together.
pub struct Draft<'a> {
    sight: &'a VisibleFiles,
    rewrite: Rewrite,
}

impl<'a> Draft<'a> {
    fn new(sight: &'a VisibleFiles) -> Self {
        Self { sight, rewrite: Rewrite::default() }
    }

    fn bytes(&self, path: &RepoPath) -> Option<Vec<u8>> {
        self.rewrite.files.get(path).cloned().unwrap_or_else(|| self.sight.tree.raw(path))
    }

    fn text(&self, path: &RepoPath) -> Option<String> {
        Some(String::from_utf8(self.bytes(path)?).ok()?.trim_start_matches(BOM).into())
    }

    /// Gives a file a new text, and keeps its BOM.
    fn put(&mut self, path: &RepoPath, text: String) -> Result<(), String> {
        let before = self.bytes(path).unwrap_or_default();
        let old = String::from_utf8_lossy(&before);
        let new = format!("{}{text}", if old.starts_with(BOM) { BOM } else { "" });
        if new != old && old.as_bytes() != before {
            return Err(format!("{path} is not in UTF-8, so rewriting it would damage it"));
        }
        self.rewrite.files.extend((new != old).then(|| (path.clone(), Some(new.into_bytes()))));
        Ok(())
    }

    fn relocate(&mut self, old: &RepoPath, new: &RepoPath) {
        self.rewrite.files.extend([(new.clone(), self.bytes(old)), (old.clone(), None)]);
    }

    /// Names the files, of any kind, in which a line still has `what`.
    fn note_leftovers(&mut self, what: &str, has_it: impl Fn(&str) -> bool + Sync) {
        const MOST_NAMED: usize = 8;
        let paths: Vec<&RepoPath> = self.sight.paths().filter(|path| !path.is_lockfile()).collect();
        let first_line = |path: &RepoPath| Some(format!("{path}:{}", self.text(path)?.lines().position(&has_it)? + 1));
        let left: Vec<String> = paths.into_par_iter().filter_map(first_line).collect();
        let more = if left.len() > MOST_NAMED {
            format!(" and {} more files", left.len() - MOST_NAMED)
        } else {
            String::new()
        };
        if !left.is_empty() {
            let named = left[..left.len().min(MOST_NAMED)].join(", ");
            self.rewrite.remark = format!("{what} still occurs in {named}{more}.");
        }
    }
}
