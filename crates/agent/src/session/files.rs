//! Finding a repo's sessions.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};
use std::path::PathBuf;
use std::time::SystemTime;

use forge_changes::StateDir;
use forge_seam::Fault;

use crate::event::Event;

pub struct SessionFile {
    pub id: String,
    pub file: PathBuf,
    pub used: SystemTime,
    pub bytes: u64,
}

/// Short enough to type, and without letters that look like digits.
pub(super) fn fresh_id() -> String {
    std::iter::repeat_with(|| fastrand::choice(*b"23456789abcdefghjkmnpqrstuvwxyz"))
        .flatten()
        .map(char::from)
        .take(8)
        .collect()
}

impl SessionFile {
    pub fn first_task(&self) -> Option<String> {
        let lines = BufReader::new(File::open(&self.file).ok()?.take(4 << 20)).lines().map_while(Result::ok);
        lines.filter_map(|line| serde_json::from_str(&line).ok()).find_map(|event| match event {
            Event::Started { task, .. } => Some(task),
            _ => None,
        })
    }
}

/// The latest first.
pub fn list_sessions(state: &StateDir) -> Vec<SessionFile> {
    let listed = |(file, about): (PathBuf, fs::Metadata)| {
        let id = file.file_name()?.to_str()?.strip_suffix(".jsonl")?.to_owned();
        Some(SessionFile { id, file, used: about.modified().ok()?, bytes: about.len() })
    };
    let mut sessions: Vec<SessionFile> = state.session_logs().filter_map(listed).collect();
    sessions.sort_by_key(|session| std::cmp::Reverse(session.used));
    sessions
}

/// The session whose id starts so, or else the latest in which something was asked.
pub fn find_session(state: &StateDir, id: Option<&str>) -> Result<SessionFile, Fault> {
    let missing = |cause: String| Fault::usage(cause, "`forge sessions` lists this repo's sessions.");
    let mut sessions = list_sessions(state);
    let Some(id) = id else {
        return sessions
            .into_iter()
            .find(|session| session.first_task().is_some())
            .ok_or_else(|| missing("this repo has no session yet".into()));
    };
    sessions.retain(|session| session.id.starts_with(&id.to_lowercase()));
    match sessions.pop() {
        Some(only) if sessions.is_empty() => Ok(only),
        Some(_) => Err(missing(format!("several sessions start with `{id}`"))),
        None => Err(missing(format!("this repo has no session `{id}`"))),
    }
}

pub(super) fn log_file(state: &StateDir, id: &str) -> PathBuf {
    state.sessions_folder().join(format!("{id}.jsonl"))
}
