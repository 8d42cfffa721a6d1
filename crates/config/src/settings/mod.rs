//! Settings from `forge.toml` in the repo and from the user's `config.toml`.

mod load;
mod loosening;
mod policy;
mod rules;
mod schema;

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::time::Duration;

use forge_seam::{CheckName, Grant, RuleSetting};
use serde::Deserialize;

use crate::{McpServer, ModelSettings, Recipe, Web, union};
use policy::{PolicySettings, SandboxSettings};

pub use schema::schema;

pub const REPO_FILE: &str = "forge.toml";
const VERSION: u32 = 1;
const REPLACEABLE: [CheckName; 4] = [CheckName::Types, CheckName::Lint, CheckName::Tests, CheckName::Format];

#[derive(Clone, Default, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The version of this format, 1.
    #[schemars(range(max = VERSION))]
    version: Option<u32>,
    /// Commands that must succeed too.
    pub gate: Vec<String>,
    /// Commands that run before the checks, in place of the detected generators and builds.
    pub prepare: Vec<String>,
    /// Globs for the files that a run may change; all by default.
    pub files: Option<Vec<String>>,
    /// The percentage of lines that the tests must cover.
    #[schemars(range(min = 0, max = 100))]
    pub coverage: Option<f64>,
    /// Commands in place of the detected ones. `""` switches a check off.
    #[schemars(schema_with = "schema::checks")]
    pub checks: BTreeMap<CheckName, String>,
    pub integrity: Integrity,
    /// The rules beyond `recommended`.
    #[schemars(with = "schema::Either<forge_seam::Profile, Vec<forge_seam::Profile>>")]
    #[serde(deserialize_with = "rules::profiles")]
    profile: Vec<forge_seam::Profile>,
    /// Built-in packs to turn on whatever the dependencies are, and your own by folder or package.
    packs: Vec<String>,
    /// Lint plugins, by package or file. Their rules are off until `rules` names them.
    plugins: Vec<String>,
    /// For a rule or a pack, a level or a table.
    #[schemars(with = "BTreeMap<String, schema::Either<forge_seam::Level, RuleSetting>>")]
    #[serde(deserialize_with = "rules::levels")]
    rules: BTreeMap<String, RuleSetting>,
    /// Whether a run fixes imports, lint and format without the model; on by default.
    pub autofix: Option<bool>,
    /// The application must start, and answer.
    boot: Option<BootSettings>,
    /// A repo may set only `name`.
    pub model: ModelSettings,
    pub policy: PolicySettings,
    pub sandbox: SandboxSettings,
    /// A command for the end of a long run, in place of the bell. A repo's needs `forge trust`.
    pub notify: Option<String>,
    /// MCP servers. A repo's need `forge trust`.
    pub mcp: BTreeMap<String, McpServer>,
    /// Tools for the web. Only in config.toml.
    pub web: Web,
    /// Tasks with their options, for `--recipe`.
    pub recipes: BTreeMap<String, Recipe>,
    limits: Limits,
}

#[derive(Clone, Default, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Integrity {
    /// Kinds of weakening that only warn in `forge gate`. A run still fails them.
    pub warn: Vec<Grant>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Boot {
    pub command: String,
    /// On this machine.
    pub url: String,
    pub timeout: Duration,
}

#[derive(Clone, Debug, PartialEq, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
struct BootSettings {
    /// Starts it. Required.
    command: String,
    /// An `http://` address on this machine that must answer. Required.
    url: String,
    /// How long to wait for that; 60 by default.
    seconds: Option<NonZeroU32>,
}

#[derive(Clone, Debug, Default, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Limits {
    /// How long a run must take to count as long; 30 by default.
    notify_seconds: Option<u32>,
    /// The longest that one check may take; 1800 by default.
    check_seconds: Option<NonZeroU32>,
    /// The longest that one of the model's commands may take; 180 by default.
    shell_seconds: Option<NonZeroU32>,
    /// The time for the proof's mutants; 120 by default.
    proof_seconds: Option<NonZeroU32>,
}

impl Settings {
    /// A repo's settings laid over the user's.
    pub fn over(self, user: Self) -> Self {
        Self {
            version: None,
            gate: [user.gate, self.gate].concat(),
            prepare: [user.prepare, self.prepare].concat(),
            files: self.files.or(user.files),
            coverage: if self.coverage > user.coverage { self.coverage } else { user.coverage },
            checks: user.checks.into_iter().chain(self.checks).collect(),
            integrity: Integrity { warn: [user.integrity.warn, self.integrity.warn].concat() },
            profile: union(&self.profile, &user.profile),
            packs: union(&self.packs, &user.packs),
            plugins: union(&self.plugins, &user.plugins),
            rules: user.rules.into_iter().chain(self.rules).collect(),
            autofix: self.autofix.or(user.autofix),
            boot: self.boot.or(user.boot),
            model: ModelSettings { name: self.model.name.or(user.model.name), ..user.model },
            policy: self.policy.and(user.policy),
            sandbox: SandboxSettings {
                enabled: self.sandbox.enabled.or(user.sandbox.enabled),
                allow: user.sandbox.allow,
            },
            notify: None,
            mcp: BTreeMap::new(),
            web: user.web,
            recipes: user.recipes.into_iter().chain(self.recipes).collect(),
            limits: Limits {
                notify_seconds: self.limits.notify_seconds.or(user.limits.notify_seconds),
                check_seconds: self.limits.check_seconds.or(user.limits.check_seconds),
                shell_seconds: self.limits.shell_seconds.or(user.limits.shell_seconds),
                proof_seconds: self.limits.proof_seconds.or(user.limits.proof_seconds),
            },
        }
    }

    pub fn boot(&self) -> Option<Boot> {
        self.boot.clone().map(|boot| Boot { command: boot.command, url: boot.url, timeout: seconds(boot.seconds, 60) })
    }

    pub fn check_deadline(&self) -> Duration {
        seconds(self.limits.check_seconds, 30 * 60)
    }

    /// A run that takes this long is worth a notification.
    pub fn long_run(&self) -> Duration {
        Duration::from_secs(self.limits.notify_seconds.unwrap_or(30).into())
    }

    /// Differs if warm checkers or a sandbox that were made for these settings no longer fit.
    pub fn fingerprint(&self) -> String {
        let Self { gate, prepare, coverage, checks, boot, sandbox, limits, policy, .. } = self;
        format!(
            "{:?}",
            (
                self.rule_settings(&[]),
                gate,
                prepare,
                coverage,
                checks,
                boot,
                sandbox,
                limits,
                policy.private().ok().flatten().map(|scope| scope.to_string())
            )
        )
    }

    pub fn proof_time(&self) -> Duration {
        seconds(self.limits.proof_seconds, 120)
    }

    pub fn shell_deadline(&self) -> Duration {
        seconds(self.limits.shell_seconds, 3 * 60)
    }
}

fn seconds(set: Option<NonZeroU32>, default: u32) -> Duration {
    Duration::from_secs(set.map_or(default, NonZeroU32::get).into())
}
