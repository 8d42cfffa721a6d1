//! `forge trust`.

use std::path::Path;

use forge_seam::Fault;

use crate::exit::Exit;
use crate::repo::Repo;
use crate::report;

pub fn trust(start: &Path, revoke: bool) -> Result<Exit, Fault> {
    let repo = Repo::find(start)?;
    let programs = if revoke { Vec::new() } else { repo.own_programs() };
    repo.set_trusted(&programs)?;
    report::line(&match &programs[..] {
        [] if revoke => "This repo may start nothing but its checks.".into(),
        [] => "This repo starts nothing but its checks, so there is nothing to trust.".into(),
        _ => format!(
            "This repo may now start these until they change, all but the hooks with all your rights:\n  {}",
            report::visible(&programs.join("\n  "))
        ),
    });
    Ok(Exit::Green)
}
