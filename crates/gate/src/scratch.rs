//! A scratch copy of the repo in which other trees are tried out: the base, or a mix of old and new.

use std::collections::{BTreeSet, HashMap};
use std::io;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use async_trait::async_trait;
use forge_host::{TreeCopy, Workspace, in_background};
use forge_seam::{
    Change, ChangeKind, Check, CheckResult, Digest, Fault, Job, Outcome, Priority, Reach, RepoPath, ScratchCopy, Tree,
};
use tokio::sync::OwnedMutexGuard;

use super::Project;
use crate::runner::Runner;
use crate::settings::GateSettings;

type Trial = (Digest, Check, Option<Vec<RepoPath>>);

pub struct Scratch {
    project: Project,
    settings: GateSettings,
    results: Mutex<HashMap<Trial, CheckResult>>,
    copy: Arc<tokio::sync::Mutex<Option<Copied>>>,
}

struct Copied {
    project: Project,
    runner: Runner,
    epoch: u64,
    /// The files in ignored folders that a tree has set or removed.
    altered: BTreeSet<RepoPath>,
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

impl Scratch {
    pub fn new(project: Project, mut settings: GateSettings) -> Self {
        settings.options.priority = Priority::Background;
        (settings.options.shard, settings.options.coverage, settings.only) = (None, None, Vec::new());
        Self { project, settings, results: Mutex::default(), copy: Arc::default() }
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
    #[tracing::instrument(name = "scratch_copy", level = "debug", skip_all)]
    pub async fn result(&self, tree: &Arc<Tree>, check: Check, only: Option<&[RepoPath]>) -> CheckResult {
        let trial = (tree.id(), check, only.map(<[_]>::to_vec));
        if let Some(known) = self.known(tree, check).or_else(|| self.results().get(&trial).cloned()) {
            return known;
        }
        let running = async {
            let laid = self.lay(tree).await?;
            let reach = if only.is_some() { Reach::Named } else { Reach::Everything };
            let job = Job {
                edited: only.unwrap_or_default().to_vec(),
                ..Job::on(laid.copied().project.workspace.scan().await?, reach)
            };
            // Where contents are read from the repo, one that has changed since the scan is copied as it is now.
            let is_faithful = tree.paths().all(|path| job.tree.digest(path) == tree.digest(path));
            Ok((laid.copied().runner.run(check, &job).await, is_faithful))
        };
        let failed = |fault| (CheckResult { check, outcome: Outcome::NoVerdict(fault), millis: 0 }, true);
        let (result, is_faithful) = running.await.unwrap_or_else(failed);
        if is_faithful {
            self.results().insert(trial, result.clone());
        }
        result
    }

    async fn lay(&self, tree: &Arc<Tree>) -> Result<LaidOut, Fault> {
        let mut copy = self.copy.clone().lock_owned().await;
        let is_known = |path: &RepoPath| tree.contains(path) || tree.removed().contains(path);
        copy.take_if(|copied| copied.epoch != tree.epoch() || !copied.altered.iter().all(is_known));
        let present = match &*copy {
            Some(copied) => Some(copied.project.workspace.scan().await?),
            None => None,
        };
        let (project, settings, tree) = (self.project.clone(), self.settings.clone(), tree.clone());
        // The lock travels with the work, which goes on even if the caller gives up.
        let laying = in_background(move || {
            match copy.as_ref().zip(present) {
                Some((copied, present)) => {
                    let workspace = &copied.project.workspace;
                    // What only the copy has, and ignores, is a check's output.
                    let is_due = |Change { path, kind }: &&Change| match kind {
                        ChangeKind::Deleted => present.is_visible(path),
                        _ => tree.is_visible(path) || tree.raw(path).is_some(),
                    };
                    tree.changes_since(&present)
                        .iter()
                        .filter(is_due)
                        .try_for_each(|change| workspace.restore(&change.path, &tree))?;
                    tree.removed().iter().for_each(|path| drop(workspace.restore(path, &tree)));
                }
                None => *copy = Some(Copied::new(project, &settings, &tree)?),
            }
            if let Some(copied) = copy.as_mut() {
                copied.project.workspace.track(tree.paths().cloned());
                copied.altered.extend(tree.paths().filter(|path| tree.is_opaque(path)).chain(tree.removed()).cloned());
            }
            io::Result::Ok(LaidOut(copy))
        });
        let laid = laying.await;
        laid.map_err(|error| Fault::no_room("copy the repo", error))
    }
}

impl Copied {
    fn new(original: Project, settings: &GateSettings, tree: &Tree) -> io::Result<Self> {
        let folder = original.workspace.copy_of(tree)?;
        let workspace = Arc::new(Workspace::open(folder.root(), original.adapter.toolchain().layout(), None)?);
        let project = Project { workspace, ..original };
        Ok(Self {
            runner: Runner::new(project.clone(), settings),
            project,
            epoch: tree.epoch(),
            altered: BTreeSet::new(),
            folder,
        })
    }
}

#[async_trait]
impl ScratchCopy for Scratch {
    async fn run(&self, tree: &Arc<Tree>, check: Check, only: Option<&[RepoPath]>) -> Outcome {
        self.result(tree, check, only).await.outcome
    }

    async fn lay_out(&self, tree: &Arc<Tree>) -> Result<Box<dyn AsRef<Path> + Send + Sync>, Fault> {
        Ok(Box::new(self.lay(tree).await?))
    }
}
