//! From the rules' matches to findings.

use std::sync::Arc;

use forge_seam::{CheckName, Finding, Grant, Level, RepoPath, Severity, Tree};
use rayon::prelude::*;
use tracing::instrument;

use crate::cross_file::CrossFile;
use crate::rule_set::RuleSet;
use crate::selection::{Active, Hit};

/// The fast path leaves out the rules that need the rest of the project.
#[instrument(name = "match_rules", level = "debug", skip_all, fields(files = files.len()))]
pub fn findings_in(rule_set: &RuleSet, tree: &Arc<Tree>, files: &[RepoPath], is_quick: bool) -> Vec<Finding> {
    let cross_file = CrossFile::new(rule_set, tree);
    let in_file = |path: &RepoPath| {
        let (selection, hits) = (rule_set.selection(path), rule_set.hits(tree, path));
        let holds = |hit: &&Hit| {
            let rule = selection.rules[hit.rule].rule();
            let has_one = |globs: &super::pattern::Globs| {
                tree.paths()
                    .filter_map(|other| RepoPath::new(other.within(&selection.dir)?))
                    .any(|other| globs.contain(&other))
            };
            let is_excluded = (is_quick && rule.is_cross_file()) || rule.missing.as_ref().is_some_and(has_one);
            !is_excluded && rule.builtin.is_none_or(|builtin| cross_file.confirms(builtin, path, hit))
        };
        hits.iter()
            .filter(holds)
            .map(|hit| finding(&selection.rules[hit.rule], path, hit.place, &hit.subject))
            .collect::<Vec<_>>()
    };
    files.par_iter().flat_map_iter(in_file).collect()
}

pub fn finding(active: &Active, path: &RepoPath, (line, column): (u32, u32), subject: &str) -> Finding {
    const LONGEST_SUBJECT: usize = 80;
    let message =
        active.rule().message.trim().replace("{subject}", &subject[..subject.floor_char_boundary(LONGEST_SUBJECT)]);
    Finding {
        severity: if active.level == Level::Warn { Severity::Warning } else { Severity::Error },
        grant: Some(active.rule().allow.unwrap_or(Grant::Rules)),
        ..Finding::error(CheckName::Rules, active.code(), message).in_file(path.clone()).at(line, column)
    }
}
