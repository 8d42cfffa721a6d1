//! Automatic fixes, written and tracked like the model's own edits.

use forge_gate::FixTarget;
use forge_hashline::{Tag, header};
use forge_seam::{Fix, RepoPath};

use super::Toolbox;

impl FixTarget for Toolbox {
    fn may_fix(&self, path: &RepoPath) -> bool {
        self.tracker.changed_paths().any(|changed| changed == path) && self.resolve(path.as_str()).as_ref() == Ok(path)
    }

    fn put(&mut self, path: &RepoPath, before: &[u8], after: &[u8]) -> bool {
        self.tracker.write(path, Some(before), Some(after)).is_ok()
    }
}

/// The model has not seen the new lines, so an edit by the old hash still works, by following its lines.
pub fn describe_fix(fix: &Fix) -> String {
    let file = header(fix.path.as_str(), &Tag::of(&fix.content));
    format!("forge fixed {file} ({}), so its line numbers may have moved.\n", fix.done.join(", "))
}
