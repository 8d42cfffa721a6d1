//! Finding out in the background what already failed when the run began.
//!
//! The checks start in the repo itself, which also warms them up. A result counts only if no file was
//! written meanwhile. What is still unknown at the first edit is finished on a copy of the base.

use std::sync::Arc;
use std::time::Duration;

use forge_seam::{Check, CheckResult, Job, Origin, Outcome, Reach, Tree};
use tokio::sync::mpsc;
use tokio_util::task::AbortOnDropHandle;

use super::Gate;

/// A check that follows an edit this soon would only have to push the copy's work aside.
const PAUSE_BEFORE_COPYING: Duration = Duration::from_secs(1);

pub struct Baseline {
    task: BaselineTask,
    results: mpsc::UnboundedReceiver<Outcome>,
    stage: Stage,
    _warming: AbortOnDropHandle<()>,
}

enum Stage {
    /// Nothing runs until something is edited.
    Waiting,
    InTheRepo(AbortOnDropHandle<()>),
    OnACopy(AbortOnDropHandle<()>),
    Over,
}

#[derive(Clone)]
struct BaselineTask {
    gate: Arc<Gate>,
    start: Arc<Tree>,
    on_result: Arc<dyn Fn(CheckResult) + Send + Sync>,
    outbox: mpsc::UnboundedSender<Outcome>,
}

impl Baseline {
    pub fn start(
        gate: Arc<Gate>,
        start: Arc<Tree>,
        is_eager: bool,
        on_result: impl Fn(CheckResult) + Send + Sync + 'static,
    ) -> Self {
        let (outbox, results) = mpsc::unbounded_channel();
        let task = BaselineTask { gate, start, on_result: Arc::new(on_result), outbox };
        let stage = if is_eager {
            Stage::InTheRepo(AbortOnDropHandle::new(tokio::spawn(task.clone().in_the_repo())))
        } else {
            Stage::Waiting
        };
        let BaselineTask { gate, start, .. } = task.clone();
        Self {
            task,
            results,
            stage,
            _warming: AbortOnDropHandle::new(tokio::spawn(async move { gate.warm_up(&start).await })),
        }
    }

    /// To be called once the repo differs from the base.
    pub fn leave_the_repo(&mut self) {
        let BaselineTask { gate, start, .. } = &self.task;
        if self.task.checks().all(|check| gate.scratch.known(start, check).is_some()) {
            self.stage = Stage::Over;
        } else if let Stage::InTheRepo(_) | Stage::Waiting = self.stage {
            self.stage = Stage::OnACopy(AbortOnDropHandle::new(tokio::spawn(self.task.clone().on_a_copy())));
        }
    }

    /// Stops for a check of `tree`, since two test runs could clash. A check of the base itself shares the work.
    pub fn make_way(&mut self, tree: &Tree) {
        let is_base = self.task.start.id() == tree.id();
        if !(is_base && matches!(self.stage, Stage::InTheRepo(_))) {
            self.stage = Stage::Over;
        }
    }

    pub fn is_running(&self) -> bool {
        matches!(&self.stage, Stage::InTheRepo(task) | Stage::OnACopy(task) if !task.is_finished())
    }

    pub fn arrived(&mut self) -> Vec<Outcome> {
        std::iter::from_fn(|| self.results.try_recv().ok()).collect()
    }
}

impl BaselineTask {
    fn checks(&self) -> impl Iterator<Item = Check> {
        self.gate.live.checks().filter(|check| check.origin == Origin::Project && !check.name.comes_last())
    }

    async fn in_the_repo(self) {
        let job = Job { base: self.gate.base.clone(), ..Job::on(self.start.clone(), Reach::Everything) };
        let run = async |check| {
            self.gate.live.run(check, &job).await;
            if let Some(result) = self.gate.live.recall(check, &self.start) {
                self.gate.scratch.learn(&self.start, result.clone());
                self.deliver(result);
            }
        };
        futures::future::join_all(self.checks().map(run)).await;
    }

    async fn on_a_copy(self) {
        tokio::time::sleep(PAUSE_BEFORE_COPYING).await;
        for check in self.checks().collect::<Vec<_>>() {
            if self.gate.scratch.known(&self.start, check).is_none() {
                let result = self.gate.scratch.result(&self.start, check, None).await;
                self.gate.live.note_duration(&result);
                self.deliver(result);
            }
        }
    }

    fn deliver(&self, result: CheckResult) {
        // The run may be over.
        let _ = self.outbox.send(result.outcome.clone());
        (self.on_result)(result);
    }
}
