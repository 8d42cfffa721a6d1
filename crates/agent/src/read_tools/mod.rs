//! The read-only tools, for the model, its explorers and reviewers, and other tools' agents.

mod map;
mod navigate;
mod read;

mod search;
mod seen;

use std::sync::Arc;

use forge_gate::Gate;
use forge_host::{in_background, in_place};
use forge_seam::{RepoPath, Scope, Tree, VisibleFiles};

use crate::calls::Call;

pub use map::MAP_BUDGET;
pub use read::VIEW_BUDGET;

pub use seen::Seen;

/// What a tool says to the model, whether it worked or not.
pub type ToolOutput = Result<String, String>;

#[derive(Clone)]
pub struct ReadTools {
    pub gate: Arc<Gate>,
    pub tree: Arc<Tree>,
    /// The most bytes of a file that one answer shows.
    pub(crate) budget: usize,
    /// A file is only there if it is in each of these.
    pub(crate) bounds: Vec<Scope>,
}

impl ReadTools {
    pub fn new(gate: Arc<Gate>, tree: Arc<Tree>) -> Self {
        Self { gate, tree, budget: VIEW_BUDGET, bounds: Vec::new() }
    }

    fn workspace(&self) -> &forge_host::Workspace {
        &self.gate.project().workspace
    }

    pub fn resolve(&self, asked: &str) -> Result<RepoPath, String> {
        let path = self.workspace().resolve(asked.trim()).map_err(|refusal| refusal.to_string())?;
        match self.bounds.iter().find(|bound| !bound.contains(&path) && !path.on_disk(self.workspace().root()).is_dir())
        {
            Some(bound) => Err(format!("{path} is out of reach: the active skill allows only {bound}")),
            None => Ok(path),
        }
    }

    pub fn is_hidden(&self, path: &RepoPath) -> bool {
        self.workspace().is_secret(path) || self.bounds.iter().any(|bound| !bound.contains(path))
    }

    pub(crate) fn visible_files(&self) -> VisibleFiles {
        let this = self.clone();
        VisibleFiles { tree: self.tree.clone(), is_hidden: Arc::new(move |path| this.is_hidden(path)) }
    }

    /// For a call that only reads.
    pub(crate) async fn answer(&self, call: &Call, seen: &mut Seen) -> ToolOutput {
        match call {
            Call::Read { path, start, end } => in_place(|| self.read(path, *start, *end, seen)),
            Call::Search { pattern, glob } => {
                let (tools, pattern, glob) = (self.clone(), pattern.clone(), glob.clone());
                in_background(move || tools.search(&pattern, glob)).await
            }
            Call::Navigate { symbol, path, what } => {
                self.navigate(symbol.as_deref(), path.as_deref(), *what, seen).await
            }
            _ => Err("that tool does not only read".into()),
        }
    }
}
