//! The history that goes to the model. It only grows, and is valid for the strictest server.

use forge_host::Masker;
use forge_model::{Message, Reply};

pub struct Conversation {
    messages: Vec<Message>,
    /// How many of the messages have gone out, and so may not change any more.
    sent: usize,
}

impl Conversation {
    pub fn new(system_prompt: &str) -> Self {
        Self { messages: vec![Message::System { text: system_prompt.trim().to_owned() }], sent: 0 }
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
}
