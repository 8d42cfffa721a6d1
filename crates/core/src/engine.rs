//! The core as front ends see it: commands in, events out.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use forge_host::{Masker, Scope};
use forge_model::{EditTool, Model};
use tokio::sync::mpsc;

use crate::drive::Run;
use crate::event::Events;
use crate::{Budget, Ending, Event, GateSettings, Guard, Stack};

#[derive(Debug)]
pub enum Command {
    /// Drives a task until it ends, which `Event::Finished` reports.
    Run {
        task: String,
    },
    Interrupt,
}

/// The model for each role.
pub struct Models {
    pub code: Arc<dyn Model>,
    /// Takes over when the other is stuck.
    pub expert: Option<Arc<dyn Model>>,
    /// Writes notes on turns that are dropped from the context.
    pub compact: Option<Arc<dyn Model>>,
}

impl From<Arc<dyn Model>> for Models {
    fn from(code: Arc<dyn Model>) -> Self {
        Self { code, expert: None, compact: None }
    }
}

pub struct Setup {
    pub stack: Stack,
    pub gate: GateSettings,
    /// Where unsettled changes to this repo are noted.
    pub ledger_file: PathBuf,
    pub models: Models,
    /// The one edit tool to offer. `None` is both.
    pub edit_tool: Option<EditTool>,
    pub guards: Vec<Guard>,
    pub budget: Budget,
    /// What may change. `None` is everything.
    pub scope: Option<Scope>,
    pub shell_deadline: Duration,
    /// Already knows the secrets that are not in the repo, such as the model's key.
    pub masker: Masker,
}

pub struct Engine {
    pub commands: mpsc::UnboundedSender<Command>,
    pub events: mpsc::UnboundedReceiver<Event>,
}

impl Engine {
    /// Runs until its commands are dropped.
    pub fn start(setup: Setup) -> Self {
        let (commands, inbox) = mpsc::unbounded_channel();
        let (outbox, events) = mpsc::unbounded_channel();
        tokio::spawn(serve(Arc::new(setup), inbox, Events(outbox)));
        Self { commands, events }
    }
}

async fn serve(setup: Arc<Setup>, mut inbox: mpsc::UnboundedReceiver<Command>, events: Events) {
    while let Some(command) = inbox.recv().await {
        let Command::Run { task } = command else { continue };
        events.emit(Event::Started { task: task.clone(), model: setup.models.code.label() });
        let mut run = Run::start(setup.clone(), events.clone(), &task);
        let interrupted = async { while let Some(Command::Run { .. }) = inbox.recv().await {} };
        let ending = tokio::select! {
            ending = run.drive() => ending,
            () = interrupted => Ending::Interrupted,
        };
        events.emit(Event::Finished(run.finish(ending).await));
    }
}
