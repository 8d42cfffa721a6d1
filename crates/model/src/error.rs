//! Why a model gave no reply.

use std::time::Duration;

use forge_seam::{Fault, FaultKind};
use serde_json::Value;

/// How servers say that a request is too long.
const OVERFLOW: &[&str] = &[
    "maximum context length",
    "exceeds the context window",
    "context_length_exceeded",
    "prompt is too long",
    "input token count",
    "exceeds the available context size",
    "greater than the context length",
    "maximum prompt length is",
    "reduce the length of the messages",
    "no user query found in messages",
];

#[derive(Debug, thiserror::Error)]
pub enum ModelError {
    #[error("cannot reach {url}: {cause}")]
    Unreachable { url: String, cause: String },
    #[error("the server answered {status}: {message}")]
    Refused { status: u16, message: String, body: String, retry_after: Option<Duration> },
    #[error("{0}")]
    Interrupted(String),
    #[error("the request does not fit the model's context: {0}")]
    Overflow(String),
    #[error("the model used up its output on thinking, twice")]
    ThoughtTooLong,
    #[error("`{0}` in the model's profile is not a valid header")]
    BadHeader(String),
    #[error("the server lists no chat model")]
    NoneListed,
    #[error("{0}")]
    Recording(String),
}

impl ModelError {
    pub(crate) fn refused(status: u16, body: &str, retry_after: Option<Duration>) -> Self {
        let parsed = serde_json::from_str(body).ok();
        let message = parsed.as_ref().and_then(message_in).unwrap_or_else(|| body.trim().to_owned());
        let message = message[..message.floor_char_boundary(600)].to_owned();
        let body = body.to_lowercase();
        let is_overflow = OVERFLOW.iter().any(|words| body.contains(words)) && status != 429;
        if is_overflow || status == 413 || (status == 400 && body.trim().is_empty()) {
            return Self::Overflow(format!("the server answered {status} {message}").trim_end().to_owned());
        }
        Self::Refused { status, message, body, retry_after }
    }

    /// An error that arrived in a stream which had begun well.
    pub(crate) fn in_stream(chunk: &Value) -> Self {
        let status = chunk["error"]["code"].as_u64().filter(|code| (400..600).contains(code));
        Self::refused(status.unwrap_or(502) as u16, &chunk.to_string(), None)
    }

    fn is_about_the_key(&self) -> bool {
        let wrong_key = |body: &str| ["api key", "api_key"].iter().any(|words| body.contains(words));
        matches!(self, Self::Refused { status, body, .. } if [401, 403].contains(status) || (*status == 400 && wrong_key(body)))
    }

    fn is_about_credit(&self) -> bool {
        let spent = |body: &str| {
            ["insufficient_quota", "credit balance", "insufficient balance"].iter().any(|w| body.contains(w))
        };
        matches!(self, Self::Refused { status, body, .. } if *status == 402 || spent(body))
    }

    /// Whether the same request might succeed later.
    pub(crate) fn may_pass(&self) -> bool {
        match self {
            Self::Unreachable { .. } | Self::Interrupted(_) => true,
            Self::Refused { status, .. } => matches!(status, 408 | 409 | 425 | 429 | 500..) && !self.is_about_credit(),
            _ => false,
        }
    }

    pub fn remedy(&self) -> &'static str {
        match self {
            _ if self.is_about_the_key() => "Check the API key: set FORGE_API_KEY to one that this server accepts.",
            _ if self.is_about_credit() => "The account has no credit left. Top it up, or choose another model.",
            Self::Unreachable { .. } => "Check that the server is running and that FORGE_BASE_URL points to it.",
            Self::Refused { status: 404, .. } => "Check FORGE_MODEL, and FORGE_BASE_URL, which usually ends in /v1.",
            Self::Overflow(_) => {
                "Give the model a larger context: OLLAMA_CONTEXT_LENGTH or num_ctx in a Modelfile for Ollama, -c for \
                 llama.cpp, --max-model-len for vLLM. Or shorten the task and AGENTS.md."
            }
            Self::ThoughtTooLong => {
                "Set `thinking = false` or a higher `max_output` in its profile, or widen its context."
            }
            Self::BadHeader(_) => "Fix it in config.toml.",
            Self::NoneListed => "Load a model on the server, or name one in FORGE_MODEL.",
            Self::Recording(_) => "Record the run again with --record.",
            Self::Refused { .. } | Self::Interrupted(_) => "Try again, or test the connection with `forge doctor`.",
        }
    }
}

/// The most specific message in an error body, whose shape differs from server to server.
fn message_in(body: &Value) -> Option<String> {
    match body {
        Value::String(text) => Some(text.clone()),
        Value::Array(items) => items.iter().find_map(message_in),
        Value::Object(fields) => {
            let places = [&body["metadata"]["raw"], &body["error"], &body["message"], &body["detail"], &body["msg"]];
            places.into_iter().find_map(message_in).or_else(|| (!fields.is_empty()).then(|| body.to_string()))
        }
        _ => None,
    }
}

impl From<ModelError> for Fault {
    fn from(error: ModelError) -> Self {
        Self::new(error.to_string(), error.remedy()).of_kind(FaultKind::Model)
    }
}
