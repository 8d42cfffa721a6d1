//! What has been asked and done, in few words: for the model after a compaction, and for the user after a stall.

use std::collections::HashSet;
use std::fmt;

use forge_changes::FileChange;
use forge_gate::feedback;
use forge_host::clip;
use forge_seam::{Finding, RepoPath, one_line};
use serde::{Deserialize, Serialize};

use crate::Plan;

const LONGEST_ENTRY: usize = 200;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Goal {
    Task(String),
    /// An approved plan, by its file.
    Plan(RepoPath),
}

impl fmt::Display for Goal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Task(text) => f.write_str(text),
            Self::Plan(file) => write!(f, "Implement {file}"),
        }
    }
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Entry {
    Goal(Goal),
    /// The goal at that place in the journal.
    Reached(usize),
    /// The same for one that was only a question.
    Answered(usize),
    /// The model has edited, for the first time since the last goal or tick.
    Edited,
    Ticked,
    /// What the user added while the model worked.
    Remark(String),
    Draft(Plan),
    Step(String),
    Setback(String),
    /// What a model has written down from turns that were dropped.
    Notes(String),
}

#[derive(Default)]
pub struct Journal {
    entries: Vec<Entry>,
    saved: usize,
}

fn brief(text: &str) -> String {
    let line = one_line(&text[..text.floor_char_boundary(LONGEST_ENTRY * 10)]);
    line[..line.floor_char_boundary(LONGEST_ENTRY)].to_owned()
}

/// The latest of `entries` that differ and fit into `budget` bytes, under a heading.
fn section(heading: &str, entries: impl DoubleEndedIterator<Item = String>, budget: usize) -> Option<String> {
    let (mut spent, mut listed) = (0, HashSet::new());
    let fits = |entry: &String| {
        spent += entry.len() + 3;
        spent <= budget
    };
    let mut latest: Vec<String> = entries.rev().filter(|entry| listed.insert(entry.clone())).take_while(fits).collect();
    latest.reverse();
    (!latest.is_empty()).then(|| format!("{heading}:\n- {}", latest.join("\n- ")))
}

impl Journal {
    /// Gives the entry's place.
    pub fn add(&mut self, entry: Entry) -> usize {
        self.entries.push(entry);
        self.entries.len() - 1
    }

    pub fn step(&mut self, text: &str) {
        self.add(Entry::Step(brief(text)));
    }

    pub fn setback(&mut self, text: &str) {
        self.add(Entry::Setback(brief(text)));
    }

    pub fn restore(&mut self, entries: Vec<Entry>) {
        self.entries.extend(entries);
        self.saved = self.entries.len();
    }

    pub fn take_unsaved(&mut self) -> Vec<Entry> {
        self.entries[std::mem::replace(&mut self.saved, self.entries.len())..].to_vec()
    }

    fn goals(&self) -> impl DoubleEndedIterator<Item = (usize, &Goal)> {
        self.entries
            .iter()
            .enumerate()
            .filter_map(|(at, entry)| if let Entry::Goal(goal) = entry { Some((at, goal)) } else { None })
    }

    fn is_open(&self, goal: usize) -> bool {
        !self.entries[goal..]
            .iter()
            .any(|entry| matches!(entry, Entry::Reached(reached) | Entry::Answered(reached) if *reached == goal))
    }

    /// The latest goal that was no question, or failing that the latest plan, unless it has been reached.
    pub fn open_goal(&self) -> Option<(usize, &Goal)> {
        let is_answered =
            |goal: usize| self.entries[goal..].iter().any(|entry| matches!(entry, Entry::Answered(at) if *at == goal));
        self.goals().rfind(|(at, _)| !is_answered(*at)).filter(|(at, _)| self.is_open(*at)).or_else(|| self.open_plan())
    }

    pub fn note_edit(&mut self) {
        let latest = self.entries.iter().rfind(|entry| matches!(entry, Entry::Edited | Entry::Ticked | Entry::Goal(_)));
        if !matches!(latest, Some(Entry::Edited)) {
            self.add(Entry::Edited);
        }
    }

    /// Whether the plan's current step was worked on before this run.
    pub fn has_begun_a_step(&self) -> bool {
        let latest = self
            .entries
            .iter()
            .rfind(|entry| matches!(entry, Entry::Edited | Entry::Ticked | Entry::Goal(Goal::Plan(_))));
        matches!(latest, Some(Entry::Edited))
    }

    pub fn open_plan(&self) -> Option<(usize, &Goal)> {
        self.goals().rfind(|(_, goal)| matches!(goal, Goal::Plan(_))).filter(|(at, _)| self.is_open(*at))
    }

    /// The user's words that led to the latest approved plan.
    pub fn planned_requests(&self) -> String {
        let mut rounds = self.entries.split(|entry| matches!(entry, Entry::Goal(Goal::Plan(_))));
        let mut asked = rounds
            .nth_back(1)
            .unwrap_or_default()
            .iter()
            .filter(|entry| matches!(entry, Entry::Goal(_) | Entry::Draft(_)))
            .peekable();
        let mut words = String::new();
        while let Some(entry) = asked.next() {
            if let (Entry::Goal(goal), Some(Entry::Draft(_))) = (entry, asked.peek()) {
                words += &format!("{goal}\n");
            }
        }
        words
    }

    /// The plan that was presented last, unless one has been approved since.
    pub fn draft(&self) -> Option<&Plan> {
        self.entries.iter().rev().find_map(|entry| match entry {
            Entry::Draft(plan) => Some(Some(plan)),
            Entry::Goal(Goal::Plan(_)) => Some(None),
            _ => None,
        })?
    }

    pub fn notes(&self) -> &str {
        self.entries
            .iter()
            .rev()
            .find_map(|entry| if let Entry::Notes(notes) = entry { Some(&**notes) } else { None })
            .unwrap_or_default()
    }

    fn steps(&self) -> impl DoubleEndedIterator<Item = String> {
        self.entries.iter().filter_map(|entry| if let Entry::Step(text) = entry { Some(text.clone()) } else { None })
    }

    fn setbacks(&self) -> impl DoubleEndedIterator<Item = String> {
        let current = &self.entries[self.goals().next_back().map_or(0, |(at, _)| at)..];
        current.iter().filter_map(|entry| if let Entry::Setback(text) = entry { Some(text.clone()) } else { None })
    }

    /// In about `budget` bytes. The goal at `current` is in the prompt anyway.
    pub fn recap(&self, current: Option<usize>, changes: &[FileChange], open: &[Finding], budget: usize) -> String {
        let files = changes.iter().map(|change| format!("{} (+{} -{})", change.path, change.added, change.removed));
        let requests = self.entries.iter().enumerate().filter_map(|(at, entry)| match entry {
            Entry::Goal(Goal::Task(text)) | Entry::Remark(text) if Some(at) != current => {
                Some(one_line(&clip(text, budget / 5)))
            }
            _ => None,
        });
        let notes = self.notes();
        let parts = [
            Some(
                "# So far\nEarlier turns were removed. Your edits are in the files: read one again before you edit it."
                    .into(),
            ),
            section("The user has also said", requests, budget / 4),
            section("Files that you have changed", files, budget / 5),
            section("Your steps", self.steps(), budget / 4),
            section("What did not work", self.setbacks(), budget / 5),
            (!notes.is_empty()).then(|| format!("Your notes:\n{}", clip(notes, budget / 3))),
            (!open.is_empty()).then(|| format!("Open errors:\n{}", clip(&feedback::list(open), budget / 3))),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join("\n\n")
    }

    pub fn handoff_note(&self) -> String {
        let steps = section("The model's last steps", self.steps(), 400);
        let parts =
            [steps.or(Some("The model used no tool.".into())), section("What did not work", self.setbacks(), 700)];
        parts.into_iter().flatten().collect::<Vec<_>>().join("\n")
    }
}
