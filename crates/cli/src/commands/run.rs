//! `forge run`.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use forge_config::{Recipe, RunOptions};
use forge_core::{Assignment, Budget, Command, Ending, Engine, Event, Session, Summary};
use forge_model::{Model, Recorder, Replay};
use forge_seam::Fault;

use super::interruption;
use super::race::{Finish, race};
use crate::args::Cli;
use crate::exit::Exit;
use crate::housekeeping;
use crate::launch::Launch;
use crate::notify::notify;
use crate::repo::Repo;
use crate::report::{self, RunReporter};

const LONGEST_TASK: usize = 256 << 10;

#[derive(clap::Args)]
pub struct RunArgs {
    /// What to do, in plain words; `-` reads it from standard input
    #[arg(required_unless_present = "recipe")]
    pub task: Option<String>,
    /// Take the task and options from this recipe in the settings; TASK is then its input
    #[arg(long, value_name = "NAME")]
    pub recipe: Option<String>,
    /// Make N attempts side by side in copies of the repo, and keep the first that is green
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(2..=16), conflicts_with_all = ["continue", "record", "replay"])]
    pub race: Option<u8>,
    /// Add the task to the latest session
    #[arg(short, long)]
    pub r#continue: bool,
    #[command(flatten)]
    pub work: RunOptions,
}

pub async fn run(start: &Path, mut args: RunArgs) -> Result<Exit, Fault> {
    let (mut task, repo) = (read_task(args.task.as_deref().unwrap_or_default())?, Repo::find(start)?);
    if let Some(recipe) = args.recipe.as_deref().map(|name| Recipe::named(&repo.settings.recipes, name)).transpose()? {
        task = recipe.task_with(&task)?;
        if !args.work.terms.off.no_recipes {
            // The parser would add the recipe's globs to the user's.
            let own = std::mem::take(&mut args.work.terms.files);
            args = with_recipe(recipe, Cli::words_of_the_command())?;
            if !own.is_empty() {
                args.work.terms.files = own;
            }
        }
    }
    let task = checked_task(&task)?;
    let session = if args.r#continue { repo.session(None)? } else { Session::new(&repo.state()) };
    args.work.terms = args.work.terms.over(&session.terms);
    let mut launch = launch(repo, &args.work).await?;
    let Some(attempts) = args.race else {
        return Ok(drive(&mut launch, session, (Assignment::Task(task), None), &args.work).await?.0);
    };
    let Finish { changes, summary } = race(&mut launch, &task, attempts).await?;
    let Some(changes) = changes else {
        let exit = exit_for(&summary, launch.setup()?.gate.allowed.no_change());
        RunReporter::new(args.work.format, &launch.ground()?.level).close(&summary, exit, "run");
        return Ok(exit);
    };
    Ok(drive(&mut launch, session, (Assignment::Adopt(task, changes), Some(summary)), &args.work).await?.0)
}

pub async fn launch(repo: Repo, args: &RunOptions) -> Result<Launch, Fault> {
    let chooser = repo.models(&args.model)?;
    let mut connection = match &args.replay {
        Some(file) => forge_model::Connection::from(Arc::new(replay(file)?) as Arc<dyn Model>),
        None => chooser.connect().await?,
    };
    let forge_model::Connection { models, profile, .. } = &mut connection;
    if args.max_cost.is_some() && profile.price.is_none() {
        return Err(Fault::usage("--max-cost needs the model's price", "Set `price` in its profile in config.toml."));
    }
    if let Some(file) = &args.record {
        let unwritable =
            |error| Fault::usage(format!("cannot write {}: {error}", file.display()), "Give --record another path.");
        let recorder = Recorder::create(file, models.code.clone()).map_err(unwritable)?;
        [models.expert, models.plan] = [models.expert.take(), models.plan.take()]
            .map(|model| model.map(|model| Arc::new(recorder.also(model)) as _));
        models.code = Arc::new(recorder);
    }
    let mut launch = Launch::new(repo, chooser, connection, args.terms.clone(), Default::default()).await?;
    let time = args.max_seconds.map(|seconds| Duration::from_secs(seconds.into()));
    launch.budget = Budget { turns: args.max_turns, tokens: args.max_tokens, dollars: args.max_cost, time };
    Ok(launch)
}

/// `earlier` is what has been spent on the assignment so far.
pub async fn drive(
    launch: &mut Launch,
    session: Session,
    (assignment, mut earlier): (Assignment, Option<Summary>),
    args: &RunOptions,
) -> Result<(Exit, Summary), Fault> {
    let setup = launch.setup()?;
    launch.repo.untrusted_note().iter().for_each(|note| report::note(note));
    let mut interrupted = Some(Box::pin(interruption()));
    let (mut engine, mut task) = (Engine::start(session), String::new());
    let mut reporter = RunReporter::new(args.format, &launch.ground()?.level);
    engine.send(Command::Start(setup.clone(), assignment));
    loop {
        let event = tokio::select! {
            event = engine.events.recv() => event.ok_or_else(crashed)?,
            Some(()) = futures::future::OptionFuture::from(interrupted.as_mut()) => {
                interrupted = None;
                engine.send(Command::Interrupt);
                continue;
            }
        };
        reporter.show(&event);
        match event {
            Event::Started { task: text, .. } if task.is_empty() => task = text,
            Event::Finished(summary) => match &summary.ending {
                Ending::Planned { plan } if args.yes && interrupted.is_some() => {
                    launch.leave_plan_mode();
                    launch.budget = launch.budget.less(&summary);
                    engine.send(Command::Start(launch.setup()?, Assignment::Implement(plan.clone(), plan.to_string())));
                    earlier = Some(summary);
                }
                _ => {
                    let summary = earlier.iter().fold(summary, Summary::including);
                    let exit = exit_for(&summary, setup.gate.allowed.no_change());
                    reporter.close(&summary, exit, if launch.is_a_slice { "build" } else { "resume" });
                    notify(&launch.repo, &setup.stack.launcher, summary.millis, summary.ending.name(), &task).await;
                    housekeeping::once_a_day(&launch.repo);
                    return Ok((exit, summary));
                }
            },
            _ => {}
        }
    }
}

pub fn crashed() -> Fault {
    Fault::new("forge crashed", "Please report the message above. `forge resume` goes on.")
}

pub fn exit_for(summary: &Summary, accepts_no_change: bool) -> Exit {
    match summary.ending {
        Ending::Green => Exit::Green,
        Ending::NoChange if accepts_no_change => Exit::Green,
        Ending::NoChange | Ending::Blocked { .. } | Ending::Planned { .. } => Exit::NeedsUser,
        Ending::Answered => summary.report.as_ref().map_or(Exit::NoVerdict, |report| report.verdict().into()),
        Ending::Stuck { .. } => Exit::Red,
        Ending::NoVerdict(_) => Exit::NoVerdict,
        Ending::ModelFailed(_) => Exit::ModelFailed,
        Ending::Interrupted => Exit::Interrupted,
    }
}

fn read_task(given: &str) -> Result<String, Fault> {
    let unreadable = |error| Fault::usage(format!("cannot read the task: {error}"), "It must be text in UTF-8.");
    let input = std::io::Read::take(std::io::stdin(), LONGEST_TASK as u64 + 1);
    if given == "-" { std::io::read_to_string(input).map_err(unreadable) } else { Ok(given.to_owned()) }
}

pub fn checked_task(task: &str) -> Result<String, Fault> {
    match task.trim_start_matches('\u{feff}').trim() {
        "" => Err(Fault::usage("the task is empty", "Say what to do, as in: forge run \"Make the checks pass.\"")),
        _ if task.len() > LONGEST_TASK => {
            Err(Fault::usage("the task is over 256 KB", "Put the details in a file, and name that file."))
        }
        task => Ok(task.to_owned()),
    }
}

fn replay(file: &Path) -> Result<Replay, Fault> {
    let unusable =
        |why: String| Fault::usage(format!("{}: {why}", file.display()), "Give --replay a file that --record wrote.");
    let text = std::fs::read_to_string(file).map_err(|error| unusable(error.to_string()))?;
    Replay::parse(&text).map_err(|error| unusable(error.to_string()))
}

/// A later option outranks an earlier one.
#[derive(clap::Parser)]
#[command(name = "the recipe", no_binary_name = true, args_override_self = true)]
struct Line {
    #[command(flatten)]
    run: RunArgs,
}

/// The options of `recipe`, and then those of the user's own command line.
pub fn with_recipe(recipe: &Recipe, own: impl IntoIterator<Item = String>) -> Result<RunArgs, Fault> {
    Ok(forge_config::parse_options::<Line>(recipe.options.iter().cloned().chain(own), "the recipe")?.run)
}
