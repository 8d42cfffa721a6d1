//! All that a person or a program reads: results on standard output, progress on standard error.

mod findings;
mod json;
mod progress;
mod style;
mod summary;

use std::io::Write;

use forge_core::{Event, Summary};
use forge_seam::{Detected, Fault, Report, Verdict};

pub use progress::Spinner;
pub use style::duration;

use crate::args::{GateFormat, RunFormat};
use crate::exit::Exit;
use progress::Progress;
use style::{BOLD, DIM, RED, paint};

/// A reader that has gone away, as `head` does, is no reason to stop the work.
fn out(text: &str) {
    let _ = writeln!(anstream::stdout(), "{text}");
}

fn err(text: &str) {
    let _ = writeln!(anstream::stderr(), "{text}");
}

pub fn note(text: &str) {
    err(&paint(DIM, text));
}

pub fn failure(fault: &Fault) {
    err(&format!("{} {}", paint(RED, "error:"), summary::fault(fault)));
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

/// `fault` is set if the checks could not even be started.
pub fn gate(report: &Report, fault: Option<Fault>, format: GateFormat) {
    let fault = fault.or_else(|| (report.verdict() == Verdict::NoVerdict).then(|| report.fault()));
    match format {
        GateFormat::Text => out(&summary::gate(report, fault.as_ref())),
        GateFormat::Json => out(&format!("{:#}", json::gate(report, fault.as_ref()))),
    }
}

pub struct RunReporter {
    format: RunFormat,
    progress: Option<Progress>,
}

impl RunReporter {
    pub fn new(format: RunFormat) -> Self {
        Self { format, progress: (format != RunFormat::Jsonl).then(Progress::new) }
    }

    pub fn show(&mut self, event: &Event) {
        match (&mut self.progress, event) {
            (_, Event::Finished(_)) => {}
            (Some(progress), event) => progress.show(event),
            (None, event) => out(&serde_json::json!(event).to_string()),
        }
    }

    pub fn close(self, summary: &Summary, exit: Exit) {
        drop(self.progress);
        match self.format {
            RunFormat::Text => out(&summary::run(summary, exit)),
            RunFormat::Json => out(&format!("{:#}", json::run(summary, exit))),
            RunFormat::Jsonl => out(&json::run(summary, exit).to_string()),
        }
    }
}
