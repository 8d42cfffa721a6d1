//! Files that a program is not to change. If it does, they are put back.

use std::io;
use std::path::Path;

use forge_sandbox::{Earlier, Journal, JournalEntry};
use forge_seam::{Digest, Layout, RepoPath};
use tempfile::TempDir;

use crate::scan::{entry_of, kind_of, read_entry};
use crate::{copy, scratch};

/// Dropping it puts the files back too, so a program that is cut short leaves no change.
pub struct Preserved {
    pub(crate) journal: Journal,
    is_preserved: Box<dyn Fn(&RepoPath) -> bool + Send + Sync>,
    _folder: TempDir,
}

impl Preserved {
    pub fn new(
        root: &Path,
        layout: &Layout,
        is_preserved: impl Fn(&RepoPath) -> bool + Send + Sync + 'static,
    ) -> io::Result<Self> {
        let folder = TempDir::new_in(scratch::folder()?)?;
        let journal = crate::sandbox::journal_of(root, layout, folder.path().join("journal"));
        Ok(Self { journal, is_preserved: Box::new(is_preserved), _folder: folder })
    }

    /// Gives the files that had changed.
    pub fn restore(&self) -> io::Result<Vec<RepoPath>> {
        let (mut restored, root) = (Vec::new(), &self.journal.root);
        let Some(taken) = self.journal.take()? else { return Ok(restored) };
        for JournalEntry { path, earlier } in &taken.entries {
            let (Some(path), Earlier::Kept(kept)) = (RepoPath::new(path).filter(&self.is_preserved), earlier) else {
                continue;
            };
            let about = kept.symlink_metadata()?;
            let (file, content) = (path.on_disk(root), read_entry(kept, kind_of(&about))?);
            let present = file.symlink_metadata().ok().filter(|found| found.is_file() || found.is_symlink());
            if present.and_then(|found| read_entry(&file, kind_of(&found)).ok()).as_ref() != Some(&content) {
                copy::lay(root, &path, &entry_of(&about, Digest::of(&content)), &content)?;
                restored.push(path);
            }
        }
        taken.discard().map(|()| restored)
    }
}

impl Drop for Preserved {
    fn drop(&mut self) {
        self.restore().inspect_err(|error| tracing::warn!(%error, "cannot put files back")).ok();
    }
}
