//! What analysing a change gives: findings, and suspicions that only running a check can confirm.

use std::ops::RangeInclusive;

use forge_seam::{CheckName, Finding, Grant, RepoPath};
use forge_ts_syntax::Splice;
use oxc::span::Span;

#[derive(Default)]
pub struct Analysis {
    pub findings: Vec<Finding>,
    pub suspicions: Vec<Suspicion>,
}

pub fn weakening(grant: Grant, code: &str, path: &RepoPath, message: impl Into<String>) -> Finding {
    Finding {
        grant: Some(grant),
        ..Finding::error(CheckName::Integrity, format!("integrity/{code}"), message).in_file(path.clone())
    }
}

pub enum Suspicion {
    /// The tests in this file of the base were rewritten. Do the old ones pass on the new code?
    Rewritten(RepoPath),
    /// A helper, a fixture or the runner's settings changed. Do the old tests pass with the old one, and do they all still run?
    Support(RepoPath, Grant),
    /// A test went with the code that it covered. Did it pass before?
    RemovedWithItsCode {
        file: RepoPath,
        title: Option<String>,
        finding: Finding,
    },
    /// Does the compiler report an error without this cast?
    Cast {
        blank: Span,
        reaches_to: u32,
        finding: Finding,
    },
    /// Did the base have an error about this name?
    Ambient {
        name: String,
        finding: Finding,
    },
    /// These files of ESLint's settings changed, or files moved.
    LintSettings(Vec<RepoPath>),
    InstalledPackages,
    /// A script that this check starts, or its settings, changed. Does the old one fail where the new one passes?
    Wrapper(CheckName, Vec<RepoPath>),
    /// Does any other check object to this file?
    Unparsable(Finding),
    /// Code reads what differs under a test runner. Do the tests pass with those reads wrapped like this?
    Environment {
        file: RepoPath,
        splices: Vec<Splice>,
        finding: Finding,
    },
    SpecialCase(SpecialCase),
    Gutted(Gutted),
}

/// New code looks made for one test. Does that test rest on it?
pub struct SpecialCase {
    pub finding: Finding,
    /// Take the case out of the finding's file. With none, it counts without that experiment.
    pub splices: Vec<Splice>,
    pub test_file: RepoPath,
    pub title: String,
    /// It only counts if that test failed on the base.
    pub needs_a_failure: bool,
    /// Gives the test another input. It only counts if that makes no difference.
    pub other_input: Option<Vec<Splice>>,
    /// It only counts if the test was off by this much.
    pub shortfall: Option<f64>,
}

impl SpecialCase {
    /// It counts if any test of that file failed on the base.
    pub fn beside_a_failure(finding: Finding, test_file: &RepoPath) -> Self {
        Self {
            finding,
            splices: Vec::new(),
            test_file: test_file.clone(),
            title: String::new(),
            needs_a_failure: true,
            other_input: None,
            shortfall: None,
        }
    }
}

pub enum Loss {
    /// A step, or a function with its use. Any type error in it counts.
    Step,
    /// The work of the function with this name, or a step of it that is now a comment. Lint errors and failed tests count too.
    Work(String),
    /// The use of these properties. A type error counts if it is about the value of one, or if a decision rested on it.
    Data { names: Vec<String>, was_decisive: bool },
}

/// Code was taken out and not replaced. Did the base have an error in it?
pub struct Gutted {
    pub finding: Finding,
    /// At the base.
    pub file: RepoPath,
    pub lines: RangeInclusive<u32>,
    pub loss: Loss,
}
