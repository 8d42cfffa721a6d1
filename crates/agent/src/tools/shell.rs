//! The `shell` tool.

use std::sync::LazyLock;
use std::time::Duration;

use forge_changes::CommandKind;
use forge_config::{ActionKind, Mode, Permit};
use forge_host::{Program, Role};
use forge_seam::Fault;
use regex::Regex;

use super::Toolbox;
use crate::policy::{Subject, commands};
use crate::read_tools::ToolOutput;

const SHOWN_OUTPUT: usize = 6000;

/// An install often takes longer than any other command.
const INSTALL_DEADLINE: Duration = Duration::from_secs(900);

/// Nobody is there to close an editor or a pager, or to look at a browser.
const UNATTENDED: &[(&str, &str)] = &[
    ("NO_COLOR", "1"),
    ("EDITOR", "true"),
    ("VISUAL", "true"),
    ("GIT_EDITOR", "true"),
    ("GIT_SEQUENCE_EDITOR", "true"),
    ("PAGER", "cat"),
    ("GIT_PAGER", "cat"),
    ("GH_PAGER", "cat"),
    ("MANPAGER", "cat"),
    ("GIT_TERMINAL_PROMPT", "0"),
    ("BROWSER", "none"),
];

static READS_HISTORY: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?s-u)\bgit\b(?u:.)*\b(log|show|diff|stash|grep|blame|cat-file|archive|format-patch|whatchanged)\b")
        .expect("a valid pattern")
});

impl Toolbox {
    pub(super) async fn shell(&mut self, line: &str, in_background: bool) -> Result<ToolOutput, Fault> {
        let (setup, is_install) = (self.setup.clone(), self.is_install(line));
        if let Err(refusal) = self
            .authorize(if is_install { ActionKind::Install } else { ActionKind::Shell }, Subject::Line(line), || None)
            .await
        {
            return Ok(Err(refusal));
        }
        let (role, deadline) = match setup.policy.mode {
            Mode::Plan => (Role::Look, setup.settings.shell_deadline()),
            _ if is_install => (Role::Install, setup.settings.shell_deadline().max(INSTALL_DEADLINE)),
            _ => (Role::Command, setup.settings.shell_deadline()),
        };
        let launcher = setup.project.launcher.in_role(role);
        if READS_HISTORY.is_match(line) {
            setup.project.workspace.learn_secrets_in_history();
        }
        let may_touch_dependencies = is_install || !launcher.keeps_dependencies();
        let stamp =
            self.begin_command(CommandKind { has_journal: launcher.keeps_a_journal(), may_touch_dependencies }).await?;
        let shell = |line: &str| {
            let program = Program::shell(line, setup.project.workspace.root());
            UNATTENDED.iter().fold(program, |program, (name, value)| program.with_env(*name, *value))
        };
        if let Some(folder) = stamp.parent().filter(|_| in_background && role == Role::Command) {
            let started = self.background.start(&launcher, shell, line, folder).await;
            let effects = self.end_command().await?;
            return Ok(started.map(|told| told.trim_start().to_owned() + &effects).map_err(not_started));
        }
        let mut program = shell(line).stamping(&stamp);
        if is_install {
            // Under CI, package managers refuse to change the lockfile.
            program = program.with_env("CI", "false");
        }
        let ran = launcher.run(&program, deadline, SHOWN_OUTPUT * 8).await;
        let effects = self.end_command().await?;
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
        Ok(ran.map(|done| told(done).trim_start_matches('\n').to_owned()).map_err(not_started))
    }

    /// Nothing else may ride along, since it would get the network too.
    fn is_install(&self, line: &str) -> bool {
        let installs = |words: &Vec<String>| {
            self.setup.project.adapter.toolchain().is_install(&words.iter().map(String::as_str).collect::<Vec<_>>())
        };
        let is_harmless = |words: &Vec<String>| {
            words.first().is_some_and(|program| ["cd", "head", "tail"].contains(&program.as_str()))
        };
        commands::plain(line).is_some_and(|all| {
            all.iter().any(installs) && all.iter().all(|words| installs(words) || is_harmless(words))
        })
    }
}

fn not_started(error: std::io::Error) -> String {
    format!("the command could not be started: {error}")
}
