//! Calls that involve what the user has added: hooks, skills and external tools.

use std::sync::Arc;

use forge_changes::CommandKind;
use forge_config::ActionKind;
use forge_host::clip;
use forge_seam::Fault;
use serde_json::{Map, Value};

use super::Toolbox;
use crate::event::Topic;
use crate::extensions::{HookEvent, HookResult, Hooks};
use crate::policy::{Reason, Subject};
use crate::read_tools::ToolOutput;

impl Toolbox {
    /// What the hooks change in the repo is the run's doing.
    pub async fn run_hooks(&mut self, events: &[HookEvent<'_>]) -> Result<HookResult, Fault> {
        let (setup, mut all) = (self.setup.clone(), HookResult::default());
        let listens = |hooks: &&Arc<dyn Hooks>| {
            events.iter().any(|event| hooks.listens_to(*event, setup.project.workspace.root()))
        };
        let Some(hooks) = setup.extensions.hooks.as_ref().filter(listens) else { return Ok(all) };
        self.refresh().await?;
        self.begin_command(CommandKind { has_journal: false, may_touch_dependencies: false }).await?;
        for event in events {
            let HookResult { objection, question, halt, context, notices } =
                hooks.run(*event, &setup.project, &self.events.session).await;
            (all.objection, all.question, all.halt) =
                (all.objection.or(objection), all.question.or(question), all.halt.or(halt));
            all.context.extend(context.into_iter().take(4usize.saturating_sub(all.context.len())));
            notices.into_iter().for_each(|text| self.events.notice(Topic::Hook, text));
        }
        let effects = self.end_command().await?;
        all.context.extend((!effects.is_empty()).then(|| format!("A hook ran.{}", effects.replace('\n', " "))));
        self.halt = self.halt.take().or(all.halt.clone());
        Ok(all)
    }

    /// Why a hook will not have the call made, if so.
    pub(super) async fn objection_in(&self, result: HookResult, subject: String) -> Option<String> {
        match (result.objection.or(result.halt), result.question) {
            (Some(why), _) => Some(format!("a hook of the user's refused this: {why}")),
            (None, Some(why)) => {
                self.ask_permission(ActionKind::Tool, Subject::Line(&subject), Reason::Hook(why), || None).await.err()
            }
            (None, None) => None,
        }
    }

    pub(super) fn load_skill(&mut self, name: &str, file: Option<&str>) -> ToolOutput {
        let skills = &self.setup.extensions.skills;
        let skill = skills.iter().find(|skill| skill.name().eq_ignore_ascii_case(name.trim())).ok_or_else(|| {
            format!(
                "there is no skill `{name}`. The skills are {}",
                skills.iter().map(|skill| skill.name()).collect::<Vec<_>>().join(", ")
            )
        })?;
        self.skills.push(skill.clone());
        skill.text(file)
    }

    pub(super) async fn call_external(
        &mut self,
        name: &str,
        arguments: Map<String, Value>,
    ) -> Result<ToolOutput, Fault> {
        let tool = self
            .setup
            .extensions
            .tools
            .iter()
            .find(|tool| tool.spec().name == name)
            .expect("the call was parsed")
            .clone();
        let (text, is_read_only) = (Value::from(arguments.clone()).to_string(), tool.is_read_only());
        if self.events.mask(text.clone()) != text {
            return Ok(Err("refused: the arguments hold a secret".into()));
        }
        if let Err(refusal) =
            self.authorize(ActionKind::Tool, Subject::Tool { name, is_read_only, arguments: &text }, || None).await
        {
            return Ok(Err(refusal));
        }
        if !is_read_only {
            self.begin_command(CommandKind { has_journal: false, may_touch_dependencies: true }).await?;
        }
        let (answer, budget) = (tool.call(arguments).await, self.view_budget);
        let effects = self.end_command().await?;
        Ok(answer.map(|text| clip(&text, budget) + &effects).map_err(|why| clip(&why, budget) + &effects))
    }
}
