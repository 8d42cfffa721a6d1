//! The history that goes to the model. It is valid for the strictest server, and only grows until it is compacted.

use forge_host::clip;
use forge_model::{Message, Reply, tokens_in};
use serde::{Deserialize, Serialize};

/// Stands between two messages that are not the model's, since strict servers want the roles to alternate.
const FILLER: &str = "(interrupted)";

#[derive(Default)]
pub struct Conversation {
    messages: Vec<Message>,
    /// What no compaction removes: the project, and the task in hand.
    opening: String,
    /// How many of the messages have gone out, and so may not change any more.
    sent: usize,
    /// How many are in the log as they are.
    saved: usize,
}

/// Keeps `keep` messages, and adds the others.
#[derive(Serialize, Deserialize)]
pub struct Change {
    keep: usize,
    messages: Vec<Message>,
    sent: usize,
}

impl Conversation {
    /// Makes it ready for more, however the last run ended.
    pub fn open(&mut self, system_prompt: &str, project: &str) {
        if self.messages.is_empty() {
            self.messages =
                vec![Message::System { text: system_prompt.trim().into() }, Message::User { text: project.into() }];
        }
        let answered = self.messages.iter().rev().take_while(|message| matches!(message, Message::Tool { .. })).count();
        if let Some(Message::Assistant(reply)) = self.messages.iter().rev().nth(answered).cloned() {
            for call in reply.calls.iter().skip(answered) {
                self.answer(&call.id, "Interrupted. It may have run, in whole or in part.".into());
            }
        }
        self.pin(project.into());
    }

    pub fn pin(&mut self, opening: String) {
        self.opening = opening;
    }

    /// Says something to the model. After tool results it joins the last one, since some servers
    /// accept no user message there.
    pub fn tell(&mut self, news: &str) {
        let length = self.messages.len();
        match self.messages[self.sent..].last_mut() {
            Some(Message::User { text } | Message::Tool { text, .. }) => {
                *text = format!("{text}\n\n{}", news.trim());
                self.saved = self.saved.min(length - 1);
            }
            _ => self.add_user_message(news),
        }
    }

    /// Passes the user's words on. A model may rightly distrust them inside a tool's result.
    pub fn relay(&mut self, words: &str) {
        if let Some(Message::Tool { .. }) = self.messages.last() {
            self.add_user_message(words)
        } else {
            self.tell(words)
        }
    }

    fn add_user_message(&mut self, text: &str) {
        if !matches!(self.messages.last(), Some(Message::Assistant(_))) {
            self.add_reply(Reply { text: FILLER.into(), ..Reply::default() });
        }
        self.messages.push(Message::User { text: text.trim().to_owned() });
    }

    pub fn take_unsaved(&mut self) -> Change {
        let keep = std::mem::replace(&mut self.saved, self.messages.len());
        Change { keep, messages: self.messages[keep..].to_vec(), sent: self.sent }
    }

    pub fn apply(&mut self, change: Change) {
        self.messages.truncate(change.keep);
        self.messages.extend(change.messages);
        (self.sent, self.saved) = (change.sent.min(self.messages.len()), self.messages.len());
    }

    pub fn last_words(&self) -> Option<&str> {
        let texts = self
            .messages
            .iter()
            .filter_map(|message| if let Message::Assistant(reply) = message { Some(reply.text.trim()) } else { None });
        { texts }.rfind(|text| !text.is_empty() && *text != FILLER)
    }

    pub fn has_turns(&self) -> bool {
        self.messages.len() > 2
    }

    pub fn add_reply(&mut self, reply: Reply) {
        self.messages.push(Message::Assistant(reply));
    }

    pub fn answer(&mut self, call_id: &str, text: String) {
        self.messages.push(Message::Tool { call_id: call_id.to_owned(), text });
    }

    /// Masks the secrets in the messages that are new, which then count as sent.
    pub fn seal(&mut self, mask: impl Fn(String) -> String) {
        for message in &mut self.messages[self.sent..] {
            if let Message::User { text } | Message::Tool { text, .. } = message {
                *text = mask(std::mem::take(text));
            }
        }
        self.sent = self.messages.len();
    }

    pub fn messages(&self) -> &[Message] {
        &self.messages
    }

    pub fn tokens(&self) -> u64 {
        tokens_in(&self.messages)
    }

    /// What no compaction can remove.
    pub fn least_tokens(&self) -> u64 {
        tokens_in(&(&self.messages[0], &self.opening))
    }

    /// Keeps the opening and as many of the latest whole turns as fit into `room` tokens. Gives the others.
    pub fn drop_all_but(&mut self, room: u64) -> Vec<Message> {
        let starts: Vec<usize> =
            (2..self.messages.len()).filter(|&at| matches!(self.messages[at], Message::Assistant(_))).collect();
        // The latest answers are what the model is waiting for, so they are shortened before they are given up.
        let latest = starts.last().map_or(self.messages.len(), |start| start + 1);
        if tokens_in(&&self.messages[latest..]) > room {
            let each = room as usize * 3 / (self.messages.len() - latest).max(1);
            for message in &mut self.messages[latest..] {
                if let Message::User { text } | Message::Tool { text, .. } = message {
                    *text = clip(text, each);
                }
            }
        }
        let fitting = starts.iter().rev().take_while(|&&start| tokens_in(&&self.messages[start..]) <= room).last();
        let first_kept = fitting.copied().unwrap_or(self.messages.len());
        (self.sent, self.saved) = (0, 0);
        self.messages.drain(2..first_kept).collect()
    }

    /// Puts `recap` after the opening, in place of any earlier one.
    pub fn recap(&mut self, recap: &str) {
        self.messages[1] = Message::User { text: format!("{}\n\n{recap}", self.opening) };
        (self.sent, self.saved) = (0, 0);
    }
}
