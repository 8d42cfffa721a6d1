//! Holding chosen system calls until another thread lets them go on, as in `seccomp_unotify(2)`.
#![expect(unsafe_code)]

use std::io;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};

use nix::errno::Errno;
use nix::libc::{self, c_long, seccomp_data, seccomp_notif, seccomp_notif_resp, sock_filter};

#[cfg(target_arch = "x86_64")]
const ARCHITECTURE: u32 = 0xC000_003E;
#[cfg(target_arch = "aarch64")]
const ARCHITECTURE: u32 = 0xC000_00B7;
/// The numbers of the x32 calls start here.
const FOREIGN_NUMBERS: u32 = 0x4000_0000;

/// A call's number. With an argument's index and some bits, it is only held if one of those is set.
pub type Rule = (c_long, Option<(usize, u32)>);

pub struct Listener(OwnedFd);

fn program(rules: impl Iterator<Item = Rule>) -> Vec<sock_filter> {
    let step = |code: u32, k: u32, jt: u8, jf: u8| sock_filter { code: code as u16, jt, jf, k };
    let load = |offset: usize| step(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, offset as u32, 0, 0);
    let unless = |test: u32, value: u32, skipped: u8| step(libc::BPF_JMP | test, value, 0, skipped);
    let [allow, hold, refuse] =
        [libc::SECCOMP_RET_ALLOW, libc::SECCOMP_RET_USER_NOTIF, libc::SECCOMP_RET_ERRNO | libc::ENOSYS as u32]
            .map(|action| step(libc::BPF_RET, action, 0, 0));
    // Other architectures' calls and io_uring would pass unseen.
    let mut program = vec![
        load(std::mem::offset_of!(seccomp_data, arch)),
        step(libc::BPF_JMP | libc::BPF_JEQ, ARCHITECTURE, 1, 0),
        refuse,
        load(std::mem::offset_of!(seccomp_data, nr)),
        unless(libc::BPF_JGE, FOREIGN_NUMBERS, 1),
        refuse,
        unless(libc::BPF_JEQ, libc::SYS_io_uring_setup as u32, 1),
        refuse,
    ];
    for (number, bits) in rules {
        let argument = |index: usize| load(std::mem::offset_of!(seccomp_data, args) + 8 * index);
        let body = bits
            .map_or(vec![hold], |(index, bits)| vec![argument(index), unless(libc::BPF_JSET, bits, 1), hold, allow]);
        program.push(unless(libc::BPF_JEQ, number as u32, body.len() as u8));
        program.extend(body);
    }
    program.push(allow);
    program
}

impl Listener {
    /// For this thread and all that it starts. It must have given up gaining privileges.
    pub fn install(rules: impl Iterator<Item = Rule>) -> io::Result<Self> {
        let mut steps = program(rules);
        let program = libc::sock_fprog { len: steps.len() as u16, filter: steps.as_mut_ptr() };
        // With the second flag, a signal does not interrupt a call that is being worked on.
        let flags = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER | libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV;
        // SAFETY: the kernel only reads `program`, whose steps outlive the call.
        let made = unsafe { libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, flags, &program) };
        // SAFETY: it is a new descriptor, which nothing else owns.
        Ok(Self(unsafe { OwnedFd::from_raw_fd(Errno::result(made)? as i32) }))
    }

    /// Gives each held call and its thread's id to `prepare`. If that fails, so does the call.
    pub fn serve(&self, mut prepare: impl FnMut(u32, &seccomp_data) -> io::Result<()>) -> io::Error {
        loop {
            let data = seccomp_data { nr: 0, arch: 0, instruction_pointer: 0, args: [0; 6] };
            let mut held = seccomp_notif { id: 0, pid: 0, flags: 0, data };
            // SAFETY: this request fills in one `seccomp_notif`.
            match Errno::result(unsafe { libc::ioctl(self.0.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_RECV, &mut held) }) {
                Ok(_) => {}
                Err(Errno::EINTR | Errno::ENOENT) => continue,
                Err(error) => return error.into(),
            }
            let (error, flags) = match prepare(held.pid, &held.data) {
                Ok(()) => (0, libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32),
                Err(error) => (-error.raw_os_error().unwrap_or(libc::EIO), 0),
            };
            let mut answer = seccomp_notif_resp { id: held.id, val: 0, error, flags };
            // SAFETY: this request reads one `seccomp_notif_resp`. It only fails if the caller is gone.
            unsafe { libc::ioctl(self.0.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SEND, &mut answer) };
        }
    }
}
