//! What a server says about the model that it has loaded. Each kind of server says it elsewhere.

use std::time::Duration;

use serde_json::Value;

use crate::transport::Transport;

const PATIENCE: Duration = Duration::from_secs(3);
/// In an entry of `/v1/models`: vLLM, OpenRouter, Groq, Mistral and llama.cpp.
const LISTED: &[&str] = &["/max_model_len", "/context_length", "/context_window", "/max_context_length", "/meta/n_ctx"];

#[derive(Clone, Copy, Default)]
pub(crate) struct Survey {
    pub window: Option<u64>,
    /// It cuts a prompt that is too long, and does not say so.
    pub truncates: bool,
    /// It accepts tools, and its chat template never shows them to the model.
    pub drops_tools: bool,
}

pub(crate) async fn survey(transport: &Transport, model: &str, is_hosted: bool) -> Survey {
    let get = async |path: &str, is_wanted: bool| match is_wanted {
        true => tokio::time::timeout(PATIENCE, transport.get(path)).await.ok().flatten().unwrap_or_default(),
        false => Value::Null,
    };
    let (listing, llama_cpp, ollama, lm_studio) = futures::join!(
        get("models", true),
        get("../props", !is_hosted),
        get("../api/ps", !is_hosted),
        get("../api/v0/models", !is_hosted)
    );
    let entry = |list: &Value, key: &str| {
        let is_it = |name: &str| name == model || name.strip_suffix(":latest") == Some(model);
        list.as_array().and_then(|all| all.iter().find(|entry| entry[key].as_str().is_some_and(is_it))).cloned()
    };
    let listed = entry(&listing["data"], "id").unwrap_or_default();
    let window = (llama_cpp["default_generation_settings"]["n_ctx"].as_u64().filter(|tokens| *tokens > 0))
        .or_else(|| entry(&ollama["models"], "name")?["context_length"].as_u64())
        .or_else(|| entry(&lm_studio["data"], "id")?["loaded_context_length"].as_u64())
        .or_else(|| LISTED.iter().find_map(|place| listed.pointer(place)?.as_u64()));
    Survey {
        window: window.filter(|tokens| *tokens > 0),
        truncates: ollama["models"].is_array(),
        drops_tools: llama_cpp["chat_template_caps"]["supports_tools"] == false,
    }
}
