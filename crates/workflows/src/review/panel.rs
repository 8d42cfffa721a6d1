//! Other models' opinions of a change that is green: the review panel, and the judge of a slice.

use std::sync::Arc;

use async_trait::async_trait;
use forge_agent::{Reviewer, Subagents, closing_argument};
use forge_host::{clip, in_place};
use forge_model::{Model, Reply, ToolSpec};
use forge_seam::{CheckName, Fault, Finding, Outcome, count};
use futures::future::{OptionFuture, join_all};
use serde_json::{Value, json};

use super::diff::Diff;
use super::merge::{Comment, merged};

/// In bytes, unless the smallest window asks for less.
const PART_SIZE: usize = 24_000;
const MOST_PARTS: usize = 25;
const MOST_COMMENTS: usize = 20;

fn tool(name: &str, argument: &str, item: Value) -> ToolSpec {
    let parameters =
        json!({"type": "object", "properties": {argument: {"type": "array", "items": item}}, "required": [argument]});
    ToolSpec { name: name.into(), description: "Gives your answer.".into(), parameters }
}

pub struct Panel {
    /// Says whether the task has been done.
    pub judge: Option<Arc<dyn Model>>,
    /// Each sees the task and the diff, but no transcript.
    pub reviewers: Vec<Arc<dyn Model>>,
}

impl Panel {
    pub fn is_empty(&self) -> bool {
        self.judge.is_none() && self.reviewers.is_empty()
    }
}

#[async_trait]
impl Reviewer for Panel {
    async fn review(&self, subagents: &Subagents, task: &str) -> Outcome {
        let judging = self.judge.as_deref().map(|judge| compare_with(subagents, judge, task));
        let reviewing = (!self.reviewers.is_empty()).then(|| review_diff(subagents, &self.reviewers, task));
        let (judged, reviewed) = tokio::join!(OptionFuture::from(judging), OptionFuture::from(reviewing));
        judged.into_iter().chain(reviewed).fold(Outcome::absent("no model is set for it"), Outcome::merge)
    }
}

async fn review_diff(subagents: &Subagents, panel: &[Arc<dyn Model>], task: &str) -> Outcome {
    let base = subagents.tools.gate.base().expect("a review has a base");
    let part_size =
        panel.iter().filter_map(|model| model.window()).fold(PART_SIZE, |size, tokens| size.min(tokens as usize));
    let (diff, names): (_, Vec<String>) = (
        in_place(|| Diff::between(base, &subagents.tools, part_size)),
        panel.iter().map(|model| model.name()).collect(),
    );
    if diff.parts.len() > MOST_PARTS {
        let cause = format!("the diff is over the {} KB that a review takes", MOST_PARTS * part_size / 1000);
        return Outcome::NoVerdict(Fault::new(cause, "Review it in steps, with `forge review --base`."));
    }
    let answers = join_all(panel.iter().map(|model| comments_on(subagents, &**model, &diff, task))).await;
    let (mut comments, mut failures) = (Vec::new(), Vec::new());
    for (reviewer, (own, failure)) in answers.into_iter().enumerate() {
        comments.extend(own.into_iter().map(|comment| (reviewer, comment)));
        failures.extend(failure.map(|why| format!("the reviewer {} failed: {why}", names[reviewer])));
    }
    let mut findings = merged(comments, &names);
    forge_seam::add_source_lines(&mut findings, |path| subagents.tools.tree.text(path));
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
async fn comments_on(
    subagents: &Subagents,
    model: &dyn Model,
    diff: &Diff,
    task: &str,
) -> (Vec<Comment>, Option<String>) {
    let text = json!({"type": "string"});
    let fields = json!({"path": text, "line": {"type": "integer"}, "severity": {"type": "string", "enum": ["critical", "major", "minor"]}, "message": text});
    let report = tool(
        "report",
        "findings",
        json!({"type": "object", "properties": fields, "required": ["path", "line", "severity", "message"]}),
    );
    let is_placed =
        |comment: &Comment| diff.changed.get(&comment.path).is_some_and(|lines| lines.contains(&comment.line));
    let mut all = Vec::new();
    for (at, part) in diff.parts.iter().enumerate() {
        let mut has_been_told = false;
        let conclude = |reply: &Reply| {
            let comments: Vec<Comment> = closing_argument(reply, "report", "findings")?;
            match comments
                .iter()
                .find(|comment| !is_placed(comment))
                .filter(|_| !std::mem::replace(&mut has_been_told, true))
            {
                Some(Comment { path, line, .. }) => Err(format!(
                    "{path}:{line} is not a changed line. Call `report` again, with each finding at the changed line that causes it."
                )),
                None => Ok(comments.into_iter().filter(is_placed).take(MOST_COMMENTS)),
            }
        };
        let request = format!(
            "# What the change is for\n{}\n\n# The diff, part {} of {}{part}",
            clip(task, 4000),
            at + 1,
            diff.parts.len()
        );
        match subagents.run(model, (include_str!("reviewer.md"), &request), Some(report.clone()), conclude).await {
            Ok(comments) => all.extend(comments),
            Err(why) => return (all, Some(why)),
        }
    }
    (all, None)
}

async fn compare_with(subagents: &Subagents, model: &dyn Model, description: &str) -> Outcome {
    let conclude = |reply: &Reply| closing_argument::<Vec<String>>(reply, "verdict", "missing");
    let verdict = tool("verdict", "missing", json!({"type": "string"}));
    let finding = |lack: &String| Finding::error(CheckName::Review, "review/missing", clip(lack, 600));
    match subagents.run(model, (include_str!("judge.md"), description), Some(verdict), conclude).await {
        Ok(missing) => Outcome::judged(
            format!("judged by {}", model.name()),
            missing.iter().take(MOST_COMMENTS).map(finding).collect(),
        ),
        Err(why) => {
            Outcome::NoVerdict(Fault::new(format!("the judge failed: {why}"), "Run it again, or unset `model.judge`."))
        }
    }
}
