//! All that a person or a program reads: results on standard output, progress on standard error.

mod ci;
mod findings;
mod json;
mod plan;
mod progress;
pub mod sessions;
mod summary;
#[cfg(test)]
mod tests;
mod transcript;
mod ui;

use std::fs::File;
use std::io::Write;
use std::sync::OnceLock;

use anstyle::Style;
use forge_gate::GateResult;
use forge_seam::{Detected, Fault, duration};
use forge_term::stderr::print as err;
use forge_term::style::{self, BOLD, DIM, RED, paint};

pub use json::versioned;
pub use plan::{awaiting_approval, plan};
pub use summary::{Surface, closing, look_of};
pub use transcript::{SHOWN_OTHERWISE, activity, diff, transcript};
pub use ui::{Terminal, ask, untrusted_note};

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

/// A hint, with the commands in it as this user must type them.
pub fn hint(style: Style, text: &str) -> String {
    paint(style, &text.replace("`forge ", &format!("`{} ", own_name())))
}

/// forge may be installed under another name, since Foundry has this one too.
pub fn own_name() -> String {
    let started_as = std::env::args_os().next().map(std::path::PathBuf::from);
    let name = started_as.as_ref().and_then(|path| path.file_name()?.to_str());
    name.filter(|name| name.chars().all(|c| c.is_alphanumeric() || "._-".contains(c))).unwrap_or("forge").into()
}

pub fn note(text: &str) {
    err(&hint(DIM, text));
}

pub fn warning(text: &str) {
    err(&hint(style::YELLOW, &format!("warning: {text}")));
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
    out(&hint(style::PLAIN, text));
}

pub fn gate(judged: &GateResult, format: GateFormat) {
    match format {
        GateFormat::Text => out(&summary::gate(judged)),
        GateFormat::Json => out(&format!("{:#}", json::gate(judged))),
        GateFormat::Sarif => out(&format!("{:#}", ci::sarif(judged))),
        GateFormat::Gitlab => out(&format!("{:#}", ci::gitlab(judged))),
        GateFormat::Junit => note_loss(ci::junit(judged, std::io::stdout().lock())),
        GateFormat::Github => {
            ci::github(judged).iter().for_each(|annotation| out(annotation));
            out(&summary::gate(judged));
            let append = |file| {
                File::options().create(true).append(true).open(file)?.write_all(ci::github_summary(judged).as_bytes())
            };
            if let Some(Err(error)) = forge_config::variable("GITHUB_STEP_SUMMARY").map(append) {
                note(&format!("The job summary was not written: {error}"));
            }
        }
    }
}

/// One verdict of many: JSON takes a single line, and text says how long it took.
pub fn watched(judged: &GateResult, format: GateFormat, millis: u64) {
    match format {
        GateFormat::Json => out(&json::gate(judged).to_string()),
        _ => out(&format!(
            "{}\n{}\n",
            summary::gate(judged),
            paint(DIM, &format!("after {}; waiting for a change", duration(millis)))
        )),
    }
}
