//! From several reviewers' comments to findings, of which some block.

use std::collections::BTreeSet;

use forge_host::clip;
use forge_seam::{CheckName, Finding, RepoPath, Severity, keywords};
use serde::Deserialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Impact {
    #[serde(alias = "Critical")]
    Critical,
    #[serde(alias = "Major")]
    Major,
    #[serde(alias = "Minor")]
    Minor,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Comment {
    pub path: RepoPath,
    pub line: u32,
    pub severity: Impact,
    pub message: String,
}

impl Comment {
    /// Reviewers seldom pick the same line, and never the same words.
    fn is_about_the_same_as(&self, other: &Self) -> bool {
        let shared = || keywords(&self.message).iter().filter(|word| keywords(&other.message).contains(word)).count();
        self.path == other.path && (self.line == other.line || (self.line.abs_diff(other.line) <= 3 && shared() >= 2))
    }
}

/// Each comment comes with the number of its reviewer.
pub fn merged(mut comments: Vec<(usize, Comment)>, names: &[String]) -> Vec<Finding> {
    comments.sort_by_key(|(_, comment)| comment.severity);
    let mut groups: Vec<Vec<(usize, Comment)>> = Vec::new();
    for one in comments {
        match groups.iter_mut().find(|group| group[0].1.is_about_the_same_as(&one.1)) {
            Some(group) => group.push(one),
            None => groups.push(vec![one]),
        }
    }
    let finding = |group: &Vec<(usize, Comment)>| {
        let (first, said) = (&group[0].1, |(reviewer, comment): &(usize, Comment)| {
            format!("{} ({})", clip(comment.message.trim(), 600), names[*reviewer])
        });
        let alarmed: BTreeSet<usize> = group
            .iter()
            .filter(|(_, comment)| comment.severity <= Impact::Major)
            .map(|(reviewer, _)| *reviewer)
            .collect();
        let severity =
            if first.severity == Impact::Critical || alarmed.len() > 1 { Severity::Error } else { Severity::Warning };
        let finding =
            Finding::error(CheckName::Review, format!("review/{:?}", first.severity).to_lowercase(), said(&group[0]));
        Finding {
            severity,
            details: group[1..].iter().map(said).collect(),
            path: Some(first.path.clone()),
            line: Some(first.line),
            ..finding
        }
    };
    groups.iter().map(finding).collect()
}

#[cfg(test)]
mod tests {
    use super::Impact::{Critical, Major, Minor};
    use super::*;

    fn blocks(comments: &[(usize, u32, Impact, &str)]) -> Vec<bool> {
        let comment = |&(reviewer, line, severity, message): &(usize, u32, Impact, &str)| {
            (reviewer, Comment { path: RepoPath::new("a").unwrap(), line, severity, message: message.into() })
        };
        merged(comments.iter().map(comment).collect(), &["x".into(), "y".into()])
            .iter()
            .map(Finding::is_error)
            .collect()
    }

    #[test]
    fn a_critical_comment_blocks_and_so_does_a_major_one_that_two_reviewers_share() {
        assert_eq!(blocks(&[(0, 1, Critical, "a")]), [true]);
        assert_eq!(blocks(&[(0, 1, Major, "Empty carts crash"), (1, 3, Major, "It crashes on an empty list")]), [true]);
        assert_eq!(blocks(&[(0, 1, Major, "Empty carts crash"), (1, 3, Major, "The tax is wrong")]), [false, false]);
        assert_eq!(blocks(&[(0, 1, Major, "a"), (0, 1, Major, "a"), (1, 1, Minor, "a")]), [false]);
    }
}
