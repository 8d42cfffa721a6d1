//! A run that nobody answers: from the options to the exit code.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use forge_agent::{Assignment, Budget, Command, Ending, Engine, Event, Session, Summary};
use forge_changes::prune_once_a_day;
use forge_config::RunOptions;
use forge_gate::Repo;
use forge_host::interruption;
use forge_model::{Model, Recorder, Replay};
use forge_seam::Fault;

use crate::app::model_chooser;
use crate::context::RunContext;
use crate::exit::Exit;
use crate::notify::notify;
use crate::ui::Ui;

pub async fn connect(ui: &'static dyn Ui, repo: Repo, args: &RunOptions) -> Result<RunContext, Fault> {
    let chooser = model_chooser(&repo, &args.model)?;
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
    let mut context = RunContext::new(ui, repo, chooser, connection, args.session.clone(), Default::default()).await?;
    let time = args.max_seconds.map(|seconds| Duration::from_secs(seconds.into()));
    context.budget = Budget { turns: args.max_turns, tokens: args.max_tokens, dollars: args.max_cost, time };
    Ok(context)
}

/// `earlier` is what has been spent on the assignment so far.
pub async fn drive(
    context: &mut RunContext,
    session: Session,
    (assignment, mut earlier): (Assignment, Option<Summary>),
    args: &RunOptions,
) -> Result<(Exit, Summary), Fault> {
    let setup = context.setup()?;

    let mut interrupted = Some(Box::pin(interruption()));
    let (mut engine, mut task) = (Engine::start(session), String::new());
    let mut view = context.ui.run_view(args.format, &setup);
    engine.send(Command::Start(setup.clone(), assignment));
    loop {
        let event = tokio::select! {
            event = engine.next_event() => event?,
            Some(()) = futures::future::OptionFuture::from(interrupted.as_mut()) => {
                interrupted = None;
                engine.send(Command::Interrupt);
                continue;
            }
        };
        view.show(&event);
        match event {
            Event::Started { task: text, .. } if task.is_empty() => task = text,
            Event::Finished(summary) => match &summary.ending {
                Ending::Planned { plan } if args.yes && interrupted.is_some() => {
                    context.leave_plan_mode();
                    context.budget = context.budget.less(&summary);
                    engine
                        .send(Command::Start(context.setup()?, Assignment::Implement(plan.clone(), plan.to_string())));
                    earlier = Some(summary);
                }
                _ => {
                    let summary = earlier.iter().fold(summary, Summary::including);
                    let exit = context.exit_for(&summary);
                    view.close(&summary, exit, if context.is_a_slice { "build" } else { "resume" });
                    notify(
                        context.ui,
                        &context.repo,
                        &setup.project.launcher,
                        summary.millis,
                        summary.ending.name(),
                        &task,
                    )
                    .await;
                    prune_once_a_day(context.repo.home());
                    return Ok((exit, summary));
                }
            },
            _ => {}
        }
    }
}

fn replay(file: &Path) -> Result<Replay, Fault> {
    let unusable =
        |why: String| Fault::usage(format!("{}: {why}", file.display()), "Give --replay a file that --record wrote.");
    let text = std::fs::read_to_string(file).map_err(|error| unusable(error.to_string()))?;
    Replay::parse(&text).map_err(|error| unusable(error.to_string()))
}
