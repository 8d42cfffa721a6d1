//! Child processes: each in a session of its own, without the model's key, and ended with all it started.

use std::ffi::OsString;
use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use forge_config::Permit;
use forge_seam::Priority;
use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;
use process_wrap::tokio::{ChildWrapper, CommandWrap, ProcessSession};
use tokio::process::{ChildStderr, ChildStdin, ChildStdout};
use tokio::time::timeout;

use crate::capture::Capture;
use crate::program::Program;
use crate::secrets::secret_variables;
use crate::{Preserved, Role, Sandbox, reaper};

/// How long a child gets between the request to end and being killed.
const GRACE: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Exited(i32),
    Signalled(i32),
    TimedOut(Duration),
}

impl std::fmt::Display for Ending {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Exited(code) => write!(f, "exited with {code}"),
            Self::Signalled(signal) => write!(f, "was killed by signal {signal}"),
            Self::TimedOut(limit) => write!(f, "did not end within {} s, and was stopped", limit.as_secs()),
        }
    }
}

#[derive(Debug)]
pub struct Finished {
    pub ending: Ending,
    pub stdout: String,
    pub stderr: String,
}

impl Finished {
    pub fn succeeded(&self) -> bool {
        self.ending == Ending::Exited(0)
    }

    /// Both outputs as plain text, within about `limit` bytes.
    pub fn output(&self, limit: usize) -> String {
        let both = format!("{}\n{}", self.stdout.trim_end(), self.stderr.trim_end());
        crate::clip(crate::plain(&crate::clip(&both, limit * 8)).trim_matches('\n'), limit)
    }
}

#[derive(Clone)]
pub struct Launcher {
    hidden: Arc<[OsString]>,
    priority: Priority,
    sandbox: Option<Arc<Sandbox>>,
    role: Role,
    exposed: Option<u16>,
    preserved: Option<Arc<Preserved>>,
}

impl Launcher {
    /// No child gets the environment variables named in `hidden`.
    pub fn new(hidden: impl IntoIterator<Item = OsString>) -> Self {
        let hidden = hidden.into_iter().collect();
        Self { hidden, priority: Priority::Normal, sandbox: None, role: Role::Check, exposed: None, preserved: None }
    }

    pub fn with_priority(&self, priority: Priority) -> Self {
        Self { priority, ..self.clone() }
    }

    pub fn confined_to(self, sandbox: Sandbox) -> Self {
        Self { sandbox: Some(Arc::new(sandbox)), ..self }
    }

    /// For forge's own commands, which run none of the repo's code.
    pub fn unconfined(&self) -> Self {
        Self { sandbox: None, ..self.clone() }
    }

    pub fn in_role(&self, role: Role) -> Self {
        Self { role, ..self.clone() }
    }

    /// A server that the child starts on `port` can be reached from outside the sandbox.
    pub fn exposing(&self, port: Option<u16>) -> Self {
        Self { exposed: port, ..self.clone() }
    }

    pub fn preserving(&self, files: Arc<Preserved>) -> Self {
        Self { preserved: Some(files), ..self.clone() }
    }

    /// Whether a command is sure to leave the installed dependencies as they are.
    pub fn keeps_dependencies(&self) -> bool {
        self.sandbox.as_ref().is_some_and(|sandbox| sandbox.keeps_dependencies())
    }

    /// Whether each file is kept in a [journal](crate::Journals) before a child changes it.
    pub fn keeps_a_journal(&self) -> bool {
        self.sandbox.as_ref().is_some_and(|sandbox| sandbox.has_journal())
    }

    /// What a child needed, if its `output` shows that the sandbox refused it.
    pub fn missing_permit(&self, output: &str) -> Option<Permit> {
        self.sandbox.as_ref()?.missing_permit(self.role, output)
    }

    /// Starts a long-lived child that is spoken to through its standard input.
    pub fn start(&self, program: &Program) -> io::Result<(Child, ChildStdin, ChildStdout)> {
        // The arguments of an MCP server may hold a key.
        tracing::debug!(program = program.argv.first(), "worker started");
        let mut child = self.spawn(program, Stdio::piped())?;
        let pipes = child.inner().stdin().take().zip(child.inner().stdout().take());
        let (stdin, stdout) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;
        Ok((child, stdin, stdout))
    }

    /// Runs `program` until it exits or `deadline` passes, keeping `keep` bytes of each output.
    #[tracing::instrument(name = "process", level = "debug", skip_all, fields(command = crate::clip(&program.argv.join(" "), 300), role = ?self.role))]
    pub async fn run(&self, program: &Program, deadline: Duration, keep: usize) -> io::Result<Finished> {
        let mut child = self.spawn(program, if program.input.is_some() { Stdio::piped() } else { Stdio::null() })?;
        if let Some((mut stdin, input)) = child.inner().stdin().take().zip(program.input.clone()) {
            tokio::spawn(async move { tokio::io::AsyncWriteExt::write_all(&mut stdin, input.as_bytes()).await });
        }
        let (mut out, mut err) = (Capture::new(keep), Capture::new(keep));
        let ending = {
            let (stdout, stderr) = (child.inner().stdout().take(), child.stderr());
            let mut draining = Box::pin(async { tokio::join!(out.drain(stdout), err.drain(stderr)) });
            let mut waiting = Box::pin(child.wait(deadline));
            tokio::select! {
                _ = &mut draining => waiting.await?,
                // A process that left the group may hold the pipes open for ever.
                ending = &mut waiting => (timeout(GRACE, draining).await, ending?).1,
            }
        };
        tracing::debug!(%ending);
        Ok(Finished { ending, stdout: out.into_text(), stderr: err.into_text() })
    }

    fn spawn(&self, program: &Program, stdin: Stdio) -> io::Result<Child> {
        let mut program = program.clone();
        if self.priority == Priority::Background {
            program.argv.splice(..0, ["nice", "-n", "10"].map(Into::into));
        }
        program = match (&self.sandbox, self.preserved.as_ref().map(|files| &files.journal)) {
            (Some(sandbox), journal) => sandbox.admit(program, self.role, self.exposed, journal)?,
            (None, Some(journal)) => crate::sandbox::journaled(program, journal)?,
            (None, None) => program,
        };
        let mut argv = program.argv.iter();
        let mut command = tokio::process::Command::new(argv.next().ok_or(io::ErrorKind::InvalidInput)?);
        command.args(argv).current_dir(&program.dir).stdin(stdin).stdout(Stdio::piped()).stderr(Stdio::piped());
        for name in self.hidden.iter() {
            command.env_remove(name);
        }
        for (name, _) in
            secret_variables().filter(|_| matches!(self.role, Role::Command | Role::Background | Role::Look))
        {
            command.env_remove(name);
        }
        // CI stops watch modes and prompts, and makes test runners refuse a focused test or a missing snapshot.
        command.env("CI", "true").env("PWD", &program.dir).env(reaper::MARK, reaper::mark());
        command.envs(program.env.iter().cloned());
        let inner = CommandWrap::from(command).wrap(ProcessSession).spawn()?;
        let group = Pid::from_raw(inner.id().and_then(|id| id.try_into().ok()).ok_or(io::ErrorKind::NotFound)?);
        reaper::watch(group);
        Ok(Child { inner: Some(inner), group, preserved: self.preserved.clone() })
    }
}

/// A running process. Dropping it ends the process and its group.
pub struct Child {
    inner: Option<Box<dyn ChildWrapper>>,
    group: Pid,
    preserved: Option<Arc<Preserved>>,
}

impl Child {
    fn inner(&mut self) -> &mut dyn ChildWrapper {
        self.inner.as_deref_mut().expect("a child is held until it ends")
    }

    fn stderr(&mut self) -> Option<ChildStderr> {
        self.inner().stderr().take()
    }

    /// Reads the child's standard error until it closes, and gives the start and the end of it.
    pub fn last_words(&mut self) -> impl Future<Output = String> + use<> {
        let stderr = self.stderr();
        async move {
            let mut capture = Capture::new(3000);
            capture.drain(stderr).await;
            crate::plain(capture.into_text().trim())
        }
    }

    async fn wait(mut self, deadline: Duration) -> io::Result<Ending> {
        let ending = match timeout(deadline, self.inner().wait()).await {
            Err(_) => Ending::TimedOut(deadline),
            Ok(status) => {
                let status = status?;
                status.code().map_or_else(|| Ending::Signalled(status.signal().unwrap_or(0)), Ending::Exited)
            }
        };
        if let Some(inner) = self.inner.take() {
            end(inner, self.group).await;
        }
        Ok(ending)
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        if let Some(inner) = self.inner.take() {
            let (ending, preserved) = (end(inner, self.group), self.preserved.take());
            reaper::finish_later(async move {
                ending.await;
                drop(preserved);
            });
        }
    }
}

async fn end(mut leader: Box<dyn ChildWrapper>, group: Pid) {
    // A group that is already gone is no failure.
    let _ = killpg(group, Signal::SIGTERM);
    let _ = timeout(GRACE, leader.wait()).await;
    let _ = killpg(group, Signal::SIGKILL);
    reaper::forget(group);
}
