//! A model that can only read, with a context of its own.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use forge_config::ActionKind;
use forge_model::{Message, Model, ModelError, Reply, Request, ToolCall, ToolSpec, Usage};
use serde::de::DeserializeOwned;
use tokio::sync::OnceCell;

use super::{Answer, Lookout, Seen};
use crate::conversation::Conversation;
use crate::policy::{Decision, Policy, Subject};
use crate::tools::{Call, reading_specs, repair};

const MOST_TURNS: usize = 16;
/// Taken as the window where the server does not say.
const USUAL_WINDOW: u64 = 32_000;

/// What readers of one tree have been answered. Two that ask the same at once wait for one answer.
#[derive(Default)]
pub struct Readings {
    answers: Mutex<HashMap<String, Arc<OnceCell<Answer>>>>,
    usage: Mutex<Usage>,
}

impl Readings {
    pub fn usage(&self) -> Usage {
        *self.usage.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// One argument of the call with which a reader concludes. Small models often send a list as a string.
pub fn closing_argument<T: DeserializeOwned>(reply: &Reply, tool: &str, name: &str) -> Result<T, String> {
    let call =
        reply.calls.iter().find(|call| call.name == tool).ok_or(format!("Give your answer by calling `{tool}`."))?;
    let arguments = crate::tools::unwrapped(&call.arguments).ok_or("the arguments are not one JSON object")?;
    let given = arguments.get(name).ok_or(format!("`{name}` is missing"))?;
    let given = given.as_str().and_then(|text| serde_json::from_str(text).ok()).unwrap_or(given.clone());
    serde_json::from_value(given).map_err(|error| format!("`{name}`: {error}"))
}

#[derive(Clone, Copy)]
pub struct Reader<'a> {
    pub model: &'a dyn Model,
    pub lookout: &'a Lookout,
    pub policy: &'a Policy,
    pub readings: &'a Readings,
    pub mask: &'a (dyn Fn(String) -> String + Sync),
}

impl Reader<'_> {
    /// Goes on until `conclude` accepts a reply, which it sees if that calls no reading tool. Its refusal goes to the model.
    pub async fn enquire<T>(
        &self,
        (system, task): (&str, &str),
        closing_tool: Option<ToolSpec>,
        mut conclude: impl FnMut(&Reply) -> Result<T, String>,
    ) -> Result<T, String> {
        let (mut conversation, mut tools) = (Conversation::default(), reading_specs());
        let is_closing = |call: &ToolCall| closing_tool.as_ref().is_some_and(|tool| tool.name == call.name);
        tools.extend(closing_tool.clone());
        conversation.open(system, task);
        let room = self.model.window().unwrap_or(USUAL_WINDOW) * 2 / 3;
        for turn in 1..=MOST_TURNS {
            conversation.seal(self.mask);
            let mut reply =
                self.ask(conversation.messages(), &tools).await.map_err(|error| (self.mask)(error.to_string()))?;
            reply.calls.iter_mut().filter(|call| !is_closing(call)).for_each(repair);
            conversation.hear(reply.clone());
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

    async fn ask(&self, messages: &[Message], tools: &[ToolSpec]) -> Result<Reply, ModelError> {
        let request = Request { messages, tools, harder: false };
        let reply = self.model.reply(request, &mut |_| {}).await?;
        let estimate = request.estimated_usage(&reply);
        *self.readings.usage.lock().unwrap_or_else(PoisonError::into_inner) += reply.usage.unwrap_or(estimate);
        Ok(reply)
    }

    async fn answer(&self, made: &ToolCall, room: u64) -> Answer {
        let call = Call::parse_reading(made)?;
        let path = call.path().map(|path| self.lookout.resolve(path)).transpose()?;
        if self.policy.decide(ActionKind::Read, path.as_ref().map_or(Subject::Any, Subject::Path)) != Decision::Allow {
            return Err("the user's policy keeps that from you".into());
        }
        let slot = self
            .readings
            .answers
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(format!("{call:?}"))
            .or_default()
            .clone();
        let lookout = Lookout { budget: self.lookout.budget.min(room as usize / 2), ..self.lookout.clone() };
        slot.get_or_init(|| async { lookout.answer(&call, &mut Seen::default()).await }).await.clone()
    }
}

impl Lookout {
    /// For a call that only reads.
    pub(crate) async fn answer(&self, call: &Call, seen: &mut Seen) -> Answer {
        match call {
            Call::Read { path, start, end } => self.read(path, *start, *end, seen),
            Call::Search { pattern, glob } => self.search(pattern, glob.clone()),
            Call::Navigate { symbol, path, what } => {
                self.navigate(symbol.as_deref(), path.as_deref(), *what, seen).await
            }
            _ => Err("that tool does not only read".into()),
        }
    }
}
