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
    /// Each piece of reasoning repeats those before it.
    is_cumulative: bool,
}

fn filled(value: &Value) -> Option<&str> {
    value.as_str().filter(|text| !text.is_empty())
}

/// Adds a piece of OpenRouter's `reasoning_details`, in which a text arrives as several entries of one index.
fn add_detail(details: &mut Vec<Value>, piece: &Value) {
    let continues = |last: &&mut Value| {
        ["type", "index"].iter().all(|key| last[key] == piece[key]) && piece["type"] != "reasoning.encrypted"
    };
    let Some(Value::Object(last)) = details.last_mut().filter(continues) else { return details.push(piece.clone()) };
    for (key, value) in piece.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null()) {
        match (last.get_mut(key), value.as_str()) {
            (Some(Value::String(so_far)), Some(more)) if key == "text" || key == "summary" => so_far.push_str(more),
            (Some(_), Some("")) => {}
            _ => drop(last.insert(key.clone(), value.clone())),
        }
    }
}

/// The calls that `call` stands for: several, if arguments of one shape were glued together.
fn unglued(call: ToolCall) -> Vec<ToolCall> {
    let values = serde_json::Deserializer::from_str(&call.arguments).into_iter::<Map<String, Value>>();
    let mut all: Vec<_> = values.collect::<Result<_, _>>().unwrap_or_default();
    let was_glued = all.len() > 1;
    // Some servers open with `{}`, and then send the real arguments.
    all.retain(|arguments| !arguments.is_empty());
    if !was_glued || all.is_empty() || !all.iter().all(|other| other.keys().eq(all[0].keys())) {
        return vec![call];
    }
    let one = |arguments| ToolCall {
        id: ToolCall::fresh_id(),
        arguments: Value::Object(arguments).to_string(),
        ..call.clone()
    };
    all.into_iter().map(one).collect()
}

impl Assembly {
    pub fn new(is_cumulative: bool) -> Self {
        Self { is_cumulative, ..Self::default() }
    }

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
        if let Some((key, text)) = REASONING_KEYS.iter().find_map(|key| Some((*key, filled(&delta[key])?)))
            && let Value::String(so_far) = self.reply.reasoning.entry(key).or_insert_with(|| "".into())
        {
            let text = text.strip_prefix(so_far.as_str()).filter(|_| self.is_cumulative).unwrap_or(text);
            so_far.push_str(text);
            listener(Delta::Reasoning(text));
        }
        for piece in delta["reasoning_details"].as_array().into_iter().flatten() {
            let details = self.reply.reasoning.entry("reasoning_details").or_insert(Value::Array(Vec::new()));
            details.as_array_mut().into_iter().for_each(|details| add_detail(details, piece));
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
            let microdollars = (usage["cost"].as_f64().unwrap_or(0.0) * 1e6).round() as u64;
            self.reply.usage = Some(Usage { input, cached: cached.unwrap_or(0), output, microdollars });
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
            // A harmony marker may trail the name.
            call.name = name.and_then(|name| name.split("<|").next()).unwrap_or_default().trim().to_owned();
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
        let calls = std::mem::take(&mut self.reply.calls).into_iter().filter(|call| !call.name.is_empty());
        self.reply.calls = calls.flat_map(unglued).collect();
        // Whatever the server calls the ending, arguments that stop short were cut off.
        let stops_short = |call: &ToolCall| {
            !call.arguments.trim().is_empty()
                && serde_json::from_str::<serde::de::IgnoredAny>(&call.arguments).is_err_and(|error| error.is_eof())
        };
        if self.reply.calls.iter().any(stops_short) {
            self.reply.finish = Finish::Length;
        }
        Ok(self.reply)
    }
}
