//! `forge map`.

use std::path::Path;
use std::sync::Arc;

use forge_agent::{MAP_BUDGET, ReadTools};
use forge_gate::{Gate, GateRequest};
use forge_seam::Fault;
use forge_workflows::{App, Exit};

use crate::report::{self, PlainFormat};

#[derive(clap::Args)]
pub struct MapArgs {
    /// What is to be done, in plain words
    pub task: Option<String>,
    /// About how long the map may be
    #[arg(long, value_name = "N", default_value_t = MAP_BUDGET as u32, value_parser = clap::value_parser!(u32).range(20..=100_000))]
    pub tokens: u32,
    /// What goes to standard output
    #[arg(long, value_enum, default_value_t)]
    pub format: PlainFormat,
}

pub async fn map(app: &App, start: &Path, args: &MapArgs) -> Result<Exit, Fault> {
    let repo = app.context.find_repo(start)?;
    let gate = Gate::open(&repo, repo.project()?, GateRequest::default()).await?;
    let tree = gate.project().workspace.scan().await?;
    let read_tools = ReadTools::new(Arc::new(gate), tree);
    let map = read_tools.map(args.task.as_deref().unwrap_or_default(), Vec::new(), args.tokens as usize).await;
    match args.format {
        PlainFormat::Json => report::out(&format!("{:#}", serde_json::json!(map))),
        PlainFormat::Text if map.is_empty() => report::note("There is no code here to map."),
        PlainFormat::Text => report::line(map.iter().map(ToString::to_string).collect::<String>().trim_end()),
    }
    Ok(Exit::Green)
}
