//! The files that confined programs have changed, each as it was before the first such change.
//!
//! An entry is a link named `HASH.old` or `HASH.new`, whose target is the file's path. `HASH` itself has the earlier
//! content. Links are metadata, which a journaling file system keeps in order with the change that follows.

use std::fs::{self, File, Metadata};
use std::io;
use std::os::unix::fs::{MetadataExt, symlink};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

/// A file this fresh may not be on the disk itself, so its copy need not be either.
const WRITEBACK: Duration = Duration::from_secs(30);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Journal {
    /// The files below this are covered.
    pub root: PathBuf,
    /// The names of the folders that are not.
    pub skipped: Vec<String>,
    pub folder: PathBuf,
}

pub struct JournalEntry {
    /// Relative to the root.
    pub path: PathBuf,
    pub earlier: Earlier,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Earlier {
    Nothing,
    /// A file or a link with the earlier content and mode.
    Kept(PathBuf),
}

/// Entries that no program adds to any more. They stay on disk until they are discarded.
pub struct Taken {
    pub entries: Vec<JournalEntry>,
    folder: PathBuf,
}

impl Journal {
    fn lock(&self) -> io::Result<File> {
        let lock = File::create(self.folder.with_extension("lock"))?;
        lock.lock().map(|()| lock)
    }

    /// The part of `path` below the root, if it is covered.
    pub fn covers<'a>(&self, path: &'a Path) -> Option<&'a Path> {
        let is_skipped = |part: &std::ffi::OsStr| self.skipped.iter().any(|name| part == name.as_str());
        path.strip_prefix(&self.root).ok().filter(|rest| !rest.iter().any(is_skipped))
    }

    /// To be called before `path` changes. `is_unlinked` says that only its name goes, so that a link can keep it.
    pub fn note(&self, path: &Path, is_unlinked: bool) -> io::Result<()> {
        let present = path.symlink_metadata().ok();
        let is_file = present.as_ref().is_none_or(|found| found.is_file() || found.is_symlink());
        let Some(relative) = self.covers(path).filter(|_| is_file && (present.is_some() || !is_unlinked)) else {
            return Ok(());
        };
        let _lock = self.lock()?;
        fs::create_dir_all(&self.folder)?;
        let kept = self.folder.join(blake3::hash(relative.as_os_str().as_encoded_bytes()).to_hex().as_str());
        let [old, new] = ["old", "new"].map(|ending| kept.with_extension(ending));
        match present {
            _ if new.is_symlink() => Ok(()),
            // The removal for which it was linked has failed.
            Some(found) if old.is_symlink() && is_same_file(&kept, &found) && !is_unlinked => copy(path, &found, &kept),
            _ if old.is_symlink() => Ok(()),
            None => symlink(relative, new),
            Some(found) => {
                let is_linked =
                    is_unlinked && found.is_file() && found.nlink() == 1 && fs::hard_link(path, &kept).is_ok();
                if !is_linked {
                    copy(path, &found, &kept)?;
                }
                symlink(relative, old)
            }
        }
    }

    /// The oldest entries that have not been discarded, if there are any.
    pub fn take(&self) -> io::Result<Option<Taken>> {
        let folder = self.folder.with_extension("taken");
        if !folder.exists() {
            if !self.folder.exists() {
                return Ok(None);
            }
            let _lock = self.lock()?;
            fs::rename(&self.folder, &folder)?;
        }
        let mut entries = Vec::new();
        for file in fs::read_dir(&folder)? {
            let link = file?.path();
            let earlier = match link.extension().and_then(|ending| ending.to_str()) {
                Some("old") => Earlier::Kept(link.with_extension("")),
                Some("new") => Earlier::Nothing,
                _ => continue,
            };
            entries.push(JournalEntry { path: fs::read_link(link)?, earlier });
        }
        entries.sort_by(|one, other| one.path.cmp(&other.path));
        Ok(Some(Taken { entries, folder }))
    }
}

impl Taken {
    pub fn discard(self) -> io::Result<()> {
        // Half of it must not be taken again.
        let waste = self.folder.with_extension("waste");
        fs::remove_dir_all(&waste).ok();
        fs::rename(&self.folder, &waste)?;
        fs::remove_dir_all(waste)
    }
}

fn is_same_file(path: &Path, other: &Metadata) -> bool {
    path.symlink_metadata().is_ok_and(|found| (found.dev(), found.ino()) == (other.dev(), other.ino()))
}

fn copy(from: &Path, about: &Metadata, to: &Path) -> io::Result<()> {
    let draft = to.with_extension("draft");
    fs::remove_file(&draft).ok();
    if about.is_symlink() {
        symlink(fs::read_link(from)?, &draft)?;
    } else {
        fs::copy(from, &draft)?;
        if !about.modified()?.elapsed().is_ok_and(|age| age < WRITEBACK) {
            File::open(&draft)?.sync_data()?;
        }
    }
    fs::rename(draft, to)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn journal(scratch: &tempfile::TempDir) -> Journal {
        fs::create_dir_all(scratch.path().join("repo/deps")).unwrap();
        Journal { root: scratch.path().join("repo"), skipped: vec!["deps".into()], folder: scratch.path().join("log") }
    }

    fn listing(taken: &Taken) -> Vec<String> {
        let show = |entry: &JournalEntry| match &entry.earlier {
            Earlier::Kept(file) => format!("{} held {}", entry.path.display(), fs::read_to_string(file).unwrap()),
            Earlier::Nothing => format!("{} is new", entry.path.display()),
        };
        taken.entries.iter().map(show).collect()
    }

    #[test]
    fn a_file_is_kept_as_it_first_was_even_if_its_removal_failed() {
        let scratch = tempfile::tempdir().unwrap();
        let journal = journal(&scratch);
        let [old, new, installed] = ["old", "new", "deps/a"].map(|name| journal.root.join(name));
        fs::write(&old, "1").unwrap();
        journal.note(&old, true).unwrap();
        for file in [&old, &new, &installed, &scratch.path().join("outside")].repeat(2) {
            journal.note(file, false).and_then(|()| fs::write(file, "2")).unwrap();
        }
        assert_eq!(listing(&journal.take().unwrap().unwrap()), ["new is new", "old held 1"]);
    }

    #[test]
    fn entries_come_back_until_they_are_discarded_and_later_ones_wait_their_turn() {
        let scratch = tempfile::tempdir().unwrap();
        let journal = journal(&scratch);
        journal.note(&journal.root.join("a"), false).unwrap();
        journal.take().unwrap();
        journal.note(&journal.root.join("b"), false).unwrap();
        for expected in ["a is new", "b is new"] {
            let taken = journal.take().unwrap().unwrap();
            assert_eq!(listing(&taken), [expected]);
            taken.discard().unwrap();
        }
        assert!(journal.take().unwrap().is_none());
    }
}
