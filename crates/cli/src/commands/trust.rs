//! `forge trust`.

use std::path::Path;

use forge_extensions::trust;
use forge_seam::Fault;
use forge_term::style::visible;
use forge_workflows::{App, Exit};

use crate::report;

pub fn trust(app: &App, start: &Path, revoke: bool) -> Result<Exit, Fault> {
    let repo = app.context.find_repo(start)?;
    let programs = if revoke { Vec::new() } else { trust::programs(&repo) };
    trust::set_trusted(&repo, &programs)?;
    report::line(&match &programs[..] {
        [] if revoke => "This repo may start nothing but its checks.".into(),
        [] => "This repo starts nothing but its checks, so there is nothing to trust.".into(),
        _ => format!(
            "This repo may now start these until they change, all but the hooks with all your rights:\n  {}",
            visible(&programs.join("\n  "))
        ),
    });
    Ok(Exit::Green)
}
