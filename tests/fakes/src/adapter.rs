//! The adapter of the made-up language, which has no dependencies, rules or template.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use async_trait::async_trait;
use forge_seam::{
    Builder, ConventionProvider, Fault, GateOptions, Layout, RepoPath, RuleBook, RuleSettings, RuleState, RuleTest,
    SandboxNeeds, StackAdapter, StackGate, Template, Toolchain, Tree,
};

use crate::checks::{FakeGate, Observer};

pub struct FakeStack(pub Observer);

struct Nothing;

impl StackAdapter for FakeStack {
    fn name(&self) -> &'static str {
        "fake"
    }

    fn detect(&self, start: &Path, _: &Path) -> Option<PathBuf> {
        Some(start.into())
    }

    fn toolchain(&self) -> &dyn Toolchain {
        &Nothing
    }

    fn conventions(&self) -> &dyn ConventionProvider {
        &Nothing
    }

    fn rule_book(&self, _: &Path, _: &RuleSettings) -> Result<Box<dyn RuleBook>, Fault> {
        Ok(Box::new(Nothing))
    }

    fn gate(&self, _: &Path, _: GateOptions) -> Arc<dyn StackGate> {
        Arc::new(FakeGate(self.0.clone()))
    }

    fn template(&self) -> &dyn Template {
        &Nothing
    }
}

#[async_trait]
impl Toolchain for Nothing {
    fn layout(&self) -> &'static Layout {
        &Layout::PLAIN
    }

    fn sandbox_needs(&self, _: &Path) -> SandboxNeeds {
        SandboxNeeds {
            dependency_caches: &[],
            self_writing_packages: &[],
            home_caches: &[],
            package_cache: ".cache",
            install_env: Vec::new(),
        }
    }

    fn is_install(&self, _: &[&str]) -> bool {
        false
    }

    async fn install(&self, _: &Path) -> Result<(), Fault> {
        Ok(())
    }

    fn obstacle(&self, _: &Path) -> Option<Fault> {
        None
    }

    fn is_test_support(&self, path: &RepoPath) -> bool {
        path.extension() == "test"
    }

    fn ci_install_command(&self, _: &Path) -> String {
        "true".into()
    }
}

impl ConventionProvider for Nothing {
    fn briefing(&self, _: &Path, _: &RuleSettings) -> String {
        "A made-up language.".into()
    }

    fn shield(&self, _: &Path, markdown: String) -> String {
        markdown
    }

    fn guards(&self, _: &Path, _: &RuleSettings) -> Vec<(String, String)> {
        Vec::new()
    }
}

#[async_trait]
impl RuleBook for Nothing {
    fn list(&self, _: &Tree) -> Vec<RuleState> {
        Vec::new()
    }

    fn explain(&self, code: &str) -> Result<String, Fault> {
        Err(Fault::usage(format!("there is no rule `{code}`"), "This language has none."))
    }

    async fn test(&self, _: &[String]) -> Result<Vec<RuleTest>, Fault> {
        Ok(Vec::new())
    }
}

#[async_trait]
impl Template for Nothing {
    fn name(&self) -> &'static str {
        "empty"
    }

    fn about(&self) -> &'static str {
        "No files"
    }

    fn files(&self, _: &str) -> Vec<(RepoPath, Vec<u8>)> {
        Vec::new()
    }

    async fn install(&self, _: &Path) -> Result<(), Fault> {
        Ok(())
    }

    fn builder(&self) -> Option<&dyn Builder> {
        None
    }
}
