//! What a submitted line means: a command, an answer, a message or a task.

use forge_agent::{Answer, Assignment, Command, Plan, Question, prompt_history};
use forge_host::in_place;
use forge_seam::Fault;
use forge_term::style::{self, visible};
use forge_workflows::{checked_task, is_no, is_one_of, is_yes};

use super::{Pending, Repl, slash};
use crate::report;

impl Repl {
    pub(super) async fn submit(&mut self) -> Result<(), Fault> {
        let text = self.editor.take();
        let text = text.trim();
        if text.is_empty() {
            return Ok(());
        }
        let is_choice = self.pending.is_some() && text.len() <= "approve".len() && !text.starts_with('/');
        if !is_choice && self.editor.history.last().is_none_or(|last| last != text) {
            self.editor.history.push(text.into());
            let project = self.context.project()?;
            prompt_history::add(&self.context.repo.state(), &self.context.masker(&project).mask(text.into()));
        }
        if let Some((name, argument)) = slash::parse(text) {
            self.echo(text);
            return self.run_command(name, argument).await;
        }
        let is_steering = self.busy_since.is_some() && self.pending.is_none();
        if !is_steering {
            self.echo(text);
        }
        match &self.pending {
            Some(Pending::Question(question)) => self.answer(question.clone(), text),
            Some(Pending::Approval(plan, markdown)) if is_yes(text) => {
                let assignment = Assignment::Implement(plan.clone(), markdown.clone());
                self.context.leave_plan_mode();
                return self.start(assignment);
            }
            Some(Pending::Approval(..)) if is_one_of(text, &["e", "edit"]) => return self.edit(),
            Some(Pending::Approval(..)) if is_no(text) => {
                self.pending = None;
                self.note("The plan is set aside. /plan leaves plan mode.");
            }
            Some(Pending::Approval(plan, markdown)) => {
                let edited = if *markdown == plan.to_string() {
                    String::new()
                } else {
                    format!("\n\nI have edited the plan to:\n{markdown}")
                };
                return self.start_task(&format!("{text}{edited}"));
            }
            None if is_steering => {
                self.engine.send(Command::Steer(checked_task(text)?));
                self.queued.push(text.into());
            }
            None => return self.start_task(text).inspect_err(|_| self.editor.set(text)),
        }
        Ok(())
    }

    pub(super) fn ask(&mut self, question: Question) {
        match &question {
            Question::Permission { kind, subject, why, change } => {
                change.iter().for_each(|change| self.screen.print(&report::diff(change, usize::MAX)));
                self.view.approved = change.as_ref().map(|change| change.diff.clone());
                let verb = ["Read", "Write", "Delete", "Run", "Run", "Call"][*kind as usize];
                self.screen.print(&style::paint(style::YELLOW.bold(), &format!("? {verb} {}", visible(subject))));
                self.note(&format!("  Asked because {why}."));
            }
            Question::Task { text } => self.print(&style::paint(style::YELLOW.bold(), &format!("? {text}"))),
        }
        self.set_aside = self.editor.take();
        self.pending = Some(Pending::Question(question));
        self.notify(self.busy_since.map_or(0, |since| since.elapsed().as_millis() as u64), "question");
    }

    fn answer(&mut self, question: Question, text: &str) {
        let answer = match question {
            Question::Permission { .. } if is_yes(text) => Answer::Yes,
            Question::Permission { .. } if is_one_of(text, &["a", "always"]) => Answer::Always,
            Question::Permission { .. } if is_no(text) => Answer::Words(String::new()),
            _ => Answer::Words(text.into()),
        };
        self.engine.send(Command::Answer(answer));
        self.close_question();
    }

    pub(super) fn close_question(&mut self) {
        if self.pending.take_if(|pending| matches!(pending, Pending::Question(_))).is_some() {
            self.editor.insert(&std::mem::take(&mut self.set_aside));
        }
    }

    /// Opens the plan that waits for approval, or else what is being typed, in the user's editor.
    pub(super) fn edit(&mut self) -> Result<(), Fault> {
        let text = match &self.pending {
            Some(Pending::Approval(_, markdown)) => self.faulty_plan.as_ref().unwrap_or(markdown).clone(),
            _ => self.editor.text().to_owned(),
        };
        let program = ["VISUAL", "EDITOR"].into_iter().find_map(forge_config::variable).unwrap_or("vi".into());
        let session = || {
            let file = tempfile::Builder::new().prefix("forge-").suffix(".md").tempfile()?;
            std::fs::write(file.path(), text)?;
            duct::cmd!("sh", "-c", format!("{program} \"$1\""), "sh", file.path()).run()?;
            std::fs::read(file.path())
        };
        self.input = None;
        let edited = in_place(|| self.screen.lend(session)).flatten();
        let edited = edited.map_err(|error| {
            Fault::usage(
                format!("the editor failed: {error}"),
                "Set EDITOR to one that waits until you close the file.",
            )
        })?;
        let edited = String::from_utf8_lossy(&edited).trim_start_matches('\u{feff}').to_owned();
        if let Some(Pending::Approval(..)) = self.pending {
            let plan = Plan::parse(&edited).map_err(|why| {
                self.faulty_plan = Some(edited.clone());
                Fault::usage(format!("the plan is as it was, since {why}"), "Edit it again, or approve it.")
            })?;
            self.present(plan, edited);
        } else {
            self.editor.set(edited.trim_end());
        }
        Ok(())
    }
}
