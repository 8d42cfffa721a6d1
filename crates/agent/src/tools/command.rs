//! Tracking what a program changes in the repo, be it the model's command, a hook or an external tool.

use std::path::PathBuf;

use forge_changes::{CommandEffects, CommandKind, Reverted};
use forge_config::{ActionKind, Mode};
use forge_seam::{Change, ChangeKind, Fault, RepoPath};

use super::Toolbox;
use crate::event::Topic;
use crate::policy::Subject;

impl Toolbox {
    /// Gives the file in which the program may note its end.
    pub(super) async fn begin_command(&mut self, kind: CommandKind) -> Result<PathBuf, Fault> {
        self.setup.project.workspace.survey().await?;
        self.events.learn_secrets(&self.setup.project.workspace);
        match self.setup.policy.mode {
            // Nothing can write, so whatever changes is the user's own work.
            Mode::Plan => forge_host::fresh_stamp().map_err(|error| Fault::no_room("make a file", error)),
            _ => self.tracker.begin_command(kind).await,
        }
    }

    /// Takes back what the program was not allowed to change. Gives what to tell the model.
    pub(super) async fn end_command(&mut self) -> Result<String, Fault> {
        let (setup, skills) = (&self.setup, &self.skills);
        // What a rule would ask about has to go through a file tool.
        let may_stay = |change: &Change| {
            let kind = if change.kind == ChangeKind::Deleted { ActionKind::Delete } else { ActionKind::Write };
            let mut scopes = setup.scope.iter().chain(skills.iter().filter_map(|skill| skill.paths()));
            scopes.all(|scope| scope.contains(&change.path))
                && setup.policy.by_rule(kind, Subject::Path(&change.path)).is_none()
        };
        let CommandEffects { changed, reverted } = self.tracker.end_command(may_stay).await?;
        for Reverted { path, kept_as } in &reverted {
            let kept = kept_as.iter().map(|file| format!(" The changed version is kept as {}.", file.display()));
            let text = format!("{path} changed during a command that may not change it, so it was restored.");
            self.events.notice(Topic::General, text + &kept.collect::<String>());
        }
        let changed = names(&changed).map(|names| format!("\nIt changed {names}."));
        let reverted = names(&Vec::from_iter(reverted.into_iter().map(|file| file.path)))
            .map(|names| format!("\nIts changes to {names} were taken back: the user does not allow them."));
        Ok(changed.into_iter().chain(reverted).collect())
    }
}

fn names(paths: &[RepoPath]) -> Option<String> {
    const MOST: usize = 10;
    let mut names: Vec<&str> = paths.iter().map(RepoPath::as_str).collect();
    names.sort_unstable();
    names.truncate(MOST);
    let more = if paths.len() > MOST { format!(" and {} more files", paths.len() - MOST) } else { String::new() };
    (!names.is_empty()).then(|| names.join(", ") + &more)
}
