//! Results for programs. `docs/output.md` describes them.

use forge_agent::Summary;
use forge_gate::{GateResult, needed_allowances};
use forge_seam::{CheckResult, Outcome, Report};
use forge_workflows::Exit;
use serde_json::{Map, Value, json};

const VERSION: u32 = 1;

fn check(result: &CheckResult) -> Value {
    let CheckResult { check, outcome, millis } = result;
    let mut value = json!({"name": check.name, "origin": check.origin, "status": outcome.status(), "note": outcome.note(), "millis": millis});
    if let Outcome::NoVerdict(fault) = outcome {
        value["remedy"] = fault.remedy.as_str().into();
    }
    value
}

fn fields(value: Value) -> Map<String, Value> {
    if let Value::Object(fields) = value { fields } else { Map::new() }
}

fn verdict(report: &Report) -> Map<String, Value> {
    let (checks, findings): (Vec<_>, Vec<_>) = (report.checks.iter().map(check).collect(), report.findings().collect());
    fields(json!({"version": VERSION, "verdict": report.verdict(), "checks": checks, "findings": findings}))
}

pub fn versioned(value: &impl serde::Serialize) -> Value {
    fields(json!({"version": VERSION})).into_iter().chain(fields(json!(value))).collect()
}

pub fn gate(judged: &GateResult) -> Value {
    let mut all = verdict(&judged.report);
    let base = judged.base.as_ref().map(|base| &base.commit);
    all.extend(fields(json!({"base": base, "needs": needed_allowances(judged.report.findings())})));
    all.extend(fields(json!(judged.why_no_verdict())));
    all.into()
}

pub fn run(summary: &Summary, exit: Exit) -> Value {
    let mut all = fields(json!({"event": "finished", "exit_code": exit as u8}));
    all.extend(verdict(&summary.report.clone().unwrap_or_default()));
    all.extend(fields(json!(summary)).into_iter().filter(|(name, _)| name != "report"));
    all.into()
}
