//! The core as front ends see it: commands in, events out.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use forge_host::{Masker, Scope};
use forge_model::Model;
use tokio::sync::mpsc;

use crate::drive::Run;
use crate::event::Events;
use crate::{Ending, Event, GateSettings, Stack};

#[derive(Debug)]
pub enum Command {
    /// Drives a task until it ends, which `Event::Finished` reports.
    Run {
        task: String,
    },
    Interrupt,
}

pub struct Setup {
    pub stack: Stack,
    pub gate: GateSettings,
    /// Where unsettled changes to this repo are noted.
    pub ledger_file: PathBuf,
    pub model: Arc<dyn Model>,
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
        events.emit(Event::Started { task: task.clone(), model: setup.model.label() });
        let mut run = Run::start(setup.clone(), events.clone(), &task);
        let interrupted = async { while let Some(Command::Run { .. }) = inbox.recv().await {} };
        let ending = tokio::select! {
            ending = run.drive() => ending,
            () = interrupted => Ending::Interrupted,
        };
        events.emit(Event::Finished(run.finish(ending).await));
    }
}
