//! A project's application, running, with Chromium open on it.

use std::path::{Path, PathBuf};

use forge_host::in_place;
use forge_seam::shell::Word;
use forge_seam::{Digest, Fault, GateOptions, RepoPath};
use forge_ts_project::{Source, Step};
use forge_ts_tools::{Context, Helper, Rpc, require_node};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tempfile::TempDir;
use tracing::instrument;

use crate::TypeScript;

const PLAYWRIGHT: &str = "1.66.1";
const PROGRAMS: [&str; 6] =
    ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome", "microsoft-edge"];
const SECONDS_TO_BOOT: u32 = 120;

/// Dropping it ends both.
pub struct Browser {
    rpc: Rpc,
    temp: TempDir,
    /// Where the screenshots are kept.
    pub screenshots: PathBuf,
}

#[derive(Deserialize)]
pub struct Element {
    pub text: String,
    /// Its `data-id`.
    pub id: Option<String>,
    /// Of a form's field. A checkbox has `true` or `false`.
    pub value: String,
}

#[derive(Deserialize)]
pub struct Logged {
    pub kind: String,
    pub text: String,
}

pub fn find_browser() -> Result<PathBuf, Fault> {
    let folders: Vec<PathBuf> = std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).collect();
    let mut places = PROGRAMS.iter().flat_map(|name| folders.iter().map(move |folder| folder.join(name)));
    in_place(|| places.find(|file| file.is_file())).ok_or_else(|| {
        Fault::new("no browser is on the PATH", "Install Chromium or Chrome, or link it there as `chromium`.")
    })
}

impl TypeScript {
    /// Fails if there is no browser to be had.
    pub async fn browser(&self, root: &Path, options: GateOptions) -> Result<Browser, Fault> {
        let cx = Context::new(root, &self.launcher, options, &self.cache, self.announce);
        require_node(&cx.launcher, root).await?;
        let program = find_browser()?;
        let modules = forge_ts_tools::installed_tools(&cx, &[("playwright-core", PLAYWRIGHT)]).await?;
        let words = [modules.join("playwright-core"), program].map(|path| Word::literal(path.to_string_lossy()));
        let step = Step::of(&RepoPath::root(), &["node"], Source::Forge);
        let rpc = Rpc::helper(&cx, &step, "node", Helper::Browser, &words)
            .map_err(|error| Fault::new(format!("the browser did not start: {}", error.0), "Run the gate again."))?;
        let name = format!(
            "{}-{:.8}",
            root.file_name().unwrap_or_default().display(),
            Digest::of(root.as_os_str().as_encoded_bytes()).to_string()
        );
        Ok(Browser { rpc, temp: cx.temp_dir()?, screenshots: self.cache.join("screenshots").join(name) })
    }
}

impl Browser {
    /// An empty folder for the application's data.
    pub fn data_folder(&self) -> String {
        self.temp.path().join("data").display().to_string()
    }

    /// Runs `npm start` with a free `PORT`, and says whether a server came up there. `script` runs first in every page.
    #[instrument(name = "boot_app", level = "debug", skip_all)]
    pub async fn boot(&self, env: Value, script: &str) -> Result<bool, Fault> {
        let request = json!({"command": "npm start", "env": env, "script": script, "seconds": SECONDS_TO_BOOT});
        let failed =
            |why: String| Fault::new(format!("the browser did not start: {why}"), "Check that it runs headless.");
        self.rpc.call("boot", request).await.map_err(|error| failed(forge_host::clip(&error.0, 600)))
    }

    /// See `helpers/browser.ts` for the methods. An error is the first line of Playwright's.
    pub async fn call<T: DeserializeOwned>(&self, method: &str, params: Value) -> Result<T, String> {
        self.rpc.call(method, params).await.map_err(|error| error.0.lines().next().unwrap_or_default().to_owned())
    }

    pub fn is_alive(&self) -> bool {
        self.rpc.is_alive()
    }

    /// The sandbox cannot write where they are kept.
    pub async fn screenshot(&self, name: &str) -> Option<PathBuf> {
        let [taken, kept] = [self.temp.path(), &self.screenshots].map(|folder| folder.join(format!("{name}.png")));
        self.call::<()>("screenshot", json!({"path": taken})).await.ok()?;
        in_place(|| forge_host::write_private(&kept, &std::fs::read(taken)?)).ok().map(|()| kept)
    }
}
