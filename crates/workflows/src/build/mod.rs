//! `forge new` and `forge build`: a template, a plan, and then slice after slice to green.

mod approval;
mod commits;
mod files;
mod planner;
mod scaffold;
mod slice;

use std::path::Path;

use forge_agent::{Assignment, Ending, Session, Summary};
use forge_config::RunOptions;
use forge_gate::feedback;
use forge_host::interruption;
use forge_seam::{Fault, PROGRESS_FILE, Stage, count};
use futures::FutureExt;

use crate::app::App;
use crate::exit::{Exit, until_interrupted};
use crate::run;
use crate::task::checked_task;
use files::BuildFiles;
use slice::SliceBuild;

pub use scaffold::is_empty;

/// `folder` is empty, or does not exist.
pub async fn new(
    app: &App,
    template: &str,
    folder: &Path,
    description: Option<&str>,
    work: &RunOptions,
) -> Result<Exit, Fault> {
    let mut description = description.map(checked_task).transpose()?;
    let planned = BuildFiles::read(folder)
        .ok()
        .and_then(|files| files.product)
        .filter(|product| product.template.eq_ignore_ascii_case(template));
    // The same command again takes up its own build.
    if planned.is_some_and(|product| Some(&product.description) == description.as_ref()) {
        description = None;
    } else {
        let laid_out =
            until_interrupted(async { scaffold::scaffold(app, template, folder).await.map(|()| Exit::Green) }).await?;
        if laid_out != Exit::Green || description.is_none() {
            return Ok(laid_out);
        }
    }
    let is_unplanned = || BuildFiles::read(folder).is_ok_and(|files| files.product.is_none());
    build(app, folder, description.as_deref(), work).await.inspect_err(|_| {
        _ = is_unplanned().then(|| app.ui.note("The project is there. `forge build \"…\"` in it goes on."))
    })
}

pub async fn build(app: &App, start: &Path, description: Option<&str>, work: &RunOptions) -> Result<Exit, Fault> {
    let (repo, description) = (app.context.find_repo(start)?, description.map(checked_task).transpose()?);
    let (mut files, mut context) =
        (BuildFiles::read(&repo.root).map_err(Fault::into_usage)?, run::connect(app.ui, repo, work).await?);
    let (setup, root) = (context.setup()?, context.repo.root.clone());
    let Some(builder) = setup.project.adapter.template().builder() else {
        let task = description
            .ok_or_else(|| Fault::usage("this kind of project has no plan to build", "Use `forge run \"task\"`."))?;
        return Ok(run::drive(&mut context, Session::new(&setup.repo.state()), (Assignment::Task(task), None), work)
            .await?
            .0);
    };
    builder.obstacle(&setup.settings.checks).map_or(Ok(()), Err)?;
    let planning = async {
        if let Some(words) = &description {
            approval::draft(app.ui, &setup, builder, &mut files, words).await?;
        }
        Ok(if approval::approve(app.ui, &setup, builder, &mut files, work.yes).await? {
            Exit::Green
        } else {
            Exit::NeedsUser
        })
    };
    match until_interrupted(planning).await? {
        Exit::Green => {}
        exit => {
            app.ui.note(
                "Nothing is built yet. In the project, `forge build --yes` approves the plan, and `forge build \"…\"` revises it.",
            );
            return Ok(exit);
        }
    }
    let product = files.product.clone().expect("it has been approved");
    let slices = builder.ordered(&product).expect("it has been approved");
    // Generating and committing are not cut short, so a signal that comes meanwhile is looked at afterwards.
    let mut interrupted = std::pin::pin!(interruption());
    for (slice, number) in
        slices.iter().zip(1..).filter(|(slice, _)| files.stage(&slice.id) != Some(Stage::Built)).collect::<Vec<_>>()
    {
        app.ui.info(&format!("\nSlice {number} of {}: {}", slices.len(), slice.id));
        let build = SliceBuild { setup: &setup, builder, product: &product, slice };
        if files.stage(&slice.id) == Some(Stage::Approved) {
            build.generate(&mut files).await?;
        }
        if interrupted.as_mut().now_or_never().is_some() {
            app.ui.note("`forge build` goes on.");
            return Ok(Exit::Interrupted);
        }
        let (exit, summary) = build.drive(&mut context, &files, work).await?;
        if summary.ending != Ending::Green {
            files.progress.note = Some(handoff_note(&summary));
            files.save_progress()?;
            app.ui.info(&format!(
                "{} is not finished, and has a note in {}.",
                slice.id,
                root.join(PROGRESS_FILE).display()
            ));
            return Ok(if exit == Exit::Green { Exit::NeedsUser } else { exit });
        }
        files.progress.slices.insert(slice.id.clone(), Stage::Built);
        (files.progress.generated, files.progress.note, context.budget) = (None, None, context.budget.less(&summary));
        files.save_progress()?;
        commits::commit(
            &root,
            &format!("Add {}\n\n{}", slice.id, slice.description.split_whitespace().collect::<Vec<_>>().join(" ")),
        )?;
    }
    app.ui.info(&format!(
        "\nAll is built: {}. `{}` in {} runs it.",
        count(slices.len(), "slice"),
        builder.start_command(),
        root.display()
    ));
    Ok(Exit::Green)
}

fn handoff_note(summary: &Summary) -> String {
    let why = match &summary.ending {
        Ending::Stuck { reason } | Ending::Blocked { reason } => reason.clone(),
        Ending::NoVerdict(fault) | Ending::ModelFailed(fault) => fault.cause.clone(),
        Ending::NoChange => "the model wrote nothing for its rules".into(),
        other => other.name().into(),
    };
    let errors = summary.report.iter().map(|report| format!("\n{}", feedback::list(&report.errors())));
    forge_host::clip(std::iter::once(why).chain(errors).collect::<String>().trim(), 2000)
}
