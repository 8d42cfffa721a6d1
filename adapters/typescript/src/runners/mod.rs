//! The `tests` check.

mod results;

use forge_seam::{Fault, Outcome};

use crate::project::Step;
use crate::site::Site;
use results::Results;

pub async fn vitest(site: &Site, step: &Step) -> Result<Outcome, Fault> {
    let mut step = step.without(
        &["watch", "dev", "--watch", "-w", "--ui", "--run", "-u", "--update"],
        &["--reporter", "--outputFile"],
    );
    let scratch = site.scratch()?;
    let report = scratch.path().join("report.jsonl");
    step.script_env.push(("FORGE_REPORT".into(), report.display().to_string()));
    let reporter = format!("--reporter={}", site.helper("vitest-reporter.mjs")?);
    let done = site.run(&step, &["--run", &reporter]).await?;
    Results::from_lines(&std::fs::read_to_string(report).unwrap_or_default()).outcome(site, &step, &done)
}
