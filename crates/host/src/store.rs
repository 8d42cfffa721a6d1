//! File contents kept by their hash, outside the repo.

use std::fs::File;
use std::io::Read;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{fs, io};

use forge_seam::{Contents, Digest, Entry, RepoPath};

/// No larger file is read into memory.
pub(crate) const LARGEST_FILE: u64 = 64 << 20;

/// A file's bytes, or the target of a link.
fn open_entry(file: &Path) -> io::Result<Box<dyn Read>> {
    match fs::read_link(file) {
        Ok(target) => Ok(Box::new(io::Cursor::new(target.into_os_string().into_vec()))),
        Err(_) => Ok(Box::new(File::open(file)?)),
    }
}

pub(crate) fn digest_of(file: &Path) -> io::Result<Digest> {
    Ok(blake3::Hasher::new().update_reader(open_entry(file)?)?.finalize().into())
}

#[derive(Clone)]
pub struct Store {
    folder: PathBuf,
}

impl Store {
    pub fn open(folder: PathBuf) -> io::Result<Self> {
        crate::private_folder(&folder)?;
        Ok(Self { folder })
    }

    pub fn path_of(&self, digest: Digest) -> PathBuf {
        self.folder.join(digest.to_string())
    }

    pub fn put(&self, digest: Digest, content: &[u8]) -> io::Result<()> {
        let path = self.path_of(digest);
        // The time says which contents are still in use.
        if fs::File::open(&path).and_then(|file| file.set_modified(SystemTime::now())).is_err() {
            let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
            io::Write::write_all(&mut file, content)?;
            file.persist(path)?;
        }
        Ok(())
    }

    /// Keeps a file of any size.
    pub(crate) fn put_file(&self, file: &Path) -> io::Result<Digest> {
        let digest = digest_of(file)?;
        if self.has(digest) {
            return File::open(self.path_of(digest))?.set_modified(SystemTime::now()).map(|()| digest);
        }
        let mut draft = tempfile::NamedTempFile::new_in(&self.folder)?;
        io::copy(&mut open_entry(file)?, &mut draft)?;
        // The file may have been written meanwhile.
        let digest = digest_of(draft.path())?;
        draft.persist(self.path_of(digest))?;
        Ok(digest)
    }

    /// Whether the content is there, and whole.
    pub fn has(&self, digest: Digest) -> bool {
        digest_of(&self.path_of(digest)).is_ok_and(|found| found == digest)
    }

    /// Makes these contents survive a power cut.
    pub fn sync(&self, digests: &[Digest]) -> io::Result<()> {
        let folder = File::open(&self.folder)?;
        #[cfg(target_os = "linux")]
        if digests.len() > 64 {
            return Ok(rustix::fs::syncfs(folder)?);
        }
        digests.iter().try_for_each(|digest| File::open(self.path_of(*digest))?.sync_data())?;
        folder.sync_all()
    }

    /// Removes the contents that were used longest ago until `most_bytes` remain. It spares those that a process
    /// may still be working with, and those whose hash stands in `needed`.
    pub fn prune(&self, most_bytes: u64, needed: &str) {
        let needed: std::collections::HashSet<&str> = needed.split(|c: char| !c.is_ascii_hexdigit()).collect();
        const IN_USE: Duration = Duration::from_secs(24 * 60 * 60);
        let described =
            |file: fs::DirEntry| Some((file.metadata().ok()?.modified().ok()?, file.metadata().ok()?.len(), file));
        let mut files: Vec<_> =
            fs::read_dir(&self.folder).into_iter().flatten().flatten().filter_map(described).collect();
        files.sort_by_key(|(used, ..)| std::cmp::Reverse(*used));
        let mut total = 0;
        for (used, bytes, file) in files {
            total += bytes;
            let is_idle = used.elapsed().is_ok_and(|age| age > IN_USE);
            if total > most_bytes && is_idle && !needed.contains(&*file.file_name().to_string_lossy()) {
                let _ = fs::remove_file(file.path());
            }
        }
    }

    /// Content that a crash left incomplete is dropped, so that the next scan stores it again.
    pub fn get(&self, digest: Digest) -> Option<Vec<u8>> {
        self.path_of(digest).metadata().ok().filter(|about| about.len() <= LARGEST_FILE)?;
        let bytes = fs::read(self.path_of(digest)).ok()?;
        if Digest::of(&bytes) != digest {
            let _ = fs::remove_file(self.path_of(digest));
            return None;
        }
        Some(bytes)
    }
}

impl Contents for Store {
    fn read(&self, _: &RepoPath, entry: &Entry) -> Option<Vec<u8>> {
        self.get(entry.digest)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pruning_spares_what_is_fresh_or_needed() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(folder.path().into()).unwrap();
        let digests = ["old", "needed", "used again"].map(|text| {
            let digest = Digest::of(text.as_bytes());
            store.put(digest, text.as_bytes()).unwrap();
            fs::File::open(store.path_of(digest)).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
            digest
        });
        store.put(digests[2], b"used again").unwrap();
        store.prune(0, &digests[1].to_string());
        assert_eq!(digests.map(|digest| store.get(digest).is_some()), [false, true, true]);
    }
}
