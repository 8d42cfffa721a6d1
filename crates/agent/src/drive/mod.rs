//! The loop: ask the model, run its calls or the gate, and steer.

mod closing;
mod context;
mod goals;
mod opening;
mod summary;

use std::sync::Arc;
use std::time::Instant;

use forge_config::Mode;
use forge_gate::{Allowances, feedback};
use forge_host::clip;
use forge_model::{Finish, Model, Reply, ToolSpec};
use forge_seam::{Fault, Finding, Tree};
use tokio_util::task::AbortOnDropHandle;

use crate::emitter::Emitter;
use crate::guards::GuardHistory;
use crate::journal::Goal;
use crate::plan::Plan;
use crate::requester::{Requester, Response};
use crate::session::{Memory, Record};
use crate::steer::{Action, Escalation, Turn, escalation, steer};
use crate::step::Step;
use crate::tools::{self, Patch};
use crate::work::Work;
use crate::{Ending, Setup, Topic};

pub enum Assignment {
    Task(String),
    /// Saves an approved plan from its Markdown, and implements it.
    Implement(Plan, String),
    /// Goes on with what the session has left unfinished.
    Resume,
    /// Makes these changes, which may be none, and asks the gate. The model only gets the task if that is not green.
    Apply(String, Patch),
    Check,
    Compact,
}

pub struct Run {
    setup: Arc<Setup>,
    events: Emitter,
    memory: Memory,
    /// With its place in the journal.
    goal: Option<(usize, Goal)>,
    /// The files as they were when the plan's current step began, if that step needs a change.
    step_start: Option<Arc<Tree>>,
    is_resumed: bool,
    specs: Vec<ToolSpec>,
    history: Vec<Turn>,
    escalation: Escalation,
    requester: Requester,
    /// The window, by our estimate of tokens, as far as refusals have shown it.
    shown_window: u64,
    /// The snapshot of the base, which is taken while the first request is under way.
    preparing: Option<AbortOnDropHandle<Result<Work, Fault>>>,
    work: Option<Work>,
    started: Instant,
    gate_millis: u64,
    closing: closing::Closing,
}

impl Run {
    pub fn new(setup: Arc<Setup>, events: Emitter, memory: Memory) -> Self {
        Self {
            specs: tools::specs(&setup),
            requester: Requester::new(GuardHistory::new(
                setup.guards.clone(),
                setup.project.workspace.clone(),
                Allowances::of(&setup.checks.allow),
            )),
            setup,
            events,
            memory,
            goal: None,
            step_start: None,
            is_resumed: false,
            history: Vec::new(),
            escalation: Escalation::None,

            shown_window: u64::MAX,
            preparing: None,
            work: None,
            started: Instant::now(),
            gate_millis: 0,
            closing: Default::default(),
        }
    }

    #[tracing::instrument(name = "run", level = "debug", skip_all)]
    pub async fn drive(&mut self, assignment: Assignment) -> Ending {
        let time = self.setup.budget.time;
        let working = async { self.run_assignment(assignment).await.unwrap_or_else(Ending::NoVerdict) };
        let Some(time) = time else { return working.await };
        let spent = |_| Ending::Stuck { reason: format!("the budget of {} s is spent", time.as_secs()) };
        tokio::time::timeout(time, working).await.unwrap_or_else(spent)
    }

    async fn take_turns(&mut self) -> Ending {
        loop {
            if let Some(reason) = self.setup.budget.spent(self.requester.turns, self.requester.usage) {
                return Ending::Stuck { reason };
            }
            self.relay_messages().await;
            self.escalation = if self.setup.has_steering { escalation(&self.history) } else { Escalation::None };
            match self.take_turn().await {
                Ok(turn) => self.history.push(turn),
                Err(ending) => return ending,
            }
            match steer(&self.history, self.setup.models.expert.is_some()) {
                Action::Escalate(escalation) if self.setup.has_steering => self.escalate(escalation).await,
                Action::Continue | Action::Escalate(_) => {}
                Action::Nudge(text) => self.memory.conversation.tell(text),
                Action::Stop(Ending::Green | Ending::NoChange | Ending::Answered) if self.events.has_messages() => {}
                Action::Stop(ending @ (Ending::Green | Ending::NoChange | Ending::Answered)) => {
                    if let Some(ending) =
                        self.close(ending).await.unwrap_or_else(|fault| Some(Ending::NoVerdict(fault)))
                    {
                        return ending;
                    }
                }
                Action::Stop(ending) => return ending,
            }
        }
    }

    async fn take_turn(&mut self) -> Result<Turn, Ending> {
        let response = self.ask().await?;
        let (reply, reminders) = match response {
            Response::Reply(reply, reminders) => (reply, reminders),
            Response::Interrupted(hit) => {
                self.events.notice(Topic::Interrupt, format!("The guard `{}` stopped the reply.", hit.name));
                self.memory.journal.setback(&hit.guidance);
                let conversation = &mut self.memory.conversation;
                conversation.add_reply(Reply { text: "(stopped before any call was made)".into(), ..Reply::default() });
                conversation.tell(&format!("Your reply was stopped, and nothing in it was run. {}", hit.guidance));
                return Ok(Turn::default());
            }
        };
        let is_cut = reply.finish == Finish::Length;
        // What filled the output would fill the context too.
        let text = if is_cut { clip(&reply.text, 600) } else { reply.text.clone() };
        self.memory.conversation.add_reply(Reply { text, ..reply.clone() });
        self.save();

        let room = self.room();
        self.await_work().await.map_err(Ending::NoVerdict)?.toolbox.fit_views_into(room);
        let (is_planning, is_talk) = (self.setup.policy.mode == Mode::Plan, self.is_only_talk());
        let mut turn = Turn { stopped: reply.calls.is_empty() && !is_cut, ..Turn::default() };
        turn.pasted_code = reply.text.contains("```") && !is_planning;
        let (mut step, conversation) = self.step(&mut turn);
        if is_cut {
            reply.calls.iter().for_each(|call| conversation.answer(&call.id, "Not run.".into()));
            conversation.tell(include_str!("../prompts/cut_off.md"));
            step.journal.setback("A reply was cut off at the output limit.");
        } else if !reply.calls.is_empty() {
            step.run_calls(&reply.calls, conversation).await.map_err(Ending::NoVerdict)?;
        } else if is_talk && !reply.text.trim().is_empty() {
            step.turn.ending = Some(Ending::Answered);
        } else if is_planning {
            conversation.tell(include_str!("../prompts/no_plan.md"));
        } else {
            conversation.tell(&step.check().await.map_err(Ending::NoVerdict)?);
        }
        for hit in &reminders {
            step.events.notice(Topic::Reminder, format!("The guard `{}` reminded the model.", hit.name));
            conversation.tell(&format!("Reminder: {}", hit.guidance));
        }
        step.work.baseline_news().iter().for_each(|news| conversation.tell(news));
        if step.work.has_map() && !reply.calls.is_empty() {
            step.work.take_map().await.iter().for_each(|map| conversation.tell(map));
        }
        let spent = std::mem::take(&mut step.work.toolbox.spent);
        self.requester.usage += spent;
        let has_tried =
            self.step_start.is_none() && self.work.as_ref().is_some_and(|work| work.toolbox.tracker.edits() > 0);
        Ok(Turn { has_changed: self.has_changed(), has_tried, ..turn })
    }

    async fn escalate(&mut self, escalation: Escalation) {
        let (doing, text) = match escalation {
            Escalation::None | Escalation::ExactErrors => {
                ("pointing at the first error", include_str!("../prompts/exact_errors.md"))
            }
            Escalation::Diagnosis => ("asking for a diagnosis", include_str!("../prompts/diagnose.md")),
            Escalation::MoreEffort => ("asking for more effort", include_str!("../prompts/more_effort.md")),
            Escalation::FreshStart => ("starting afresh on one error", include_str!("../prompts/fresh_start.md")),
            Escalation::Expert => ("handing over to the expert", include_str!("../prompts/expert.md")),
        };
        if self.setup.policy.mode == Mode::Plan {
            self.events.notice(Topic::Stall, "No progress: asking for the plan.");
            return self.memory.conversation.tell("You have seen enough. Call `plan` now.");
        }
        self.events.notice(Topic::Stall, format!("No progress: {doing}."));
        self.escalation = escalation;
        if escalation >= Escalation::FreshStart {
            self.compact(0, escalation == Escalation::FreshStart).await;
        } else if let Some((first, work)) = self.open_errors().first().zip(self.work.as_ref()) {
            let around = first
                .path
                .as_ref()
                .zip(first.line)
                .and_then(|(path, line)| work.toolbox.read_tools().lines_around(path, line));
            let [around, help] = [around, work.gate.help(&first.code)].map(Option::unwrap_or_default);
            let exact = format!("The first error is:\n{}\n{around}\n{help}", feedback::list([first]));
            self.memory.conversation.tell(&exact);
        }
        if self.history.last().is_some_and(|turn| turn.stopped && turn.pasted_code) {
            self.memory.conversation.tell(include_str!("../prompts/pasted.md"));
        }
        self.memory.conversation.tell(text);
    }

    /// Whether a reply without a call is an answer to the user, as opposed to a claim that the work is done.
    fn is_only_talk(&self) -> bool {
        let has_edited = self.work.as_ref().is_some_and(|work| work.toolbox.tracker.changed_paths().next().is_some());
        self.setup.policy.is_attended
            && !has_edited
            && (!self.is_resumed || self.setup.policy.mode == Mode::Plan)
            && matches!(self.goal, Some((_, Goal::Task(_))))
    }

    /// An edit that was taken back is no change. Bringing an earlier task's work to green is one.
    fn has_changed(&self) -> bool {
        self.work.as_ref().is_some_and(|work| match (&self.goal, &self.step_start) {
            (Some((_, Goal::Plan(file))), Some(start)) => work
                .toolbox
                .tracker
                .tree()
                .visible_changes_since(start)
                .iter()
                .any(|change| change.path != *file && work.toolbox.tracker.has_touched(&change.path)),
            (Some((_, Goal::Plan(_))), None) => true,
            _ => work.has_inherited || work.toolbox.tracker.changed_paths().next().is_some(),
        })
    }

    fn model(&self) -> Arc<dyn Model> {
        let models = &self.setup.models;
        let expert = models.expert.as_ref().filter(|_| self.escalation == Escalation::Expert);
        expert.or(models.plan.as_ref().filter(|_| self.setup.policy.mode == Mode::Plan)).unwrap_or(&models.code).clone()
    }

    fn open_errors(&self) -> &[Finding] {
        self.work.as_ref().map_or(&[], |work| &work.known)
    }

    async fn await_work(&mut self) -> Result<&mut Work, Fault> {
        if let Some(preparing) = &mut self.preparing {
            let prepared = preparing.await;
            self.preparing = None;
            let work = self.work.insert(prepared.expect("taking the snapshot does not panic")?);
            work.toolbox.seen = std::mem::take(&mut self.memory.seen);
            work.toolbox.instructed = std::mem::take(&mut self.memory.instructed);
        }
        Ok(self.work.as_mut().expect("the work has been prepared"))
    }

    fn step<'a>(&'a mut self, turn: &'a mut Turn) -> (Step<'a>, &'a mut crate::conversation::Conversation) {
        let work = self.work.as_mut().expect("the work has been prepared");
        let Memory { journal, conversation, .. } = &mut self.memory;
        (
            Step { work, events: &self.events, setup: &self.setup, journal, turn, gate_millis: &mut self.gate_millis },
            conversation,
        )
    }

    fn save(&mut self) {
        let (change, journal) = (self.memory.conversation.take_unsaved(), self.memory.journal.take_unsaved());
        self.events.record(&Record::Context { change, journal });
    }
}
