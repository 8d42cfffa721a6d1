//! The folder in which forge remembers one repo.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use forge_config::Home;
use forge_host::{Store, private_folder};
use forge_seam::{Digest, Fault};

#[derive(Clone)]
pub struct StateDir(PathBuf);

/// Held by whoever may change the repo or its state.
pub struct Lock {
    _file: File,
}

/// The contents that all repos' trees and undo steps refer to.
pub fn open_store(home: &Home) -> Result<Store, Fault> {
    let folder = home.state.join("blobs");
    let unusable = |error| {
        Fault::usage(format!("cannot use {}: {error}", folder.display()), "Set FORGE_HOME to a writable folder.")
    };
    Store::open(folder.clone()).map_err(unusable)
}

pub(crate) fn cannot_keep_state(error: io::Error) -> Fault {
    Fault::new(format!("cannot note what has changed: {error}"), "Make room in forge's state folder.")
}

fn files_in(folder: &Path) -> impl Iterator<Item = (PathBuf, fs::Metadata)> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().filter_map(|file| Some((file.path(), file.metadata().ok()?)))
}

impl StateDir {
    pub fn at(folder: PathBuf) -> Self {
        Self(folder)
    }

    pub fn of(home: &Home, root: &Path) -> Self {
        let id = Digest::of(root.as_os_str().as_encoded_bytes()).to_string();
        Self(home.state.join("repos").join(&id[..16]))
    }

    pub(crate) fn all(home: &Home) -> impl Iterator<Item = Self> {
        files_in(&home.state.join("repos")).map(|(folder, _)| Self(folder))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn file(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.join(name)
    }

    pub fn sessions_folder(&self) -> PathBuf {
        self.0.join("sessions")
    }

    pub fn session_logs(&self) -> impl Iterator<Item = (PathBuf, fs::Metadata)> {
        files_in(&self.sessions_folder())
    }

    /// What the model must be told when that session goes on.
    pub(crate) fn news_file(&self, session: &str) -> PathBuf {
        self.0.join(format!("{session}.news"))
    }

    /// What the user has undone or redone since the session last ran. It is given once.
    pub fn take_news(&self, session: &str) -> Option<String> {
        let file = self.news_file(session);
        fs::read_to_string(&file).ok().filter(|_| fs::remove_file(file).is_ok())
    }

    pub(crate) fn ledger_file(&self) -> PathBuf {
        self.0.join("unsettled.json")
    }

    pub(crate) fn undo_folder(&self) -> PathBuf {
        self.0.join("undo")
    }

    pub fn lock(&self) -> Result<Lock, Fault> {
        self.try_lock()?.ok_or_else(|| Fault::new("another forge is working in this repo", "Wait for it, or stop it."))
    }

    /// Calls `on_wait` if another forge has the lock.
    pub async fn wait_for_lock(&self, on_wait: impl FnOnce()) -> Result<Lock, Fault> {
        let mut on_wait = Some(on_wait);
        loop {
            if let Some(lock) = self.try_lock()? {
                return Ok(lock);
            }
            on_wait.take().into_iter().for_each(|on_wait| on_wait());
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
    }

    fn try_lock(&self) -> Result<Option<Lock>, Fault> {
        private_folder(&self.0).map_err(cannot_keep_state)?;
        let file = File::create(self.0.join("lock")).map_err(cannot_keep_state)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Lock { _file: file })),
            Err(fs::TryLockError::WouldBlock) => Ok(None),
            Err(fs::TryLockError::Error(error)) => Err(cannot_keep_state(error)),
        }
    }

    /// Removes sessions, undo steps and patches that are older than `age`, but for the latest `spared` of each.
    pub fn prune(&self, age: Duration, spared: usize) {
        let Ok(Some(_lock)) = self.try_lock() else { return };
        let is_loose = |file: &Path| {
            file.extension().is_some_and(|ending| ending == "patch" || ending == "news" || ending == "turn")
        };
        for folder in [self.sessions_folder(), self.undo_folder(), self.0.clone()] {
            let files = files_in(&folder).filter(|(file, _)| folder != self.0 || is_loose(file));
            let mut files: Vec<_> =
                files.filter_map(|(file, about)| Some((about.modified().ok()?.elapsed().ok()?, file))).collect();
            files.sort();
            let is_idle = |file: &PathBuf| File::open(file).is_ok_and(|file| file.try_lock().is_ok());
            let old = files.iter().skip(spared).filter(|(since, file)| *since > age && is_idle(file));
            old.for_each(|(_, file)| drop(fs::remove_file(file)));
        }
    }

    /// The text of the files that name stored contents.
    pub(crate) fn references(&self) -> String {
        let files = files_in(&self.undo_folder()).map(|(file, _)| file).chain([self.ledger_file()]);
        files.filter_map(|file| fs::read_to_string(file).ok()).collect()
    }
}
