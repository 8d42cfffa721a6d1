//! The repo that forge works in.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use forge_seam::{RepoPath, Tree};

use crate::scan::{Scanner, written_since};
use crate::{Refusal, Store, TreeCopy, WriteError, access, copy, outline, write};

pub struct Workspace {
    root: PathBuf,
    dependency_folders: Vec<String>,
    store: Option<Store>,
    scanner: Mutex<Scanner>,
}

impl Workspace {
    /// With a store, every tree that is scanned can still be read after the files have changed.
    pub fn open(root: &Path, dependency_folders: &[&str], store: Option<Store>) -> io::Result<Self> {
        let root = root.canonicalize()?;
        let dependency_folders: Vec<String> = dependency_folders.iter().map(ToString::to_string).collect();
        let scanner = Mutex::new(Scanner::new(root.clone(), dependency_folders.clone(), store.clone()));
        Ok(Self { root, dependency_folders, store, scanner })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn store(&self) -> Option<&Store> {
        self.store.as_ref()
    }

    fn scanner(&self) -> MutexGuard<'_, Scanner> {
        self.scanner.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The files as they are now.
    pub async fn scan(self: &Arc<Self>) -> io::Result<Arc<Tree>> {
        let this = self.clone();
        tokio::task::spawn_blocking(move || this.scanner().scan().map(Arc::new)).await?
    }

    /// Leaves out forge's own files, should they lie in the repo, as they do in some CI set-ups.
    pub fn keep_out(&self, own: &[&Path]) {
        self.scanner().unseen.extend(own.iter().filter_map(|path| RepoPath::below(&self.root, path)));
    }

    /// Keeps `paths` in sight even if an ignore file names them, as git does with the files it tracks.
    pub fn track(&self, paths: impl IntoIterator<Item = RepoPath>) {
        self.scanner().tracked.extend(paths);
    }

    /// The files in `tree`'s opaque folders that changed after `since`. If there are any, a new epoch starts.
    pub fn notice_opaque_changes(&self, tree: &Tree, since: SystemTime) -> Vec<RepoPath> {
        let Some((first, rest)) = tree.opaque().split_first() else { return Vec::new() };
        let mut walk = ignore::WalkBuilder::new(first.on_disk(&self.root));
        for path in rest {
            walk.add(path.on_disk(&self.root));
        }
        let is_cache = |name: &str| [".cache", ".tmp", ".turbo"].contains(&name) || name.starts_with(".vite");
        walk.standard_filters(false).filter_entry(move |entry| !is_cache(&entry.file_name().to_string_lossy()));
        let changed = Mutex::new(Vec::new());
        walk.build_parallel().run(|| {
            Box::new(|entry| {
                let fresh = |entry: &ignore::DirEntry| entry.metadata().is_ok_and(|found| written_since(&found, since));
                if let Some(entry) = entry.ok().filter(fresh) {
                    let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
                    let path = RepoPath::below(&self.root, entry.path()).filter(|_| !is_folder);
                    changed.lock().unwrap_or_else(PoisonError::into_inner).push(path);
                }
                ignore::WalkState::Continue
            })
        });
        let changed = changed.into_inner().unwrap_or_else(PoisonError::into_inner);
        if !changed.is_empty() {
            self.start_epoch();
        }
        changed.into_iter().flatten().collect()
    }

    /// Records that something opaque has changed, so that nothing known about earlier trees is relied on.
    pub fn start_epoch(&self) {
        self.scanner().epoch += 1;
    }

    pub fn resolve(&self, asked: &str) -> Result<RepoPath, Refusal> {
        let path = access::resolve(&self.root, &self.dependency_folders, asked)?;
        let own = self.scanner().unseen.iter().find(|own| path.within(own).is_some()).map(ToString::to_string);
        own.map_or(Ok(path), |own| Err(Refusal::Closed(asked.to_owned(), own)))
    }

    pub fn outline(&self, folder: &RepoPath, budget: usize) -> String {
        outline::outline(&self.root, folder, &self.dependency_folders, budget)
    }

    /// Replaces a file that holds `expected` with `content`, atomically. `None` stands for no file.
    pub fn swap(&self, path: &RepoPath, expected: Option<&[u8]>, content: Option<&[u8]>) -> Result<(), WriteError> {
        write::swap(&path.on_disk(&self.root), expected, content)
    }

    /// Makes `path` what it is in `tree`, which may be nothing.
    pub fn restore(&self, path: &RepoPath, tree: &Tree) -> io::Result<()> {
        let Some(entry) = tree.entries().get(path) else {
            return fs::remove_file(path.on_disk(&self.root));
        };
        let content = tree.raw(path).ok_or_else(|| io::Error::other("its earlier content was not kept"))?;
        copy::lay(&self.root, path, entry, &content)
    }

    /// Lays `tree` out in a scratch folder, with this repo's installed dependencies.
    pub fn copy_of(&self, tree: &Tree) -> io::Result<TreeCopy> {
        TreeCopy::new(tree, &self.root, &self.dependency_folders)
    }
}
