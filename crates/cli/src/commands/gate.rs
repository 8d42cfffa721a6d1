//! `forge gate`, and `forge hook`, which is the same for another agent.

use std::path::Path;

use forge_config::CheckOptions;
use forge_gate::{Base, Gate, GateRequest, GateResult, ProjectOptions, Repo, WarmGate, WatchEvent};
use forge_host::in_background;
use forge_seam::{CheckName, Fault, FaultKind, Shard};
use forge_term::Spinner;
use forge_workflows::{App, Exit, stop_hook};

use crate::report::{self, GateFormat};

#[derive(clap::Args)]
pub struct GateArgs {
    /// Compare with the commit at which HEAD left REF, instead of the base that is detected
    #[arg(long, value_name = "REF")]
    pub base: Option<String>,
    /// Run only this check; may be repeated
    #[arg(long, value_name = "CHECK", value_delimiter = ',', value_parser = check_name)]
    pub only: Vec<CheckName>,
    /// Also show the rules' findings that the base had, as warnings
    #[arg(long)]
    pub all: bool,
    /// First fix what tools safely can in the changed files: imports, lint and format
    #[arg(long, conflicts_with_all = ["watch", "shard"])]
    pub fix: bool,
    /// Check again whenever a file changes, answering at the first failure
    #[arg(long, conflicts_with = "shard")]
    pub watch: bool,
    /// Do part I of N of the work; the tree is green if every part is
    #[arg(long, value_name = "I/N", value_parser = super::shard)]
    pub shard: Option<Shard>,
    #[command(flatten)]
    pub checks: CheckOptions,
    /// What goes to standard output
    #[arg(long, value_enum, default_value_t)]
    pub format: GateFormat,
}

#[derive(clap::Args)]
pub struct ServeArgs {
    /// Compare with the commit at which HEAD left REF, instead of the base that is detected
    #[arg(long, value_name = "REF")]
    pub base: Option<String>,
    #[command(flatten)]
    pub checks: CheckOptions,
}

impl From<ServeArgs> for GateRequest {
    fn from(ServeArgs { base, checks }: ServeArgs) -> Self {
        Self { options: checks, base: Base::Git(base), ..Self::default() }
    }
}

fn check_name(text: &str) -> Result<CheckName, String> {
    let named = CheckName::ALL.into_iter().find(|name| name.as_str().eq_ignore_ascii_case(text));
    named.ok_or_else(|| format!("the checks are {}", CheckName::ALL.map(CheckName::as_str).join(", ")))
}

pub async fn gate(app: &App, start: &Path, args: GateArgs) -> Result<Exit, Fault> {
    let GateArgs { base, only, all, fix, watch, shard, checks, format } = args;
    let repo = app.context.find_repo(start)?;
    let request = GateRequest { only, shard, shows_old_findings: all, ..ServeArgs { base, checks }.into() };
    if watch {
        return keep_watching(repo, request, format).await;
    }
    let project = repo.project_with(ProjectOptions { keeps_contents: fix, ..ProjectOptions::default() })?;
    let result = match Gate::open(&repo, project.clone(), request).await {
        Ok(gate) => judge(&gate, fix).await,
        Err(fault) if fault.kind == FaultKind::Usage => return Err(fault),
        Err(fault) => GateResult::new(&project, None, Err(fault)),
    };
    report::gate(&result, format);
    Ok(result.report.verdict().into())
}

async fn judge(gate: &Gate, fix: bool) -> GateResult {
    gate.warnings().for_each(|warning| report::warning(&warning));
    let spinner = Spinner::start("checking");
    let judged = match gate.full().await {
        Ok(report) if fix => gate.fix_in_place(report).await,
        judged => judged.map(|report| (report, Vec::new())),
    };
    drop(spinner);
    judged.iter().flat_map(|(_, fixes)| fixes).for_each(|fix| report::note(&fix.to_string()));
    gate.result(judged.map(|(report, _)| report))
}

async fn keep_watching(repo: Repo, request: GateRequest, format: GateFormat) -> Result<Exit, Fault> {
    if !matches!(format, GateFormat::Text | GateFormat::Json) {
        return Err(Fault::usage("--watch prints one verdict after another", "Use --format text or json with it."));
    }
    let (warm, mut spinner) = (WarmGate::open(repo, request).await?, None);
    warm.gate.warnings().for_each(|warning| report::warning(&warning));
    let show = |event| {
        spinner.take();
        match event {
            WatchEvent::Checking => spinner = Some(Spinner::start("checking")),
            WatchEvent::Judged(result, millis) => report::watched(&result, format, millis),
            WatchEvent::InvalidSettings(fault) => report::failure(&fault),
        }
    };
    match warm.watch(show).await? {}
}

/// The answer is JSON on standard output. Only an error of forge's own gives another exit code, and never 2, which would hold the agent.
pub async fn hook(app: &App, start: &Path, args: ServeArgs) -> Result<Exit, Fault> {
    let input = in_background(|| serde_json::from_reader(std::io::stdin()).unwrap_or_default()).await;
    let answer = stop_hook::answer(&app.context, start, args.into(), input)
        .await
        .map_err(|fault| fault.of_kind(FaultKind::Environment))?;
    answer.iter().for_each(|answer| report::out(&answer.to_string()));
    Ok(Exit::Green)
}
