//! One thing that a check objects to.

use std::collections::HashMap;
use std::hash::Hash;

use serde::{Deserialize, Serialize};

use crate::{CheckName, RepoPath};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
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
    /// Whether it may be hiding other findings, as a syntax error or a bare exit code may.
    #[serde(skip)]
    pub hides_others: bool,
    /// Whether its tool may be able to fix it.
    #[serde(skip)]
    pub fixable: bool,
    /// What the user would have to allow for it to pass.
    #[serde(default, rename = "allow", skip_serializing_if = "Option::is_none")]
    pub grant: Option<Grant>,
    /// Whether it is new code that only follows a habit of the code around it.
    #[serde(skip)]
    pub customary: bool,
    /// Why it is a warning, if it would otherwise be an error.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub excuse: Option<Excuse>,
}

/// A kind of change that weakens the gate, and that only the user can permit.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    schemars::JsonSchema,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum Grant {
    TestEdits,
    Suppressions,
    Config,
    /// New findings of the rule packs.
    Rules,
    /// Code that the tests do not pin down.
    Proof,
}

impl Grant {
    pub const ALL: &[Self] = <Self as strum::VariantArray>::VARIANTS;

    pub fn as_str(self) -> &'static str {
        self.into()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Excuse {
    /// The user allowed it.
    Allowed,
    /// It failed on the base too, and the user accepts that.
    Existing,
    /// The repo's settings make its kind a warning.
    Lowered,
    Customary,
    /// With no base, it cannot be told from old debt.
    NoBase,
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
    /// How often a file must already do something for that to be its habit.
    pub const HABIT: usize = 3;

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
            hides_others: false,
            fixable: false,
            grant: None,
            customary: false,
            excuse: None,
        }
    }

    pub fn in_file(self, path: RepoPath) -> Self {
        Self { path: Some(path), ..self }
    }

    pub fn at(self, line: u32, column: u32) -> Self {
        Self { line: Some(line), column: Some(column), ..self }
    }

    /// The warning that this failure of a test did not happen again.
    pub fn as_flaky(&self) -> Self {
        let message = format!("This failed and then passed on the same tree: {}", self.message);
        Self { severity: Severity::Warning, code: "flaky".into(), message, ..self.clone() }
    }

    pub fn excuse(&mut self, excuse: Excuse) {
        (self.severity, self.excuse) = (Severity::Warning, Some(excuse));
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

/// Gives each finding the text of its line, from what `text` gives for its file.
pub fn add_source_lines(findings: &mut [Finding], text: impl Fn(&RepoPath) -> Option<String>) {
    const LONGEST: usize = 400;
    let mut files: HashMap<_, Vec<String>> = HashMap::new();
    for finding in findings {
        let (Some(path), Some(line)) = (&finding.path, finding.line) else { continue };
        let lines = files.entry(path.clone()).or_insert_with(|| {
            text(path)
                .unwrap_or_default()
                .lines()
                .map(|line| line[..line.floor_char_boundary(LONGEST)].to_owned())
                .collect()
        });
        finding.source = lines.get((line as usize).wrapping_sub(1)).cloned();
    }
}

/// The findings that `earlier` does not account for.
pub fn not_in<'a>(findings: &'a [Finding], earlier: &[Finding]) -> Vec<&'a Finding> {
    findings.iter().zip(which_are_new(findings, earlier)).filter(|(_, new)| *new).map(|(finding, _)| finding).collect()
}

/// For each finding, whether it is new. An earlier finding accounts for a single twin, and by preference for
/// one on a line of the same text. That line may have moved to another file.
pub fn which_are_new(findings: &[Finding], earlier: &[Finding]) -> Vec<bool> {
    fn line(finding: &Finding) -> Option<String> {
        Some(finding.source.as_ref()?.split_whitespace().collect())
    }
    pair_off(
        findings,
        earlier,
        &[
            |finding| Some((finding.identity(), line(finding))),
            |finding| Some((Identity { path: None, ..finding.identity() }, Some(line(finding)?))),
            |finding| Some((finding.identity(), None)),
            // A message changes when something that it names is renamed.
            |finding| {
                Some((
                    Identity { subject: finding.test.clone().unwrap_or_default(), ..finding.identity() },
                    Some(line(finding)?),
                ))
            },
            // So does the line itself, but then it keeps its place and its punctuation.
            |finding| {
                let shape = line(finding)?.replace(|c: char| c.is_alphanumeric() || c == '_', "");
                let subject = finding.test.clone().unwrap_or_default();
                let place = format!("{}\n{shape}", finding.line?);
                (!shape.is_empty()).then(|| (Identity { subject, ..finding.identity() }, Some(place)))
            },
        ],
    )
    .iter()
    .map(Option::is_none)
    .collect()
}

/// Gives each of `items` at most one of `others` with an equal key, trying the keys in order.
pub fn pair_off<T, K: Eq + Hash>(items: &[T], others: &[T], keys: &[fn(&T) -> Option<K>]) -> Vec<Option<usize>> {
    let mut partners = vec![None; items.len()];
    let mut taken = vec![false; others.len()];
    for key in keys {
        let mut free: HashMap<K, Vec<usize>> = HashMap::new();
        for (index, other) in others.iter().enumerate().rev().filter(|(index, _)| !taken[*index]) {
            key(other).into_iter().for_each(|key| free.entry(key).or_default().push(index));
        }
        for (item, partner) in items.iter().zip(&mut partners).filter(|(_, partner)| partner.is_none()) {
            *partner = key(item).and_then(|key| free.get_mut(&key)?.pop()).inspect(|&index| taken[index] = true);
        }
    }
    partners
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
