//! `forge eval --verify`: that a spec can be failed, and can be passed.

use forge_config::SessionOptions;
use forge_gate::{Author, Base, Gate, GateRequest, feedback};
use forge_seam::{Fault, Report, Shard, Verdict, count};
use futures::StreamExt;

use super::spec::{Expect, Spec};
use super::start::{Start, confined, hidden_fault, write_files};
use crate::app::App;
use crate::exit::Exit;

pub async fn verify(app: &App, specs: &[Spec], shard: Option<Shard>, jobs: usize) -> Result<Exit, Fault> {
    let own = specs.iter().enumerate().filter(|(place, _)| shard.is_none_or(|shard| shard.takes(*place)));
    let own: Vec<&Spec> = own.map(|(_, spec)| spec).collect();
    let (bar, mut faults, mut exit) = (app.ui.counter("specs", own.len()), Vec::new(), Exit::Green);
    let verify = async |spec: &Spec| (spec.name(), fault_of(app, spec).await);
    let mut running = futures::stream::iter(own.iter().copied()).map(verify).buffer_unordered(jobs);
    while let Some((name, result)) = running.next().await {
        let (word, fault) = match result {
            Ok(None) => ("sound", None),
            Ok(Some(fault)) => ("unsound", Some((Exit::Red, fault))),
            Err(failure) => ("no verdict", Some((Exit::from(&failure), failure.in_a_line()))),
        };
        bar.count(&format!("{name}: {word}"));
        if let Some((own, fault)) = fault {
            exit = if exit == Exit::Red { exit } else { own };
            faults.push(format!("{name}: {fault}"));
        }
    }
    drop(bar);
    faults.iter().for_each(|fault| app.ui.print(fault));
    app.ui.print(&format!("{} of {} proved sound.", own.len() - faults.len(), count(own.len(), "spec")));
    Ok(exit)
}

pub async fn fault_of(app: &App, spec: &Spec) -> Result<Option<String>, Fault> {
    let scope = spec.editable().unwrap_or_default();
    if let Some(path) = spec.solution.keys().find(|path| scope.as_ref().is_some_and(|scope| !scope.contains(path))) {
        return Ok(Some(format!("Its solution changes {path}, which is outside its scope.")));
    }
    let start = Start::of(app, spec).await?;
    let fails = if spec.hidden.is_empty() {
        Ok(gate(&start, spec, false).await?.0.verdict() == Verdict::Red)
    } else {
        let mut options = SessionOptions::default();
        let (_copy, repo) = start.lay_out(spec, &[], &mut options)?;
        hidden_fault(&repo, &confined(&repo, &options)?, spec).await.map(|fault| fault.is_some())
    };
    if !fails? {
        return Ok(Some("It passes as it starts. Give it a hidden test that needs the change.".into()));
    }
    if spec.expect == Expect::Blocked {
        return Ok(None);
    }
    Ok(match gate(&start, spec, true).await? {
        (report, _) if report.verdict() == Verdict::Red => {
            Some(format!("Its solution is red.\n{}", feedback::list(&report.errors())))
        }
        (_, fault) => fault.map(|fault| format!("Its solution fails the hidden tests.\n{fault}")),
    })
}

/// The gate's report on the start or the solution, and after a green solution, the hidden tests' fault.
pub async fn gate(start: &Start, spec: &Spec, is_solved: bool) -> Result<(Report, Option<String>), Fault> {
    let mut options = SessionOptions::default();
    let (_copy, repo) = start.lay_out(spec, &[], &mut options)?;
    let project = confined(&repo, &options)?;
    let base = project.workspace.scan().await?;
    if is_solved {
        write_files(&project, &spec.solution).await?;
    }
    // As in a run.
    let request = GateRequest {
        options: options.checks,
        base: Base::Snapshot(base, Default::default()),
        author: Author::Model { task: String::new() },
        ..GateRequest::default()
    };
    let report = Gate::open(&repo, project.clone(), request).await?.full().await?;
    match report.verdict() {
        Verdict::NoVerdict => Err(report.fault()),
        Verdict::Green if is_solved && !spec.hidden.is_empty() => {
            Ok((report, hidden_fault(&repo, &project, spec).await?))
        }
        _ => Ok((report, None)),
    }
}
