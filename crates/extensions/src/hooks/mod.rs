//! Hooks in Claude Code's format: commands that get an event as JSON, and may object.

mod config;
mod protocol;

use std::path::Path;

use async_trait::async_trait;
use forge_agent::{HookEvent, HookResult, Hooks};
use forge_gate::Project;
use forge_host::{Ending, Program, clip};

use config::Hook;
use protocol::{LONGEST_TEXT, input_for, read_output};

pub use config::HookFile;

/// The exit code with which a hook objects.
const OBJECTION: i32 = 2;

pub struct CommandHooks(pub Vec<Hook>);

#[async_trait]
impl Hooks for CommandHooks {
    fn listens_to(&self, event: HookEvent, root: &Path) -> bool {
        let input = std::cell::LazyCell::new(|| input_for(event, root));
        self.0.iter().any(|hook| hook.is_for(input.0, &input.1))
    }

    #[tracing::instrument(name = "hooks", level = "debug", skip_all)]
    async fn run(&self, event: HookEvent<'_>, project: &Project, session: &str) -> HookResult {
        let (root, mut result) = (project.workspace.root(), HookResult::default());
        let (kind, mut input) = input_for(event, root);
        input["session_id"] = session.into();
        for hook in self.0.iter().filter(|hook| hook.is_for(kind, &input)) {
            let launcher = if hook.is_the_repos { project.launcher.clone() } else { project.launcher.unconfined() };
            // With `args` there is no shell to do this.
            let expanded = |word: &String| {
                if hook.argv[0] == "sh" {
                    word.clone()
                } else {
                    word.replace("${CLAUDE_PROJECT_DIR}", &root.to_string_lossy())
                }
            };
            let program = Program::new(hook.argv.iter().map(expanded), root)
                .with_env("CLAUDE_PROJECT_DIR", root.to_string_lossy());
            let failure = match launcher.run(&program.with_input(input.to_string()), hook.deadline, 1 << 16).await {
                Ok(done) if done.succeeded() => {
                    read_output(&mut result, kind, &input, done.stdout.trim());
                    continue;
                }
                Ok(done) if done.ending == Ending::Exited(OBJECTION) => {
                    result.objection = Some(clip(done.stderr.trim(), LONGEST_TEXT));
                    break;
                }
                Ok(done) => format!("{}: {}", done.ending, done.output(300)),
                Err(error) => format!("could not be started: {error}"),
            };
            result.notices.push(format!("The {kind} hook `{}` {failure}", clip(&hook.command(), 80)));
        }
        result
    }
}
