//! What a tool's exit status says, beside the findings that it printed.

use forge_host::Finished;
use forge_seam::{CheckName, Fault, Finding, Outcome, Severity};
use forge_ts_project::Step;

const SHOWN_OUTPUT: usize = 2000;

/// The finding for a step that exited with an error and said nothing that could be parsed.
pub fn failure_of(check: CheckName, step: &Step, done: &Finished) -> Option<Finding> {
    let details = done.output(SHOWN_OUTPUT).lines().map(str::to_owned).collect();
    (!done.succeeded()).then(|| Finding {
        details,
        hides_others: true,
        ..Finding::error(check, "exit-code", format!("`{step}` {}", done.ending))
    })
}

/// The outcome of a tool that fails exactly when it has found something.
pub fn judged_or_crashed(step: &Step, done: &Finished, mut findings: Vec<Finding>) -> Result<Outcome, Fault> {
    if !done.succeeded() && findings.is_empty() {
        return Err(crashed(step, done));
    }
    // It was told to fail on warnings.
    if !done.succeeded() && !findings.iter().any(Finding::is_error) {
        findings.iter_mut().for_each(|finding| finding.severity = Severity::Error);
    }
    Ok(Outcome::judged(format!("`{}`", step.words[0].value), findings))
}

pub fn crashed(step: &Step, done: &Finished) -> Fault {
    let output = done.output(SHOWN_OUTPUT * 4);
    let told: Vec<&str> =
        output.lines().filter(|line| !line.trim().is_empty() && !line.trim_start().starts_with("at ")).collect();
    let cause =
        format!("`{step}` {} and gave no result:\n{}", done.ending, forge_host::clip(&told.join("\n"), SHOWN_OUTPUT));
    Fault::new(cause, format!("Run `{step}` in {} and fix the error.", step.place()))
}
