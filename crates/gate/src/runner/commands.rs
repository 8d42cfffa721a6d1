//! The user's own command lines, as a check.

use std::path::Path;
use std::time::Duration;

use forge_host::{Ending, Launcher, Program};
use forge_seam::{CheckName, Fault, Finding, Outcome};

const SHOWN_OUTPUT: usize = 3000;

pub(super) async fn run(lines: &[String], root: &Path, launcher: &Launcher) -> Outcome {
    let mut outcome = Outcome::absent("none was given");
    for line in lines {
        outcome = outcome.merge(run_one(line, root, launcher).await.into());
    }
    outcome
}

async fn run_one(line: &str, root: &Path, launcher: &Launcher) -> Result<Outcome, Fault> {
    let cannot_run =
        |why: String| Fault::new(format!("`{line}` cannot be run: {why}"), "Fix the command that --gate names.");
    // The deadline is the runner's.
    let program = Program::shell(line, root);
    let ran = launcher.run(&program, Duration::from_secs(u32::MAX.into()), SHOWN_OUTPUT * 8).await;
    let done = ran.map_err(|error| cannot_run(error.to_string()))?;
    if matches!(done.ending, Ending::Exited(126 | 127)) {
        return Err(cannot_run(done.output(300)));
    }
    let details = done.output(SHOWN_OUTPUT).lines().map(str::to_owned).collect();
    let failure = Finding {
        details,
        hides_others: true,
        ..Finding::error(CheckName::Command, "exit-code", format!("`{line}` {}", done.ending))
    };
    Ok(Outcome::judged(format!("`{line}`"), (!done.succeeded()).then_some(failure).into_iter().collect()))
}
