//! Findings in few words: repeats grouped, root causes first, and the list capped.

use std::collections::HashMap;
use std::fmt::Write;

use forge_host::clip;
use forge_seam::{CheckName, Finding, Outcome, Report, Verdict};

const MOST_GROUPS: usize = 12;
/// Findings past this many bytes are only counted.
const BUDGET: usize = 6000;
const MOST_PLACES: usize = 10;
const LONGEST_MESSAGE: usize = 1500;
const LONGEST_SOURCE: usize = 200;

/// Findings that say the same thing, in the order in which to read them.
pub fn grouped<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> Vec<Vec<&'a Finding>> {
    let mut groups: Vec<Vec<&Finding>> = Vec::new();
    let mut positions = HashMap::new();
    for finding in findings {
        let position = *positions
            .entry((finding.severity, finding.check, &finding.code, &finding.message))
            .or_insert(groups.len());
        if position == groups.len() {
            groups.push(Vec::new());
        }
        groups[position].push(finding);
    }
    groups.sort_by_key(|group| (group[0].severity, group[0].check, !group[0].root_cause));
    groups
}

/// Where the rest of a group stands, if it has more than one finding.
pub fn other_places(group: &[&Finding]) -> Option<String> {
    let places: Vec<String> = group[1..].iter().filter_map(|finding| finding.place()).take(MOST_PLACES).collect();
    let more = group.len() - 1 - places.len();
    let rest = if more > 0 { format!(" and {more} more") } else { String::new() };
    (!places.is_empty()).then(|| format!("also at {}{rest}", places.join(", ")))
}

/// "7 more: TS2322 (5), eqeqeq (2)" for the groups that are not shown.
pub fn remainder(groups: &[Vec<&Finding>]) -> Option<String> {
    let mut counts: Vec<(&str, usize)> = Vec::new();
    for group in groups {
        match counts.iter_mut().find(|(code, _)| *code == group[0].code) {
            Some((_, count)) => *count += group.len(),
            None => counts.push((&group[0].code, group.len())),
        }
    }
    let total: usize = counts.iter().map(|(_, count)| count).sum();
    let codes: Vec<String> = counts.iter().take(MOST_PLACES).map(|(code, count)| format!("{code} ({count})")).collect();
    (total > 0).then(|| format!("{total} more: {}", codes.join(", ")))
}

/// For forge's own model.
pub fn list<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> String {
    list_with(findings, include_str!("weakening.md"))
}

/// For another tool's model, which has none of forge's tools.
pub fn list_for_an_agent<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> String {
    list_with(findings, include_str!("weakening-for-an-agent.md"))
}

/// What the rules find risky in new code, without failing it.
pub fn cautions(report: &Report) -> Vec<Finding> {
    let findings = report.checks.iter().flat_map(|result| result.outcome.findings());
    let is_caution =
        |finding: &&Finding| finding.check == CheckName::Rules && !finding.is_error() && finding.excuse.is_none();
    findings.filter(is_caution).cloned().collect()
}

pub fn about_cautions<'a>(cautions: impl IntoIterator<Item = &'a Finding>) -> Option<String> {
    let text = Some(list(cautions)).filter(|text| !text.is_empty())?;
    Some(format!("Warnings, which do not fail the gate. Fix each unless the code is safe:\n{text}"))
}

fn list_with<'a>(findings: impl IntoIterator<Item = &'a Finding>, on_weakening: &str) -> String {
    let groups = grouped(findings);
    let mut text = String::new();
    let mut shown = 0;
    while shown < groups.len().min(MOST_GROUPS) && text.len() < BUDGET {
        describe(&groups[shown], &mut text);
        shown += 1;
    }
    text.extend(remainder(&groups[shown..]).map(|rest| rest + "\n"));
    if groups.iter().any(|group| group[0].check == CheckName::Integrity) {
        text += on_weakening;
    }
    text.trim_end().to_owned()
}

fn describe(group: &[&Finding], text: &mut String) {
    let first = group[0];
    let place = first.place().map(|place| place + " ").unwrap_or_default();
    let _ = writeln!(text, "{place}{}: {}", first.code, clip(&first.message, LONGEST_MESSAGE));
    if let Some(source) = first.source.as_deref().map(str::trim).filter(|source| !source.is_empty()) {
        let _ = writeln!(text, "  > {}", &source[..source.floor_char_boundary(LONGEST_SOURCE)]);
    }
    for line in first.details.iter().chain(&other_places(group)) {
        let _ = writeln!(text, "  {line}");
    }
}

/// A verdict for another tool's model.
pub fn for_an_agent(report: &Report) -> String {
    let verdict = match report.verdict() {
        Verdict::Green => "The gate is green.".into(),
        Verdict::NoVerdict => {
            format!("The gate has no verdict: {}", forge_host::plain(&report.fault().to_string()))
        }
        Verdict::Red => format!("The gate is red.\n{}", list_for_an_agent(&report.errors())),
    };
    about_cautions(&cautions(report)).into_iter().fold(verdict, |verdict, cautions| format!("{verdict}\n{cautions}"))
}

/// The gate's answer, for the model.
pub fn verdict(report: &Report) -> String {
    match report.verdict() {
        Verdict::Green => "The gate is green.".into(),
        Verdict::Red => format!("The gate is red.\n{}", list(&report.errors())),
        Verdict::NoVerdict if report.checks.iter().any(|result| result.outcome.is_refused_by_the_sandbox()) => {
            format!(
                "The gate has no verdict. {}\nChecks have no outside network, and write only in the repo. If your change needs more, find another way. Otherwise the user will be told.",
                report.fault().cause
            )
        }
        Verdict::NoVerdict => {
            let broken = report.checks.iter().filter(|result| matches!(result.outcome, Outcome::NoVerdict(_)));
            let names: Vec<String> = broken.map(|result| result.check.to_string()).collect();
            let which = if names.is_empty() { "any".into() } else { format!("the {}", names.join(" and ")) };
            format!(
                "The gate found no error in your code, but has no verdict: it could not run {which} check. The user will be told."
            )
        }
    }
}

#[cfg(test)]
mod tests {
    use forge_seam::RepoPath;

    use super::*;

    fn finding(code: &str, message: &str, line: u32) -> Finding {
        Finding::error(CheckName::Types, code, message).in_file(RepoPath::new("a.x").unwrap()).at(line, 2)
    }

    #[test]
    fn root_causes_come_first_and_repeats_are_grouped() {
        let cause = Finding { root_cause: true, source: Some("  use b".into()), ..finding("E2", "no module b", 9) };
        let text = list(&[finding("E1", "wrong", 1), finding("E1", "wrong", 4), cause]);
        assert_eq!(text, "a.x:9:2 E2: no module b\n  > use b\na.x:1:2 E1: wrong\n  also at a.x:4:2");
    }

    #[test]
    fn ten_thousand_findings_make_a_short_list() {
        let findings: Vec<Finding> = (0..10_000).map(|line| finding("E1", &format!("wrong {line}"), line)).collect();
        let text = list(&findings);
        assert!(text.len() < 1000 && text.ends_with("9988 more: E1 (9988)"), "{text}");
    }
}
