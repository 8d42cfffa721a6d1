//! The npm packages that forge brings itself, installed into its cache on first use.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use forge_host::{Program, in_place};
use forge_seam::Fault;
use tracing::{Instrument, instrument};

use crate::context::Context;

type Packages = &'static [(&'static str, &'static str)];

/// The node_modules that holds `packages`. It is tried once a process, and to its end even if the check that first needed it is dropped.
pub async fn installed_tools(cx: &Context, packages: Packages) -> Result<PathBuf, Fault> {
    static TRIED: tokio::sync::Mutex<BTreeMap<Packages, Result<PathBuf, Fault>>> =
        tokio::sync::Mutex::const_new(BTreeMap::new());
    let cx = cx.clone();
    let installing = async move {
        let mut tried = TRIED.lock().await;
        if !tried.contains_key(packages) {
            tried.insert(packages, install(&cx, packages).await);
        }
        tried[packages].clone()
    };
    Ok(tokio::spawn(installing.in_current_span()).await.expect("installing does not panic")?.join("node_modules"))
}

#[instrument(name = "install", level = "debug", skip_all, fields(?packages))]
async fn install(cx: &Context, packages: Packages) -> Result<PathBuf, Fault> {
    let (tools, (name, version)) = (cx.cache.join("tools"), packages[0]);
    let folder =
        tools.join(packages.iter().fold(name.to_owned(), |folder, (_, version)| format!("{folder}-{version}")));
    let cannot_install = |why: String| {
        Fault::new(
            format!("{name} could not be installed: {why}"),
            "The first run needs npm and access to its registry.",
        )
        .of_kind(forge_seam::FaultKind::NotInstalled)
    };
    if in_place(|| folder.exists()) {
        return Ok(folder);
    }
    let _showing = (cx.announce)(&format!("installing {name} {version} into forge's cache (first use only)"));
    let failed = |error: std::io::Error| cannot_install(error.to_string());

    let manifest = serde_json::json!({"dependencies": BTreeMap::from_iter(packages.iter().copied())});
    let draft = in_place(|| {
        forge_host::private_folder(&tools)?;
        let draft = tempfile::TempDir::new_in(&tools)?;
        std::fs::write(draft.path().join("package.json"), manifest.to_string()).map(|()| draft)
    })
    .map_err(failed)?;
    let npm = Program::new(
        ["npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline", "--fetch-retries=1"],
        draft.path(),
    );
    let done = cx.launcher.unconfined().run(&npm, Duration::from_secs(180), 1 << 16).await.map_err(failed)?;
    if !done.succeeded() {
        return Err(cannot_install(done.output(300)));
    }
    // Another forge may have got there first.
    in_place(|| {
        std::fs::rename(draft.path(), &folder)
            .or_else(|error| if folder.exists() { Ok(()) } else { Err(failed(error)) })
    })?;
    Ok(folder)
}
