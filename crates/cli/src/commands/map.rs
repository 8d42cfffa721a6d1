//! `forge map`.

use std::path::Path;
use std::sync::Arc;

use forge_config::CheckOptions;
use forge_core::{Judge, Lookout};
use forge_seam::Fault;

use crate::exit::Exit;
use crate::repo::{Repo, own_key_variable};
use crate::report::{self, PlainFormat};

#[derive(clap::Args)]
pub struct MapArgs {
    /// What is to be done, in plain words
    pub task: Option<String>,
    /// About how long the map may be
    #[arg(long, value_name = "N", default_value_t = forge_core::MAP_BUDGET as u32, value_parser = clap::value_parser!(u32).range(20..=100_000))]
    pub tokens: u32,
    /// What goes to standard output
    #[arg(long, value_enum, default_value_t)]
    pub format: PlainFormat,
}

pub async fn map(start: &Path, args: &MapArgs) -> Result<Exit, Fault> {
    let repo = Repo::find(start)?;
    let stack = repo.stack_with(own_key_variable(), None, repo.settings.policy.private()?, |_| None)?;
    let (tree, settings) =
        (stack.scan().await?, crate::settings::gate_settings(&repo.settings, &CheckOptions::default()));
    let lookout = Lookout::new(Arc::new(Judge::new(stack, settings, None)), tree);
    let map = lookout.map(args.task.as_deref().unwrap_or_default(), Vec::new(), args.tokens as usize).await;
    match args.format {
        PlainFormat::Json => report::out(&format!("{:#}", serde_json::json!(map))),
        PlainFormat::Text if map.is_empty() => report::note("There is no code here to map."),
        PlainFormat::Text => report::line(map.iter().map(ToString::to_string).collect::<String>().trim_end()),
    }
    Ok(Exit::Green)
}
