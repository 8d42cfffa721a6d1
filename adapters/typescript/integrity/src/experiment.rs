//! What the experiments in the scratch copy share: their checks, and what counts if one gives no verdict.

use forge_seam::{Check, CheckName, Finding, Grant, Outcome, RepoPath, ScratchCopy, Severity, Status};

use crate::change::Change;
use crate::suspicion::weakening;

pub const TESTS: Check = Check::own(CheckName::Tests);

pub const TYPES: Check = Check::own(CheckName::Types);

/// The finding for an experiment that gave no verdict. That clears a change only if the check was broken on the base too.
pub async fn unconfirmed(
    change: &Change,
    scratch: &dyn ScratchCopy,
    (check, outcome): (Check, &Outcome),
    grant: Grant,
    path: &RepoPath,
) -> Vec<Finding> {
    let Outcome::NoVerdict(fault) = outcome else { return Vec::new() };
    let base = &change.then.tree;
    let can_be_tried = scratch.lay_out(base).await.is_ok();
    let was_broken = can_be_tried && scratch.run(base, check, None).await.status() == Status::NoVerdict;
    tracing::debug!(check = %check.name, cause = fault.cause, was_broken, "no verdict in the scratch copy");
    let message =
        format!("forge could not verify that this change leaves the checks as strict as before: {}.", fault.cause);
    let severity = if was_broken { Severity::Warning } else { Severity::Error };
    vec![Finding { severity, ..weakening(grant, "unconfirmed", path, message) }]
}
