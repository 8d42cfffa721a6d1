//! What analysing a change gives: findings, and suspicions that only running a check can confirm.

use forge_seam::{CheckName, Finding, Grant, RepoPath};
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
}
