//! What a run is for: a task, a plan that is implemented step by step, or a job that needs no model.

use forge_host::in_place;
use forge_seam::{Fault, RepoPath, Verdict, keywords};
use tokio_util::task::AbortOnDropHandle;

use super::{Assignment, Run};
use crate::journal::{Entry, Goal};
use crate::steer::Turn;
use crate::work::{TaskInfo, Work};
use crate::{Ending, Event, Patch, Plan, PlanStep, Topic, briefing, plan};

impl Run {
    pub(super) async fn run_assignment(&mut self, assignment: Assignment) -> Result<Ending, Fault> {
        let (project, workspace) = (in_place(|| briefing::project(&self.setup)), self.setup.project.workspace.clone());
        self.memory.conversation.open(briefing::SYSTEM_PROMPT, &project);
        let (mut context, mut applied) = (Vec::new(), None);
        if let Assignment::Task(text) = &assignment {
            match self.context_for(text).await {
                Ok(found) => context = found,
                Err(ending) => return Ok(ending),
            }
        }
        let journal = &mut self.memory.journal;
        let mut enter = |goal: Goal| (journal.add(Entry::Goal(goal.clone())), goal);
        self.is_resumed = matches!(assignment, Assignment::Resume);
        let (place, goal) = match assignment {
            Assignment::Task(text) => enter(Goal::Task(text)),
            Assignment::Apply(text, changes) => {
                applied = Some(changes);
                enter(Goal::Task(text))
            }
            Assignment::Implement(plan, markdown) => {
                let markdown = self.setup.project.adapter.conventions().shield(workspace.root(), markdown);
                enter(Goal::Plan(plan.save(&workspace, &markdown)?))
            }
            Assignment::Resume => {
                let nothing = || Fault::new("the session has nothing left to do", "Give it a new task.");
                journal.open_goal().map(|(place, goal)| (place, goal.clone())).ok_or_else(nothing)?
            }
            Assignment::Check => return self.only_check().await,
            Assignment::Compact => return Ok(self.only_compact().await),
        };
        self.goal = Some((place, goal.clone()));
        self.save();
        let (task, model, session) = (goal.to_string(), self.model().label(), self.events.session.to_string());
        self.events.emit(Event::Started { task, model, session });
        if let Some(news) = self.setup.repo.state().take_news(&self.events.session) {
            self.memory.conversation.relay(&news);
        }
        let ending = match goal {
            Goal::Task(text) => {
                // A short follow-up, such as "and the tests", has nothing to draw a map by.
                let is_new = !self.memory.conversation.has_turns() || (!self.is_resumed && keywords(&text).len() > 3);
                self.prepare(&text, is_new && self.setup.has_map);
                context.push(briefing::task(&self.setup, &text));
                let task = context.join("\n\n");
                self.memory.conversation.pin(format!("{project}\n\n{task}"));
                let is_known = self.is_resumed && self.memory.conversation.has_turns();
                self.relay(if is_known { include_str!("../prompts/resumed.md") } else { &task });
                match applied {
                    Some(changes) => self.apply(&changes).await?,
                    None => {
                        self.wait_for_a_quick_map().await?;
                        self.take_turns().await
                    }
                }
            }
            Goal::Plan(_) if self.setup.policy.mode == forge_config::Mode::Plan => {
                return Err(Fault::new("an approved plan cannot go on in plan mode", "Leave that mode first."));
            }
            Goal::Plan(file) => self.implement_plan(&file, &project).await?,
        };
        if let Ending::Planned { plan } = &ending {
            self.memory.journal.add(Entry::Draft(plan.clone()));
        }
        match ending {
            Ending::Green | Ending::Planned { .. } => _ = self.memory.journal.add(Entry::Reached(place)),
            Ending::Answered => {
                self.memory.journal.add(Entry::Answered(place));
                let open: Vec<&str> = self
                    .work
                    .iter()
                    .flat_map(|work| work.toolbox.tracker.pending())
                    .take(5)
                    .map(RepoPath::as_str)
                    .collect();
                (!open.is_empty()).then(|| {
                    self.events.notice(
                        Topic::General,
                        format!(
                            "The earlier changes to {} have not reached green. /resume goes on with them.",
                            open.join(", ")
                        ),
                    )
                });
            }
            _ => {}
        }
        Ok(ending)
    }

    async fn apply(&mut self, patch: &Patch) -> Result<Ending, Fault> {
        let work = self.await_work().await?;
        let applied = work.toolbox.apply_patch(patch).await;
        applied.map_err(|why| Fault::new(why, "The winner's changes were not made. Run the task again."))?;
        work.baseline.leave_the_repo();
        let mut turn = Turn::default();
        let (mut step, conversation) = self.step(&mut turn);
        let names: Vec<&str> = patch.changes.keys().map(RepoPath::as_str).take(20).collect();
        let done = if names.is_empty() {
            String::new()
        } else {
            format!("An earlier attempt has changed {}. ", names.join(", "))
        };
        conversation.tell(&(done + &step.check().await?));
        let ending = match turn.report.map(|report| (report.verdict(), report)) {
            Some((Verdict::Green, _)) => self.close(Ending::Green).await?,
            Some((Verdict::NoVerdict, report)) => return Err(report.fault()),
            _ => None,
        };
        Ok(if let Some(ending) = ending { ending } else { self.take_turns().await })
    }

    fn prepare(&mut self, request: &str, with_map: bool) {
        let (goal, title) =
            self.goal.as_ref().map_or((usize::MAX, String::new()), |(place, goal)| (*place, goal.to_string()));
        let task = TaskInfo {
            goal,
            title,
            request: request.into(),
            earlier_gate: self.memory.gate.clone(),
            map_around: with_map.then(|| self.memory.seen.paths().cloned().collect()),
        };
        self.preparing =
            Some(AbortOnDropHandle::new(tokio::spawn(Work::prepare(self.setup.clone(), self.events.clone(), task))));
    }

    /// The user's words, with the files that they mention.
    fn relay(&mut self, words: &str) {
        let seen = self.work.as_mut().map_or(&mut self.memory.seen, |work| &mut work.toolbox.seen);
        let files = briefing::mentions(&self.setup.project.workspace, words, seen);
        self.memory.conversation.relay(words);
        files.iter().for_each(|view| self.memory.conversation.tell(view));
    }

    pub(super) async fn relay_messages(&mut self) {
        for text in self.events.take_messages() {
            match self.context_for(&text).await {
                Ok(context) => context.iter().for_each(|more| self.memory.conversation.relay(more)),
                Err(_) => {
                    self.events.notice(Topic::Hook, "A UserPromptSubmit hook turned your message down.");
                    continue;
                }
            }
            self.relay(&format!("The user adds: {text}"));
            self.memory.journal.add(Entry::Remark(text.clone()));
            self.events.emit(Event::Steered { text });
            // New instructions are a new chance.
            self.history.clear();
        }
    }

    /// The file is read again for each step, since the user may edit it meanwhile.
    async fn implement_plan(&mut self, file: &RepoPath, project: &str) -> Result<Ending, Fault> {
        let workspace = self.setup.project.workspace.clone();
        // A model's words allow nothing, so only the user's own count.
        self.prepare(&self.memory.journal.planned_requests(), false);
        let mut has_worked = false;
        loop {
            let plan = Plan::read(&workspace, file)?;
            self.events.emit(Event::Progressed { file: file.clone(), plan: plan.clone() });
            let Some((index, step)) = plan.next_step() else { break };
            self.closing.has_steps_to_come = plan.steps.iter().filter(|step| !step.done).count() > 1;
            let task = briefing::step_task(&self.setup, &plan, index);
            self.memory.conversation.pin(format!("{project}\n\n{task}"));
            self.memory.conversation.relay(&task);
            self.await_work().await?;
            self.step_start = self
                .work
                .as_ref()
                .filter(|_| self.needs_a_change(&plan, index))
                .map(|work| work.toolbox.tracker.tree().clone());
            self.history.clear();
            match self.take_turns().await {
                Ending::Green => self.tick(file, step).await?,
                Ending::NoChange => {
                    let text = format!(
                        "Nothing was changed for step {}. If it is done, tick it in {file}, and resume.",
                        index + 1
                    );
                    self.events.notice(Topic::General, text);
                    return Ok(Ending::NoChange);
                }
                ending => return Ok(ending),
            }
            self.memory.journal.add(Entry::Ticked);
            has_worked = true;
        }
        let has_changed = self.await_work().await?.toolbox.tracker.changed_paths().any(|path| path != file);
        Ok(if has_worked && has_changed { Ending::Green } else { Ending::NoChange })
    }

    /// Not if it names no file, was begun before an interruption, or was done early in a file that no earlier step names.
    fn needs_a_change(&self, plan: &Plan, index: usize) -> bool {
        let names = |step: &PlanStep, path: &RepoPath| {
            forge_seam::Scope::new(&step.files).is_ok_and(|named| named.contains(path))
        };
        let (step, mut changed) =
            (&plan.steps[index], self.work.iter().flat_map(|work| work.toolbox.tracker.changed_paths()));
        !step.files.is_empty()
            && !self.memory.journal.has_begun_a_step()
            && !changed
                .any(|path| names(step, path) && !plan.steps.iter().any(|other| other.done && names(other, path)))
    }

    async fn tick(&mut self, file: &RepoPath, step: &PlanStep) -> Result<(), Fault> {
        let work = self.await_work().await?;
        work.toolbox.refresh().await?;
        let judged = work.toolbox.tracker.tree().clone();
        let workspace = work.gate.project().workspace.clone();
        let file = &workspace.resolve(file.as_str()).unwrap_or_else(|_| file.clone());
        let before = in_place(|| workspace.read(file)).unwrap_or_default();
        if let Some(after) = str::from_utf8(&before).ok().and_then(|markdown| plan::ticked(markdown, step)) {
            let unwritable =
                |error| Fault::new(format!("cannot write {file}: {error}"), "Make it writable, and resume.");
            work.toolbox.tracker.write_quietly(file, Some(&before), Some(after.as_bytes())).map_err(unwritable)?;
            work.toolbox.refresh().await?;
        }
        let now = work.toolbox.tracker.tree();
        // The verdict stands for a tree that differs only by the tick.
        if now.visible_changes_since(&judged).iter().all(|change| change.path == *file) {
            work.judged.iter_mut().filter(|(tree, _)| *tree == judged.id()).for_each(|(tree, _)| *tree = now.id());
        }
        Ok(())
    }

    async fn only_check(&mut self) -> Result<Ending, Fault> {
        self.prepare("", false);
        self.await_work().await?;
        let mut turn = Turn::default();
        let (mut step, conversation) = self.step(&mut turn);
        conversation.tell(&format!("The user ran the gate. {}", step.check().await?));
        Ok(Ending::Answered)
    }

    async fn only_compact(&mut self) -> Ending {
        let before = self.size();
        if self.memory.conversation.has_turns() {
            self.compact((before / 5).min(self.room() / 3), false).await;
        }
        self.events
            .notice(Topic::Compaction, format!("The context went from about {before} tokens to {}.", self.size()));
        Ending::Answered
    }
}
