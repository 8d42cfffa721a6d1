//! A run as it happens: a spinner on a terminal, and plain lines anywhere.

use std::sync::LazyLock;
use std::time::Duration;

use forge_core::{Event, FileChange};
use forge_seam::{CheckResult, Outcome, Status, Verdict};
use indicatif::{MultiProgress, ProgressBar, ProgressStyle};

use super::style::{BOLD, CYAN, DIM, GREEN, PLAIN, RED, YELLOW, brief, duration, indent, inert, paint};
use super::{err, findings, summary};

const MOST_FINDINGS: usize = 5;
const MOST_DIFF_LINES: usize = 60;

static SPINNERS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// Shows nothing unless standard error is a terminal.
pub struct Spinner(ProgressBar);

impl Spinner {
    pub fn start(doing: &str) -> Self {
        let style =
            ProgressStyle::with_template("{spinner:.cyan} {elapsed:>3.dim} {wide_msg}").expect("a valid template");
        let spinner = Self(SPINNERS.add(ProgressBar::new_spinner().with_style(style)));
        spinner.set(doing);
        if !spinner.0.is_hidden() {
            spinner.0.enable_steady_tick(Duration::from_millis(100));
        }
        spinner
    }

    /// The same, but where there is no terminal it prints one line.
    pub fn announce(doing: &str) -> Self {
        let spinner = Self::start(doing);
        if spinner.0.is_hidden() {
            err(&inert(doing));
        }
        spinner
    }

    fn set(&self, doing: &str) {
        self.0.set_message(inert(&brief(doing)));
    }

    fn print(&self, text: &str) {
        self.0.suspend(|| err(text));
    }
}

impl Drop for Spinner {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}

pub struct Progress {
    spinner: Spinner,
    /// The model's text since its last line break.
    unfinished_line: String,
}

impl Progress {
    pub fn new() -> Self {
        Self { spinner: Spinner::start("starting"), unfinished_line: String::new() }
    }

    pub fn show(&mut self, event: &Event) {
        let spinner = &self.spinner;
        let print_findings = |head: String, found: &[forge_seam::Finding]| {
            spinner.print(format!("{head}\n{}", indent(&findings::render(found, MOST_FINDINGS))).trim_end());
        };
        match event {
            Event::Started { model, .. } => spinner.print(&paint(DIM, &format!("Working with {model}"))),
            Event::Baseline(result) => baseline(result).iter().for_each(|line| spinner.print(line)),
            Event::Asking { turn } => {
                spinner.0.reset_elapsed();
                spinner.set(&format!("turn {turn}: waiting for the model"));
            }
            Event::Reasoning { .. } => spinner.set("the model is thinking"),
            Event::Calling { tool } => spinner.set(&format!("the model is writing a call to {tool}")),
            Event::Text { text } => self.say(text),
            Event::Replied { .. } => self.say("\n"),
            Event::Retrying { cause, wait_millis } => {
                self.unfinished_line.clear();
                let when = if *wait_millis > 0 { format!(" in {}", duration(*wait_millis)) } else { String::new() };
                spinner.print(&paint(YELLOW, &format!("{cause}; trying again{when}")));
            }
            Event::ToolStarted { tool, .. } if tool == "check" => {}
            Event::ToolStarted { tool, subject } => {
                spinner.set(&format!("{tool} {subject}"));
                spinner.print(&format!(
                    "{} {}",
                    paint(CYAN, &format!("• {}", brief(tool))),
                    paint(PLAIN, &brief(subject))
                ));
            }
            Event::ToolFinished { ok: false, output, .. } => spinner.print(&indent(&paint(YELLOW, &brief(output)))),
            Event::ToolFinished { tool, output, .. } if tool == "shell" => {
                spinner.print(&indent(&paint(DIM, &forge_host::clip(output, 400))))
            }
            Event::FileChanged(change) => spinner.print(&diff(change)),
            Event::Probed { findings, millis } if !findings.is_empty() => {
                print_findings(format!("{} {}", paint(RED, "✗ new errors"), paint(DIM, &duration(*millis))), findings);
            }
            Event::Checking => {
                spinner.0.reset_elapsed();
                spinner.set("checking");
            }
            Event::Checked { report, millis } => {
                let (style, sign) = summary::look_of(report.verdict());
                let head = format!(
                    "{} {}",
                    paint(style, &format!("{sign} check: {}", report.verdict())),
                    paint(DIM, &duration(*millis))
                );
                print_findings(head, &if report.verdict() == Verdict::Red { report.errors() } else { Vec::new() });
            }
            Event::Notice { text } => spinner.print(&paint(YELLOW, text)),
            Event::ToolFinished { .. } | Event::Probed { .. } | Event::Finished(_) => {}
        }
    }

    fn say(&mut self, text: &str) {
        for piece in text.split_inclusive('\n') {
            self.unfinished_line.push_str(piece);
            if piece.ends_with('\n') {
                let line = std::mem::take(&mut self.unfinished_line);
                line.lines()
                    .filter(|line| !line.trim().is_empty())
                    .for_each(|line| self.spinner.print(&paint(PLAIN, line)));
            }
        }
        self.spinner.set(&self.unfinished_line);
    }
}

fn baseline(result: &CheckResult) -> Option<String> {
    let check = result.check;
    match (&result.outcome, result.outcome.status()) {
        (outcome, Status::Failed) => {
            Some(paint(DIM, &format!("At the start, {check} had {}.", summary::error_count(outcome))))
        }
        (Outcome::NoVerdict(fault), _) => {
            Some(paint(YELLOW, &format!("At the start, {check} gave no verdict: {}\n{}", fault.cause, fault.remedy)))
        }
        _ => None,
    }
}

fn diff(change: &FileChange) -> String {
    let colour = |line: &str| {
        let style = [('+', GREEN), ('-', RED), ('@', DIM)].into_iter().find(|(sign, _)| line.starts_with(*sign));
        paint(style.map_or(PLAIN, |(_, style)| style), &line[..line.floor_char_boundary(300)])
    };
    let mut lines = vec![paint(BOLD, &summary::file_line(change))];
    lines.extend(change.diff.lines().take(MOST_DIFF_LINES).map(colour));
    let more = change.diff.lines().count().saturating_sub(MOST_DIFF_LINES);
    lines.extend((more > 0).then(|| paint(DIM, &format!("… {more} more lines"))));
    indent(&lines.join("\n"))
}
