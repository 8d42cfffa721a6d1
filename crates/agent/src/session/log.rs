//! A session's log: a header, then a line of JSON for each event. It is only ever added to.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use bstr::ByteSlice;
use forge_host::{Masker, clip, private_folder};
use forge_seam::Fault;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::Event;
use crate::conversation::Change;
use crate::journal::Entry;

const VERSION: u64 = 1;
/// All of it is in the conversation.
const LOGGED_OUTPUT: usize = 300;

/// What a log holds beside the events that front ends see.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case", tag = "event")]
pub enum Record {
    #[serde(rename = "terms")]
    Options {
        #[serde(rename = "terms")]
        options: Value,
    },
    Context {
        change: Change,
        journal: Vec<Entry>,
    },
}

pub struct Log {
    path: PathBuf,
    file: Option<File>,
    /// After a gap, later changes to the conversation would make no sense.
    has_failed: bool,
}

impl Log {
    pub fn at(path: PathBuf) -> Self {
        Self { path, file: None, has_failed: false }
    }

    /// Takes the log over, and gives its lines of the given kinds.
    pub fn reopen<T: DeserializeOwned>(path: PathBuf, kinds: &[&str]) -> Result<(Self, Vec<T>), Fault> {
        let mut file = File::options().read(true).append(true).open(&path).map_err(|error| unreadable(&path, error))?;
        let in_use =
            |_| Fault::new("another forge has that session open", "End it there first, or start a new session.");
        file.try_lock().map_err(in_use)?;
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).map_err(|error| unreadable(&path, error))?;
        let lines = parse(&path, &bytes, kinds)?;
        file.set_len(whole_lines(&bytes).len() as u64).map_err(|error| unreadable(&path, error))?;
        Ok((Self { path, file: Some(file), has_failed: false }, lines))
    }

    pub fn event(&mut self, event: &Event, masker: &Masker) -> io::Result<()> {
        match event {
            Event::Text { .. } | Event::Reasoning { .. } | Event::Calling { .. } => Ok(()),
            Event::ToolFinished { tool, ok, output } => self.write(
                &Event::ToolFinished { tool: tool.clone(), ok: *ok, output: clip(output, LOGGED_OUTPUT) },
                masker,
            ),
            event => self.write(event, masker),
        }
    }

    /// Fails at most once, and writes nothing from then on.
    pub fn write(&mut self, line: &impl Serialize, masker: &Masker) -> io::Result<()> {
        if self.has_failed {
            return Ok(());
        }
        let mut line = json!(line);
        mask(&mut line, masker);
        line["at"] = (SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64).into();
        self.open()
            .and_then(|mut file| file.write_all(format!("{line}\n").as_bytes()))
            .inspect_err(|_| self.has_failed = true)
    }

    fn open(&mut self) -> io::Result<&File> {
        if self.file.is_none() {
            private_folder(self.path.parent().unwrap_or(&self.path))?;
            let mut file = File::options().append(true).create_new(true).mode(0o600).open(&self.path)?;
            file.lock()?;
            file.write_all(format!("{}\n", json!({"forge_session": VERSION})).as_bytes())?;
            self.file = Some(file);
        }
        Ok(self.file.as_ref().expect("it has just been opened"))
    }
}

fn mask(value: &mut Value, masker: &Masker) {
    match value {
        Value::String(text) => *text = masker.mask(std::mem::take(text)),
        Value::Array(items) => items.iter_mut().for_each(|item| mask(item, masker)),
        Value::Object(fields) => fields.values_mut().for_each(|field| mask(field, masker)),
        _ => {}
    }
}

/// A forge that was killed may have left half a line.
fn whole_lines(bytes: &[u8]) -> &[u8] {
    &bytes[..bytes.rfind_byte(b'\n').map_or(0, |end| end + 1)]
}

pub(super) fn unreadable(path: &Path, why: impl std::fmt::Display) -> Fault {
    Fault::new(format!("cannot read the session in {}: {why}", path.display()), "`forge sessions` lists the others.")
}

/// Each line starts with its kind, so the others need not be parsed.
pub(super) fn parse<T: DeserializeOwned>(path: &Path, bytes: &[u8], kinds: &[&str]) -> Result<Vec<T>, Fault> {
    let mut lines = whole_lines(bytes).lines().zip(1..);
    let header = lines.next().and_then(|(line, _)| serde_json::from_slice::<Value>(line).ok()).unwrap_or_default();
    match header["forge_session"].as_u64() {
        None => return Err(unreadable(path, "it is no session log")),
        Some(version) if version > VERSION => {
            return Err(Fault::new("a newer forge wrote that session", "Upgrade forge."));
        }
        Some(_) => {}
    }
    let starts: Vec<String> = kinds.iter().map(|kind| format!("{{\"event\":\"{kind}\"")).collect();
    let wanted = lines.filter(|(line, _)| starts.iter().any(|start| line.starts_with_str(start)));
    let mut parsed: Vec<_> = wanted
        .map(|(line, number)| {
            serde_json::from_slice(line).map_err(|error| unreadable(path, format!("line {number}: {error}")))
        })
        .collect();
    parsed.pop_if(|last| last.is_err());
    parsed.into_iter().collect()
}
