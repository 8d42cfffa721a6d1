//! `forge demo`.

use forge_config::ModelOptions;
use forge_seam::Fault;
use forge_workflows::{App, Exit, demo};

#[derive(clap::Args)]
pub struct DemoArgs {
    #[command(flatten)]
    pub model: ModelOptions,
    /// Use the recording even if a model is configured
    #[arg(long)]
    pub recorded: bool,
}

pub async fn demo(app: &App, args: DemoArgs) -> Result<Exit, Fault> {
    demo::demo(app, &crate::adapters::demo(), &args.model, args.recorded).await
}
