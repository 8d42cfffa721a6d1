//! The loop as front ends see it: commands in, events out.

use std::sync::Arc;

use forge_seam::Fault;
use tokio::sync::mpsc;

use crate::drive::{Assignment, Run};
use crate::emitter::Emitter;
use crate::event::{Answer, Ending, Event};
use crate::session::{Record, Session};
use crate::setup::Setup;

pub enum Command {
    /// Works until `Event::Finished`.
    Start(Arc<Setup>, Assignment),
    /// Something for the model to hear before its next turn. `Event::Steered` says that it has.
    Steer(String),
    /// To `Event::Question`.
    Answer(Answer),
    Interrupt,
}

pub struct Engine {
    commands: mpsc::UnboundedSender<Command>,
    events: mpsc::UnboundedReceiver<Event>,
}

impl Engine {
    /// Runs until it is dropped.
    pub fn start(session: Session) -> Self {
        let (commands, inbox) = mpsc::unbounded_channel();
        let (outbox, events) = mpsc::unbounded_channel();
        tokio::spawn(serve(session, inbox, outbox));
        Self { commands, events }
    }

    /// Cancel safe.
    pub async fn next_event(&mut self) -> Result<Event, Fault> {
        let crashed = || Fault::new("forge crashed", "Please report the message above. `forge resume` goes on.");
        self.events.recv().await.ok_or_else(crashed)
    }

    /// The next event, if it has already happened.
    pub fn ready_event(&mut self) -> Option<Event> {
        self.events.try_recv().ok()
    }

    /// Interrupts any task, and waits until the session is free for another engine.
    pub async fn stop(self) {
        let Self { commands, mut events } = self;
        drop(commands);
        while events.recv().await.is_some() {}
    }

    pub fn send(&self, command: Command) {
        // An engine that has crashed also ends its events, which is how a front end learns of it.
        let _ = self.commands.send(command);
    }
}

async fn serve(session: Session, mut inbox: mpsc::UnboundedReceiver<Command>, outbox: mpsc::UnboundedSender<Event>) {
    let Session { id, log, mut memory, mut options, .. } = session;
    let events = Emitter::new(id, outbox, log);
    while let Some(command) = inbox.recv().await {
        let Command::Start(setup, assignment) = command else { continue };
        events.begin(&setup.masker);
        if setup.stored_options != options {
            options = setup.stored_options.clone();
            events.record(&Record::Options { options: options.clone() });
        }
        let mut run = Run::new(setup, events.clone(), memory);
        let listening = async {
            loop {
                match inbox.recv().await {
                    Some(Command::Steer(text)) => events.queue_message(text),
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
