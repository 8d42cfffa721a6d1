//! A process namespace. Its inmates see and signal no other process, and all end when the helper does.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio, exit};
use std::time::{Duration, Instant};

use nix::sched::{CloneFlags, unshare};
use nix::sys::signal::{SigSet, Signal, kill};
use nix::sys::wait::{WaitPidFlag, WaitStatus, waitpid};
use nix::unistd::Pid;
use rustix::mount::{MountFlags, mount, mount_remount};

use super::{FIRST_PROCESS, OWN_PROGRAM, doing, rights};

/// A daemon that is killed outright leaves its socket or its lock behind, and its tool may never start another.
const GRACE: Duration = Duration::from_millis(300);

/// For a helper with no namespace. What the command has left behind can only tidy up while the helper lives.
pub fn end_orphans() {
    let children = std::fs::read_to_string("/proc/thread-self/children").unwrap_or_default();
    for id in children.split_whitespace().filter_map(|id| id.parse().ok()) {
        let _ = kill(Pid::from_raw(id), Signal::SIGTERM);
    }
    let asked = Instant::now();
    while waitpid(None, Some(WaitPidFlag::WNOHANG)).is_ok() && asked.elapsed() < GRACE {
        std::thread::sleep(Duration::from_millis(2));
    }
}

/// Children that this thread starts from now on are in the namespace, which lasts until the result is dropped or waited for.
pub fn set_apart() -> io::Result<Child> {
    unshare(CloneFlags::CLONE_NEWPID).map_err(doing("make a process namespace"))?;
    let mut command = Command::new(OWN_PROGRAM);
    command.args([FIRST_PROCESS, &std::process::id().to_string()]).env_clear().current_dir("/");
    // Or it would be killed with the helper, and leave the others no time.
    command.process_group(0);
    let mut first = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    let mut ready = first.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?;
    ready.read_exact(&mut [0]).map_err(doing("start the first process"))?;
    Ok(first)
}

pub fn be_the_first(helper: Option<OsString>) -> ! {
    let flags = MountFlags::NOSUID | MountFlags::NODEV | MountFlags::NOEXEC;
    // A container that masks parts of `/proc` allows no new one. The old one is read-only by now.
    if mount("proc", "/proc", "proc", flags, None).is_ok() {
        // Tools name temporary files after their process, and two sandboxes share a temporary folder.
        let helper: u64 = helper.and_then(|id| id.to_str()?.parse().ok()).unwrap_or(0);
        let _ = std::fs::write("/proc/sys/kernel/ns_last_pid", (helper * 997 % 30_000 + 1).to_string());
        mount_remount("/proc", flags | MountFlags::BIND | MountFlags::RDONLY, "").unwrap_or_else(|_| exit(1));
    }
    let child_ended = SigSet::from(Signal::SIGCHLD);
    let prepare = || {
        rights::give_up_privileges()?;
        nix::sys::prctl::set_dumpable(false)?;
        child_ended.thread_block()?;
        io::stdout().write_all(b"\n")
    };
    prepare().unwrap_or_else(|_| exit(1));
    std::thread::spawn(move || {
        while child_ended.wait().is_ok() {
            while waitpid(None, Some(WaitPidFlag::WNOHANG)).is_ok_and(|status| status != WaitStatus::StillAlive) {}
        }
    });
    let _ = io::stdin().read(&mut [0]);

    let (the_others, asked) = (Pid::from_raw(-1), Instant::now());
    let _ = kill(the_others, Signal::SIGTERM);
    while kill(the_others, None).is_ok() && asked.elapsed() < GRACE {
        std::thread::sleep(Duration::from_millis(2));
    }
    exit(0)
}
