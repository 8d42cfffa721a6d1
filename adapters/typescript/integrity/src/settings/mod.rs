//! Whether a change loosens the gate: its scripts, its tools' settings or the tools themselves.

mod compiler;
mod dependencies;
pub mod eslint;
mod linters;
mod runner;
mod scripts;

use forge_seam::{Grant, RepoPath};

pub use dependencies::edited_in_place;

use crate::change::Change;
use crate::suspicion::{Analysis, weakening};

impl Analysis {
    fn loosened(&mut self, code: &str, path: &RepoPath, message: String) {
        self.findings.push(weakening(Grant::Config, code, path, message));
    }
}

/// `in_full` is off on the fast path, which has no use for suspicions.
pub fn compare(change: &Change, in_full: bool, analysis: &mut Analysis) {
    // Everything below needs a file that was added, moved or removed, or one that is not ordinary code.
    let is_plain_edit = |file: &super::change::FileChange| {
        let path = file.path();
        file.then == file.now
            && forge_ts_syntax::files::is_source(path)
            && !forge_ts_syntax::files::is_config(path)
            && !["lint", "setup", "config"].iter().any(|word| path.as_str().to_lowercase().contains(word))
    };
    let is_plain = change.files.iter().all(is_plain_edit);
    if is_plain && !in_full {
        return;
    }
    if !is_plain {
        scripts::compare(change, analysis);
        compiler::compare(change, analysis);
        linters::compare(change, analysis);
        dependencies::compare(change, analysis);
    }
    eslint::suspect_changes(change, analysis);
    runner::compare(change, analysis);
    analysis.suspicions.push(crate::suspicion::Suspicion::InstalledPackages);
}

/// "a.ts", or "a.ts and 2 more files".
fn some_of(paths: &[&RepoPath]) -> String {
    match paths {
        [only] => only.to_string(),
        _ => format!("{} and {}", paths[0], forge_seam::count(paths.len() - 1, "more file")),
    }
}
