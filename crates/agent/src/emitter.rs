//! A run's link to its front end: events go out and into the log, and answers and messages come in.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use forge_config::ActionKind;
use forge_host::{Masker, Workspace};

use tokio::sync::{mpsc, oneshot};

use crate::session::{Log, Record};
use crate::{Answer, Event, Question, Topic};

#[derive(Clone)]
pub struct Emitter {
    pub session: Arc<str>,
    outbox: mpsc::UnboundedSender<Event>,
    shared: Arc<Mutex<Shared>>,
}

struct Shared {
    log: Log,
    masker: Masker,
    messages: Vec<String>,
    waiting: Option<oneshot::Sender<Answer>>,
    always: Vec<Permission>,
}

/// What an answer of "always" covers. With no subject, it is all of that kind.
#[derive(PartialEq)]
pub struct Permission {
    pub kind: ActionKind,
    pub subject: Option<String>,
}

impl Emitter {
    pub fn new(session: String, outbox: mpsc::UnboundedSender<Event>, log: Log) -> Self {
        let shared = Shared { log, masker: Masker::default(), messages: Vec::new(), waiting: None, always: Vec::new() };
        Self { session: session.into(), outbox, shared: Arc::new(Mutex::new(shared)) }
    }

    fn shared(&self) -> MutexGuard<'_, Shared> {
        self.shared.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A message that the last run did not get to is the front end's to send again.
    pub fn begin(&self, known_secrets: &Masker) {
        let mut shared = self.shared();
        shared.masker.adopt(known_secrets);
        shared.messages.clear();
    }

    pub fn learn_secrets(&self, workspace: &Workspace) {
        let found = forge_host::in_place(|| workspace.masker());
        self.shared().masker.adopt(&found);
    }

    pub fn masker(&self) -> Masker {
        self.shared().masker.clone()
    }

    pub fn mask(&self, text: String) -> String {
        self.shared().masker.mask(text)
    }

    pub fn emit(&self, event: Event) {
        self.log(|log, masker| log.event(&event, masker));
        // A front end that has gone away also drops its commands, which stops the run.
        let _ = self.outbox.send(event);
    }

    pub fn record(&self, record: &Record) {
        self.log(|log, masker| log.write(record, masker));
    }

    fn log(&self, write: impl FnOnce(&mut Log, &Masker) -> std::io::Result<()>) {
        let Shared { log, masker, .. } = &mut *self.shared();
        if let Err(error) = write(log, masker) {
            let text = format!("The session's log ends here, so a resume would lack what follows: {error}");
            let _ = self.outbox.send(Event::Notice { topic: Topic::General, text });
        }
    }

    pub fn notice(&self, topic: Topic, text: impl Into<String>) {
        self.emit(Event::Notice { topic, text: text.into() });
    }

    pub async fn ask(&self, question: Question) -> Answer {
        let (sender, answer) = oneshot::channel();
        self.shared().waiting = Some(sender);
        self.emit(Event::Question(question));
        answer.await.unwrap_or(Answer::Words(String::new()))
    }

    /// The question is not put if the user has said "always" to `permission`.
    pub async fn ask_permission(&self, permission: Permission, question: impl FnOnce() -> Question) -> Answer {
        if self.shared().always.contains(&permission) {
            return Answer::Always;
        }
        let answer = self.ask(question()).await;
        self.shared().always.extend(matches!(answer, Answer::Always).then_some(permission));
        answer
    }

    pub fn answer(&self, answer: Answer) {
        self.shared().waiting.take().map(|sender| sender.send(answer));
    }

    pub fn queue_message(&self, text: String) {
        self.shared().messages.push(text);
    }

    pub fn has_messages(&self) -> bool {
        !self.shared().messages.is_empty()
    }

    pub fn take_messages(&self) -> Vec<String> {
        std::mem::take(&mut self.shared().messages)
    }
}
