//! A model that follows a script, and is as strict about its requests as any server.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use forge_model::{Listener, Message, Model, ModelError, Reply, Request, ToolCall};
use serde_json::{Value, json};

/// What the model does with one request. With `None`, it never answers.
pub type Turn = Box<dyn FnOnce() -> Option<Result<Reply, ModelError>> + Send>;

pub fn says(text: &str) -> Turn {
    let reply = Reply { text: text.into(), ..Reply::default() };
    Box::new(|| Some(Ok(reply)))
}

pub fn call(tool: &str, arguments: Value) -> Turn {
    let call = ToolCall {
        id: ToolCall::fresh_id(),
        name: tool.into(),
        arguments: arguments.to_string(),
        ..ToolCall::default()
    };
    Box::new(|| Some(Ok(Reply { calls: vec![call], ..Reply::default() })))
}

pub fn writes(path: &str, content: &str) -> Turn {
    call("write", json!({"path": path, "content": content}))
}

pub fn fails(error: ModelError) -> Turn {
    Box::new(|| Some(Err(error)))
}

pub fn hangs() -> Turn {
    Box::new(|| None)
}

/// Does something else first, as a user might while the model thinks.
pub fn later(meanwhile: impl FnOnce() + Send + 'static, turn: Turn) -> Turn {
    Box::new(|| {
        meanwhile();
        turn()
    })
}

pub struct FakeModel {
    script: Mutex<VecDeque<Turn>>,
    requests: Mutex<Vec<Vec<Message>>>,
}

impl FakeModel {
    /// Past the end of its script, it says that it is done.
    pub fn new(script: impl IntoIterator<Item = Turn>) -> Arc<Self> {
        Arc::new(Self { script: Mutex::new(script.into_iter().collect()), requests: Mutex::default() })
    }

    pub fn requests(&self) -> Vec<Vec<Message>> {
        self.requests.lock().unwrap().clone()
    }

    /// The latest request as text, from the task on.
    pub fn transcript(&self) -> String {
        let show = |message: &Message| match message {
            Message::System { .. } => String::new(),
            Message::User { text } => format!("[user]\n{text}\n\n"),
            Message::Tool { text, .. } => format!("[tool]\n{text}\n\n"),
            Message::Assistant(reply) => {
                let calls = reply.calls.iter().map(|call| format!("{} {}", call.name, call.arguments));
                format!("[model]\n{}{}\n\n", reply.text, calls.collect::<String>())
            }
        };
        self.requests().last().into_iter().flatten().map(show).collect()
    }
}

/// The roles take turns, and each call is answered in order.
fn is_valid(messages: &[Message]) -> bool {
    let [Message::System { .. }, Message::User { .. }, turns @ ..] = messages else { return false };
    turns.chunk_by(|_, next| !matches!(next, Message::Assistant(_))).all(|turn| match turn {
        [Message::Assistant(reply), Message::User { .. }] => reply.calls.is_empty(),
        [Message::Assistant(reply), answers @ ..] => {
            let ids = answers
                .iter()
                .map(|answer| if let Message::Tool { call_id, .. } = answer { Some(call_id) } else { None });
            !answers.is_empty() && ids.eq(reply.calls.iter().map(|call| Some(&call.id)))
        }
        _ => false,
    })
}

#[async_trait]
impl Model for FakeModel {
    fn name(&self) -> String {
        "fake".into()
    }

    async fn reply(&self, request: Request<'_>, _: Listener<'_>) -> Result<Reply, ModelError> {
        assert!(is_valid(request.messages), "a strict server would refuse {:#?}", request.messages);
        self.requests.lock().unwrap().push(request.messages.to_vec());
        let turn = self.script.lock().unwrap().pop_front().unwrap_or_else(|| says("Done."));
        match turn() {
            Some(replied) => replied,
            None => std::future::pending().await,
        }
    }
}
