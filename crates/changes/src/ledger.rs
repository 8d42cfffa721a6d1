//! Changes of forge's that never reached green. They stay under judgement in later runs, so running
//! again does not launder a weakened test.

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use forge_host::{Git, Store, Workspace, Written, write_durably};
use forge_seam::{Digest, Entry, Fault, RepoPath, Tree};
use serde::{Deserialize, Serialize};

use crate::StateDir;

const VERSION: u32 = 1;

#[derive(Default, Serialize, Deserialize)]
struct Record {
    version: u32,
    /// The commit that was checked out.
    head: Option<String>,
    files: BTreeMap<RepoPath, Pending>,
    #[serde(default)]
    ignored: Originals,
    /// While a command runs: the stored list of the files that the run began with.
    command_over: Option<Digest>,
    /// When the first pending command began. It may have written to installed packages, which are not listed.
    commands_since: Option<SystemTime>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Pending {
    original: Option<Entry>,
    left: Option<Digest>,
}

/// What the ignored files among the pending changes were before. `None` is no file. Its clones are one and the same.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Originals(Arc<Mutex<BTreeMap<RepoPath, Option<Entry>>>>);

impl Originals {
    pub fn all(&self) -> MutexGuard<'_, BTreeMap<RepoPath, Option<Entry>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub struct Ledger {
    file: PathBuf,
    workspace: Arc<Workspace>,
    store: Store,
    record: Record,
    listing: Option<Digest>,
}

impl Ledger {
    /// Reads what earlier runs left, and forgets what has since been undone or has become the user's own.
    pub fn open(state: &StateDir, workspace: &Arc<Workspace>, git: Option<&Git>, now: &Tree) -> Result<Self, Fault> {
        let (file, store) = (state.ledger_file(), workspace.store().expect("a run keeps what it scans").clone());
        let unreadable = |why: String| {
            Fault::new(format!("cannot read {}: {why}", file.display()), "Upgrade forge, or delete that file.")
        };
        let mut record = match std::fs::read(&file) {
            Ok(json) => serde_json::from_slice::<Record>(&json).map_err(|error| unreadable(error.to_string()))?,
            Err(error) if error.kind() == io::ErrorKind::NotFound => Record::default(),
            Err(error) => return Err(unreadable(error.to_string())),
        };
        if record.version > VERSION {
            return Err(unreadable("a newer forge wrote it".into()));
        }
        let head = git.and_then(|git| git.commit("HEAD"));
        // forge was killed during a command, so whatever differs from the start of that run is put down to it.
        let listing = record.command_over.take().filter(|_| record.head == head).and_then(|listing| store.get(listing));
        if let Some(then) = listing.and_then(|json| serde_json::from_slice::<BTreeMap<RepoPath, Entry>>(&json).ok()) {
            for path in then.keys().chain(now.paths()) {
                record
                    .files
                    .entry(path.clone())
                    .or_insert(Pending { original: then.get(path).copied(), left: now.digest(path) });
            }
        }
        // Taking a file out of an ignore file does not launder it.
        for (path, original) in record.ignored.all().extract_if(.., |path, _| now.is_visible(path)) {
            record.files.entry(path.clone()).or_insert(Pending { original, left: now.digest(&path) }).original =
                original;
        }
        record.files.retain(|path, file| {
            let current = now.digest(path);
            current != file.original.map(|entry| entry.digest) && (current == file.left || record.head == head)
        });
        (record.version, record.head) = (VERSION, head);
        Ok(Self { file, workspace: workspace.clone(), store, record, listing: None })
    }

    pub fn files(&self) -> impl Iterator<Item = &RepoPath> {
        self.record.files.keys()
    }

    /// `now`, as it was before the pending changes.
    pub fn base_of(&self, now: &Tree) -> Result<Tree, Fault> {
        let is_lost = |file: &Pending| file.original.is_some_and(|entry| !self.store.has(entry.digest));
        if let Some((path, _)) =
            self.record.files.iter().find(|(path, file)| is_lost(file) && !self.workspace.is_secret(path))
        {
            return Err(Fault::new(
                format!(
                    "an earlier run changed {path} and did not reach green, and forge's copy of what it held before is lost"
                ),
                format!(
                    "Restore that file. Or look the earlier run's changes over, and accept them by deleting {}.",
                    self.file.display()
                ),
            ));
        }
        let originals = self.record.files.iter().map(|(path, file)| (path.clone(), file.original));
        Ok(now.with_entries(originals).dated(self.record.commands_since.unwrap_or(now.as_of())))
    }

    pub fn originals(&self) -> &Originals {
        &self.record.ignored
    }

    pub fn note(&mut self, changes: &[Written]) -> io::Result<()> {
        let ignored = self.workspace.are_ignored(&Vec::from_iter(changes.iter().map(|change| &change.path)));
        for (Written { path, before, after }, is_ignored) in changes.iter().zip(ignored) {
            if is_ignored {
                self.record.ignored.all().entry(path.clone()).or_insert(*before);
            } else if !path.is_forges_own() {
                // A plan's ticks are forge's own, and no work to be judged.
                self.enter(path, *before, after.map(|entry| entry.digest));
            }
        }
        self.record.command_over = None;
        self.save()
    }

    fn enter(&mut self, path: &RepoPath, original: Option<Entry>, left: Option<Digest>) {
        self.record.files.entry(path.clone()).or_insert(Pending { original, left }).left = left;
    }

    pub fn entry(&self, path: &RepoPath) -> Option<Pending> {
        self.record.files.get(path).cloned()
    }

    /// Gives what it said about `path` so far.
    pub fn exchange(&mut self, path: &RepoPath, entry: Option<Pending>) -> Option<Pending> {
        match entry {
            Some(entry) => self.record.files.insert(path.clone(), entry),
            None => self.record.files.remove(path),
        }
    }

    pub fn expect_command(&mut self, tree: &Tree) -> io::Result<()> {
        if self.listing.is_none() {
            let json = serde_json::to_vec(
                &tree.entries().iter().filter(|(_, entry)| !entry.ignored).collect::<BTreeMap<_, _>>(),
            )?;
            self.store.put(*self.listing.insert(Digest::of(&json)), &json)?;
        }
        self.record.command_over = self.listing;
        self.record.commands_since.get_or_insert(tree.as_of());
        self.save()
    }

    /// To be called when the gate has passed everything.
    pub fn settle(&mut self) -> io::Result<()> {
        self.record.files.clear();
        self.record.ignored.all().clear();
        (self.listing, self.record.commands_since) = (None, None);
        self.save()
    }

    pub fn save(&self) -> io::Result<()> {
        write_durably(&self.file, &serde_json::to_vec(&self.record)?)
    }
}

/// What `path` held before a pending change that still stands, if there is one. The inner `None` is no file.
pub fn original_of(
    state: &StateDir,
    store: &Store,
    path: &RepoPath,
    current: Option<&[u8]>,
) -> Option<Option<Vec<u8>>> {
    let record: Record = serde_json::from_slice(&std::fs::read(state.ledger_file()).ok()?).ok()?;
    let visible = record.files.get(path).filter(|file| file.left == current.map(Digest::of)).map(|file| file.original);
    let original = visible.or_else(|| record.ignored.all().get(path).copied())?;
    Some(original.and_then(|entry| store.get(entry.digest)))
}
