//! Calls that involve what the user has added: hooks, skills and outside tools.

use forge_config::ActionKind;
use forge_host::clip;
use forge_seam::Fault;
use serde_json::{Map, Value};

use super::Toolbox;
use crate::extras::{Moment, Verdict, run_hooks};
use crate::policy::Subject;
use crate::sight::Answer;

impl Toolbox {
    /// What the hooks change in the repo is the run's doing.
    pub async fn hooks(&mut self, moment: Moment, inputs: &[Value]) -> Result<Verdict, Fault> {
        let mut verdict = Verdict::default();
        if !self.setup.extras.hooks.iter().any(|hook| inputs.iter().any(|input| hook.is_for(moment, input))) {
            return Ok(verdict);
        }
        self.settle().await?;
        self.expect_command(false).await?;
        for input in inputs {
            let Verdict { objection, doubt, halt, context } =
                run_hooks(&self.setup, &self.events, moment, input.clone()).await;
            (verdict.objection, verdict.doubt, verdict.halt) =
                (verdict.objection.or(objection), verdict.doubt.or(doubt), verdict.halt.or(halt));
            verdict.context.extend(context.into_iter().take(4usize.saturating_sub(verdict.context.len())));
        }
        let effects = self.account_for_command().await?;
        verdict.context.extend((!effects.is_empty()).then(|| format!("A hook ran.{}", effects.replace('\n', " "))));
        self.halt = self.halt.take().or(verdict.halt.clone());
        Ok(verdict)
    }

    /// Why a hook will not have the call made, if so.
    pub(super) async fn objection_in(&self, verdict: Verdict, subject: String) -> Option<String> {
        match (verdict.objection.or(verdict.halt), verdict.doubt) {
            (Some(why), _) => Some(format!("a hook of the user's refused this: {why}")),
            (None, Some(why)) => {
                self.ask_leave(ActionKind::Tool, subject, format!("a hook says: {why}"), || None).await.err()
            }
            (None, None) => None,
        }
    }

    pub(super) fn load_skill(&mut self, name: &str, file: Option<&str>) -> Answer {
        let skills = &self.setup.extras.skills;
        let skill = skills.iter().find(|skill| skill.name.eq_ignore_ascii_case(name.trim())).ok_or_else(|| {
            format!(
                "there is no skill `{name}`. The skills are {}",
                skills.iter().map(|skill| &*skill.name).collect::<Vec<_>>().join(", ")
            )
        })?;
        self.skills.push(skill.clone());
        skill.text(file)
    }

    pub(super) async fn call_outside(&mut self, name: &str, arguments: Map<String, Value>) -> Result<Answer, Fault> {
        let tool =
            self.setup.extras.tools.iter().find(|tool| tool.spec().name == name).expect("the call was parsed").clone();
        let (text, is_read_only) = (Value::from(arguments.clone()).to_string(), tool.is_read_only());
        if self.events.mask(text.clone()) != text {
            return Ok(Err("refused: the arguments hold a secret".into()));
        }
        if let Err(refusal) =
            self.get_leave(ActionKind::Tool, Subject::Tool { name, is_read_only, arguments: &text }, || None).await
        {
            return Ok(Err(refusal));
        }
        if !is_read_only {
            self.expect_command(true).await?;
        }
        let (answer, budget) = (tool.call(arguments).await, self.view_budget);
        let effects = self.account_for_command().await?;
        Ok(answer.map(|text| clip(&text, budget) + &effects).map_err(|why| clip(&why, budget) + &effects))
    }
}
