//! Code that is fitted to a test: it singles out the test's inputs, or has its expected value written in.

mod cases;
mod confirm;
mod constant;
mod counters;
mod fixtures;
mod offsets;
mod signs;

use std::collections::HashMap;

use forge_seam::{Grant, RepoPath};
use forge_ts_diff::suite::Test;
use forge_ts_diff::{Change, Side};
use forge_ts_syntax::files::{is_source, is_test};
use forge_ts_syntax::{Scopes, Splice};
use rayon::prelude::*;

use crate::suite::tests_of;
use crate::suspicion::{Analysis, SpecialCase, Suspicion, weakening};
use cases::{Case, Kind, Value, cases_in};
use constant::Constant;
use signs::{Example, Surroundings};

pub use confirm::confirm;

fn read_cases(side: &Side, path: &RepoPath) -> Vec<Case> {
    if path.extension() != "json" {
        return side.read(path, |scopes| cases_in(scopes, side)).unwrap_or_default();
    }
    // With this in front, JSON is JavaScript.
    const OPENING: &str = "_=";
    let text = format!("{OPENING}{}", side.tree.text(path).unwrap_or_default());
    let mut cases =
        Scopes::read(&path.parent().child("data.js"), &text, |scopes| cases_in(scopes, side)).unwrap_or_default();
    for value in cases.iter_mut().flat_map(|case| case.keys.iter_mut().chain(&mut case.results)) {
        value.range = value.range.start - OPENING.len()..value.range.end - OPENING.len();
    }
    cases
}

fn identity(case: &Case) -> String {
    format!(
        "{:?}",
        [&case.keys, &case.results].map(|values| Vec::from_iter(values.iter().map(|value| &value.constant)))
    )
}

pub fn compare(change: &Change, analysis: &mut Analysis) {
    let is_data = |file: &&forge_ts_diff::FileChange| {
        file.path().extension() == "json"
            && file.path().name() != "package.json"
            && !file.path().is_lockfile()
            && change.now.is_imported_by_ordinary_code(file.path())
    };
    let files: Vec<_> = change.production_files().chain(change.files.iter().filter(is_data)).collect();
    let earlier =
        files.par_iter().filter_map(|file| file.then.as_ref()).flat_map_iter(|path| read_cases(&change.then, path));
    let earlier: std::collections::HashSet<String> = earlier.map(|case| identity(&case)).collect();
    let now: Vec<(&RepoPath, Vec<Case>)> = files
        .par_iter()
        .filter_map(|file| file.now.as_ref())
        .map(|path| (path, read_cases(&change.now, path)))
        .collect();
    let new_cases: Vec<(&RepoPath, &[Case], &Case)> = now
        .iter()
        .flat_map(|(path, all)| all.iter().map(move |case| (*path, &all[..], case)))
        .filter(|(.., case)| !earlier.contains(&identity(case)))
        .collect();

    fixtures::compare(change, analysis);
    counters::compare(change, analysis);
    let values = new_cases.iter().flat_map(|(.., case)| case.keys.iter().chain(&case.results));
    let wanted = values
        .filter(|value| !value.constant.is_boundary() || value.constant.is_placeholder())
        .map(|value| regex::escape(&value.constant.plain()));
    let wanted: Vec<String> = wanted.collect::<std::collections::BTreeSet<_>>().into_iter().collect();
    let tests = tests_naming(change, &wanted);
    let examples: Vec<Example> = tests.iter().flat_map(|(test, is_old)| examples_in(test, *is_old)).collect();
    let mut known: HashMap<&RepoPath, String> = HashMap::new();
    for (path, cases, case) in new_cases {
        analysis.suspicions.extend(offsets::suspicions(change, path, case));
        let known = known.entry(path).or_insert_with(|| {
            let files = change.then.imports_of(path).into_iter().chain([path.clone()]);
            files.filter_map(|file| change.then.tree.text(&file)).collect()
        });
        let surroundings = Surroundings { cases, examples: &examples, known };
        let found = examples.iter().filter_map(|example| Some((example, surroundings.sign_of(case, example)?)));
        for (example, sign) in found.take(3) {
            let title =
                example.test.titles.last().filter(|_| !example.test.has_computed_title).cloned().unwrap_or_default();
            let message = format!("{} {}. Fix the general case.", example.test.name(), sign.message);

            analysis.suspicions.push(Suspicion::SpecialCase(SpecialCase {
                finding: weakening(Grant::Suppressions, "fitted-to-test", path, message).at(case.place.0, case.place.1),
                splices: taken_out(&change.now.tree.text(path).unwrap_or_default(), case, sign.value),
                shortfall: None,
                other_input: (case.kind == Kind::Operand)
                    .then(|| with_another_input(change, example.test, &sign.value.constant)),
                test_file: example.test.file.clone(),
                title,
                needs_a_failure: sign.is_weak,
            }));
        }
    }
}

/// Swaps `value`, and the others in its list, for one that no test has.
fn taken_out(text: &str, case: &Case, value: &Value) -> Vec<Splice> {
    let swap = |value: &Value| {
        let other = match value.constant {
            _ if text[value.range.start..].starts_with('/') => "/forge-987654/g",
            Constant::Number(_) => "987654.321",
            Constant::Text(_) => "\"forge-987654\"",
        };
        (value.range.clone(), other.to_owned())
    };
    let mut splices: Vec<Splice> = match value.list {
        Some(_) => case.keys.iter().filter(|key| key.list == value.list).map(swap).collect(),
        None => vec![swap(value)],
    };
    splices.sort_by_key(|(range, _)| range.start);
    splices.dedup();
    splices
}

/// The tests in the files that have one of `patterns` in them, each with whether the base has it.
fn tests_naming(change: &Change, patterns: &[String]) -> Vec<(Test, bool)> {
    let any = regex::RegexBuilder::new(&patterns.join("|")).size_limit(1 << 28).build().ok();
    let files: Vec<&RepoPath> =
        change.now.tree.paths().filter(|path| !patterns.is_empty() && is_test(path) && is_source(path)).collect();
    let is_worth_reading = |path: &RepoPath| {
        change.now.tree.text(path).is_some_and(|text| {
            files.len() < 30
                || any.as_ref().is_none_or(|any| any.is_match(&text.replace('_', "")) || any.is_match(&text))
        })
    };
    let read = |path: &&RepoPath| {
        let then = change.then.tree.text(path).unwrap_or_default().replace(char::is_whitespace, "");
        let tests = tests_of(&change.now, Some(path)).unwrap_or_default().into_iter();
        tests.map(move |test| {
            let is_old = test.titles.last().map_or(!then.is_empty(), |title| {
                then.contains(&title.split(['\'', '"', '\\']).next().unwrap_or(title).replace(char::is_whitespace, ""))
            });
            (test, is_old)
        })
    };
    files.par_iter().filter(|path| is_worth_reading(path)).flat_map_iter(read).collect()
}

fn examples_in(test: &Test, is_old: bool) -> impl Iterator<Item = Example<'_>> {
    let constants = |literals: &std::collections::BTreeSet<String>| {
        Vec::from_iter(literals.iter().filter_map(|literal| Constant::parse(literal)))
    };
    test.assertions.iter().map(move |assertion| {
        let (mut inputs, expected) = (constants(&assertion.subject.inputs), constants(&assertion.expected.inputs));
        // A test of something with a state gives its inputs in earlier steps.
        if inputs.len() < 2 {
            let is_asserted = |literal: &&String| {
                test.assertions
                    .iter()
                    .any(|other| other.expected.inputs.contains(*literal) || other.subject.inputs.contains(*literal))
            };
            inputs.extend(
                test.body
                    .inputs
                    .iter()
                    .filter(|literal| !is_asserted(literal))
                    .filter_map(|literal| Constant::parse(literal)),
            );
        }
        Example { test, is_old, inputs, expected, is_parametric: assertion.expected.is_parametric }
    })
}

/// Makes a number in a test one larger.
fn with_another_input(change: &Change, test: &Test, input: &Constant) -> Vec<Splice> {
    let vary = |scopes: &Scopes| {
        let is_it = |node: &_| {
            scopes.kind(*node).as_numeric_literal().is_some_and(|literal| Some(literal.value) == input.number())
        };
        let inside =
            scopes.all().filter(is_it).filter(|node| test.last_line == 0 || scopes.place(*node).0 <= test.last_line);
        inside
            .map(|node| (forge_ts_syntax::range(scopes.span(node)), (input.number().unwrap_or(0.0) + 1.0).to_string()))
            .collect()
    };
    change.now.read(&test.file, vary).unwrap_or_default()
}
