//! `forge resume`.

use std::io::IsTerminal;
use std::path::Path;

use forge_agent::{Assignment, Session};
use forge_config::RunOptions;
use forge_seam::Fault;
use forge_workflows::{App, Exit, run};

use crate::{repl, report};

#[derive(clap::Args)]
pub struct ResumeArgs {
    /// The start of a session's id; the latest by default
    pub id: Option<String>,
    #[command(flatten)]
    pub work: RunOptions,
}

pub async fn resume(app: &App, start: &Path, ResumeArgs { id, mut work }: ResumeArgs) -> Result<Exit, Fault> {
    let repo = app.context.find_repo(start)?;
    let session = Session::resume(&repo.state(), id.as_deref())?;
    let is_at_a_terminal = std::io::stdin().is_terminal() && std::io::stdout().is_terminal();
    if session.options["attended"] == true && is_at_a_terminal && work.suits_a_conversation() {
        return repl::converse(app, repo, &work.model, work.session, session).await;
    }
    work.session = work.session.over(&session.options);
    let mut context = run::connect(app.ui, repo, &work).await?;
    let assignment = match (&session, session.unfinished()) {
        (Session { draft: Some(plan), .. }, _) if work.yes => {
            context.leave_plan_mode();
            Assignment::Implement(plan.clone(), plan.to_string())
        }
        (Session { draft: Some(plan), .. }, None) => {
            report::out(&report::awaiting_approval(plan));
            return Ok(Exit::NeedsUser);
        }
        (_, Some(_)) => Assignment::Resume,
        (_, None) => {
            report::note("That session has nothing left to do, so only the gate runs.");
            Assignment::Check
        }
    };
    Ok(run::drive(&mut context, session, (assignment, None), &work).await?.0)
}
