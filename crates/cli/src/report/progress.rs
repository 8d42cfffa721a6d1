//! A run as it happens: a spinner on a terminal, and plain lines anywhere.

use forge_agent::Event;
use forge_term::Spinner;

use super::transcript::{activity, transcript};
use forge_term::style::{PLAIN, paint};

pub struct LiveRun {
    spinner: Spinner,
    /// The model's text since its last line break.
    unfinished_line: String,
}

impl LiveRun {
    pub fn new() -> Self {
        Self { spinner: Spinner::start("starting"), unfinished_line: String::new() }
    }

    pub fn show(&mut self, event: &Event) {
        match event {
            Event::Text { text } => return self.say(text),
            Event::Replied { .. } => self.say("\n"),
            Event::Retrying { .. } => self.unfinished_line.clear(),
            Event::Asking { .. } | Event::Checking => self.spinner.reset_elapsed(),
            _ => {}
        }
        activity(event).iter().for_each(|activity| self.spinner.set(activity));
        transcript(event).iter().for_each(|text| self.spinner.print(text));
    }

    fn say(&mut self, text: &str) {
        for piece in text.split_inclusive('\n') {
            self.unfinished_line.push_str(piece);
            if piece.ends_with('\n') {
                let line = std::mem::take(&mut self.unfinished_line);
                line.lines()
                    .filter(|line| !line.trim().is_empty())
                    .for_each(|line| self.spinner.print(&paint(PLAIN, line)));
            }
        }
        self.spinner.set(&self.unfinished_line);
    }
}
