//! The history that goes to the model. It is valid for the strictest server, and only grows until it is compacted.

use forge_host::{Masker, clip};
use forge_model::{Message, Reply, tokens_in};

pub struct Conversation {
    messages: Vec<Message>,
    opening: String,
    /// How many of the messages have gone out, and so may not change any more.
    sent: usize,
}

impl Conversation {
    pub fn new(system_prompt: &str, opening: String) -> Self {
        let messages =
            vec![Message::System { text: system_prompt.trim().into() }, Message::User { text: opening.clone() }];
        Self { messages, opening, sent: 0 }
    }

    /// Says something to the model. After tool results it joins the last one, since some servers
    /// accept no user message there.
    pub fn tell(&mut self, news: &str) {
        match self.messages[self.sent..].last_mut() {
            Some(Message::User { text } | Message::Tool { text, .. }) => *text = format!("{text}\n\n{}", news.trim()),
            _ => self.messages.push(Message::User { text: news.trim().to_owned() }),
        }
    }

    pub fn hear(&mut self, reply: Reply) {
        self.messages.push(Message::Assistant(reply));
    }

    pub fn answer(&mut self, call_id: &str, text: String) {
        self.messages.push(Message::Tool { call_id: call_id.to_owned(), text });
    }

    /// The messages for the next request, with secrets masked in those that are new.
    pub fn outgoing(&mut self, masker: &Masker) -> &[Message] {
        for message in &mut self.messages[self.sent..] {
            if let Message::User { text } | Message::Tool { text, .. } = message {
                *text = masker.mask(std::mem::take(text));
            }
        }
        self.sent = self.messages.len();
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
        self.sent = 0;
        self.messages.drain(2..first_kept).collect()
    }

    /// Puts `recap` after the opening, in place of any earlier one.
    pub fn recap(&mut self, recap: &str) {
        self.messages[1] = Message::User { text: format!("{}\n\n{recap}", self.opening) };
        self.sent = 0;
    }
}
