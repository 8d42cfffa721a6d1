//! The verdict, as a pure function of the checks' outcomes, the base's outcomes and the allowances.

#[cfg(test)]
mod tests;

use std::collections::{HashMap, HashSet};

use forge_seam::{Check, CheckName, CheckResult, Excuse, Finding, Origin, Outcome, Report, Status, which_are_new};

use crate::allowances::Allowances;

/// What has to be known about the base before an outcome can be weighed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Question {
    None,
    /// Where forge's own settings were stricter.
    Settings,
    /// The same check, on the files that have changed or have findings.
    ChangedFiles,
    Everything,
}

/// The answer to a [`Question`].
#[derive(Clone, Debug)]
pub enum Evidence {
    NoBase,
    NotNeeded,
    Loosened(Vec<Finding>),
    Outcome(Outcome),
    /// The check could not run on the base, whose files read so.
    Texts(Vec<String>),
}

/// `may_be_broken`: the check looked at everything, on a tree that differs from the base.
pub fn question(check: Check, outcome: &Outcome, allowed: &Allowances, may_be_broken: bool) -> Question {
    match (check.name, check.origin, outcome.status()) {
        (CheckName::Integrity, ..) => Question::Settings,
        // These look at the base themselves.
        (CheckName::Rules | CheckName::Proof, ..) => Question::None,
        (_, Origin::Addition, Status::Failed) => Question::ChangedFiles,
        (_, Origin::Project, Status::Failed) if allowed.existing_failures() => Question::Everything,
        (_, Origin::Project, Status::NoVerdict) if may_be_broken && !outcome.is_refused_by_the_sandbox() => {
            Question::Everything
        }
        _ => Question::None,
    }
}

/// What `outcome` means for the change.
pub fn weigh(check: Check, mut outcome: Outcome, evidence: &Evidence, allowed: &Allowances) -> Outcome {
    match (evidence, check.origin, &mut outcome) {
        (Evidence::Loosened(loosened), ..) if !loosened.is_empty() => {
            let mut loosened = loosened.clone();
            // Weighed first, since only an error may outrank a missing verdict.
            loosened.iter_mut().for_each(|finding| allowed.apply(finding));
            match outcome.findings_mut() {
                Some(findings) => findings.extend(loosened),
                None => outcome = outcome.merge(Outcome::judged("", loosened)),
            }
        }
        (Evidence::NoBase, Origin::Addition, Outcome::Judged { findings, .. }) => {
            findings.iter_mut().for_each(|finding| finding.excuse(Excuse::NoBase))
        }
        (Evidence::Outcome(Outcome::NoVerdict(fault)), Origin::Addition, _) => {
            return Outcome::NoVerdict(fault.clone());
        }
        (Evidence::Outcome(before), Origin::Addition, Outcome::Judged { findings, .. }) => {
            keep_new(findings, before.findings())
        }
        (Evidence::Texts(texts), Origin::Addition, Outcome::Judged { findings, .. }) => {
            let old: HashSet<&str> = texts.iter().flat_map(|text| text.lines()).map(str::trim).collect();
            findings.retain(|finding| finding.source.as_ref().is_none_or(|line| !old.contains(line.trim())));
        }
        (Evidence::Outcome(before), Origin::Project, Outcome::Judged { findings, .. })
            if allowed.existing_failures() =>
        {
            excuse_existing(findings, before, allowed)
        }
        (Evidence::Outcome(Outcome::Judged { .. }), Origin::Project, Outcome::NoVerdict(fault)) => {
            let message = format!("The {check} check ran before this change, and now cannot: {}", fault.cause);
            let finding =
                Finding { details: vec![fault.remedy.clone()], ..Finding::error(check.name, "broken-check", message) };
            outcome = Outcome::judged("nothing", vec![finding]);
        }
        _ => {}
    }
    outcome.findings_mut().into_iter().flatten().for_each(|finding| allowed.apply(finding));
    let gap =
        outcome.observed().and_then(|observed| observed.gap.clone()).filter(|_| outcome.status() == Status::Passed);
    gap.map_or(outcome, Outcome::NoVerdict)
}

/// The report on weighed results, whose `verdict` is the gate's.
pub fn report(mut checks: Vec<CheckResult>) -> Report {
    checks.retain(|result| result.check.origin == Origin::Project || result.outcome.status() != Status::Absent);
    checks.sort_by_key(|result| result.check);
    let mut report = Report { checks };
    drop_echoes(&mut report);
    report
}

fn keep_new(findings: &mut Vec<Finding>, earlier: &[Finding]) {
    let mut habits: HashMap<_, usize> = HashMap::new();
    earlier.iter().for_each(|finding| *habits.entry((&finding.path, &finding.code)).or_default() += 1);
    for finding in findings.iter_mut() {
        finding.customary = habits.get(&(&finding.path, &finding.code)).is_some_and(|count| *count >= Finding::HABIT);
    }
    let mut new = which_are_new(findings, earlier).into_iter();
    findings.retain(|_| new.next() == Some(true));
}

fn excuse_existing(findings: &mut [Finding], before: &Outcome, allowed: &Allowances) {
    let earlier: Vec<Finding> = before.findings().iter().filter(|finding| finding.is_error()).cloned().collect();
    let new = which_are_new(findings, &earlier);
    for (finding, _) in findings.iter_mut().zip(new).filter(|(finding, new)| finding.is_error() && !new) {
        if finding.hides_others && !allowed.excuses_old_failures {
            finding.details.push("This failed before too, but it cannot be excused: it may hide new errors.".into());
        } else {
            finding.excuse(Excuse::Existing);
        }
    }
}

/// Takes out what an addition says about a line at which the project's own check of that name already objects.
fn drop_echoes(report: &mut Report) {
    let line = |finding: &Finding| (finding.check, finding.path.clone(), finding.line);
    let (own, added): (Vec<_>, Vec<_>) =
        report.checks.iter_mut().partition(|result| result.check.origin == Origin::Project);
    let objections = own.iter().flat_map(|result| result.outcome.findings()).filter(|finding| finding.is_error());
    let taken: HashSet<_> = objections.map(line).collect();
    for findings in added.into_iter().filter_map(|result| result.outcome.findings_mut()) {
        findings.retain(|finding| !taken.contains(&line(finding)));
    }
}
