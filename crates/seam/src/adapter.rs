//! What a stack offers to the core.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;

use crate::{Fault, Gate};

/// One fact about a project, with the evidence for it.
#[derive(Clone, Debug, Serialize)]
pub struct Detected {
    pub topic: String,
    pub found: String,
    pub why: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Priority {
    Normal,
    /// Its processes yield the processor to everything else.
    Background,
}

pub trait StackAdapter: Send + Sync {
    fn name(&self) -> &'static str;

    /// The root of the project that `start` lies in, if it is one of this stack. Looks no higher than `ceiling`.
    fn detect(&self, start: &Path, ceiling: &Path) -> Option<PathBuf>;

    /// Names of the folders that hold installed dependencies.
    fn dependency_folders(&self) -> &'static [&'static str];

    /// A reason, known without running anything, why the project at `root` cannot reach green.
    fn obstacle(&self, root: &Path) -> Option<Fault>;

    fn conventions(&self) -> &dyn ConventionProvider;

    /// A gate for the files at `root`. It starts no process until it is asked something.
    fn gate(&self, root: &Path, priority: Priority) -> Arc<dyn Gate>;
}

pub trait ConventionProvider: Send + Sync {
    /// A few lines that tell a model how code is written in the project at `root`. Must be quick.
    fn briefing(&self, root: &Path) -> String;
}
