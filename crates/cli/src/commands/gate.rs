//! `forge gate`.

use std::path::Path;
use std::sync::Arc;

use forge_config::{CheckOptions, REPO_FILE};
use forge_core::Judge;
use forge_host::{Git, Store};
use forge_seam::{CheckName, Fault, RepoPath, Shard};

use crate::base;
use crate::exit::Exit;
use crate::repo::{Repo, own_key_variable};
use crate::report::{self, GateFormat, Judgement, Spinner};

#[derive(clap::Args, Default)]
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
    /// First mend what tools safely can in the changed files: imports, lint and format
    #[arg(long, conflicts_with_all = ["watch", "shard"])]
    pub fix: bool,
    /// Judge again whenever a file changes, answering at the first failure
    #[arg(long, conflicts_with = "shard")]
    pub watch: bool,
    /// Do part I of N of the work; the tree is green if every part is
    #[arg(long, value_name = "I/N", value_parser = crate::args::shard)]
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

impl From<ServeArgs> for GateArgs {
    fn from(ServeArgs { base, checks }: ServeArgs) -> Self {
        Self { base, checks, ..Self::default() }
    }
}

fn check_name(text: &str) -> Result<CheckName, String> {
    let named = CheckName::ALL.into_iter().find(|name| name.as_str().eq_ignore_ascii_case(text));
    named.ok_or_else(|| format!("the checks are {}", CheckName::ALL.map(CheckName::as_str).join(", ")))
}

pub async fn gate(start: &Path, args: GateArgs) -> Result<Exit, Fault> {
    if args.watch {
        return super::watch::watch(start, &args).await;
    }
    let repo = Repo::find(start)?;
    let mut judgement = Judgement::of(&repo.root);
    let spinner = Spinner::start("checking");
    let judged = async {
        let judge = open(&repo, &args, args.fix.then(|| repo.store()).transpose()?, &mut judgement).await?;
        let report = judge.full().await?;
        let (report, mended) = if args.fix { judge.mend_in_place(report).await? } else { (report, Vec::new()) };
        Ok::<_, Fault>((report, mended))
    };
    let judged = judged.await;
    drop(spinner);
    match judged {
        Ok((report, mended)) => {
            mended.iter().for_each(|fix| report::note(&format!("Mended {}: {}.", fix.path, fix.done.join(", "))));
            judgement.report = report;
        }
        Err(fault) if Exit::from(&fault) == Exit::NoVerdict => judgement.fault = Some(fault),
        Err(failure) => return Err(failure),
    }
    report::gate(&judgement, args.format);
    Ok(judgement.report.verdict().into())
}

/// The judge for the repo, with its base. A `store` keeps that base readable while the files change.
pub async fn open(
    repo: &Repo,
    args: &GateArgs,
    store: Option<Store>,
    judgement: &mut Judgement,
) -> Result<Judge, Fault> {
    let mut checks = args.checks.clone();
    checks.prove |= args.only.contains(&forge_seam::CheckName::Proof);
    if let Some(fault) = repo.nothing_to_run(&crate::settings::gate_settings(&repo.settings, &checks)) {
        return Err(fault.into());
    }
    let stack = repo.stack_with(own_key_variable(), store, repo.settings.policy.private()?, |_| None)?;
    let git = Git::at(&repo.root);
    if git.is_none() && args.base.is_some() {
        return Err(Fault::usage("--base needs a git repo", "Leave it out."));
    }
    judgement.base = git.as_ref().map(|git| base::find(git, args.base.as_deref())).transpose()?.flatten();
    let mut base_tree = None;
    if let Some((git, base)) = git.as_ref().zip(judgement.base.as_ref()) {
        stack.workspace.track(git.tracked());
        let unreadable = |why| {
            Fault::new(
                format!("cannot read the base, {}: {why}", base.commit),
                "Fetch it, or name another with --base.",
            )
        };
        base_tree = Some(Arc::new(git.tree_at(&base.commit, &*stack.scan().await?).map_err(unreadable)?));
        checks.allow.extend(base::granted(git, base));
    }
    let base_settings = base_tree.as_ref().map(|tree| tree.text(&RepoPath::root().child(REPO_FILE)));
    let mut settings = crate::settings::gate_settings(&repo.settings_in_force(&checks, base_settings), &checks);
    (settings.only, settings.options.shard, settings.allowed.follow_customs) = (args.only.clone(), args.shard, true);
    settings.options.shows_old_findings = args.all;
    // A misspelt rule is an error even where the base's settings are in force.
    repo.rule_book(&stack, &repo.settings.rule_settings(&[]))?;
    Ok(Judge::new(stack, settings, base_tree))
}
