//! Acting on a reply: running its calls, and asking the gate.

use std::sync::Arc;
use std::time::{Duration, Instant};

use forge_changes::Tracker;
use forge_gate::feedback;
use forge_model::ToolCall;
use forge_seam::{Check, CheckName, Fault, Finding, Status, Tree, Verdict, millis_since, not_in};
use tokio_util::task::AbortOnDropHandle;

use crate::calls::Call;
use crate::conversation::Conversation;
use crate::emitter::Emitter;
use crate::journal::Journal;
use crate::steer::Turn;
use crate::tools::{describe_fix, parse_call};
use crate::work::{CheckAhead, Work};
use crate::{Answer, Ending, Event, Plan, Question, Setup, Topic};

/// A model that edits again this soon would only have the check cancelled.
const PAUSE_BEFORE_CHECKING_AHEAD: Duration = Duration::from_millis(300);

/// The part of a turn that follows the model's reply.
pub struct Step<'a> {
    pub work: &'a mut Work,
    pub events: &'a Emitter,
    pub setup: &'a Setup,
    pub journal: &'a mut Journal,
    pub turn: &'a mut Turn,
    pub gate_millis: &'a mut u64,
}

impl Step<'_> {
    /// Each answer goes into the conversation at once, so that an interrupt loses none.
    pub async fn run_calls(&mut self, calls: &[ToolCall], conversation: &mut Conversation) -> Result<(), Fault> {
        let mut has_unjudged_edit = false;
        for made in calls {
            let call = parse_call(made, self.setup);
            let subject = call.as_ref().map(Call::subject).unwrap_or_default();
            let step = format!("{} {subject}", made.name);
            self.events.emit(Event::ToolStarted { tool: made.name.clone(), subject });
            let answer = match call {
                _ if self.turn.ending.is_some() => Err("Not run.".into()),
                Err(fault) => Err(fault),
                Ok(Call::Check {}) => {
                    has_unjudged_edit = false;
                    Ok(self.check().await?)
                }
                Ok(Call::Blocked { reason, allow }) => {
                    self.turn.asks = allow.filter(|allow| allow.parse::<forge_config::Allowance>().is_ok());
                    self.turn.ending = Some(Ending::Blocked { reason });
                    Ok("The user has been told.".into())
                }
                Ok(Call::Plan { title, steps }) => {
                    self.turn.ending = Some(Ending::Planned { plan: Plan { title, steps } });
                    Ok("The user has been shown the plan.".into())
                }
                Ok(Call::Ask { question }) => {
                    self.turn.novel = true;
                    let words = match self.events.ask(Question::Task { text: question.clone() }).await {
                        Answer::Words(words) if words.is_empty() => "Decide for yourself.".into(),
                        Answer::Words(words) => words,
                        Answer::Yes | Answer::Always => "Yes.".into(),
                    };
                    self.journal.add(crate::journal::Entry::Remark(format!("{words} (asked: {question})")));
                    Ok(words)
                }
                Ok(call) => {
                    self.work.ahead.take_if(|_| call.may_write());
                    let used = self.work.toolbox.run(made, call).await?;
                    self.turn.ending = self.work.toolbox.halt.take().map(|reason| Ending::Blocked { reason });
                    self.events.learn_secrets(&self.setup.project.workspace);
                    self.turn.novel |= used.novel;
                    if used.edited {
                        self.journal.note_edit();
                        self.work.baseline.leave_the_repo();
                        has_unjudged_edit = true;
                    }
                    used.answer
                }
            };
            match &answer {
                Ok(_) => self.journal.step(&step),
                Err(fault) => self.journal.setback(&format!("{step}: {fault}")),
            }
            let (ok, output) =
                (answer.is_ok(), self.events.mask(answer.unwrap_or_else(|fault| format!("Error: {fault}"))));
            self.events.emit(Event::ToolFinished { tool: made.name.clone(), ok, output: output.clone() });
            conversation.answer(&made.id, output);
        }
        if has_unjudged_edit && self.turn.ending.is_none() {
            self.probe().await.iter().for_each(|news| conversation.tell(news));
        }
        Ok(())
    }

    async fn probe(&mut self) -> Option<String> {
        let started = Instant::now();
        let report = self.work.gate.probe(self.work.toolbox.tracker.tree().clone()).await;
        let errors = report.errors();
        let fresh: Vec<Finding> = not_in(&errors, &self.work.known).into_iter().cloned().collect();
        let old: Vec<&Finding> = not_in(&errors, &fresh);
        let millis = millis_since(started);
        *self.gate_millis += millis;
        let mut news = Vec::new();
        if !fresh.is_empty() {
            self.journal.setback(&format!("An edit caused {}", feedback::list(&fresh[..1])));
            news.push(format!("Errors now:\n{}{}", feedback::list(&fresh), self.work.help_with(&fresh)));
        }
        if !old.is_empty() {
            let places: Vec<String> =
                old.iter().take(8).map(|old| format!("{} {}", old.place().unwrap_or_default(), old.code)).collect();
            news.push(format!("Still open ({}): {}", old.len(), places.join(", ")));
        }
        if errors.is_empty()
            && report.of(Check::own(CheckName::Types)).is_some_and(|types| types.status() == Status::Passed)
        {
            news.push("No type errors from this.".into());
        }
        news.extend(self.work.new_warnings(&report));
        if report.checks.is_empty() && !self.work.known.is_empty() && self.work.gate.is_back_at_the_start() {
            news.push("That undid your edits.".into());
            self.work.known.clear();
        }
        if errors.is_empty() && !self.work.baseline.is_running() {
            let (gate, begins) = (self.work.gate.clone(), Instant::now() + PAUSE_BEFORE_CHECKING_AHEAD);
            let task = AbortOnDropHandle::new(tokio::spawn(async move {
                tokio::time::sleep_until(begins.into()).await;
                gate.check().await
            }));
            self.work.ahead = Some(CheckAhead { tree: self.work.toolbox.tracker.tree().id(), begins, task });
        }
        self.events.emit(Event::Probed { findings: fresh, millis });
        let probed = |finding: &Finding| {
            report
                .checks
                .iter()
                .any(|result| result.check.name == finding.check && result.outcome.status() != Status::Skipped)
        };
        self.work.known.retain(|finding| !probed(finding));
        self.work.known.extend(errors);
        (!news.is_empty()).then(|| news.join("\n"))
    }

    pub async fn check(&mut self) -> Result<String, Fault> {
        self.events.emit(Event::Checking);
        let started = Instant::now();
        self.work.toolbox.refresh().await?;
        self.work.baseline.make_way(self.work.toolbox.tracker.tree());
        let (gate, now) = (self.work.gate.clone(), self.work.toolbox.tracker.tree().id());
        let mut judged = match self.work.ahead.take().filter(|ahead| ahead.tree == now && ahead.begins < started) {
            Some(ahead) => ahead.task.await.expect("a check does not panic")?,
            None => gate.check().await?,
        };
        let mut fixes = Vec::new();
        if self.setup.has_autofix && judged.1.verdict() == Verdict::Red {
            (judged, fixes) = gate.fix(&mut self.work.toolbox, judged).await?;
        }
        if judged.0.id() != self.work.toolbox.tracker.tree().id() {
            self.work.toolbox.refresh().await?;
        }
        self.work.toolbox.tracker.note_what_checks_wrote()?;
        fixes.iter().for_each(|fix| self.events.notice(Topic::Fix, fix.to_string()));
        let fixed: String = fixes.iter().map(describe_fix).collect();
        let (tree, report) = judged;
        let millis = millis_since(started);
        *self.gate_millis += millis;
        self.events.emit(Event::Checked { report: report.clone(), millis });
        if report.verdict() == Verdict::Green {
            self.work.toolbox.tracker.mark_green()?;
        }
        self.work.known = report.errors();
        self.work.judged = Some((tree.id(), report.clone()));
        let undone = if report.verdict() == Verdict::NoVerdict { None } else { self.roll_back_if_worse(&tree).await? };
        let mut verdict = feedback::verdict(&report) + &self.work.help_with(&report.errors());
        verdict.extend(self.work.new_warnings(&report).map(|warnings| format!("\n{warnings}")));
        self.turn.report = Some(report);
        Ok(undone.unwrap_or(fixed + &verdict))
    }

    /// Gives what to tell the model, if its latest edits were taken back.
    async fn roll_back_if_worse(&mut self, tree: &Arc<Tree>) -> Result<Option<String>, Fault> {
        let Work { gate, toolbox, checkpoints, known, .. } = self.work;
        let has_foreign_changes = |tracker: &Tracker| tracker.others_have_changed(|path| gate.depends_on(path));
        if has_foreign_changes(&toolbox.tracker) {
            toolbox.tracker.forget_changes_by_others();
            checkpoints.forget();
        }
        let Some(best) = checkpoints.weigh(tree, known, toolbox.tracker.is_unchanged()) else { return Ok(None) };
        toolbox.refresh().await?;
        if has_foreign_changes(&toolbox.tracker) {
            return Ok(None);
        }
        let kept = toolbox.tracker.roll_back(&best.tree)?;
        toolbox.refresh().await?;
        let broken = feedback::list(not_in(known, &best.errors));
        self.events.notice(
            Topic::Rollback,
            format!("The latest edits made things worse twice, and were taken back. They are kept as {kept}."),
        );
        self.journal.setback(&format!("Edits were taken back for causing {broken}"));
        *known = best.errors;
        let state = if known.is_empty() {
            "The gate was green then.".into()
        } else {
            format!("Open then:\n{}", feedback::list(&*known))
        };
        Ok(Some(format!(
            "Your latest edits made things much worse, so the files are back at their best state. They broke:\n{broken}\n\n\
             {state}\nRead the files again, and take a different, smaller step."
        )))
    }
}
