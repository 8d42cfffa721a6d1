//! How a workflow reaches the user. The front end decides how that looks.

use async_trait::async_trait;
use forge_agent::{Event, Setup, Summary};
use forge_config::RunFormat;
use forge_seam::{Detected, Fault};

use crate::exit::Exit;

#[async_trait]
pub trait Ui: Sync {
    /// A part of the result, as opposed to progress.
    fn print(&self, text: &str);

    fn facts(&self, facts: &[Detected]);

    fn note(&self, text: &str);

    /// Progress that the user should not overlook.
    fn info(&self, text: &str);

    fn warning(&self, text: &str);

    fn error(&self, fault: &Fault);

    fn bell(&self);

    /// For a short wait, which needs no line in a log.
    fn spinner(&self, doing: &str) -> Box<dyn Progress>;

    /// For a long one.
    fn announce(&self, doing: &str) -> Box<dyn Progress>;

    fn counter(&self, what: &str, total: usize) -> Box<dyn Progress>;

    /// `None` if nobody is there to answer.
    async fn ask(&self, question: &str) -> Option<String>;

    fn run_view(&self, format: RunFormat, setup: &Setup) -> Box<dyn RunView>;
}

/// It is shown until it is dropped.
pub trait Progress: Send + Sync {
    fn print(&self, text: &str);

    /// One more of a counter's items is done.
    fn count(&self, done: &str);
}

pub trait RunView: Send {
    fn show(&mut self, event: &Event);

    /// `next` is the command that goes on with unfinished work.
    fn close(self: Box<Self>, summary: &Summary, exit: Exit, next: &'static str);
}

pub fn is_one_of(answer: &str, words: &[&str]) -> bool {
    words.iter().any(|word| answer.trim_end_matches(['.', '!']).eq_ignore_ascii_case(word))
}

pub fn is_yes(answer: &str) -> bool {
    is_one_of(answer, &["y", "yes", "ok", "go", "approve", "lgtm"])
}

pub fn is_no(answer: &str) -> bool {
    is_one_of(answer, &["n", "no"])
}
