//! Finding a local server when no model is configured.

use std::time::Duration;

use futures::future::join_all;
use tokio::time::timeout;

use crate::Endpoint;

/// Each server's name and its usual address.
pub const LOCAL_SERVERS: &[(&str, &str)] = &[
    ("vLLM", "http://127.0.0.1:8000/v1"),
    ("Ollama", "http://127.0.0.1:11434/v1"),
    ("llama.cpp", "http://127.0.0.1:8080/v1"),
    ("LM Studio", "http://127.0.0.1:1234/v1"),
];

pub struct Found {
    pub server: String,
    pub endpoint: Endpoint,
    pub model: String,
}

/// The first of `servers` that offers `wanted`, or any chat model if none is wanted. No key is sent.
pub async fn find_local(servers: &[(&str, &str)], wanted: Option<&str>) -> Option<Found> {
    let asked = servers.iter().map(|&(server, base_url)| async move {
        let endpoint = Endpoint { base_url: base_url.to_owned(), key: None };
        let mut models = timeout(Duration::from_secs(2), endpoint.models()).await.ok()?.ok()?;
        models
            .retain(|name| wanted.is_none_or(|wanted| name == wanted || name.strip_suffix(":latest") == Some(wanted)));
        models.sort_by_key(|name| !name.to_lowercase().contains("code"));
        Some(Found { server: server.to_owned(), endpoint, model: models.into_iter().next()? })
    });
    join_all(asked).await.into_iter().flatten().next()
}
