//! The gate on a fake stack: the base, the order of the checks, reuse and fixes.

use std::sync::{Arc, Mutex};

use forge_config::CheckOptions;
use forge_fakes::FakeRepo;
use forge_gate::{Author, Base, Gate, GateRequest, feedback, needed_allowances};
use forge_seam::{CheckName, Excuse, Report, Verdict};

/// With the files as they are now for its base.
async fn open(fake: &FakeRepo, allow: &[&str], author: Author) -> Gate {
    let (repo, project) = fake.open();
    let options =
        CheckOptions { allow: allow.iter().map(|text| text.parse().unwrap()).collect(), ..CheckOptions::default() };
    let base = Base::Snapshot(project.workspace.scan().await.unwrap(), Default::default());
    Gate::open(&repo, project, GateRequest { options, base, author, ..GateRequest::default() }).await.unwrap()
}

fn errors(report: Report) -> Vec<String> {
    report.errors().iter().map(|error| format!("{} {}", error.code, error.place().unwrap_or_default())).collect()
}

#[tokio::test]
async fn the_projects_checks_must_pass_outright_and_an_addition_judges_only_what_is_new() {
    let repo = FakeRepo::green();
    let gate = open(repo.write("old.src", "mistyped old\nloose old\n"), &[], Author::Person).await;
    repo.write("old.src", "loose new\nmistyped old\nloose old\n").write("cart.test", "");
    let report = gate.full().await.unwrap();
    insta::assert_snapshot!(feedback::for_an_agent(&report));
    assert_eq!(needed_allowances(report.findings()), ["test-edits:cart.test"]);
    assert_eq!(errors(report), ["mistyped old.src:2:1", "loose old.src:1:1", "test-lost cart.test"]);
}

#[tokio::test]
async fn existing_failures_excuses_the_old_error_and_not_the_new_one() {
    let repo = FakeRepo::green();
    let gate = open(repo.write("old.src", "mistyped old\n"), &["existing-failures"], Author::Person).await;
    repo.write("old.src", "\nmistyped old\n");
    let (_, report) = gate.check().await.unwrap();
    assert_eq!((report.verdict(), report.findings().next().unwrap().excuse), (Verdict::Green, Some(Excuse::Existing)));
    repo.write("new.src", "mistyped new\n");
    assert_eq!(errors(gate.check().await.unwrap().1), ["mistyped new.src:1:1"]);
}

#[tokio::test]
async fn a_crash_is_the_changes_fault_only_if_the_base_had_none() {
    let repo = FakeRepo::green();
    let gate = open(&repo, &[], Author::Person).await;
    repo.write("new.src", "crash\n");
    assert_eq!(errors(gate.full().await.unwrap()), ["broken-check "]);
    let gate = open(&repo, &[], Author::Person).await;
    repo.write("more.src", "fine\n");
    assert_eq!(gate.full().await.unwrap().verdict(), Verdict::NoVerdict);
}

#[tokio::test]
async fn red_comes_before_the_tests_run_and_a_green_is_reused_only_for_the_same_tree() {
    let (repo, test_runs) = (FakeRepo::green(), Arc::new(Mutex::new(0)));
    let (gate, counter) = (open(&repo, &[], Author::Person).await, test_runs.clone());
    repo.before_each_check(move |check, job| {
        *counter.lock().unwrap() += usize::from(check.name == CheckName::Tests && job.reach.is_whole())
    });
    for (text, verdict, runs) in [
        ("mistyped 42", Verdict::Red, 0),
        ("sum 42", Verdict::Green, 1),
        ("sum 42", Verdict::Green, 1),
        ("sum 41", Verdict::Red, 2),
    ] {
        repo.write("cart.src", text);
        assert_eq!((gate.check().await.unwrap().1.verdict(), *test_runs.lock().unwrap()), (verdict, runs), "{text}");
    }
}

#[tokio::test]
async fn a_file_that_changes_under_a_green_is_judged_again() {
    let repo = FakeRepo::green();
    let (gate, mut editor) = (open(&repo, &[], Author::Person).await, Some(repo.clone()));
    repo.before_each_check(move |_, _| editor.take().iter().for_each(|repo| _ = repo.write("cart.src", "total 7\n")));
    assert_eq!(errors(gate.full().await.unwrap()), ["test-failed cart.test:1:1"]);
}

#[tokio::test]
async fn settings_lower_a_persons_weakening_and_only_a_task_allows_a_models() {
    let model = |task: &str| Author::Model { task: task.into() };
    for (author, verdict) in [
        (Author::Person, Verdict::Green),
        (model("Make cart.test pass."), Verdict::Red),
        (model("Update cart.test."), Verdict::Green),
    ] {
        let repo = FakeRepo::green();
        let gate = open(repo.write("forge.toml", "integrity.warn = ['test-edits']"), &[], author).await;
        repo.write("cart.test", "");
        assert_eq!(gate.full().await.unwrap().verdict(), verdict);
    }
}

#[tokio::test]
async fn a_change_cannot_loosen_the_settings_that_judge_it() {
    let fake = FakeRepo::green();
    let base = Base::Snapshot(fake.open().1.workspace.scan().await.unwrap(), Default::default());
    let (repo, project) =
        fake.write("forge.toml", "integrity.warn = ['test-edits', 'config']").write("cart.test", "").open();
    let gate = Gate::open(&repo, project, GateRequest { base, ..GateRequest::default() }).await.unwrap();
    assert_eq!(needed_allowances(gate.full().await.unwrap().findings()), ["config:forge.toml", "test-edits:cart.test"]);
}

#[tokio::test]
async fn settings_behind_a_link_that_leaves_the_repo_stay_in_force() {
    let repo = FakeRepo::green();
    std::os::unix::fs::symlink("../shared.toml", repo.root().join("forge.toml")).unwrap();
    let gate = open(repo.write("../shared.toml", "integrity.warn = ['test-edits']"), &[], Author::Person).await;
    repo.write("cart.test", "");
    assert_eq!(gate.full().await.unwrap().verdict(), Verdict::Green);
}

#[tokio::test]
async fn only_changed_files_are_fixed_and_a_fix_that_breaks_a_test_is_taken_back() {
    let repo = FakeRepo::green();
    let gate = open(repo.write("old.src", "untidy"), &[], Author::Person).await;
    repo.write("new.src", "untidy");
    let (report, fixes) = gate.fix_in_place(gate.full().await.unwrap()).await.unwrap();
    assert_eq!(
        (errors(report), fixes[0].to_string()),
        (vec!["untidy old.src:1:1".into()], "Fixed new.src: tidied it.".into())
    );
    let (opened, project) = repo.open();
    forge_changes::undo(&opened.state(), &project.workspace, forge_changes::Direction::Undo).await.unwrap();
    assert_eq!(repo.read("new.src").unwrap(), "untidy");

    repo.write("new.test", "new.src has untidy");
    let (_, fixes) = gate.fix_in_place(gate.full().await.unwrap()).await.unwrap();
    assert_eq!((fixes.len(), repo.read("new.src").unwrap()), (0, "untidy".into()));
}
