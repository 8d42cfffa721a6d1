//! A rule that keeps tripping in a repo joins its briefing. That only ever changes what the model is told.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use forge_changes::StateDir;
use forge_host::{clip, write_private};
use serde::{Deserialize, Serialize};

const VERSION: u32 = 1;
const RUNS_TO_LEARN: u32 = 3;
const BUDGET: usize = 2000;
const HEADER: &str =
    "<!-- forge lessons 1. Each line goes into the model's briefing. Edit or delete them as you like. -->\n";

#[derive(Default, Serialize, Deserialize)]
struct Tally {
    version: u32,
    /// In how many runs each rule has tripped.
    runs: BTreeMap<String, u32>,
}

pub fn lessons_file(state: &StateDir) -> PathBuf {
    state.file("lessons.md")
}

pub fn lessons(state: &StateDir) -> Option<String> {
    let text = String::from_utf8_lossy(&fs::read(lessons_file(state)).ok()?).into_owned();
    let lines: Vec<&str> = text
        .trim_start_matches('\u{feff}')
        .lines()
        .filter(|line| !line.starts_with("<!--") && !line.trim().is_empty())
        .collect();
    (!lines.is_empty()).then(|| format!("# Often got wrong here\n{}", clip(&lines.join("\n"), BUDGET)))
}

/// Counts one run's rules, each with its lesson. Gives those that have just been learnt. A deleted line stays deleted.
pub fn tally(state: &StateDir, tripped: &BTreeMap<String, String>) -> Vec<String> {
    let file = state.file("trips.json");
    let mut tally: Tally = fs::read(&file).ok().and_then(|json| serde_json::from_slice(&json).ok()).unwrap_or_default();
    if tripped.is_empty() || tally.version > VERSION {
        return Vec::new();
    }
    tripped.keys().for_each(|code| *tally.runs.entry(code.clone()).or_default() += 1);
    let learnt: Vec<String> = tripped.keys().filter(|code| tally.runs[*code] == RUNS_TO_LEARN).cloned().collect();
    let mut text = fs::read(lessons_file(state)).unwrap_or(HEADER.into());
    text.extend((!text.is_empty() && !text.ends_with(b"\n")).then_some(b'\n'));
    text.extend(learnt.iter().flat_map(|code| format!("- {code}: {}\n", tripped[code]).into_bytes()));
    let written = (!learnt.is_empty()).then(|| write_private(&lessons_file(state), &text)).transpose();
    let json = serde_json::to_vec(&Tally { version: VERSION, ..tally }).unwrap_or_default();
    written.and_then(|_| write_private(&file, &json)).map_or(Vec::new(), |()| learnt)
}
