//! `forge sessions` and `forge trace`.

use std::path::Path;

use forge_agent::{Trace, find_session, list_sessions};
use forge_changes::{DAY, bytes_in, shrink_store};
use forge_seam::Fault;
use forge_workflows::{App, Exit};

use crate::report::{self, PlainFormat, sessions};

#[derive(clap::Args)]
pub struct SessionsArgs {
    /// Remove this repo's sessions and undo steps that are older than DAYS, and stored files that nothing needs
    #[arg(long, value_name = "DAYS", num_args = 0..=1, default_missing_value = "30")]
    pub prune: Option<u32>,
}

#[derive(clap::Args)]
pub struct TraceArgs {
    /// The start of a session's id; the latest by default
    pub id: Option<String>,
    /// What goes to standard output
    #[arg(long, value_enum, default_value_t)]
    pub format: PlainFormat,
}

pub fn sessions(app: &App, start: &Path, args: &SessionsArgs) -> Result<Exit, Fault> {
    let repo = app.context.find_repo(start)?;
    if let Some(days) = args.prune {
        repo.state().prune(DAY * days, 0);
        shrink_store(repo.home(), 0);
    }
    let folders = [
        ("this repo's sessions", repo.state().path().to_owned()),
        ("all state", repo.home().state.clone()),
        ("cache", repo.home().cache.clone()),
    ];
    report::out(&sessions::list(&list_sessions(&repo.state()), None));
    report::out(&sessions::disk_use(&folders.map(|(name, folder)| (name, bytes_in(&folder), folder))));
    Ok(Exit::Green)
}

pub fn trace(app: &App, start: &Path, args: &TraceArgs) -> Result<Exit, Fault> {
    let listed = find_session(&app.context.find_repo(start)?.state(), args.id.as_deref())?;
    let trace = Trace::of(&listed).map_err(Fault::into_usage)?;
    report::out(&match args.format {
        PlainFormat::Text => sessions::trace(&trace),
        PlainFormat::Json => format!("{:#}", report::versioned(&trace)),
    });
    Ok(Exit::Green)
}
