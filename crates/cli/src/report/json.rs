//! Results for programs. `docs/output.md` describes them.

use forge_core::Summary;
use forge_seam::{CheckResult, Fault, Outcome, Report};
use serde_json::{Map, Value, json};

use crate::exit::Exit;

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

pub fn gate(report: &Report, why_none: Option<&Fault>) -> Value {
    let (checks, findings): (Vec<_>, Vec<_>) = (report.checks.iter().map(check).collect(), report.findings().collect());
    let mut all =
        fields(json!({"version": VERSION, "verdict": report.verdict(), "checks": checks, "findings": findings}));
    all.extend(fields(json!(why_none)));
    all.into()
}

pub fn run(summary: &Summary, exit: Exit) -> Value {
    let mut all = fields(json!({"event": "finished", "exit_code": exit as u8}));
    all.extend(fields(gate(&summary.report.clone().unwrap_or_default(), None)));
    all.extend(fields(json!(summary)).into_iter().filter(|(name, _)| name != "report"));
    all.into()
}
