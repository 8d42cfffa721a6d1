//! How the checks fare on the base. Once the repo has moved on, they run on a copy.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use forge_host::{TreeCopy, Workspace};
use forge_seam::{Check, CheckResult, Fault, Job, Outcome, Priority, Reach, Tree};
use tokio::sync::OnceCell;

use super::bench::Bench;
use super::{GateSettings, Stack};

pub(super) struct Base {
    pub tree: Arc<Tree>,
    stack: Stack,
    settings: GateSettings,
    results: Mutex<HashMap<Check, CheckResult>>,
    copy: OnceCell<Result<Copied, Fault>>,
}

struct Copied {
    stack: Stack,
    bench: Bench,
    _folder: TreeCopy,
}

impl Base {
    pub fn new(tree: Arc<Tree>, stack: Stack, settings: GateSettings) -> Self {
        Self { tree, stack, settings, results: Mutex::default(), copy: OnceCell::new() }
    }

    pub fn known(&self, check: Check) -> Option<CheckResult> {
        self.results.lock().unwrap_or_else(PoisonError::into_inner).get(&check).cloned()
    }

    pub fn learn(&self, result: CheckResult) {
        self.results.lock().unwrap_or_else(PoisonError::into_inner).insert(result.check, result);
    }

    pub async fn result(&self, check: Check) -> CheckResult {
        if let Some(known) = self.known(check) {
            return known;
        }
        let ran = self.run_on_the_copy(check).await;
        let result = ran.unwrap_or_else(|fault| CheckResult { check, outcome: Outcome::NoVerdict(fault), millis: 0 });
        self.learn(result.clone());
        result
    }

    async fn run_on_the_copy(&self, check: Check) -> Result<CheckResult, Fault> {
        let copied = self.copy.get_or_init(|| self.make_copy()).await.as_ref().map_err(Clone::clone)?;
        let job = Job { tree: copied.stack.scan().await?, base: None, edited: Vec::new(), reach: Reach::Everything };
        Ok(copied.bench.run(check, &job).await)
    }

    async fn make_copy(&self) -> Result<Copied, Fault> {
        let (stack, tree) = (self.stack.clone(), self.tree.clone());
        let copying = tokio::task::spawn_blocking(move || {
            let folder = stack.workspace.copy_of(&tree)?;
            let workspace = Workspace::open(folder.root(), stack.adapter.dependency_folders(), None)?;
            workspace.track(tree.paths().cloned());
            std::io::Result::Ok((Stack { workspace: Arc::new(workspace), ..stack }, folder))
        });
        let copied = copying.await.map_err(std::io::Error::from).flatten();
        let (stack, folder) = copied.map_err(|error| {
            Fault::new(format!("cannot copy the base: {error}"), "Make room in the temporary folder.")
        })?;
        Ok(Copied { bench: Bench::new(stack.clone(), &self.settings, Priority::Background), stack, _folder: folder })
    }
}
