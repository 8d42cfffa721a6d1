//! This process's temporary folder. The reaper removes it, however forge ends.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use tempfile::TempDir;

pub(crate) fn folder() -> io::Result<&'static Path> {
    static FOLDER: OnceLock<Result<PathBuf, String>> = OnceLock::new();
    let make = || {
        // On macOS the usual folder takes 56 of the 104 bytes of a socket's path, and any command can write to /tmp.
        let short = cfg!(target_os = "macos").then(|| TempDir::with_prefix_in("forge-", "/var/tmp").ok()).flatten();
        let folder = short.map_or_else(|| TempDir::with_prefix("forge-"), Ok)?.keep().canonicalize()?;
        crate::reaper::remove_at_the_end(&folder);
        Ok(folder)
    };
    let made = FOLDER.get_or_init(|| make().map_err(|error: io::Error| error.to_string()));
    made.as_deref().map_err(|why| io::Error::other(why.clone()))
}

/// The part that checks can write to.
pub(crate) fn for_checks() -> io::Result<PathBuf> {
    let folder = folder()?.join("shared");
    crate::private_folder(&folder).map(|()| folder)
}

/// A new folder that a check can write to, removed when dropped.
pub fn scratch_folder() -> io::Result<TempDir> {
    TempDir::with_prefix_in("", for_checks()?)
}

/// Whether the disk that `folder` lies on has next to no room.
pub fn is_full(folder: &std::path::Path) -> bool {
    const ENOUGH: u128 = 4 << 20;
    let room =
        |disk: nix::sys::statvfs::Statvfs| u128::from(disk.blocks_available()) * u128::from(disk.fragment_size());
    nix::sys::statvfs::statvfs(folder).is_ok_and(|disk| room(disk) < ENOUGH)
}
