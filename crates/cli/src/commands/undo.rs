//! `forge undo` and `forge redo`.

use std::path::Path;

use forge_core::Direction;
use forge_seam::Fault;

use crate::exit::Exit;
use crate::repo::Repo;
use crate::report::{self, sessions};

pub async fn undo(start: &Path, direction: Direction) -> Result<Exit, Fault> {
    let repo = Repo::find(start)?;
    let stack = repo.stack(Vec::new(), Some(repo.store()?))?;
    let undone = forge_core::undo(&repo.state(), &stack, direction).await.map_err(Fault::into_usage)?;
    report::out(&sessions::undone(undone.as_ref(), direction, "forge "));
    Ok(if undone.is_some_and(|undone| undone.has_failed) { Exit::Red } else { Exit::Green })
}
