//! Finding out what a command has changed, and taking back what it may not.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use forge_host::in_place;
use forge_seam::{Change, Fault, RepoPath, Tree};

use super::Tracker;
use crate::state::cannot_keep_state;

/// File times come from a clock that lags by up to a tick.
const CLOCK_TICK: Duration = Duration::from_millis(10);
/// What a command has left running may write for this long.
const TIME_TO_STOP: Duration = Duration::from_secs(1);

pub(super) struct Running {
    before: Arc<Tree>,
    may_touch_dependencies: bool,
    stamp: PathBuf,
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

impl Tracker {
    /// `before` is a deep scan. Gives the file in which the command may note the time of its end.
    pub fn begin_command(&mut self, before: Arc<Tree>, may_touch_dependencies: bool) -> Result<PathBuf, Fault> {
        let stamp = forge_host::fresh_stamp().map_err(cannot_keep_state)?;
        in_place(|| {
            self.ledger.expect_command(&before).map_err(cannot_keep_state)?;
            self.undo_log.expect_command(&before)
        })?;
        self.command = Some(Running { before, stamp: stamp.clone(), may_touch_dependencies });
        Ok(stamp)
    }

    pub fn has_open_command(&self) -> bool {
        self.command.is_some()
    }

    /// Records what the open command has changed, and takes back what may not stay.
    pub async fn end_command(&mut self, may_stay: impl Fn(&Change) -> bool) -> Result<CommandEffects, Fault> {
        // It stays open until the end, since an interrupt may drop this at any wait.
        let Some(command) = &self.command else { return Ok(CommandEffects::default()) };
        let (workspace, before) = (self.workspace.clone(), command.before.clone());
        let began = before.as_of() - CLOCK_TICK;
        workspace.notice_opaque_changes(&self.tree, began, command.may_touch_dependencies);
        let stamped = std::fs::symlink_metadata(&command.stamp).and_then(|stamp| stamp.modified());
        let ended = stamped.ok().filter(|time| *time >= began).unwrap_or_else(SystemTime::now) + TIME_TO_STOP;
        let mut after = workspace.scan_deeply().await?;
        let is_its_own = |change: &Change| !workspace.has_changed_since(&change.path, ended);
        let (allowed, refused): (Vec<Change>, Vec<Change>) =
            after.visible_changes_since(&before).into_iter().filter(is_its_own).partition(may_stay);
        let reverted: Vec<Reverted> =
            refused.into_iter().map(|change| self.revert(change.path, &before, &after)).collect::<Result<_, _>>()?;
        if !reverted.is_empty() {
            after = workspace.scan_deeply().await?;
        }
        self.tree = workspace.scan().await?;
        self.command = None;
        in_place(|| self.undo_log.close_command(&before, &after, ended, &self.ledger))?;
        let changed: Vec<RepoPath> = allowed.into_iter().map(|change| change.path).collect();
        changed.iter().for_each(|path| self.record(path, before.raw(path).as_deref(), after.raw(path).as_deref()));
        self.ledger.note(&std::mem::take(&mut self.unscanned), &before, &after).map_err(cannot_keep_state)?;
        Ok(CommandEffects { changed, reverted })
    }

    fn revert(&self, path: RepoPath, before: &Tree, after: &Tree) -> Result<Reverted, Fault> {
        let failed = |error| {
            Fault::new(format!("a command changed {path}, which it may not, and {error}"), "Restore that file.")
        };
        self.workspace.restore(&path, before).map_err(failed)?;
        // A scan does not put a secret in the store.
        let changed = after.digest(&path).zip(after.raw(&path)).zip(self.workspace.store());
        let kept_as =
            changed.and_then(|((digest, bytes), store)| store.put(digest, &bytes).ok().map(|()| store.path_of(digest)));
        Ok(Reverted { path, kept_as })
    }
}
