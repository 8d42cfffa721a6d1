//! `forge demo`: a small project that is broken, and then driven to green.

use std::path::PathBuf;
use std::sync::Arc;
use std::{fs, io};

use forge_agent::{Assignment, Session};
use forge_config::{ModelOptions, RunOptions};
use forge_gate::{ProjectOptions, Repo};
use forge_model::{Model, ModelChooser, Replay};
use forge_seam::{Demo, Fault};

use crate::app::{App, model_chooser};
use crate::context::RunContext;
use crate::exit::{Exit, until_interrupted};
use crate::run;
use crate::ui::Ui;

/// It uses the recording if no model is configured, or if `is_recorded`.
pub async fn demo(app: &App, demo: &Demo, model: &ModelOptions, is_recorded: bool) -> Result<Exit, Fault> {
    let folder = lay_out(demo).map_err(|error| Fault::no_room("write the demo", error))?;
    let repo = app.context.find_repo(&folder)?;
    let chooser = model_chooser(&repo, model)?;
    app.ui.note(&format!("A small broken project is now in {}", folder.display()));
    if until_interrupted(install(app.ui, &repo, &chooser)).await? == Exit::Interrupted {
        return Ok(Exit::Interrupted);
    }
    let model = if chooser.names_a_model() && !is_recorded {
        chooser.connect().await?
    } else {
        app.ui.note("The model's replies come from a recording; the edits and the gate are real.");
        app.ui.note("To see a live model do it, set FORGE_BASE_URL and FORGE_MODEL.");
        let replay: Arc<dyn Model> = Arc::new(Replay::parse(demo.recording)?);
        replay.into()
    };
    let session = Session::new(&repo.state());
    let mut context = RunContext::new(app.ui, repo, chooser, model, Default::default(), Default::default()).await?;
    Ok(run::drive(&mut context, session, (Assignment::Task(demo.task.into()), None), &RunOptions::default()).await?.0)
}

fn lay_out(demo: &Demo) -> io::Result<PathBuf> {
    let folder = tempfile::TempDir::with_prefix("forge-demo-")?.keep();
    for (name, text) in &demo.files {
        let file = folder.join(name);
        file.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(&file, text))?;
    }
    Ok(folder)
}

async fn install(ui: &dyn Ui, repo: &Repo, chooser: &ModelChooser) -> Result<Exit, Fault> {
    let _spinner = ui.spinner("installing its dependencies");
    repo.project_with(ProjectOptions { hidden_variables: chooser.key_variables(), ..ProjectOptions::default() })?
        .adapter
        .toolchain()
        .install(&repo.root)
        .await?;
    Ok(Exit::Green)
}
