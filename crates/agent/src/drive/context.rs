//! Making each request fit the model's window.

use forge_model::{ModelError, Request, tokens_in};
use forge_seam::Fault;

use super::Run;
use crate::journal::{Entry, Goal};
use crate::requester::Response;
use crate::steer::Escalation;
use crate::{Ending, Plan, Topic};

/// In bytes, however large the window is.
const LONGEST_RECAP: usize = 12_000;

impl Run {
    /// The window, by our estimate of tokens.
    fn window(&self) -> u64 {
        self.model().window().map_or(u64::MAX, |window| self.requester.estimated(window)).min(self.shown_window)
    }

    /// The tokens that the turns and their recap can take.
    pub(super) fn room(&self) -> u64 {
        self.window().saturating_sub(self.memory.conversation.least_tokens() + tokens_in(&self.specs))
    }

    pub(super) fn size(&self) -> u64 {
        self.memory.conversation.tokens() + tokens_in(&self.specs)
    }

    /// Keeps `kept` tokens of the latest turns, and sums up the others.
    pub(super) async fn compact(&mut self, kept: u64, only_one_error: bool) {
        let dropped = self.memory.conversation.drop_all_but(kept);
        self.recap(only_one_error);
        if let Some(model) = self.setup.models.compact.clone().filter(|_| !dropped.is_empty()) {
            let room = model.window().unwrap_or(self.window()).min(30_000) as usize * 2;
            let notes =
                self.requester.take_notes(&*model, self.memory.journal.notes(), &dropped, room, &self.events).await;
            notes.map(|notes| self.memory.journal.add(Entry::Notes(notes)));
            self.recap(only_one_error);
        }
        self.work.as_mut().map_or(&mut self.memory.instructed, |work| &mut work.toolbox.instructed).clear();
    }

    fn recap(&mut self, only_one_error: bool) {
        let changes = self.work.as_ref().map(|work| work.toolbox.tracker.changes()).unwrap_or_default();
        let (open, journal, current) =
            (self.open_errors(), &self.memory.journal, self.goal.as_ref().map(|(at, _)| *at));
        let open = &open[..if only_one_error { open.len().min(1) } else { open.len() }];
        let mut recap = journal.recap(current, &changes, open, self.room().min(LONGEST_RECAP as u64) as usize);
        let approved = journal.open_plan().filter(|(at, _)| Some(*at) != current).and_then(|(_, goal)| match goal {
            Goal::Plan(file) => Plan::read(&self.setup.project.workspace, file).ok(),
            Goal::Task(_) => None,
        });
        recap.extend(journal.draft().map(|plan| format!("\n\nThe plan that you presented:\n{plan}")));
        recap.extend(approved.map(|plan| format!("\n\nThe approved plan, which is on hold:\n{plan}")));
        self.memory.conversation.recap(&recap);
    }

    /// A request that the server finds too long is made shorter, for as long as that is possible.
    pub(super) async fn ask(&mut self) -> Result<Response, Ending> {
        let (model, harder) = (self.model(), (Escalation::MoreEffort..Escalation::Expert).contains(&self.escalation));
        let mut refusal: Option<(ModelError, u64)> = None;
        let error = loop {
            // A quarter of the room is left for the reply.
            let can_shrink = self.requester.turns > 0 || self.memory.conversation.has_turns();
            if can_shrink && self.size() > self.window() - self.room() / 4 {
                self.compact(self.room() / 3, false).await;
                self.events.notice(Topic::Compaction, "The context was nearly full, so earlier turns were summed up.");
            }
            let tokens = self.size();
            if let Some((error, _)) = refusal.take_if(|(_, refused)| tokens >= *refused) {
                break error;
            }
            self.memory.conversation.seal(|text| self.events.mask(text));
            self.save();
            let request = Request { messages: self.memory.conversation.messages(), tools: &self.specs, harder };
            match self.requester.ask(&self.events, &*model, request).await {
                Ok(response) => return Ok(response),
                Err(error @ ModelError::Overflow(_)) => {
                    self.shown_window = tokens * 7 / 8;
                    refusal = Some((error, tokens));
                }
                Err(error) => break error,
            }
        };
        Err(Ending::ModelFailed(
            Fault::new(self.events.mask(error.to_string()), error.remedy()).of_kind(forge_seam::FaultKind::Model),
        ))
    }
}
