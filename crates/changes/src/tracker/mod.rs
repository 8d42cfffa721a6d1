//! The one way in which a task changes the repo: each change is noted for undo, and stays pending until a green.

mod command;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use forge_host::{Git, Workspace, WriteError, in_place, is_draft};
use forge_seam::shell::Word;
use forge_seam::{Fault, RepoPath, Tree};

use crate::diff::{FileChange, patch};
use crate::ledger::{Ledger, Originals};
use crate::state::{Lock, StateDir, cannot_keep_state};
use crate::undo_log::{Task, UndoLog};

pub use command::{CommandEffects, CommandKind, Reverted};

pub struct Tracker {
    workspace: Arc<Workspace>,
    state: StateDir,
    ledger: Ledger,
    undo_log: UndoLog,
    /// The repo as of the latest scan.
    tree: Arc<Tree>,
    /// Each file that the task has changed, with what it held before the first such change.
    originals: BTreeMap<RepoPath, Option<Vec<u8>>>,
    edits: usize,
    /// Changed by the task since the latest scan.
    unscanned: BTreeSet<RepoPath>,
    changed_by_others: BTreeSet<RepoPath>,
    /// A command whose effects have not been recorded yet.
    command: Option<command::Running>,
    on_change: Box<dyn Fn(FileChange) + Send + Sync>,
    _lock: Lock,
}

impl Tracker {
    /// Takes a snapshot, after settling what a forge that was killed had under way. `workspace` needs a store.
    #[tracing::instrument(name = "snapshot", level = "debug", skip_all)]
    pub async fn open(
        workspace: Arc<Workspace>,
        state: StateDir,
        lock: Lock,
        task: Task<'_>,
        on_change: impl Fn(FileChange) + Send + Sync + 'static,
    ) -> Result<Self, Fault> {
        let git = Git::at(workspace.root());
        workspace.track_git_index().await;
        let mut tree = workspace.scan().await?;
        let mut ledger = Ledger::open(&state, &workspace, git.as_ref(), &tree)?;
        let undo_log = UndoLog::open(&state, &workspace, &mut ledger, task).await?;
        // A draft that a killed forge had left is gone by now.
        if tree.paths().any(|path| is_draft(path.name())) {
            tree = workspace.scan().await?;
        }
        // From here on, no file can be put out of sight by ignoring it.
        workspace.track(tree.paths().cloned());
        Ok(Self {
            originals: undo_log.originals(),
            workspace,
            state,
            ledger,
            undo_log,
            tree,
            edits: 0,
            unscanned: BTreeSet::new(),
            changed_by_others: BTreeSet::new(),
            command: None,
            on_change: Box::new(on_change),
            _lock: lock,
        })
    }

    pub fn tree(&self) -> &Arc<Tree> {
        &self.tree
    }

    /// The repo without the pending changes, against which they are judged.
    pub fn base(&self) -> Result<Tree, Fault> {
        in_place(|| self.ledger.base_of(&self.tree))
    }

    /// The same for ignored files, now and as the task goes on.
    pub fn ignored_originals(&self) -> Originals {
        self.ledger.originals().clone()
    }

    /// Whether the task has changed something since the latest scan.
    pub fn is_stale(&self) -> bool {
        !self.unscanned.is_empty()
    }

    /// The files whose changes have not reached green, those of earlier tasks included.
    pub fn pending(&self) -> impl Iterator<Item = &RepoPath> {
        self.ledger.files()
    }

    /// To be called when the gate has passed everything.
    pub fn mark_green(&mut self) -> Result<(), Fault> {
        self.ledger.settle().map_err(cannot_keep_state)
    }

    /// Scans the repo again. No command may be open.
    pub async fn refresh(&mut self) -> Result<(), Fault> {
        let before = std::mem::replace(&mut self.tree, self.workspace.scan().await?);
        let changed = self.tree.visible_changes_since(&before).into_iter().map(|change| change.path);
        self.changed_by_others.extend(changed.filter(|path| !self.unscanned.contains(path)));
        self.unscanned.clear();
        Ok(())
    }

    /// Whether someone else has changed a file of the task's, or one that `matters`.
    pub fn others_have_changed(&self, matters: impl Fn(&RepoPath) -> bool) -> bool {
        self.changed_by_others.iter().any(|path| self.has_touched(path) || matters(path))
    }

    pub fn forget_changes_by_others(&mut self) {
        self.changed_by_others.clear();
    }

    /// What this task has changed, also before it was resumed.
    pub fn changed_paths(&self) -> impl Iterator<Item = &RepoPath> {
        self.undo_log.changed_paths()
    }

    /// How many changes it has made since this was opened, even if it took them back.
    pub fn edits(&self) -> usize {
        self.edits
    }

    pub fn has_touched(&self, path: &RepoPath) -> bool {
        self.originals.contains_key(path)
    }

    /// Whether every file that the task has touched is as it was.
    pub fn is_unchanged(&self) -> bool {
        self.originals.iter().all(|(path, original)| self.tree.raw(path) == *original)
    }

    /// The net effect of the task so far.
    pub fn changes(&self) -> Vec<FileChange> {
        // A file in an ignored folder is not in the tree.

        let sides = self
            .originals
            .iter()
            .map(|(path, before)| (path, before, self.tree.raw(path).or_else(|| self.workspace.read(path))));
        let changed = sides.filter(|(_, before, after)| *before != after);
        in_place(|| {
            changed
                .map(|(path, before, after)| {
                    FileChange::between(&self.workspace, path, before.as_deref(), after.as_deref())
                })
                .collect()
        })
    }

    /// Replaces a file that holds `before` with `after`. `None` stands for no file.
    pub fn write(&mut self, path: &RepoPath, before: Option<&[u8]>, after: Option<&[u8]>) -> Result<(), WriteError> {
        self.write_quietly(path, before, after)?;
        self.record(path, before, after);
        Ok(())
    }

    /// The same for what can be undone but is no work of the task's, such as a tick in a plan.
    pub fn write_quietly(
        &mut self,
        path: &RepoPath,
        before: Option<&[u8]>,
        after: Option<&[u8]>,
    ) -> Result<(), WriteError> {
        self.undoably(path, after, |workspace| workspace.swap(path, before, after))
    }

    /// Makes all of the writes, or none. Each has what the file holds, and what it is to hold.
    pub fn write_all(
        &mut self,
        writes: &BTreeMap<RepoPath, [Option<Vec<u8>>; 2]>,
    ) -> Result<(), (RepoPath, WriteError)> {
        for (done, (path, [before, after])) in writes.iter().enumerate() {
            if let Err(error) = self.write_quietly(path, before.as_deref(), after.as_deref()) {
                for (path, [before, after]) in writes.iter().take(done) {
                    self.write_quietly(path, after.as_deref(), before.as_deref())
                        .map_err(|error| (path.clone(), error))?;
                }
                return Err((path.clone(), error));
            }
        }
        writes.iter().for_each(|(path, [before, after])| self.record(path, before.as_deref(), after.as_deref()));
        Ok(())
    }

    /// Removes the link itself, whose content is `target`.
    pub fn remove_link(&mut self, path: &RepoPath, target: &[u8]) -> Result<(), WriteError> {
        self.undoably(path, None, |workspace| Ok(std::fs::remove_file(path.on_disk(workspace.root()))?))?;
        self.record(path, Some(target), None);
        Ok(())
    }

    pub fn make_executable(&mut self, path: &RepoPath) -> std::io::Result<()> {
        self.undo_log.make_executable(path, &mut self.ledger)
    }

    /// Makes the task's files what they are in `target`. Gives the patch file that would redo the edits.
    pub fn roll_back(&mut self, target: &Tree) -> Result<String, Fault> {
        let now = self.tree.clone();
        let kept = self.save_patch("undone", target, &now)?;
        for path in now.visible_changes_since(target).into_iter().map(|change| change.path) {
            if self.has_touched(&path) {
                let failed = |error| Fault::new(format!("cannot restore {path}: {error}"), "Check its permissions.");
                let content = target.raw(&path);
                self.undoably(&path, content.as_deref(), |workspace| Ok(workspace.restore(&path, target)?))
                    .map_err(failed)?;
                self.record(&path, now.raw(&path).as_deref(), content.as_deref());
            }
        }
        Ok(kept)
    }

    /// Gives the file's name, quoted for a shell.
    pub fn save_patch(&self, purpose: &str, from: &Tree, to: &Tree) -> Result<String, Fault> {
        let file = self.state.file(format!("{purpose}-{:.12}.patch", to.id().to_string()));
        in_place(|| forge_host::write_private(&file, patch(&self.workspace, from, to).as_bytes()))
            .map_err(cannot_keep_state)?;
        Ok(Word::literal(file.display().to_string()).raw)
    }

    fn undoably(
        &mut self,
        path: &RepoPath,
        content: Option<&[u8]>,
        write: impl FnOnce(&Workspace) -> Result<(), WriteError>,
    ) -> Result<(), WriteError> {
        in_place(|| {
            self.undo_log.expect_write(path, content).map_err(|fault| std::io::Error::other(fault.cause))?;
            let written = write(&self.workspace);
            // The write is on record as under way, so a failure here is made good when the step is next opened.
            self.undo_log.close_write(written.is_ok(), &mut self.ledger).ok();
            written
        })
    }

    fn record(&mut self, path: &RepoPath, before: Option<&[u8]>, after: Option<&[u8]>) {
        self.edits += 1;
        self.unscanned.insert(path.clone());
        if self.tree.is_opaque(path) {
            self.workspace.start_epoch();
        }
        self.originals.entry(path.clone()).or_insert_with(|| before.map(<[u8]>::to_vec));
        (self.on_change)(in_place(|| FileChange::between(&self.workspace, path, before, after)));
    }
}
