//! Steps of which only the exit code is understood, such as builds.

use forge_host::{Ending, in_place};
use forge_seam::{CheckName, Fault, Outcome};
use forge_ts_project::Step;
use forge_ts_tools::Context;

use crate::exit::{crashed, failure_of};
use crate::types::compiler_errors;

pub async fn run_for_exit_code(cx: &Context, check: CheckName, step: &Step) -> Result<Outcome, Fault> {
    let done = cx.run(step, &[]).await?;
    if matches!(done.ending, Ending::Signalled(_)) {
        return Err(crashed(step, &done));
    }
    // Builds often print the compiler's errors, which say more than an exit code.
    let mut findings = if done.succeeded() { Vec::new() } else { compiler_errors(cx, &step.dir, &done) };
    findings.retain(|finding| finding.path.as_ref().is_some_and(|path| in_place(|| path.on_disk(&cx.root).exists())));
    findings.iter_mut().for_each(|finding| finding.hides_others = true);
    findings.extend(failure_of(check, step, &done).filter(|_| findings.is_empty()));
    Ok(Outcome::judged(format!("`{step}`"), findings))
}
