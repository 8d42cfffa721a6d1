//! Keeping a file's versions in the store, and putting them back.

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::time::SystemTime;

use forge_sandbox::{Earlier, JournalEntry};
use forge_seam::{Entry, RepoPath};
use rayon::prelude::*;

use super::Workspace;
use crate::scan::{entry_of, kind_of, read_entry};
use crate::store::{LARGEST_FILE, digest_of};
use crate::{Store, WriteError, copy, write};

/// A file that confined code has changed. The store has what it held before.
pub struct Written {
    pub path: RepoPath,
    pub before: Option<Entry>,
    pub after: Option<Entry>,
}

/// `None` unless there is a file or a link.
fn describe(file: &Path, digest: impl FnOnce(&Path) -> io::Result<forge_seam::Digest>) -> io::Result<Option<Entry>> {
    let about = fs::symlink_metadata(file).ok().filter(|found| found.is_file() || found.is_symlink());
    about.map(|about| Ok(entry_of(&about, digest(file)?))).transpose()
}

impl Workspace {
    fn required_store(&self) -> io::Result<&Store> {
        self.store.as_ref().ok_or(io::ErrorKind::Unsupported.into())
    }

    /// The file at `path` as it is now, whatever its size.
    pub fn describe(&self, path: &RepoPath) -> io::Result<Option<Entry>> {
        describe(&path.on_disk(&self.root), digest_of)
    }

    /// The bytes at `path`, or its link's target. A very large file reads as empty.
    pub fn read(&self, path: &RepoPath) -> Option<Vec<u8>> {
        let file = path.on_disk(&self.root);
        let about = file.symlink_metadata().ok().filter(|found| found.is_file() || found.is_symlink())?;
        let bytes = (about.len() <= LARGEST_FILE).then(|| read_entry(&file, kind_of(&about)).ok());
        Some(bytes.flatten().unwrap_or_default())
    }

    /// The same as `describe`, with the content put in the store for good.
    pub fn keep(&self, path: &RepoPath) -> io::Result<Option<Entry>> {
        let store = self.required_store()?;
        let entry = describe(&path.on_disk(&self.root), |file| store.put_file(file))?;
        entry.map(|entry| store.sync(&[entry.digest]).map(|()| entry)).transpose()
    }

    /// The files of a journal that are no longer what they were.
    pub fn written(&self, entries: &[JournalEntry]) -> io::Result<Vec<Written>> {
        let store = self.required_store()?;
        let compare = |JournalEntry { path, earlier }: &JournalEntry| {
            let Some(path) = RepoPath::new(path) else { return Ok(None) };
            // One that cannot be read is taken to be gone, so that undo still has the earlier one.
            let after = self.describe(&path).unwrap_or(None);
            let before = match earlier {
                Earlier::Nothing => None,
                Earlier::Kept(file) => match describe(file, digest_of)? {
                    Some(kept) if after.is_none_or(|after| !after.is_same(&kept) || after.mode != kept.mode) => {
                        describe(file, |file| store.put_file(file))?
                    }
                    _ => return Ok(None),
                },
            };
            io::Result::Ok(before.or(after).map(|_| Written { path, before, after }))
        };
        let mut written =
            entries.par_iter().filter_map(|entry| compare(entry).transpose()).collect::<io::Result<Vec<_>>>()?;
        let kept: Vec<_> = written.iter().filter_map(|file| Some(file.before?.digest)).collect();
        (!kept.is_empty()).then(|| store.sync(&kept)).transpose()?;

        let ignored = self.are_ignored(&Vec::from_iter(written.iter().map(|file| &file.path)));
        for (file, ignored) in written.iter_mut().zip(ignored) {
            file.before.iter_mut().chain(&mut file.after).for_each(|entry| entry.ignored = ignored);
        }
        Ok(written)
    }

    /// Replaces the file that is `present` with `wanted`, from the store. Folders that were made after `since` go once they
    /// are empty.
    pub fn put_back(
        &self,
        path: &RepoPath,
        [present, wanted]: [Option<Entry>; 2],
        since: SystemTime,
    ) -> Result<(), WriteError> {
        let (file, folder, store) =
            (path.on_disk(&self.root), path.parent().on_disk(&self.root), self.required_store()?);
        let around = || folder.ancestors().take_while(|folder| *folder != self.root);
        if around().any(Path::is_symlink) {
            return Err(io::Error::other("a link has taken its folder's place").into());
        }
        let is_present = |file: &Path| describe(file, digest_of).is_ok_and(|found| Entry::are_same(found, present));
        is_present(&file).then_some(()).ok_or(WriteError::ChangedMeanwhile)?;
        // What is replaced can be had again, even if it has a secret's name.
        self.keep(path)?;
        write::remove_drafts(&folder);
        let Some(wanted) = wanted else {
            write::replace(&file, None, is_present)?;
            let is_new =
                |folder: &&Path| folder.metadata().and_then(|found| found.created()).is_ok_and(|made| made >= since);
            return around().take_while(is_new).try_for_each(fs::remove_dir).or(Ok(()));
        };
        if !store.has(wanted.digest) {
            return Err(io::Error::other("its earlier content was not kept").into());
        }
        fs::create_dir_all(&folder)?;
        let draft = copy::draft_in(&folder, &wanted, File::open(store.path_of(wanted.digest))?)?;
        write::replace(&file, Some(draft), is_present)
    }
}
