//! `forge undo` and `forge redo`.

use std::path::Path;

use forge_changes::Direction;
use forge_gate::ProjectOptions;
use forge_seam::Fault;
use forge_workflows::{App, Exit};

use crate::report::{self, sessions};

pub async fn undo(app: &App, start: &Path, direction: Direction) -> Result<Exit, Fault> {
    let repo = app.context.find_repo(start)?;
    let project = repo.project_with(ProjectOptions { keeps_contents: true, ..ProjectOptions::default() })?;
    let undone = forge_changes::undo(&repo.state(), &project.workspace, direction).await.map_err(Fault::into_usage)?;
    report::out(&sessions::undone(undone.as_ref(), direction, "forge "));
    Ok(if undone.is_some_and(|undone| undone.has_failed) { Exit::Red } else { Exit::Green })
}
