//! A rewrite of several files, while it is being put together.

use forge_seam::{RepoPath, Rewrite, VisibleFiles};
use rayon::prelude::*;

const BOM: &str = "\u{feff}";

pub struct Draft<'a> {
    visible: &'a VisibleFiles,
    pub rewrite: Rewrite,
}

impl<'a> Draft<'a> {
    pub fn new(visible: &'a VisibleFiles) -> Self {
        Self { visible, rewrite: Rewrite::default() }
    }

    fn bytes(&self, path: &RepoPath) -> Option<Vec<u8>> {
        self.rewrite.files.get(path).cloned().unwrap_or_else(|| self.visible.tree.raw(path))
    }

    pub fn text(&self, path: &RepoPath) -> Option<String> {
        Some(String::from_utf8(self.bytes(path)?).ok()?.trim_start_matches(BOM).into())
    }

    /// Gives a file a new text, and keeps its BOM.
    pub fn put(&mut self, path: &RepoPath, text: String) -> Result<(), String> {
        let before = self.bytes(path).unwrap_or_default();
        let old = String::from_utf8_lossy(&before);
        let new = format!("{}{text}", if old.starts_with(BOM) { BOM } else { "" });
        if new != old && old.as_bytes() != before {
            return Err(format!("{path} is not in UTF-8, so rewriting it would damage it"));
        }
        self.rewrite.files.extend((new != old).then(|| (path.clone(), Some(new.into_bytes()))));
        Ok(())
    }

    pub fn relocate(&mut self, old: &RepoPath, new: &RepoPath) {
        self.rewrite.files.extend([(new.clone(), self.bytes(old)), (old.clone(), None)]);
    }

    /// Names the files, of any kind, in which a line still has `what`.
    pub fn note_leftovers(&mut self, what: &str, has_it: impl Fn(&str) -> bool + Sync) {
        const MOST_NAMED: usize = 8;
        let paths: Vec<&RepoPath> = self.visible.paths().filter(|path| !path.is_lockfile()).collect();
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
