//! forge's own oxlint, at a pinned version.

use std::path::Path;
use std::time::Duration;

use forge_host::{Program, in_place};
use forge_seam::{Fault, Finding, RepoPath};
use forge_ts_project::platform;
use forge_ts_tools::{Context, installed_tools};
use serde_json::{Value, json};
use tracing::instrument;

use crate::lint::findings_in;

/// The latest pair that installs together: oxlint 1.101 asks for a newer tsgolint than 7.1.2000.
const OXLINT: &str = "1.100.0";
const TSGOLINT: &str = "7.1.2000";

#[derive(Clone)]
pub struct Toolchain {
    /// A script for Node.
    pub oxlint: String,
    /// oxlint's type-aware back end.
    pub tsgolint: String,
}

impl Toolchain {
    pub async fn get(cx: &Context) -> Result<Self, Fault> {
        let modules = installed_tools(cx, &[("oxlint", OXLINT), ("oxlint-tsgolint", TSGOLINT)]).await?;
        let [oxlint, tsgolint] = ["oxlint/bin/oxlint".to_owned(), format!("@oxlint-tsgolint/{}/tsgolint", platform())];
        Ok(Self {
            oxlint: modules.join(oxlint).display().to_string(),
            tsgolint: modules.join(tsgolint).display().to_string(),
        })
    }
}

pub const DEADLINE: Duration = Duration::from_secs(600);

/// Keeps a command line within the system's limit.
const FILES_AT_ONCE: usize = 1000;

pub fn failed(tool: &str, why: impl std::fmt::Display) -> Fault {
    Fault::new(format!("{tool} failed: {why}"), "Please report it.")
}

/// Runs forge's own oxlint on `files` in `folder`, with nothing on but what `settings` names.
#[instrument(name = "oxlint", level = "debug", skip_all, fields(files = files.len()))]
pub async fn oxlint(
    cx: &Context,
    folder: &Path,
    mut settings: Value,
    files: &[RepoPath],
) -> Result<Vec<Finding>, Fault> {
    let (temp, tools) = (cx.temp_dir()?, Toolchain::get(cx).await?);
    settings["categories"] = json!({"correctness": "off"});
    let config = temp.path().join("oxlintrc.json");
    in_place(|| std::fs::write(&config, settings.to_string())).map_err(|error| failed("oxlint", error))?;
    let mut findings = Vec::new();
    for batch in files.chunks(FILES_AT_ONCE) {
        let fixed = [
            "node",
            &tools.oxlint,
            "--disable-nested-config",
            "--no-ignore",
            "--format=github",
            "-c",
            &config.display().to_string(),
        ];
        let program = Program::new(
            fixed.map(str::to_owned).into_iter().chain(batch.iter().map(|path| format!("./{path}"))),
            folder,
        );
        let done = cx.launcher.run(&program, DEADLINE, 64 << 20).await.map_err(|error| failed("oxlint", error))?;
        let found = findings_in(cx, &RepoPath::root(), &done.stdout);
        if found.is_empty() && !done.succeeded() {
            return Err(failed("oxlint", done.output(600)));
        }
        findings.extend(found);
    }
    Ok(findings)
}
