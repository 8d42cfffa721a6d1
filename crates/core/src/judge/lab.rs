//! A copy of the repo in which other trees are tried out: the base, or a mix of old and new.

use std::collections::HashMap;
use std::io;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use async_trait::async_trait;
use forge_host::{TreeCopy, Workspace};
use forge_seam::{Check, CheckResult, Digest, Fault, Job, Outcome, Priority, Reach, RepoPath, ScratchCopy, Tree};
use tokio::sync::OwnedMutexGuard;

use super::bench::Bench;
use super::{GateSettings, Stack};

type Trial = (Digest, Check, Option<Vec<RepoPath>>);

pub(super) struct CopyLab {
    stack: Stack,
    settings: GateSettings,
    results: Mutex<HashMap<Trial, CheckResult>>,
    copy: Arc<tokio::sync::Mutex<Option<Copied>>>,
}

struct Copied {
    stack: Stack,
    bench: Bench,
    epoch: u64,
    folder: TreeCopy,
}

/// The copy, holding one tree for as long as this is held.
struct LaidOut(OwnedMutexGuard<Option<Copied>>);

impl LaidOut {
    fn copied(&self) -> &Copied {
        self.0.as_ref().expect("a tree is laid out in a copy")
    }
}

impl AsRef<Path> for LaidOut {
    fn as_ref(&self) -> &Path {
        self.copied().folder.root()
    }
}

impl CopyLab {
    pub fn new(stack: Stack, mut settings: GateSettings) -> Self {
        settings.options.priority = Priority::Background;
        (settings.options.shard, settings.options.coverage, settings.only) = (None, None, Vec::new());
        Self { stack, settings, results: Mutex::default(), copy: Arc::default() }
    }

    fn results(&self) -> MutexGuard<'_, HashMap<Trial, CheckResult>> {
        self.results.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn known(&self, tree: &Tree, check: Check) -> Option<CheckResult> {
        self.results().get(&(tree.id(), check, None)).cloned()
    }

    /// Takes over a complete result from the repo itself.
    pub fn learn(&self, tree: &Tree, result: CheckResult) {
        self.results().insert((tree.id(), result.check, None), result);
    }

    /// A complete result also answers for `only`, and may then hold findings in other files.
    pub async fn result(&self, tree: &Arc<Tree>, check: Check, only: Option<&[RepoPath]>) -> CheckResult {
        let trial = (tree.id(), check, only.map(<[_]>::to_vec));
        if let Some(known) = self.known(tree, check).or_else(|| self.results().get(&trial).cloned()) {
            return known;
        }
        let running = async {
            let laid = self.lay(tree).await?;
            let reach = if only.is_some() { Reach::Named } else { Reach::Everything };
            let job =
                Job { edited: only.unwrap_or_default().to_vec(), ..Job::on(laid.copied().stack.scan().await?, reach) };
            Ok(laid.copied().bench.run(check, &job).await)
        };
        let result =
            running.await.unwrap_or_else(|fault| CheckResult { check, outcome: Outcome::NoVerdict(fault), millis: 0 });
        self.results().insert(trial, result.clone());
        result
    }

    async fn lay(&self, tree: &Arc<Tree>) -> Result<LaidOut, Fault> {
        let mut copy = self.copy.clone().lock_owned().await;
        copy.take_if(|copied| copied.epoch != tree.epoch());
        let present = match &*copy {
            Some(copied) => Some(copied.stack.scan().await?),
            None => None,
        };
        let (stack, settings, tree) = (self.stack.clone(), self.settings.clone(), tree.clone());
        // The lock travels with the work, which goes on even if the caller gives up.
        let laying = tokio::task::spawn_blocking(move || {
            match copy.as_ref().zip(present) {
                Some((copied, present)) => {
                    let changes = tree.visible_changes_since(&present);
                    changes.iter().try_for_each(|change| copied.stack.workspace.restore(&change.path, &tree))?;
                }
                None => *copy = Some(Copied::new(stack, &settings, &tree)?),
            }
            copy.iter().for_each(|copied| copied.stack.workspace.track(tree.paths().cloned()));
            Ok(LaidOut(copy))
        });
        let laid = laying.await.map_err(io::Error::from).flatten();
        laid.map_err(|error| Fault::no_room("copy the repo", error))
    }
}

impl Copied {
    fn new(original: Stack, settings: &GateSettings, tree: &Tree) -> io::Result<Self> {
        let folder = original.workspace.copy_of(tree)?;
        let workspace = Arc::new(Workspace::open(folder.root(), original.adapter.toolchain().layout(), None)?);
        let stack = Stack { workspace, ..original };
        Ok(Self { bench: Bench::new(stack.clone(), settings), stack, epoch: tree.epoch(), folder })
    }
}

#[async_trait]
impl ScratchCopy for CopyLab {
    async fn run(&self, tree: &Arc<Tree>, check: Check, only: Option<&[RepoPath]>) -> Outcome {
        self.result(tree, check, only).await.outcome
    }

    async fn lay_out(&self, tree: &Arc<Tree>) -> Result<Box<dyn AsRef<Path> + Send + Sync>, Fault> {
        Ok(Box::new(self.lay(tree).await?))
    }
}
