//! `forge run`.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use forge_core::{Budget, Command, Ending, Engine, Event, Models, Setup, original_of};
use forge_host::{Masker, Scope};
use forge_model::{Model, Profile, Recorder, Replay};
use forge_seam::{Fault, RepoPath};

use super::interruption;
use crate::args::RunArgs;
use crate::exit::{Exit, Failure};
use crate::model::Wishes;
use crate::repo::{LEDGER_FILE, Repo};
use crate::report::{self, RunReporter};
use crate::settings::REPO_FILE;

const LONGEST_TASK: usize = 256 << 10;

pub async fn run(start: &Path, mut args: RunArgs) -> Result<Exit, Failure> {
    args.task = read_task(&args.task)?;
    let repo = Repo::find(start)?;
    let (mut models, profile) = match &args.replay {
        Some(file) => (Models::from(Arc::new(replay(file)?) as Arc<dyn Model>), Profile::default()),
        None => connect(&Wishes::new(&args.model, &repo.settings.model)).await?,
    };
    if args.max_cost.is_some() && profile.price.is_none() {
        return Err(Failure::usage("--max-cost needs the model's price", "Set `price` in its profile in config.toml."));
    }
    if let Some(file) = &args.record {
        let unwritable =
            |error| Failure::usage(format!("cannot write {}: {error}", file.display()), "Give --record another path.");
        let recorder = Recorder::create(file, models.code).map_err(unwritable)?;
        models.expert = models.expert.map(|expert| Arc::new(recorder.also(expert)) as _);
        models.code = Arc::new(recorder);
    }
    drive(&repo, (models, profile), &args).await
}

/// The models, and the user's profile of the main one.
pub async fn connect(wishes: &Wishes) -> Result<(Models, Profile), Failure> {
    let choice = wishes.choose().await?;
    let models = wishes.models(&choice)?;
    if let Some(because) = choice.because {
        let label = models.code.label();
        report::note(&format!("Chose {label}, because {because}. FORGE_MODEL and FORGE_BASE_URL choose another."));
    }
    Ok((models, wishes.profile(&choice.model)))
}

pub async fn drive(repo: &Repo, (models, profile): (Models, Profile), args: &RunArgs) -> Result<Exit, Failure> {
    let wishes = Wishes::new(&args.model, &repo.settings.model);
    let (store, ledger_file) = (repo.store()?, repo.state().join(LEDGER_FILE));
    // If an earlier run changed the settings and did not reach green, the ones before that still hold.
    let current = std::fs::read(repo.root.join(REPO_FILE)).ok();
    let earlier = original_of(&ledger_file, &store, &RepoPath::root().child(REPO_FILE), current.as_deref());
    let mut gate =
        repo.gate_settings(&args.checks, earlier.map(|bytes| bytes.and_then(|bytes| String::from_utf8(bytes).ok())));
    gate.allowed.lowered.clear();
    let accepts_no_change = gate.allowed.no_change();
    let stack = repo.stack(wishes.key_variables(), Some(store))?;
    if let Some(fault) = repo.nothing_to_run(&gate).or_else(|| stack.adapter.obstacle(&repo.root)) {
        return Err(fault.into());
    }
    let mut masker = Masker::default();
    wishes.keys().iter().for_each(|key| masker.hide(key));
    let setup = Setup {
        guards: repo.guards(&stack)?,
        stack,
        gate,
        ledger_file,
        models,
        edit_tool: profile.edit_tool,
        budget: Budget {
            turns: args.max_turns,
            tokens: args.max_tokens,
            dollars: args.max_cost,
            time: args.max_seconds.map(|seconds| Duration::from_secs(seconds.into())),
        },
        scope: scope(args, repo)?,
        shell_deadline: repo.settings.shell_deadline(),
        masker,
    };

    let mut interrupted = Some(Box::pin(interruption()));
    let mut engine = Engine::start(setup);
    let mut reporter = RunReporter::new(args.format);
    // The engine outlives these messages, unless it has crashed, which ends its events too.
    let _ = engine.commands.send(Command::Run { task: args.task.clone() });
    loop {
        let event = tokio::select! {
            event = engine.events.recv() => event.ok_or_else(|| Fault::new("forge crashed", "Please report the message above."))?,
            Some(()) = futures::future::OptionFuture::from(interrupted.as_mut()) => {
                interrupted = None;
                let _ = engine.commands.send(Command::Interrupt);
                continue;
            }
        };
        reporter.show(&event);
        if let Event::Finished(summary) = event {
            let exit = exit_for(&summary.ending, accepts_no_change);
            reporter.close(&summary, exit);
            repo.prune_store();
            return Ok(exit);
        }
    }
}

fn exit_for(ending: &Ending, accepts_no_change: bool) -> Exit {
    match ending {
        Ending::Green => Exit::Green,
        Ending::NoChange if accepts_no_change => Exit::Green,
        Ending::NoChange | Ending::Blocked { .. } => Exit::NeedsUser,
        Ending::Stuck { .. } => Exit::Red,
        Ending::NoVerdict(_) => Exit::NoVerdict,
        Ending::ModelFailed(_) => Exit::ModelFailed,
        Ending::Interrupted => Exit::Interrupted,
    }
}

fn read_task(given: &str) -> Result<String, Failure> {
    let unreadable = |error| Failure::usage(format!("cannot read the task: {error}"), "It must be text in UTF-8.");
    let input = std::io::Read::take(std::io::stdin(), LONGEST_TASK as u64 + 1);
    let task = if given == "-" { std::io::read_to_string(input).map_err(unreadable)? } else { given.to_owned() };
    match task.trim_start_matches('\u{feff}').trim() {
        "" => Err(Failure::usage("the task is empty", "Say what to do, as in: forge run \"Make the checks pass.\"")),
        _ if task.len() > LONGEST_TASK => {
            Err(Failure::usage("the task is over 256 KB", "Put the details in a file, and name that file."))
        }
        task => Ok(task.to_owned()),
    }
}

fn replay(file: &Path) -> Result<Replay, Failure> {
    let unusable =
        |why: String| Failure::usage(format!("{}: {why}", file.display()), "Give --replay a file that --record wrote.");
    let text = std::fs::read_to_string(file).map_err(|error| unusable(error.to_string()))?;
    Replay::parse(&text).map_err(|error| unusable(error.to_string()))
}

fn scope(args: &RunArgs, repo: &Repo) -> Result<Option<Scope>, Failure> {
    let globs = Some(&args.files).filter(|globs| !globs.is_empty()).or(repo.settings.files.as_ref());
    let invalid = |error| Failure::usage(format!("--files: {error}"), "Give a glob such as 'src/**/*.ts'.");
    globs.map(|globs| Scope::new(globs).map_err(invalid)).transpose()
}
