//! A sandbox's view of the files: everything read-only, with each path's rule mounted over that.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{CString, OsString};
use std::fs::{self, File};
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use nix::sched::{CloneFlags, unshare};
use nix::sys::statvfs::{FsFlags, statvfs};
use rustix::fs::{Mode, OFlags};
use rustix::mount::{
    MountFlags, MountPropagationFlags, mount, mount_bind, mount_bind_recursive, mount_change, mount_remount,
};

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use super::doing;
use crate::{Access, Network, Policy};

/// A comment in most formats, so a tool that loads the file does not stumble.
const IN_PLACE_OF_A_SECRET: &str = "# forge hides this file, which may hold secrets.\n";
const DEVICES: [&str; 6] = ["null", "zero", "full", "random", "urandom", "tty"];
const DATABASE_SOCKETS: [&str; 7] = [".s.PGSQL", "mysql", "mariadb", "redis", "valkey", "mongodb", "memcached"];
/// A container may be given these from outside, and then the kernel does not list them.
const DAEMON_SOCKETS: [&str; 3] = ["/run/docker.sock", "/run/podman/podman.sock", "/run/containerd/containerd.sock"];

/// A file that can still be mounted after its name has been covered.
struct Source(OwnedFd);

impl Source {
    fn open(path: &Path) -> io::Result<Self> {
        Ok(Self(rustix::fs::open(path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty())?))
    }

    fn name(&self) -> PathBuf {
        format!("/proc/self/fd/{}", self.0.as_raw_fd()).into()
    }
}

pub fn lay_out(policy: &Policy) -> io::Result<()> {
    unshare(CloneFlags::CLONE_NEWNS).map_err(doing("make a mount namespace"))?;
    mount_change("/", MountPropagationFlags::PRIVATE | MountPropagationFlags::REC).map_err(doing("mount"))?;
    for point in mount_points()? {
        // What cannot be reached cannot be written either.
        if statvfs(&point).is_ok_and(|found| !found.flags().contains(FsFlags::ST_RDONLY)) {
            set_writable(&point, false).map_err(doing(format!("make {} read-only", point.display())))?;
        }
    }
    mount("tmpfs", &policy.stage, "tmpfs", MountFlags::NOSUID, None)?;
    let stage = Source::open(&policy.stage)?;
    fs::write(stage.name().join("mask"), IN_PLACE_OF_A_SECRET)?;

    let rules = with_devices_and_sockets(policy);
    let usual_limit = getrlimit(Resource::Nofile);
    setrlimit(Resource::Nofile, Rlimit { current: usual_limit.maximum, ..usual_limit })?;
    let mut opened = Vec::new();
    for (path, access) in &rules {
        match Source::open(if let Access::Redirected(other) = access { other } else { path }) {
            Ok(source) => opened.push((path, access, source)),
            Err(_) if !path.exists() => {}
            Err(error) => return Err(doing(format!("open {}", path.display()))(error)),
        }
    }
    let mut hidden_folders = Vec::new();
    // A folder sorts before what is in it.
    for (index, (path, access, source)) in opened.into_iter().enumerate() {
        let is_folder = source.name().is_dir();
        let mut apply = || match access {
            Access::Hidden if !path.exists() => Ok(()),
            Access::Hidden if is_folder => {
                hidden_folders.push(path);
                Ok(mount("tmpfs", path, "tmpfs", MountFlags::NOSUID, c"mode=755")?)
            }
            Access::Hidden => {
                mount_bind(stage.name().join("mask"), path).map_err(Into::into).and_then(|()| set_writable(path, false))
            }
            // Where there can be no overlay, the folder stays read-only.
            Access::Ephemeral => overlay(path, &source, &stage.name().join(index.to_string())).or(Ok(())),
            Access::ReadOnly | Access::Writable | Access::Redirected(_) => {
                bind(&source, path, is_folder, *access != Access::ReadOnly)
            }
        };
        apply().map_err(doing(format!("mount {}", path.display())))?;
    }
    furnish_devices().map_err(doing("set up /dev"))?;
    setrlimit(Resource::Nofile, usual_limit)?;
    hidden_folders.into_iter().try_for_each(|folder| set_writable(folder, false))
}

fn bind(source: &Source, path: &Path, is_folder: bool, is_writable: bool) -> io::Result<()> {
    // A link may lead into a folder that has been covered.
    let path = &fs::read_link(path).map_or(path.to_owned(), |target| path.with_file_name("").join(target));
    if !path.exists() {
        fs::create_dir_all(if is_folder { path } else { path.parent().unwrap_or(path) })?;
        (!is_folder).then(|| File::create(path)).transpose()?;
    }
    mount_bind_recursive(source.name(), path)?;
    // Every source is read-only by now. One that always was stays so.
    if is_writable { set_writable(path, true).or(Ok(())) } else { Ok(()) }
}

fn overlay(path: &Path, lower: &Source, layers: &Path) -> io::Result<()> {
    let [upper, work] = ["upper", "work"].map(|name| layers.join(name));
    [&upper, &work].into_iter().try_for_each(fs::create_dir_all)?;
    let options = format!(
        "lowerdir={},upperdir={},workdir={},userxattr",
        lower.name().display(),
        upper.display(),
        work.display()
    );
    Ok(mount("overlay", path, "overlay", MountFlags::NOSUID, CString::new(options)?.as_c_str())?)
}

/// A user namespace may not drop the other flags of a mount, so they are repeated.
fn set_writable(point: &Path, is_writable: bool) -> io::Result<()> {
    let present = statvfs(point)?.flags();
    let mut flags = if is_writable { MountFlags::BIND } else { MountFlags::BIND | MountFlags::RDONLY };
    for (flag, same) in [
        (FsFlags::ST_NOSUID, MountFlags::NOSUID),
        (FsFlags::ST_NODEV, MountFlags::NODEV),
        (FsFlags::ST_NOEXEC, MountFlags::NOEXEC),
    ] {
        flags.set(same, present.contains(flag));
    }
    Ok(mount_remount(point, flags, "")?)
}

fn mount_points() -> io::Result<Vec<PathBuf>> {
    let table = fs::read("/proc/thread-self/mountinfo")?;
    let fields = table.split(|byte| *byte == b'\n').map(|line| line.split(|byte| *byte == b' ').collect::<Vec<_>>());
    // Looking at an automatic mount would set it off.
    let points = fields.filter(|fields| !fields.contains(&&b"autofs"[..])).filter_map(|fields| fields.get(4).copied());
    Ok(points.map(unescaped).collect())
}

/// The kernel writes a space or a backslash in a name as three octal digits.
fn unescaped(name: &[u8]) -> PathBuf {
    let mut parts = name.split(|byte| *byte == b'\\');
    let mut bytes = parts.next().unwrap_or_default().to_vec();
    for (digits, rest) in parts.filter_map(|part| part.split_at_checked(3)) {
        bytes.push(digits.iter().fold(0, |code, digit| code << 3 | digit & 7));
        bytes.extend(rest);
    }
    OsString::from_vec(bytes).into()
}

/// A read-only mount stops no connection to a socket, and a daemon such as Docker's would do anything that it is asked.
fn with_devices_and_sockets(policy: &Policy) -> BTreeMap<PathBuf, Access> {
    let mut rules = BTreeMap::from([("/dev".into(), Access::Hidden)]);
    rules.extend(DEVICES.map(|name| (Path::new("/dev").join(name), Access::ReadOnly)));
    let table = String::from_utf8_lossy(&fs::read("/proc/self/net/unix").unwrap_or_default()).into_owned();
    let listed: BTreeSet<&str> = table.lines().filter_map(|line| Some(&line[line.find(" /")? + 1..])).collect();
    for socket in listed.into_iter().chain(DAEMON_SOCKETS).filter_map(|name| fs::canonicalize(name).ok()) {
        let name = socket.file_name().unwrap_or_default().to_string_lossy();
        let is_wanted = match policy.network {
            Network::Closed => false,
            Network::Local { .. } => DATABASE_SOCKETS.iter().any(|start| name.starts_with(start)),
            Network::Open => DATABASE_SOCKETS.iter().any(|start| name.starts_with(start)) || name.contains("Resolve"),
        };
        match (is_wanted, policy.access(&socket)) {
            (true, Access::Redirected(_) | Access::Hidden) => rules.insert(socket, Access::ReadOnly),
            (false, Access::ReadOnly) => rules.insert(socket, Access::Hidden),
            _ => None,
        };
    }
    rules.extend(policy.paths.clone());
    rules
}

/// Terminals and shared memory of the sandbox's own.
fn furnish_devices() -> io::Result<()> {
    ["/dev/pts", "/dev/shm"].into_iter().try_for_each(fs::create_dir_all)?;
    mount("devpts", "/dev/pts", "devpts", MountFlags::NOSUID, c"newinstance,ptmxmode=0666")?;
    if fs::read_dir("/dev/shm")?.next().is_none() {
        mount("tmpfs", "/dev/shm", "tmpfs", MountFlags::NOSUID | MountFlags::NODEV, None)?;
    }
    let links =
        [("ptmx", "pts/ptmx"), ("fd", "/proc/self/fd"), ("stdin", "fd/0"), ("stdout", "fd/1"), ("stderr", "fd/2")];
    links.into_iter().try_for_each(|(name, target)| symlink(target, Path::new("/dev").join(name)))
}
