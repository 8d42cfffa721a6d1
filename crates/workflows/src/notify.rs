//! Marking the end of a long run.

use std::time::Duration;

use forge_extensions::trust;
use forge_gate::Repo;
use forge_host::{Launcher, Program};

use crate::ui::Ui;

const DEADLINE: Duration = Duration::from_secs(10);

/// The text goes to the command in variables, and so is never read as part of it.
pub fn notify(
    ui: &'static dyn Ui,
    repo: &Repo,
    launcher: &Launcher,
    millis: u64,
    status: &str,
    task: &str,
) -> impl Future<Output = ()> + use<> {
    let is_long = Duration::from_millis(millis) >= repo.settings.long_run();
    let program = trust::notify_command(repo).filter(|_| is_long).map(|line| {
        let task = forge_host::clip(task, 500).replace('\0', "");
        Program::shell(line, &repo.root).with_env("FORGE_STATUS", status).with_env("FORGE_TASK", task)
    });
    if is_long && program.is_none() {
        ui.bell();
    }
    let launcher = launcher.unconfined();
    async move {
        if let Some(program) = program
            && let Ok(done) = launcher.run(&program, DEADLINE, 2000).await
            && !done.succeeded()
        {
            ui.note(&format!("The notify command {}: {}", done.ending, done.output(300)));
        }
    }
}
