//! The `shell` tool, and accounting for the files that a command changes.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use forge_config::{ActionKind, Mode, Permit};
use forge_host::{Program, Role};
use forge_seam::{Change, Fault, Tree};

use super::Toolbox;
use crate::Topic;
use crate::policy::{Subject, commands};
use crate::session::cannot_keep_state;
use crate::sight::Answer;

const SHOWN_OUTPUT: usize = 6000;
/// File times come from a clock that lags by up to a tick.
const CLOCK_TICK: Duration = Duration::from_millis(10);

/// What a command has left running may write for this long.
const TIME_TO_STOP: Duration = Duration::from_secs(1);
/// An install often takes longer than any other command.
const INSTALL_DEADLINE: Duration = Duration::from_secs(900);

pub(super) struct Command {
    /// A deep scan from just before it.
    before: Arc<Tree>,
    may_touch_dependencies: bool,
    stamp: std::path::PathBuf,
}

impl Toolbox {
    pub(super) async fn shell(&mut self, line: &str) -> Result<Answer, Fault> {
        let (setup, is_install) = (self.setup.clone(), self.is_install(line));
        if let Err(refusal) = self
            .get_leave(if is_install { ActionKind::Install } else { ActionKind::Shell }, Subject::Line(line), || None)
            .await
        {
            return Ok(Err(refusal));
        }
        let (role, deadline) = match setup.policy.mode {
            Mode::Plan => (Role::Look, setup.shell_deadline),
            _ if is_install => (Role::Install, setup.shell_deadline.max(INSTALL_DEADLINE)),
            _ => (Role::Command, setup.shell_deadline),
        };
        let launcher = setup.stack.launcher.in_role(role);
        let stamp = self.expect_command(is_install || !launcher.keeps_dependencies()).await?;
        let mut program = Program::shell(line, setup.stack.workspace.root())
            .stamping(&stamp)
            .with_env("NO_COLOR", "1")
            .with_env("GIT_PAGER", "cat");
        if is_install {
            // Under CI, package managers refuse to change the lockfile.
            program = program.with_env("CI", "false");
        }
        let ran = launcher.run(&program, deadline, SHOWN_OUTPUT * 8).await;
        let effects = self.account_for_command().await?;
        let told = |done: forge_host::Finished| {
            let output = done.output(SHOWN_OUTPUT);
            let hint = match launcher.missing_permit(&output).filter(|_| !done.succeeded()) {
                Some(Permit::Network) => {
                    "\nThe sandbox has no outside network. An install of dependencies gets it, as a command by itself."
                }
                Some(_) if role == Role::Look => "\nThe shell is read-only in plan mode.",
                Some(_) => {
                    "\nThe sandbox lets commands write only in the repo and in $TMPDIR, and not to .git or installed dependencies."
                }
                None if !done.succeeded() && output.contains("resource busy") => {
                    "\nSecret files, and the folders around them, cannot be moved or deleted."
                }
                None => "",
            };
            format!("{output}\n(the command {}){hint}{effects}", done.ending)
        };
        Ok(ran
            .map(|done| told(done).trim_start_matches('\n').to_owned())
            .map_err(|error| format!("the command could not be started: {error}")))
    }

    /// Takes stock before a program runs. Gives the file in which that may note its end.
    pub(super) async fn expect_command(&mut self, may_touch_dependencies: bool) -> Result<std::path::PathBuf, Fault> {
        let before = self.setup.stack.scan_deeply().await?;
        self.events.learn_secrets(&self.setup.stack.workspace, &before);
        let stamp = forge_host::fresh_stamp().map_err(cannot_keep_state)?;
        if self.setup.policy.mode != Mode::Plan {
            self.ledger.expect_command(&before).map_err(cannot_keep_state)?;
            self.history.expect_command(&before)?;
            self.before_command = Some(Command { before, stamp: stamp.clone(), may_touch_dependencies });
        }
        Ok(stamp)
    }

    /// Nothing else may ride along, since it would get the network too.
    fn is_install(&self, line: &str) -> bool {
        let installs = |words: &Vec<String>| {
            self.setup.stack.adapter.toolchain().is_install(&words.iter().map(String::as_str).collect::<Vec<_>>())
        };
        let is_harmless = |words: &Vec<String>| {
            words.first().is_some_and(|program| ["cd", "head", "tail"].contains(&program.as_str()))
        };
        commands::plain(line).is_some_and(|all| {
            all.iter().any(installs) && all.iter().all(|words| installs(words) || is_harmless(words))
        })
    }

    /// Records what the last command changed, and takes back what it was not allowed to. Gives the news for the model.
    pub(super) async fn account_for_command(&mut self) -> Result<String, Fault> {
        // It stays on the books until the end, since an interrupt may drop this at any wait.
        let Some(command) = &self.before_command else { return Ok(String::new()) };
        let (stack, before) = (self.setup.stack.clone(), command.before.clone());
        stack.workspace.notice_opaque_changes(&self.tree, before.as_of() - CLOCK_TICK, command.may_touch_dependencies);
        let stamped = std::fs::symlink_metadata(&command.stamp).and_then(|stamp| stamp.modified());
        let ended = stamped.ok().filter(|time| *time >= before.as_of() - CLOCK_TICK).unwrap_or_else(SystemTime::now)
            + TIME_TO_STOP;
        let mut after = stack.scan_deeply().await?;
        let is_its_own = |change: &Change| !stack.workspace.has_changed_since(&change.path, ended);
        let (allowed, strays): (Vec<Change>, Vec<Change>) = after
            .visible_changes_since(&before)
            .into_iter()
            .filter(is_its_own)
            .partition(|change| self.may_stay(change));
        if !strays.is_empty() {
            strays.iter().try_for_each(|change| self.take_back(change, &before, &after))?;
            after = stack.scan_deeply().await?;
        }
        self.tree = stack.scan().await?;
        self.before_command = None;
        self.history.close_command(&before, &after, ended, &self.ledger)?;
        let mut news = String::new();
        for change in &allowed {
            self.record(&change.path, before.raw(&change.path).as_deref(), after.raw(&change.path).as_deref());
        }
        if !allowed.is_empty() {
            news += &format!("\nIt changed {}.", names(&allowed));
        }
        if !strays.is_empty() {
            news += &format!("\nIts changes to {} were taken back: the user does not allow them.", names(&strays));
        }
        self.ledger.note(&std::mem::take(&mut self.unnoted), &before, &after).map_err(cannot_keep_state)?;
        Ok(news)
    }

    /// The user may have saved the file while the command ran, so they are told where that version is kept.
    fn take_back(&self, change: &Change, before: &Tree, after: &Tree) -> Result<(), Fault> {
        let (workspace, path) = (&self.setup.stack.workspace, &change.path);
        let failed = |error| {
            Fault::new(format!("a command changed {path}, which it may not, and {error}"), "Restore that file.")
        };
        workspace.restore(path, before).map_err(failed)?;
        // A scan does not put a secret in the store.
        let kept = after.digest(path).zip(after.raw(path)).zip(workspace.store());
        let kept =
            kept.and_then(|((digest, bytes), store)| store.put(digest, &bytes).ok().map(|()| store.path_of(digest)));
        let kept = kept.map(|file| format!(" The changed version is kept as {}.", file.display())).unwrap_or_default();
        self.events.notice(
            Topic::General,
            format!("{path} changed during a command that may not change it, so it was restored.{kept}"),
        );
        Ok(())
    }
}

fn names(changes: &[Change]) -> String {
    const MOST: usize = 10;
    let names: Vec<&str> = changes.iter().take(MOST).map(|change| change.path.as_str()).collect();
    let more = if changes.len() > MOST { format!(" and {} more files", changes.len() - MOST) } else { String::new() };
    names.join(", ") + &more
}
