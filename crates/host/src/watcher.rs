//! Waiting for the repo's files to change.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use forge_seam::{Fault, RepoPath, Tree};
use notify::{Config, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};
use tokio::sync::Notify;

use crate::{Workspace, in_place};

/// An editor saves in several steps.
const DEBOUNCE: Duration = Duration::from_millis(10);

/// A notification only prompts a scan, which decides. Scans also happen at intervals, since network and
/// container mounts send no notifications.
pub struct Watcher {
    /// `None` if the system has no watch to spare.
    notifications: Option<RecommendedWatcher>,
    folders: BTreeSet<RepoPath>,
    wake: Arc<Notify>,
}

impl Default for Watcher {
    fn default() -> Self {
        let wake = Arc::new(Notify::new());
        let (waker, writes) = (wake.clone(), Config::default().with_event_kinds(EventKindMask::CORE));
        let notifications = RecommendedWatcher::new(move |_| waker.notify_one(), writes).ok();
        Self { notifications, folders: BTreeSet::new(), wake }
    }
}

impl Watcher {
    /// Ends once a file that `counts` differs from `tree`. It is also told whether the file is ignored.
    pub async fn next_change(
        &mut self,
        workspace: &Arc<Workspace>,
        tree: &Tree,
        counts: impl Fn(&RepoPath, bool) -> bool,
    ) -> Result<(), Fault> {
        in_place(|| self.watch_folders_of(workspace, tree));
        loop {
            let started = Instant::now();
            let now = workspace.scan().await?;
            let is_ignored = |path| !now.is_visible(path) && !tree.is_visible(path);
            if now.changes_since(tree).iter().any(|change| counts(&change.path, is_ignored(&change.path))) {
                return Ok(());
            }
            let cost = started.elapsed();
            let interval = (cost * 20).clamp(Duration::from_millis(500), Duration::from_secs(2));
            let _ = tokio::time::timeout(interval, self.wake.notified()).await;
            tokio::time::sleep(cost.max(DEBOUNCE)).await;
        }
    }

    /// One by one, since a recursive watch would take in the installed dependencies.
    fn watch_folders_of(&mut self, workspace: &Workspace, tree: &Tree) {
        let Some(notifications) = &mut self.notifications else { return };
        let folders: BTreeSet<RepoPath> = tree.paths().flat_map(|path| path.parent().ancestors()).collect();
        for folder in folders.difference(&self.folders) {
            let _ = notifications.watch(&folder.on_disk(workspace.root()), RecursiveMode::NonRecursive);
        }
        self.folders = folders;
    }
}
