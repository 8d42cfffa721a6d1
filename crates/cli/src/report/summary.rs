//! The closing text of a gate or a run.

use anstyle::Style;
use forge_core::{Ending, FileChange, Summary};
use forge_seam::{ChangeKind, CheckResult, Fault, Outcome, Report, Status, Verdict, count};

use super::findings;
use super::style::{DIM, GREEN, PLAIN, RED, YELLOW, brief, duration, paint};
use crate::exit::Exit;

const MOST_IN_A_GATE: usize = 200;
const MOST_IN_A_RUN: usize = 10;

pub fn look_of(verdict: Verdict) -> (Style, char) {
    match verdict {
        Verdict::Green => (GREEN.bold(), '✓'),
        Verdict::Red => (RED.bold(), '✗'),
        Verdict::NoVerdict => (YELLOW.bold(), '?'),
    }
}

pub fn fault(fault: &Fault) -> String {
    paint(PLAIN, &format!("{}\n{}", fault.cause, fault.remedy))
}

pub fn error_count(outcome: &Outcome) -> String {
    count(outcome.findings().iter().filter(|finding| finding.is_error()).count(), "error")
}

pub fn file_line(change: &FileChange) -> String {
    let letter = match change.kind {
        ChangeKind::Created => 'A',
        ChangeKind::Modified => 'M',
        ChangeKind::Deleted => 'D',
    };
    format!("{letter} {} +{} -{}", change.path, change.added, change.removed)
}

fn check_line(result: &CheckResult) -> String {
    let CheckResult { check, outcome, millis } = result;
    let (style, sign, note) = match outcome.status() {
        Status::Passed => (GREEN, '✓', brief(outcome.note())),
        Status::Failed => (RED, '✗', error_count(outcome)),
        Status::NoVerdict => (YELLOW, '?', brief(outcome.note())),
        Status::Absent | Status::Skipped => return paint(DIM, &format!("- {check:<10} {}", brief(outcome.note()))),
    };
    format!(
        "{} {}  {}",
        paint(style, &format!("{sign} {check:<10}")),
        paint(PLAIN, &note),
        paint(DIM, &duration(*millis))
    )
}

fn findings_and_checks(report: &Report, most: usize) -> [String; 2] {
    [findings::render(report.findings(), most), report.checks.iter().map(check_line).collect::<Vec<_>>().join("\n")]
}

fn paragraphs(blocks: impl IntoIterator<Item = String>) -> String {
    blocks.into_iter().filter(|block| !block.is_empty()).collect::<Vec<_>>().join("\n\n")
}

pub fn gate(report: &Report, why_none: Option<&Fault>) -> String {
    let verdict = paint(look_of(report.verdict()).0, &report.verdict().to_string());
    let closing = why_none.map_or(verdict.clone(), |why| format!("{verdict}: {}", fault(why)));
    paragraphs(findings_and_checks(report, MOST_IN_A_GATE).into_iter().chain([closing]))
}

pub fn run(summary: &Summary, exit: Exit) -> String {
    let headed = |style: Style, head: &str, rest: &str| format!("{}{}", paint(style.bold(), head), paint(PLAIN, rest));
    let verdict = match &summary.ending {
        Ending::Green => headed(GREEN, "green", ""),
        Ending::NoChange if exit == Exit::Green => headed(GREEN, "green", ", with no change"),
        Ending::NoChange => headed(
            YELLOW,
            "no change",
            ": the gate is green, but the model changed nothing.\nIf that is right, `--allow no-change` makes it exit 0.",
        ),
        Ending::Stuck { reason } => headed(RED, "red", &format!(": {reason}")),
        Ending::Blocked { reason } => headed(YELLOW, "blocked", &format!(": {reason}")),
        Ending::NoVerdict(why) => headed(YELLOW, "no verdict", ": ") + &fault(why),
        Ending::ModelFailed(why) => headed(RED, "the model failed", ": ") + &fault(why),
        Ending::Interrupted => headed(YELLOW, "interrupted", ""),
    };
    let files: Vec<String> = summary.files.iter().map(|change| paint(PLAIN, &file_line(change))).collect();
    let unchecked = if summary.report.is_none() && !files.is_empty() { ", not checked" } else { "" };
    let about = if summary.usage_is_estimated { "about " } else { "" };
    let figures = format!(
        "{} changed{unchecked}, {}, {about}{} tokens in and {} out, {} (model {}, gate {})",
        count(files.len(), "file"),
        count(summary.turns, "turn"),
        summary.usage.input,
        summary.usage.output,
        duration(summary.millis),
        duration(summary.model_millis),
        duration(summary.gate_millis),
    );
    let judged = summary.report.iter().flat_map(|report| findings_and_checks(report, MOST_IN_A_RUN));
    format!("\n{}", paragraphs(judged.chain([files.join("\n"), format!("{verdict}\n{}", paint(DIM, &figures))])))
}
