//! Plans, for a person.

use forge_agent::Plan;
use forge_term::style::{BOLD, DIM, GREEN, PLAIN, brief, paint};

use super::hint;

pub fn plan(plan: &Plan) -> String {
    let mut lines = vec![paint(BOLD, &format!("Plan: {}", brief(&plan.title)))];
    for (step, number) in plan.steps.iter().zip(1..) {
        let tick = if step.done { paint(GREEN, "[x]") } else { "[ ]".into() };
        lines.push(format!("{tick} {number}. {}", paint(PLAIN, &step.step)));
        let files = (!step.files.is_empty()).then(|| format!("files: {}", step.files.join(", ")));
        lines.extend(
            files
                .into_iter()
                .chain((!step.check.is_empty()).then(|| format!("check: {}", step.check)))
                .map(|text| format!("       {}", paint(DIM, &text))),
        );
    }
    lines.join("\n")
}

pub fn awaiting_approval(draft: &Plan) -> String {
    let next = "`forge resume --yes` approves it, and `forge run --continue \"…\"` has it revised.";
    format!("{}\n\n{}", plan(draft), hint(PLAIN, next))
}
