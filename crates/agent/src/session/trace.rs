//! A session in figures, from its log.

use std::collections::{BTreeMap, BTreeSet};

use forge_model::Usage;
use forge_seam::{Fault, RepoPath, Verdict};
use serde::Serialize;

use super::{SessionFile, log};
use crate::{Ending, Event, Topic};

#[derive(Default, Serialize)]
pub struct Trace {
    pub session: String,
    /// Each with its ending, if it had one.
    pub tasks: Vec<(String, Option<Ending>)>,
    pub turns: usize,
    pub usage: Usage,
    pub model_millis: u64,
    pub gate_millis: u64,
    pub calls: BTreeMap<String, usize>,
    pub failed_calls: usize,
    pub checks: Vec<Verdict>,
    pub retries: usize,
    pub notices: BTreeMap<Topic, usize>,
    pub files: BTreeSet<RepoPath>,
}

impl Trace {
    pub fn of(session: &SessionFile) -> Result<Self, Fault> {
        let kinds = [
            "started",
            "replied",
            "consulted",
            "tool_finished",
            "file_changed",
            "probed",
            "checked",
            "retrying",
            "notice",
            "finished",
        ];
        let bytes = std::fs::read(&session.file).map_err(|error| log::unreadable(&session.file, error))?;
        let mut trace = Self { session: session.id.clone(), ..Self::default() };
        log::parse(&session.file, &bytes, &kinds)?.iter().for_each(|event| trace.add(event));
        Ok(trace)
    }

    pub fn add(&mut self, event: &Event) {
        match event {
            Event::Started { task, .. } => self.tasks.push((task.clone(), None)),
            Event::Replied { usage, millis } => {
                (self.turns, self.model_millis) = (self.turns + 1, self.model_millis + millis);
                self.usage += *usage;
            }
            Event::Consulted { usage, .. } => self.usage += *usage,
            Event::ToolFinished { tool, ok, .. } => {
                *self.calls.entry(tool.clone()).or_default() += 1;
                self.failed_calls += usize::from(!ok);
            }
            Event::FileChanged(change) => drop(self.files.insert(change.path.clone())),
            Event::Probed { millis, .. } => self.gate_millis += millis,
            Event::Checked { report, millis } => {
                self.gate_millis += millis;
                self.checks.push(report.verdict());
            }
            Event::Retrying { .. } => self.retries += 1,
            Event::Notice { topic, .. } => *self.notices.entry(*topic).or_default() += 1,
            Event::Finished(summary) => self
                .tasks
                .last_mut()
                .iter_mut()
                .for_each(|(_, ending)| _ = ending.get_or_insert(summary.ending.clone())),
            _ => {}
        }
    }
}
