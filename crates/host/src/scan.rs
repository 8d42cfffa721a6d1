//! Reading the state of the repo's files, cheaply enough to do it after every step.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs::{self, Metadata};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, SystemTime};

use forge_seam::{Contents, Digest, Entry, EntryKind, Layout, RepoPath, Tree};
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use rayon::prelude::*;

use crate::{Git, SecretFiles, Store};

/// Larger files are known by their size and times, and their content is not kept.
pub(crate) const LARGEST_FILE: u64 = 64 << 20;
const LARGEST_IGNORED_FILE: u64 = 1 << 20;
const MOST_REMEMBERED: usize = 200_000;
/// A file this fresh could be written again without its times changing.
const CLOCK_STEP: Duration = Duration::from_secs(2);

pub(crate) struct Scanner {
    root: PathBuf,
    layout: &'static Layout,
    source: Arc<Source>,
    /// Files that count whatever the ignore files say.
    pub tracked: BTreeSet<RepoPath>,
    pub unseen: Vec<RepoPath>,
    pub secrets: SecretFiles,
    pub epoch: u64,
    /// Each `.git` that the latest scan met.
    pub repositories: Vec<RepoPath>,
    digests: HashMap<u64, Digest>,
    ignore_files: HashMap<PathBuf, (Vec<u8>, Arc<Gitignore>)>,
}

#[derive(Default)]
struct Listing {
    files: Vec<(RepoPath, bool)>,
    opaque: Vec<RepoPath>,
    repositories: Vec<RepoPath>,
}

impl Scanner {
    pub fn new(root: PathBuf, secrets: SecretFiles, store: Option<Store>) -> Self {
        let (tracked, digests, ignore_files) = Default::default();
        let source = Arc::new(Source { root: root.clone(), store, secrets: Mutex::default() });
        Self {
            root,
            layout: secrets.layout,
            source,
            tracked,
            unseen: Vec::new(),
            secrets,
            epoch: 0,
            repositories: Vec::new(),
            digests,
            ignore_files,
        }
    }

    pub fn list(&mut self) -> Vec<RepoPath> {
        let (mut listing, mut rules) = (Listing::default(), self.outer_rules());
        self.walk(&RepoPath::root(), &mut rules, &mut listing).ok();
        listing.files.into_iter().filter(|(_, ignored)| !ignored).map(|(path, _)| path).collect()
    }

    /// A `deep` scan also reads the ignored folders that are small.
    pub fn scan(&mut self, deep: bool) -> io::Result<Tree> {
        let mut listing = Listing::default();
        let mut rules = self.outer_rules();
        self.walk(&RepoPath::root(), &mut rules, &mut listing)?;
        let Listing { mut files, mut opaque, repositories } = listing;
        self.repositories = repositories;
        opaque.retain(|folder| {
            let inside = (deep && !self.layout.is_dependency_folder(folder.name()))
                .then(|| self.files_if_small(folder))
                .flatten();
            inside
                .map(|inside| {
                    files.extend(inside.into_iter().map(|path| (path.clone(), !self.tracked.contains(&path))))
                })
                .is_none()
        });
        for folder in &opaque {
            let inside = self.tracked.range(folder.child("")..).take_while(|path| path.within(folder).is_some());
            files.extend(inside.map(|path| (path.clone(), false)));
        }

        let settled = SystemTime::now() - CLOCK_STEP;
        let read = files.into_par_iter().filter_map(|(path, ignored)| {
            // A file may vanish between being listed and being read.
            let metadata = fs::symlink_metadata(path.on_disk(&self.root)).ok().filter(|found| !found.is_dir())?;
            let entry = if ignored && metadata.len() > LARGEST_IGNORED_FILE {
                Ok(None)
            } else {
                self.entry(&path, &metadata, ignored).map(Some)
            };
            Some(entry.map(|entry| (path, entry, changed_at(&metadata) < settled)))
        });
        let read = read.collect::<io::Result<Vec<_>>>()?;
        let mut entries = BTreeMap::new();
        // What only deep scans see is remembered from one to the next.
        let mut digests =
            if self.digests.len() < MOST_REMEMBERED { std::mem::take(&mut self.digests) } else { HashMap::new() };
        for (path, entry, settled) in read {
            match entry {
                None => opaque.push(path),
                Some(entry) => {
                    digests.extend(settled.then_some((entry.stamp, entry.digest)));
                    entries.insert(path, entry);
                }
            }
        }
        self.digests = digests;
        Ok(Tree::new(entries, opaque, self.epoch, self.source.clone()).dated(settled + CLOCK_STEP))
    }

    fn files_if_small(&self, folder: &RepoPath) -> Option<Vec<RepoPath>> {
        const MOST_ENTRIES: usize = 500;
        const MOST_BYTES: u64 = 16 << 20;
        let walk = ignore::WalkBuilder::new(folder.on_disk(&self.root)).standard_filters(false).build();
        let found: Vec<_> = walk.flatten().take(MOST_ENTRIES + 1).collect();
        let is_closed = |entry: &ignore::DirEntry| {
            entry.file_name() == ".git" || self.layout.is_dependency_folder(&entry.file_name().to_string_lossy())
        };
        let files =
            || found.iter().filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file() || kind.is_symlink()));
        let sizes =
            files().filter_map(|file| Some(file.metadata().ok()?.len())).filter(|size| *size <= LARGEST_IGNORED_FILE);
        let is_own = self.unseen.iter().any(|own| own.within(folder).is_some());
        (found.len() <= MOST_ENTRIES && !is_own && !found.iter().any(is_closed) && sizes.sum::<u64>() <= MOST_BYTES)
            .then(|| files().filter_map(|file| RepoPath::below(&self.root, file.path())).collect())
    }

    pub fn entry(&self, path: &RepoPath, metadata: &Metadata, ignored: bool) -> io::Result<Entry> {
        let kind = match metadata.mode() {
            _ if metadata.is_symlink() => EntryKind::Symlink,
            mode if mode & 0o100 != 0 => EntryKind::Executable,
            _ => EntryKind::File,
        };
        let mut hasher = DefaultHasher::new();
        (metadata.dev(), metadata.ino(), metadata.len(), metadata.modified().ok(), changed_at(metadata))
            .hash(&mut hasher);
        let stamp = hasher.finish();
        let unread = Digest::of(&stamp.to_le_bytes());
        let digest = match self.digests.get(&stamp) {
            Some(&digest) => digest,
            None if metadata.len() > LARGEST_FILE => unread,
            None => match read_entry(&path.on_disk(&self.root), kind) {
                Err(_) => unread,
                Ok(bytes) => {
                    let digest = Digest::of(&bytes);

                    self.source.keep(self.secrets.contains(path), digest, bytes)?;
                    digest
                }
            },
        };
        Ok(Entry {
            digest,
            kind,
            ignored,
            mode: (kind != EntryKind::Symlink).then_some(metadata.mode() & 0o777),
            stamp,
        })
    }

    fn walk(&mut self, folder: &RepoPath, rules: &mut Vec<Arc<Gitignore>>, listing: &mut Listing) -> io::Result<()> {
        let on_disk = folder.on_disk(&self.root);
        let children: Vec<fs::DirEntry> = match fs::read_dir(&on_disk) {
            Ok(children) => children.flatten().collect(),
            Err(error) if folder.is_root() => return Err(error),
            Err(_) => return Ok(()),
        };
        let outer = rules.len();
        if children.iter().any(|child| child.file_name() == ".gitignore") {
            rules.extend(self.rules_in(&on_disk, &on_disk.join(".gitignore")));
        }
        for child in children {
            let (Ok(name), Ok(kind)) = (child.file_name().into_string(), child.file_type()) else { continue };
            let path = folder.child(&name);
            let ruling =
                rules.iter().rev().map(|rules| rules.matched(child.path(), kind.is_dir())).find(|m| !m.is_none());
            let ignored = ruling.is_some_and(|ruling| ruling.is_ignore());
            if name == ".git" {
                listing.repositories.push(path);
            } else if self.unseen.contains(&path) {
                continue;
            } else if self.layout.is_dependency_folder(&name) || (kind.is_dir() && ignored) {
                listing.opaque.push(path);
            } else if kind.is_dir() {
                self.walk(&path, rules, listing)?;
            } else if kind.is_file() || kind.is_symlink() {
                let ignored = ignored && !self.tracked.contains(&path);
                listing.files.push((path, ignored));
            }
        }
        rules.truncate(outer);
        Ok(())
    }

    /// The rules that reach the root from outside it, weakest first.
    fn outer_rules(&mut self) -> Vec<Arc<Gitignore>> {
        let root = self.root.clone();
        let Some(top) = Git::top_of(&root) else { return Vec::new() };
        let mut files = vec![(top, Git::common_folder(top).join("info/exclude"))];
        let above: Vec<&Path> = root.ancestors().skip(1).take_while(|folder| folder.starts_with(top)).collect();
        files.extend(above.into_iter().rev().map(|folder| (folder, folder.join(".gitignore"))));
        let rules: Vec<_> = files.iter().filter_map(|(folder, file)| self.rules_in(folder, file)).collect();
        // A project inside an ignored folder is no part of the repo around it.
        let disowned =
            root != top && rules.iter().any(|rules| rules.matched_path_or_any_parents(&root, true).is_ignore());
        if disowned { Vec::new() } else { rules }
    }

    fn rules_in(&mut self, folder: &Path, file: &Path) -> Option<Arc<Gitignore>> {
        let text = fs::read(file).ok()?;
        if self.ignore_files.get(file).is_none_or(|(known, _)| *known != text) {
            let mut builder = GitignoreBuilder::new(folder);
            // Like git, pass over a line that is not a valid pattern.
            let _ = builder.add(file);
            self.ignore_files.insert(file.to_owned(), (text, Arc::new(builder.build().ok()?)));
        }
        Some(self.ignore_files[file].1.clone())
    }
}

/// When the file's content or attributes last changed. Unlike the modification time, no program can set it.
pub(crate) fn changed_at(metadata: &Metadata) -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::new(metadata.ctime().unsigned_abs(), metadata.ctime_nsec() as u32)
}

/// A package manager that links a file into another project changes its attributes too, so for a file with
/// several names only the modification time tells.
pub(crate) fn written_since(metadata: &Metadata, since: SystemTime) -> bool {
    let shared = metadata.is_file() && metadata.nlink() > 1;
    changed_at(metadata) >= since && (!shared || metadata.modified().is_ok_and(|time| time >= since))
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
