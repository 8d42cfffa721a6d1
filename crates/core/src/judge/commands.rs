//! The user's own command lines, as a check.

use std::path::{Path, PathBuf};
use std::time::Duration;

use forge_host::{Ending, Launcher, Program};
use forge_seam::{Check, CheckName, Fault, Finding, Outcome, Reach};

const SHOWN_OUTPUT: usize = 3000;

pub(super) struct UserCommands {
    lines: Vec<String>,
    root: PathBuf,
    launcher: Launcher,
}

impl UserCommands {
    pub fn new(lines: &[String], root: &Path, launcher: Launcher) -> Self {
        Self { lines: lines.to_vec(), root: root.to_owned(), launcher }
    }

    pub fn check(&self) -> Option<Check> {
        (!self.lines.is_empty()).then_some(Check::own(CheckName::Command))
    }

    pub async fn run(&self, reach: Reach) -> Outcome {
        let mut outcome = Outcome::skipped("it has no fast path");
        for line in self.lines.iter().filter(|_| reach >= Reach::FirstFailure) {
            outcome = outcome.merge(self.run_one(line).await.into());
        }
        outcome
    }

    async fn run_one(&self, line: &str) -> Result<Outcome, Fault> {
        let cannot_run =
            |why: String| Fault::new(format!("`{line}` cannot be run: {why}"), "Mend the command that --gate names.");
        // The deadline is the bench's.
        let program = Program::shell(line, &self.root);
        let ran = self.launcher.run(&program, Duration::from_secs(u32::MAX.into()), SHOWN_OUTPUT * 8).await;
        let done = ran.map_err(|error| cannot_run(error.to_string()))?;
        if matches!(done.ending, Ending::Exited(126 | 127)) {
            return Err(cannot_run(done.output(300)));
        }
        let details = done.output(SHOWN_OUTPUT).lines().map(str::to_owned).collect();
        let failure =
            Finding { details, ..Finding::error(CheckName::Command, "exit-code", format!("`{line}` {}", done.ending)) };
        Ok(Outcome::judged(format!("`{line}`"), (!done.succeeded()).then_some(failure).into_iter().collect()))
    }
}
