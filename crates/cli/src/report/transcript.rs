//! Each event in words, the same for a run and for a conversation.

use forge_agent::{Event, Topic};
use forge_changes::FileChange;
use forge_seam::{CheckResult, Finding, Outcome, Status, Verdict, duration};
use forge_term::style::{BOLD, CYAN, DIM, GREEN, PLAIN, RED, YELLOW, brief, indent, paint};

use super::{findings, plan, summary};

/// The tools whose calls have events of their own.
pub const SHOWN_OTHERWISE: [&str; 3] = ["check", "ask", "plan"];
const MOST_FINDINGS: usize = 5;
const MOST_DIFF_LINES: usize = 60;

/// What is going on from this event on.
pub fn activity(event: &Event) -> Option<String> {
    Some(match event {
        Event::Asking { turn, .. } => format!("turn {turn}: waiting for the model"),
        Event::Reasoning { .. } => "the model is thinking".into(),
        Event::Text { .. } => "the model is writing".into(),
        Event::Calling { tool } => format!("the model is writing a call to {}", brief(tool)),
        Event::ToolStarted { tool, subject } => brief(&format!("{tool} {subject}")),
        Event::Checking => "checking".into(),
        _ => return None,
    })
}

/// What stays on the screen.
pub fn transcript(event: &Event) -> Option<String> {
    let with_findings = |head: String, millis: u64, found: &[Finding]| {
        format!("{head} {}\n{}", paint(DIM, &duration(millis)), indent(&findings::render(found, MOST_FINDINGS)))
            .trim_end()
            .to_owned()
    };
    Some(match event {
        Event::Started { model, .. } => paint(DIM, &format!("Working with {model}")),
        Event::Baseline(result) => baseline(result)?,
        Event::Retrying { cause, wait_millis } => {
            let when = if *wait_millis > 0 { format!(" in {}", duration(*wait_millis)) } else { String::new() };
            paint(YELLOW, &format!("{cause}; trying again{when}"))
        }
        Event::ToolStarted { tool, .. } if SHOWN_OTHERWISE.contains(&tool.as_str()) => return None,
        Event::ToolStarted { tool, subject } => {
            format!("{} {}", paint(CYAN, &format!("• {}", brief(tool))), paint(PLAIN, &brief(subject)))
        }
        Event::ToolFinished { ok: false, output, .. } => indent(&paint(YELLOW, &brief(output))),
        Event::ToolFinished { tool, output, .. } if tool == "shell" => indent(&paint(DIM, &glimpse(output))),
        Event::FileChanged(change) => diff(change, if change.path.is_lockfile() { 0 } else { MOST_DIFF_LINES }),
        Event::Probed { findings, millis } if !findings.is_empty() => {
            with_findings(paint(RED, "✗ new errors"), *millis, findings)
        }
        Event::Checked { report, millis } => {
            let (style, sign) = summary::look_of(report.verdict());
            let head =
                with_findings(paint(style, &format!("{sign} check: {}", report.verdict())), *millis, &report.errors());
            if report.verdict() == Verdict::NoVerdict {
                format!("{head}\n{}", indent(&paint(DIM, &brief(&report.fault().cause))))
            } else {
                head
            }
        }
        Event::Notice { topic: Topic::Repair | Topic::Reminder, .. } => return None,
        Event::Notice { text, .. } => paint(YELLOW, text),
        Event::Progressed { file, plan } => match plan.next_step() {
            Some((index, step)) => format!(
                "\n{} {}",
                paint(BOLD, &format!("Step {} of {}: {}", index + 1, plan.steps.len(), step.step)),
                paint(DIM, &format!("({file})"))
            ),
            None => format!("\n{}", plan::plan(plan)),
        },
        _ => return None,
    })
}

/// The first and the last lines.
fn glimpse(output: &str) -> String {
    const EACH_END: usize = 4;
    let mut lines: Vec<String> =
        output.lines().map(|line| console::truncate_str(line, 150, "…").into_owned()).collect();
    if let Some(more @ 2..) = lines.len().checked_sub(2 * EACH_END) {
        lines.splice(EACH_END..EACH_END + more, [format!("… {more} more lines")]);
    }
    lines.join("\n")
}

fn baseline(result: &CheckResult) -> Option<String> {
    let check = result.check;
    match (&result.outcome, result.outcome.status()) {
        (outcome, Status::Failed) => {
            Some(paint(DIM, &format!("At the start, {check} had {}.", summary::error_count(outcome))))
        }
        (Outcome::NoVerdict(fault), _) => {
            Some(paint(YELLOW, &format!("At the start, {check} gave no verdict: {fault}")))
        }
        _ => None,
    }
}

/// Long lines are cut too, in proportion.
pub fn diff(change: &FileChange, most_lines: usize) -> String {
    let colour = |line: &str| {
        let style = [('+', GREEN), ('-', RED), ('@', DIM)].into_iter().find(|(sign, _)| line.starts_with(*sign));
        paint(style.map_or(PLAIN, |(_, style)| style), &line[..line.floor_char_boundary(most_lines.saturating_mul(5))])
    };
    let mut lines = vec![paint(BOLD, &summary::file_line(change))];
    lines.extend(change.diff.lines().take(most_lines).map(colour));
    let more = change.diff.lines().count().saturating_sub(most_lines);
    lines.extend((more > 0).then(|| paint(DIM, &format!("… {more} more lines"))));
    indent(&lines.join("\n"))
}
