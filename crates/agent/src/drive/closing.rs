//! What may still send the model back to work when it has stopped on a green: hooks and the review.

use std::time::Instant;

use forge_gate::feedback;
use forge_seam::{Check, CheckName, CheckResult, Digest, Fault, Outcome, Status, Verdict, millis_since};

use super::Run;
use crate::extensions::{HookEvent, Reviewer};
use crate::journal::Goal;
use crate::read_tools::ReadTools;
use crate::steer::Turn;
use crate::subagents::Subagents;
use crate::{Ending, Event, Topic};

/// Whoever is never content would otherwise use up the whole budget.
const MOST_OBJECTIONS: usize = 8;
const MOST_REVIEWS: usize = 3;

#[derive(Default)]
pub struct Closing {
    objections: usize,
    /// Each with the tree that it is about.
    reviews: Vec<(Digest, CheckResult)>,
    /// A plan is reviewed when it is whole.
    pub has_steps_to_come: bool,
}

impl Run {
    /// How the run ends, or `None` if the model has been given more to do.
    pub(super) async fn close(&mut self, ending: Ending) -> Result<Option<Ending>, Fault> {
        let (news, is_last_word) = match self.hooks_objection(&ending).await? {
            Some(news) => (
                news,
                (self.closing.objections >= MOST_OBJECTIONS)
                    .then(|| format!("a Stop hook stood in the way {MOST_OBJECTIONS} times")),
            ),
            None if ending == Ending::Green
                && let Some(news) = self.reviewers_objection().await? =>
            {
                (
                    news,
                    (self.closing.reviews.len() >= MOST_REVIEWS)
                        .then(|| format!("the review still blocks after {MOST_REVIEWS} rounds")),
                )
            }
            None => return Ok(Some(ending)),
        };
        self.history.clear();
        self.memory.conversation.tell(&news);
        Ok(is_last_word.map(|reason| Ending::Stuck { reason }))
    }

    async fn hooks_objection(&mut self, ending: &Ending) -> Result<Option<String>, Fault> {
        let last_words = self.memory.conversation.last_words().map(str::to_owned);
        let stop = HookEvent::Stop { is_repeat: self.closing.objections > 0, last_words: last_words.as_deref() };
        let toolbox = &mut self.await_work().await?.toolbox;
        let judged = toolbox.tracker.tree().id();
        let result = toolbox.run_hooks(&[stop]).await?;
        let has_moved = toolbox.tracker.tree().id() != judged;
        let news = match result.objection.filter(|_| result.halt.is_none()) {
            Some(why) => {
                self.events.notice(Topic::Hook, format!("A Stop hook objects: {why}"));
                Some(format!("A hook of the user's says that you are not done: {why}"))
            }
            None if has_moved && *ending != Ending::Answered => {
                let mut turn = Turn::default();
                let news = format!("{} {}", result.context.join(" "), self.step(&mut turn).0.check().await?);
                turn.report.filter(|report| report.verdict() != Verdict::Green).map(|_| news)
            }
            None => None,
        };
        self.closing.objections += usize::from(news.is_some());
        Ok(news)
    }

    /// The review becomes a part of the run's report.
    async fn reviewers_objection(&mut self) -> Result<Option<String>, Fault> {
        let Some(reviewer) = self.setup.reviewer.clone().filter(|_| !self.closing.has_steps_to_come) else {
            return Ok(None);
        };
        let tree = self.await_work().await?.toolbox.tracker.tree().id();
        // Asking again about the same code would only be a second throw of the dice.
        let result = match self.closing.reviews.iter().find(|(reviewed, _)| *reviewed == tree) {
            Some((_, earlier)) => earlier.clone(),
            None => self.review(&*reviewer).await?,
        };
        self.closing.reviews.push((tree, result.clone()));
        let report = forge_seam::Report { checks: vec![result.clone()] };
        self.events.emit(Event::Checked { report: report.clone(), millis: 0 });
        self.await_work().await?.judged.iter_mut().for_each(|(_, whole)| whole.checks.push(result.clone()));
        match result.outcome {
            Outcome::NoVerdict(fault) => Err(fault),
            outcome => Ok((outcome.status() == Status::Failed).then(|| {
                format!("The gate is green, but a review found this:\n{}\nFix it and add a test. If a finding is wrong, call `blocked` and say why.", feedback::list(&report.errors()))
            })),
        }
    }

    async fn review(&mut self, reviewer: &dyn Reviewer) -> Result<CheckResult, Fault> {
        self.events.notice(Topic::General, "Asking for a review.");
        let (started, policy, masker) = (Instant::now(), self.setup.policy.clone(), self.events.masker());
        let task = match &self.goal {
            Some((_, Goal::Task(text))) => text.clone(),
            _ => self.memory.journal.planned_requests(),
        };
        let work = self.await_work().await?;
        // A skill that the model has loaded hides nothing from its reviewers.
        let subagents =
            Subagents::new(ReadTools::new(work.gate.clone(), work.toolbox.tracker.tree().clone()), policy, masker);
        let outcome = reviewer.review(&subagents, &task).await;
        let (usage, millis) = (subagents.usage(), millis_since(started));
        self.requester.usage += usage;
        self.events.emit(Event::Consulted { role: "review".into(), usage, millis });
        Ok(CheckResult { check: Check::addition(CheckName::Review), outcome, millis })
    }
}
