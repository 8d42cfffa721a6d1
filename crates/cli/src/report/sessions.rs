//! Sessions and undo, for a person.

use std::path::PathBuf;

use forge_agent::{SessionFile, Topic, Trace};
use forge_changes::{Direction, Undone};
use forge_seam::{Verdict, count, duration};
use forge_term::style::{BOLD, CYAN, DIM, PLAIN, YELLOW, brief, paint};

use super::summary::{letter_for, usage};

pub fn size(bytes: u64) -> String {
    indicatif::HumanBytes(bytes).to_string()
}

pub fn list(sessions: &[SessionFile], current: Option<&str>) -> String {
    const MOST: usize = 20;
    let row = |session: &SessionFile| {
        let task = brief(&session.first_task()?);
        let age = format!("{:#} ago", indicatif::HumanDuration(session.used.elapsed().unwrap_or_default()));
        let id = paint(CYAN, &format!("{}{}", session.id, if current == Some(&session.id) { '*' } else { ' ' }));
        Some(format!(
            "{id} {}  {}",
            paint(DIM, &format!("{age:>7} {:>10}", size(session.bytes))),
            paint(PLAIN, &console::truncate_str(&task, 48, "…"))
        ))
    };
    let mut rows: Vec<String> = sessions.iter().take(MOST).filter_map(row).collect();
    rows.extend((sessions.len() > MOST).then(|| format!("and {} more", sessions.len() - MOST)));
    if rows.is_empty() { "This repo has no session.".into() } else { rows.join("\n") }
}

pub fn disk_use(folders: &[(&str, u64, PathBuf)]) -> String {
    let row = |(name, bytes, folder): &(&str, u64, PathBuf)| {
        format!("\n{:>10}  {name}  {}", size(*bytes), paint(DIM, &folder.display().to_string()))
    };
    folders.iter().map(row).collect()
}

pub fn trace(trace: &Trace) -> String {
    let noted = |topic| trace.notices.get(&topic).copied().unwrap_or(0);
    let checks = |verdict| trace.checks.iter().filter(|other| **other == verdict).count();
    let calls: Vec<String> = trace.calls.iter().map(|(tool, number)| format!("{number} {}, ", brief(tool))).collect();
    let tasks = trace.tasks.iter().map(|(task, ending)| {
        ("task", format!("{} ({})", brief(task), ending.as_ref().map_or("unfinished", |ending| ending.name())))
    });
    let figures = [
        ("turns", trace.turns.to_string()),
        ("tokens", usage(trace.usage, false)),
        ("time", format!("model {}, gate {}", duration(trace.model_millis), duration(trace.gate_millis))),
        ("calls", format!("{}{} refused or failed", calls.concat(), trace.failed_calls)),
        (
            "checks",
            format!(
                "{} green, {} red, {} without a verdict",
                checks(Verdict::Green),
                checks(Verdict::Red),
                checks(Verdict::NoVerdict)
            ),
        ),
        ("repairs", noted(Topic::Repair).to_string()),
        (
            "guards",
            format!("{}, {}", count(noted(Topic::Interrupt), "interrupt"), count(noted(Topic::Reminder), "reminder")),
        ),
        (
            "steering",
            [(Topic::Stall, "escalation"), (Topic::Rollback, "rollback"), (Topic::Compaction, "compaction")]
                .map(|(topic, noun)| count(noted(topic), noun))
                .join(", "),
        ),
        ("fixes", noted(Topic::Fix).to_string()),
        ("retries", trace.retries.to_string()),
        ("files", trace.files.len().to_string()),
    ];
    let rows = [("session", trace.session.clone())].into_iter().chain(tasks).chain(figures);
    rows.map(|(name, value)| format!("{} {}", paint(BOLD, &format!("{name:<9}")), paint(PLAIN, &value)))
        .collect::<Vec<_>>()
        .join("\n")
}

/// `prefix` is what starts a command where this is shown.
pub fn undone(undone: Option<&Undone>, direction: Direction, prefix: &str) -> String {
    const MOST: usize = 30;
    let (verb, past, opposite) =
        if direction == Direction::Undo { ("undo", "Took back", "redo") } else { ("redo", "Did again", "undo") };
    let Some(Undone { task, changed, left, has_failed }) = undone else {
        return format!("There is nothing to {verb}.");
    };
    let mut lines = vec![paint(BOLD, &format!("{past}: {}", brief(task)))];
    lines
        .extend(changed.iter().take(MOST).map(|(path, kind)| paint(PLAIN, &format!("  {} {path}", letter_for(*kind)))));
    lines.extend((changed.len() > MOST).then(|| format!("  and {} more", changed.len() - MOST)));
    lines.extend(left.iter().take(MOST).map(|(path, why)| paint(YELLOW, &format!("  ! {path}: {why}"))));
    lines.extend((left.len() > MOST).then(|| format!("  and {} more", left.len() - MOST)));
    lines.extend(has_failed.then(|| format!("Fix that, and `{prefix}{verb}` does the rest.")));
    lines.extend(
        (!changed.is_empty() && !has_failed).then(|| paint(DIM, &format!("`{prefix}{opposite}` reverses this."))),
    );
    lines.join("\n")
}
