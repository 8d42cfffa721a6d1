//! What a person reads at the end of a gate and of a run.

use forge_agent::{Ending, Summary};
use forge_gate::GateResult;
use forge_host::plain;
use forge_seam::{Check, CheckName, CheckResult, Fault, Finding, Grant, Outcome, RepoPath, Report};
use forge_workflows::Exit;

use super::{Surface, closing, own_name, summary};

fn red() -> Report {
    let error = |check, code, message| Finding::error(check, code, message).in_file(RepoPath::new("cart.src").unwrap());
    let mistyped = Finding {
        source: Some("total = price + label".into()),
        ..error(CheckName::Types, "E1", "Not a number.").at(3, 17)
    };
    let weakened =
        Finding { grant: Some(Grant::TestEdits), ..error(CheckName::Integrity, "test-lost", "A test is gone.") };
    let checks = [
        (Check::own(CheckName::Types), Outcome::judged("2 files", vec![mistyped])),
        (Check::own(CheckName::Lint), Outcome::judged("2 files", Vec::new())),
        (Check::addition(CheckName::Integrity), Outcome::judged("1 change", vec![weakened])),
        (Check::own(CheckName::Tests), Outcome::NoVerdict(Fault::new("the runner crashed", "Look at its log."))),
        (Check::own(CheckName::Format), Outcome::absent("no formatter")),
    ];
    Report { checks: checks.map(|(check, outcome)| CheckResult { check, outcome, millis: 1200 }).into() }
}

#[test]
fn a_red_gate_shows_the_findings_the_checks_and_what_to_allow() {
    let result = GateResult { report: red(), fault: None, base: None, root: "".into(), manifest: "" };
    insta::assert_snapshot!(plain(&summary::gate(&result)));
}

#[test]
fn each_ending_of_a_run_says_what_to_do_next() {
    let (reason, fault) = (|| "the test is wrong".to_owned(), || Fault::new("it is down", "Start it."));
    let endings = [
        Ending::Green,
        Ending::NoChange,
        Ending::Stuck { reason: reason() },
        Ending::Blocked { reason: reason() },
        Ending::NoVerdict(fault()),
        Ending::ModelFailed(fault()),
        Ending::Interrupted,
    ];
    let text = |ending: Ending| {
        let needs = Vec::from_iter(matches!(ending, Ending::Blocked { .. }).then(|| "test-edits:a b".into()));
        let (session, report, note, files, usage) = Default::default();
        let summary = Summary {
            ending,
            session,
            report,
            needs,
            note,
            files,
            usage,
            turns: 2,
            usage_is_estimated: false,
            millis: 3000,
            model_millis: 2000,
            gate_millis: 900,
        };
        plain(&closing(&summary, Exit::of_run(&summary, false), Surface::Run("resume"))).replace(&own_name(), "forge")
    };
    insta::assert_snapshot!(endings.map(text).join("\n---"));
}
