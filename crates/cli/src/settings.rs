//! Settings from `forge.toml` in the repo and from the user's `config.toml`.

use std::io::ErrorKind;
use std::num::NonZeroU32;
use std::path::Path;
use std::time::Duration;

use serde::Deserialize;

use crate::exit::Failure;

pub const REPO_FILE: &str = "forge.toml";
const VERSION: u32 = 1;

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    version: Option<u32>,
    pub gate: Option<Vec<String>>,
    pub files: Option<Vec<String>>,
    pub model: ModelSettings,
    limits: Limits,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ModelSettings {
    pub name: Option<String>,
    pub base_url: Option<String>,
    pub api_key: Option<String>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Limits {
    check_seconds: Option<NonZeroU32>,
    shell_seconds: Option<NonZeroU32>,
}

impl Settings {
    /// The repo's settings laid over the user's.
    pub fn load(root: &Path, user_file: &Path) -> Result<Self, Failure> {
        let user = Self::read(user_file, &user_file.display().to_string())?;
        let repo = Self::read(&root.join(REPO_FILE), REPO_FILE)?;
        if let Some(key) =
            repo.model.base_url.as_ref().map(|_| "base_url").or(repo.model.api_key.as_ref().map(|_| "api_key"))
        {
            let cause = format!("{REPO_FILE} sets `model.{key}`, but a repo may not choose the endpoint or hold a key");
            return Err(Failure::usage(cause, format!("Move it to {}, or to the environment.", user_file.display())));
        }
        Ok(Self {
            version: None,
            gate: repo.gate.or(user.gate),
            files: repo.files.or(user.files),
            model: ModelSettings { name: repo.model.name.or(user.model.name), ..user.model },
            limits: Limits {
                check_seconds: repo.limits.check_seconds.or(user.limits.check_seconds),
                shell_seconds: repo.limits.shell_seconds.or(user.limits.shell_seconds),
            },
        })
    }

    fn read(file: &Path, name: &str) -> Result<Self, Failure> {
        match std::fs::read_to_string(file) {
            Ok(text) => Self::parse(&text, name),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Self::default()),
            Err(error) => {
                Err(Failure::usage(format!("cannot read {name}: {error}"), "It must be a readable file in UTF-8."))
            }
        }
    }

    fn parse(text: &str, name: &str) -> Result<Self, Failure> {
        let settings: Self = toml::from_str(text).map_err(|error| {
            // The library's own message would quote the line, which may hold a key.
            let line = text[..error.span().map_or(0, |span| span.start)].matches('\n').count() + 1;
            Failure::usage(format!("{name}:{line}: {}", error.message()), "Mend or remove that line.")
        })?;
        match settings.version {
            Some(version) if version > VERSION => {
                Err(Failure::usage(format!("{name} is of version {version}"), "Upgrade forge."))
            }
            _ => Ok(settings),
        }
    }

    pub fn check_deadline(&self) -> Duration {
        seconds(self.limits.check_seconds, 30 * 60)
    }

    pub fn shell_deadline(&self) -> Duration {
        seconds(self.limits.shell_seconds, 3 * 60)
    }
}

fn seconds(set: Option<NonZeroU32>, default: u32) -> Duration {
    Duration::from_secs(set.map_or(default, NonZeroU32::get).into())
}

/// An environment variable, unless it is empty.
pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}
