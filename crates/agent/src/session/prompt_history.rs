//! What has been typed in this repo before: a line of JSON for each entry.

use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;

use forge_changes::StateDir;
use serde_json::{Value, json};

const FILE: &str = "prompts.jsonl";
const VERSION: u32 = 1;
const KEPT: usize = 500;

pub fn load(state: &StateDir) -> Vec<String> {
    let (file, text) = (state.file(FILE), std::fs::read(state.file(FILE)).unwrap_or_default());
    let lines: Vec<&[u8]> = text.split_inclusive(|byte| *byte == b'\n').collect();
    let latest = &lines[lines.len().saturating_sub(KEPT)..];
    if lines.len() > 2 * KEPT {
        // A history that cannot be written is no reason to stop.
        let _ = forge_host::write_private(&file, &latest.concat());
    }
    latest
        .iter()
        .filter_map(|line| serde_json::from_slice::<Value>(line).ok())
        .filter(|entry| entry["version"] == VERSION)
        .filter_map(|entry| entry["text"].as_str().map(str::to_owned))
        .collect()
}

pub fn add(state: &StateDir, text: &str) {
    let open = |()| std::fs::File::options().append(true).create(true).mode(0o600).open(state.file(FILE));
    let line = format!("{}\n", json!({"version": VERSION, "text": text}));
    let _ =
        forge_host::private_folder(state.path()).and_then(open).and_then(|mut file| file.write_all(line.as_bytes()));
}
