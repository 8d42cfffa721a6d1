//! The `shell` tool, and accounting for the files that a command changes.

use std::time::{Duration, SystemTime};

use forge_host::Program;
use forge_seam::{Change, Fault, Tree};

use super::{Answer, Toolbox};

const SHOWN_OUTPUT: usize = 6000;
/// File times come from a clock that lags by up to a tick.
const CLOCK_TICK: Duration = Duration::from_millis(10);

impl Toolbox {
    pub(super) async fn shell(&mut self, command: &str) -> Result<Answer, Fault> {
        self.ledger.expect_command(&self.tree).map_err(super::cannot_keep_state)?;
        self.before_command = Some((self.tree.clone(), SystemTime::now() - CLOCK_TICK));
        let stack = &self.setup.stack;
        let program =
            Program::shell(command, stack.workspace.root()).with_env("NO_COLOR", "1").with_env("GIT_PAGER", "cat");
        let ran = stack.launcher.run(&program, self.setup.shell_deadline, SHOWN_OUTPUT * 8).await;
        let effects = self.account_for_command().await?;
        let told = |done: forge_host::Finished| {
            format!("{}\n(the command {}){effects}", done.output(SHOWN_OUTPUT), done.ending)
        };
        Ok(ran
            .map(|done| told(done).trim_start_matches('\n').to_owned())
            .map_err(|error| format!("the command could not be started: {error}")))
    }

    /// Records what the last command changed, and takes back what it was not allowed to. Gives the news for the model.
    pub(super) async fn account_for_command(&mut self) -> Result<String, Fault> {
        let Some((before, started)) = self.before_command.take() else { return Ok(String::new()) };
        let stack = self.setup.stack.clone();
        stack.workspace.notice_opaque_changes(&before, started);
        self.tree = stack.scan().await?;
        let (allowed, strays): (Vec<Change>, Vec<Change>) =
            self.tree.visible_changes_since(&before).into_iter().partition(|change| self.may_change(&change.path));
        let mut news = String::new();
        for change in &allowed {
            self.record(&change.path, before.raw(&change.path).as_deref(), self.tree.raw(&change.path).as_deref());
        }
        if !allowed.is_empty() {
            news += &format!("\nIt changed {}.", names(&allowed));
        }
        if !strays.is_empty() {
            strays.iter().try_for_each(|change| self.take_back(change, &before))?;
            self.tree = stack.scan().await?;
            news += &format!("\nIts changes to {} were taken back: the user does not allow them.", names(&strays));
        }
        self.update_ledger(&before)?;
        Ok(news)
    }

    /// The user may have saved the file while the command ran, so they are told where that version is kept.
    fn take_back(&self, change: &Change, before: &Tree) -> Result<(), Fault> {
        let (workspace, path) = (&self.setup.stack.workspace, &change.path);
        let failed = |error| {
            Fault::new(format!("a command changed {path}, which is outside --files, and {error}"), "Restore that file.")
        };
        workspace.restore(path, before).map_err(failed)?;
        let kept =
            self.tree.entries().get(path).zip(workspace.store()).map(|(entry, store)| store.path_of(entry.digest));
        let kept = kept.map(|file| format!(" The changed version is kept as {}.", file.display())).unwrap_or_default();
        self.events
            .notice(format!("{path} changed during a command but is outside --files, so it was restored.{kept}"));
        Ok(())
    }
}

fn names(changes: &[Change]) -> String {
    const MOST: usize = 10;
    let names: Vec<&str> = changes.iter().take(MOST).map(|change| change.path.as_str()).collect();
    let more = if changes.len() > MOST { format!(" and {} more files", changes.len() - MOST) } else { String::new() };
    names.join(", ") + &more
}
