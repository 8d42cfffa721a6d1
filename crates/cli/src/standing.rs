//! A gate that stays open while others edit the repo, and so keeps its checkers warm.

use std::path::Path;
use std::sync::Arc;

use forge_config::REPO_FILE;
use forge_core::Judge;
use forge_host::Git;
use forge_seam::{Fault, Tree};

use crate::commands::gate::{GateArgs, open};
use crate::repo::Repo;
use crate::report::Judgement;

pub struct StandingGate {
    pub repo: Repo,
    pub judge: Arc<Judge>,
    pub judgement: Judgement,
    pub tree: Arc<Tree>,
    footing: Footing,
}

/// What the base and the settings were worked out from.
type Footing = (Option<String>, Option<Vec<u8>>);

fn footing_of(repo: &Repo) -> Footing {
    (Git::at(&repo.root).and_then(|git| git.commit("HEAD")), std::fs::read(repo.root.join(REPO_FILE)).ok())
}

impl StandingGate {
    pub async fn open(start: &Path, args: &GateArgs) -> Result<Self, Fault> {
        let repo = Repo::find(start)?;
        let (mut judgement, footing) = (Judgement::of(&repo.root), footing_of(&repo));
        let judge = Arc::new(open(&repo, args, Some(repo.store()?), &mut judgement).await?);
        crate::housekeeping::once_a_day(&repo);
        let tree = judge.stack().scan().await?;
        judge.warm_up(&tree).await;
        Ok(Self { repo, judge, judgement, tree, footing })
    }

    /// Takes in what has happened since: edits, installs, commits and new settings.
    pub async fn catch_up(&mut self, args: &GateArgs) -> Result<(), Fault> {
        let stack = self.judge.stack();
        let now = stack.scan().await?;
        let has_installed = now.changes_since(&self.tree).iter().any(|change| change.path.is_lockfile());
        has_installed.then(|| stack.workspace.start_epoch());
        self.tree = if has_installed { stack.scan().await? } else { now };
        if footing_of(&self.repo) != self.footing {
            *self = Self::open(&self.repo.root, args).await?;
        }
        Ok(())
    }
}
