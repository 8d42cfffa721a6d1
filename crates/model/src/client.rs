//! A model behind an OpenAI-compatible server.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use async_trait::async_trait;
use forge_config::ModelProfile;
use futures::StreamExt;
use serde_json::Value;
use tokio::time::{Instant, timeout_at};

use crate::assemble::Assembly;
use crate::transport::{Endpoint, Transport};
use crate::window::{Survey, survey};
use crate::wire::Dialect;
use crate::{Delta, Finish, Listener, Model, ModelError, Reply, Request, leaked, provider_at, tokens_in};

const RETRY_WAITS: [Duration; 4] =
    [Duration::from_millis(500), Duration::from_secs(2), Duration::from_secs(6), Duration::from_secs(20)];
const SMALLEST_WINDOW: u64 = 2048;
/// Our estimate of a request may be too high, so a cap is never lowered further than this.
const LEAST_ROOM: u64 = 256;
/// The output that a model gets once its thinking has used up the usual amount.
const MORE_ROOM: u64 = 32_768;
const LONGEST_WAIT: Duration = Duration::from_secs(120);

pub struct Client {
    transport: Transport,
    base_url: String,
    model: String,
    profile: ModelProfile,
    dialect: Mutex<Dialect>,
    /// Taken after the first reply, since Ollama loads a model only then.
    survey: OnceLock<Survey>,
    has_answered: AtomicBool,
}

impl Client {
    pub fn new(endpoint: &Endpoint, model: &str, profile: ModelProfile) -> Result<Self, ModelError> {
        let profile = crate::profile::completed(profile, &endpoint.base_url, model);
        Ok(Self {
            transport: Transport::new(endpoint, &profile)?,
            base_url: endpoint.base_url.clone(),
            model: model.to_owned(),
            dialect: Mutex::new(Dialect::of(&profile)),
            profile,
            survey: OnceLock::new(),
            has_answered: AtomicBool::new(false),
        })
    }

    fn dialect(&self) -> MutexGuard<'_, Dialect> {
        self.dialect.lock().unwrap_or_else(PoisonError::into_inner)
    }

    async fn attempt(&self, body: &Value, listener: Listener<'_>) -> Result<Reply, ModelError> {
        let mut limit = crate::profile::first_token_limit(&self.profile);
        let mut deadline = Instant::now() + limit;
        let silent =
            |limit: Duration| ModelError::Interrupted(format!("the model was silent for {} s", limit.as_secs()));
        let closed = Arc::new(AtomicBool::new(false));
        let client = self.transport.client(closed.clone());
        let opened = timeout_at(deadline, client.chat().create_stream_byot::<_, Value>(body)).await;
        let mut chunks = opened.map_err(|_| silent(limit))?.map_err(|error| self.transport.explain(error))?;
        self.has_answered.store(true, Ordering::Relaxed);
        let mut assembly = Assembly::new(self.profile.cumulative_reasoning == Some(true));
        while let Some(chunk) = timeout_at(deadline, chunks.next()).await.map_err(|_| silent(limit))? {
            // An empty chunk shows a live connection, and no progress.
            let mut has_news = false;
            assembly.take(&chunk.map_err(|error| self.transport.explain(error))?, &mut |delta| {
                has_news |= !matches!(delta, Delta::Arguments { text: "", .. });
                listener(delta);
            })?;
            if has_news {
                limit = crate::profile::idle_limit(&self.profile);
                deadline = Instant::now() + limit;
            } else if Instant::now() > deadline {
                return Err(silent(limit));
            }
        }
        assembly.finish(closed.load(Ordering::Relaxed))
    }

    /// Takes the survey if it is due. Says whether that shows that the model has not seen its tools.
    async fn learn_about_the_server(&self) -> bool {
        if self.survey.get().is_some() {
            return false;
        }
        let found = survey(&self.transport, &self.model, provider_at(&self.base_url).is_some()).await;
        let must_change = self.survey.get_or_init(|| found).drops_tools && self.profile.text_calls.is_none();
        must_change && !std::mem::replace(&mut self.dialect().calls_in_text, true)
    }

    /// Some servers answer a request that does not fit, from what is left of it.
    fn reject_if_cut(&self, body: &Value, reply: &Reply) -> Result<(), ModelError> {
        let Some(counted) = reply.usage.map(|usage| usage.input).filter(|counted| *counted > 0) else { return Ok(()) };
        let sent = tokens_in(&body["messages"]);
        let truncates = self.survey.get().is_some_and(|survey| survey.truncates);
        let was_cut = truncates && sent > self.window().unwrap_or(SMALLEST_WINDOW) && counted * 3 < sent * 2;
        if was_cut || self.window().is_some_and(|window| counted > window && self.profile.window.is_none()) {
            return Err(ModelError::Overflow(format!("of about {sent} tokens, the server counted {counted}")));
        }
        Ok(())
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
    fn name(&self) -> String {
        self.model.clone()
    }

    fn label(&self) -> String {
        format!("{} at {}", self.model, self.base_url)
    }

    fn window(&self) -> Option<u64> {
        self.profile.window.map(Into::into).or_else(|| self.survey.get()?.window)
    }

    async fn reply(&self, request: Request<'_>, listener: Listener<'_>) -> Result<Reply, ModelError> {
        let (mut failures, mut has_more_room) = (0, false);
        let mut cap: Option<u64> = self.profile.max_output.map(Into::into);
        loop {
            // Some servers count the cap as part of the request.
            let room = || self.window().map_or(u64::MAX, |window| window.saturating_sub(request.tokens() * 5 / 4));
            let fitting = cap.map(|cap| cap.min(room().max(LEAST_ROOM)));
            let body = self.dialect().body((&self.model, &self.label()), &self.profile, request, fitting);
            let attempt = self.attempt(&body, listener).await;
            let tools_were_unseen =
                matches!(attempt, Ok(_) | Err(ModelError::Overflow(_))) && self.learn_about_the_server().await;
            let (wait, cause) = match attempt {
                Ok(reply) if tools_were_unseen && reply.calls.is_empty() && !request.tools.is_empty() => {
                    (Duration::ZERO, "the model's template has no tools, so it will write its calls as text".into())
                }
                Ok(mut reply) => {
                    self.reject_if_cut(&body, &reply)?;
                    let written = !reply.text.is_empty();
                    leaked::recover(&mut reply, request.tools);
                    let has_only_thought =
                        reply.text.is_empty() && reply.calls.is_empty() && (written || !reply.reasoning.is_empty());
                    if reply.finish == Finish::Complete || !has_only_thought {
                        for (usage, price) in reply.usage.iter_mut().zip(&self.profile.price) {
                            usage.microdollars = crate::profile::microdollars(price, *usage);
                        }
                        return Ok(Reply { author: self.label(), ..reply });
                    }
                    if std::mem::replace(&mut has_more_room, true) {
                        return Err(ModelError::ThoughtTooLong);
                    }
                    cap = Some(cap.map_or(MORE_ROOM, |cap| cap.saturating_mul(4)));
                    (Duration::ZERO, "the model used up its output on thinking, and gets more room".into())
                }
                Err(ModelError::Overflow(_)) if fitting.is_some() => {
                    cap = None;
                    (Duration::ZERO, "the request and its output cap do not fit together".into())
                }
                Err(error) => {
                    let adapted = match &error {
                        ModelError::Refused { status: 400 | 404 | 422 | 500, body: refusal, .. } => {
                            self.dialect().adapt(&body, refusal)
                        }
                        _ => None,
                    };
                    match (adapted, self.wait_after(&error, failures)) {
                        (Some(change), _) => (Duration::ZERO, change),
                        (None, Some(wait)) => {
                            failures += 1;
                            (wait, error.to_string())
                        }
                        (None, None) => return Err(error),
                    }
                }
            };
            listener(Delta::Retry { wait, cause: &cause });
            tokio::time::sleep(wait).await;
        }
    }
}
