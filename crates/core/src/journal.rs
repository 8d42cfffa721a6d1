//! What the model has done, in few words: for itself after a compaction, and for the user after a stall.

use forge_host::clip;
use forge_seam::Finding;

use crate::{FileChange, feedback};

const LONGEST_ENTRY: usize = 200;

#[derive(Default)]
pub struct Journal {
    steps: Vec<String>,
    setbacks: Vec<String>,
    /// What a model has written down from turns that were dropped.
    pub notes: String,
}

fn one_line(text: &str) -> String {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    line[..line.floor_char_boundary(LONGEST_ENTRY)].to_owned()
}

/// The latest of `entries` that fit into `budget` bytes, under a heading.
fn section(heading: &str, entries: &[String], budget: usize) -> Option<String> {
    let mut spent = 0;
    let fits = |entry: &&String| {
        spent += entry.len() + 3;
        spent <= budget
    };
    let latest = &entries[entries.len() - entries.iter().rev().take_while(fits).count()..];
    (!latest.is_empty()).then(|| format!("{heading}:\n- {}", latest.join("\n- ")))
}

impl Journal {
    pub fn step(&mut self, text: &str) {
        let entry = one_line(text);
        self.steps.retain(|earlier| *earlier != entry);
        self.steps.push(entry);
    }

    pub fn setback(&mut self, text: &str) {
        let entry = one_line(text);
        self.setbacks.retain(|earlier| *earlier != entry);
        self.setbacks.push(entry);
    }

    /// In about `budget` bytes.
    pub fn recap(&self, changes: &[FileChange], open: &[Finding], budget: usize) -> String {
        let files: Vec<String> =
            changes.iter().map(|change| format!("{} (+{} -{})", change.path, change.added, change.removed)).collect();
        let parts = [
            Some(
                "# So far\nEarlier turns were removed. Your edits are in the files: read one again before you edit it."
                    .into(),
            ),
            section("Files that you have changed", &files, budget / 5),
            section("Your steps", &self.steps, budget / 4),
            section("What did not work", &self.setbacks, budget / 5),
            (!self.notes.is_empty()).then(|| format!("Your notes:\n{}", clip(&self.notes, budget / 3))),
            (!open.is_empty()).then(|| format!("Open errors:\n{}", clip(&feedback::list(open), budget / 3))),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join("\n\n")
    }

    pub fn hand_over(&self) -> String {
        let steps = section("The model's last steps", &self.steps, 400);
        let parts =
            [steps.or(Some("The model used no tool.".into())), section("What did not work", &self.setbacks, 700)];
        parts.into_iter().flatten().collect::<Vec<_>>().join("\n")
    }
}
