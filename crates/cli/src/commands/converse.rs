//! `forge` with no command.

use std::io::IsTerminal;
use std::path::Path;

use forge_agent::Session;
use forge_config::{ModelOptions, RunOptions, SessionOptions};
use forge_seam::Fault;
use forge_workflows::build::is_empty;
use forge_workflows::{App, Exit};

use super::build::guided;
use crate::repl;

#[derive(clap::Args)]
pub struct ReplArgs {
    /// Take up the latest session
    #[arg(short, long)]
    pub r#continue: bool,
    #[command(flatten)]
    pub model: ModelOptions,
    #[command(flatten)]
    pub session: SessionOptions,
}

pub async fn converse(app: &App, start: &Path, args: ReplArgs) -> Result<Exit, Fault> {
    if !std::io::stdin().is_terminal() || !std::io::stdout().is_terminal() {
        return Err(Fault::usage(
            "forge with no command needs a terminal",
            "Use `forge run \"task\"`, or see `forge --help`.",
        ));
    }
    if start.is_dir()
        && is_empty(start)
        && args.session.checks.commands.is_empty()
        && !app.context.find_repo(start)?.detected
    {
        let work = RunOptions { model: args.model.clone(), session: args.session.clone(), ..RunOptions::default() };
        match guided(app, start, work).await? {
            exit if exit == Exit::Interrupted || is_empty(start) => return Ok(exit),
            _ => {}
        }
    }
    let repo = app.context.find_repo(start)?;
    let session = if args.r#continue { Session::resume(&repo.state(), None)? } else { Session::new(&repo.state()) };
    repl::converse(app, repo, &args.model, args.session, session).await
}
