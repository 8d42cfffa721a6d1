//! The core as front ends see it: commands in, events out.

use std::sync::Arc;
use std::time::Duration;

use forge_config::EditTool;
use forge_host::Masker;
use forge_model::Models;
use forge_seam::Scope;
use tokio::sync::mpsc;

use crate::drive::Run;
use crate::events::Events;
use crate::session::Record;
use crate::{Adoption, Budget, Ending, Event, Extras, GateSettings, Guard, Plan, Policy, Session, Stack, State};

pub enum Command {
    /// Works until `Event::Finished`.
    Start(Arc<Setup>, Assignment),
    /// Something for the model to hear before its next turn. `Event::Steered` says that it has.
    Steer(String),
    /// To `Event::Question`.
    Answer(Answer),
    Interrupt,
}

pub enum Assignment {
    Task(String),
    /// Saves an approved plan from its Markdown, and works it off.
    Implement(Plan, String),
    /// Goes on with what the session has left unfinished.
    Resume,
    /// Makes these changes, which may be none, and asks the gate. The model only gets the task if that is not green.
    Adopt(String, Adoption),
    Check,
    Compact,
}

pub enum Answer {
    Yes,
    /// What the user says instead, which may be nothing.
    Words(String),
}

pub struct Setup {
    /// Checkers stay warm for as long as this has the same workspace.
    pub stack: Stack,
    pub gate: GateSettings,
    pub state: State,
    pub models: Models,
    /// The one edit tool to offer. `None` is both.
    pub edit_tool: Option<EditTool>,
    pub guards: Vec<Guard>,
    /// Without the ladder, a stalled run gets no help before it is parked.
    pub has_ladder: bool,
    pub extras: Extras,
    pub budget: Budget,
    pub policy: Policy,
    /// What may change. `None` is everything.
    pub scope: Option<Scope>,
    pub shell_deadline: Duration,
    /// Already knows the secrets that are not in the repo, such as the model's key.
    pub masker: Masker,
    /// Comes back as `Session::terms`.
    pub terms: serde_json::Value,
}

pub struct Engine {
    commands: mpsc::UnboundedSender<Command>,
    pub events: mpsc::UnboundedReceiver<Event>,
}

impl Engine {
    /// Runs until it is dropped.
    pub fn start(session: Session) -> Self {
        let (commands, inbox) = mpsc::unbounded_channel();
        let (outbox, events) = mpsc::unbounded_channel();
        tokio::spawn(serve(session, inbox, outbox));
        Self { commands, events }
    }

    pub fn send(&self, command: Command) {
        // An engine that has crashed also ends its events, which is how a front end learns of it.
        let _ = self.commands.send(command);
    }
}

async fn serve(session: Session, mut inbox: mpsc::UnboundedReceiver<Command>, outbox: mpsc::UnboundedSender<Event>) {
    let Session { id, log, mut memory, mut terms, .. } = session;
    let events = Events::new(id, outbox, log);
    while let Some(command) = inbox.recv().await {
        let Command::Start(setup, assignment) = command else { continue };
        events.begin(&setup.masker);
        if setup.terms != terms {
            terms = setup.terms.clone();
            events.record(&Record::Terms { terms: terms.clone() });
        }
        let mut run = Run::new(setup, events.clone(), memory);
        let listening = async {
            loop {
                match inbox.recv().await {
                    Some(Command::Steer(text)) => events.queue_remark(text),
                    Some(Command::Answer(answer)) => events.answer(answer),
                    Some(Command::Start(..)) => {}
                    Some(Command::Interrupt) | None => break,
                }
            }
        };
        let ending = tokio::select! {
            ending = run.drive(assignment) => ending,
            () = listening => Ending::Interrupted,
        };
        let summary;
        (summary, memory) = run.finish(ending).await;
        events.emit(Event::Finished(summary));
    }
}
