//! The HTTP layer under async-openai. It keeps what that crate would lose: the status and body of a
//! refusal, and whether a stream was closed on purpose.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, SystemTime};

use async_openai::config::Config;
use async_openai::error::OpenAIError;
use async_openai::middleware::HttpRequestFactory;
use forge_config::ModelProfile;
use futures::{StreamExt, TryStreamExt, stream};
use reqwest::header::{AUTHORIZATION, CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue, RETRY_AFTER};
use reqwest::{Body, Response};
use secrecy::{ExposeSecret, SecretString};
use serde_json::Value;

use crate::ModelError;

#[derive(Clone)]
pub struct Endpoint {
    pub base_url: String,
    pub key: Option<String>,
}

impl Endpoint {
    /// The names of the chat models that the server offers, in its order.
    pub async fn models(&self) -> Result<Vec<String>, ModelError> {
        let transport = Transport::new(self, &ModelProfile::default())?;
        let listing: Result<Value, _> = transport.client(Arc::default()).models().list_byot().await;
        let listing = listing.map_err(|error| transport.explain(error))?;
        let names = listing["data"].as_array().into_iter().flatten().filter_map(|model| model["id"].as_str());
        let chats = |name: &&str| !["embed", "rerank", "whisper"].iter().any(|kind| name.to_lowercase().contains(kind));
        let names: Vec<String> = names.filter(chats).map(str::to_owned).collect();
        if names.is_empty() { Err(ModelError::NoneListed) } else { Ok(names) }
    }
}

#[derive(Clone)]
pub(crate) struct Transport {
    http: reqwest::Client,
    base_url: String,
    key: SecretString,
    headers: HeaderMap,
}

impl Transport {
    pub fn new(endpoint: &Endpoint, profile: &ModelProfile) -> Result<Self, ModelError> {
        let base_url = endpoint.base_url.trim_end_matches('/').trim_end_matches("/chat/completions").to_owned();
        let mut http = reqwest::Client::builder().connect_timeout(crate::profile::connect_limit(profile));
        if base_url.starts_with("http://") {
            // Loading the system's certificates is most of the time to the first request.
            http = http.tls_certs_only([]);
        }
        if forge_config::is_loopback(&base_url) {
            http = http.no_proxy();
        }
        let http = http.build().map_err(|error| unreachable(&base_url, &error))?;
        let header = |(name, value): (&String, &String)| {
            let parsed = HeaderName::try_from(name).ok().zip(HeaderValue::from_str(value).ok());
            parsed.ok_or_else(|| ModelError::BadHeader(name.clone()))
        };
        let headers = profile.headers.iter().flatten().map(header).collect::<Result<_, _>>()?;
        Ok(Self { http, base_url, key: endpoint.key.clone().unwrap_or_default().into(), headers })
    }

    /// The JSON at `path`, which is relative to the base URL.
    pub async fn get(&self, path: &str) -> Option<serde_json::Value> {
        let url = reqwest::Url::parse(&self.url("/")).ok()?.join(path).ok()?;
        self.http.get(url).headers(self.headers()).send().await.ok()?.error_for_status().ok()?.json().await.ok()
    }

    /// A client for one request. `closed` is set when its event stream says `[DONE]`.
    pub fn client(&self, closed: Arc<AtomicBool>) -> async_openai::Client<Self> {
        let this = self.clone();
        let service = tower::service_fn(move |factory: HttpRequestFactory| {
            let (this, closed) = (this.clone(), closed.clone());
            async move { this.send(factory.build().await?, closed).await.map_err(|error| OpenAIError::Boxed(error.into())) }
        });
        async_openai::Client::build(self.http.clone(), self.clone()).with_http_service(service)
    }

    async fn send(&self, request: reqwest::Request, closed: Arc<AtomicBool>) -> Result<Response, ModelError> {
        let wants_events = request.method() == reqwest::Method::POST;
        let response = self.http.execute(request).await.map_err(|error| unreachable(&self.base_url, &error))?;
        let status = response.status();
        if !status.is_success() {
            let wait = retry_after(response.headers());
            return Err(ModelError::refused(status.as_u16(), &response.text().await.unwrap_or_default(), wait));
        }
        if !wants_events {
            return Ok(response);
        }
        let kind = response.headers().get(CONTENT_TYPE).and_then(|kind| kind.to_str().ok()).unwrap_or_default();
        let events = if kind.contains("application/json") || kind.contains("html") {
            let body = response.text().await.map_err(|error| ModelError::Interrupted(root_cause(&error)))?;
            as_events(&body, &closed)?
        } else {
            watch_for_done(response, closed)
        };
        Ok(http::Response::new(events).into())
    }

    pub fn explain(&self, error: OpenAIError) -> ModelError {
        match error {
            OpenAIError::Boxed(inner) => {
                inner.downcast().map_or_else(|other| ModelError::Interrupted(other.to_string()), |own| *own)
            }
            OpenAIError::Reqwest(error) => unreachable(&self.base_url, &error),
            OpenAIError::JSONDeserialize(_, text) => ModelError::Interrupted(format!(
                "the server sent something other than JSON: {}",
                &text[..text.floor_char_boundary(200)]
            )),
            other => ModelError::Interrupted(other.to_string()),
        }
    }
}

impl Config for Transport {
    fn headers(&self) -> HeaderMap {
        let key = self.key.expose_secret();
        let bearer = HeaderValue::from_str(&format!("Bearer {key}")).ok().filter(|_| !key.is_empty());
        let hidden = |mut value: HeaderValue| {
            value.set_sensitive(true);
            (AUTHORIZATION, value)
        };
        let mut headers: HeaderMap = bearer.map(hidden).into_iter().collect();
        headers.extend(self.headers.clone());
        headers
    }

    fn url(&self, path: &str) -> String {
        format!("{}{path}", self.base_url)
    }

    fn query(&self) -> Vec<(&str, &str)> {
        Vec::new()
    }

    fn api_base(&self) -> &str {
        &self.base_url
    }

    fn api_key(&self) -> &SecretString {
        &self.key
    }
}

fn watch_for_done(response: Response, closed: Arc<AtomicBool>) -> Body {
    // The start of the line being read, which is all that can hold the marker.
    let mut line = Vec::new();
    // A last event need not be followed by a blank line.
    let bytes = response.bytes_stream().chain(stream::once(async { Ok("\n\n".into()) }));
    Body::wrap_stream(bytes.inspect_ok(move |chunk| {
        for &byte in chunk.iter() {
            if byte == b'\n' || byte == b'\r' {
                closed.fetch_or(line == b"data:[DONE]", Ordering::Relaxed);
                line.clear();
            } else if byte != b' ' && line.len() < 16 {
                line.push(byte);
            }
        }
    }))
}

/// A body that was not announced as a stream: a whole reply, events after all, or something else altogether.
fn as_events(body: &str, closed: &AtomicBool) -> Result<Body, ModelError> {
    if body.trim_start().starts_with("data:") {
        closed.store(body.trim_end().ends_with("[DONE]"), Ordering::Relaxed);
        return Ok(format!("{body}\n\n").into());
    }
    let value: serde_json::Value = serde_json::from_str(body).unwrap_or_default();
    let reply =
        [&value, &value["data"]].into_iter().find(|reply| reply["choices"][0].is_object() || !reply["error"].is_null());
    closed.store(true, Ordering::Relaxed);
    let not_a_reply = || ModelError::refused(200, &format!("not a chat completion: {body}"), None);
    Ok(format!("data: {}\n\n", reply.ok_or_else(not_a_reply)?).into())
}

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let text = headers.get(RETRY_AFTER)?.to_str().ok()?.trim();
    let until = || Some(httpdate::parse_http_date(text).ok()?.duration_since(SystemTime::now()).unwrap_or_default());
    text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()).or_else(until)
}

fn unreachable(url: &str, error: &reqwest::Error) -> ModelError {
    ModelError::Unreachable { url: url.to_owned(), cause: root_cause(error) }
}

fn root_cause(error: &(dyn std::error::Error + 'static)) -> String {
    std::iter::successors(Some(error), |error| error.source()).last().unwrap_or(error).to_string()
}
