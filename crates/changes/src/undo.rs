//! Taking a task's changes back, and making them again.

use std::sync::Arc;
use std::time::SystemTime;
use std::{fs, io};

use forge_host::{Git, Workspace, WriteError, in_place, write_private};
use forge_seam::{ChangeKind, Entry, Fault, RepoPath};

use super::StateDir;
use super::state::cannot_keep_state;
use crate::ledger::Ledger;
use crate::steps::{Step, Swap};
use crate::undo_log::recovered;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Undo,
    Redo,
}

pub struct Undone {
    pub task: String,
    pub changed: Vec<(RepoPath, ChangeKind)>,
    /// With the reason.
    pub left: Vec<(RepoPath, String)>,
    /// A file could not be written, so the same command will try it again.
    pub has_failed: bool,
}

/// `None` if there is nothing to take back, or to do again.
pub async fn undo(state: &StateDir, workspace: &Arc<Workspace>, direction: Direction) -> Result<Option<Undone>, Fault> {
    let _lock = state.lock()?;
    let (git, is_undo) = (Git::at(workspace.root()), direction == Direction::Undo);
    workspace.track_git_index().await;
    let mut ledger = Ledger::open(state, workspace, git.as_ref(), &*workspace.scan().await?)?;
    let mut chosen = None;
    for (_, file) in recovered(state, workspace, &mut ledger).await?.into_iter().rev() {
        let step = Step::read(&file)?;
        let is_done = !step.is_undone;
        if is_done == is_undo {
            chosen = Some((file, step));
        }
        if is_done {
            break;
        }
    }
    let Some((file, mut step)) = chosen else { return Ok(None) };
    let undone = in_place(|| reverse(&mut step, workspace, &mut ledger, is_undo));
    ledger.save().map_err(cannot_keep_state)?;
    step.save(&file)?;
    let names: Vec<&str> = undone.changed.iter().map(|(path, _)| path.as_str()).take(20).collect();
    if !names.is_empty() {
        let (news, verb) = (state.news_file(&step.session), if is_undo { "took back" } else { "restored" });
        let earlier = fs::read_to_string(&news).unwrap_or_default();
        write_private(&news, format!("{earlier}The user {verb} your changes to {}.\n", names.join(", ")).as_bytes())
            .map_err(cannot_keep_state)?;
    }
    Ok(Some(undone))
}

fn reverse(step: &mut Step, workspace: &Workspace, ledger: &mut Ledger, is_undo: bool) -> Undone {
    let mut undone = Undone { task: step.task.clone(), changed: Vec::new(), left: Vec::new(), has_failed: false };
    undone
        .left
        .extend(step.lost.iter().filter(|_| is_undo).map(|path| (path.clone(), "it was too large to keep".into())));
    let is_due =
        |path: &RepoPath, swap: &Swap| swap.is_undone != is_undo && swap.has_changed() && !step.lost.contains(path);
    let mut swaps: Vec<_> = step.files.iter_mut().filter(|(path, swap)| is_due(path, swap)).collect();
    // Removals come first, since a file may have taken a folder's place.
    swaps.sort_by_key(|(_, swap)| swap.other.is_some());
    for (path, swap) in swaps {
        let mut note = |why: String| undone.left.push((path.clone(), why));
        if let Some(lost) = step.lost.first().filter(|_| is_undo && swap.other.is_none()) {
            note(format!("left alone, since it may be what is left of {lost}"));
            continue;
        }
        match exchange(workspace, path, swap, step.began) {
            Ok(None) => note("left alone, since it has been changed".into()),
            Ok(Some(kind)) => {
                (swap.is_partial && is_undo).then(|| note("only back to the version that you saved meanwhile".into()));
                (swap.pending, swap.is_undone) = (ledger.exchange(path, swap.pending.take()), is_undo);
                undone.changed.push((path.clone(), kind));
            }
            Err(error) => {
                note(error.to_string());
                undone.has_failed |= error.kind() != io::ErrorKind::Other;
            }
        }
    }
    step.is_undone = is_undo != undone.has_failed;
    undone.changed.sort_by(|one, other| one.0.cmp(&other.0));
    undone
}

/// `None` if the file is not as forge left it.
fn exchange(
    workspace: &Workspace,
    path: &RepoPath,
    swap: &mut Swap,
    began: SystemTime,
) -> io::Result<Option<ChangeKind>> {
    let now = workspace.describe(path)?;
    // An undo that was killed half way has done this file already.
    if !Entry::are_same(now, swap.other) {
        match workspace.put_back(path, [swap.present, swap.other], began) {
            Err(WriteError::Io(error)) => return Err(error),
            Err(_) => return Ok(None),
            Ok(()) => {}
        }
        swap.present = now;
    }
    std::mem::swap(&mut swap.present, &mut swap.other);
    Ok(Some(ChangeKind::between(swap.other.is_some(), swap.present.is_some())))
}
