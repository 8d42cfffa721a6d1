//! A model's side of a run, saved as JSON lines: a header, then one reply a line.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use async_trait::async_trait;
use serde::{Deserialize, Serialize};

use crate::{Delta, Listener, Model, ModelError, Reply, Request};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Header {
    forge_recording: u32,
    model: String,
}

pub struct Recorder {
    model: Arc<dyn Model>,
    file: Arc<File>,
}

impl Recorder {
    pub fn create(path: &Path, model: Arc<dyn Model>) -> io::Result<Self> {
        let header = Header { forge_recording: VERSION, model: model.label() };
        let recorder = Self { model, file: File::create(path)?.into() };
        recorder.append(&header)?;
        Ok(recorder)
    }

    /// Records another model into the same file.
    pub fn also(&self, model: Arc<dyn Model>) -> Self {
        Self { model, file: self.file.clone() }
    }

    fn append(&self, line: &impl Serialize) -> io::Result<()> {
        (&*self.file).write_all((serde_json::to_string(line)? + "\n").as_bytes())
    }
}

#[async_trait]
impl Model for Recorder {
    fn name(&self) -> String {
        self.model.name()
    }

    fn label(&self) -> String {
        self.model.label()
    }

    fn window(&self) -> Option<u64> {
        self.model.window()
    }

    async fn reply(&self, request: Request<'_>, listener: Listener<'_>) -> Result<Reply, ModelError> {
        let reply = self.model.reply(request, listener).await?;
        // The author names a server, which is no one else's business.
        self.append(&Reply { author: String::new(), ..reply.clone() })
            .map_err(|error| ModelError::Recording(format!("cannot write the recording: {error}")))?;
        Ok(reply)
    }
}

pub struct Replay {
    model: String,
    replies: Mutex<VecDeque<Reply>>,
}

impl Replay {
    pub fn parse(text: &str) -> Result<Self, ModelError> {
        let fault = |error: serde_json::Error| ModelError::Recording(format!("not a forge recording: {error}"));
        let mut values = serde_json::Deserializer::from_str(text.trim_start_matches('\u{feff}'));
        let header = Header::deserialize(&mut values).map_err(fault)?;
        if header.forge_recording > VERSION {
            return Err(ModelError::Recording("the recording was made by a newer forge".into()));
        }
        let replies = values.into_iter().collect::<Result<_, _>>().map_err(fault)?;
        Ok(Self { model: header.model, replies: Mutex::new(replies) })
    }
}

#[async_trait]
impl Model for Replay {
    fn name(&self) -> String {
        format!("a recording of {}", self.model)
    }

    async fn reply(&self, _: Request<'_>, listener: Listener<'_>) -> Result<Reply, ModelError> {
        let next = self.replies.lock().unwrap_or_else(PoisonError::into_inner).pop_front();
        let reply = next.ok_or_else(|| ModelError::Recording("the recording ended before the run did".into()))?;
        listener(Delta::Text(&reply.text));
        Ok(reply)
    }
}
