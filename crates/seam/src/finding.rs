//! One thing that a check objects to.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::{CheckName, RepoPath};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Error,
    Warning,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    pub check: CheckName,
    pub code: String,
    pub severity: Severity,
    pub path: Option<RepoPath>,
    /// Counted from 1.
    pub line: Option<u32>,
    /// Counted from 1, in UTF-16 units.
    pub column: Option<u32>,
    pub message: String,
    /// The name of the test that failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub test: Option<String>,
    /// The text of `line`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    /// Further lines: expected and actual values, stack frames, related places.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub details: Vec<String>,
    /// Whether other findings are likely to follow from this one, as they do from a missing module.
    #[serde(skip)]
    pub root_cause: bool,
}

/// What makes two findings the same across edits. It holds no position, so moving code changes nothing.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Identity {
    check: CheckName,
    path: Option<RepoPath>,
    code: String,
    subject: String,
}

impl Finding {
    pub fn error(check: CheckName, code: impl Into<String>, message: impl Into<String>) -> Self {
        Self {
            check,
            code: code.into(),
            severity: Severity::Error,
            path: None,
            line: None,
            column: None,
            message: message.into(),
            test: None,
            source: None,
            details: Vec::new(),
            root_cause: false,
        }
    }

    pub fn in_file(self, path: RepoPath) -> Self {
        Self { path: Some(path), ..self }
    }

    pub fn at(self, line: u32, column: u32) -> Self {
        Self { line: Some(line), column: Some(column), ..self }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// `path:line:column`, or as much of it as is known.
    pub fn place(&self) -> Option<String> {
        let numbers = [self.line, self.column].into_iter().map_while(|number| Some(format!(":{}", number?)));
        Some(format!("{}{}", self.path.as_ref()?, numbers.collect::<String>()))
    }

    pub fn identity(&self) -> Identity {
        let subject = self.test.as_ref().unwrap_or(&self.message).clone();
        Identity { check: self.check, path: self.path.clone(), code: self.code.clone(), subject }
    }
}

/// The findings that `earlier` does not account for. Each earlier one excuses a single twin, and by
/// preference the one on a line of the same text.
pub fn not_in<'a>(findings: &'a [Finding], earlier: &[Finding]) -> Vec<&'a Finding> {
    let mut by_identity: HashMap<Identity, usize> = HashMap::new();
    let mut by_line: HashMap<(Identity, Option<&str>), usize> = HashMap::new();
    for finding in earlier {
        *by_identity.entry(finding.identity()).or_default() += 1;
        *by_line.entry((finding.identity(), finding.source.as_deref())).or_default() += 1;
    }
    let take = |count: Option<&mut usize>| count.filter(|count| **count > 0).map(|count| *count -= 1).is_some();
    let mut left: Vec<_> = findings.iter().collect();
    left.retain(|finding| {
        let twin = take(by_line.get_mut(&(finding.identity(), finding.source.as_deref())));
        !(twin && take(by_identity.get_mut(&finding.identity())))
    });
    left.retain(|finding| !take(by_identity.get_mut(&finding.identity())));
    left
}

#[cfg(test)]
mod tests {
    use super::*;

    fn finding(code: &str, line: u32, source: &str) -> Finding {
        Finding { source: Some(source.into()), ..Finding::error(CheckName::Types, code, "wrong").at(line, 1) }
    }

    #[test]
    fn a_finding_that_moved_is_not_new() {
        assert!(not_in(&[finding("A", 9, "x")], &[finding("A", 2, "x")]).is_empty());
    }

    #[test]
    fn swapping_one_error_for_another_is_seen() {
        assert_eq!(not_in(&[finding("B", 2, "x")], &[finding("A", 2, "x")]).len(), 1);
    }

    #[test]
    fn of_two_twins_the_one_on_a_new_line_is_new() {
        let now = [finding("A", 1, "new"), finding("A", 3, "old")];
        assert_eq!(not_in(&now, &[finding("A", 2, "old")]), [&now[0]]);
    }
}
