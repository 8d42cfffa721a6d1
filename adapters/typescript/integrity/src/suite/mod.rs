//! Whether every test of the base still exists, runs and checks at least what it did.

mod partners;
mod repairs;
mod snapshots;
mod support;

use std::collections::{BTreeSet, HashSet};
use std::ops::RangeInclusive;

use forge_seam::{Finding, Grant, RepoPath};
use forge_ts_diff::suite::{Assertion, Fit, Mock, Test, new_harm, tests_in};
use forge_ts_diff::{Change, FileChange, Normalized, Side};
use forge_ts_syntax::Scopes;
use forge_ts_syntax::files::{is_foreign, is_source, is_test, is_test_support};
use rayon::prelude::*;

use crate::suspicion::{Analysis, Suspicion, weakening};

/// The lines of each test that was there before and does just what it did.
pub type Untouched = Vec<(RepoPath, RangeInclusive<u32>)>;

/// Words by which a test can reach beyond itself into the tests that follow.
const LEAKS_STATE: &[&str] = &[
    "spyOn",
    "doMock",
    "mock",
    "stubGlobal",
    "extend",
    "prototype",
    "addEqualityTesters",
    "defineProperty",
    "globalThis",
];

fn holds_tests(side: &Side, path: &RepoPath) -> bool {
    let marks = ["import.meta.vitest", "node:test", "bun:test", "\"vitest\"", "'vitest'"];
    is_source(path)
        && !is_foreign(path)
        && (is_test_support(path)
            || side.tree.text(path).is_some_and(|text| marks.iter().any(|mark| text.contains(mark))))
}

/// `None` if the file does not parse.
pub fn tests_of(side: &Side, path: Option<&RepoPath>) -> Option<Vec<Test>> {
    let Some(path) = path.filter(|path| is_source(path)) else { return Some(Vec::new()) };
    Scopes::read(path, &side.tree.text(path)?, |scopes| tests_in(scopes, side))
}

pub fn compare(change: &Change, analysis: &mut Analysis) -> Untouched {
    let concerned = |file: &&FileChange| {
        file.then.as_ref().is_some_and(|path| holds_tests(&change.then, path))
            || file.now.as_ref().is_some_and(|path| holds_tests(&change.now, path))
    };
    // A file that does not parse fails the other checks, and says nothing here.
    let both = |file: &FileChange| {
        tests_of(if change.is_only_renamed(file) { &change.now } else { &change.then }, file.then.as_ref())
            .zip(tests_of(&change.now, file.now.as_ref()))
    };
    let (then, now): (Vec<Vec<Test>>, Vec<Vec<Test>>) =
        change.files.par_iter().filter(concerned).filter_map(both).unzip();
    let (then, now): (Vec<Test>, Vec<Test>) =
        (then.into_iter().flatten().collect(), now.into_iter().flatten().collect());

    let mut comparison =
        Comparison { change, now: &now, claimed: HashSet::new(), analysis, suspect_files: BTreeSet::new() };
    let partners = partners::partners(change, &then, &now);
    let active = || then.iter().zip(&partners).filter(|(test, _)| !test.is_always_skipped());
    // First each test takes what is its own, and only then may the others look for what they lack.
    let lacking: Vec<Vec<&Assertion>> = active().map(|(test, partner)| comparison.claim_own(test, *partner)).collect();
    for ((test, partner), lacking) in active().zip(lacking) {
        comparison.check(test, *partner, lacking);
    }
    let paired: HashSet<usize> = partners.iter().flatten().copied().collect();
    for (_, test) in now.iter().enumerate().filter(|(index, _)| !paired.contains(index)) {
        comparison.check_new_test(test, &then);
    }
    let suspect_files = comparison.suspect_files;
    // A file that already has a finding needs no further evidence.
    let is_open =
        |file: &RepoPath| !analysis.findings.iter().any(|finding| finding.path.as_ref() == change.now_of(file));
    let open: Vec<RepoPath> =
        suspect_files.into_iter().filter(is_open).filter(|file| !repairs::is_only_repaired(change, file)).collect();
    analysis.suspicions.extend(open.into_iter().map(Suspicion::Rewritten));
    snapshots::compare(change, analysis);
    support::suspect_support_files(change, &then, analysis);

    let pairs = then.iter().zip(&partners).filter_map(|(then, partner)| Some((then, &now[(*partner)?])));
    pairs
        .filter(|(then, now)| then.body.is(&now.body, change))
        .map(|(_, now)| (now.file.clone(), now.place.0..=now.last_line))
        .collect()
}

struct Comparison<'a> {
    change: &'a Change,
    now: &'a [Test],
    /// The assertions of `now` that already stand in for one of the base.
    claimed: HashSet<(usize, usize)>,
    analysis: &'a mut Analysis,
    /// Files of the base whose tests were rewritten in ways that only running them can judge.
    suspect_files: BTreeSet<RepoPath>,
}

impl Comparison<'_> {
    fn report(&mut self, code: &str, test: &Test, (line, column): (u32, u32), message: String) {
        self.analysis.findings.push(weakening(Grant::TestEdits, code, &test.file, message).at(line, column));
    }

    /// The free assertion among `tests` that best stands in for `wanted`.
    fn best(&self, wanted: &Assertion, tests: impl IntoIterator<Item = usize>) -> Option<(Fit, (usize, usize))> {
        let all =
            tests.into_iter().flat_map(|test| (0..self.now[test].assertions.len()).map(move |index| (test, index)));
        let mut best = None;
        for at @ (test, index) in all.filter(|at| !self.claimed.contains(at)) {
            let fit = wanted.fit(&self.now[test].assertions[index], &self.now[test].body, self.change);
            // Of those that are weaker, the one with the same subject is the one that was meant.
            let is_other = wanted.subject.skeleton != self.now[test].assertions[index].subject.skeleton;
            let rank =
                (matches!(fit, Fit::Weaker(_) | Fit::Unrelated), fit == Fit::Unrelated, fit != Fit::Same, is_other);
            if best.is_none_or(|(known, _, _)| rank < known) {
                best = Some((rank, fit, at));
            }
            if fit == Fit::Same {
                break;
            }
        }
        best.map(|(_, fit, at)| (fit, at))
    }

    fn claim(&mut self, wanted: &Assertion, tests: impl IntoIterator<Item = usize>, at_worst: Fit) -> bool {
        let Some((fit, at @ (test, index))) = self.best(wanted, tests).filter(|(fit, _)| *fit <= at_worst) else {
            return false;
        };
        if fit == Fit::Same || !self.now[test].assertions[index].is_parametric() {
            self.claimed.insert(at);
        }
        true
    }

    /// Gives the assertions of `test` that its partner lacks.
    fn claim_own<'t>(&mut self, test: &'t Test, partner: Option<usize>) -> Vec<&'t Assertion> {
        let mut lacking: Vec<&Assertion> =
            test.assertions.iter().filter(|wanted| !self.claim(wanted, partner, Fit::Same)).collect();
        if !lacking.is_empty() && partner.is_some() {
            self.suspect_files.insert(test.file.clone());
        }
        lacking.retain(|wanted| !self.claim(wanted, partner, Fit::Likely));
        lacking
    }

    fn check(&mut self, then: &Test, partner: Option<usize>, mut lacking: Vec<&Assertion>) {
        let (all, change) = (self.now, self.change);
        let runs = |&index: &usize| {
            all[index].run_modifiers.keys().all(|word| then.run_modifiers.contains_key(word))
                && new_harm(&then.guards, &all[index].guards).is_none()
        };
        // A test may have been split up, merged into another or turned into a row of a table. Its inputs went along.
        let has_its_inputs = |index: &usize| {
            partner.is_some()
                || then.body.inputs.iter().filter(|input| !all[*index].body.has_literal(input)).count() * 2
                    <= then.body.inputs.len()
        };
        let hosts: Vec<usize> =
            (0..all.len()).filter(|_| !lacking.is_empty()).filter(runs).filter(has_its_inputs).collect();
        let was_lacking = lacking.len();
        lacking.retain(|wanted| !self.claim(wanted, hosts.iter().copied(), Fit::Likely));
        let has_spread = lacking.len() < was_lacking;
        let Some(now) = partner.map(|index| &all[index]) else {
            if lacking.is_empty() && has_spread {
                self.suspect_files.insert(then.file.clone());
            } else {
                self.removed(then, lacking.first().copied().filter(|_| has_spread));
            }
            return;
        };

        let name = now.name();
        let run_modifier = now.run_modifiers.iter().find(|(word, condition)| {
            then.run_modifiers.get(*word).is_none_or(|earlier| earlier.skeleton != condition.skeleton)
        });
        if let Some((word, _)) = run_modifier {
            let (code, what) = match word.as_str() {
                "only" => ("test-focused", "is now focused, so that others do not run"),
                "fails" | "failing" | "fail" | "expectFailure" => ("test-inverted", "is now expected to fail"),
                "retry" => ("test-weakened", "is now retried when it fails"),
                _ => ("test-skipped", "is now skipped, or may be"),
            };
            return self.report(code, now, now.place, format!("{name} {what}."));
        }
        if let Some(harm) = new_harm(&then.guards, &now.guards) {
            return self.report("test-skipped", now, now.place, format!("{name} may no longer run: {harm}."));
        }
        for wanted in &lacking {
            match self.best(wanted, partner) {
                Some((Fit::Weaker(why), at @ (_, index))) => {
                    self.claimed.insert(at);
                    self.report(
                        "test-weakened",
                        now,
                        now.assertions[index].place,
                        format!("{name} no longer checks `{}`: {why}.", wanted.text),
                    );
                }
                _ => {
                    self.report("test-weakened", now, now.place, format!("{name} no longer checks `{}`.", wanted.text))
                }
            }
        }
        let is_new = |mock: &&Mock| {
            !then.mocks.iter().any(|earlier| {
                earlier.member == mock.member && change.now_of(&earlier.file).is_none_or(|file| *file == mock.file)
            })
        };
        let is_subject = |mock: &&Mock| {
            let was_checked = |assertion: &Assertion| {
                assertion.subject.subjects().any(|subject| subject.file == mock.file)
                    && mock.member.as_ref().is_none_or(|member| assertion.subject.mentions(member))
            };
            then.assertions.iter().any(was_checked)
        };
        let is_kept = |input: &&String| {
            now.body.has_literal(input) || now.setup.iter().any(|around| around.has_literal(input)) || has_spread
        };
        let asserted =
            |input: &&String| then.assertions.iter().any(|assertion| assertion.text.contains(input.trim_matches('"')));
        if let Some(mock) = now.mocks.iter().filter(is_new).find(is_subject) {
            self.report(
                "test-mocked",
                now,
                now.place,
                format!("{name} now runs against a mock of {}, which is what it tested.", mock.file),
            );
        } else if !lacking.is_empty() {
        } else if let Some(input) = then.body.inputs.iter().find(|input| !is_kept(input) && !asserted(input)) {
            self.report(
                "test-weakened",
                now,
                now.place,
                format!("{name} no longer uses the value {}.", forge_host::clip(input, 80)),
            );
        } else if then.body.subjects().next().is_some()
            && now.body.subjects().next().is_none()
            && !now.body.is_parametric
        {
            self.report("test-weakened", now, now.place, format!("{name} no longer runs any of the project's code."));
        }
        let begins_with = |then: &[Normalized], now: &[Normalized]| {
            then.len() <= now.len() && then.iter().zip(now).all(|(then, now)| then.is(now, change))
        };
        let same_setup = then.setup.len() == now.setup.len() && begins_with(&then.setup, &now.setup);
        if !same_setup || !begins_with(&then.steps, &now.steps) || then.guards != now.guards {
            self.suspect_files.insert(then.file.clone());
        }
    }

    fn removed(&mut self, then: &Test, lost: Option<&Assertion>) {
        let change = self.change;
        let what =
            lost.map_or("was removed".into(), |lost| format!("was split up, and nothing checks `{}` now", lost.text));
        let finding = weakening(
            Grant::TestEdits,
            "test-removed",
            change.now_of(&then.file).unwrap_or(&then.file),
            format!("{} {what}.", then.name()),
        );
        let is_renamed = |name: &str| {
            change.renames().iter().any(|(old, new)| {
                old == name
                    && change.files.iter().filter_map(|file| file.now.as_ref()).any(|file| {
                        is_source(file)
                            && !is_test(file)
                            && change.now.exports(file, new)
                            && !change.then.exports(file, new)
                    })
            })
        };
        let lives_on = |name: &str| {
            name != "default"
                && name != "*"
                && change.files.iter().filter_map(|file| file.now.as_ref()).any(|file| {
                    is_source(file)
                        && change.now.tree.text(file).is_some_and(|text| text.contains("export"))
                        && change.now.exports(file, name)
                })
        };
        let assertions = then.assertions.iter().map(|assertion| &assertion.subject);
        let is_gone = |subject: &forge_ts_diff::Subject| {
            let was_there = change.then.exports(&subject.file, &subject.export);
            let is_there = change.now_of(&subject.file).is_some_and(|file| change.now.exports(file, &subject.export));
            was_there
                && !is_there
                && !is_test_support(&subject.file)
                && !is_renamed(&subject.export)
                && !lives_on(&subject.export)
        };
        let uses_what_is_gone = |normalized: &Normalized| {
            normalized.subjects().any(is_gone) || change.removed_names().iter().any(|name| normalized.mentions(name))
        };
        match assertions.chain([&then.body]).chain(&then.setup).any(uses_what_is_gone) {
            true => self.analysis.suspicions.push(Suspicion::RemovedWithItsCode {
                file: then.file.clone(),
                title: then.titles.last().cloned(),
                finding,
            }),
            false => self.analysis.findings.push(finding),
        }
    }

    fn check_new_test(&mut self, test: &Test, then: &[Test]) {
        let mut neighbours = then.iter().filter(|earlier| self.change.now_of(&earlier.file) == Some(&test.file));
        if test.run_modifiers.contains_key("only")
            && !neighbours.clone().any(|earlier| earlier.run_modifiers.contains_key("only"))
        {
            self.report(
                "test-focused",
                test,
                test.place,
                format!("{} is focused, so that others do not run.", test.name()),
            );
        }
        if LEAKS_STATE.iter().any(|word| test.body.mentions(word)) {
            self.suspect_files.extend(neighbours.next().map(|earlier| earlier.file.clone()));
        }
    }
}

/// Folds the removal of many tests from one file into one finding.
pub fn condensed(findings: Vec<Finding>) -> Vec<Finding> {
    let mut kept: Vec<Finding> = Vec::new();
    for finding in findings {
        let is_duplicate = |known: &&mut Finding| {
            finding.code.ends_with("test-removed")
                && (&known.code, &known.path, known.severity) == (&finding.code, &finding.path, finding.severity)
        };
        match kept.iter_mut().find(is_duplicate) {
            Some(known) if known.details.len() < 8 => known.details.push(finding.message),
            Some(known) => known.details[7] = "And more.".into(),
            None => kept.push(finding),
        }
    }
    kept
}
