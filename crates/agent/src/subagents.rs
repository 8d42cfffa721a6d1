//! Models that can only read, each with a context of its own.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use forge_config::ActionKind;
use forge_host::Masker;
use forge_model::{Message, Model, ModelError, Reply, Request, ToolCall, ToolSpec, Usage};
use serde::de::DeserializeOwned;
use tokio::sync::OnceCell;

use crate::calls::{Call, read_only_specs, repair};
use crate::conversation::Conversation;
use crate::policy::{Decision, Policy, Subject};
use crate::read_tools::{ReadTools, Seen, ToolOutput};

const MOST_TURNS: usize = 16;
/// Taken as the window where the server does not say.
const USUAL_WINDOW: u64 = 32_000;

/// One argument of the call with which a subagent concludes. Small models often send a list as a string.
pub fn closing_argument<T: DeserializeOwned>(reply: &Reply, tool: &str, name: &str) -> Result<T, String> {
    let call =
        reply.calls.iter().find(|call| call.name == tool).ok_or(format!("Give your answer by calling `{tool}`."))?;
    let arguments = crate::calls::unwrapped(&call.arguments).ok_or("the arguments are not one JSON object")?;
    let given = arguments.get(name).ok_or(format!("`{name}` is missing"))?;
    let given = given.as_str().and_then(|text| serde_json::from_str(text).ok()).unwrap_or(given.clone());
    serde_json::from_value(given).map_err(|error| format!("`{name}`: {error}"))
}

/// The subagents that look at one tree.
pub struct Subagents {
    pub tools: ReadTools,
    policy: Policy,
    masker: Masker,
    /// Two that make the same call wait for one answer.
    answers: Mutex<HashMap<String, Arc<OnceCell<ToolOutput>>>>,
    usage: Mutex<Usage>,
}

impl Subagents {
    pub fn new(tools: ReadTools, policy: Policy, masker: Masker) -> Self {
        Self { tools, policy, masker, answers: Mutex::default(), usage: Mutex::default() }
    }

    pub fn usage(&self) -> Usage {
        *self.usage.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Goes on until `conclude` accepts a reply, which it sees if that calls no read-only tool. Its refusal goes to the model.
    #[tracing::instrument(name = "subagent", level = "debug", skip_all)]
    pub async fn run<T>(
        &self,
        model: &dyn Model,
        (system, task): (&str, &str),
        closing_tool: Option<ToolSpec>,
        mut conclude: impl FnMut(&Reply) -> Result<T, String>,
    ) -> Result<T, String> {
        let (mut conversation, mut tools) = (Conversation::default(), read_only_specs());
        let is_closing = |call: &ToolCall| closing_tool.as_ref().is_some_and(|tool| tool.name == call.name);
        tools.extend(closing_tool.clone());
        conversation.open(system, task);
        let room = model.window().unwrap_or(USUAL_WINDOW) * 2 / 3;
        for turn in 1..=MOST_TURNS {
            conversation.seal(|text| self.masker.mask(text));
            let mut reply = self
                .ask(model, conversation.messages(), &tools)
                .await
                .map_err(|error| self.masker.mask(error.to_string()))?;
            reply.calls.iter_mut().filter(|call| !is_closing(call)).for_each(repair);
            conversation.add_reply(reply.clone());
            let must_close = turn + 3 >= MOST_TURNS || conversation.tokens() > room;
            let refusal = match (reply.calls.is_empty() || reply.calls.iter().any(is_closing)).then(|| conclude(&reply))
            {
                Some(Ok(conclusion)) => return Ok(conclusion),
                Some(Err(why)) => Some(why),
                None => must_close.then(|| "You have read enough. Give your answer now.".to_owned()),
            };
            for call in &reply.calls {
                let answer = if refusal.is_some() { Err("not run".into()) } else { self.answer(call, room).await };
                conversation.answer(&call.id, answer.unwrap_or_else(|why| format!("Error: {why}")));
            }
            refusal.iter().for_each(|why| conversation.tell(why));
        }
        Err(format!("it gave no usable answer in {MOST_TURNS} turns"))
    }

    async fn ask(&self, model: &dyn Model, messages: &[Message], tools: &[ToolSpec]) -> Result<Reply, ModelError> {
        let request = Request { messages, tools, harder: false };
        let reply = model.reply(request, &mut |_| {}).await?;
        let estimate = request.estimated_usage(&reply);
        *self.usage.lock().unwrap_or_else(PoisonError::into_inner) += reply.usage.unwrap_or(estimate);
        Ok(reply)
    }

    async fn answer(&self, made: &ToolCall, room: u64) -> ToolOutput {
        let call = Call::parse_read_only(made)?;
        let path = call.path().map(|path| self.tools.resolve(path)).transpose()?;
        if self.policy.decide(ActionKind::Read, path.as_ref().map_or(Subject::Any, Subject::Path)) != Decision::Allow {
            return Err("the user's policy keeps that from you".into());
        }
        let slot =
            self.answers.lock().unwrap_or_else(PoisonError::into_inner).entry(format!("{call:?}")).or_default().clone();
        let read_tools = ReadTools { budget: self.tools.budget.min(room as usize / 2), ..self.tools.clone() };
        slot.get_or_init(|| async { read_tools.answer(&call, &mut Seen::default()).await }).await.clone()
    }
}
