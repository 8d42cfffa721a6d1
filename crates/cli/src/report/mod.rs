//! All that a person or a program reads: results on standard output, progress on standard error.

mod ci;
mod findings;
mod json;
mod progress;
pub mod sessions;
pub mod style;
mod summary;
mod transcript;

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use forge_config::RunFormat;
use forge_core::{Event, Summary};
use forge_seam::{Detected, Fault, Report, Verdict};
use tokio::sync::mpsc;

use crate::base::Base;
use crate::exit::Exit;
use progress::Progress;
use style::{BOLD, DIM, RED, paint};

pub use json::versioned;
pub use progress::Spinner;
pub use style::{duration, visible};
pub use summary::{Surface, closing, look_of};
pub use transcript::{SHOWN_OTHERWISE, activity, diff, transcript};

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum GateFormat {
    #[default]
    Text,
    Json,
    /// SARIF 2.1.0
    Sarif,
    /// Text with annotations, and a job summary
    Github,
    /// JUnit XML
    Junit,
    /// A Code Quality report
    Gitlab,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub enum PlainFormat {
    #[default]
    Text,
    Json,
}

static LOSS: OnceLock<Fault> = OnceLock::new();

pub fn out(text: &str) {
    note_loss(writeln!(anstream::stdout(), "{text}"));
}

/// A reader that has gone away, as `head` does, has lost nothing that it wanted.
fn note_loss(written: std::io::Result<()>) {
    if let Some(error) = written.err().filter(|error| error.kind() == std::io::ErrorKind::StorageFull) {
        LOSS.get_or_init(|| Fault::new(format!("the output was not written: {error}"), "Make room for it."));
    }
}

/// Why some of the output is missing, if it is.
pub fn loss() -> Option<Fault> {
    LOSS.get().cloned()
}

fn err(text: &str) {
    match &*diversion() {
        Some(screen) => drop(screen.send(text.into())),
        None => drop(writeln!(anstream::stderr(), "{text}")),
    }
}

fn diversion() -> MutexGuard<'static, Option<mpsc::UnboundedSender<String>>> {
    static DIVERSION: Mutex<Option<mpsc::UnboundedSender<String>>> = Mutex::new(None);
    DIVERSION.lock().unwrap_or_else(PoisonError::into_inner)
}

/// While this is held, whoever draws the screen gets what would go to standard error.
pub struct Diversion;

pub fn divert() -> (Diversion, mpsc::UnboundedReceiver<String>) {
    let (sender, receiver) = mpsc::unbounded_channel();
    *diversion() = Some(sender);
    (Diversion, receiver)
}

impl Drop for Diversion {
    fn drop(&mut self) {
        *diversion() = None;
    }
}

pub fn note(text: &str) {
    err(&style::hint(DIM, text));
}

/// Progress that the user should not overlook.
pub fn aside(text: &str) {
    err(&style::hint(style::PLAIN, text));
}

pub fn warning(text: &str) {
    err(&style::hint(style::YELLOW, &format!("warning: {text}")));
}

/// A verdict for another tool's model, which has no `blocked` to call.
pub fn for_an_agent(report: &Report) -> String {
    match report.verdict() {
        Verdict::Green => "The gate is green.".into(),
        Verdict::NoVerdict => {
            format!("The gate has no verdict: {}", forge_host::plain(&summary::fault(&report.fault())))
        }
        Verdict::Red => format!(
            "The gate is red.\n{}\nMend the cause. Never weaken a test, a type or a setting to pass; if the task needs that, tell the user.",
            forge_core::feedback::list(&report.errors())
        ),
    }
}

pub fn failure(fault: &Fault) {
    err(&describe(fault));
}

pub fn describe(fault: &Fault) -> String {
    format!("{} {}", paint(RED, "error:"), summary::fault(fault))
}

pub fn facts(facts: &[Detected]) {
    for Detected { topic, found, why } in facts {
        out(&format!(
            "{} {}  {}",
            paint(BOLD, &format!("{topic:<10}")),
            forge_host::plain(found),
            paint(DIM, &format!("({why})"))
        ));
    }
}

pub fn line(text: &str) {
    out(&style::hint(style::PLAIN, text));
}

/// What `forge gate` came to.
pub struct Judgement {
    pub report: Report,
    /// Set if the checks could not even be started.
    pub fault: Option<Fault>,
    pub base: Option<Base>,
    pub root: PathBuf,
}

impl Judgement {
    pub fn of(root: &Path) -> Self {
        Self { report: Report::default(), fault: None, base: None, root: root.to_owned() }
    }

    fn why_no_verdict(&self) -> Option<Fault> {
        self.fault.clone().or_else(|| (self.report.verdict() == Verdict::NoVerdict).then(|| self.report.fault()))
    }
}

pub fn gate(judgement: &Judgement, format: GateFormat) {
    match format {
        GateFormat::Text => out(&summary::gate(judgement)),
        GateFormat::Json => out(&format!("{:#}", json::gate(judgement))),
        GateFormat::Sarif => out(&format!("{:#}", ci::sarif(judgement))),
        GateFormat::Gitlab => out(&format!("{:#}", ci::gitlab(judgement))),
        GateFormat::Junit => note_loss(ci::junit(judgement, std::io::stdout().lock())),
        GateFormat::Github => {
            ci::github(judgement).iter().for_each(|annotation| out(annotation));
            out(&summary::gate(judgement));
            let append = |file| {
                File::options()
                    .create(true)
                    .append(true)
                    .open(file)?
                    .write_all(ci::github_summary(judgement).as_bytes())
            };
            if let Some(Err(error)) = forge_config::variable("GITHUB_STEP_SUMMARY").map(append) {
                note(&format!("The job summary was not written: {error}"));
            }
        }
    }
}

/// One verdict of many: JSON takes a single line, and text says how long it took.
pub fn watched(judgement: &Judgement, format: GateFormat, millis: u64) {
    match format {
        GateFormat::Json => out(&json::gate(judgement).to_string()),
        _ => out(&format!(
            "{}\n{}\n",
            summary::gate(judgement),
            paint(DIM, &format!("after {}; waiting for a change", duration(millis)))
        )),
    }
}

pub struct RunReporter {
    format: RunFormat,
    progress: Option<Progress>,
}

impl RunReporter {
    pub fn new(format: RunFormat, sandbox: &str) -> Self {
        note(&format!("Sandbox: {sandbox}"));
        Self { format, progress: (format != RunFormat::Jsonl).then(Progress::new) }
    }

    pub fn show(&mut self, event: &Event) {
        match (&mut self.progress, event) {
            (_, Event::Finished(_)) => {}
            (Some(progress), event) => progress.show(event),
            (None, event) => out(&serde_json::json!(event).to_string()),
        }
    }

    /// `next` is the command that goes on with unfinished work.
    pub fn close(self, summary: &Summary, exit: Exit, next: &'static str) {
        drop(self.progress);
        match self.format {
            RunFormat::Text => out(&closing(summary, exit, Surface::Run(next))),
            RunFormat::Json => out(&format!("{:#}", json::run(summary, exit))),
            RunFormat::Jsonl => out(&json::run(summary, exit).to_string()),
        }
    }
}
