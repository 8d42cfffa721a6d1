//! `forge gate`.

use std::path::Path;

use forge_core::Judge;
use forge_seam::Report;

use crate::args::GateArgs;
use crate::exit::{Exit, Failure};
use crate::model::own_key_variable;
use crate::repo::Repo;
use crate::report::{self, Spinner};

pub async fn gate(start: &Path, args: GateArgs) -> Result<Exit, Failure> {
    let repo = Repo::find(start)?;
    let settings = repo.gate_settings(&args.checks);
    let spinner = Spinner::start("checking");
    let judged = match repo.nothing_to_run(&settings) {
        Some(fault) => Err(fault),
        None => Judge::new(repo.stack(own_key_variable(), None)?, settings, None).full().await,
    };
    drop(spinner);
    let (report, fault) = judged.map_or_else(|fault| (Report::default(), Some(fault)), |report| (report, None));
    report::gate(&report, fault, args.format);
    Ok(report.verdict().into())
}
