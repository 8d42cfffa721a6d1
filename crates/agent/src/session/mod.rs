//! What outlasts a task: the conversation, and its log on disk.

mod files;
mod log;
pub mod prompt_history;
mod trace;

use std::collections::BTreeSet;
use std::sync::Arc;

use forge_changes::StateDir;
use forge_gate::Gate;
use forge_seam::{Fault, RepoPath};

use crate::conversation::Conversation;
use crate::journal::Journal;
use crate::plan::Plan;
use crate::read_tools::Seen;

pub use files::{SessionFile, find_session, list_sessions};
pub(crate) use log::{Log, Record};
pub use trace::Trace;

pub struct Session {
    pub id: String,
    /// What the front end last noted, so that it can resume with the same options.
    pub options: serde_json::Value,
    /// A plan that waits for approval.
    pub draft: Option<Plan>,
    pub(crate) log: Log,
    pub(crate) memory: Memory,
}

/// Handed from one run to the next.
#[derive(Default)]
pub(crate) struct Memory {
    pub conversation: Conversation,
    pub journal: Journal,
    pub seen: Seen,
    /// The folders whose instructions the model has been given.
    pub instructed: BTreeSet<RepoPath>,
    /// It keeps the checkers warm.
    pub gate: Option<Arc<Gate>>,
}

impl Session {
    /// Nothing is written until something happens in it.
    pub fn new(state: &StateDir) -> Self {
        let id = files::fresh_id();
        Self {
            log: Log::at(files::log_file(state, &id)),
            id,
            options: serde_json::Value::Null,
            draft: None,
            memory: Memory::default(),
        }
    }

    /// The session whose id starts so, or else the latest.
    pub fn resume(state: &StateDir, id: Option<&str>) -> Result<Self, Fault> {
        let SessionFile { id, file, .. } = find_session(state, id)?;
        let (log, records) = Log::reopen(file, &["context", "terms"]).map_err(Fault::into_usage)?;
        let mut session = Self { log, id, ..Self::new(state) };
        for record in records {
            match record {
                Record::Options { options } => session.options = options,
                Record::Context { change, journal } => {
                    session.memory.conversation.apply(change);
                    session.memory.journal.restore(journal);
                }
            }
        }
        session.draft = session.memory.journal.draft().cloned();
        Ok(session)
    }

    /// What `Assignment::Resume` would go on with.
    pub fn unfinished(&self) -> Option<String> {
        self.memory.journal.open_goal().map(|(_, goal)| goal.to_string())
    }

    /// What the model last said.
    pub fn last_words(&self) -> Option<&str> {
        self.memory.conversation.last_words()
    }
}
