//! What each task has changed, noted before it happens so that it survives a kill.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;
use std::{fs, io};

use forge_host::{Workspace, stamp_at_the_end, write_private};
use forge_seam::{Entry, Fault, RepoPath, Tree};
use serde::{Deserialize, Serialize};

use super::StateDir;
use super::state::cannot_keep_state;
use crate::FileChange;
use crate::ledger::{Ledger, Pending};

const VERSION: u32 = 1;
/// The files as they were before the command that is running, and when forge ended if it did so meanwhile.
const LISTING: &str = "command.listing";
const STAMP: &str = "command.ended";

/// A deep scan's entries, and what it did not read.
type Listing<'a> = (&'a BTreeMap<RepoPath, Entry>, &'a [RepoPath]);

/// Whose changes an undo step holds.
pub struct Task<'a> {
    pub session: &'a str,
    /// Its place in the session.
    pub goal: usize,
    pub title: &'a str,
}

/// One task's changes.
#[derive(Serialize, Deserialize)]
pub(crate) struct Step {
    version: u32,
    pub session: String,
    /// The task's place in its session, by which a resumed run finds its step again.
    goal: usize,
    pub task: String,
    pub began: SystemTime,
    pub is_undone: bool,
    pub files: BTreeMap<RepoPath, Swap>,
    /// What commands have removed that was too large to keep. A new file may be its only copy.
    pub lost: BTreeSet<RepoPath>,
    under_way: Option<UnderWay>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum UnderWay {
    Write { path: RepoPath, before: Option<Entry>, after: Option<Entry> },
    Command { since: SystemTime },
}

/// Undoing and redoing both exchange `present` for `other`.
#[derive(Serialize, Deserialize)]
pub(crate) struct Swap {
    pub present: Option<Entry>,
    pub other: Option<Entry>,
    /// What the ledger says while `other` is in place, so that neither direction launders a change.
    #[serde(rename = "unsettled")]
    pub pending: Option<Pending>,
    /// Someone else changed the file between two of forge's changes, and `other` is their version.
    pub is_partial: bool,
    pub is_undone: bool,
}

impl Swap {
    fn is_ignored(&self) -> bool {
        self.present.or(self.other).is_some_and(|entry| entry.ignored)
    }
}

pub(crate) fn is_same(one: Option<Entry>, other: Option<Entry>) -> bool {
    one.map(|entry| (entry.digest, entry.kind)) == other.map(|entry| (entry.digest, entry.kind))
}

/// The files of the steps, oldest first.
fn step_files(state: &StateDir) -> Vec<(u64, PathBuf)> {
    let files = fs::read_dir(state.undo_folder()).into_iter().flatten().flatten();
    let mut numbered: Vec<_> = files
        .filter_map(|file| Some((file.file_name().to_str()?.strip_suffix(".json")?.parse().ok()?, file.path())))
        .collect();
    numbered.sort();
    numbered
}

impl Step {
    pub fn read(file: &Path) -> Result<Self, Fault> {
        let step = fs::read(file)
            .and_then(|json| Ok(serde_json::from_slice::<Self>(&json)?))
            .map_err(|error| error.to_string());
        let step =
            step.and_then(|step| if step.version > VERSION { Err("a newer forge wrote it".into()) } else { Ok(step) });
        step.map_err(|why| {
            Fault::new(format!("cannot read {}: {why}", file.display()), "Upgrade forge, or delete that file.")
        })
    }

    pub fn save(&self, file: &Path) -> Result<(), Fault> {
        serde_json::to_vec(self)
            .map_err(io::Error::from)
            .and_then(|json| write_private(file, &json))
            .map_err(cannot_keep_state)
    }

    fn note(&mut self, path: &RepoPath, before: Option<Entry>, after: Option<Entry>, ledger: &Ledger) {
        let first = |is_partial| Swap {
            present: after,
            other: before,
            pending: ledger.entry(path),
            is_partial,
            is_undone: false,
        };
        match self.files.get_mut(path) {
            Some(swap) if swap.is_undone => *swap = first(false),
            Some(swap) if is_same(swap.present, before) => swap.present = after,
            Some(swap) => *swap = first(true),
            None => drop(self.files.insert(path.clone(), first(false))),
        }
    }

    /// Notes what a command has done, between the listing `before` and the time when it `ended`.
    fn note_command(
        &mut self,
        workspace: &Workspace,
        (before, unread): Listing,
        after: &Tree,
        ended: SystemTime,
        ledger: &Ledger,
    ) {
        let is_gone = |path: &&RepoPath| workspace.changed_at(path).is_none();
        self.lost.extend(unread.iter().filter(is_gone).filter(|path| !workspace.is_dependency_folder(path)).cloned());
        for path in
            changed_paths(before, unread, after).into_iter().filter(|path| !workspace.has_changed_since(path, ended))
        {
            let old = before.get(path).copied();
            let is_kept = old.zip(workspace.store()).is_none_or(|(entry, store)| store.path_of(entry.digest).exists());
            self.lost.extend((!is_kept).then(|| path.clone()));
            self.note(path, old, after.entries().get(path).copied(), ledger);
        }
    }

    fn changed_paths(&self) -> impl Iterator<Item = &RepoPath> {
        self.files.iter().filter(|(_, swap)| !is_same(swap.present, swap.other)).map(|(path, _)| path)
    }

    fn has_changes(&self) -> bool {
        self.changed_paths().next().is_some()
    }
}

/// The undo step of the task that is running. The repo's lock must be held.
pub struct UndoLog {
    state: StateDir,
    workspace: Arc<Workspace>,
    file: PathBuf,
    step: Step,
    /// Steps that could have been redone, until something new is changed.
    undone: Vec<PathBuf>,
}

impl UndoLog {
    pub async fn open(
        state: &StateDir,
        workspace: &Arc<Workspace>,
        ledger: &mut Ledger,
        Task { session, goal, title }: Task<'_>,
    ) -> Result<Self, Fault> {
        let mut files = recovered(state, workspace, ledger).await?;
        let next = state.undo_folder().join(format!("{}.json", files.last().map_or(1, |(number, _)| number + 1)));
        let (session, task) = (session.to_owned(), forge_host::clip(title, 200));
        let step = Step {
            version: VERSION,
            session,
            goal,
            task,
            began: SystemTime::now(),
            is_undone: false,
            files: BTreeMap::new(),
            lost: BTreeSet::new(),
            under_way: None,
        };
        let mut history =
            Self { state: state.clone(), workspace: workspace.clone(), file: next, step, undone: Vec::new() };
        while let Some((_, file)) = files.pop() {
            let step = Step::read(&file)?;
            if step.is_undone {
                history.undone.push(file);
                continue;
            } else if (&step.session, step.goal) == (&history.step.session, goal) {
                (history.file, history.step) = (file, step);
            }
            break;
        }
        Ok(history)
    }

    /// Ignored files are left out, since they are no work that a gate judges.
    pub fn changed_paths(&self) -> impl Iterator<Item = &RepoPath> {
        self.step.changed_paths().filter(|path| !self.step.files[*path].is_ignored())
    }

    /// What the files held before the task, also before it was resumed.
    pub fn originals(&self) -> BTreeMap<RepoPath, Option<Vec<u8>>> {
        let content =
            |entry: Entry| self.workspace.store().and_then(|store| store.get(entry.digest)).unwrap_or_default();
        let work = self.changed_paths().filter(|path| !path.is_forges_own());
        work.map(|path| (path.clone(), self.step.files[path].other.map(content))).collect()
    }

    /// To be called before `path` gets `content`, and followed by `close_write`.
    pub fn expect_write(&mut self, path: &RepoPath, content: Option<&[u8]>) -> Result<(), Fault> {
        let before = self.workspace.keep(path).map_err(cannot_keep_state)?;
        let after = content.map(|content| Entry::of(content, before));
        self.step.under_way = Some(UnderWay::Write { path: path.clone(), before, after });
        self.step.save(&self.file)
    }

    pub fn close_write(&mut self, has_happened: bool, ledger: &mut Ledger) -> Result<(), Fault> {
        if let Some(UnderWay::Write { path, before, after }) = self.step.under_way.take().filter(|_| has_happened) {
            self.step.note(&path, before, after, ledger);
            // Before the step is closed, or a kill in between would leave the change out of judgement.
            ledger.note_one(&path, before, after).map_err(cannot_keep_state)?;
        }
        self.close()
    }

    pub fn make_executable(&mut self, path: &RepoPath, ledger: &Ledger) -> io::Result<()> {
        let before = self.workspace.keep(path)?;
        self.workspace.make_executable(path)?;
        self.step.note(path, before, self.workspace.keep(path)?, ledger);
        self.close().map_err(|fault| io::Error::other(fault.cause))
    }

    /// `before` is a deep scan.
    pub fn expect_command(&mut self, before: &Tree) -> Result<(), Fault> {
        let listing = serde_json::to_vec(&(before.entries(), before.opaque())).map_err(io::Error::from);
        listing.and_then(|json| write_private(&self.state.file(LISTING), &json)).map_err(cannot_keep_state)?;
        stamp_at_the_end(Some(&self.state.file(STAMP)));
        self.step.under_way = Some(UnderWay::Command { since: before.as_of() });
        self.step.save(&self.file)
    }

    pub fn close_command(
        &mut self,
        before: &Tree,
        after: &Tree,
        ended: SystemTime,
        ledger: &Ledger,
    ) -> Result<(), Fault> {
        // A secret is not in the store, unless that is the only way not to lose it.
        for path in changed_paths(before.entries(), before.opaque(), after)
            .into_iter()
            .filter(|path| self.workspace.is_secret(path))
        {
            if let Some(((entry, content), store)) =
                before.entries().get(path).zip(before.raw(path)).zip(self.workspace.store())
            {
                store.put(entry.digest, &content).map_err(cannot_keep_state)?;
            }
        }
        self.step.note_command(&self.workspace, (before.entries(), before.opaque()), after, ended, ledger);
        self.step.under_way = None;
        stamp_at_the_end(None);
        self.close()
    }

    fn close(&mut self) -> Result<(), Fault> {
        if !self.step.has_changes() {
            return fs::remove_file(&self.file).or(Ok(()));
        }
        self.undone.drain(..).for_each(|file| drop(fs::remove_file(file)));
        self.step.save(&self.file)
    }
}

/// A file that has only come into or gone out of sight, with its folder, has not changed.
fn changed_paths<'a>(before: &'a BTreeMap<RepoPath, Entry>, unread: &[RepoPath], after: &'a Tree) -> Vec<&'a RepoPath> {
    let all = before.keys().chain(after.entries().keys().filter(|path| !before.contains_key(*path)));
    let differs = |path: &&RepoPath| !is_same(before.get(*path).copied(), after.entries().get(*path).copied());
    let is_in = |path: &RepoPath, folders: &[RepoPath]| folders.iter().any(|folder| path.within(folder).is_some());
    let was_seen = |path: &&RepoPath| {
        (before.contains_key(*path) || !is_in(path, unread)) && (after.contains(path) || !is_in(path, after.opaque()))
    };
    all.filter(differs).filter(was_seen).collect()
}

/// The steps, after settling what a forge that was killed had under way.
pub(crate) async fn recovered(
    state: &StateDir,
    workspace: &Arc<Workspace>,
    ledger: &mut Ledger,
) -> Result<Vec<(u64, PathBuf)>, Fault> {
    let files = step_files(state);
    let Some((_, file)) = files.last() else { return Ok(files) };
    let mut step = Step::read(file)?;
    match step.under_way.take() {
        None => return Ok(files),
        Some(UnderWay::Write { path, before, after }) => {
            workspace.remove_drafts_beside(&path);
            let now = workspace.keep(&path).map_err(cannot_keep_state)?;
            if now.map(|entry| entry.digest) == after.map(|entry| entry.digest) {
                step.note(&path, before, now, ledger);
                ledger.note_one(&path, before, now).map_err(cannot_keep_state)?;
            }
        }
        Some(UnderWay::Command { since }) => {
            let listing: Option<(_, Vec<RepoPath>)> =
                fs::read(state.file(LISTING)).ok().and_then(|json| serde_json::from_slice(&json).ok());
            let ended = fs::metadata(state.file(STAMP)).and_then(|stamp| stamp.modified()).unwrap_or(since);
            let now = workspace.scan_deeply().await?;
            if let Some((before, unread)) = &listing {
                step.note_command(workspace, (before, unread), &now, ended, ledger);
            }
        }
    }
    if step.has_changes() {
        step.save(file)?
    } else {
        fs::remove_file(file).map_err(cannot_keep_state)?
    }
    Ok(step_files(state))
}

/// How the files that a session has changed differ from what they were before it.
pub fn changes_of(state: &StateDir, workspace: &Workspace, session: &str) -> Result<Vec<FileChange>, Fault> {
    let mut originals = BTreeMap::new();
    for (_, file) in step_files(state).into_iter().rev() {
        let step = Step::read(&file)?;
        let is_shown = |swap: &Swap| step.session == session && !step.is_undone && !swap.is_ignored();
        originals.extend(
            step.files.iter().filter(|(_, swap)| is_shown(swap)).map(|(path, swap)| (path.clone(), swap.other)),
        );
    }
    let content = |entry: Option<Entry>| {
        entry.map(|entry| workspace.store().and_then(|store| store.get(entry.digest)).unwrap_or_default())
    };
    let sides = originals
        .iter()
        .map(|(path, then)| (path, *then, workspace.keep(path).ok().flatten()))
        .filter(|(_, then, now)| !is_same(*then, *now));
    Ok(sides
        .map(|(path, then, now)| {
            FileChange::between(workspace, path, content(then).as_deref(), content(now).as_deref())
        })
        .collect())
}
