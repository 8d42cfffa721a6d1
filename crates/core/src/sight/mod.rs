//! Looking at the repo without changing it, for the model, its explorers and reviewers, and other tools' agents.

mod map;
mod navigate;
mod read;
mod reader;
mod search;
mod seen;

use std::sync::Arc;

use forge_seam::{RepoPath, Scope, Tree, VisibleFiles};

pub use map::MAP_BUDGET;
pub use read::{VIEW_BUDGET, is_binary};
pub use reader::{Reader, Readings, closing_argument};
pub use seen::Seen;

use crate::Judge;

/// What a tool says to the model, whether it worked or not.
pub type Answer = Result<String, String>;

#[derive(Clone)]
pub struct Lookout {
    pub judge: Arc<Judge>,
    pub tree: Arc<Tree>,
    /// The most bytes of a file that one answer shows.
    pub(crate) budget: usize,
    /// A file is only there if it is in each of these.
    pub(crate) bounds: Vec<Scope>,
}

impl Lookout {
    pub fn new(judge: Arc<Judge>, tree: Arc<Tree>) -> Self {
        Self { judge, tree, budget: VIEW_BUDGET, bounds: Vec::new() }
    }

    fn workspace(&self) -> &forge_host::Workspace {
        &self.judge.stack().workspace
    }

    pub fn resolve(&self, asked: &str) -> Result<RepoPath, String> {
        let path = self.workspace().resolve(asked.trim()).map_err(|refusal| refusal.to_string())?;
        match self.bounds.iter().find(|bound| !bound.contains(&path) && !path.on_disk(self.workspace().root()).is_dir())
        {
            Some(bound) => Err(format!("{path} is out of reach: the active skill allows only {bound}")),
            None => Ok(path),
        }
    }

    pub(crate) fn is_hidden(&self, path: &RepoPath) -> bool {
        self.workspace().is_secret(path) || self.bounds.iter().any(|bound| !bound.contains(path))
    }

    pub(crate) fn sight(&self) -> VisibleFiles {
        let this = self.clone();
        VisibleFiles { tree: self.tree.clone(), is_hidden: Arc::new(move |path| this.is_hidden(path)) }
    }
}
