//! Reading the state of the repo's files, cheaply enough to do it after every step.

mod listing;
mod stamps;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs::{self, Metadata};
use std::io;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use forge_seam::{Contents, Digest, Entry, EntryKind, Input, RepoPath, Tree};
use rayon::prelude::*;

use crate::SecretFiles;
use crate::store::{LARGEST_FILE, Store};
pub(crate) use listing::{Folder, Lister};
pub(crate) use stamps::{changed_at, stamp_of_all};
use stamps::{hash, is_settled, stamp_of};

/// A larger one is only read if a check does.
const LARGEST_IGNORED_FILE: u64 = 1 << 20;
const MOST_FORGOTTEN: usize = 100_000;

pub(crate) struct Scanner {
    root: PathBuf,
    secrets: SecretFiles,
    source: Arc<Source>,
    pub lister: Lister,
    /// Files that count whatever the ignore files say.
    pub tracked: BTreeSet<RepoPath>,
    /// What checks depend on in opaque folders.
    pub revealed: BTreeSet<Input>,
    pub epoch: u64,
    digests: HashMap<u64, Digest>,
    /// The latest tree, with a hash of all that it was made of.
    latest: Option<(u64, Tree)>,
}

/// A file as a scan has found it.
struct Found {
    path: RepoPath,
    /// `None` for a large ignored file.
    entry: Option<Entry>,
    /// Its digest is news, and can be relied on from now on.
    is_worth_keeping: bool,
}

impl Scanner {
    pub fn new(root: PathBuf, secrets: SecretFiles, store: Option<Store>) -> Self {
        let (tracked, revealed, digests) = Default::default();
        let source = Arc::new(Source { root: root.clone(), store, secrets: Mutex::default() });
        let lister = Lister::new(root.clone(), secrets.clone(), Vec::new());
        Self { root, secrets, source, lister, tracked, revealed, epoch: 0, digests, latest: None }
    }

    pub fn configure(&mut self, secrets: SecretFiles, unseen: Vec<RepoPath>) {
        self.lister = Lister::new(self.root.clone(), secrets.clone(), unseen);
        self.secrets = secrets;
    }

    /// `folders` is a fresh listing. A `deep` scan also reads the ignored folders that are small.
    pub fn scan(&mut self, folders: &[Arc<Folder>], began: SystemTime, deep: bool) -> io::Result<Tree> {
        let mut opaque: Vec<RepoPath> = folders.iter().flat_map(|folder| folder.opaque.clone()).collect();
        let mut inside = BTreeSet::new();
        opaque.retain(|folder| {
            deep.then(|| self.files_if_small(folder)).flatten().map(|files| inside.extend(files)).is_none()
        });
        for folder in &opaque {
            inside.extend(
                self.tracked.range(folder.child("")..).take_while(|path| path.within(folder).is_some()).cloned(),
            );
        }
        inside.extend(self.revealed_files().filter(|path| opaque.iter().any(|folder| path.within(folder).is_some())));
        let inside: Vec<(RepoPath, bool)> = inside.into_iter().map(|path| (path, true)).collect();
        let files = folders.par_iter().flat_map(|folder| &folder.files).chain(&inside);
        let found = files
            .filter_map(|(path, ignored)| self.find(path, *ignored, began).transpose())
            .collect::<io::Result<Vec<_>>>()?;

        if self.digests.len() > found.len() + MOST_FORGOTTEN {
            self.digests.clear();
        }
        let news = found.iter().filter(|file| file.is_worth_keeping).filter_map(|file| file.entry);
        self.digests.extend(news.map(|entry| (entry.stamp, entry.digest)));
        let of_file =
            |file: &Found| hash((&file.path, file.entry.map(|entry| (entry.stamp, entry.digest, entry.ignored))));
        let key = hash((found.par_iter().map(of_file).reduce(|| 0, u64::wrapping_add), &opaque, self.epoch));
        let tree = self
            .latest
            .take()
            .filter(|(earlier, _)| *earlier == key)
            .map_or_else(|| self.assemble(found, opaque), |(_, tree)| tree);
        Ok(self.latest.insert((key, tree)).1.clone().revealing(self.revealed.len()).dated(began))
    }

    /// The entries of some files that are not ignored, as they are now.
    pub fn entries_of(&self, paths: &[RepoPath]) -> io::Result<Vec<(RepoPath, Option<Entry>)>> {
        let entry = |path: &RepoPath| {
            Ok((path.clone(), self.find(path, false, SystemTime::now())?.and_then(|found| found.entry)))
        };
        paths.par_iter().map(entry).collect()
    }

    fn assemble(&self, mut found: Vec<Found>, mut opaque: Vec<RepoPath>) -> Tree {
        found.par_sort_unstable_by(|one, other| one.path.cmp(&other.path));
        let mut entries = Vec::new();
        for Found { path, entry, .. } in found {
            match entry {
                Some(entry) => entries.push((path, entry)),
                None => opaque.push(path),
            }
        }
        Tree::new(BTreeMap::from_iter(entries), opaque, self.epoch, self.source.clone())
    }

    fn revealed_files(&self) -> impl Iterator<Item = RepoPath> {
        self.revealed.iter().flat_map(|Input { path, is_listed }| {
            let children = is_listed.then(|| fs::read_dir(path.on_disk(&self.root)).ok()).flatten();
            children.into_iter().flatten().flatten().map(|child| path.child(child.file_name())).chain([path.clone()])
        })
    }

    fn find(&self, path: &RepoPath, ignored: bool, now: SystemTime) -> io::Result<Option<Found>> {
        // A file may vanish between being listed and being read.
        let about =
            fs::symlink_metadata(path.on_disk(&self.root)).ok().filter(|about| about.is_file() || about.is_symlink());
        let Some(about) = about else { return Ok(None) };
        let (stamp, ignored) = (stamp_of(&about), ignored && !self.tracked.contains(path));
        let is_input = || self.revealed.contains(&Input { path: path.clone(), is_listed: false });
        if ignored && about.len() > LARGEST_IGNORED_FILE && !is_input() {
            return Ok(Some(Found { path: path.clone(), entry: None, is_worth_keeping: false }));
        }
        let known = self.digests.get(&stamp).copied();
        let digest = match known {
            Some(digest) => digest,
            None => self.read(path, &about)?.unwrap_or_else(|| Digest::of(&stamp.to_le_bytes())),
        };
        let entry = Some(Entry { ignored, ..entry_of(&about, digest) });
        Ok(Some(Found { path: path.clone(), entry, is_worth_keeping: known.is_none() && is_settled(&about, now) }))
    }

    /// `None` for a file that is too large, or cannot be read.
    fn read(&self, path: &RepoPath, about: &Metadata) -> io::Result<Option<Digest>> {
        let bytes =
            (about.len() <= LARGEST_FILE).then(|| read_entry(&path.on_disk(&self.root), kind_of(about)).ok()).flatten();
        let Some(bytes) = bytes else { return Ok(None) };
        let digest = Digest::of(&bytes);
        self.source.keep(self.secrets.contains(path), digest, bytes).map(|()| Some(digest))
    }

    /// The files below an ignored folder, unless there are many.
    pub fn files_if_small(&self, folder: &RepoPath) -> Option<Vec<RepoPath>> {
        const MOST_ENTRIES: usize = 500;
        const MOST_BYTES: u64 = 16 << 20;
        let walk = ignore::WalkBuilder::new(folder.on_disk(&self.root)).standard_filters(false).build();
        let is_closed = |entry: &ignore::DirEntry| {
            entry.file_name() == ".git"
                || self.secrets.layout.is_dependency_folder(&entry.file_name().to_string_lossy())
        };
        let found: Vec<_> = walk
            .flatten()
            .take(MOST_ENTRIES + 1)
            .map(|entry| (!is_closed(&entry)).then_some(entry))
            .collect::<Option<_>>()?;
        let files =
            || found.iter().filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file() || kind.is_symlink()));
        let sizes =
            files().filter_map(|file| Some(file.metadata().ok()?.len())).filter(|size| *size <= LARGEST_IGNORED_FILE);
        let is_own = self.lister.unseen().iter().any(|own| own.within(folder).is_some());
        (found.len() <= MOST_ENTRIES && !is_own && sizes.sum::<u64>() <= MOST_BYTES)
            .then(|| files().filter_map(|file| RepoPath::below(&self.root, file.path())).collect())
    }
}

pub(crate) fn kind_of(about: &Metadata) -> EntryKind {
    match about.mode() {
        _ if about.is_symlink() => EntryKind::Symlink,
        mode if mode & 0o100 != 0 => EntryKind::Executable,
        _ => EntryKind::File,
    }
}

pub(crate) fn entry_of(about: &Metadata, digest: Digest) -> Entry {
    let mode = (!about.is_symlink()).then_some(about.mode() & 0o777);
    Entry { digest, kind: kind_of(about), ignored: false, mode, stamp: stamp_of(about) }
}

pub(crate) fn read_entry(path: &Path, kind: EntryKind) -> io::Result<Vec<u8>> {
    if kind == EntryKind::Symlink { Ok(fs::read_link(path)?.into_os_string().into_vec()) } else { fs::read(path) }
}

/// Where a scanned file's content is found again: in the store if there is one, or else where the file lies.
struct Source {
    root: PathBuf,
    store: Option<Store>,
    /// A scan keeps these out of the store.
    secrets: Mutex<HashMap<Digest, Vec<u8>>>,
}

impl Source {
    fn keep(&self, is_secret: bool, digest: Digest, bytes: Vec<u8>) -> io::Result<()> {
        if is_secret {
            self.secrets.lock().unwrap_or_else(PoisonError::into_inner).insert(digest, bytes);
            return Ok(());
        }
        self.store.iter().try_for_each(|store| store.put(digest, &bytes))
    }
}

impl Contents for Source {
    fn read(&self, path: &RepoPath, entry: &Entry) -> Option<Vec<u8>> {
        let secret = self.secrets.lock().unwrap_or_else(PoisonError::into_inner).get(&entry.digest).cloned();
        secret.or_else(|| match &self.store {
            Some(store) => store.read(path, entry),
            None => read_entry(&path.on_disk(&self.root), entry.kind).ok(),
        })
    }
}
