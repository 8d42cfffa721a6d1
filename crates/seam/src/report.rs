//! What the checks came to.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Check, Fault, FaultKind, Finding, Origin, RepoPath};

/// A test that ran, as opposed to one that was skipped.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct TestRun {
    pub path: RepoPath,
    /// Empty where the result is about the file as a whole.
    pub name: String,
    pub passed: bool,
}

/// Something that a test's result rests on, and that the code under test has altered.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Tampering {
    /// Such as "replaces `x`".
    pub what: String,
    /// The code that did it, if that is known.
    pub path: Option<RepoPath>,
    /// The test file that was running, if that is known.
    pub test: Option<RepoPath>,
}

/// What a check has seen beside its findings. No report shows it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Observed {
    pub tests: Vec<TestRun>,
    pub tampering: Vec<Tampering>,
    /// Why a part of it has no verdict. That holds for the whole once its errors are excused.
    pub gap: Option<Fault>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", tag = "state")]
pub enum Outcome {
    /// The check ran, and passed unless a finding is an error. `examined` says on what, as in "3 tests".
    Judged {
        examined: String,
        findings: Vec<Finding>,
        #[serde(skip)]
        observed: Box<Observed>,
    },
    /// The project has no such thing.
    Absent { reason: String },
    /// It cannot run on this project or at this reach, and is not needed for green.
    Skipped { reason: String },
    /// Its tool is missing, crashed, hung or examined nothing.
    NoVerdict(Fault),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Passed,
    Failed,
    Absent,
    Skipped,
    NoVerdict,
}

impl Outcome {
    pub fn judged(examined: impl Into<String>, findings: Vec<Finding>) -> Self {
        Self::Judged { examined: examined.into(), findings, observed: Box::default() }
    }

    pub fn absent(reason: impl Into<String>) -> Self {
        Self::Absent { reason: reason.into() }
    }

    pub fn skipped(reason: impl Into<String>) -> Self {
        Self::Skipped { reason: reason.into() }
    }

    pub fn findings(&self) -> &[Finding] {
        match self {
            Self::Judged { findings, .. } => findings,
            _ => &[],
        }
    }

    pub fn findings_mut(&mut self) -> Option<&mut Vec<Finding>> {
        match self {
            Self::Judged { findings, .. } => Some(findings),
            _ => None,
        }
    }

    /// The tests that ran, if the runner names them.
    pub fn tests(&self) -> &[TestRun] {
        self.observed().map_or(&[], |observed| &observed.tests)
    }

    pub fn observed(&self) -> Option<&Observed> {
        match self {
            Self::Judged { observed, .. } => Some(observed),
            _ => None,
        }
    }

    pub fn observed_mut(&mut self) -> Option<&mut Observed> {
        match self {
            Self::Judged { observed, .. } => Some(observed),
            _ => None,
        }
    }

    pub fn status(&self) -> Status {
        match self {
            Self::Judged { findings, .. } if findings.iter().any(Finding::is_error) => Status::Failed,
            Self::Judged { .. } => Status::Passed,
            Self::Absent { .. } => Status::Absent,
            Self::Skipped { .. } => Status::Skipped,
            Self::NoVerdict(_) => Status::NoVerdict,
        }
    }

    pub fn is_refused_by_the_sandbox(&self) -> bool {
        matches!(self, Self::NoVerdict(fault) if fault.kind == FaultKind::Sandbox)
    }

    /// What was examined, or why nothing was.
    pub fn note(&self) -> &str {
        match self {
            Self::Judged { examined, .. } => examined,
            Self::Absent { reason } | Self::Skipped { reason } => reason,
            Self::NoVerdict(fault) => &fault.cause,
        }
    }

    /// The outcome of a check that ran in parts. Red outranks no verdict, which outranks a pass.
    pub fn merge(self, other: Self) -> Self {
        let rank = |outcome: &Self| match outcome.status() {
            Status::Absent | Status::Skipped => 0,
            Status::Passed => 1,
            Status::NoVerdict => 2,
            Status::Failed => 3,
        };
        match (self, other) {
            (
                Self::Judged { examined, mut findings, mut observed },
                Self::Judged { examined: more, findings: others, observed: seen },
            ) => {
                findings.extend(others);
                observed.tests.extend(seen.tests);
                observed.tampering.extend(seen.tampering);
                observed.gap = observed.gap.or(seen.gap);
                Self::Judged { examined: format!("{examined}; {more}"), findings, observed }
            }
            (Self::NoVerdict(fault), mut failed) | (mut failed, Self::NoVerdict(fault))
                if failed.status() == Status::Failed =>
            {
                if let Some(observed) = failed.observed_mut() {
                    observed.gap.get_or_insert(fault);
                }
                failed
            }
            (first, second) if rank(&first) >= rank(&second) => first,
            (_, second) => second,
        }
    }
}

impl From<Result<Outcome, Fault>> for Outcome {
    fn from(result: Result<Outcome, Fault>) -> Self {
        result.unwrap_or_else(Self::NoVerdict)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CheckResult {
    #[serde(flatten)]
    pub check: Check,
    #[serde(flatten)]
    pub outcome: Outcome,
    pub millis: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Green,
    Red,
    NoVerdict,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Green => "green",
            Self::Red => "red",
            Self::NoVerdict => "no verdict",
        })
    }
}

/// The results for one tree. A red report may lack the checks that were not reached.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Report {
    pub checks: Vec<CheckResult>,
}

impl Report {
    pub fn verdict(&self) -> Verdict {
        let any = |status| self.checks.iter().any(|result| result.outcome.status() == status);
        // Additions alone are no ground for green where the project has checks to be asked, and has none.
        let own = || self.checks.iter().filter(|result| result.check.origin == Origin::Project);
        let has_none = own().count() > 0 && own().all(|result| result.outcome.status() == Status::Absent);
        if any(Status::Failed) {
            Verdict::Red
        } else if any(Status::NoVerdict) || !any(Status::Passed) || has_none {
            Verdict::NoVerdict
        } else {
            Verdict::Green
        }
    }

    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.checks.iter().flat_map(|result| result.outcome.findings())
    }

    pub fn of(&self, check: Check) -> Option<&Outcome> {
        self.checks.iter().find(|result| result.check == check).map(|result| &result.outcome)
    }

    /// Why there is no verdict.
    pub fn fault(&self) -> Fault {
        let fault = self.checks.iter().find_map(|result| match &result.outcome {
            Outcome::NoVerdict(fault) => Some(Fault::new(format!("{}: {}", result.check, fault.cause), &fault.remedy)),
            _ => None,
        });
        fault.unwrap_or_else(|| {
            Fault::new("the project has no check to run", "Add one to the project, or give a command with --gate.")
        })
    }

    pub fn errors(&self) -> Vec<Finding> {
        self.findings().filter(|finding| finding.is_error()).cloned().collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::CheckName;

    fn verdict(outcomes: &[&Outcome]) -> Verdict {
        let check = Check::own(CheckName::Types);
        let checks = outcomes.iter().map(|&outcome| CheckResult { check, outcome: outcome.clone(), millis: 0 });
        Report { checks: checks.collect() }.verdict()
    }

    #[test]
    fn red_outranks_no_verdict_which_outranks_green() {
        let passed = Outcome::judged("1 file", vec![]);
        let failed = Outcome::judged("1 file", vec![Finding::error(CheckName::Types, "X", "wrong")]);
        let broken = Outcome::NoVerdict(Fault::new("crashed", "fix it"));
        let absent = Outcome::absent("none");
        assert_eq!(verdict(&[&passed, &broken, &failed]), Verdict::Red);
        assert_eq!(verdict(&[&passed, &broken]), Verdict::NoVerdict);
        assert_eq!(verdict(&[&passed, &absent]), Verdict::Green);
        assert_eq!(verdict(&[&absent]), Verdict::NoVerdict);
        assert_eq!(passed.merge(broken.clone()), broken);
        let merged = broken.merge(failed);
        assert_eq!((merged.status(), merged.observed().unwrap().gap.is_some()), (Status::Failed, true));
    }
}
