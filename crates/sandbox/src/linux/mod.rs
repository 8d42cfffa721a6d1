//! The sandbox on Linux: namespaces for files, processes and the network, with Landlock beneath them.
//!
//! The running program starts itself again as a helper. Namespaces belong to threads, so the helper's first thread
//! stays on the machine's network to pass connections on, while another enters the sandbox and starts the command.

mod bridge;
mod mounts;
mod netlink;
mod processes;
mod rights;
mod seccomp;
mod writes;

use std::ffi::OsString;
use std::io::{self, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitStatus, exit};

use nix::sched::{CloneFlags, unshare};
use nix::sys::signal::{SigSet, Signal, raise};

use crate::{Network, Policy, Strength};
use writes::Recorder;

const OWN_PROGRAM: &str = "/proc/self/exe";
const HELPER: &str = "--as-sandbox";
const FIRST_PROCESS: &str = "--as-sandbox-init";

/// What to put before a command line to run it under `policy`. `save` stores bytes, and gives the file's name.
pub fn command_prefix(
    policy: &Policy,
    strength: Strength,
    save: impl FnOnce(&[u8]) -> io::Result<String>,
) -> io::Result<Vec<String>> {
    Ok(vec![OWN_PROGRAM.into(), HELPER.into(), save(&serde_json::to_vec(&(policy, strength))?)?])
}

/// To be called first in `main`, before any thread starts. It returns unless this process is a helper.
pub fn act_as_helper() {
    let mut arguments = std::env::args_os().skip(1);
    match arguments.next() {
        Some(role) if role == HELPER => fail(&confine(arguments.collect()).unwrap_or_else(|error| error)),
        Some(role) if role == FIRST_PROCESS => processes::be_the_first(arguments.next()),
        _ => {}
    }
}

/// With the code by which a shell says that it cannot run a program.
fn fail(error: &io::Error) -> ! {
    let _ = writeln!(io::stderr(), "forge's sandbox: {error}");
    exit(126)
}

fn doing<E: std::fmt::Display>(what: impl std::fmt::Display) -> impl FnOnce(E) -> io::Error {
    move |error| io::Error::other(format!("cannot {what}: {error}"))
}

/// Only ever gives back why the command was not started.
fn confine(arguments: Vec<OsString>) -> io::Result<io::Error> {
    let [file, program, rest @ ..] = &arguments[..] else { return Err(io::ErrorKind::InvalidInput.into()) };
    let (policy, strength): (Policy, Strength) = serde_json::from_slice(&std::fs::read(file)?)?;
    let mut command = Command::new(program);
    command.args(rest);
    if strength == Strength::Full {
        rights::become_able_to_mount()?;
    }
    // The request to end goes to the whole group, and the command gets its time to act on it.
    SigSet::from(Signal::SIGTERM).thread_block()?;
    let recorder = (!policy.journals.is_empty()).then(|| Recorder::start(policy.journals.clone(), fail));
    if strength == Strength::JournalsOnly {
        nix::sys::prctl::set_no_new_privs()?;
        end_like(run(command, recorder)?)
    }
    if strength == Strength::WritesOnly {
        nix::sys::prctl::set_child_subreaper(true)?;
        rights::limit_writes(&policy, strength)?;
        let status = run(command, recorder)?;
        processes::end_orphans();
        end_like(status)
    }
    let (outside, inside) = bridge::ends(&policy)?;
    std::thread::spawn(move || {
        let enter = || {
            if policy.network != Network::Open {
                unshare(CloneFlags::CLONE_NEWNET).map_err(doing("make a network namespace"))?;
                netlink::bring_up_loopback().map_err(doing("bring up the loopback"))?;
                inside.open()?;
            }
            run_in(&policy, command, recorder)
        };
        enter().map_or_else(|error| fail(&error), end_like)
    });
    outside.serve()
}

fn run_in(policy: &Policy, command: Command, recorder: Option<Recorder>) -> io::Result<ExitStatus> {
    let folder = std::env::current_dir()?;
    mounts::lay_out(policy)?;
    // The old working folder would still be the machine's own.
    std::env::set_current_dir(&folder).map_err(doing(format!("enter {}", folder.display())))?;
    let mut first = processes::set_apart()?;
    rights::limit_writes(policy, Strength::Full).ok();
    rights::give_up_privileges()?;
    let status = run(command, recorder);
    first.wait().and(status)
}

fn run(mut command: Command, recorder: Option<Recorder>) -> io::Result<ExitStatus> {
    recorder.map(Recorder::attach).transpose().map_err(doing("use seccomp"))?;
    let request_to_end = SigSet::from(Signal::SIGTERM);
    request_to_end.thread_unblock()?;
    let child = command.spawn();
    request_to_end.thread_block()?;
    child.map_err(doing(format!("start {}", command.get_program().display())))?.wait()
}

fn end_like(status: ExitStatus) -> ! {
    if let Some(signal) = status.signal().and_then(|number| Signal::try_from(number).ok()) {
        let _ = nix::sys::prctl::set_dumpable(false);
        let _ = SigSet::from(signal).thread_unblock().and_then(|()| raise(signal));
        // Rust catches or ignores a few signals.
        let _ = raise(Signal::SIGKILL);
    }
    exit(status.code().unwrap_or(1))
}
