//! What to do after a turn, as a pure function of the turns so far.

use std::collections::BTreeSet;

use forge_seam::{Identity, Report, Verdict};

use crate::Ending;

const CRASH_GUARD_TURNS: usize = 1000;
/// Replies in a row that claim to be done, against a red gate.
const IDLE_STOPS: usize = 4;
/// Turns in a row that neither show the model anything new nor bring the tree to a new state.
const BARREN_TURNS: usize = 10;
/// Red checks in a row in which no finding went away for the first time.
const BARREN_CHECKS: usize = 10;

#[derive(Clone, Debug, Default)]
pub struct Turn {
    /// The model called no tool, and so claims to be done.
    pub stopped: bool,
    pub edited: bool,
    /// The model saw something, or made a tree, for the first time.
    pub novel: bool,
    pub report: Option<Report>,
    pub blocked: Option<String>,
    /// What the model asks the user to allow.
    pub asks: Option<String>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Action {
    Continue,
    Nudge(&'static str),
    Stop(Ending),
}

pub fn steer(history: &[Turn]) -> Action {
    let Some((last, earlier)) = history.split_last() else { return Action::Continue };
    if let Some(reason) = &last.blocked {
        return Action::Stop(Ending::Blocked { reason: reason.clone() });
    }
    let stopped_at = |turn: &Turn| turn.report.as_ref().filter(|_| turn.stopped).map(Report::verdict);
    match (stopped_at(last), &last.report) {
        (Some(Verdict::Green), _) if history.iter().any(|turn| turn.edited) => return Action::Stop(Ending::Green),
        (Some(Verdict::Green), _) if earlier.iter().any(|turn| stopped_at(turn) == Some(Verdict::Green)) => {
            return Action::Stop(Ending::NoChange);
        }
        (Some(Verdict::Green), _) => return Action::Nudge(include_str!("prompts/no_change.md")),
        (Some(Verdict::NoVerdict), Some(report)) => return Action::Stop(Ending::NoVerdict(report.fault())),
        _ => {}
    }
    let streak = |holds: fn(&Turn) -> bool| history.iter().rev().take_while(|turn| holds(turn)).count();
    let stuck = |reason: String| Action::Stop(Ending::Stuck { reason });
    if streak(|turn| turn.stopped) >= IDLE_STOPS {
        stuck(format!("the model stopped {IDLE_STOPS} times in a row while the gate was red"))
    } else if streak(|turn| !turn.novel) >= BARREN_TURNS {
        stuck(format!("the model did nothing new in {BARREN_TURNS} turns"))
    } else if barren_checks(history) >= BARREN_CHECKS {
        stuck(format!("{BARREN_CHECKS} checks in a row showed no progress"))
    } else if history.len() >= CRASH_GUARD_TURNS {
        stuck(format!("the run reached {CRASH_GUARD_TURNS} turns"))
    } else {
        Action::Continue
    }
}

fn barren_checks(history: &[Turn]) -> usize {
    let mut mended: BTreeSet<Identity> = BTreeSet::new();
    let mut open: BTreeSet<Identity> = BTreeSet::new();
    let mut barren = 0;
    for report in history.iter().filter_map(|turn| turn.report.as_ref()) {
        let now: BTreeSet<Identity> = report.errors().iter().map(|finding| finding.identity()).collect();
        let known = mended.len();
        mended.extend(open.difference(&now).cloned());
        barren = if now.is_empty() || mended.len() > known { 0 } else { barren + 1 };
        open = now;
    }
    barren
}
