//! Building a reply from stream chunks, in which every field is optional.

use serde_json::{Map, Value};

use crate::{Delta, Finish, Listener, ModelError, Reply, ToolCall, Usage};

const REASONING_KEYS: [&str; 2] = ["reasoning_content", "reasoning"];

#[derive(Default)]
pub(crate) struct Assembly {
    reply: Reply,
    /// The server's id and index for each call.
    labels: Vec<(Option<String>, Option<u64>)>,
    finished: bool,
}

fn filled(value: &Value) -> Option<&str> {
    value.as_str().filter(|text| !text.is_empty())
}

impl Assembly {
    pub fn take(&mut self, chunk: &Value, listener: Listener<'_>) -> Result<(), ModelError> {
        let choice = &chunk["choices"][0];
        if [&chunk["error"], &choice["error"]].iter().any(|error| !error.is_null())
            || choice["finish_reason"] == "error"
        {
            return Err(ModelError::in_stream(chunk));
        }
        self.take_usage(&chunk["usage"]);
        // A server that does not stream sends the whole message in place of a delta.
        let delta = if choice["delta"].is_object() { &choice["delta"] } else { &choice["message"] };
        if let Some((key, text)) = REASONING_KEYS.iter().find_map(|key| Some((*key, filled(&delta[key])?))) {
            if let Value::String(so_far) = self.reply.reasoning.entry(key).or_insert_with(|| "".into()) {
                so_far.push_str(text);
            }
            listener(Delta::Reasoning(text));
        }
        let parts = delta["content"].as_array().map_or(std::slice::from_ref(&delta["content"]), Vec::as_slice);
        for text in parts.iter().filter_map(|part| filled(part).or_else(|| filled(&part["text"]))) {
            self.reply.text.push_str(text);
            listener(Delta::Text(text));
        }
        for piece in delta["tool_calls"].as_array().into_iter().flatten() {
            self.take_call(piece, listener);
        }
        if let Some(reason) = filled(&choice["finish_reason"]) {
            self.finished = true;
            if ["length", "max_tokens", "model_length"].contains(&reason.to_lowercase().as_str()) {
                self.reply.finish = Finish::Length;
            }
        }
        Ok(())
    }

    fn take_usage(&mut self, usage: &Value) {
        if let Some(input) = usage["prompt_tokens"].as_u64() {
            let cached =
                usage["prompt_tokens_details"]["cached_tokens"].as_u64().or(usage["prompt_cache_hit_tokens"].as_u64());
            let output = usage["completion_tokens"].as_u64().unwrap_or(0);
            self.reply.usage = Some(Usage { input, cached: cached.unwrap_or(0), output });
        }
    }

    fn take_call(&mut self, piece: &Value, listener: Listener<'_>) {
        let (id, index, name) = (filled(&piece["id"]), piece["index"].as_u64(), filled(&piece["function"]["name"]));
        let position = self.position_of(id, index, name).unwrap_or_else(|| {
            self.labels.push((id.map(str::to_owned), index));
            self.reply.calls.push(ToolCall { id: ToolCall::fresh_id(), ..ToolCall::default() });
            self.labels.len() - 1
        });
        let call = &mut self.reply.calls[position];
        if call.name.is_empty() {
            call.name = name.unwrap_or_default().to_owned();
        }
        let known = |key: &str| ["id", "index", "type", "function"].contains(&key);
        let extra = piece.as_object().into_iter().flatten().filter(|(key, value)| !known(key) && !value.is_null());
        call.extra.extend(extra.map(|(key, value)| (key.clone(), value.clone())));
        match &piece["function"]["arguments"] {
            Value::Object(more) => {
                let mut merged: Map<String, Value> = serde_json::from_str(&call.arguments).unwrap_or_default();
                merged.extend(more.clone());
                call.arguments = Value::Object(merged).to_string();
            }
            arguments => {
                let text = arguments.as_str().unwrap_or_default();
                call.arguments.push_str(text);
                listener(Delta::Arguments { position, tool: &call.name, text });
            }
        }
    }

    /// The open call that a piece continues: by id, then by index, then the last.
    fn position_of(&self, id: Option<&str>, index: Option<u64>, name: Option<&str>) -> Option<usize> {
        let at_index = |known: &Option<u64>| index.is_none() || known.is_none() || *known == index;
        let by_id = self.labels.iter().rposition(|(known, at)| id.is_some() && known.as_deref() == id && at_index(at));
        let by_index = self.labels.iter().rposition(|(_, known)| at_index(known));
        let starts_anew = |&position: &usize| {
            let open = &self.reply.calls[position];
            let whole = || serde_json::from_str::<serde::de::IgnoredAny>(&open.arguments).is_ok();
            name.is_some() && !open.name.is_empty() && (id.is_some() || (open.arguments.ends_with('}') && whole()))
        };
        by_id.or(by_index.filter(|position| !starts_anew(position)))
    }

    /// `closed` says whether the server marked the end of the stream.
    pub fn finish(mut self, closed: bool) -> Result<Reply, ModelError> {
        if !self.finished && !closed {
            return Err(ModelError::Interrupted("the stream ended before the reply did".into()));
        }
        self.reply.calls.retain(|call| !call.name.is_empty());
        Ok(self.reply)
    }
}
