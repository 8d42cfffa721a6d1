//! Other models' opinions of a change that is green: the review panel, and the judge of a slice.

mod diff;
mod merge;

use std::sync::Arc;

use forge_host::clip;
use forge_model::{Model, Reply, ToolSpec};
use forge_seam::{CheckName, Fault, Finding, Outcome, Tree, count};
use futures::future::join_all;
use serde_json::{Value, json};

use crate::sight::{Reader, closing_argument};
use diff::Diff;
use merge::{Remark, merged};

/// In bytes, unless the smallest window asks for less.
const PART_SIZE: usize = 24_000;
const MOST_PARTS: usize = 25;
const MOST_REMARKS: usize = 20;

fn tool(name: &str, argument: &str, item: Value) -> ToolSpec {
    let parameters =
        json!({"type": "object", "properties": {argument: {"type": "array", "items": item}}, "required": [argument]});
    ToolSpec { name: name.into(), description: "Gives your answer.".into(), parameters }
}

impl Reader<'_> {
    /// Each of `panel` takes this reader's place, and sees the task and the diff but no transcript.
    pub async fn review(&self, panel: &[Arc<dyn Model>], base: &Tree, task: &str) -> Outcome {
        let part_size =
            panel.iter().filter_map(|model| model.window()).fold(PART_SIZE, |size, tokens| size.min(tokens as usize));
        let (diff, names): (_, Vec<String>) =
            (Diff::between(base, self.lookout, part_size), panel.iter().map(|model| model.name()).collect());
        if diff.parts.len() > MOST_PARTS {
            let cause = format!("the diff is over the {} KB that a review takes", MOST_PARTS * part_size / 1000);
            return Outcome::NoVerdict(Fault::new(cause, "Review it in steps, with `forge review --base`."));
        }
        let answers =
            join_all(panel.iter().map(|model| Reader { model: &**model, ..*self }.remarks_on(&diff, task))).await;
        let (mut remarks, mut failures) = (Vec::new(), Vec::new());
        for (reviewer, (own, failure)) in answers.into_iter().enumerate() {
            remarks.extend(own.into_iter().map(|remark| (reviewer, remark)));
            failures.extend(failure.map(|why| format!("the reviewer {} failed: {why}", names[reviewer])));
        }
        let mut findings = merged(remarks, &names);
        forge_seam::add_source_lines(&mut findings, |path| self.lookout.tree.text(path));
        match failures.is_empty() || findings.iter().any(Finding::is_error) {
            true => Outcome::judged(
                format!("{} by {}", count(diff.changed.len(), "file"), count(panel.len() - failures.len(), "reviewer")),
                findings,
            ),
            false => Outcome::NoVerdict(Fault::new(
                failures.join("; "),
                "Run `forge review` again, or take that model out of `model.review`.",
            )),
        }
    }

    /// With why it could not finish, if so.
    async fn remarks_on(self, diff: &Diff, task: &str) -> (Vec<Remark>, Option<String>) {
        let text = json!({"type": "string"});
        let fields = json!({"path": text, "line": {"type": "integer"}, "severity": {"type": "string", "enum": ["critical", "major", "minor"]}, "message": text});
        let report = tool(
            "report",
            "findings",
            json!({"type": "object", "properties": fields, "required": ["path", "line", "severity", "message"]}),
        );
        let is_placed =
            |remark: &Remark| diff.changed.get(&remark.path).is_some_and(|lines| lines.contains(&remark.line));
        let mut all = Vec::new();
        for (at, part) in diff.parts.iter().enumerate() {
            let mut has_been_told = false;
            let conclude = |reply: &Reply| {
                let remarks: Vec<Remark> = closing_argument(reply, "report", "findings")?;
                match remarks
                    .iter()
                    .find(|remark| !is_placed(remark))
                    .filter(|_| !std::mem::replace(&mut has_been_told, true))
                {
                    Some(Remark { path, line, .. }) => Err(format!(
                        "{path}:{line} is not a changed line. Call `report` again, with each finding at the changed line that causes it."
                    )),
                    None => Ok(remarks.into_iter().filter(is_placed).take(MOST_REMARKS)),
                }
            };
            let request = format!(
                "# What the change is for\n{}\n\n# The diff, part {} of {}{part}",
                clip(task, 4000),
                at + 1,
                diff.parts.len()
            );
            match self.enquire((include_str!("../prompts/reviewer.md"), &request), Some(report.clone()), conclude).await
            {
                Ok(remarks) => all.extend(remarks),
                Err(why) => return (all, Some(why)),
            }
        }
        (all, None)
    }

    pub async fn compare_with(&self, description: &str) -> Outcome {
        let conclude = |reply: &Reply| closing_argument::<Vec<String>>(reply, "verdict", "missing");
        let verdict = tool("verdict", "missing", json!({"type": "string"}));
        let finding = |lack: &String| Finding::error(CheckName::Review, "review/missing", clip(lack, 600));
        match self.enquire((include_str!("../prompts/judge.md"), description), Some(verdict), conclude).await {
            Ok(missing) => Outcome::judged(
                format!("judged by {}", self.model.name()),
                missing.iter().take(MOST_REMARKS).map(finding).collect(),
            ),
            Err(why) => Outcome::NoVerdict(Fault::new(
                format!("the judge failed: {why}"),
                "Run it again, or unset `model.judge`.",
            )),
        }
    }
}
