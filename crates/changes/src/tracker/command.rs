//! Recording what a command or a check has changed, and taking back what a command may not.

use std::collections::BTreeSet;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use forge_host::{Journals, Written, in_place};
use forge_seam::{Change, ChangeKind, Entry, Fault, RepoPath, Tree};

use super::Tracker;
use crate::effects;
use crate::state::cannot_keep_state;

/// File times come from a clock that lags by up to a tick.
const CLOCK_TICK: Duration = Duration::from_millis(10);
/// What a command has left running may write for this long.
const TIME_TO_STOP: Duration = Duration::from_secs(1);

#[derive(Clone, Copy)]
pub struct CommandKind {
    /// The sandbox keeps each file before the command changes it. Otherwise the repo is scanned before and after.
    pub has_journal: bool,
    pub may_touch_dependencies: bool,
}

#[derive(Clone)]
pub(super) struct Running {
    began: SystemTime,
    stamp: PathBuf,
    may_touch_dependencies: bool,
    /// Without a journal: a deep scan, and the stamp of the ignored folders.
    before: Option<(Arc<Tree>, u64)>,
}

#[derive(Default)]
pub struct CommandEffects {
    pub changed: Vec<RepoPath>,
    pub reverted: Vec<Reverted>,
}

pub struct Reverted {
    pub path: RepoPath,
    /// Where the changed version is. The user may have saved it while the command ran.
    pub kept_as: Option<PathBuf>,
}

fn is_ignored(file: &Written) -> bool {
    file.before.iter().chain(&file.after).all(|entry| entry.ignored)
}

impl Tracker {
    /// Gives the file in which the command may note the time of its end.
    pub async fn begin_command(&mut self, kind: CommandKind) -> Result<PathBuf, Fault> {
        let (stamp, began) = (forge_host::fresh_stamp().map_err(cannot_keep_state)?, SystemTime::now() - CLOCK_TICK);
        let before = if kind.has_journal { None } else { Some(self.workspace.scan_deeply().await?) };
        in_place(|| {
            before.iter().try_for_each(|tree| self.ledger.expect_command(tree)).map_err(cannot_keep_state)?;
            self.undo_log.expect_command(before.as_deref())
        })?;
        let before = before.map(|tree| (tree, self.stamp_of_ignored_folders()));
        self.command =
            Some(Running { began, stamp: stamp.clone(), may_touch_dependencies: kind.may_touch_dependencies, before });
        Ok(stamp)
    }

    fn stamp_of_ignored_folders(&self) -> u64 {
        let folders = self.tree.opaque().iter().filter(|path| !self.workspace.is_dependency_folder(path));
        self.workspace.stamp_of(&Vec::from_iter(folders.cloned()))
    }

    pub fn has_open_command(&self) -> bool {
        self.command.is_some()
    }

    /// Records what the open command has changed, and takes back what may not stay.
    pub async fn end_command(&mut self, may_stay: impl Fn(&Change) -> bool) -> Result<CommandEffects, Fault> {
        // It stays open until the end, since an interrupt may drop this at any wait.
        let Some(command) = self.command.clone() else { return Ok(CommandEffects::default()) };
        let stamped = std::fs::symlink_metadata(&command.stamp).and_then(|stamp| stamp.modified());
        let ended = stamped.ok().filter(|time| *time >= command.began).unwrap_or_else(SystemTime::now) + TIME_TO_STOP;
        let (workspace, mut done, mut lost) = (self.workspace.clone(), CommandEffects::default(), BTreeSet::new());
        let after = if command.before.is_some() { Some(workspace.scan_deeply().await?) } else { None };
        in_place(|| {
            match command.before.as_ref().zip(after) {
                Some(((before, stamp), after)) => {
                    let written;
                    (written, lost) =
                        effects::by_comparing(&workspace, (before.entries(), before.opaque()), &after, ended);
                    (self.stamp_of_ignored_folders() != *stamp).then(|| workspace.start_epoch());
                    self.keep_secrets(&written, before)
                        .and_then(|()| self.settle(written, command.began, &may_stay, &mut done))
                }
                None => effects::drain(
                    &workspace,
                    &Journals::new(&workspace, self.state.path()).of_commands,
                    |mut written| {
                        written.retain(|file| !workspace.has_changed_since(&file.path, ended));
                        self.settle(written, command.began, &may_stay, &mut done)
                    },
                ),
            }
            .map_err(cannot_keep_state)?;
            command.may_touch_dependencies.then(|| workspace.notice_installs());
            self.undo_log.close_command(lost)
        })?;
        self.command = None;
        // The journal has named all that the command changed, so the rest need not be looked at.
        if self.is_stale()
            && command.before.is_none()
            && !command.may_touch_dependencies
            && let Some(tree) = workspace.updated(&self.tree, &done.changed)
        {
            self.tree = tree;
            done.changed.iter().for_each(|path| _ = self.unscanned.remove(path));
        }
        if self.is_stale() {
            self.refresh().await?;
        }
        Ok(done)
    }

    /// A scan does not put a secret in the store, which is now the only way not to lose it.
    fn keep_secrets(&self, written: &[Written], before: &Tree) -> io::Result<()> {
        let secrets = written.iter().filter(|file| self.workspace.is_secret(&file.path));
        let mut contents =
            secrets.filter_map(|file| file.before.zip(before.raw(&file.path)).zip(self.workspace.store()));
        contents.try_for_each(|((entry, content), store)| store.put(entry.digest, &content))
    }

    fn settle(
        &mut self,
        written: Vec<Written>,
        began: SystemTime,
        may_stay: impl Fn(&Change) -> bool,
        done: &mut CommandEffects,
    ) -> io::Result<()> {
        let is_allowed = |file: &Written| {
            is_ignored(file)
                || may_stay(&Change {
                    path: file.path.clone(),
                    kind: ChangeKind::between(file.before.is_some(), file.after.is_some()),
                })
        };
        let (allowed, mut refused): (Vec<Written>, Vec<Written>) = written.into_iter().partition(is_allowed);
        self.undo_log.note(&allowed, false, &mut self.ledger).map_err(|fault| io::Error::other(fault.cause))?;
        // A file may have taken a folder's place.
        refused.sort_by_key(|file| file.before.is_some());
        for file in refused {
            done.reverted.push(self.revert(file, began)?);
        }
        if allowed.iter().any(|file| is_ignored(file) && !self.tree.contains(&file.path)) {
            self.workspace.start_epoch();
        }
        for Written { path, before, .. } in
            allowed.iter().filter(|file| !is_ignored(file) && !Entry::are_same(file.before, file.after))
        {
            if !self.unscanned.contains(path) && before.map(|entry| entry.digest) != self.tree.digest(path) {
                self.changed_by_others.insert(path.clone());
            }
            let earlier = before
                .map(|entry| self.workspace.store().and_then(|store| store.get(entry.digest)).unwrap_or_default());
            self.record(path, earlier.as_deref(), self.workspace.read(path).as_deref());
            done.changed.push(path.clone());
        }
        Ok(())
    }

    fn revert(&self, Written { path, before, .. }: Written, began: SystemTime) -> io::Result<Reverted> {
        let changed = self.workspace.keep(&path)?;
        let failed = |error| io::Error::other(format!("a command changed {path}, which it may not, and {error}"));
        self.workspace.put_back(&path, [changed, before], began).map_err(failed)?;
        Ok(Reverted {
            kept_as: changed.zip(self.workspace.store()).map(|(entry, store)| store.path_of(entry.digest)),
            path,
        })
    }

    /// Notes for undo what checks have overwritten or removed, since they run the model's code. No check should be running.
    pub fn note_what_checks_wrote(&mut self) -> Result<(), Fault> {
        let (workspace, has_edited) = (self.workspace.clone(), self.edits > 0 || self.pending().next().is_some());
        let note = |mut written: Vec<Written>| {
            written.retain(|file| has_edited && file.before.is_some());
            if written.is_empty() { Ok(()) } else { self.undo_log.note(&written, true, &mut self.ledger) }
                .map_err(|fault| io::Error::other(fault.cause))
        };
        let journal = Journals::new(&workspace, self.state.path()).of_checks;
        in_place(|| effects::drain(&workspace, &journal, note)).map_err(cannot_keep_state)
    }
}
