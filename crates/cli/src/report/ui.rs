//! The workflows' progress and questions, on the standard streams.

use std::io::{IsTerminal, Write};

use async_trait::async_trait;
use forge_agent::{Event, Setup, Summary};
use forge_config::RunFormat;
use forge_extensions::trust;
use forge_gate::Repo;
use forge_host::in_background;
use forge_seam::{Detected, Fault};
use forge_term::style::{BOLD, PLAIN, inert, paint, visible};
use forge_term::{Spinner, stderr};
use forge_workflows::Progress;
use forge_workflows::{Exit, RunView, Ui};

use super::progress::LiveRun;
use super::{Surface, closing, hint, json, out};

pub struct Terminal;

#[async_trait]
impl Ui for Terminal {
    fn print(&self, text: &str) {
        super::line(text);
    }

    fn facts(&self, facts: &[Detected]) {
        super::facts(facts);
    }

    fn note(&self, text: &str) {
        super::note(text);
    }

    fn info(&self, text: &str) {
        stderr::print(&hint(PLAIN, text));
    }

    fn warning(&self, text: &str) {
        super::warning(text);
    }

    fn error(&self, fault: &Fault) {
        super::failure(fault);
    }

    fn bell(&self) {
        if std::io::stderr().is_terminal() {
            let _ = std::io::stderr().write_all(b"\x07");
        }
    }

    fn spinner(&self, doing: &str) -> Box<dyn Progress> {
        Box::new(Bar(Spinner::start(doing)))
    }

    fn announce(&self, doing: &str) -> Box<dyn Progress> {
        Box::new(Bar(Spinner::announce(doing)))
    }

    fn counter(&self, what: &str, total: usize) -> Box<dyn Progress> {
        Box::new(Bar(Spinner::counting(what, total)))
    }

    async fn ask(&self, question: &str) -> Option<String> {
        if std::io::stdin().is_terminal() && std::io::stderr().is_terminal() { ask(question).await } else { None }
    }

    fn run_view(&self, format: RunFormat, setup: &Setup) -> Box<dyn RunView> {
        untrusted_note(&setup.repo).iter().for_each(|note| self.note(note));
        self.note(&format!("Sandbox: {}", setup.project.sandbox));
        Box::new(RunOutput { format, live: (format != RunFormat::Jsonl).then(LiveRun::new) })
    }
}

/// `None` at the end of the input.
pub async fn ask(question: &str) -> Option<String> {
    write!(anstream::stderr(), "{} ", paint(BOLD, question)).ok()?;
    Some(in_background(|| std::io::stdin().lines().next()).await?.ok()?.trim().into())
}

pub fn untrusted_note(repo: &Repo) -> Option<String> {
    let programs = Some(trust::programs(repo)).filter(|programs| !programs.is_empty() && !trust::is_trusted(repo))?;
    let programs = visible(&programs.join("`, `"));
    Some(format!("This repo wants to start `{programs}`. That is left out until you run `forge trust`."))
}

struct Bar(Spinner);

impl Progress for Bar {
    fn print(&self, text: &str) {
        self.0.print(&inert(text));
    }

    fn count(&self, done: &str) {
        self.0.count(done);
    }
}

struct RunOutput {
    format: RunFormat,
    live: Option<LiveRun>,
}

impl RunView for RunOutput {
    fn show(&mut self, event: &Event) {
        match (&mut self.live, event) {
            (_, Event::Finished(_)) => {}
            (Some(live), event) => live.show(event),
            (None, event) => out(&serde_json::json!(event).to_string()),
        }
    }

    fn close(self: Box<Self>, summary: &Summary, exit: Exit, next: &'static str) {
        drop(self.live);
        match self.format {
            RunFormat::Text => out(&closing(summary, exit, Surface::Run(next))),
            RunFormat::Json => out(&format!("{:#}", json::run(summary, exit))),
            RunFormat::Jsonl => out(&json::run(summary, exit).to_string()),
        }
    }
}
