//! `forge review`.

use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use forge_config::ModelOptions;
use forge_core::{Lookout, Policy, Reader, Readings};
use forge_host::Git;
use forge_seam::{Check, CheckName, CheckResult, Fault};

use super::gate::GateArgs;
use crate::exit::Exit;
use crate::repo::Repo;
use crate::report::{self, GateFormat, Judgement, Spinner};

#[derive(clap::Args)]
pub struct ReviewArgs {
    /// What the change is for; by default, the messages of its commits
    pub task: Option<String>,
    /// Compare with the commit at which HEAD left REF, instead of the base that is detected
    #[arg(long, value_name = "REF")]
    pub base: Option<String>,
    #[command(flatten)]
    pub model: ModelOptions,
    /// What goes to standard output
    #[arg(long, value_enum, default_value_t)]
    pub format: GateFormat,
}

pub async fn review(start: &Path, args: ReviewArgs) -> Result<Exit, Fault> {
    let repo = Repo::find(start)?;
    let (chooser, mut judgement) = (repo.models(&args.model)?, Judgement::of(&repo.root));
    let judge = Arc::new(
        super::gate::open(&repo, &GateArgs { base: args.base, ..GateArgs::default() }, None, &mut judgement).await?,
    );
    let no_base = || Fault::new("there is no base to compare with", "Commit something, or name one with --base.");
    let (base, tree) = (judge.base().cloned().ok_or_else(no_base)?, judge.stack().scan().await?);
    if tree.visible_changes_since(&base).is_empty() {
        return Err(Fault::new("nothing differs from the base", "Name an earlier one with --base.").into());
    }
    let forge_model::Connection { models, note, .. } = chooser.connect().await?;
    note.iter().for_each(|note| report::note(note));
    let panel = if models.review.is_empty() { vec![models.code] } else { models.review };
    let log = |base: &crate::base::Base| {
        Git::at(&repo.root)?.text(&["log", "--format=%B", "-20", &format!("{}..", base.commit)]).ok()
    };
    let task = args.task.or_else(|| judgement.base.as_ref().and_then(log)).filter(|task| !task.is_empty());
    let mut masker = judge.stack().workspace.masker(Some(&tree));
    chooser.keys().iter().for_each(|key| masker.hide(key));

    let (spinner, started, lookout) = (Spinner::start("reviewing"), Instant::now(), Lookout::new(judge, tree));
    let policy =
        Policy { deny: repo.settings.policy.deny.clone(), ask: repo.settings.policy.ask.clone(), ..Policy::default() };
    let reader = Reader {
        model: &*panel[0],
        lookout: &lookout,
        policy: &policy,
        readings: &Readings::default(),
        mask: &|text| masker.mask(text),
    };
    let outcome = reader.review(&panel, &base, task.as_deref().unwrap_or("Not stated.")).await;
    drop(spinner);
    judgement.report.checks.push(CheckResult {
        check: Check::addition(CheckName::Review),
        outcome,
        millis: started.elapsed().as_millis() as u64,
    });
    report::gate(&judgement, args.format);
    Ok(judgement.report.verdict().into())
}
