//! The undo step of the task that is running. Each change is on disk before it happens, so that it survives a crash.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;
use std::{fs, io};

use forge_host::{Journals, Workspace, Written, stamp_at_the_end, write_private};
use forge_seam::{Entry, Fault, RepoPath, Tree};

use crate::effects;
use crate::ledger::Ledger;
use crate::state::{StateDir, cannot_keep_state};
use crate::steps::{Step, UnderWay, step_files};

/// The files as they were before a command that has no journal.
const LISTING: &str = "command.listing";
/// Its time says when the last forge ended.
const STAMP: &str = "command.ended";

/// Whose changes an undo step holds.
pub struct Task<'a> {
    pub session: &'a str,
    /// Its place in the session.
    pub goal: usize,
    pub title: &'a str,
    /// Whether its changes stay pending until a green, as a model's do.
    pub is_judged: bool,
}

/// The repo's lock must be held.
pub struct UndoLog {
    state: StateDir,
    workspace: Arc<Workspace>,
    file: PathBuf,
    step: Step,
    /// Steps that could have been redone, until something new is changed.
    undone: Vec<PathBuf>,
    is_judged: bool,
}

impl UndoLog {
    pub async fn open(
        state: &StateDir,
        workspace: &Arc<Workspace>,
        ledger: &mut Ledger,
        Task { session, goal, title, is_judged }: Task<'_>,
    ) -> Result<Self, Fault> {
        let mut files = recovered(state, workspace, ledger).await?;
        let next = state.undo_folder().join(format!("{}.json", files.last().map_or(1, |(number, _)| number + 1)));
        fs::remove_file(state.file(STAMP)).ok();
        stamp_at_the_end(Some(&state.file(STAMP)));
        let step = Step::new(session, goal, title);
        let mut history = Self {
            state: state.clone(),
            workspace: workspace.clone(),
            file: next,
            step,
            undone: Vec::new(),
            is_judged,
        };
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

    pub fn changed_paths(&self) -> impl Iterator<Item = &RepoPath> {
        self.step.files.iter().filter(|(_, swap)| swap.has_changed() && swap.is_work()).map(|(path, _)| path)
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
        match self.step.under_way.take() {
            Some(UnderWay::Write { path, before, after }) if has_happened => {
                self.note(&[Written { path, before, after }], false, ledger)
            }
            _ => self.close(),
        }
    }

    pub fn make_executable(&mut self, path: &RepoPath, ledger: &mut Ledger) -> io::Result<()> {
        let before = self.workspace.keep(path)?;
        self.workspace.make_executable(path)?;
        let written = Written { path: path.clone(), before, after: self.workspace.describe(path)? };
        self.note(&[written], false, ledger).map_err(|fault| io::Error::other(fault.cause))
    }

    /// `before` is a deep scan, for a command that has no journal.
    pub fn expect_command(&mut self, before: Option<&Tree>) -> Result<(), Fault> {
        if let Some(before) = before {
            let listing = serde_json::to_vec(&(before.entries(), before.opaque())).map_err(io::Error::from);
            listing.and_then(|json| write_private(&self.state.file(LISTING), &json)).map_err(cannot_keep_state)?;
        }
        self.step.under_way =
            Some(before.map_or(UnderWay::JournaledCommand, |tree| UnderWay::Command { since: tree.as_of() }));
        self.step.save(&self.file)
    }

    /// `lost` is what it has removed that was too large to keep.
    pub fn close_command(&mut self, lost: BTreeSet<RepoPath>) -> Result<(), Fault> {
        self.step.lost.extend(lost);
        self.step.under_way = None;
        self.close()
    }

    pub fn note(&mut self, written: &[Written], is_by_checks: bool, ledger: &mut Ledger) -> Result<(), Fault> {
        written.iter().for_each(|file| self.step.note(file, is_by_checks, ledger));
        if self.is_judged {
            // Before the step is closed, or a kill in between would leave the change out of judgement.
            ledger.note(written).map_err(cannot_keep_state)?;
        }
        self.close()
    }

    fn close(&mut self) -> Result<(), Fault> {
        if !self.step.has_changes() && self.step.under_way.is_none() {
            return fs::remove_file(&self.file).or(Ok(()));
        }
        self.undone.drain(..).for_each(|file| drop(fs::remove_file(file)));
        self.step.save(&self.file)
    }
}

/// The steps, after settling what a forge that was killed had under way.
pub(crate) async fn recovered(
    state: &StateDir,
    workspace: &Arc<Workspace>,
    ledger: &mut Ledger,
) -> Result<Vec<(u64, PathBuf)>, Fault> {
    let (files, journals) = (step_files(state), Journals::new(workspace, state.path()));
    let latest = files.last().map(|(_, file)| Step::read(file).map(|step| (file, step))).transpose()?;
    let Some((file, mut step)) = latest.filter(|(_, step)| !step.is_undone) else {
        // With nothing changed, it was the project's own checks that wrote.
        let discarded = effects::drain(workspace, &journals.of_checks, |_| Ok(()));
        return discarded.map(|()| files).map_err(cannot_keep_state);
    };
    let ended = fs::metadata(state.file(STAMP)).and_then(|stamp| stamp.modified()).ok();
    let mut written = Vec::new();
    let under_way = step.under_way.take();
    match &under_way {
        None | Some(UnderWay::JournaledCommand) => {}
        Some(UnderWay::Write { path, before, after }) => {
            workspace.remove_drafts_beside(path);
            let now = workspace.describe(path).map_err(cannot_keep_state)?;
            let has_happened = now.map(|entry| entry.digest) == after.map(|entry| entry.digest);
            written.extend(has_happened.then(|| Written { path: path.clone(), before: *before, after: now }));
        }
        Some(UnderWay::Command { since }) => {
            let listing: Option<(_, Vec<RepoPath>)> =
                fs::read(state.file(LISTING)).ok().and_then(|json| serde_json::from_slice(&json).ok());
            let now = workspace.scan_deeply().await?;
            if let Some((before, unread)) = &listing {
                let lost;
                (written, lost) = effects::by_comparing(workspace, (before, unread), &now, ended.unwrap_or(*since));
                step.lost.extend(lost);
            }
        }
    }
    let mut note = |mut written: Vec<Written>, is_by_checks: bool| {
        written.retain(|file| file.before.is_some() || !is_by_checks);
        // After a power cut nothing says when it ended. What undo then takes for the command's, redo brings back.
        let is_as_left = |file: &&Written| ended.is_none_or(|ended| !workspace.has_changed_since(&file.path, ended));
        written.iter().filter(is_as_left).for_each(|file| step.note(file, is_by_checks, ledger));
        ledger.note(&written)?;
        step.save(file).map_err(|fault| io::Error::other(fault.cause))
    };
    under_way
        .map_or(Ok(()), |_| note(written, false))
        .and_then(|()| effects::drain(workspace, &journals.of_commands, |written| note(written, false)))
        .and_then(|()| effects::drain(workspace, &journals.of_checks, |written| note(written, true)))
        .map_err(cannot_keep_state)?;
    if !step.has_changes() {
        fs::remove_file(file).map_err(cannot_keep_state)?;
    }
    Ok(step_files(state))
}
