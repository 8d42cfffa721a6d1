//! The settings for what a model may do. A repo can only make them stricter.

use forge_seam::{Fault, Scope};
use serde::Deserialize;

use crate::{Mode, Permit, Rule};

#[derive(Clone, Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct PolicySettings {
    /// When to ask you; `default` asks for installs. A repo cannot set `bypass`.
    pub mode: Option<Mode>,
    /// The user's own mode, where a repo has made it `plan`.
    #[serde(skip)]
    pub mode_after_planning: Option<Mode>,
    /// Rules for what is refused, such as `shell(git push)`.
    #[schemars(with = "Vec<String>")]
    pub deny: Vec<Rule>,
    /// Rules for what needs your approval.
    #[schemars(with = "Vec<String>")]
    pub ask: Vec<Rule>,
    /// Rules for what does not. Only in config.toml.
    #[schemars(with = "Vec<String>")]
    pub allow: Vec<Rule>,
    /// Globs for files that the model may not see.
    private: Vec<String>,
}

#[derive(Clone, Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SandboxSettings {
    /// On by default. Only config.toml can switch it off.
    pub enabled: Option<bool>,
    /// Openings: `network`, `read:PATH` or `write:PATH`. Only in config.toml.
    #[schemars(with = "Vec<String>")]
    pub allow: Vec<Permit>,
}

impl PolicySettings {
    /// Everything that either restricts.
    pub fn and(self, other: Self) -> Self {
        let modes = || [self.mode, other.mode].into_iter().flatten();
        Self {
            mode: modes().min(),
            mode_after_planning: modes().filter(|mode| *mode != Mode::Plan).min(),
            deny: [self.deny, other.deny].concat(),
            ask: [self.ask, other.ask].concat(),
            allow: other.allow,
            private: [self.private, other.private].concat(),
        }
    }

    /// What `earlier` restricted, and this does not.
    pub fn lifted_from(&self, earlier: &Self) -> Vec<String> {
        let denied = earlier.deny.iter().filter(|rule| !self.deny.contains(rule));
        let asked = earlier.ask.iter().filter(|rule| !self.ask.contains(rule) && !self.deny.contains(rule));
        let private = earlier.private.iter().filter(|glob| !self.private.contains(glob)).cloned();
        let mode = earlier
            .mode
            .filter(|mode| *mode < self.mode.unwrap_or(Mode::Bypass))
            .map(|mode| format!("mode = {}", mode.as_str()));
        denied.chain(asked).map(Rule::to_string).chain(private).chain(mode).collect()
    }

    /// A file that may not be read must be out of a command's reach too.
    pub fn private(&self) -> Result<Option<Scope>, Fault> {
        let globs: Vec<String> =
            self.private.iter().cloned().chain(self.deny.iter().filter_map(Rule::read_glob)).collect();
        let invalid = |error| Fault::usage(format!("`policy.private`: {error}"), "Give a glob such as 'data/**'.");
        (!globs.is_empty()).then(|| Scope::new(&globs).map_err(invalid)).transpose()
    }
}
