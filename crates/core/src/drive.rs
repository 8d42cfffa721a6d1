//! The loop: ask the model, run its calls or the gate, and steer.

use std::sync::Arc;
use std::time::{Duration, Instant};

use forge_host::{Git, Masker};
use forge_model::{Delta, Finish, Reply, Request, ToolCall, ToolSpec, Usage};
use forge_seam::{Check, CheckName, Digest, Fault, Finding, Outcome, RepoPath, Report, Status, Tree, Verdict, not_in};
use tokio::task::JoinHandle;
use tokio_util::task::AbortOnDropHandle;

use crate::conversation::Conversation;
use crate::event::{Events, millis_since};
use crate::judge::Baseline;
use crate::ledger::Ledger;
use crate::steer::{Action, Turn, steer};
use crate::tools::{self, Call, Toolbox};
use crate::{Ending, Event, Judge, Setup, Summary, briefing, feedback, needed_allowances};

const CUT_OFF: &str = include_str!("prompts/cut_off.md");

/// A model that edits again this soon would only have the check cancelled.
const PAUSE_BEFORE_CHECKING_AHEAD: Duration = Duration::from_millis(300);

type CheckAhead = (Instant, AbortOnDropHandle<Result<(Arc<Tree>, Report), Fault>>);

pub struct Run {
    setup: Arc<Setup>,
    events: Events,
    conversation: Conversation,
    specs: Vec<ToolSpec>,
    masker: Masker,
    history: Vec<Turn>,
    /// The snapshot of the base, which is taken while the first request is under way.
    preparing: Option<JoinHandle<Result<Work, Fault>>>,
    work: Option<Work>,
    totals: Totals,
}

/// Everything that needs the base.
struct Work {
    judge: Arc<Judge>,
    baseline: Baseline,
    toolbox: Toolbox,
    /// The errors that the model has been shown and that have not gone away since.
    known: Vec<Finding>,
    /// The latest report, and the tree that it is about.
    judged: Option<(Digest, Report)>,
    /// A check that runs while the model is writing, in case it asks for one next.
    ahead: Option<(Digest, CheckAhead)>,
}

struct Totals {
    started: Instant,
    turns: usize,
    usage: Usage,
    estimated: bool,
    model_millis: u64,
    gate_millis: u64,
}

impl Run {
    pub fn start(setup: Arc<Setup>, events: Events, task: &str) -> Self {
        let mut conversation = Conversation::new(briefing::SYSTEM_PROMPT);
        conversation.tell(&briefing::opening(&setup, task));
        let preparing = Some(tokio::spawn(Work::prepare(setup.clone(), events.clone(), task.to_owned())));
        let totals = Totals {
            started: Instant::now(),
            turns: 0,
            usage: Usage::default(),
            estimated: false,
            model_millis: 0,
            gate_millis: 0,
        };
        Self {
            masker: setup.masker.clone(),
            setup,
            events,
            conversation,
            specs: tools::specs(),
            history: Vec::new(),
            preparing,
            work: None,
            totals,
        }
    }

    pub async fn drive(&mut self) -> Ending {
        loop {
            let turn = match self.take_turn().await {
                Ok(turn) => turn,
                Err(ending) => return ending,
            };
            self.history.push(turn);
            match steer(&self.history) {
                Action::Continue => {}
                Action::Nudge(text) => self.conversation.tell(text),
                Action::Stop(ending) => return ending,
            }
        }
    }

    async fn take_turn(&mut self) -> Result<Turn, Ending> {
        let reply = self.ask().await?;
        self.conversation.hear(reply.clone());
        if let Some(preparing) = &mut self.preparing {
            let prepared = preparing.await;
            self.preparing = None;
            let work = prepared.expect("taking the snapshot does not panic").map_err(Ending::NoVerdict)?;
            self.masker.learn(self.work.insert(work).toolbox.tree());
        }
        let work = self.work.as_mut().expect("the base is ready once the first reply is in");
        let mut turn = Turn { stopped: reply.calls.is_empty() && reply.finish == Finish::Complete, ..Turn::default() };
        let mut step = Step {
            work,
            events: &self.events,
            masker: &mut self.masker,
            turn: &mut turn,
            gate_millis: &mut self.totals.gate_millis,
        };
        if reply.finish == Finish::Length {
            reply.calls.iter().for_each(|call| self.conversation.answer(&call.id, "Not run.".into()));
            self.conversation.tell(CUT_OFF);
        } else if reply.calls.is_empty() {
            self.conversation.tell(&step.check().await.map_err(Ending::NoVerdict)?);
        } else {
            let answers = step.run_calls(&reply.calls).await.map_err(Ending::NoVerdict)?;
            reply.calls.iter().zip(answers).for_each(|(call, answer)| self.conversation.answer(&call.id, answer));
        }
        work.baseline_news().iter().for_each(|news| self.conversation.tell(news));
        Ok(turn)
    }

    async fn ask(&mut self) -> Result<Reply, Ending> {
        self.totals.turns += 1;
        self.events.emit(Event::Asking { turn: self.totals.turns });
        let started = Instant::now();
        let mut calls_begun = 0;
        let mut listener = |delta: Delta| match delta {
            Delta::Text(text) => self.events.emit(Event::Text { text: text.into() }),
            Delta::Reasoning(text) => self.events.emit(Event::Reasoning { text: text.into() }),
            Delta::Arguments { position, tool, .. } if position >= calls_begun => {
                calls_begun = position + 1;
                self.events.emit(Event::Calling { tool: tool.into() });
            }
            Delta::Arguments { .. } => {}
            Delta::Retry { wait, cause } => {
                calls_begun = 0;
                self.events.emit(Event::Retrying {
                    cause: self.masker.mask(cause.into()),
                    wait_millis: wait.as_millis() as u64,
                });
            }
        };
        let request = Request { messages: self.conversation.outgoing(&self.masker), tools: &self.specs };
        let replied = self.setup.model.reply(request, &mut listener).await;
        let millis = millis_since(started);
        self.totals.model_millis += millis;
        let reply = replied
            .map_err(|error| Ending::ModelFailed(Fault::new(self.masker.mask(error.to_string()), error.remedy())))?;
        let usage = reply.usage.unwrap_or_else(|| Usage {
            input: tokens_in(&(request.messages, request.tools)),
            cached: 0,
            output: tokens_in(&reply),
        });
        self.totals.usage += usage;
        self.totals.estimated |= reply.usage.is_none();
        self.events.emit(Event::Replied { usage, millis });
        Ok(reply)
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
        let Totals { started, turns, usage, estimated, model_millis, gate_millis } = self.totals;
        Summary {
            ending,
            report,
            needs,
            files,
            turns,
            usage,
            usage_is_estimated: estimated,
            millis: millis_since(started),
            model_millis,
            gate_millis,
        }
    }
}

fn tokens_in(value: &impl serde::Serialize) -> u64 {
    serde_json::to_vec(value).map_or(0, |json| json.len() as u64 / 4)
}

impl Work {
    async fn prepare(setup: Arc<Setup>, events: Events, task: String) -> Result<Self, Fault> {
        let workspace = &setup.stack.workspace;
        let git = Git::at(workspace.root());
        workspace.track(git.iter().flat_map(Git::tracked));
        let start = setup.stack.scan().await?;
        // From here on, no file can be put out of sight by ignoring it.
        workspace.track(start.paths().cloned());
        let store = workspace.store().expect("a run keeps what it scans").clone();
        let ledger = Ledger::open(setup.ledger_file.clone(), store, git.as_ref(), &start)?;
        let unsettled: Vec<&str> = ledger.files().map(RepoPath::as_str).take(10).collect();
        if !unsettled.is_empty() {
            events.notice(format!(
                "An earlier run changed {} and did not reach green, so that is judged too.",
                unsettled.join(", ")
            ));
        }
        let mut settings = setup.gate.clone();
        settings.allowed.add_files_named_in(&task, &start);
        let judge = Arc::new(Judge::new(setup.stack.clone(), settings, Some(Arc::new(ledger.base_of(&start)))));
        let baseline = Baseline::start(judge.clone(), start.clone(), events.clone());
        let toolbox = Toolbox::new(setup, judge.clone(), events, start, ledger);
        Ok(Self { judge, baseline, toolbox, known: Vec::new(), judged: None, ahead: None })
    }

    /// What has been found to fail on the base since the model was last told. A check of its own is better news.
    fn baseline_news(&mut self) -> Option<String> {
        let arrived = self.baseline.arrived();
        let failed = arrived.iter().filter(|outcome| outcome.status() == Status::Failed && self.judged.is_none());
        let errors: Vec<Finding> =
            failed.flat_map(Outcome::findings).filter(|finding| finding.is_error()).cloned().collect();
        let fresh: Vec<Finding> = not_in(&errors, &self.known).into_iter().cloned().collect();
        self.known.extend(fresh.clone());
        let duty = if self.judge.allowed().existing_failures() { "may stay so" } else { "must pass too" };
        (!fresh.is_empty())
            .then(|| format!("These failed before you changed anything, and {duty}:\n{}", feedback::list(&fresh)))
    }
}

/// The part of a turn that follows the model's reply.
struct Step<'a> {
    work: &'a mut Work,
    events: &'a Events,
    masker: &'a mut Masker,
    turn: &'a mut Turn,
    gate_millis: &'a mut u64,
}

impl Step<'_> {
    /// One answer for each call.
    async fn run_calls(&mut self, calls: &[ToolCall]) -> Result<Vec<String>, Fault> {
        let mut answers = Vec::new();
        let mut unjudged_edit = None;
        for made in calls {
            let call = Call::parse(made);
            self.events.emit(Event::ToolStarted {
                tool: made.name.clone(),
                subject: call.as_ref().map(Call::subject).unwrap_or_default(),
            });
            let answer = match call {
                _ if self.turn.blocked.is_some() => Err("Not run.".into()),
                Err(fault) => Err(fault),
                Ok(Call::Check {}) => {
                    unjudged_edit = None;
                    Ok(self.check().await?)
                }
                Ok(Call::Blocked { reason, allow }) => {
                    self.turn.asks = allow.filter(|allow| allow.parse::<crate::Allowance>().is_ok());
                    Ok(self.turn.blocked.insert(reason).clone())
                }
                Ok(call) => {
                    self.work.ahead.take_if(|_| call.may_write());
                    let used = self.work.toolbox.run(call).await?;
                    self.masker.learn(self.work.toolbox.tree());
                    self.turn.novel |= used.novel;
                    if used.edited {
                        self.turn.edited = true;
                        self.work.baseline.leave_the_repo();
                        unjudged_edit = Some(answers.len());
                    }
                    used.answer
                }
            };
            let (ok, output) =
                (answer.is_ok(), self.masker.mask(answer.unwrap_or_else(|fault| format!("Error: {fault}"))));
            self.events.emit(Event::ToolFinished { tool: made.name.clone(), ok, output: output.clone() });
            answers.push(output);
        }
        if let Some(position) = unjudged_edit.filter(|_| self.turn.blocked.is_none()) {
            answers[position].extend(self.probe().await.map(|news| format!("\n{news}")));
        }
        Ok(answers)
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
            news.push(format!("Errors now:\n{}", feedback::list(&fresh)));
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

    async fn check(&mut self) -> Result<String, Fault> {
        self.events.emit(Event::Checking);
        let started = Instant::now();
        self.work.toolbox.settle().await?;
        self.work.baseline.make_way(self.work.toolbox.tree());
        let ahead = self
            .work
            .ahead
            .take()
            .filter(|(tree, (begins, _))| *tree == self.work.toolbox.tree().id() && *begins < started);
        let (tree, report) = match ahead {
            Some((_, (_, checking))) => checking.await.expect("a check does not panic")?,
            None => self.work.judge.check().await?,
        };
        let millis = millis_since(started);
        *self.gate_millis += millis;
        self.events.emit(Event::Checked { report: report.clone(), millis });
        if report.verdict() == Verdict::Green {
            // Bringing an earlier run's work to green is a change too.
            self.turn.edited |= self.work.toolbox.settle_ledger()?;
        }
        self.work.known = report.errors();
        self.work.judged = Some((tree.id(), report.clone()));
        Ok(feedback::verdict(self.turn.report.insert(report)))
    }
}
