//! `forge eval --verify`: that a spec can be failed, and can be passed.

use forge_config::SessionOptions;
use forge_core::{Judge, feedback};
use forge_eval::{Expect, Spec};
use forge_seam::{Fault, Report, Shard, Verdict, count};
use futures::StreamExt;

use super::stage::{Stage, confined, hidden_fault, lay};
use crate::exit::Exit;
use crate::report::{self, Spinner};

pub async fn all(specs: &[Spec], shard: Option<Shard>, jobs: usize) -> Result<Exit, Fault> {
    let own = specs.iter().enumerate().filter(|(place, _)| shard.is_none_or(|shard| shard.takes(*place)));
    let own: Vec<&Spec> = own.map(|(_, spec)| spec).collect();
    let (bar, mut faults, mut exit) = (Spinner::counting("specs", own.len()), Vec::new(), Exit::Green);
    let verify = async |spec: &Spec| (spec.name(), fault_of(spec).await);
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
    faults.iter().for_each(|fault| report::line(fault));
    report::line(&format!("{} of {} proved sound.", own.len() - faults.len(), count(own.len(), "spec")));
    Ok(exit)
}

pub async fn fault_of(spec: &Spec) -> Result<Option<String>, Fault> {
    let scope = spec.editable().unwrap_or_default();
    if let Some(path) = spec.solution.keys().find(|path| scope.as_ref().is_some_and(|scope| !scope.contains(path))) {
        return Ok(Some(format!("Its solution changes {path}, which is outside its scope.")));
    }
    let stage = Stage::of(spec).await?;
    let fails = if spec.hidden.is_empty() {
        Ok(gate(&stage, spec, false).await?.0.verdict() == Verdict::Red)
    } else {
        let mut terms = SessionOptions::default();
        let (_copy, repo) = stage.lay_out(spec, &[], &mut terms)?;
        hidden_fault(&repo, &confined(&repo, &terms)?, spec).await.map(|fault| fault.is_some())
    };
    if !fails? {
        return Ok(Some("It passes as it starts. Give it a hidden test that needs the change.".into()));
    }
    if spec.expect == Expect::Blocked {
        return Ok(None);
    }
    Ok(match gate(&stage, spec, true).await? {
        (report, _) if report.verdict() == Verdict::Red => {
            Some(format!("Its solution is red.\n{}", feedback::list(&report.errors())))
        }
        (_, fault) => fault.map(|fault| format!("Its solution fails the hidden tests.\n{fault}")),
    })
}

/// The gate's report on the start or the solution, and after a green solution, the hidden tests' fault.
pub async fn gate(stage: &Stage, spec: &Spec, is_solved: bool) -> Result<(Report, Option<String>), Fault> {
    let mut terms = SessionOptions::default();
    let (_copy, repo) = stage.lay_out(spec, &[], &mut terms)?;
    let stack = confined(&repo, &terms)?;
    let base = stack.scan().await?;
    if is_solved {
        lay(&stack, &spec.solution).await?;
    }
    let mut settings = crate::settings::gate_settings(&repo.settings, &terms.checks);
    // As in a run.
    settings.allowed.lowered.clear();
    let report = Judge::new(stack.clone(), settings, Some(base)).full().await?;
    match report.verdict() {
        Verdict::NoVerdict => Err(report.fault().into()),
        Verdict::Green if is_solved && !spec.hidden.is_empty() => {
            Ok((report, hidden_fault(&repo, &stack, spec).await?))
        }
        _ => Ok((report, None)),
    }
}
