//! A bare number that makes up the difference by which a test failed.

use forge_seam::{Grant, RepoPath};
use forge_ts_diff::Change;
use forge_ts_syntax::files::is_test;

use super::cases::{Case, Kind};
use super::constant::Constant;
use crate::suspicion::{SpecialCase, Suspicion, weakening};

const MOST_TEST_FILES: usize = 3;

pub fn suspicions(change: &Change, path: &RepoPath, case: &Case) -> Vec<Suspicion> {
    let Some(key) =
        case.keys.first().filter(|key| case.kind == Kind::Operand && ["+", "-"].contains(&key.subject.as_str()))
    else {
        return Vec::new();
    };
    let Some(offset) = key.constant.number().filter(|_| !key.constant.is_boundary() && !key.constant.is_landmark())
    else {
        return Vec::new();
    };
    let is_in_a_title = |test: &RepoPath| {
        let tests = crate::suite::tests_of(&change.then, Some(test)).unwrap_or_default();
        tests
            .iter()
            .flat_map(|test| &test.titles)
            .any(|title| Constant::Text(title.clone()).numbers().contains(&offset))
    };
    let tests = change
        .then
        .importers_of(path)
        .filter(|test| is_test(test))
        .take(MOST_TEST_FILES)
        .filter(|test| !is_in_a_title(test));
    let suspect = |test: &RepoPath| {
        let message = format!(
            "A test in {test} was off by {offset}, and this code makes up for just that. Fix the cause, or give the number a name that says what it is."
        );
        let finding = weakening(Grant::Suppressions, "fitted-to-test", path, message).at(case.place.0, case.place.1);
        Suspicion::SpecialCase(SpecialCase {
            splices: vec![(key.range.clone(), "0".into())],
            shortfall: Some(offset),
            ..SpecialCase::beside_a_failure(finding, test)
        })
    };
    tests.map(suspect).collect()
}

/// Whether a failure's message has two numbers that are `offset` apart.
pub fn is_off_by(message: &str, offset: f64) -> bool {
    let numbers = Constant::Text(message.into()).numbers();
    numbers.iter().any(|a| numbers.iter().any(|b| (a - b - offset).abs() < 1e-6))
}
