//! The `read` tool.

use std::fs;

use forge_hashline::{Document, numbered};
use forge_host::is_binary;
use forge_seam::RepoPath;

use super::{ReadTools, Seen, ToolOutput};

/// About 4,000 tokens.
pub const VIEW_BUDGET: usize = 16_000;
const LISTING_BUDGET: usize = 3000;
const LARGEST_FILE: u64 = 16 << 20;

impl ReadTools {
    pub(crate) fn lines_around(&self, path: &RepoPath, line: u32) -> Option<String> {
        let (bytes, line) = (self.content(&self.resolve(path.as_str()).ok()?).ok()??, line as usize);
        Some(numbered(&Document::new(&bytes), line.saturating_sub(6)..line + 4, self.budget / 4).0)
    }

    pub(super) fn read(&self, asked: &str, start: Option<usize>, end: Option<usize>, seen: &mut Seen) -> ToolOutput {
        let path = self.resolve(asked)?;
        let workspace = self.workspace();
        if path.on_disk(workspace.root()).is_dir() {
            return Ok(workspace.outline(&path, LISTING_BUDGET));
        }
        let bytes = self.existing(&path)?;
        let total = Document::new(&bytes).len();
        let lines = start.unwrap_or(1).saturating_sub(1)..end.filter(|end| *end > 0).unwrap_or(total).min(total);
        if lines.is_empty() && total > 0 {
            return Err(format!("{path} has lines 1 to {total}, and none of them lies between `start` and `end`"));
        }
        let (view, last) = seen.show(&path, &bytes, std::slice::from_ref(&lines), self.budget, None);
        Ok(match total {
            0 => format!("{view}\n(empty)"),
            _ if last < lines.end => {
                format!("{view}\n(cut here; {total} lines in all. Read on with start={}, or search)", last + 1)
            }
            _ if last < total => format!("{view}\n({total} lines in all)"),
            _ => view,
        })
    }

    /// The content of a text file, or `None` if there is no file.
    pub(crate) fn content(&self, path: &RepoPath) -> Result<Option<Vec<u8>>, String> {
        let on_disk = path.on_disk(self.workspace().root());
        let Ok(metadata) = fs::metadata(&on_disk) else { return Ok(None) };
        if !metadata.is_file() {
            return Err(format!("{path} is not a regular file"));
        }
        if metadata.len() > LARGEST_FILE {
            return Err(format!("{path} is over the limit of {} MB for reading and editing", LARGEST_FILE >> 20));
        }
        let bytes = fs::read(&on_disk).map_err(|error| format!("cannot read {path}: {error}"))?;
        if is_binary(&bytes) { Err(format!("{path} is binary, or is text in UTF-16")) } else { Ok(Some(bytes)) }
    }

    pub(crate) fn existing(&self, path: &RepoPath) -> Result<Vec<u8>, String> {
        self.content(path)?.ok_or_else(|| self.not_found(path))
    }

    pub(crate) fn not_found(&self, path: &RepoPath) -> String {
        let stem = |path: &RepoPath| path.name().rsplit_once('.').map_or(path.name(), |(stem, _)| stem).to_lowercase();
        let mut alike: Vec<&RepoPath> =
            self.tree.paths().filter(|other| stem(other) == stem(path) && *other != path).collect();
        alike.sort_by_key(|other| {
            std::cmp::Reverse(other.parts().filter(|part| path.parts().any(|own| own == *part)).count())
        });
        let names: Vec<&str> = alike.iter().take(4).map(|other| other.as_str()).collect();
        let hint = if names.is_empty() { String::new() } else { format!(". Did you mean {}?", names.join(" or ")) };
        format!("{path} does not exist{hint}")
    }
}
