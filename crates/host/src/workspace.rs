//! The repo that forge works in.

use std::collections::BTreeSet;
use std::fs;
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use forge_seam::{Entry, Fault, Layout, RepoPath, Scope, Tree};

use crate::scan::{LARGEST_FILE, Scanner, changed_at, read_entry, written_since};
use crate::{
    Masker, Refusal, SecretFiles, Store, TreeCopy, WriteError, access, copy, in_background, in_place, outline, write,
};

pub struct Workspace {
    root: PathBuf,
    layout: &'static Layout,
    store: Option<Store>,
    secrets: SecretFiles,
    scanner: Mutex<Scanner>,
    protected: Mutex<ProtectedPaths>,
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
        Ok(Self { root, layout, store, secrets, scanner, protected })
    }

    /// Also treats the files in `private` as secrets.
    pub fn with_private(mut self, private: Option<Scope>) -> Self {
        self.secrets.private = private;
        self.scanner().secrets = self.secrets.clone();
        self
    }

    pub fn layout(&self) -> &'static Layout {
        self.layout
    }

    pub fn secrets(&self) -> &SecretFiles {
        &self.secrets
    }

    /// Knows the secrets that can be found without a scan, and those in `tree`.
    pub fn masker(&self, tree: Option<&Tree>) -> Masker {
        let mut masker = Masker::default();
        masker.learn_environment(&self.root, &self.secrets);
        tree.iter().for_each(|tree| masker.learn(&self.secrets, tree));
        masker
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

    /// The same with the files in small ignored folders. To be taken before each command, whose sandbox goes by it.
    pub async fn scan_deeply(self: &Arc<Self>) -> Result<Arc<Tree>, Fault> {
        let this = self.clone();
        in_background(move || this.scan_now(true)).await.map_err(no_snapshot)
    }

    #[tracing::instrument(name = "scan", level = "debug", skip(self))]
    fn scan_now(&self, deep: bool) -> io::Result<Arc<Tree>> {
        let mut scanner = self.scanner();
        let tree = scanner.scan(deep)?;
        let (dependencies, unread): (Vec<_>, Vec<_>) =
            tree.opaque().iter().cloned().partition(|path| self.is_dependency_folder(path));
        let secrets = deep.then(|| self.secrets_among(&tree, &unread));
        let mut protected = self.protected();
        (protected.dependencies, protected.repositories) = (dependencies, scanner.repositories.clone());
        secrets.into_iter().for_each(|secrets| protected.secrets = secrets);
        Ok(Arc::new(tree))
    }

    /// A folder that is a secret as a whole stands for its files. Of a large ignored one, only the top is looked at.
    fn secrets_among(&self, tree: &Tree, unread: &[RepoPath]) -> Vec<RepoPath> {
        const MOST_ENTRIES: usize = 2000;
        let tops = unread.iter().flat_map(|folder| {
            let children = fs::read_dir(folder.on_disk(&self.root)).into_iter().flatten().flatten().take(MOST_ENTRIES);
            children.filter_map(|child| Some(folder.child(child.file_name().to_str()?))).chain([folder.clone()])
        });
        let is_harmless = |path: &RepoPath| crate::secrets::is_only_settings(self.layout, path, tree);
        let secrets =
            tree.entries().keys().cloned().chain(tops).filter(|path| self.is_secret(path) && !is_harmless(path));
        let outermost =
            |path: RepoPath| path.ancestors().filter(|above| !above.is_root() && self.is_secret(above)).last();
        Vec::from_iter(secrets.filter_map(outermost).collect::<BTreeSet<_>>())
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

    /// Leaves out forge's own files, should they lie in the repo, as they do in some CI set-ups.
    pub fn keep_out(&self, own: &[&Path]) {
        self.scanner().unseen.extend(own.iter().filter_map(|path| RepoPath::below(&self.root, path)));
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

    /// Starts a new epoch if anything in `tree`'s opaque folders has changed after `since`, and says whether.
    pub fn notice_opaque_changes(&self, tree: &Tree, since: SystemTime, with_dependencies: bool) -> bool {
        let folders: Vec<&RepoPath> =
            tree.opaque().iter().filter(|path| with_dependencies || !self.is_dependency_folder(path)).collect();
        let Some((first, rest)) = folders.split_first() else { return false };
        let epoch = self.scanner().epoch;
        let mut walk = ignore::WalkBuilder::new(first.on_disk(&self.root));
        for path in rest {
            walk.add(path.on_disk(&self.root));
        }
        let layout = self.layout;
        walk.standard_filters(false).filter_entry(move |entry| !layout.is_cache(&entry.file_name().to_string_lossy()));
        in_place(|| {
            walk.build_parallel().run(|| {
                Box::new(|entry| {
                    if !entry.and_then(|entry| entry.metadata()).is_ok_and(|found| written_since(&found, since)) {
                        return ignore::WalkState::Continue;
                    }
                    self.start_epoch();
                    ignore::WalkState::Quit
                })
            })
        });
        self.scanner().epoch != epoch
    }

    /// Records that something opaque has changed, so that nothing known about earlier trees is relied on.
    pub fn start_epoch(&self) {
        self.scanner().epoch += 1;
    }

    pub fn resolve(&self, asked: &str) -> Result<RepoPath, Refusal> {
        let path = access::resolve(&self.root, self.layout.dependency_folders, |path| self.is_secret(path), asked)?;
        let own = self.scanner().unseen.iter().find(|own| path.within(own).is_some()).map(ToString::to_string);
        own.map_or(Ok(path), |own| Err(Refusal::Closed(asked.to_owned(), own)))
    }

    /// The names of the files that are neither ignored nor secret, without reading any.
    pub fn list(&self) -> Vec<String> {
        let files = in_place(|| self.scanner().list()).into_iter();
        files.filter(|path| !self.is_secret(path)).map(|path| path.to_string()).collect()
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

    /// The file at `path` as it is now, with its content put in the store.
    pub fn keep(&self, path: &RepoPath) -> io::Result<Option<Entry>> {
        let file = path.on_disk(&self.root);
        let Some(metadata) = fs::symlink_metadata(&file).ok().filter(|found| found.is_file() || found.is_symlink())
        else {
            return Ok(None);
        };
        self.scanner().entry(path, &metadata, false).map(Some)
    }

    /// Makes `path` what `entry` says, from the store. Folders that were made after `since` go once they are empty.
    pub fn put_back(&self, path: &RepoPath, entry: Option<Entry>, since: SystemTime) -> io::Result<()> {
        let (file, store) = (path.on_disk(&self.root), self.store.as_ref().ok_or(io::ErrorKind::Unsupported)?);
        let folder = path.parent().on_disk(&self.root);
        if folder.ancestors().take_while(|folder| *folder != self.root).any(Path::is_symlink) {
            return Err(io::Error::other("a link has taken its folder's place"));
        }
        // What is replaced can be had again, even if it has a secret's name.
        if let Some(present) = self.keep(path)? {
            if fs::symlink_metadata(&file)?.len() > LARGEST_FILE {
                return Err(io::Error::other("left alone, since it is too large to keep"));
            }
            store.put(present.digest, &read_entry(&file, present.kind)?)?;
        }
        write::remove_drafts(&folder);
        let Some(entry) = entry else {
            fs::remove_file(file)?;
            let is_new =
                |folder: &&Path| folder.metadata().and_then(|found| found.created()).is_ok_and(|made| made >= since);
            let made = folder.ancestors().take_while(|folder| *folder != self.root).take_while(is_new);
            return { made }.try_for_each(fs::remove_dir).or(Ok(()));
        };
        let content = store.get(entry.digest).ok_or_else(|| io::Error::other("its earlier content was not kept"))?;
        copy::lay(&self.root, path, &entry, &content)
    }

    /// Lays `tree` out in a scratch folder, with this repo's installed dependencies.
    pub fn copy_of(&self, tree: &Tree) -> io::Result<TreeCopy> {
        let _span = tracing::debug_span!("copy").entered();
        in_place(|| TreeCopy::new(tree, &self.root, self.layout))
    }
}

fn no_snapshot(error: std::io::Error) -> Fault {
    let remedy = "Check that the repo can be read, and that there is room in forge's state folder.";
    Fault::new(format!("cannot take a snapshot of the repo: {error}"), remedy)
}
