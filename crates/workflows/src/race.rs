//! `forge run --race N`: attempts in copies of the repo, of which the first green one counts.

use std::os::unix::fs::MetadataExt;
use std::sync::Arc;

use forge_agent::{Assignment, Budget, Command, Ending, Engine, Event, Patch, Session, Summary};
use forge_config::{Mode, RunOptions};
use forge_host::{in_place, interruption};
use forge_seam::{Fault, RepoPath, count};
use futures::StreamExt;
use futures::stream::FuturesUnordered;
use tokio_util::sync::CancellationToken;

use crate::context::RunContext;
use crate::exit::Exit;
use crate::run::drive;

/// The winner's changes are made in the repo itself, and judged there once more.
pub async fn race(
    context: &mut RunContext,
    session: Session,
    task: String,
    attempts: u8,
    options: &RunOptions,
) -> Result<Exit, Fault> {
    let (patch, summary) = run_attempts(context, &task, attempts).await?;
    if let Some(patch) = patch {
        return Ok(drive(context, session, (Assignment::Apply(task, patch), Some(summary)), options).await?.0);
    }
    let exit = context.exit_for(&summary);
    context.ui.run_view(options.format, &*context.setup()?).close(&summary, exit, "run");
    Ok(exit)
}

/// Gives the winner's changes, and the attempt that tells most, with what all have spent.
async fn run_attempts(context: &mut RunContext, task: &str, attempts: u8) -> Result<(Option<Patch>, Summary), Fault> {
    if context.mode() == Mode::Plan {
        return Err(Fault::usage("--race does not go with plan mode", "Leave one of them out."));
    }
    let (project, spinner) =
        (context.setup()?.project.clone(), context.ui.announce(&format!("racing {attempts} attempts")));
    project.workspace.track_git_index().await;
    let (tree, stop, mut running) =
        (project.workspace.scan().await?, CancellationToken::new(), FuturesUnordered::new());
    let Budget { tokens, dollars, .. } = context.budget;
    let share = Budget {
        tokens: tokens.map(|all| all / u64::from(attempts)),
        dollars: dollars.map(|all| all / f64::from(attempts)),
        ..context.budget
    };
    for number in 1..=attempts {
        let unable = |error| Fault::no_room("copy the repo", error);
        let (folder, tree, stop) =
            (in_place(|| project.workspace.copy_of(&tree)).map_err(unable)?, tree.clone(), stop.clone());
        let mut copy = context.in_a_copy(folder.root(), &tree)?;
        // The winner is reviewed in the repo.
        (copy.budget, copy.options.off.no_review) = (share, true);
        running.push(async move {
            let summary = attempt(&mut copy, task, &stop).await?;
            let root = folder.root().canonicalize().unwrap_or_else(|_| folder.root().into());
            // A link may lead to what the sandbox hides.
            let is_linked = |path: &RepoPath| {
                let file = path.on_disk(&root);
                file.is_symlink() || file.canonicalize().is_ok_and(|real| real != file)
            };
            let (links, files): (Vec<RepoPath>, Vec<RepoPath>) =
                summary.files.iter().map(|file| file.path.clone()).partition(is_linked);
            let change = |path: &RepoPath| (path.clone(), [tree.raw(path), std::fs::read(path.on_disk(&root)).ok()]);
            let is_executable =
                |path: &&RepoPath| path.on_disk(&root).metadata().is_ok_and(|found| found.mode() & 0o100 != 0);
            let changes = Patch {
                changes: files.iter().map(change).collect(),
                executables: files.iter().filter(is_executable).cloned().collect(),
            };
            Ok::<_, Fault>((number, summary, changes, links))
        });
    }
    let (mut interrupted, mut ended, mut winner) = (std::pin::pin!(interruption()), Vec::new(), None);
    while !running.is_empty() {
        let (number, summary, changes, links) = tokio::select! {
            Some(result) = running.next() => result?,
            () = &mut interrupted, if !stop.is_cancelled() => { stop.cancel(); continue }
        };
        let is_winner = summary.ending == Ending::Green && !stop.is_cancelled();
        if !stop.is_cancelled() {
            spinner.print(&format!(
                "Attempt {number}: {}, after {}.",
                summary.ending.name().replace('_', " "),
                count(summary.turns, "turn")
            ));
        }
        if is_winner {
            stop.cancel();
            winner = Some(changes);
            for link in links {
                spinner.print(&format!("{link} is a link, or lies behind one, and is left out."));
            }
        }
        ended.push(summary);
    }
    drop(spinner);
    let errors = |summary: &Summary| summary.report.as_ref().map_or(usize::MAX, |report| report.errors().len());
    ended.sort_by_key(|summary| {
        (summary.ending != Ending::Interrupted, !matches!(summary.ending, Ending::Blocked { .. }), errors(summary))
    });
    let (first, slowest) = (ended.remove(0), ended.iter().map(|summary| summary.millis).max().unwrap_or(0));
    let millis = first.millis.max(slowest);
    let summary = Summary { millis, ..ended.iter().fold(first, Summary::including) };
    if winner.is_none() {
        context.ui.note("No attempt reached green, so the repo is as it was.");
    }
    Ok((winner, Summary { files: Vec::new(), note: None, ..summary }))
}

/// One run that nobody watches.
async fn attempt(context: &mut RunContext, task: &str, stop: &CancellationToken) -> Result<Summary, Fault> {
    let (setup, mut engine): (Arc<_>, _) = (context.setup()?, Engine::start(Session::new(&context.repo.state())));
    engine.send(Command::Start(setup, Assignment::Task(task.into())));
    let mut is_stopping = false;
    loop {
        tokio::select! {
            event = engine.next_event() => if let Event::Finished(summary) = event? { return Ok(summary) },
            () = stop.cancelled(), if !is_stopping => {
                is_stopping = true;
                engine.send(Command::Interrupt);
            }
        }
    }
}
