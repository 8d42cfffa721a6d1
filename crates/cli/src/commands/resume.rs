//! `forge resume`.

use std::io::IsTerminal;
use std::path::Path;

use forge_config::RunOptions;
use forge_core::{Assignment, Session};
use forge_seam::Fault;

use super::run;
use crate::exit::Exit;
use crate::repo::Repo;
use crate::{repl, report};

#[derive(clap::Args)]
pub struct ResumeArgs {
    /// The start of a session's id; the latest by default
    pub id: Option<String>,
    #[command(flatten)]
    pub work: RunOptions,
}

pub async fn resume(start: &Path, ResumeArgs { id, mut work }: ResumeArgs) -> Result<Exit, Fault> {
    let repo = Repo::find(start)?;
    let session = repo.session(id.as_deref())?;
    let is_at_a_terminal = std::io::stdin().is_terminal() && std::io::stdout().is_terminal();
    if session.terms["attended"] == true && is_at_a_terminal && work.suits_a_conversation() {
        return repl::converse(repo, &work.model, work.terms, session).await;
    }
    work.terms = work.terms.over(&session.terms);
    let mut launch = run::launch(repo, &work).await?;
    let assignment = match (&session, session.unfinished()) {
        (Session { draft: Some(plan), .. }, _) if work.yes => {
            launch.leave_plan_mode();
            Assignment::Implement(plan.clone(), plan.to_string())
        }
        (Session { draft: Some(plan), .. }, None) => {
            report::out(&report::sessions::awaiting_approval(plan));
            return Ok(Exit::NeedsUser);
        }
        (_, Some(_)) => Assignment::Resume,
        (_, None) => {
            report::note("That session has nothing left to do, so only the gate runs.");
            Assignment::Check
        }
    };
    Ok(run::drive(&mut launch, session, (assignment, None), &work).await?.0)
}
