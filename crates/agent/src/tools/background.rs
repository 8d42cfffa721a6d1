//! Commands that keep running until the task ends, such as a dev server.

use std::io;
use std::path::Path;
use std::time::Duration;

use forge_host::{Finished, Launcher, Program, Role};
use forge_seam::shell::Word;
use tokio_util::task::AbortOnDropHandle;

const MOST_JOBS: usize = 4;
const TIME_TO_START: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Jobs {
    /// Each with its command line, the oldest first.
    running: Vec<(String, AbortOnDropHandle<io::Result<Finished>>)>,
    started: usize,
}

impl Jobs {
    pub fn has_started(&self) -> bool {
        self.started > 0
    }

    /// Starts `line` in the place of an earlier run of it, with its log in `folder`. Gives what to tell the model.
    pub async fn start(
        &mut self,
        launcher: &Launcher,
        shell: impl Fn(&str) -> Program,
        line: &str,
        folder: &Path,
    ) -> io::Result<String> {
        self.running.retain(|(other, job)| other != line && !job.is_finished());
        self.running.drain(..(self.running.len() + 1).saturating_sub(MOST_JOBS));
        forge_host::wait_for_ending_children().await;
        self.started += 1;
        let log = Word::literal(folder.join(format!("background-{}.log", self.started)).to_string_lossy()).raw;
        // `wait` keeps it alive if the line ends in `&`.
        let (starter, program) = (
            launcher.in_role(Role::Background),
            shell(&format!("exec >{log} 2>&1\n{line}\ncode=$?; wait; exit $code")),
        );
        let mut job =
            AbortOnDropHandle::new(tokio::spawn(async move { starter.run(&program, Duration::MAX, 0).await }));
        let state = match tokio::time::timeout(TIME_TO_START, &mut job).await {
            Ok(done) => format!("the command {}", done??.ending),
            Err(_) => {
                self.running.push((line.to_owned(), job));
                format!(
                    "it runs in the background until the task ends, and writes to {log}. Your commands can reach it, and the gate cannot"
                )
            }
        };
        // Inside the sandbox, since the command could have made the log a link to a secret.
        let output = launcher.run(&shell(&format!("tail -c 3000 {log}")), TIME_TO_START * 5, 8000).await?.output(3000);
        Ok(format!("{output}\n({state})"))
    }
}
