//! The adapter for TypeScript repos: it joins the crates beside it behind forge's traits.

mod browser;
mod conventions;
mod demo;
mod explain;
mod gate;
mod oversize;
mod projects;
mod template;
mod toolchain;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use forge_host::{Launcher, in_place};
use forge_seam::{
    ConventionProvider, Fault, GateOptions, RuleBook, RuleSettings, StackAdapter, StackGate, Template, Toolchain,
};
use forge_ts_tools::Context;

pub use browser::{Browser, Element, Logged, find_browser};
pub use demo::demo;
pub use forge_ts_syntax::files::is_test;
pub use forge_ts_tools::Announce;
pub use template::files_of;

/// The commented settings that `forge init` writes.
pub const SETTINGS: &str = include_str!("forge.toml");
/// The GitHub Actions workflow that `forge init` writes.
pub const WORKFLOW: &str = include_str!("workflow.yml");

/// The package.json in `folder`, or null.
pub fn manifest(folder: &Path) -> serde_json::Value {
    in_place(|| forge_ts_project::Manifest::on_disk(folder)).json
}

pub struct TypeScript {
    launcher: Launcher,
    cache: PathBuf,
    announce: Announce,
}

impl TypeScript {
    /// `cache` is a folder of forge's own, for helper scripts and tools.
    pub fn new(launcher: Launcher, cache: PathBuf, announce: Announce) -> Self {
        Self { launcher, cache, announce }
    }

    pub fn launcher(&self) -> &Launcher {
        &self.launcher
    }
}

impl StackAdapter for TypeScript {
    fn name(&self) -> &'static str {
        "TypeScript"
    }

    fn detect(&self, start: &Path, ceiling: &Path) -> Option<PathBuf> {
        in_place(|| forge_ts_project::find_root(start, ceiling))
    }

    fn toolchain(&self) -> &dyn Toolchain {
        self
    }

    fn conventions(&self) -> &dyn ConventionProvider {
        &conventions::Conventions
    }

    fn rule_book(&self, root: &Path, rules: &RuleSettings) -> Result<Box<dyn RuleBook>, Fault> {
        let options = GateOptions { rules: rules.clone(), ..GateOptions::default() };
        let cx = Context::new(root, &self.launcher, options, &self.cache, self.announce);
        Ok(Box::new(in_place(|| forge_ts_rules::Book::open(cx))?))
    }

    fn gate(&self, root: &Path, options: GateOptions) -> Arc<dyn StackGate> {
        let cx = Context::new(root, &self.launcher, options, &self.cache, self.announce);
        Arc::new(gate::TypeScriptGate::new(cx))
    }

    fn template(&self) -> &dyn Template {
        self
    }
}
