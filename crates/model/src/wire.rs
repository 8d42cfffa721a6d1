//! The body of a chat completions request.

use serde_json::{Map, Value, json};

use crate::{Message, Request, ToolCall};

pub(crate) fn body(model: &str, request: Request<'_>) -> Value {
    let messages: Vec<Value> = request.messages.iter().map(message).collect();
    let mut body =
        json!({"model": model, "messages": messages, "stream": true, "stream_options": {"include_usage": true}});
    if !request.tools.is_empty() {
        body["tools"] = request.tools.iter().map(|tool| json!({"type": "function", "function": tool})).collect();
    }
    body
}

fn message(message: &Message) -> Value {
    match message {
        Message::System { text } => json!({"role": "system", "content": text}),
        Message::User { text } => json!({"role": "user", "content": text}),
        Message::Tool { call_id, text } => json!({"role": "tool", "tool_call_id": call_id, "content": text}),
        Message::Assistant(reply) => {
            let silent = reply.text.trim().is_empty() && reply.calls.is_empty();
            let mut fields = Map::new();
            fields.insert("role".into(), "assistant".into());
            fields.insert("content".into(), if silent { "(no answer)" } else { &reply.text }.into());
            fields.extend(reply.reasoning.clone());
            if !reply.calls.is_empty() {
                fields.insert("tool_calls".into(), reply.calls.iter().map(call).collect());
            }
            fields.into()
        }
    }
}

fn call(call: &ToolCall) -> Value {
    // Servers parse past arguments again, and broken ones would fail every later request.
    let is_object = serde_json::from_str::<Map<String, Value>>(&call.arguments).is_ok();
    let function = json!({"name": call.name, "arguments": if is_object { &call.arguments } else { "{}" }});
    let mut fields = call.extra.clone();
    fields.extend([
        ("id".into(), call.id.as_str().into()),
        ("type".into(), "function".into()),
        ("function".into(), function),
    ]);
    fields.into()
}
