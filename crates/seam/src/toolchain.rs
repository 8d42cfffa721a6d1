//! How a stack installs and keeps its dependencies.

use std::path::Path;

use async_trait::async_trait;

use crate::{Fault, RepoPath};

/// The names that a stack's tools give to their files and programs.
#[derive(Debug)]
pub struct Layout {
    /// The file that lists a project's dependencies.
    pub manifest: &'static str,
    /// The folders that hold installed dependencies.
    pub dependency_folders: &'static [&'static str],
    /// How the name of a folder in those starts if it holds packages, and is not one itself.
    pub namespace_prefixes: &'static [&'static str],
    /// Folders in which tools keep caches that only hold for one location. A last `*` stands for any ending.
    pub caches: &'static [&'static str],
    /// The hidden folders in those that hold installed code.
    pub hidden_packages: &'static [&'static str],
    /// How the names of ignored files end that tools write and that decide no verdict.
    pub byproducts: &'static [&'static str],
    /// The package manager's settings, which may hold a token. An install must read them.
    pub registry_files: &'static [&'static str],
    /// Programs that run code which is given on the command line.
    pub interpreters: &'static [&'static str],
}

impl Layout {
    /// For a folder of plain files.
    pub const PLAIN: Self = Self {
        manifest: "",
        dependency_folders: &[],
        namespace_prefixes: &[],
        caches: &[],
        hidden_packages: &[],
        byproducts: &[],
        registry_files: &[],
        interpreters: &[],
    };

    pub fn is_dependency_folder(&self, name: &str) -> bool {
        self.dependency_folders.contains(&name)
    }

    pub fn is_namespace(&self, name: &str) -> bool {
        self.namespace_prefixes.iter().any(|prefix| name.starts_with(prefix))
    }

    pub fn is_cache(&self, name: &str) -> bool {
        self.caches.iter().any(|cache| cache.strip_suffix('*').map_or(name == *cache, |start| name.starts_with(start)))
    }
}

/// What a stack's tools need of a sandbox.
#[derive(Clone, Debug)]
pub struct SandboxNeeds {
    /// Folders that tools write to inside a folder of installed dependencies.
    pub dependency_caches: &'static [&'static str],
    /// Folders of installed packages that their own tools write to. What a check writes there is thrown away.
    pub self_writing_packages: &'static [&'static str],
    /// Caches in the home folder.
    pub home_caches: &'static [&'static str],
    /// Where the project's package manager keeps its downloads, in the home folder.
    pub package_cache: &'static str,
    pub install_env: Vec<(String, String)>,
}

#[async_trait]
pub trait Toolchain: Send + Sync {
    fn layout(&self) -> &'static Layout;

    fn sandbox_needs(&self, root: &Path) -> SandboxNeeds;

    /// Whether a command does no more than install or remove dependencies.
    fn is_install(&self, words: &[&str]) -> bool;

    /// Installs the dependencies of a project that forge has laid out.
    async fn install(&self, root: &Path) -> Result<(), Fault>;

    /// A reason, known without running anything, why the project at `root` cannot reach green.
    fn obstacle(&self, root: &Path) -> Option<Fault>;

    /// Whether it is a test, or a file that only tests use.
    fn is_test_support(&self, path: &RepoPath) -> bool;

    /// The command that installs the project's dependencies from its lockfile, in CI.
    fn ci_install_command(&self, root: &Path) -> String;
}
