//! Acting on a reply: running its calls, and asking the gate.

use std::sync::Arc;
use std::time::{Duration, Instant};

use forge_model::ToolCall;
use forge_seam::{Check, CheckName, Fault, Finding, Status, Tree, Verdict, not_in};
use tokio_util::task::AbortOnDropHandle;

use crate::conversation::Conversation;
use crate::event::millis_since;
use crate::events::Events;
use crate::journal::Journal;
use crate::steer::Turn;
use crate::tools::Call;
use crate::work::Work;
use crate::{Answer, Ending, Event, Plan, Question, Setup, Topic, feedback};

/// A model that edits again this soon would only have the check cancelled.
const PAUSE_BEFORE_CHECKING_AHEAD: Duration = Duration::from_millis(300);

/// The part of a turn that follows the model's reply.
pub struct Step<'a> {
    pub work: &'a mut Work,
    pub events: &'a Events,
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
            let call = Call::parse(made, self.setup);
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
                        Answer::Yes => "Yes.".into(),
                    };
                    self.journal.add(crate::journal::Entry::Remark(format!("{words} (asked: {question})")));
                    Ok(words)
                }
                Ok(call) => {
                    self.work.ahead.take_if(|_| call.may_write());
                    let used = self.work.toolbox.run(made, call).await?;
                    self.turn.ending = self.work.toolbox.halt.take().map(|reason| Ending::Blocked { reason });
                    self.events.learn_secrets(&self.setup.stack.workspace, self.work.toolbox.tree());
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
        let report = self.work.judge.probe(self.work.toolbox.tree().clone()).await;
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
        if report.checks.is_empty() && !self.work.known.is_empty() && self.work.judge.is_back_at_the_start() {
            news.push("That undid your edits.".into());
            self.work.known.clear();
        }
        if errors.is_empty() && !self.work.baseline.is_running() {
            let (judge, begins) = (self.work.judge.clone(), Instant::now() + PAUSE_BEFORE_CHECKING_AHEAD);
            let checking = tokio::spawn(async move {
                tokio::time::sleep_until(begins.into()).await;
                judge.check().await
            });
            self.work.ahead = Some((self.work.toolbox.tree().id(), (begins, AbortOnDropHandle::new(checking))));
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
        self.work.toolbox.settle().await?;
        self.work.baseline.make_way(self.work.toolbox.tree());
        let ahead = self
            .work
            .ahead
            .take()
            .filter(|(tree, (begins, _))| *tree == self.work.toolbox.tree().id() && *begins < started);
        let judge = self.work.judge.clone();
        let (mut judged, mut mended) = (
            match ahead {
                Some((_, (_, checking))) => checking.await.expect("a check does not panic")?,
                None => judge.check().await?,
            },
            Vec::new(),
        );
        if self.setup.gate.autofix && judged.1.verdict() == Verdict::Red {
            (judged, mended) = judge.mend(&mut self.work.toolbox, judged, judge.reach_of_a_check()).await?;
            if judged.0.id() != self.work.toolbox.tree().id() {
                self.work.toolbox.settle().await?;
            }
        }
        mended
            .iter()
            .for_each(|fix| self.events.notice(Topic::Fix, format!("Mended {}: {}.", fix.path, fix.done.join(", "))));
        let mended: String = mended.iter().map(|fix| self.work.toolbox.news_of(fix) + "\n").collect();
        let (tree, report) = judged;
        let millis = millis_since(started);
        *self.gate_millis += millis;
        self.events.emit(Event::Checked { report: report.clone(), millis });
        if report.verdict() == Verdict::Green {
            self.work.toolbox.settle_ledger()?;
        }
        self.work.known = report.errors();
        self.work.judged = Some((tree.id(), report.clone()));
        let undone = if report.verdict() == Verdict::NoVerdict { None } else { self.roll_back_if_worse(&tree).await? };
        let verdict = feedback::verdict(&report) + &self.work.help_with(&report.errors());
        self.turn.report = Some(report);
        Ok(undone.unwrap_or(mended + &verdict))
    }

    /// Gives what to tell the model, if its latest edits were taken back.
    async fn roll_back_if_worse(&mut self, tree: &Arc<Tree>) -> Result<Option<String>, Fault> {
        let Work { toolbox, checkpoints, known, .. } = self.work;
        if toolbox.take_news_of_others() {
            checkpoints.forget();
        }
        let Some(best) = checkpoints.weigh(tree, known, toolbox.is_untouched()) else { return Ok(None) };
        let Some(kept) = toolbox.roll_back(&best.tree).await? else { return Ok(None) };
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
