//! The repo that forge works in.

mod history;
mod sensitive;

use std::fs;
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use forge_seam::{Fault, Input, Layout, RepoPath, Scope, Tree};

use crate::scan::{Folder, Scanner, changed_at, stamp_of_all};
use crate::{Refusal, SecretFiles, Store, TreeCopy, WriteError, access, copy, in_background, in_place, outline, write};
pub use history::Written;
use sensitive::Sensitive;

pub struct Workspace {
    root: PathBuf,
    layout: &'static Layout,
    store: Option<Store>,
    secrets: SecretFiles,
    scanner: Mutex<Scanner>,
    protected: Mutex<ProtectedPaths>,
    sensitive: Mutex<Sensitive>,
    /// The stamp of the installed dependencies when they were last looked at.
    installed: Mutex<Option<u64>>,
}

/// What the sandbox must protect, as of the latest scans.
#[derive(Clone, Default)]
pub(crate) struct ProtectedPaths {
    pub repositories: Vec<RepoPath>,
    pub dependencies: Vec<RepoPath>,
    pub secrets: Vec<RepoPath>,
}

impl Workspace {
    /// With a store, every tree that is scanned can still be read after the files have changed.
    pub fn open(root: &Path, layout: &'static Layout, store: Option<Store>) -> io::Result<Self> {
        let root = root.canonicalize()?;
        let secrets = SecretFiles { layout, private: None };
        let scanner = Mutex::new(Scanner::new(root.clone(), secrets.clone(), store.clone()));
        let protected = Mutex::new(ProtectedPaths {
            repositories: vec![RepoPath::root().child(".git")],
            dependencies: layout.dependency_folders.iter().map(|name| RepoPath::root().child(name)).collect(),
            secrets: Vec::new(),
        });
        Ok(Self {
            root,
            layout,
            store,
            secrets,
            scanner,
            protected,
            sensitive: Mutex::default(),
            installed: Mutex::default(),
        })
    }

    pub fn secrets(&self) -> &SecretFiles {
        &self.secrets
    }

    /// Also treats the files in `private` as secrets.
    pub fn with_private(mut self, private: Option<Scope>) -> Self {
        self.secrets.private = private;
        self.keep_out(&[]);
        self
    }

    pub fn layout(&self) -> &'static Layout {
        self.layout
    }

    pub fn is_secret(&self, path: &RepoPath) -> bool {
        self.secrets.contains(path)
    }

    pub fn is_dependency_folder(&self, path: &RepoPath) -> bool {
        self.layout.is_dependency_folder(path.name())
    }

    pub(crate) fn protected(&self) -> MutexGuard<'_, ProtectedPaths> {
        self.protected.lock().unwrap_or_else(PoisonError::into_inner)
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
    pub async fn scan(self: &Arc<Self>) -> Result<Arc<Tree>, Fault> {
        let this = self.clone();
        in_background(move || this.scan_now(false)).await.map_err(no_snapshot)
    }

    /// `tree` with the files at `paths`, which are not ignored, as they are now. `None` if only a scan can tell what else differs.
    pub fn updated(&self, tree: &Tree, paths: &[RepoPath]) -> Option<Arc<Tree>> {
        let scanner = self.scanner();
        let is_enough = scanner.epoch == tree.epoch() && paths.iter().all(|path| path.name() != ".gitignore");
        in_place(|| Some(Arc::new(tree.with_entries(is_enough.then(|| scanner.entries_of(paths))?.ok()?))))
    }

    /// Scans, with the files in small ignored folders.
    pub async fn scan_deeply(self: &Arc<Self>) -> Result<Arc<Tree>, Fault> {
        let this = self.clone();
        in_background(move || this.scan_now(true)).await.map_err(no_snapshot)
    }

    #[tracing::instrument(name = "scan", level = "debug", skip(self))]
    fn scan_now(&self, deep: bool) -> io::Result<Arc<Tree>> {
        let (mut scanner, began) = (self.scanner(), SystemTime::now());
        let folders = self.list_folders(&mut scanner)?;
        scanner.scan(&folders, began, deep).map(Arc::new)
    }

    /// Finds what the sandbox must protect, without reading the files. To be called before each command.
    pub async fn survey(self: &Arc<Self>) -> Result<(), Fault> {
        let this = self.clone();
        let work = move || {
            let mut scanner = this.scanner();
            let folders = this.list_folders(&mut scanner)?;
            this.find_secrets(&scanner, &folders);
            Ok(())
        };
        in_background(work).await.map_err(no_snapshot)
    }

    fn list_folders(&self, scanner: &mut Scanner) -> io::Result<Vec<Arc<Folder>>> {
        let folders = scanner.lister.list()?;
        self.sensitive().note(&folders);
        let mut protected = self.protected();
        let opaque = folders.iter().flat_map(|folder| &folder.opaque);
        protected.dependencies = opaque.filter(|path| self.is_dependency_folder(path)).cloned().collect();
        protected.repositories = folders.iter().filter_map(|folder| folder.repository.clone()).collect();
        Ok(folders)
    }

    /// When the file at `path` last changed, if there is one.
    pub fn changed_at(&self, path: &RepoPath) -> Option<SystemTime> {
        fs::symlink_metadata(path.on_disk(&self.root)).ok().as_ref().map(changed_at)
    }

    /// A file that is gone does not say when it went.
    pub fn has_changed_since(&self, path: &RepoPath, time: SystemTime) -> bool {
        self.changed_at(path).is_some_and(|changed| changed > time)
    }

    pub fn remove_drafts_beside(&self, path: &RepoPath) {
        write::remove_drafts(&path.parent().on_disk(&self.root));
    }

    /// Leaves out what lies in the repo without being part of it: other work trees, or forge's own files in some CI set-ups.
    pub fn keep_out(&self, own: &[&Path]) {
        let mut scanner = self.scanner();
        let more = own.iter().filter_map(|path| RepoPath::below(&self.root, path));
        let unseen = scanner.lister.unseen().iter().cloned().chain(more).collect();
        scanner.configure(self.secrets.clone(), unseen);
    }

    /// Keeps `paths` in sight even if an ignore file names them, as git does with the files it tracks.
    pub fn track(&self, paths: impl IntoIterator<Item = RepoPath>) {
        self.scanner().tracked.extend(paths);
    }

    /// The same for the files in git's index, which count even if they are ignored.
    pub async fn track_git_index(&self) {
        let git = crate::Git::at(self.root());
        self.track(crate::in_background(move || git.map(|git| git.tracked()).unwrap_or_default()).await);
    }

    /// For each file, which need not exist, whether a scan would take it for ignored.
    pub fn are_ignored(&self, files: &[&RepoPath]) -> Vec<bool> {
        let scanner = self.scanner();
        files
            .iter()
            .zip(scanner.lister.are_ignored(files))
            .map(|(file, named)| named && !scanner.tracked.contains(*file))
            .collect()
    }

    /// Has scans read what checks depend on in the opaque parts of `tree`.
    pub fn reveal(&self, tree: &Tree, inputs: impl IntoIterator<Item = Input>) {
        let hidden: Vec<Input> = inputs.into_iter().filter(|input| tree.is_opaque(&input.path)).collect();
        if !hidden.is_empty() {
            self.scanner().revealed.extend(hidden);
        }
    }

    /// Starts a new epoch if the installed dependencies have changed since the last call, and says whether.
    #[tracing::instrument(name = "scan_dependencies", level = "debug", skip_all)]
    pub fn notice_installs(&self) -> bool {
        let mut installed = self.installed.lock().unwrap_or_else(PoisonError::into_inner);
        let folders = self.protected().dependencies.clone();
        let now = self.stamp_of(&folders);
        let has_changed = installed.replace(now).is_some_and(|earlier| earlier != now);
        has_changed.then(|| self.start_epoch());
        has_changed
    }

    /// Differs once a file at or below one of `paths` has changed, caches aside.
    pub fn stamp_of(&self, paths: &[RepoPath]) -> u64 {
        let stamp = |path: &RepoPath| stamp_of_all(&path.on_disk(&self.root), self.layout.hidden_packages);
        in_place(|| paths.iter().map(stamp).fold(0, u64::wrapping_add))
    }

    /// Records that something opaque has changed, so that nothing known about earlier trees is relied on.
    pub fn start_epoch(&self) {
        self.scanner().epoch += 1;
    }

    pub fn resolve(&self, asked: &str) -> Result<RepoPath, Refusal> {
        let path = access::resolve(&self.root, self.layout.dependency_folders, |path| self.is_secret(path), asked)?;
        let own = self.scanner().lister.unseen().iter().find(|own| path.within(own).is_some()).map(ToString::to_string);
        own.map_or(Ok(path), |own| Err(Refusal::Closed(asked.to_owned(), own)))
    }

    /// The names of the files that are neither ignored nor secret, without reading any.
    pub fn list(&self) -> Vec<String> {
        let folders = in_place(|| self.scanner().lister.list()).unwrap_or_default();
        let files = folders.iter().flat_map(|folder| {
            folder.files.iter().filter(|(path, ignored)| !ignored && !folder.secrets.contains(path))
        });
        files.map(|(path, _)| path.to_string()).collect()
    }

    pub fn outline(&self, folder: &RepoPath, budget: usize) -> String {
        outline::outline(&self.root, folder, |path| self.is_dependency_folder(path) || self.is_secret(path), budget)
    }

    /// Replaces a file that holds `expected` with `content`, atomically. `None` stands for no file.
    pub fn swap(&self, path: &RepoPath, expected: Option<&[u8]>, content: Option<&[u8]>) -> Result<(), WriteError> {
        in_place(|| write::swap(&path.on_disk(&self.root), expected, content))
    }

    pub fn make_executable(&self, path: &RepoPath) -> io::Result<()> {
        let file = path.on_disk(&self.root);
        let mode = file.metadata()?.permissions().mode();
        fs::set_permissions(file, fs::Permissions::from_mode(mode | (mode & 0o444) >> 2))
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
        let _span = tracing::debug_span!("copy").entered();
        // On threads of its own, or each scan would wait for the end of a large copy.
        let threads = rayon::ThreadPoolBuilder::new().build().map_err(io::Error::other)?;
        in_place(|| threads.install(|| TreeCopy::new(tree, &self.root, self.layout)))
    }
}

fn no_snapshot(error: std::io::Error) -> Fault {
    let remedy = "Check that the repo can be read, and that there is room in forge's state folder.";
    Fault::new(format!("cannot take a snapshot of the repo: {error}"), remedy)
}
