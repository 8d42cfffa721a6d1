//! What a command or a check has changed: by the sandbox's journal, or else by comparing two scans.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::time::SystemTime;

use forge_host::{Journal, Workspace, Written};
use forge_seam::{Entry, RepoPath, Tree};

/// A deep scan's entries, and what it did not read.
pub type Listing<'a> = (&'a BTreeMap<RepoPath, Entry>, &'a [RepoPath]);

/// Gives each batch of the journal to `note`, and only then lets go of it.
pub fn drain(
    workspace: &Workspace,
    journal: &Journal,
    mut note: impl FnMut(Vec<Written>) -> io::Result<()>,
) -> io::Result<()> {
    while let Some(taken) = journal.take()? {
        note(workspace.written(&taken.entries)?)?;
        taken.discard()?;
    }
    Ok(())
}

/// What differs between the listing and `after`, as far as it changed before the command `ended`. Also gives what has
/// been removed that was too large to keep.
pub fn by_comparing(
    workspace: &Workspace,
    (before, unread): Listing,
    after: &Tree,
    ended: SystemTime,
) -> (Vec<Written>, BTreeSet<RepoPath>) {
    let all = before.keys().chain(after.entries().keys().filter(|path| !before.contains_key(*path)));
    // A file that has only come into or gone out of sight, with its folder, has not changed.
    let was_seen = |path: &&RepoPath| {
        (before.contains_key(*path) || !unread.iter().any(|folder| path.within(folder).is_some()))
            && (after.contains(path) || !after.is_opaque(path))
    };
    let sides = |path: &RepoPath| Written {
        path: path.clone(),
        before: before.get(path).copied(),
        after: after.entries().get(path).copied(),
    };
    let is_its_own =
        |file: &Written| !Entry::are_same(file.before, file.after) && !workspace.has_changed_since(&file.path, ended);
    let written: Vec<Written> = all.filter(was_seen).map(sides).filter(is_its_own).collect();

    let is_gone = |path: &&RepoPath| workspace.changed_at(path).is_none() && !workspace.is_dependency_folder(path);
    let is_lost = |file: &&Written| {
        !workspace.is_secret(&file.path)
            && file.before.zip(workspace.store()).is_some_and(|(entry, store)| !store.path_of(entry.digest).exists())
    };
    let lost =
        unread.iter().filter(is_gone).chain(written.iter().filter(is_lost).map(|file| &file.path)).cloned().collect();
    (written, lost)
}
