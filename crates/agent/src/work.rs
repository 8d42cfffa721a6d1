//! The part of a run that needs the repo to itself, and a snapshot of it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Instant;

use forge_changes::{Task, Tracker};
use forge_config::Mode;
use forge_gate::{Author, Base, Baseline, Gate, GateRequest, feedback};
use forge_host::in_place;
use forge_seam::{CheckName, Digest, Fault, Finding, Outcome, RepoPath, Report, Status, Tree, not_in};
use tokio_util::task::AbortOnDropHandle;

use crate::checkpoint::Checkpoints;
use crate::emitter::Emitter;
use crate::event::Event;
use crate::tools::Toolbox;
use crate::{MAP_BUDGET, ReadTools, Setup, Topic};

/// The outline in the briefing shows all of a smaller repo.
pub const FEWEST_FILES_TO_MAP: usize = 20;

/// A check that runs while the model is writing, in case it asks for one next.
pub struct CheckAhead {
    pub tree: Digest,
    pub begins: Instant,
    pub task: AbortOnDropHandle<Result<(Arc<Tree>, Report), Fault>>,
}

pub struct Work {
    pub gate: Arc<Gate>,
    pub baseline: Baseline,
    pub toolbox: Toolbox,
    /// The errors that the model has been shown and that have not gone away since.
    pub known: Vec<Finding>,
    /// The latest report, and the tree that it is about.
    pub judged: Option<(Digest, Report)>,
    pub ahead: Option<CheckAhead>,
    pub checkpoints: Checkpoints,
    /// An earlier task has left changes that never reached green.
    pub has_inherited: bool,
    /// The codes that the model has had explained.
    helped: BTreeSet<String>,
    /// The warnings that it has been shown.
    warned: Vec<Finding>,
    /// The rules that it has tripped, each with its lesson.
    pub tripped: BTreeMap<String, String>,
    map: Option<AbortOnDropHandle<String>>,
}

/// What is being worked on: its place in the session's journal, and its words.
pub struct TaskInfo {
    pub goal: usize,
    pub title: String,
    /// What the user has written or approved, which may name tests to edit.
    pub request: String,
    pub earlier_gate: Option<Arc<Gate>>,
    /// The files in play, if a map is wanted.
    pub map_around: Option<Vec<RepoPath>>,
}

impl Work {
    pub async fn prepare(setup: Arc<Setup>, events: Emitter, task: TaskInfo) -> Result<Self, Fault> {
        let (state, workspace) = (setup.repo.state(), &setup.project.workspace);
        let waiting =
            || events.notice(Topic::General, "Another forge is working in this repo. Waiting for it to finish.");
        let lock = state.wait_for_lock(waiting).await?;
        // The user may have installed something between two tasks.
        task.earlier_gate.iter().for_each(|_| _ = in_place(|| workspace.notice_installs()));
        let [of_changes, of_baseline] = [events.clone(), events.clone()];
        let on_change = move |change| of_changes.emit(Event::FileChanged(change));
        let undo_step = Task { session: &events.session, goal: task.goal, title: &task.title, is_judged: true };
        let tracker = Tracker::open(workspace.clone(), state, lock, undo_step, on_change).await?;
        let start = tracker.tree().clone();
        events.learn_secrets(workspace);

        let pending: Vec<&str> = tracker.pending().map(RepoPath::as_str).take(10).collect();
        let has_inherited = !pending.is_empty();
        if has_inherited && tracker.changed_paths().next().is_none() && !setup.policy.is_attended {
            let names = pending.join(", ");
            events.notice(
                Topic::General,
                format!("An earlier run changed {names} and did not reach green, so that is judged too."),
            );
        }
        let request = GateRequest {
            options: setup.checks.clone(),
            base: Base::Snapshot(Arc::new(tracker.base()?), tracker.ignored_originals()),
            author: Author::Model { task: task.request.clone() },
            ..GateRequest::default()
        };
        let gate = Gate::open(&setup.repo, setup.project.clone(), request).await?;
        let gate = Arc::new(task.earlier_gate.iter().fold(gate, |gate, earlier| gate.reusing(earlier)));
        // In a conversation, the task may be only a question.
        let will_edit = !setup.policy.is_attended && setup.policy.mode != Mode::Plan;
        let baseline = Baseline::start(gate.clone(), start.clone(), will_edit, move |result| {
            of_baseline.emit(Event::Baseline(result))
        });
        let map = task.map_around.filter(|_| start.paths().nth(FEWEST_FILES_TO_MAP - 1).is_some()).map(|in_play| {
            let read_tools = ReadTools::new(gate.clone(), start);
            let drawing = async move {
                read_tools.map(&task.request, in_play, MAP_BUDGET).await.iter().map(ToString::to_string).collect()
            };
            AbortOnDropHandle::new(tokio::spawn(drawing))
        });
        Ok(Self {
            toolbox: Toolbox::new(setup, gate.clone(), events, tracker),
            gate,
            baseline,
            known: Vec::new(),
            judged: None,
            ahead: None,
            checkpoints: Checkpoints::default(),
            has_inherited,
            helped: BTreeSet::new(),
            warned: Vec::new(),
            tripped: BTreeMap::new(),
            map,
        })
    }

    pub fn has_map(&self) -> bool {
        self.map.as_ref().is_some_and(AbortOnDropHandle::is_finished)
    }

    /// Waits for it. It is given once.
    pub async fn take_map(&mut self) -> Option<String> {
        let map = self.map.as_mut()?.await.ok();
        self.map = None;
        map.filter(|map| !map.is_empty())
            .map(|map| format!("# The files likeliest to matter, with some of their exports\n{map}"))
    }

    /// Explains the first few of these errors that the model has not met in this run.
    pub fn help_with(&mut self, errors: &[Finding]) -> String {
        const MOST_AT_ONCE: usize = 3;
        let mut lines = Vec::new();
        for first in feedback::grouped(errors).iter().map(|group| group[0]) {
            let help = self.gate.help(&first.code);
            if matches!(first.check, CheckName::Rules | CheckName::Lint) {
                let lesson = help.as_deref().unwrap_or(&first.message).lines().next().unwrap_or_default();
                self.tripped.entry(first.code.clone()).or_insert_with(|| lesson.into());
            }
            if lines.len() < MOST_AT_ONCE && self.helped.insert(first.code.clone()) {
                lines.extend(help.map(|help| format!("\nOn {}: {help}", first.code)));
            }
        }
        lines.concat()
    }

    /// The rules' warnings that the model has not been shown.
    pub fn new_warnings(&mut self, report: &Report) -> Option<String> {
        let fresh: Vec<Finding> = not_in(&feedback::cautions(report), &self.warned).into_iter().cloned().collect();
        self.warned.extend(fresh.clone());
        feedback::about_cautions(&fresh)
    }

    /// What has been found to fail on the base since the model was last told. A check of its own is better news.
    pub fn baseline_news(&mut self) -> Option<String> {
        let arrived = self.baseline.arrived();
        let failed = arrived.iter().filter(|outcome| outcome.status() == Status::Failed && self.judged.is_none());
        // A resumed task's own errors are in the tree that it started from, and may be fixed by now.
        let is_its_own = |finding: &Finding| {
            self.has_inherited && finding.path.as_ref().is_some_and(|path| self.toolbox.tracker.has_touched(path))
        };
        let errors: Vec<Finding> = failed
            .flat_map(Outcome::findings)
            .filter(|finding| finding.is_error() && !is_its_own(finding))
            .cloned()
            .collect();
        let fresh: Vec<Finding> = not_in(&errors, &self.known).into_iter().cloned().collect();
        self.known.extend(fresh.clone());
        let duty = if self.gate.allowed().existing_failures() { "may stay so" } else { "must pass too" };
        (!fresh.is_empty())
            .then(|| format!("These failed before you changed anything, and {duty}:\n{}", feedback::list(&fresh)))
    }
}
