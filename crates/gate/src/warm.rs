//! A gate that stays open while others edit the repo, and so keeps its checkers warm.

use std::sync::Arc;
use std::time::Instant;

use forge_changes::prune_once_a_day;
use forge_config::REPO_FILE;
use forge_host::{Git, Watcher, in_place};
use forge_seam::{Fault, FaultKind, Tree, millis_since};

use crate::gate::{Gate, GateRequest, GateResult};
use crate::repo::{ProjectOptions, Repo};

pub struct WarmGate {
    pub repo: Repo,
    pub gate: Arc<Gate>,
    /// The repo when this last caught up.
    pub tree: Arc<Tree>,
    request: GateRequest,
    /// HEAD and forge.toml, from which the base and the settings were worked out.
    opened_with: (Option<String>, Option<Vec<u8>>),
}

pub enum WatchEvent {
    Checking,
    /// With how long it took, in milliseconds.
    Judged(GateResult, u64),
    /// The gate goes on with the earlier ones.
    InvalidSettings(Fault),
}

fn head_and_settings(repo: &Repo) -> (Option<String>, Option<Vec<u8>>) {
    (Git::at(&repo.root).and_then(|git| git.commit("HEAD")), std::fs::read(repo.root.join(REPO_FILE)).ok())
}

impl WarmGate {
    pub async fn open(repo: Repo, request: GateRequest) -> Result<Self, Fault> {
        let opened_with = head_and_settings(&repo);
        let project = repo.project_with(ProjectOptions { keeps_contents: true, ..ProjectOptions::default() })?;
        let gate = Arc::new(Gate::open(&repo, project, request.clone()).await?);
        prune_once_a_day(repo.home());
        let tree = gate.project().workspace.scan().await?;
        gate.warm_up(&tree).await;
        Ok(Self { repo, gate, tree, request, opened_with })
    }

    /// Takes in what has happened since: edits, installs, commits and new settings.
    pub async fn catch_up(&mut self) -> Result<(), Fault> {
        let workspace = &self.gate.project().workspace;
        let now = workspace.scan().await?;
        let has_installed = now.changes_since(&self.tree).iter().any(|change| change.path.is_lockfile());
        let has_installed = has_installed && in_place(|| workspace.notice_installs());
        self.tree = if has_installed { workspace.scan().await? } else { now };
        if head_and_settings(&self.repo) != self.opened_with {
            *self = Self::open(self.repo.reloaded()?, self.request.clone()).await?;
        }
        Ok(())
    }

    /// Judges again whenever a file changes, until it is dropped.
    pub async fn watch(mut self, mut tell: impl FnMut(WatchEvent)) -> Result<std::convert::Infallible, Fault> {
        let mut watcher = Watcher::default();
        loop {
            let (started, workspace) = (Instant::now(), &self.gate.project().workspace);
            let is_code = |path: &_| self.gate.depends_on(path);
            tell(WatchEvent::Checking);
            // Other files may be a check's own output, and the gate sees to those.
            let judged = tokio::select! {
                judged = self.gate.check() => Some(judged),
                changed = watcher.next_change(workspace, &self.tree, |path, is_ignored| !is_ignored && is_code(path)) => changed.map(|()| None)?,
            };
            if let Some(judged) = judged {
                let after = workspace.scan().await?;
                let is_current = !after.visible_changes_since(&self.tree).iter().any(|change| is_code(&change.path));
                if is_current || judged.is_err() {
                    tell(WatchEvent::Judged(self.gate.result(judged.map(|(_, report)| report)), millis_since(started)));
                    watcher
                        .next_change(workspace, &after, |path, is_ignored| {
                            !is_ignored || is_code(path) || self.gate.has_read(path)
                        })
                        .await?;
                }
            }
            match self.catch_up().await {
                // Settings that are being typed are often faulty for a moment.
                Err(fault) if fault.kind == FaultKind::Usage => tell(WatchEvent::InvalidSettings(fault)),
                other => other?,
            }
        }
    }
}
