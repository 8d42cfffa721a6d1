//! What to do after a turn, as a pure function of the turns so far.

use std::collections::{BTreeMap, BTreeSet};

use forge_seam::{CheckName, Finding, Identity, RepoPath, Report, Verdict};

use crate::Ending;

const CRASH_GUARD_TURNS: usize = 1000;
/// A stall is measured in points. Each level takes two fruitless turns, or one empty claim to be done.
const POINTS_PER_LEVEL: usize = 4;
/// An expert gets as long as the four levels below it took.
const EXPERT_LEVELS: usize = 4;

#[derive(Clone, Debug, Default)]
pub struct Turn {
    /// The model called no tool, and so claims to be done.
    pub stopped: bool,
    /// Its text holds a block of code.
    pub pasted_code: bool,
    /// After it, the files differ from what they were when the work began.
    pub has_changed: bool,
    /// The model has edited a file for its task, even if it took that back.
    pub has_tried: bool,
    /// The model saw something, or made a tree, for the first time.
    pub novel: bool,
    pub report: Option<Report>,
    /// The model has ended the run with a call.
    pub ending: Option<Ending>,
    /// What the model asks the user to allow.
    pub asks: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Escalation {
    #[default]
    None,
    ExactErrors,
    Diagnosis,
    MoreEffort,
    FreshStart,
    Expert,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Action {
    Continue,
    Nudge(&'static str),
    Escalate(Escalation),
    Stop(Ending),
}

pub fn steer(history: &[Turn], has_expert: bool) -> Action {
    let Some((last, earlier)) = history.split_last() else { return Action::Continue };
    if let Some(ending) = &last.ending {
        return Action::Stop(ending.clone());
    }
    let stopped_at = |turn: &Turn| turn.report.as_ref().filter(|_| turn.stopped).map(Report::verdict);
    let only_pasted = last.stopped && last.pasted_code;
    match (stopped_at(last), &last.report) {
        (Some(Verdict::Green), _) if last.has_changed => return Action::Stop(Ending::Green),
        (Some(Verdict::Green), _) if earlier.iter().any(|turn| stopped_at(turn) == Some(Verdict::Green)) => {
            return Action::Stop(if last.has_tried { Ending::Green } else { Ending::NoChange });
        }
        (Some(Verdict::Green), _) => return Action::Nudge(include_str!("prompts/no_change.md")),
        (Some(Verdict::NoVerdict), Some(report)) => return Action::Stop(Ending::NoVerdict(report.fault())),
        _ => {}
    }
    let stuck = |reason: &str| Action::Stop(Ending::Stuck { reason: reason.into() });
    let top = Escalation::Expert as usize + if has_expert { EXPERT_LEVELS } else { 0 };
    match level(history) {
        now if now >= top && last.stopped => stuck(if last.report.is_some() {
            "the model kept stopping while the gate was red"
        } else {
            "the model kept stopping without a plan"
        }),
        now if now >= top && last.report.is_some() => stuck("check after check showed no progress"),
        now if now >= top => stuck("the model did nothing new, turn after turn"),
        _ if history.len() >= CRASH_GUARD_TURNS => stuck(&format!("the run reached {CRASH_GUARD_TURNS} turns")),
        now if now > 0 && escalation_at(now) > escalation(earlier) => Action::Escalate(escalation_at(now)),
        _ if only_pasted => Action::Nudge(include_str!("prompts/pasted.md")),
        _ => Action::Continue,
    }
}

/// How far the run has been escalated.
pub fn escalation(history: &[Turn]) -> Escalation {
    escalation_at(level(history))
}

fn escalation_at(level: usize) -> Escalation {
    let below = [
        Escalation::None,
        Escalation::ExactErrors,
        Escalation::Diagnosis,
        Escalation::MoreEffort,
        Escalation::FreshStart,
    ];
    below.get(level).copied().unwrap_or(Escalation::Expert)
}

fn level(history: &[Turn]) -> usize {
    let (mut record, mut check_points, mut idle_points) = (Record::default(), 0, 0);
    let (mut has_worked, mut level) = (false, 0);
    for turn in history {
        has_worked |= turn.novel;
        idle_points = if turn.novel { 0 } else { idle_points };
        match turn.report.as_ref().map(|report| record.weigh(&report.errors())) {
            None if !turn.novel => idle_points += 2,
            None => {}
            // A model that only ever asks for a green gate is getting nowhere either.
            Some(Change::Green) if !has_worked => (check_points, idle_points) = (0, idle_points + 2),
            Some(Change::Green | Change::Progress) => (check_points, idle_points, level) = (0, 0, 0),
            Some(Change::Swap) => check_points += 1,
            Some(Change::None) => check_points += if turn.stopped && !has_worked { 4 } else { 2 },
        }
        has_worked &= turn.report.is_none();
        let reached = (check_points + idle_points) / POINTS_PER_LEVEL;
        level = if reached == 0 { 0 } else { level.max(reached) };
    }
    level
}

enum Change {
    Green,
    Progress,
    /// An error has made way for another.
    Swap,
    None,
}

/// The best that the checks since the last green have shown.
#[derive(Default)]
struct Record {
    open: Vec<Finding>,
    fewest: BTreeMap<CheckName, usize>,
    cleared_files: BTreeSet<(CheckName, Option<RepoPath>)>,
    fixed: BTreeSet<Identity>,
}

impl Record {
    fn weigh(&mut self, errors: &[Finding]) -> Change {
        let Some(stage) = errors.iter().map(|error| error.check).min() else {
            *self = Self::default();
            return Change::Green;
        };
        let is_further = self.fewest.keys().all(|reached| *reached < stage);
        let is_fewer = self.fewest.get(&stage).is_some_and(|fewest| errors.len() < *fewest);
        self.fewest.entry(stage).and_modify(|fewest| *fewest = errors.len().min(*fewest)).or_insert(errors.len());
        let identities: BTreeSet<Identity> = errors.iter().map(Finding::identity).collect();
        let files: BTreeSet<_> = errors.iter().map(|error| (error.check, error.path.clone())).collect();
        let (mut has_cleared, mut has_fixed) = (false, false);
        // A check stops at its first failure, which says nothing about later stages.
        for earlier in std::mem::replace(&mut self.open, errors.to_vec()).iter().filter(|old| old.check <= stage) {
            let file = (earlier.check, earlier.path.clone());
            has_cleared |= !files.contains(&file) && self.cleared_files.insert(file);
            has_fixed |= !identities.contains(&earlier.identity()) && self.fixed.insert(earlier.identity());
        }
        match () {
            () if is_further || is_fewer || has_cleared => Change::Progress,
            () if has_fixed => Change::Swap,
            () => Change::None,
        }
    }
}

#[cfg(test)]
mod tests {
    use forge_seam::{Check, CheckResult, Outcome};

    use super::*;

    fn edit_and_check(check: CheckName, errors: &[(&str, &str)]) -> Turn {
        let finding =
            |(path, text): &(&str, &str)| Finding::error(check, "E", *text).in_file(RepoPath::new(path).unwrap());
        let outcome = Outcome::judged("", errors.iter().map(finding).collect());
        let report = Report { checks: vec![CheckResult { check: Check::own(check), outcome, millis: 0 }] };
        Turn { has_changed: true, novel: true, report: Some(report), ..Turn::default() }
    }

    /// The escalations, and the turn at which the run is stopped.
    fn course(turns: impl Iterator<Item = Turn>, has_expert: bool) -> (Vec<Escalation>, Option<usize>) {
        let (history, mut escalations): (Vec<Turn>, _) = (turns.take(60).collect(), Vec::new());
        for length in 1..=history.len() {
            match steer(&history[..length], has_expert) {
                Action::Escalate(escalation) => escalations.push(escalation),
                Action::Stop(_) => return (escalations, Some(length)),
                _ => {}
            }
        }
        (escalations, None)
    }

    #[test]
    fn a_stall_goes_through_every_escalation_and_then_stops() {
        let same = || std::iter::repeat(edit_and_check(CheckName::Types, &[("a", "x")]));
        let lower = [Escalation::ExactErrors, Escalation::Diagnosis, Escalation::MoreEffort, Escalation::FreshStart];
        assert_eq!(course(same(), false), (lower.to_vec(), Some(11)));
        assert_eq!(course(same(), true), ([&lower[..], &[Escalation::Expert]].concat(), Some(19)));
        assert_eq!(course(std::iter::repeat(Turn::default()), false).1, Some(10));
    }

    #[test]
    fn going_round_in_circles_is_no_progress() {
        let pair = [edit_and_check(CheckName::Tests, &[("t", "x")]), edit_and_check(CheckName::Types, &[("a", "x")])];
        assert!(course(pair.into_iter().cycle(), false).1.is_some());
        assert!(course((0..).map(|n| edit_and_check(CheckName::Types, &[("a", &n.to_string())])), false).1.is_some());
    }

    #[test]
    fn reading_new_files_and_clearing_file_after_file_never_escalates() {
        let reads = (0..).map(|n| Turn { novel: n % 2 == 0, ..Turn::default() });
        assert_eq!(course(reads, false), (Vec::new(), None));
        let files = (0..).map(|n| edit_and_check(CheckName::Tests, &[(&n.to_string(), "x")]));
        assert_eq!(course(files, false), (Vec::new(), None));
    }

    #[test]
    fn a_green_resets_the_escalation() {
        let turns = (0..).map(|n| edit_and_check(CheckName::Types, if n % 5 == 4 { &[] } else { &[("a", "x")] }));
        assert!(
            matches!(course(turns, false), (escalations, None) if escalations.iter().all(|escalation| *escalation == Escalation::ExactErrors))
        );
    }
}
