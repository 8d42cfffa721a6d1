//! The core's line to the user: events go out and into the log, and answers and remarks come in.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use forge_host::{Masker, Workspace};
use forge_seam::Tree;
use tokio::sync::{mpsc, oneshot};

use crate::session::{Log, Record};
use crate::{Answer, Event, Question, Topic};

#[derive(Clone)]
pub struct Events {
    pub session: Arc<str>,
    outbox: mpsc::UnboundedSender<Event>,
    shared: Arc<Mutex<Shared>>,
}

struct Shared {
    log: Log,
    masker: Masker,
    remarks: Vec<String>,
    asker: Option<oneshot::Sender<Answer>>,
}

impl Events {
    pub fn new(session: String, outbox: mpsc::UnboundedSender<Event>, log: Log) -> Self {
        let shared = Shared { log, masker: Masker::default(), remarks: Vec::new(), asker: None };
        Self { session: session.into(), outbox, shared: Arc::new(Mutex::new(shared)) }
    }

    fn shared(&self) -> MutexGuard<'_, Shared> {
        self.shared.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A remark that the last run did not get to is the front end's to send again.
    pub fn begin(&self, known_secrets: &Masker) {
        let mut shared = self.shared();
        shared.masker.adopt(known_secrets);
        shared.remarks.clear();
    }

    pub fn learn_secrets(&self, workspace: &Workspace, tree: &Tree) {
        self.shared().masker.learn(workspace.secrets(), tree);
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
        let (asker, answer) = oneshot::channel();
        self.shared().asker = Some(asker);
        self.emit(Event::Question(question));
        answer.await.unwrap_or(Answer::Words(String::new()))
    }

    pub fn answer(&self, answer: Answer) {
        self.shared().asker.take().map(|asker| asker.send(answer));
    }

    pub fn queue_remark(&self, text: String) {
        self.shared().remarks.push(text);
    }

    pub fn has_remarks(&self) -> bool {
        !self.shared().remarks.is_empty()
    }

    pub fn take_remarks(&self) -> Vec<String> {
        std::mem::take(&mut self.shared().remarks)
    }
}
