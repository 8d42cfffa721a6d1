//! The part of a run that needs the repo to itself, and a snapshot of it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use forge_config::Mode;
use forge_host::Git;
use forge_seam::{CheckName, Digest, Fault, Finding, Outcome, RepoPath, Report, Status, Tree, not_in};
use tokio_util::task::AbortOnDropHandle;

use crate::checkpoint::Checkpoints;
use crate::events::Events;
use crate::judge::Baseline;
use crate::ledger::Ledger;
use crate::session::History;
use crate::tools::Toolbox;
use crate::{Judge, Lookout, MAP_BUDGET, Setup, Topic, feedback};

/// The outline in the briefing shows all of a smaller repo.
pub const FEWEST_FILES_TO_MAP: usize = 20;

type CheckAhead = (Instant, AbortOnDropHandle<Result<(Arc<Tree>, Report), Fault>>);

pub struct Work {
    pub judge: Arc<Judge>,
    pub baseline: Baseline,
    pub toolbox: Toolbox,
    /// The errors that the model has been shown and that have not gone away since.
    pub known: Vec<Finding>,
    /// The latest report, and the tree that it is about.
    pub judged: Option<(Digest, Report)>,
    /// A check that runs while the model is writing, in case it asks for one next.
    pub ahead: Option<(Digest, CheckAhead)>,
    pub checkpoints: Checkpoints,
    /// An earlier task has left changes that never reached green.
    pub has_inherited: bool,
    /// The codes that the model has had explained.
    helped: BTreeSet<String>,
    /// The rules that it has tripped, each with its lesson.
    pub tripped: BTreeMap<String, String>,
    map: Option<AbortOnDropHandle<String>>,
    _lock: std::fs::File,
}

/// What is being worked on: its place in the session's journal, and its words.
pub struct Brief {
    pub goal: usize,
    pub title: String,
    /// What the user has written or approved, which may name tests to edit.
    pub request: String,
    pub earlier_judge: Option<(Arc<Judge>, SystemTime)>,
    /// The files in play, if a map is wanted.
    pub map_around: Option<Vec<RepoPath>>,
}

impl Work {
    pub async fn prepare(setup: Arc<Setup>, events: Events, brief: Brief) -> Result<Self, Fault> {
        let mut lock = setup.state.try_lock()?;
        if lock.is_none() {
            events.notice(Topic::General, "Another forge is working in this repo. Waiting for it to finish.");
        }
        let _lock = loop {
            if let Some(lock) = lock {
                break lock;
            }
            tokio::time::sleep(Duration::from_millis(50)).await;
            lock = setup.state.try_lock()?;
        };
        let workspace = &setup.stack.workspace;
        let git = Git::at(workspace.root());
        workspace.track(git.iter().flat_map(Git::tracked));
        let mut start = setup.stack.scan().await?;
        // The user may have installed or built something between two tasks.
        if brief.earlier_judge.as_ref().is_some_and(|(_, since)| workspace.notice_opaque_changes(&start, *since, true))
        {
            start = setup.stack.scan().await?;
        }
        let mut ledger = Ledger::open(&setup.state, workspace, git.as_ref(), &start)?;
        let history =
            History::open(&setup.state, &setup.stack, &mut ledger, (&events.session, brief.goal, &brief.title)).await?;
        // A draft that a killed forge had left is gone by now.
        if start.paths().any(|path| path.name().starts_with(".forge-")) {
            start = setup.stack.scan().await?;
        }
        // From here on, no file can be put out of sight by ignoring it.
        workspace.track(start.paths().cloned());
        events.learn_secrets(workspace, &start);
        let unsettled: Vec<&str> = ledger.files().map(RepoPath::as_str).take(10).collect();
        if !unsettled.is_empty() && history.changed_paths().next().is_none() && !setup.policy.is_attended {
            events.notice(
                Topic::General,
                format!(
                    "An earlier run changed {} and did not reach green, so that is judged too.",
                    unsettled.join(", ")
                ),
            );
        }
        let has_inherited = !unsettled.is_empty();
        let mut settings = setup.gate.clone();
        settings.allowed.add_files_named_in(&brief.request, &start);
        let (stack, base) = (setup.stack.clone(), Some(Arc::new(ledger.base_of(&start))));
        let judge = Arc::new(match brief.earlier_judge {
            Some((earlier, _)) => earlier.succeeded_by(stack, settings, base),
            None => Judge::new(stack, settings, base),
        });
        // In a conversation, the task may be only a question.
        let will_edit = !setup.policy.is_attended && setup.policy.mode != Mode::Plan;
        let baseline = Baseline::start(judge.clone(), start.clone(), events.clone(), will_edit);
        let map = brief.map_around.filter(|_| start.paths().nth(FEWEST_FILES_TO_MAP - 1).is_some()).map(|in_play| {
            let lookout = Lookout::new(judge.clone(), start.clone());
            let drawing = async move {
                lookout.map(&brief.request, in_play, MAP_BUDGET).await.iter().map(ToString::to_string).collect()
            };
            AbortOnDropHandle::new(tokio::spawn(drawing))
        });
        let toolbox = Toolbox::new(setup, judge.clone(), events, start, ledger, history);
        Ok(Self {
            judge,
            baseline,
            toolbox,
            known: Vec::new(),
            judged: None,
            ahead: None,
            checkpoints: Checkpoints::default(),
            has_inherited,
            helped: BTreeSet::new(),
            tripped: BTreeMap::new(),
            map,
            _lock,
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
            let help = self.judge.help(&first.code);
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

    /// What has been found to fail on the base since the model was last told. A check of its own is better news.
    pub fn baseline_news(&mut self) -> Option<String> {
        let arrived = self.baseline.arrived();
        let failed = arrived.iter().filter(|outcome| outcome.status() == Status::Failed && self.judged.is_none());
        let errors: Vec<Finding> =
            failed.flat_map(Outcome::findings).filter(|finding| finding.is_error()).cloned().collect();
        let fresh: Vec<Finding> = not_in(&errors, &self.known).into_iter().cloned().collect();
        self.known.extend(fresh.clone());
        let duty = if self.judge.allowed().existing_failures() { "may stay so" } else { "must pass too" };
        (!fresh.is_empty())
            .then(|| format!("These failed before you changed anything, and {duty}:\n{}", feedback::list(&fresh)))
    }
}
