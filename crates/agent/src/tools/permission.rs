//! Applying the policy to a call that is about to run.

use forge_changes::FileChange;
use forge_config::ActionKind;

use super::Toolbox;
use crate::emitter::Permission;
use crate::event::{Answer, Question};
use crate::policy::{Decision, Reason, Subject};

impl Toolbox {
    pub(super) async fn authorize(
        &self,
        kind: ActionKind,
        subject: Subject<'_>,
        change: impl FnOnce() -> Option<FileChange>,
    ) -> Result<(), String> {
        match self.setup.policy.decide(kind, subject) {
            Decision::Allow => Ok(()),
            Decision::Deny(why) => Err(format!("refused: {why}. Do not work around that")),
            Decision::Ask(reason) => self.ask_permission(kind, subject, reason, change).await,
        }
    }

    pub(super) async fn ask_permission(
        &self,
        kind: ActionKind,
        subject: Subject<'_>,
        reason: Reason,
        change: impl FnOnce() -> Option<FileChange>,
    ) -> Result<(), String> {
        if !self.setup.policy.is_attended {
            let rule = match (kind, subject) {
                (ActionKind::Install, _) => " The user can permit it with `--permit install`.".into(),
                (_, Subject::Tool { name, .. }) => format!(" The user can permit it with `--permit 'tool({name})'`."),
                _ => String::new(),
            };
            return Err(format!(
                "refused: this needs the user's approval, because {reason}, and nobody is there to give it.{rule} Do without it, or call `blocked`"
            ));
        }
        let shown = match subject {
            Subject::Path(path) => path.to_string(),
            Subject::Line(line) => line.to_owned(),
            Subject::Tool { name, arguments, .. } => format!("{name} {arguments}"),
            Subject::Any => String::new(),
        };
        // In the mode `ask`, "always" is about all edits. Otherwise it is about this file, command or tool.
        let covered = match (kind, &reason, subject) {
            (ActionKind::Write, Reason::AskMode, _) => None,
            (.., Subject::Tool { name, .. }) => Some(name.to_owned()),
            _ => Some(shown.clone()),
        };
        let question = || Question::Permission { kind, subject: shown, why: reason.to_string(), change: change() };
        match self.events.ask_permission(Permission { kind, subject: covered }, question).await {
            Answer::Yes | Answer::Always => Ok(()),
            Answer::Words(words) if words.is_empty() => Err("the user declined that. Do not work around it".into()),
            Answer::Words(words) => Err(format!("the user declined that, and said: {words}")),
        }
    }
}
