//! A model behind an OpenAI-compatible server.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use async_trait::async_trait;
use futures::StreamExt;
use serde_json::Value;
use tokio::time::timeout;

use crate::assemble::Assembly;
use crate::transport::Transport;
use crate::{Delta, Listener, Model, ModelError, Reply, Request, wire};

/// A local server may read a long prompt for many minutes before its first token.
const SILENCE_LIMIT: Duration = Duration::from_secs(30 * 60);
const RETRY_WAITS: [Duration; 4] =
    [Duration::from_millis(500), Duration::from_secs(2), Duration::from_secs(6), Duration::from_secs(20)];
const LONGEST_WAIT: Duration = Duration::from_secs(120);

#[derive(Clone)]
pub struct Endpoint {
    pub base_url: String,
    pub key: Option<String>,
}

impl Endpoint {
    /// The names of the chat models that the server offers, in its order.
    pub async fn models(&self) -> Result<Vec<String>, ModelError> {
        let transport = Transport::new(self)?;
        let listing: Result<Value, _> = transport.client(Arc::default()).models().list_byot().await;
        let listing = listing.map_err(|error| transport.explain(error))?;
        let names = listing["data"].as_array().into_iter().flatten().filter_map(|model| model["id"].as_str());
        let chats = |name: &&str| !["embed", "rerank", "whisper"].iter().any(|kind| name.to_lowercase().contains(kind));
        let names: Vec<String> = names.filter(chats).map(str::to_owned).collect();
        if names.is_empty() { Err(ModelError::NoneListed) } else { Ok(names) }
    }
}

pub struct Client {
    transport: Transport,
    base_url: String,
    model: String,
    has_answered: AtomicBool,
}

impl Client {
    pub fn new(endpoint: &Endpoint, model: &str) -> Result<Self, ModelError> {
        let (base_url, model) = (endpoint.base_url.clone(), model.to_owned());
        Ok(Self { transport: Transport::new(endpoint)?, base_url, model, has_answered: AtomicBool::new(false) })
    }

    async fn attempt(&self, body: &Value, listener: Listener<'_>) -> Result<Reply, ModelError> {
        let silent = |_| ModelError::Interrupted(format!("the server was silent for {} s", SILENCE_LIMIT.as_secs()));
        let closed = Arc::new(AtomicBool::new(false));
        let client = self.transport.client(closed.clone());
        let opened =
            timeout(SILENCE_LIMIT, client.chat().create_stream_byot::<_, Value>(body)).await.map_err(silent)?;
        let mut chunks = opened.map_err(|error| self.transport.explain(error))?;
        self.has_answered.store(true, Ordering::Relaxed);
        let mut assembly = Assembly::default();
        while let Some(chunk) = timeout(SILENCE_LIMIT, chunks.next()).await.map_err(silent)? {
            assembly.take(&chunk.map_err(|error| self.transport.explain(error))?, listener)?;
        }
        assembly.finish(closed.load(Ordering::Relaxed))
    }

    /// How long to wait before trying again, if that is worth it.
    fn wait_after(&self, error: &ModelError, failures: usize) -> Option<Duration> {
        let backoff = *RETRY_WAITS.get(failures).filter(|_| error.may_pass())?;
        match error {
            // A server that was never there is more likely a wrong address than an outage.
            ModelError::Unreachable { .. } if failures > 0 && !self.has_answered.load(Ordering::Relaxed) => None,
            ModelError::Refused { retry_after: Some(wait), .. } => Some(*wait).filter(|wait| *wait <= LONGEST_WAIT),
            _ => Some(backoff),
        }
    }
}

#[async_trait]
impl Model for Client {
    fn label(&self) -> String {
        format!("{} at {}", self.model, self.base_url)
    }

    async fn reply(&self, request: Request<'_>, listener: Listener<'_>) -> Result<Reply, ModelError> {
        let body = wire::body(&self.model, request);
        let mut failures = 0;
        loop {
            let error = match self.attempt(&body, listener).await {
                Ok(reply) => return Ok(reply),
                Err(error) => error,
            };
            let Some(wait) = self.wait_after(&error, failures) else { return Err(error) };
            listener(Delta::Retry { wait, cause: &error.to_string() });
            tokio::time::sleep(wait).await;
            failures += 1;
        }
    }
}
