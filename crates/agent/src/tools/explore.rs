//! The `explore` tool: subagents that answer questions side by side, so that only their findings fill the context.

use std::time::Instant;

use forge_host::clip;
use forge_model::Reply;
use forge_seam::millis_since;

use super::Toolbox;
use crate::Event;
use crate::read_tools::{MAP_BUDGET, ToolOutput};

const MOST_QUESTIONS: usize = 4;
const LONGEST_FINDING: usize = 1500;

impl Toolbox {
    pub(super) async fn explore(&mut self, questions: &[String]) -> ToolOutput {
        if questions.len() > MOST_QUESTIONS {
            return Err(format!("ask at most {MOST_QUESTIONS} questions at a time"));
        }
        let (subagents, started) = (self.subagents(), Instant::now());
        let model = self.setup.models.explore.as_deref().ok_or("no model is set for that")?;
        let conclude = |reply: &Reply| match reply.text.trim() {
            "" => Err("Give your findings as text.".into()),
            text => Ok(clip(text, LONGEST_FINDING)),
        };
        let explore = async |question: &String| {
            let map: String =
                subagents.tools.map(question, Vec::new(), MAP_BUDGET).await.iter().map(ToString::to_string).collect();
            let task = format!("# Likely files\n{map}\n# Question\n{question}");
            let found = subagents.run(model, (include_str!("../prompts/explorer.md"), &task), None, conclude).await;
            format!("## {}\n{}", clip(question, 200), found.unwrap_or_else(|why| format!("The explorer failed: {why}")))
        };
        let findings = futures::future::join_all(questions.iter().map(|question| explore(question))).await;
        self.spent += subagents.usage();
        self.events.emit(Event::Consulted {
            role: "explore".into(),
            usage: subagents.usage(),
            millis: millis_since(started),
        });
        Ok(findings.join("\n\n"))
    }
}
