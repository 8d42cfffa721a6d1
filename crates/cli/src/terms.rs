//! Approvals.

use forge_config::ActionKind;
use forge_core::Question;

/// What the user has approved for the rest of a session. No subject means any.
#[derive(Default)]
pub struct StandingLeave(Vec<(ActionKind, Option<String>)>);

impl StandingLeave {
    /// In the mode `ask`, "always" is about all edits. Otherwise it is about this file, command or tool.
    fn key(question: &Question) -> Option<(ActionKind, Option<String>)> {
        let Question::Permission { kind, subject, why, .. } = question else { return None };
        let subject =
            if *kind == ActionKind::Tool && !why.starts_with("a hook") { subject.split(' ').next()? } else { subject };
        Some((*kind, (*kind != ActionKind::Write || why != "the mode is `ask`").then(|| subject.into())))
    }

    pub fn add(&mut self, question: &Question) {
        self.0.extend(Self::key(question));
    }

    pub fn covers(&self, question: &Question) -> bool {
        Self::key(question).is_some_and(|key| self.0.contains(&key))
    }
}
