//! One run of one spec. Each is a process of its own, so that no two share a scratch folder or a crash.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use forge_agent::{Assignment, Ending, Session};
use forge_host::{Launcher, Program};
use forge_seam::Fault;
use serde::{Deserialize, Serialize};

use super::outcome::Outcome;
use super::output::unwritable;
use super::spec::Spec;
use super::start::{Start, hidden_fault};
use super::variant::{Options, Variant};
use crate::app::App;
use crate::run;
use crate::task::checked_task;

/// The run's own budget ends it long before.
const DEADLINE: Duration = Duration::from_secs(7 * 24 * 60 * 60);

#[derive(Serialize, Deserialize)]
pub struct TrialRequest {
    spec: PathBuf,
    variant: Variant,
    out: PathBuf,
}

/// The last line that the process prints.
#[derive(Serialize, Deserialize)]
enum Reply {
    Ran(Outcome),
    ModelFailed(Fault),
    Failed(Fault),
}

impl TrialRequest {
    pub fn new(spec: &Spec, variant: &Variant, out: &Path) -> Self {
        Self { spec: spec.file.clone(), variant: variant.clone(), out: out.to_owned() }
    }

    pub async fn run(self, name: &str) -> Result<Outcome, Fault> {
        let unable = |error: std::io::Error| Fault::new(format!("cannot start forge: {error}"), "Install it again.");
        let forge = std::env::current_exe().map_err(unable)?.display().to_string();
        let program = Program::new([&forge, "eval-trial"], ".").with_input(serde_json::json!(self).to_string());
        let done = Launcher::new([]).run(&program, DEADLINE, 4 << 20).await.map_err(unable)?;
        let (closing, reply) = done.stdout.trim_end().rsplit_once('\n').unwrap_or(("", &done.stdout));
        let (folder, text) =
            (self.out.join("transcripts"), forge_host::plain(&format!("{}\n{closing}\n", done.stderr)));
        let file = folder.join(format!("{name}.txt"));
        fs::create_dir_all(&folder).and_then(|()| fs::write(&file, text)).map_err(|error| unwritable(&file, error))?;
        match serde_json::from_str(reply) {
            Ok(Reply::Ran(outcome)) => Ok(outcome),
            Ok(Reply::ModelFailed(fault)) => Err(fault.of_kind(forge_seam::FaultKind::Model)),
            Ok(Reply::Failed(fault)) => Err(fault),
            Err(_) => Err(Fault::new(format!("the trial {}", done.ending), format!("See {}.", file.display()))),
        }
    }

    async fn execute(self, app: &App) -> Result<Outcome, Fault> {
        let (spec, Options { mut work, set }) = (Spec::read(&self.spec)?, self.variant.options()?);
        work.yes = true;
        let (_copy, mut repo) = Start::of(app, &spec).await?.lay_out(&spec, &set, &mut work.session)?;
        // The transcripts of other trials hold solutions too.
        repo.isolation.iter_mut().for_each(|isolation| isolation.hidden.push(self.out.clone()));
        let mut context = run::connect(app.ui, repo, &work).await?;
        context.extensions.tools.retain(|tool| tool.is_read_only());
        let (session, budget) = (Session::new(&context.repo.state()), context.budget);
        let task = Assignment::Task(checked_task(&spec.task)?);
        let (_, summary) = run::drive(&mut context, session, (task, None), &work).await?;
        let fault = match &summary.ending {
            Ending::Green if !spec.hidden.is_empty() => {
                let project = context.project()?;
                // The spec's solution gets a verdict, so the lack of one is the model's doing.
                hidden_fault(&context.repo, &project, &spec).await.unwrap_or_else(|fault| Some(fault.cause))
            }
            Ending::ModelFailed(fault) => return Err(fault.clone()),
            _ => None,
        };
        let interrupted = || Fault::new("the trial was interrupted", "Let it run.");
        Outcome::of(&summary, spec.expect, budget, fault).ok_or_else(interrupted)
    }
}

/// The other side of `TrialRequest::run`. Gives the line to print last.
pub async fn serve_trial(app: &App, input: impl std::io::Read) -> Result<String, Fault> {
    let request: TrialRequest = serde_json::from_reader(input)
        .map_err(|error| Fault::usage(format!("no trial: {error}"), "Use `forge eval`."))?;
    let reply = match request.execute(app).await {
        Ok(outcome) => Reply::Ran(outcome),
        Err(fault) if fault.kind == forge_seam::FaultKind::Model => Reply::ModelFailed(fault),
        Err(failure) => Reply::Failed(failure),
    };
    Ok(serde_json::json!(reply).to_string())
}
