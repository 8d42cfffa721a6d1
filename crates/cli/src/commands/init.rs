//! `forge init`.

use std::path::Path;

use forge_seam::Fault;
use forge_workflows::init::{self, Hook, Init};
use forge_workflows::{App, Exit};

use crate::report::own_name;

#[derive(clap::Args)]
pub struct InitArgs {
    /// Also write a GitHub Actions workflow
    #[arg(long)]
    pub workflow: bool,
    /// Also install a hook that runs the gate
    #[arg(long, value_enum)]
    pub hook: Option<Hook>,
}

pub fn init(app: &App, start: &Path, args: &InitArgs) -> Result<Exit, Fault> {
    let workflow = args.workflow.then_some(crate::adapters::WORKFLOW);
    init::init(
        app.ui,
        &app.context.find_repo(start)?,
        Init { settings: crate::adapters::SETTINGS, workflow, hook: args.hook, program: &own_name() },
    )?;
    Ok(Exit::Green)
}
