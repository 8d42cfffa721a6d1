//! Keeping each file in the journal before a system call changes it.
//!
//! Unlike an overlay, this leaves the program on the real files: it sees the user's saves, and can rename folders.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::mpsc;

use nix::libc::{self, c_long, seccomp_data};

use super::seccomp::Listener;
use crate::Journal;

const WRITING: u32 = (libc::O_WRONLY | libc::O_RDWR | libc::O_CREAT | libc::O_TRUNC) as u32;
const SYS_FCHMODAT2: c_long = 452;

/// The indices of the arguments that name a file: a descriptor to start from, and a path.
type Name = (Option<usize>, Option<usize>);

#[derive(Clone, Copy)]
enum Effect {
    /// With the index of its flags.
    Opens(Name, usize),
    /// Its flags lead a structure.
    OpensBy(Name, usize),
    Alters(Name),
    Creates(Name),
    Removes(Name),
    /// Gives the files under one name the other name.
    Renames(Name, Name),
}

const fn path(index: usize) -> Name {
    (None, Some(index))
}

const fn at(index: usize) -> Name {
    (Some(index), Some(index + 1))
}

const CALLS: &[(c_long, Effect)] = &[
    (libc::SYS_openat, Effect::Opens(at(0), 2)),
    (libc::SYS_openat2, Effect::OpensBy(at(0), 2)),
    (libc::SYS_truncate, Effect::Alters(path(0))),
    (libc::SYS_fchmod, Effect::Alters((Some(0), None))),
    (libc::SYS_fchmodat, Effect::Alters(at(0))),
    (SYS_FCHMODAT2, Effect::Alters(at(0))),
    (libc::SYS_symlinkat, Effect::Creates(at(1))),
    (libc::SYS_unlinkat, Effect::Removes(at(0))),
    (libc::SYS_linkat, Effect::Renames(at(0), at(2))),
    (libc::SYS_renameat2, Effect::Renames(at(0), at(2))),
];

#[cfg(target_arch = "x86_64")]
const OLDER_CALLS: &[(c_long, Effect)] = &[
    (libc::SYS_open, Effect::Opens(path(0), 1)),
    (libc::SYS_creat, Effect::Alters(path(0))),
    (libc::SYS_chmod, Effect::Alters(path(0))),
    (libc::SYS_symlink, Effect::Creates(path(1))),
    (libc::SYS_unlink, Effect::Removes(path(0))),
    (libc::SYS_link, Effect::Renames(path(0), path(1))),
    (libc::SYS_rename, Effect::Renames(path(0), path(1))),
    (libc::SYS_renameat, Effect::Renames(at(0), at(2))),
];
/// `renameat`, which libc does not name for every C library.
#[cfg(target_arch = "aarch64")]
const OLDER_CALLS: &[(c_long, Effect)] = &[(38, Effect::Renames(at(0), at(2)))];

fn calls() -> impl Iterator<Item = (c_long, Effect)> {
    CALLS.iter().chain(OLDER_CALLS).copied()
}

/// A thread outside the sandbox that writes the journal.
pub struct Recorder(mpsc::Sender<Listener>);

impl Recorder {
    /// To be called by a thread that is not confined.
    pub fn start(journals: Vec<Journal>, on_failure: fn(&io::Error) -> !) -> Self {
        let (sender, receiver) = mpsc::channel::<Listener>();
        std::thread::spawn(move || {
            if let Ok(listener) = receiver.recv() {
                on_failure(&listener.serve(|thread, call| {
                    journals.iter().try_for_each(|journal| record(journal, &Caller::new(thread, call)))
                }));
            }
        });
        Self(sender)
    }

    /// Records this thread, and all that it starts.
    pub fn attach(self) -> io::Result<()> {
        let flags = |effect| if let Effect::Opens(_, index) = effect { Some((index, WRITING)) } else { None };
        let listener = Listener::install(calls().map(|(number, effect)| (number, flags(effect))))?;
        self.0.send(listener).map_err(|_| io::ErrorKind::BrokenPipe.into())
    }
}

/// A name that cannot be read is one that the kernel will refuse too.
fn record(journal: &Journal, caller: &Caller) -> io::Result<()> {
    let note =
        |name, follows, is_unlinked| caller.file(name, follows).map_or(Ok(()), |file| journal.note(&file, is_unlinked));
    match calls().find(|(number, _)| *number == c_long::from(caller.call.nr)).map(|(_, effect)| effect) {
        Some(Effect::OpensBy(_, index)) if caller.flags_at(index).is_some_and(|flags| flags & WRITING == 0) => Ok(()),
        Some(Effect::Opens(name, _) | Effect::OpensBy(name, _) | Effect::Alters(name)) => note(name, true, false),
        Some(Effect::Creates(name)) => note(name, false, false),
        Some(Effect::Removes(name)) => note(name, false, true),
        Some(Effect::Renames(from, to)) => match caller.file(from, false).zip(caller.file(to, false)) {
            // The two may be exchanged.
            Some((from, to)) => note_both(journal, &from, &to).and_then(|()| note_both(journal, &to, &from)),
            None => Ok(()),
        },
        None => Ok(()),
    }
}

/// Notes each file at or below `from`, and its counterpart below `to`.
fn note_both(journal: &Journal, from: &Path, to: &Path) -> io::Result<()> {
    let mut pending = vec![(from.to_owned(), to.to_owned())];
    while let Some((from, to)) = pending.pop() {
        match from.symlink_metadata() {
            _ if journal.covers(&from).or(journal.covers(&to)).is_none() => {}
            Ok(found) if found.is_dir() => {
                for child in fs::read_dir(&from)? {
                    let name = child?.file_name();
                    pending.push((from.join(&name), to.join(name)));
                }
            }
            _ => journal.note(&from, false).and_then(|()| journal.note(&to, false))?,
        }
    }
    Ok(())
}

struct Caller<'a> {
    /// Its folder in `/proc`.
    folder: PathBuf,
    call: &'a seccomp_data,
}

impl<'a> Caller<'a> {
    fn new(thread: u32, call: &'a seccomp_data) -> Self {
        Self { folder: format!("/proc/{thread}").into(), call }
    }

    /// As much as there is of the memory that an argument points to.
    fn memory(&self, argument: usize, most: usize) -> Option<Vec<u8>> {
        let mut bytes = vec![0; most];
        let count = File::open(self.folder.join("mem")).ok()?.read_at(&mut bytes, self.call.args[argument]).ok()?;
        bytes.truncate(count);
        Some(bytes)
    }

    fn flags_at(&self, argument: usize) -> Option<u32> {
        Some(u32::from_le_bytes(*self.memory(argument, 4)?.first_chunk()?))
    }

    /// The real path that a name stands for in the caller's view. `follows` is about a link at its end.
    fn file(&self, (descriptor, path): Name, follows: bool) -> Option<PathBuf> {
        const MOST_LINKS: usize = 40;
        let bytes = path.map_or(Some(Vec::new()), |index| self.memory(index, libc::PATH_MAX as usize))?;
        let path = Path::new(OsStr::from_bytes(bytes.split(|byte| *byte == 0).next()?));
        let mut real = match descriptor.map_or(libc::AT_FDCWD, |index| self.call.args[index] as i32) {
            _ if path.is_absolute() => PathBuf::new(),
            libc::AT_FDCWD => fs::read_link(self.folder.join("cwd")).ok()?,
            number => fs::read_link(self.folder.join(format!("fd/{number}"))).ok()?,
        };
        let parts = |path: &Path| path.iter().rev().map(OsStr::to_owned).collect::<Vec<OsString>>();
        let (mut pending, mut links) = (parts(path), 0);
        while let Some(part) = pending.pop() {
            if part == ".." {
                real.pop();
            } else if part != "." {
                real.push(part);
                if let Some(target) = self.link_at(&real).filter(|_| follows || !pending.is_empty()) {
                    links = Some(links + 1).filter(|links| *links <= MOST_LINKS)?;
                    real.pop();
                    pending.extend(parts(&target));
                }
            }
        }
        Some(real)
    }

    fn link_at(&self, path: &Path) -> Option<PathBuf> {
        let link = match path.strip_prefix("/proc/self").or_else(|_| path.strip_prefix("/proc/thread-self")) {
            Ok(rest) => self.folder.join(rest),
            Err(_) => self.folder.join("root").join(path.strip_prefix("/").ok()?),
        };
        fs::read_link(link).ok()
    }
}
