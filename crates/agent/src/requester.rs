//! One request to the model: watching the reply, and counting what it cost.

use std::time::Instant;

use forge_host::clip;
use forge_model::{Delta, Message, Model, ModelError, Reply, Request, ToolSpec, Usage, tokens_in};
use forge_seam::millis_since;
use tokio::sync::Notify;

use crate::emitter::Emitter;
use crate::guards::{GuardHistory, Hit};
use crate::{Event, Topic, calls};

pub enum Response {
    /// With what the guards want the model reminded of.
    Reply(Reply, Vec<Hit>),
    Interrupted(Hit),
}

pub struct Requester {
    guard_history: GuardHistory,
    pub turns: usize,
    pub usage: Usage,
    pub usage_is_estimated: bool,
    millis: u64,
    /// When the request began that is under way.
    waiting_since: Option<Instant>,
    /// The server's count of the latest request, over our estimate of it.
    density: f64,
}

impl Requester {
    pub fn new(guard_history: GuardHistory) -> Self {
        Self {
            guard_history,
            turns: 0,
            usage: Usage::default(),
            usage_is_estimated: false,
            millis: 0,
            waiting_since: None,
            density: 1.0,
        }
    }

    pub fn millis(&self) -> u64 {
        self.millis + self.waiting_since.map_or(0, millis_since)
    }

    /// How many tokens, by our estimate, make up `window` by the server's count.
    pub fn estimated(&self, window: u64) -> u64 {
        (window as f64 / self.density.clamp(1.0, 4.0)) as u64
    }

    #[tracing::instrument(name = "request", level = "debug", skip_all, fields(turn = self.turns + 1))]
    pub async fn ask(
        &mut self,
        events: &Emitter,
        model: &dyn Model,
        request: Request<'_>,
    ) -> Result<Response, ModelError> {
        let (started, turn) = (*self.waiting_since.insert(Instant::now()), self.turns + 1);
        events.emit(Event::Asking {
            turn,
            tokens: (request.tokens() as f64 * self.density.clamp(1.0, 4.0)) as u64,
            window: model.window(),
        });
        let (mut watch, alarm) = (self.guard_history.watch(turn), Notify::new());
        let (mut calls_begun, mut bytes) = (0, 0);
        let mut listener = |delta: Delta| {
            if let Delta::Text(text) | Delta::Reasoning(text) | Delta::Arguments { text, .. } = delta {
                bytes += text.len() as u64;
            }
            match delta {
                Delta::Text(text) => events.emit(Event::Text { text: text.into() }),
                Delta::Reasoning(text) => events.emit(Event::Reasoning { text: text.into() }),
                Delta::Arguments { position, tool, .. } if position >= calls_begun => {
                    calls_begun = position + 1;
                    events.emit(Event::Calling { tool: tool.into() });
                }
                Delta::Arguments { .. } => {}
                Delta::Retry { wait, cause } => {
                    calls_begun = 0;
                    events.emit(Event::Retrying {
                        cause: events.mask(cause.into()),
                        wait_millis: wait.as_millis() as u64,
                    });
                }
            }
            watch.feed(delta);
            watch.interrupt.iter().for_each(|_| alarm.notify_one());
        };
        let replied = tokio::select! {
            biased;
            () = alarm.notified() => Ok(Reply::default()),
            replied = model.reply(request, &mut listener) => replied,
        };
        let (millis, interrupt) = (millis_since(started), watch.interrupt);
        (self.millis, self.waiting_since) = (self.millis + millis, None);
        let mut reply = replied?;
        self.turns = turn;
        let usage = self.count(request, &reply, bytes / 4);
        events.emit(Event::Replied { usage, millis });

        for call in &mut reply.calls {
            let made = call.clone();
            calls::repair(call);
            if *call != made {
                events.notice(Topic::Repair, format!("A call to `{}` was repaired.", call.name));
            }
        }
        let mut whole = self.guard_history.watch(turn);
        whole.read(&reply);
        let reminders = whole.reminders;
        if let Some(hit) = interrupt.or(whole.interrupt) {
            self.guard_history.note(&hit, turn, true);
            return Ok(Response::Interrupted(hit));
        }
        reminders.iter().for_each(|hit| self.guard_history.note(hit, turn, false));
        Ok(Response::Reply(reply, reminders))
    }

    fn count(&mut self, request: Request, reply: &Reply, streamed: u64) -> Usage {
        reply.usage.iter().for_each(|usage| self.density = usage.input as f64 / request.tokens().max(1) as f64);
        let estimate = || Usage { input: request.tokens(), output: streamed.max(tokens_in(reply)), ..Usage::default() };
        let usage = reply.usage.unwrap_or_else(estimate);
        self.usage += usage;
        self.usage_is_estimated |= reply.usage.is_none();
        usage
    }

    /// Has `model` sum up turns that are being dropped, given at most `room` bytes of them.
    pub async fn take_notes(
        &mut self,
        model: &dyn Model,
        earlier: &str,
        dropped: &[Message],
        room: usize,
        events: &Emitter,
    ) -> Option<String> {
        let turns = dropped.iter().map(|message| clip(&serde_json::to_string(message).unwrap_or_default(), 1500));
        let text =
            format!("Earlier notes:\n{earlier}\n\nTurns:\n{}", clip(&turns.collect::<Vec<_>>().join("\n"), room));
        let messages = [
            Message::System { text: include_str!("prompts/notes.md").into() },
            Message::User { text: events.mask(text) },
        ];
        let request = Request { messages: &messages, tools: &[] as &[ToolSpec], harder: false };
        let reply = model.reply(request, &mut |_| {}).await.ok()?;
        self.usage += reply.usage.unwrap_or_else(|| request.estimated_usage(&reply));
        Some(reply.text).filter(|notes| !notes.trim().is_empty())
    }
}
