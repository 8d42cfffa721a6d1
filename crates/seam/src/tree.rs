//! A repo's files at one moment.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::Arc;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use crate::RepoPath;

/// The blake3 hash of some content.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Digest([u8; 32]);

impl Digest {
    pub fn of(bytes: &[u8]) -> Self {
        blake3::hash(bytes).into()
    }
}

impl From<blake3::Hash> for Digest {
    fn from(hash: blake3::Hash) -> Self {
        Self(hash.into())
    }
}

impl From<Digest> for String {
    fn from(digest: Digest) -> Self {
        digest.to_string()
    }
}

impl TryFrom<String> for Digest {
    type Error = blake3::HexError;

    fn try_from(hex: String) -> Result<Self, Self::Error> {
        blake3::Hash::from_hex(hex).map(Self::from)
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        blake3::Hash::from(self.0).fmt(f)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EntryKind {
    File,
    Executable,
    /// Its content is the link's target.
    Symlink,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    pub digest: Digest,
    pub kind: EntryKind,
    /// Whether an ignore file hides it from version control.
    pub ignored: bool,
    /// Its permissions, where they are known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mode: Option<u32>,
    /// Differs after every write, even one that restores the earlier content.
    #[serde(skip)]
    pub stamp: u64,
}

impl Entry {
    pub fn is_same(&self, other: &Self) -> bool {
        (self.digest, self.kind) == (other.digest, other.kind)
    }

    /// The same, where `None` is no file.
    pub fn are_same(one: Option<Self>, other: Option<Self>) -> bool {
        one.zip(other).map_or(one.or(other).is_none(), |(one, other)| one.is_same(&other))
    }

    /// A file with `content`, in the place of `earlier`.
    pub fn of(content: &[u8], earlier: Option<Self>) -> Self {
        let digest = Digest::of(content);
        Self {
            digest,
            ..earlier.unwrap_or(Self { digest, kind: EntryKind::File, ignored: false, mode: None, stamp: 0 })
        }
    }
}

/// Where the bytes of a tree's files come from.
pub trait Contents: Send + Sync {
    fn read(&self, path: &RepoPath, entry: &Entry) -> Option<Vec<u8>>;
}

struct Nothing;

impl Contents for Nothing {
    fn read(&self, _: &RepoPath, _: &Entry) -> Option<Vec<u8>> {
        None
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ChangeKind {
    Created,
    Modified,
    Deleted,
}

impl ChangeKind {
    pub fn between(was_there: bool, is_there: bool) -> Self {
        match (was_there, is_there) {
            (false, _) => Self::Created,
            (_, false) => Self::Deleted,
            _ => Self::Modified,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Change {
    pub path: RepoPath,
    pub kind: ChangeKind,
}

#[derive(Clone)]
pub struct Tree {
    id: Digest,
    entries: Arc<BTreeMap<RepoPath, Entry>>,
    opaque: Vec<RepoPath>,
    /// Files in opaque folders that this tree lacks, whatever is on disk.
    removed: BTreeSet<RepoPath>,
    revealed: usize,
    epoch: u64,
    as_of: SystemTime,
    contents: Arc<dyn Contents>,
}

impl Tree {
    pub fn new(
        entries: BTreeMap<RepoPath, Entry>,
        opaque: Vec<RepoPath>,
        epoch: u64,
        contents: Arc<dyn Contents>,
    ) -> Self {
        let mut hasher = blake3::Hasher::new();
        hasher.update(&epoch.to_le_bytes());
        for (path, entry) in entries.iter().filter(|(_, entry)| !entry.ignored) {
            hasher.update(path.as_str().as_bytes()).update(&[0, entry.kind as u8]).update(&entry.digest.0);
        }
        let (id, as_of) = (hasher.finalize().into(), SystemTime::UNIX_EPOCH);
        Self { id, entries: Arc::new(entries), opaque, removed: BTreeSet::new(), revealed: 0, epoch, as_of, contents }
    }

    /// This tree with other content at some paths, where `None` takes the file away.
    pub fn with(&self, files: impl IntoIterator<Item = (RepoPath, Option<(EntryKind, Vec<u8>)>)>) -> Self {
        let mut layer = Layer { own: BTreeMap::new(), below: self.contents.clone() };
        let mut entry = |(kind, bytes): (EntryKind, Vec<u8>)| {
            let digest = Digest::of(&bytes);
            layer.own.insert(digest, bytes);
            Entry { digest, kind, ignored: false, mode: None, stamp: 0 }
        };
        let tree = self.with_entries(files.into_iter().map(|(path, file)| (path, file.map(&mut entry))));
        Self { contents: Arc::new(layer), ..tree }
    }

    /// The same files, with their bytes from another source.
    pub fn read_from(self, contents: Arc<dyn Contents>) -> Self {
        Self { contents, ..self }
    }

    /// The same for contents that this tree's source has.
    pub fn with_entries(&self, files: impl IntoIterator<Item = (RepoPath, Option<Entry>)>) -> Self {
        let (mut entries, mut removed) = ((*self.entries).clone(), self.removed.clone());
        for (path, entry) in files {
            entries.remove(&path);
            removed.remove(&path);
            match entry {
                Some(entry) => drop(entries.insert(path, entry)),
                None => removed.extend(self.is_opaque(&path).then_some(path)),
            }
        }
        let tree = Self::new(entries, self.opaque.clone(), self.epoch, self.contents.clone());
        Self { removed, revealed: self.revealed, as_of: self.as_of, ..tree }
    }

    pub fn empty() -> Self {
        Self::new(BTreeMap::new(), Vec::new(), 0, Arc::new(Nothing))
    }

    /// This tree as a fresh checkout has it, apart from the ignored folders that `is_kept`.
    pub fn without_ignored(mut self, is_kept: impl Fn(&RepoPath) -> bool) -> Self {
        Arc::make_mut(&mut self.entries).retain(|_, entry| !entry.ignored);
        self.opaque.retain(is_kept);
        self
    }

    pub fn dated(self, as_of: SystemTime) -> Self {
        Self { as_of, ..self }
    }

    /// Notes how many paths in opaque folders the scan was asked to read.
    pub fn revealing(self, revealed: usize) -> Self {
        Self { revealed, ..self }
    }

    pub fn revealed(&self) -> usize {
        self.revealed
    }

    /// When the repo was in this state.
    pub fn as_of(&self) -> SystemTime {
        self.as_of
    }

    /// A file as `with` takes it.
    pub fn file(&self, path: &RepoPath) -> Option<(EntryKind, Vec<u8>)> {
        Some((self.entries.get(path)?.kind, self.raw(path)?))
    }

    /// Equal for trees with the same epoch and the same files, ignored ones aside.
    pub fn id(&self) -> Digest {
        self.id
    }

    /// Ignored folders and very large ignored files: known to be there, but not read.
    pub fn opaque(&self) -> &[RepoPath] {
        &self.opaque
    }

    /// Whether the tree may know nothing of a file that is at `path`.
    pub fn is_opaque(&self, path: &RepoPath) -> bool {
        self.opaque.iter().any(|folder| path.within(folder).is_some())
    }

    pub fn removed(&self) -> &BTreeSet<RepoPath> {
        &self.removed
    }

    pub fn is_visible(&self, path: &RepoPath) -> bool {
        self.entries.get(path).is_some_and(|entry| !entry.ignored)
    }

    /// Rises whenever something opaque is known to have changed.
    pub fn epoch(&self) -> u64 {
        self.epoch
    }

    pub fn entries(&self) -> &BTreeMap<RepoPath, Entry> {
        &self.entries
    }

    /// The files that are not ignored.
    pub fn paths(&self) -> impl Iterator<Item = &RepoPath> {
        self.entries.iter().filter(|(_, entry)| !entry.ignored).map(|(path, _)| path)
    }

    pub fn digest(&self, path: &RepoPath) -> Option<Digest> {
        self.entries.get(path).map(|entry| entry.digest)
    }

    pub fn contains(&self, path: &RepoPath) -> bool {
        self.entries.contains_key(path)
    }

    /// The bytes of the entry itself, which for a link are its target's name.
    pub fn raw(&self, path: &RepoPath) -> Option<Vec<u8>> {
        self.contents.read(path, self.entries.get(path)?)
    }

    /// A file's bytes, through links that stay in the repo.
    pub fn read(&self, path: &RepoPath) -> Option<Vec<u8>> {
        const MOST_LINKS: usize = 8;
        let mut path = path.clone();
        for _ in 0..MOST_LINKS {
            let bytes = self.raw(&path)?;
            if self.entries[&path].kind != EntryKind::Symlink {
                return Some(bytes);
            }
            path = path.parent().join(String::from_utf8(bytes).ok()?)?;
        }
        None
    }

    /// A file's text, without a byte order mark.
    pub fn text(&self, path: &RepoPath) -> Option<String> {
        let text =
            String::from_utf8(self.read(path)?).unwrap_or_else(|odd| String::from_utf8_lossy(odd.as_bytes()).into());
        Some(text.strip_prefix('\u{feff}').map(str::to_owned).unwrap_or(text))
    }

    /// What differs from `earlier`, in path order, ignored files included.
    pub fn changes_since(&self, earlier: &Self) -> Vec<Change> {
        self.compare(earlier, Entry::is_same)
    }

    /// What differs from `earlier`, leaving out files that are ignored on both sides.
    pub fn visible_changes_since(&self, earlier: &Self) -> Vec<Change> {
        let mut changes = self.changes_since(earlier);
        changes.retain(|change| self.is_visible(&change.path) || earlier.is_visible(&change.path));
        changes
    }

    /// What was written since `earlier`, even if it was then written back. A tool that reads the disk
    /// by itself may have seen the version in between.
    pub fn writes_since(&self, earlier: &Self) -> Vec<Change> {
        self.compare(earlier, |now, then| (now.digest, now.stamp) == (then.digest, then.stamp))
    }

    fn compare(&self, earlier: &Self, same: impl Fn(&Entry, &Entry) -> bool) -> Vec<Change> {
        let mut changes = Vec::new();
        let (mut now, mut then) = (self.entries.iter().peekable(), earlier.entries.iter().peekable());
        while !Arc::ptr_eq(&self.entries, &earlier.entries) {
            let order = match (now.peek(), then.peek()) {
                (Some((path, _)), Some((other, _))) => path.cmp(other),
                (Some(_), None) => Ordering::Less,
                (None, Some(_)) => Ordering::Greater,
                (None, None) => break,
            };
            let (now, then) = (now.next_if(|_| order.is_le()), then.next_if(|_| order.is_ge()));
            if now.zip(then).is_none_or(|((_, now), (_, then))| !same(now, then)) {
                let kind = ChangeKind::between(then.is_some(), now.is_some());
                changes.extend(now.or(then).map(|(path, _)| Change { path: path.clone(), kind }));
            }
        }
        changes
    }
}

struct Layer {
    own: BTreeMap<Digest, Vec<u8>>,
    below: Arc<dyn Contents>,
}

impl Contents for Layer {
    fn read(&self, path: &RepoPath, entry: &Entry) -> Option<Vec<u8>> {
        self.own.get(&entry.digest).cloned().or_else(|| self.below.read(path, entry))
    }
}
