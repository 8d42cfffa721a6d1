//! File contents kept by their hash, outside the repo.

use std::fs;
use std::io;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use forge_seam::{Contents, Digest, Entry, RepoPath};

/// Creates `path` and its parents so that only the user can enter them.
pub fn private_folder(path: &Path) -> io::Result<()> {
    fs::DirBuilder::new().recursive(true).mode(0o700).create(path)
}

#[derive(Clone)]
pub struct Store {
    folder: PathBuf,
}

impl Store {
    pub fn open(folder: PathBuf) -> io::Result<Self> {
        private_folder(&folder)?;
        Ok(Self { folder })
    }

    pub fn path_of(&self, digest: Digest) -> PathBuf {
        self.folder.join(digest.to_string())
    }

    pub fn put(&self, digest: Digest, content: &[u8]) -> io::Result<()> {
        let path = self.path_of(digest);
        if !path.exists() {
            let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
            io::Write::write_all(&mut file, content)?;
            file.persist(path)?;
        }
        Ok(())
    }

    /// Content that a crash left incomplete is dropped, so that the next scan stores it again.
    pub fn get(&self, digest: Digest) -> Option<Vec<u8>> {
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
