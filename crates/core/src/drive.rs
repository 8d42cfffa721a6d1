//! The loop: ask the model, run its calls or the gate, and steer.

use std::sync::Arc;
use std::time::Instant;

use forge_host::{Masker, clip};
use forge_model::{Finish, Model, ModelError, Reply, Request, ToolSpec, tokens_in};
use forge_seam::{Fault, Finding, Report, count};
use tokio::task::JoinHandle;

use crate::asking::{Asker, Heard};
use crate::conversation::Conversation;
use crate::event::{Events, millis_since};
use crate::journal::Journal;
use crate::steer::{Action, Rung, Turn, rung, steer};
use crate::step::{Step, Work};
use crate::{Ending, Setup, Summary, briefing, feedback, needed_allowances, tools};

const CUT_OFF: &str = include_str!("prompts/cut_off.md");
/// In bytes, however large the window is.
const LONGEST_RECAP: usize = 12_000;

pub struct Run {
    setup: Arc<Setup>,
    events: Events,
    conversation: Conversation,
    specs: Vec<ToolSpec>,
    masker: Masker,
    history: Vec<Turn>,
    journal: Journal,
    asker: Asker,
    /// The window, by our estimate of tokens, as far as refusals have shown it.
    shown_window: u64,
    /// The snapshot of the base, which is taken while the first request is under way.
    preparing: Option<JoinHandle<Result<Work, Fault>>>,
    work: Option<Work>,
    started: Instant,
    gate_millis: u64,
}

impl Run {
    pub fn start(setup: Arc<Setup>, events: Events, task: &str) -> Self {
        Self {
            conversation: Conversation::new(briefing::SYSTEM_PROMPT, briefing::opening(&setup, task)),
            preparing: Some(tokio::spawn(Work::prepare(setup.clone(), events.clone(), task.to_owned()))),
            masker: setup.masker.clone(),
            specs: tools::specs(setup.edit_tool),
            setup,
            events,
            history: Vec::new(),
            journal: Journal::default(),
            asker: Asker::default(),
            shown_window: u64::MAX,
            work: None,
            started: Instant::now(),
            gate_millis: 0,
        }
    }

    pub async fn drive(&mut self) -> Ending {
        let Some(time) = self.setup.budget.time else { return self.take_turns().await };
        let spent = |_| Ending::Stuck { reason: format!("the budget of {} s is spent", time.as_secs()) };
        tokio::time::timeout(time, self.take_turns()).await.unwrap_or_else(spent)
    }

    async fn take_turns(&mut self) -> Ending {
        loop {
            if let Some(reason) = self.setup.budget.spent(self.asker.turns, self.asker.usage) {
                return Ending::Stuck { reason };
            }
            match self.take_turn().await {
                Ok(turn) => self.history.push(turn),
                Err(ending) => return ending,
            }
            match steer(&self.history, self.setup.models.expert.is_some()) {
                Action::Continue => {}
                Action::Nudge(text) => self.conversation.tell(text),
                Action::Climb(rung) => self.climb(rung).await,
                Action::Stop(ending) => return ending,
            }
        }
    }

    fn model(&self) -> Arc<dyn Model> {
        let models = &self.setup.models;
        models.expert.as_ref().filter(|_| rung(&self.history) == Rung::Expert).unwrap_or(&models.code).clone()
    }

    fn open_errors(&self) -> &[Finding] {
        self.work.as_ref().map_or(&[], |work| &work.known)
    }

    async fn climb(&mut self, rung: Rung) {
        let (doing, text) = match rung {
            Rung::Ground | Rung::ExactErrors => {
                ("pointing at the first error", include_str!("prompts/exact_errors.md"))
            }
            Rung::Diagnosis => ("asking for a diagnosis", include_str!("prompts/diagnose.md")),
            Rung::MoreEffort => ("asking for more effort", include_str!("prompts/more_effort.md")),
            Rung::FreshStart => ("starting afresh on one error", include_str!("prompts/fresh_start.md")),
            Rung::Expert => ("handing over to the expert", include_str!("prompts/expert.md")),
        };
        self.events.notice(format!("No progress: {doing}."));
        if rung >= Rung::FreshStart {
            self.compact(0, rung == Rung::FreshStart).await;
        } else if let Some((first, work)) = self.open_errors().first().zip(self.work.as_ref()) {
            let around =
                first.path.as_ref().zip(first.line).and_then(|(path, line)| work.toolbox.lines_around(path, line));
            let exact = format!("The first error is:\n{}\n{}", feedback::list([first]), around.unwrap_or_default());
            self.conversation.tell(&exact);
        }
        if self.history.last().is_some_and(|turn| turn.stopped && turn.pasted_code) {
            self.conversation.tell(include_str!("prompts/pasted.md"));
        }
        self.conversation.tell(text);
    }

    /// The window, by our estimate of tokens.
    fn window(&self) -> u64 {
        self.model().window().map_or(u64::MAX, |window| self.asker.estimated(window)).min(self.shown_window)
    }

    /// The tokens that the turns and their recap can take.
    fn room(&self) -> u64 {
        self.window().saturating_sub(self.conversation.least_tokens() + tokens_in(&self.specs))
    }

    /// Keeps `kept` tokens of the latest turns, and sums up the others.
    async fn compact(&mut self, kept: u64, only_one_error: bool) {
        let dropped = self.conversation.drop_all_but(kept);
        if let Some(model) = self.setup.models.compact.clone().filter(|_| !dropped.is_empty()) {
            let room = model.window().unwrap_or(self.window()).min(30_000) as usize * 2;
            let notes = self.asker.take_notes(&*model, &self.journal.notes, &dropped, room).await;
            notes.into_iter().for_each(|notes| self.journal.notes = notes);
        }
        let changes = self.work.as_ref().map(|work| work.toolbox.changes()).unwrap_or_default();
        let open = self.open_errors();
        let open = &open[..if only_one_error { open.len().min(1) } else { open.len() }];
        let recap = self.journal.recap(&changes, open, self.room().min(LONGEST_RECAP as u64) as usize);
        if self.asker.turns > 0 {
            self.conversation.recap(&recap);
        }
    }

    /// A request that the server finds too long is made shorter, for as long as that is possible.
    async fn ask(&mut self) -> Result<Heard, Ending> {
        let size = |run: &Self| run.conversation.tokens() + tokens_in(&run.specs);
        let (model, harder) =
            (self.model(), rung(&self.history) >= Rung::MoreEffort && rung(&self.history) < Rung::Expert);
        let mut refusal: Option<(ModelError, u64)> = None;
        loop {
            // A quarter of the room is left for the reply.
            if size(self) > self.window() - self.room() / 4 && self.asker.turns > 0 {
                self.compact(self.room() / 3, false).await;
                self.events.notice("The context was nearly full, so earlier turns were summed up.");
            }
            let failed = |error: ModelError, masker: &Masker| {
                Ending::ModelFailed(Fault::new(masker.mask(error.to_string()), error.remedy()))
            };
            if let Some((error, _)) = refusal.take_if(|(_, refused)| size(self) >= *refused) {
                return Err(failed(error, &self.masker));
            }
            let tokens = size(self);
            let request = Request { messages: self.conversation.outgoing(&self.masker), tools: &self.specs, harder };
            match self.asker.ask((&self.setup, &self.events, &self.masker), &*model, request).await {
                Ok(heard) => return Ok(heard),
                Err(error @ ModelError::Overflow(_)) => {
                    self.shown_window = tokens * 7 / 8;
                    refusal = Some((error, tokens));
                }
                Err(error) => return Err(failed(error, &self.masker)),
            }
        }
    }

    async fn take_turn(&mut self) -> Result<Turn, Ending> {
        let heard = self.ask().await?;
        if let Some(preparing) = &mut self.preparing {
            let prepared = preparing.await;
            self.preparing = None;
            let work = prepared.expect("taking the snapshot does not panic").map_err(Ending::NoVerdict)?;
            self.masker.learn(self.work.insert(work).toolbox.tree());
        }
        let (reply, reminders) = match heard {
            Heard::Reply(reply, reminders) => (reply, reminders),
            Heard::Interrupted(hit) => {
                self.events.notice(format!("The guard `{}` stopped the reply.", hit.name));
                self.journal.setback(&hit.guidance);
                self.conversation.hear(Reply { text: "(stopped before any call was made)".into(), ..Reply::default() });
                self.conversation.tell(&format!("Your reply was stopped, and nothing in it was run. {}", hit.guidance));
                return Ok(Turn::default());
            }
        };
        let room = self.room();
        let work = self.work.as_mut().expect("the base is ready once the first reply is in");
        work.toolbox.fit_views_into(room);
        let stopped = reply.calls.is_empty() && reply.finish == Finish::Complete;
        let mut turn = Turn { stopped, pasted_code: reply.text.contains("```"), ..Turn::default() };
        let mut step = Step {
            work,
            events: &self.events,
            masker: &mut self.masker,
            journal: &mut self.journal,
            turn: &mut turn,
            gate_millis: &mut self.gate_millis,
        };
        if reply.finish == Finish::Length {
            // What filled the output would fill the context too.
            self.conversation.hear(Reply { text: clip(&reply.text, 600), ..reply.clone() });
            reply.calls.iter().for_each(|call| self.conversation.answer(&call.id, "Not run.".into()));
            self.conversation.tell(CUT_OFF);
            step.journal.setback("A reply was cut off at the output limit.");
        } else if stopped {
            self.conversation.hear(reply);
            self.conversation.tell(&step.check().await.map_err(Ending::NoVerdict)?);
        } else {
            self.conversation.hear(reply.clone());
            let answers = step.run_calls(&reply.calls).await.map_err(Ending::NoVerdict)?;
            reply.calls.iter().zip(answers).for_each(|(call, answer)| self.conversation.answer(&call.id, answer));
        }
        reminders.iter().for_each(|hit| self.conversation.tell(&format!("Reminder: {}", hit.guidance)));
        work.baseline_news().iter().for_each(|news| self.conversation.tell(news));
        Ok(turn)
    }

    pub async fn finish(mut self, ending: Ending) -> Summary {
        if let Some(preparing) = self.preparing.take() {
            preparing.abort();
        }
        let (mut files, mut report, mut needs) =
            (Vec::new(), None, self.history.last().and_then(|turn| turn.asks.clone()).into_iter().collect::<Vec<_>>());
        if let Some(work) = &mut self.work {
            // A command that was interrupted may have changed files too.
            work.toolbox.settle().await.ok();
            files = work.toolbox.changes();
            report = work.judged.take().filter(|(tree, _)| *tree == work.toolbox.tree().id()).map(|(_, report)| report);
            if matches!(ending, Ending::Blocked { .. } | Ending::Stuck { .. }) {
                let seen = work.judge.weakenings(work.toolbox.tree()).await;
                needs.extend(needed_allowances(seen.iter().chain(report.iter().flat_map(Report::findings))));
                needs.sort();
                needs.dedup();
            }
        }
        let note = matches!(ending, Ending::Stuck { .. }).then(|| self.masker.mask(self.hand_over(report.is_some())));
        Summary {
            ending,
            report,
            needs,
            note,
            files,
            turns: self.asker.turns,
            usage: self.asker.usage,
            usage_is_estimated: self.asker.usage_is_estimated,
            millis: millis_since(self.started),
            model_millis: self.asker.millis(),
            gate_millis: self.gate_millis,
        }
    }

    fn hand_over(&self, has_report: bool) -> String {
        let (mut parts, open) = (vec![self.journal.hand_over()], self.open_errors());
        parts
            .extend((!has_report && !open.is_empty()).then(|| format!("Last known errors:\n{}", feedback::list(open))));
        if let Some(work) = &self.work
            && let Some(best) = work.checkpoints.better_than(open)
            && let Ok(file) = work.toolbox.save_patch("best", work.toolbox.tree(), &best.tree)
        {
            let errors = count(best.errors.len(), "error");
            parts.push(format!("An earlier state had {errors}. To go back to it: patch -p1 < {file}"));
        }
        parts.push("Any edits are kept. Run again with a hint in the task, or with a stronger model.".into());
        parts.join("\n")
    }
}
