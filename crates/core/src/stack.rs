//! A repo, with the adapter that understands it.

use std::sync::Arc;

use forge_host::{Launcher, Workspace};
use forge_seam::{Fault, StackAdapter, Tree};

#[derive(Clone)]
pub struct Stack {
    pub workspace: Arc<Workspace>,
    pub adapter: Arc<dyn StackAdapter>,
    pub launcher: Launcher,
}

impl Stack {
    pub async fn scan(&self) -> Result<Arc<Tree>, Fault> {
        self.workspace.scan().await
    }

    pub(crate) async fn scan_deeply(&self) -> Result<Arc<Tree>, Fault> {
        self.workspace.scan_deeply().await
    }
}
