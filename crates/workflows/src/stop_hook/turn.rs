//! The repo as it was when another agent got its prompt.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::time::SystemTime;

use forge_gate::Repo;
use forge_host::{Git, Workspace, in_place, write_private};
use forge_seam::{Digest, Entry, Fault, RepoPath, Tree};
use serde::{Deserialize, Serialize};
use serde_json::json;

const VERSION: u32 = 1;

pub struct Turn(PathBuf);

#[derive(Serialize, Deserialize)]
struct Snapshot {
    version: u32,
    taken: SystemTime,
    head: Option<String>,
    /// Their contents are in the store, which keeps no secret file.
    files: BTreeMap<RepoPath, Entry>,
}

impl Turn {
    pub fn of(repo: &Repo, session: &str) -> Self {
        Self(repo.state().file(format!("{:.16}.turn", Digest::of(session.as_bytes()).to_string())))
    }

    /// A turn that the user has interrupted was never judged, so its snapshot stays until they commit.
    pub fn begin(&self, workspace: &Workspace, now: &Tree) -> Result<(), Fault> {
        let head = Git::at(workspace.root()).and_then(|git| git.commit("HEAD"));
        if self.snapshot().is_some_and(|earlier| earlier.head == head) {
            return Ok(());
        }
        let mut files = now.entries().clone();
        files.retain(|path, _| !workspace.is_secret(path));
        let snapshot = json!(Snapshot { version: VERSION, taken: now.as_of(), head, files }).to_string();
        in_place(|| write_private(&self.0, snapshot.as_bytes()))
            .map_err(|error| Fault::no_room("keep a snapshot", error))
    }

    fn snapshot(&self) -> Option<Snapshot> {
        let snapshot: Snapshot = in_place(|| serde_json::from_slice(&fs::read(&self.0).ok()?).ok())?;
        Some(snapshot).filter(|snapshot| snapshot.version == VERSION)
    }

    /// `None` if there is no snapshot, or if the checkout has moved to another line of history since.
    pub fn base(&self, workspace: &Workspace, now: &Tree) -> Option<Tree> {
        let Snapshot { taken, head, files, .. } = self.snapshot()?;
        let has_left = head
            .zip(Git::at(workspace.root()))
            .is_some_and(|(head, git)| git.text(&["merge-base", "--is-ancestor", &head, "HEAD"]).is_err());
        let is_new = |path: &&RepoPath| !files.contains_key(*path) && !workspace.is_secret(path);
        let new: Vec<_> = now.entries().keys().filter(is_new).map(|path| (path.clone(), None)).collect();
        let is_changed =
            |(path, entry): &(RepoPath, Entry)| !Entry::are_same(now.entries().get(path).copied(), Some(*entry));
        let changed = files.into_iter().filter(is_changed).map(|(path, entry)| (path, Some(entry)));
        (!has_left).then(|| now.with_entries(changed.chain(new)).dated(taken))
    }

    pub fn end(&self) {
        fs::remove_file(&self.0).ok();
    }
}
