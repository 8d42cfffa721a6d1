//! `forge review`.

use std::path::Path;

use forge_config::ModelOptions;
use forge_seam::Fault;
use forge_workflows::{App, Exit, review};

use crate::report::{self, GateFormat};

#[derive(clap::Args)]
pub struct ReviewArgs {
    /// What the change is for; by default, the messages of its commits
    pub task: Option<String>,
    /// Compare with the commit at which HEAD left REF, instead of the base that is detected
    #[arg(long, value_name = "REF")]
    pub base: Option<String>,
    #[command(flatten)]
    pub model: ModelOptions,
    /// What goes to standard output
    #[arg(long, value_enum, default_value_t)]
    pub format: GateFormat,
}

pub async fn review(app: &App, start: &Path, args: ReviewArgs) -> Result<Exit, Fault> {
    let result = review::review(app.ui, &app.context.find_repo(start)?, args.base, args.task, &args.model).await?;
    report::gate(&result, args.format);
    Ok(result.report.verdict().into())
}
