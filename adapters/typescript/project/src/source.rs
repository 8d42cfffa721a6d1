//! Where forge found a step.

use std::fmt;

use forge_seam::{CheckName, RepoPath};

#[derive(Clone, Debug)]
pub enum Source {
    Script {
        name: String,
        manifest: RepoPath,
    },
    /// A target of an Nx project.
    Task {
        project: String,
        name: String,
    },
    /// `checks.NAME` in the settings.
    CheckSetting(CheckName),
    PrepareSetting,
    /// A tool's config file.
    Config(RepoPath),
    Dependency(&'static str),
    /// A test file that imports a runner.
    Import {
        test: RepoPath,
        module: &'static str,
    },
    /// A framework that generates types.
    Framework(&'static str),
    /// forge runs it for its own ends.
    Forge,
}

impl Source {
    /// The file of the repo that calls for the step.
    pub fn file(&self) -> Option<&RepoPath> {
        match self {
            Self::Script { manifest: file, .. } | Self::Config(file) | Self::Import { test: file, .. } => Some(file),
            _ => None,
        }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Script { name, manifest } => write!(f, "the `{name}` script in {manifest}"),
            Self::Task { project, name } => write!(f, "the `{name}` target of {project}"),
            Self::CheckSetting(check) => write!(f, "`checks.{check}` in the settings"),
            Self::PrepareSetting => f.write_str("`prepare` in the settings"),
            Self::Config(file) => write!(f, "{file} exists"),
            Self::Dependency(name) => write!(f, "{name} is a dependency"),
            Self::Import { test, module } => write!(f, "{test} uses {module}"),
            Self::Framework(name) => write!(f, "{name} generates types"),
            Self::Forge => f.write_str("forge adds it"),
        }
    }
}
