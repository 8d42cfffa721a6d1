//! The closing text of a gate or a run.

use std::collections::BTreeSet;

use anstyle::Style;
use forge_agent::{Ending, Summary};
use forge_changes::FileChange;
use forge_gate::{GateResult, needed_allowances};
use forge_seam::shell::Word;
use forge_seam::{ChangeKind, CheckResult, Excuse, Fault, Outcome, Report, Status, Verdict, count, duration};
use forge_term::style::{DIM, GREEN, PLAIN, RED, YELLOW, brief, paint};
use forge_workflows::Exit;

use super::{findings, hint};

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
    hint(PLAIN, &fault.to_string())
}

pub fn error_count(outcome: &Outcome) -> String {
    count(outcome.findings().iter().filter(|finding| finding.is_error()).count(), "error")
}

pub fn letter_for(kind: ChangeKind) -> char {
    match kind {
        ChangeKind::Created => 'A',
        ChangeKind::Modified => 'M',
        ChangeKind::Deleted => 'D',
    }
}

pub fn file_line(change: &FileChange) -> String {
    format!("{} {} +{} -{}", letter_for(change.kind), change.path, change.added, change.removed)
}

pub fn usage(usage: forge_model::Usage, is_estimated: bool) -> String {
    let about = if is_estimated { "about " } else { "" };
    let cached = Some(usage.cached).filter(|tokens| *tokens > 0).map(|tokens| format!(" ({tokens} cached)"));
    let cost = Some(usage.microdollars).filter(|cost| *cost > 0).map(|cost| format!(", ${:.4}", cost as f64 / 1e6));
    format!(
        "{about}{} tokens in{} and {} out{}",
        usage.input,
        cached.unwrap_or_default(),
        usage.output,
        cost.unwrap_or_default()
    )
}

fn check_line(result: &CheckResult) -> String {
    let CheckResult { check, outcome, millis } = result;
    let (style, sign, note) = match outcome.status() {
        Status::Passed => (GREEN, '✓', brief(outcome.note())),
        Status::Failed => (RED, '✗', error_count(outcome)),
        Status::NoVerdict => (YELLOW, '?', brief(outcome.note())),
        Status::Absent | Status::Skipped => return paint(DIM, &format!("- {check:<12} {}", brief(outcome.note()))),
    };
    format!(
        "{} {}  {}",
        paint(style, &format!("{sign} {check:<12}")),
        paint(PLAIN, &note),
        paint(DIM, &duration(*millis))
    )
}

fn findings_and_checks(report: &Report, most: usize) -> [String; 2] {
    let mut lines: Vec<String> = report.checks.iter().map(check_line).collect();
    // It will stand in the way once the errors are fixed.
    if report.verdict() == Verdict::Red && report.checks.iter().any(|one| one.outcome.status() == Status::NoVerdict) {
        lines.push(format!("\n{}", fault(&report.fault())));
    }
    [findings::render(report.findings(), most), lines.join("\n")]
}

fn paragraphs(blocks: impl IntoIterator<Item = String>) -> String {
    blocks.into_iter().filter(|block| !block.is_empty()).collect::<Vec<_>>().join("\n\n")
}

fn flags(needs: &[String]) -> String {
    needs.iter().map(|need| format!("--allow {}", Word::literal(need).raw)).collect::<Vec<_>>().join(" ")
}

/// "green", and what it took.
fn qualified(report: &Report) -> String {
    let is_failure = |finding: &&forge_seam::Finding| {
        finding.excuse == Some(Excuse::Existing) && finding.check != forge_seam::CheckName::Rules
    };
    let existing = report.findings().filter(is_failure).count();
    let but = if existing > 0 {
        format!(", apart from {} that the base had too", count(existing, "failure"))
    } else {
        String::new()
    };
    format!("{}{but}", report.verdict())
}

fn allowed(report: &Report) -> Option<String> {
    let excused = report.findings().filter(|finding| finding.excuse == Some(Excuse::Allowed));
    let uses: BTreeSet<String> = excused
        .filter_map(|finding| Some(format!("{} in {}", finding.grant?.as_str(), finding.path.as_ref()?)))
        .collect();
    (!uses.is_empty()).then(|| format!("Allowed: {}.", Vec::from_iter(uses).join(", ")))
}

/// What was allowed, and what would have to be.
pub fn remarks(judged: &GateResult) -> Vec<String> {
    let needs = needed_allowances(judged.report.findings());
    let how = needs.first().map(|first| {
        format!(
            "If that is meant, pass {}, or put trailers such as `Forge-Allow: {first}` in a commit message.",
            flags(&needs)
        )
    });
    allowed(&judged.report).into_iter().chain(how).collect()
}

pub fn gate(judged: &GateResult) -> String {
    let verdict = paint(look_of(judged.report.verdict()).0, &qualified(&judged.report));
    let closing = judged.why_no_verdict().map_or(verdict.clone(), |why| format!("{verdict}: {}", fault(&why)));
    let [findings, mut checks] = findings_and_checks(&judged.report, MOST_IN_A_GATE);
    checks.extend(
        judged.base.iter().map(|base| paint(DIM, &format!("\n  {:<12} {:.12}, {}", "base", base.commit, base.why))),
    );
    paragraphs(
        [findings, checks]
            .into_iter()
            .chain(remarks(judged).iter().map(|remark| paint(PLAIN, remark)))
            .chain([closing]),
    )
}

/// Where a run's closing text is shown, which decides how it names a command.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Surface {
    /// With the command that goes on.
    Run(&'static str),
    Repl,
}

fn what_next(summary: &Summary, surface: Surface) -> Option<String> {
    let commands = |needs: &[String]| needs.iter().map(|need| format!("/allow {need}, ")).collect::<String>();
    let undo = |prefix| {
        if summary.files.is_empty() { String::new() } else { format!(", and `{prefix}undo` takes its changes back") }
    };
    Some(match (&summary.ending, surface, &summary.needs[..]) {
        (Ending::Green | Ending::NoChange | Ending::Answered | Ending::Planned { .. }, ..) => return None,
        (_, Surface::Run(command), []) => format!("`forge {command}` goes on{}.", undo("forge ")),
        (_, Surface::Repl, []) if summary.turns == 0 && summary.ending != Ending::Interrupted => return None,
        (_, Surface::Repl, []) => format!("`/resume` goes on{}.", undo("/")),
        (_, Surface::Run(command), needs) => {
            format!("The work is kept. To allow what it needs, run `forge {command} {}`.", flags(needs))
        }
        (_, Surface::Repl, needs) => {
            format!("The work is kept. To allow what it needs: {}then /resume.", commands(needs))
        }
    })
}

pub fn closing(summary: &Summary, exit: Exit, surface: Surface) -> String {
    let headed = |style: Style, head: &str, rest: &str| format!("{}{}", paint(style.bold(), head), paint(PLAIN, rest));
    let verdict = match &summary.ending {
        Ending::Green => headed(GREEN, &summary.report.as_ref().map_or("green".into(), qualified), ""),
        Ending::NoChange if exit == Exit::Green => headed(GREEN, "green", ", with no change"),
        Ending::Answered => summary
            .report
            .as_ref()
            .map_or(String::new(), |report| headed(look_of(report.verdict()).0, &qualified(report), "")),
        Ending::Planned { plan } => super::plan::awaiting_approval(plan),
        Ending::NoChange if surface == Surface::Repl => {
            headed(YELLOW, "no change", ": the gate is green, but the model changed nothing.")
        }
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
    let figures = format!(
        "{} changed{unchecked}, {}, {}, {} (model {}, gate {})",
        count(files.len(), "file"),
        count(summary.turns, "turn"),
        usage(summary.usage, summary.usage_is_estimated),
        duration(summary.millis),
        duration(summary.model_millis),
        duration(summary.gate_millis),
    );
    let asked = what_next(summary, surface);
    let remarks = summary
        .report
        .iter()
        .filter_map(allowed)
        .chain(summary.note.clone())
        .chain(asked)
        .map(|remark| hint(PLAIN, &remark));
    // A conversation has just shown the findings.
    let judged = summary
        .report
        .iter()
        .filter(|_| surface != Surface::Repl)
        .flat_map(|report| findings_and_checks(report, MOST_IN_A_RUN));
    format!(
        "\n{}",
        paragraphs(judged.chain(remarks).chain([files.join("\n"), format!("{verdict}\n{}", paint(DIM, &figures))]))
    )
}
