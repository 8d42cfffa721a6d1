//! A failure that only the sandbox or a full disk caused is no fault of the code.

use std::path::{Path, PathBuf};

use forge_config::Permit;
use forge_host::{Launcher, clip};
use forge_seam::shell::Word;
use forge_seam::{Fault, FaultKind, Outcome, Severity};

/// Such failures become warnings beside real ones, and by themselves leave the check with no verdict.
pub(super) fn set_apart(mut outcome: Outcome, launcher: &Launcher) -> Outcome {
    let mut first = match &outcome {
        Outcome::NoVerdict(fault) => launcher.missing_permit(&fault.cause).map(|permit| (permit, fault.cause.clone())),
        _ => None,
    };
    for finding in outcome.findings_mut().into_iter().flatten().filter(|finding| finding.is_error()) {
        let told = [&finding.message].into_iter().chain(&finding.details).cloned().collect::<Vec<_>>().join("\n");
        if let Some(permit) = launcher.missing_permit(&told) {
            finding.severity = Severity::Warning;
            finding.details.push(format!("The sandbox caused this. {}", remedy(&permit)));
            first.get_or_insert((
                permit,
                finding.place().map_or(told.clone(), |place| format!("{place} {}", finding.message)),
            ));
        }
    }
    let Some((permit, told)) = first else { return outcome };
    let fault = Fault::new(format!("the sandbox stopped it: {}", clip(&told, 600)), remedy(&permit))
        .of_kind(FaultKind::Sandbox);
    Outcome::NoVerdict(fault).merge(outcome)
}

/// A test may speak of a full disk without there being one.
pub(super) fn unless_the_disk_is_full(outcome: Outcome, root: &Path) -> Outcome {
    let told = || outcome.findings().iter().flat_map(|finding| [&finding.message].into_iter().chain(&finding.details));
    let is_about_room = |text: &str| text.to_lowercase().contains("no space left on device");
    if !is_about_room(outcome.note()) && !told().any(|text| is_about_room(text)) {
        return outcome;
    }
    let full = [root.to_owned(), std::env::temp_dir()].into_iter().find(|folder| forge_host::is_full(folder));
    let fault = |folder: PathBuf| Fault::new(format!("the disk of {} is full", folder.display()), "Make room there.");
    full.map(fault).map_or(outcome, Outcome::NoVerdict)
}

fn remedy(permit: &Permit) -> String {
    let permit = permit.to_string();
    format!(
        "To permit that, pass --sandbox-allow {}, or add {permit:?} to `sandbox.allow` in your config.toml.",
        Word::literal(&permit).raw
    )
}
