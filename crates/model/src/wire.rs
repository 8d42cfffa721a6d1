//! The body of a chat completions request, in the dialect that the server has shown it speaks.

use forge_config::{CapField, ModelProfile, merge};
use serde_json::{Map, Value, json};

use crate::{Message, Reply, Request, ToolCall, ToolSpec};

const CALLS_IN_TEXT: &str = "# Tools\nTo call a tool, write this, outside any code fence, and then stop:\n\
    <tool_call>{\"name\": \"TOOL\", \"arguments\": {\"NAME\": \"VALUE\"}}</tool_call>\nThe tools:";
/// Fields that a request can do without, each before any whose name is part of its own.
const OPTIONAL: &[&str] = &[
    "stream_options",
    "temperature",
    "cache_control",
    "chat_template_kwargs",
    "reasoning_effort",
    "reasoning_content",
    "reasoning_details",
    "reasoning",
];
/// How Ollama, vLLM, llama.cpp, OpenRouter and OpenAI refuse tools.
const NO_TOOLS: &[&str] = &[
    "does not support tools",
    "--enable-auto-tool-choice",
    "--jinja",
    "support tool use",
    "Function tools with reasoning_effort",
];

#[derive(Clone, Default)]
pub(crate) struct Dialect {
    pub calls_in_text: bool,
    cap_field: CapField,
    cap_was_swapped: bool,
    /// Every assistant turn needs `reasoning_content`, even an empty one.
    demands_reasoning: bool,
    refused: Vec<&'static str>,
}

impl Dialect {
    pub fn of(profile: &ModelProfile) -> Self {
        let (calls_in_text, cap_field) = (profile.text_calls == Some(true), profile.cap_field.unwrap_or_default());
        Self { calls_in_text, cap_field, ..Self::default() }
    }

    fn cap_name(&self) -> &'static str {
        if self.cap_field == CapField::MaxTokens { "max_tokens" } else { "max_completion_tokens" }
    }

    /// Learns from the refusal of `sent`, and says what it will do differently. It learns nothing twice.
    pub fn adapt(&mut self, sent: &Value, refusal: &str) -> Option<String> {
        let says = |words: &[&str]| words.iter().any(|words| refusal.contains(words));
        let messages = || sent["messages"].as_array().into_iter().flatten();
        let was_sent = |field: &str| {
            let holds = |part: &Value| part.get(field).or(part["content"][0].get(field)).is_some();
            holds(sent) || messages().any(holds)
        };
        if was_sent("tools") && says(NO_TOOLS) {
            self.calls_in_text = true;
            Some("the server gives this model no tools, so it will write its calls as text".into())
        } else if !self.cap_was_swapped && was_sent(self.cap_name()) && says(&[self.cap_name()]) {
            let was_old = self.cap_field == CapField::MaxTokens;
            self.cap_field = if was_old { CapField::MaxCompletionTokens } else { CapField::MaxTokens };
            self.cap_was_swapped = true;
            Some(format!("the server wants `{}`", self.cap_name()))
        } else if says(&["reasoning_content"]) && says(&["missing", "passed back"]) {
            let is_news = !std::mem::replace(&mut self.demands_reasoning, true);
            is_news.then(|| "the server wants reasoning with every turn".into())
        } else {
            let field = OPTIONAL.iter().find(|field| was_sent(field) && says(&[**field]))?;
            self.refused.push(field);
            Some(format!("the server does not take `{field}`"))
        }
    }

    /// `label` is that of the model: what only its maker understands goes to no other.
    pub fn body(
        &self,
        (model, label): (&str, &str),
        profile: &ModelProfile,
        request: Request,
        cap: Option<u64>,
    ) -> Value {
        let mut messages: Vec<Value> = Vec::new();
        for message in request.messages {
            let next = self.message(message, label, request.tools);
            match messages.last_mut().filter(|last| last["role"] == "user" && next["role"] == "user") {
                Some(last) => last["content"] = [&*last, &next].map(text_of).join("\n\n").into(),
                None => messages.push(next),
            }
        }
        if profile.cache_breakpoints == Some(true) && !self.refused.contains(&"cache_control") {
            let last = messages.len().saturating_sub(1);
            for (_, message) in messages.iter_mut().enumerate().filter(|(at, _)| [0, last].contains(at)) {
                let part = json!({"type": "text", "text": text_of(message), "cache_control": {"type": "ephemeral"}});
                message["content"] = json!([part]);
            }
        }
        let mut body =
            json!({"model": model, "messages": messages, "stream": true, "stream_options": {"include_usage": true}});
        if !request.tools.is_empty() && !self.calls_in_text {
            body["tools"] = request.tools.iter().map(|tool| json!({"type": "function", "function": tool})).collect();
        }
        cap.into_iter().for_each(|cap| body[self.cap_name()] = cap.into());
        merge(&mut body, crate::profile::fields(profile, request.harder));
        body.as_object_mut().into_iter().for_each(|fields| self.strike_refused(fields));
        body
    }

    fn strike_refused(&self, fields: &mut Map<String, Value>) {
        fields.retain(|name, _| !self.refused.contains(&name.as_str()));
    }

    fn message(&self, message: &Message, label: &str, tools: &[ToolSpec]) -> Value {
        match message {
            Message::System { text } if self.calls_in_text && !tools.is_empty() => {
                let list: Vec<String> = tools.iter().map(described).collect();
                json!({"role": "system", "content": format!("{text}\n\n{CALLS_IN_TEXT}\n{}", list.join("\n"))})
            }
            Message::System { text } => json!({"role": "system", "content": text}),
            Message::User { text } => json!({"role": "user", "content": text}),
            Message::Tool { text, .. } if self.calls_in_text => {
                json!({"role": "user", "content": format!("<tool_response>\n{text}\n</tool_response>")})
            }
            Message::Tool { call_id, text } => json!({"role": "tool", "tool_call_id": call_id, "content": text}),
            Message::Assistant(reply) => self.assistant(reply, reply.author == label),
        }
    }

    fn assistant(&self, reply: &Reply, is_own: bool) -> Value {
        let mut text = reply.text.clone();
        for call in reply.calls.iter().filter(|_| self.calls_in_text) {
            text += &format!("\n<tool_call>{{\"name\": {:?}, \"arguments\": {}}}</tool_call>", call.name, valid(call));
        }
        let is_silent = text.trim().is_empty() && reply.calls.is_empty();
        let mut fields = Map::new();
        fields.insert("role".into(), "assistant".into());
        fields.insert("content".into(), if is_silent { "(no answer)".into() } else { text.into() });
        fields.extend(self.demands_reasoning.then(|| ("reasoning_content".into(), "".into())));
        fields.extend(reply.reasoning.clone().into_iter().filter(|_| is_own));
        if !reply.calls.is_empty() && !self.calls_in_text {
            fields.insert("tool_calls".into(), reply.calls.iter().map(|made| call(made, is_own)).collect());
        }
        self.strike_refused(&mut fields);
        fields.into()
    }
}

fn text_of(message: &Value) -> &str {
    message["content"].as_str().unwrap_or_default()
}

fn described(tool: &ToolSpec) -> String {
    let is_required = |name: &str| tool.parameters["required"].as_array().is_some_and(|all| all.contains(&name.into()));
    let names = tool.parameters["properties"].as_object().into_iter().flat_map(Map::keys);
    let names: Vec<String> = names.map(|name| format!("{name}{}", if is_required(name) { "" } else { "?" })).collect();
    format!("- {}({}): {}", tool.name, names.join(", "), tool.description)
}

/// Servers parse past arguments again, and broken ones would fail every later request.
fn valid(call: &ToolCall) -> &str {
    if serde_json::from_str::<Map<String, Value>>(&call.arguments).is_ok() { &call.arguments } else { "{}" }
}

fn call(call: &ToolCall, is_own: bool) -> Value {
    let name = call.name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_");
    let mut fields = if is_own { call.extra.clone() } else { Map::new() };
    fields.extend([
        ("id".into(), call.id.as_str().into()),
        ("type".into(), "function".into()),
        ("function".into(), json!({"name": name[..name.len().min(64)], "arguments": valid(call)})),
    ]);
    fields.into()
}
