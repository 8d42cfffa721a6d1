//! Applying the policy to a call that is about to run.

use forge_config::ActionKind;
use forge_seam::{Change, ChangeKind};

use super::Toolbox;
use crate::policy::{Decision, Subject};
use crate::{Answer, FileChange, Question};

impl Toolbox {
    pub(super) async fn get_leave(
        &self,
        kind: ActionKind,
        subject: Subject<'_>,
        change: impl FnOnce() -> Option<FileChange>,
    ) -> Result<(), String> {
        let why = match self.setup.policy.decide(kind, subject) {
            Decision::Allow => return Ok(()),
            Decision::Deny(why) => return Err(format!("refused: {why}. Do not work around that")),
            Decision::Ask(why) => why,
        };
        let subject = match subject {
            Subject::Path(path) => path.to_string(),
            Subject::Line(line) => line.to_owned(),
            Subject::Tool { name, arguments, .. } => format!("{name} {arguments}"),
            Subject::Any => String::new(),
        };
        self.ask_leave(kind, subject, why, change).await
    }

    pub(super) async fn ask_leave(
        &self,
        kind: ActionKind,
        subject: String,
        why: String,
        change: impl FnOnce() -> Option<FileChange>,
    ) -> Result<(), String> {
        if !self.setup.policy.is_attended {
            let rule = match (kind, subject.split(' ').next()) {
                (ActionKind::Install, _) => " The user can permit it with `--permit install`.".into(),
                (ActionKind::Tool, Some(name)) if name.contains('_') => {
                    format!(" The user can permit it with `--permit 'tool({name})'`.")
                }
                _ => String::new(),
            };
            return Err(format!(
                "refused: this needs the user's approval, because {why}, and nobody is there to give it.{rule} Do without it, or call `blocked`"
            ));
        }
        match self.events.ask(Question::Permission { kind, subject, why, change: change() }).await {
            Answer::Yes => Ok(()),
            Answer::Words(words) if words.is_empty() => Err("the user declined that. Do not work around it".into()),
            Answer::Words(words) => Err(format!("the user declined that, and said: {words}")),
        }
    }

    /// Whether a command's change can stay. What a rule would ask about has to go through a file tool.
    pub(super) fn may_stay(&self, change: &Change) -> bool {
        let kind = if change.kind == ChangeKind::Deleted { ActionKind::Delete } else { ActionKind::Write };
        self.setup.scope.as_ref().is_none_or(|scope| scope.contains(&change.path))
            && self.skills.iter().flat_map(|skill| &skill.paths).all(|paths| paths.contains(&change.path))
            && self.setup.policy.by_rule(kind, Subject::Path(&change.path)).is_none()
    }
}
