//! `forge new` and `forge build`.

use std::path::{Path, PathBuf};

use forge_config::RunOptions;
use forge_seam::Fault;
use forge_workflows::{App, Exit, build};

use crate::report;

#[derive(clap::Args)]
pub struct NewArgs {
    #[arg(long, value_name = "NAME", help = crate::adapters::TEMPLATES)]
    pub template: String,
    /// A folder that is empty or does not exist
    #[arg(id = "folder", value_name = "DIR")]
    pub dir: PathBuf,
    #[command(flatten)]
    pub build: BuildArgs,
}

#[derive(clap::Args)]
pub struct BuildArgs {
    /// What it should do, in plain words
    pub description: Option<String>,
    #[command(flatten)]
    pub work: RunOptions,
}

pub async fn new(app: &App, start: &Path, NewArgs { template, dir, build }: NewArgs) -> Result<Exit, Fault> {
    build::new(app, &template, &start.join(dir), build.description.as_deref(), &build.work).await
}

/// What a conversation in an empty folder starts with.
pub async fn guided(app: &App, folder: &Path, work: RunOptions) -> Result<Exit, Fault> {
    let all = app.context.adapters();
    let line = |(adapter, number): (&std::sync::Arc<dyn forge_seam::StackAdapter>, usize)| {
        format!("  {number}. {:<10} {}\n", adapter.template().name(), adapter.template().about())
    };
    report::line(&format!(
        "This folder is empty. forge can start a project here:\n{}",
        all.iter().zip(1..).map(line).collect::<String>()
    ));
    let Some(choice) = report::ask("Which one?").await.filter(|choice| !choice.is_empty()) else {
        return Ok(Exit::NeedsUser);
    };
    let numbered = choice.parse::<usize>().ok().and_then(|number| all.get(number.checked_sub(1)?));
    let template = numbered.map_or(choice, |adapter| adapter.template().name().into());
    let description =
        report::ask("What should it do? (Enter for only the template)").await.filter(|words| !words.is_empty());
    build::new(app, &template, folder, description.as_deref(), &work).await
}
