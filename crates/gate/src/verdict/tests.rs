//! The invariants of the verdict, on any outcomes of the tree and of the base.

use forge_config::Allowance;
use forge_seam::{Fault, FaultKind, Grant, RepoPath, Verdict};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const CHECKS: [Check; 5] = [
    Check::own(CheckName::Types),
    Check::addition(CheckName::Types),
    Check::own(CheckName::Lint),
    Check::addition(CheckName::Lint),
    Check::own(CheckName::Tests),
];

/// A check, with its outcomes on the tree and on the base.
type Case = (Check, Outcome, Outcome);

/// From few enough values that the tree and the base often share one.
fn findings(check: Check) -> impl Strategy<Value = Vec<Finding>> {
    let finding = move |(file, code, line, hides_others): (u8, u8, u32, bool)| Finding {
        source: Some(format!("line with fault {code}")),
        hides_others,
        ..Finding::error(check.name, format!("E{code}"), "wrong")
            .in_file(RepoPath::new(format!("f{file}")).unwrap())
            .at(line, 1)
    };
    prop::collection::vec((0..2u8, 0..2u8, 1..4u32, prop::bool::weighted(0.2)).prop_map(finding), 0..4)
}

fn outcome(check: Check) -> impl Strategy<Value = Outcome> {
    let broken = |kind| Just(Outcome::NoVerdict(Fault::new("crashed", "").of_kind(kind)));
    prop_oneof![
        8 => Just(Outcome::judged("", Vec::new())),
        5 => findings(check).prop_map(|findings| Outcome::judged("", findings)),
        1 => Just(Outcome::absent("")),
        1 => broken(FaultKind::Environment),
        1 => broken(FaultKind::Sandbox),
    ]
}

fn cases() -> impl Strategy<Value = Vec<Case>> {
    Vec::from(CHECKS.map(|check| (Just(check), outcome(check), outcome(check))))
}

/// Any mix of all that can be allowed.
fn allowances() -> impl Strategy<Value = Allowances> {
    let all = Grant::ALL
        .iter()
        .map(|kind| Allowance::Weakening(*kind, None))
        .chain([Allowance::ExistingFailures, Allowance::NoChange]);
    (prop::sample::subsequence(Vec::from_iter(all), 0..=7), any::<bool>())
        .prop_map(|(given, follow_customs)| Allowances { follow_customs, ..Allowances::of(&given) })
}

fn weighed((check, now, then): &Case, allowed: &Allowances) -> Outcome {
    let evidence = match (question(*check, now, allowed, true), then) {
        (Question::None | Question::Settings, _) => Evidence::NotNeeded,
        (Question::Everything, _) | (Question::ChangedFiles, Outcome::Judged { .. }) => Evidence::Outcome(then.clone()),
        (Question::ChangedFiles, _) => Evidence::Texts(Vec::new()),
    };
    weigh(*check, now.clone(), &evidence, allowed)
}

fn verdict(cases: &[Case], allowed: &Allowances) -> Verdict {
    report(cases.iter().map(|case| CheckResult { check: case.0, outcome: weighed(case, allowed), millis: 0 }).collect())
        .verdict()
}

fn twins(finding: &Finding, among: &Outcome) -> usize {
    among.findings().iter().filter(|other| other.code == finding.code).count()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(14), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn red_outranks_no_verdict_and_that_outranks_green_in_any_order(cases in cases().prop_shuffle(), allowed in allowances()) {
        let any = |status| cases.iter().any(|case| weighed(case, &allowed).status() == status);
        prop_assert_eq!(verdict(&cases, &allowed) == Verdict::Red, any(Status::Failed));
        prop_assert!(verdict(&cases, &allowed) != Verdict::Green || (any(Status::Passed) && !any(Status::NoVerdict)));
    }

    #[test]
    fn nothing_that_is_allowed_makes_a_check_that_could_not_look_pass(cases in cases(), allowed in allowances()) {
        let could_not_look = cases.iter().any(|(_, now, _)| now.status() == Status::NoVerdict);
        prop_assert!(!could_not_look || verdict(&cases, &allowed) != Verdict::Green);
    }

    #[test]
fn excusing_the_errors_of_one_part_does_not_pass_a_part_without_a_verdict(old in findings(CHECKS[4]), allowed in allowances()) {
    let (then, refusal) = (Outcome::judged("", old), Outcome::NoVerdict(Fault::new("", "").of_kind(FaultKind::Sandbox)));
    prop_assert_ne!(weighed(&(CHECKS[4], then.clone().merge(refusal), then), &allowed).status(), Status::Passed);
}

#[test] fn a_crash_is_the_changes_fault_just_if_the_base_had_none(then in outcome(CHECKS[4]), allowed in allowances()) {
        let expected = if matches!(then, Outcome::Judged { .. }) { Status::Failed } else { Status::NoVerdict };
        let [crash, refusal] = [FaultKind::Environment, FaultKind::Sandbox].map(|kind| {
            weighed(&(CHECKS[4], Outcome::NoVerdict(Fault::new("", "").of_kind(kind)), then.clone()), &allowed).status()
        });
        prop_assert_eq!((crash, refusal), (expected, Status::NoVerdict));
    }

    #[test]
    fn green_is_what_the_projects_own_checks_say(cases in cases(), allowed in allowances()) {
        let own = || cases.iter().filter(|(check, ..)| check.origin == Origin::Project);
        let is_excused = |now: &Outcome, then: &Outcome, error: &Finding| {
            allowed.existing_failures() && !error.hides_others && twins(error, now) <= twins(error, then)
        };
        if verdict(&cases, &allowed) == Verdict::Green {
            prop_assert!(own().any(|(_, now, _)| now.status() != Status::Absent));
            prop_assert!(own().all(|(_, now, then)| now.findings().iter().all(|error| is_excused(now, then, error))));
        }
    }

    #[test]
    fn an_addition_passes_what_the_base_had_and_fails_what_is_new(old in findings(CHECKS[1]), line in 1..4u32, allowed in allowances()) {
        let status = |now: Vec<Finding>| weighed(&(CHECKS[1], Outcome::judged("", now), Outcome::judged("", old.clone())), &allowed).status();
        let new = Finding::error(CheckName::Types, "other", "wrong").in_file(RepoPath::new("f0").unwrap()).at(line, 1);
        prop_assert_eq!(status(old.iter().rev().cloned().collect()), Status::Passed);
        prop_assert_eq!(status(old.iter().cloned().chain([new]).collect()), Status::Failed);
    }

    #[test]
    fn moving_lines_changes_no_verdict(cases in cases(), allowed in allowances(), by in 1..9u32) {
        let mut moved = cases.clone();
        let findings = moved.iter_mut().filter_map(|(_, now, _)| now.findings_mut()).flatten();
        findings.for_each(|finding| finding.line = finding.line.map(|line| line + by));
        prop_assert_eq!(verdict(&moved, &allowed), verdict(&cases, &allowed));
    }
}
