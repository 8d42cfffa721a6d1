//! Settings from `forge.toml` in the repo and from the user's `config.toml`.

mod judging;
mod policy;
mod rules;
pub mod schema;

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::num::NonZeroU32;
use std::path::Path;
use std::time::Duration;

use forge_core::{Boot, Mode};
use forge_model::Profile;
use forge_outside::{McpServer, Web};
use forge_seam::{CheckName, Grant, RuleSetting};
use serde::Deserialize;

pub use rules::union;

use policy::{PolicySettings, SandboxSettings};

use crate::exit::Failure;
use crate::recipes::Recipe;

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
    /// Built-in packs to turn on whatever the dependencies are, and your own by folder or npm package.
    packs: Vec<String>,
    /// ESLint plugins, by package or file. Their rules are off until `rules` names them.
    plugins: Vec<String>,
    /// For a rule or a pack, a level or a table.
    #[schemars(with = "BTreeMap<String, schema::Either<forge_seam::Level, RuleSetting>>")]
    #[serde(deserialize_with = "rules::levels")]
    rules: BTreeMap<String, RuleSetting>,
    /// Whether a run mends imports, lint and format without the model; on by default.
    autofix: Option<bool>,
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

#[derive(Clone, Default, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ModelSettings {
    /// The model's name.
    pub name: Option<String>,
    /// An OpenAI-compatible API.
    pub base_url: Option<String>,
    /// Its key. If `base_url` is set, the key goes to no other endpoint.
    pub api_key: Option<String>,
    /// A command that prints that key.
    pub key_command: Option<String>,
    /// The model that edits; `name` by default.
    pub code: Option<String>,
    /// The model that plans; `name` by default.
    pub plan: Option<String>,
    /// Takes over when the model is stuck.
    pub expert: Option<String>,
    /// Writes notes on turns that are dropped from the context.
    pub compact: Option<String>,
    /// Answers questions about the code.
    pub explore: Option<String>,
    /// Compares each built slice with its plan.
    pub judge: Option<String>,
    /// Up to four models that review a green change.
    pub review: Vec<String>,
    /// Take over in this order after an outage.
    pub fallback: Vec<String>,
    /// How to treat the model of that name; `"*"` is for any that has none.
    pub profiles: BTreeMap<String, Profile>,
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
    /// `more` are lines of `KEY=VALUE` that outrank the file.
    pub fn of_user(file: &Path, more: &[String]) -> Result<Self, Failure> {
        let name = file.display().to_string();
        let text = read(file, &name)?;
        let settings = Self::parse(&text, &name)?;
        more.iter()
            .try_fold((settings, text), |(_, text), line| {
                let name = format!("--set {line}");
                let misshapen =
                    || Failure::usage(format!("{name} is no setting"), "Give one such as model.expert=NAME.");
                let (key, value) = line.split_once('=').ok_or_else(misshapen)?;
                let as_text = |_| toml::from_str(&format!("{key}={}", toml::Value::from(value)));
                let mut all: serde_json::Value = toml::from_str(&text).map_err(|_| misshapen())?;
                forge_model::merge(&mut all, toml::from_str(line).or_else(as_text).map_err(|_| misshapen())?);
                let text = toml::to_string(&all).map_err(|_| misshapen())?;
                let plainly = |failure: Failure| {
                    let why = failure.fault.cause[name.len()..]
                        .trim_start_matches(|c: char| c == ':' || c.is_ascii_digit())
                        .to_owned();
                    Failure::usage(format!("{name}:{why}"), "`forge schema` lists the keys.")
                };
                Ok((Self::parse(&text, &name).map_err(plainly)?, text))
            })
            .map(|(settings, _)| settings)
    }

    pub fn of_repo(root: &Path, user_file: &Path) -> Result<Self, Failure> {
        let repo = Self::parse(&read(&root.join(REPO_FILE), REPO_FILE)?, REPO_FILE)?;
        let ModelSettings {
            base_url,
            api_key,
            key_command,
            code,
            plan,
            expert,
            compact,
            explore,
            judge,
            review,
            fallback,
            profiles,
            ..
        } = &repo.model;
        let given = [
            ("base_url", base_url.is_some()),
            ("api_key", api_key.is_some()),
            ("key_command", key_command.is_some()),
            ("code", code.is_some()),
            ("plan", plan.is_some()),
            ("expert", expert.is_some()),
            ("compact", compact.is_some()),
            ("explore", explore.is_some()),
            ("judge", judge.is_some()),
            ("review", !review.is_empty()),
            ("fallback", !fallback.is_empty()),
            ("profiles", !profiles.is_empty()),
        ];
        if let Some((key, _)) = given.into_iter().find(|(_, is_given)| *is_given) {
            let cause = format!("{REPO_FILE} sets `model.{key}`, but a repo may not choose the endpoint or hold a key");
            return Err(Failure::usage(cause, format!("Move it to {}, or to the environment.", user_file.display())));
        }
        let loosening = [
            ("policy.mode", repo.policy.mode == Some(Mode::Bypass)),
            ("policy.allow", !repo.policy.allow.is_empty()),
            ("web", repo.web != Web::default()),
            ("sandbox.enabled", repo.sandbox.enabled == Some(false)),
            ("sandbox.allow", !repo.sandbox.allow.is_empty()),
        ];
        if let Some((key, _)) = loosening.into_iter().find(|(_, is_given)| *is_given) {
            let cause = format!("`{key}` in {REPO_FILE} loosens the policy, which a repo may only tighten");
            return Err(Failure::usage(cause, format!("Move it to {}, or pass it as a flag.", user_file.display())));
        }
        if let Some((name, flag)) = repo.recipes.iter().find_map(|(name, recipe)| Some((name, recipe.loosening()?))) {
            let cause = format!("the recipe `{name}` in {REPO_FILE} passes {flag}, which only the user may");
            return Err(Failure::usage(
                cause,
                format!("Move the recipe to {}, or pass that flag yourself.", user_file.display()),
            ));
        }
        Ok(repo)
    }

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

    fn parse(text: &str, name: &str) -> Result<Self, Failure> {
        let settings: Self = toml::from_str(text).map_err(|error| {
            // The library's own message would quote the line, which may hold a key.
            let line = text[..error.span().map_or(0, |span| span.start)].matches('\n').count() + 1;
            Failure::usage(format!("{name}:{line}: {}", error.message()), "Mend or remove that line.")
        })?;
        let refuse = |cause: String, remedy: &str| Err(Failure::usage(format!("{name}: {cause}"), remedy));
        if let Some(version) = settings.version.filter(|version| *version > VERSION) {
            return refuse(format!("it is of version {version}"), "Upgrade forge.");
        }
        if settings.model.review.len() > forge_core::MOST_REVIEWERS {
            return refuse(
                format!("`model.review` has more than {} models", forge_core::MOST_REVIEWERS),
                "Take some out.",
            );
        }
        let is_valid = |check: &CheckName, line: &str| {
            REPLACEABLE.contains(check) || (*check, line) == (CheckName::Acceptance, "")
        };
        if let Some((check, _)) = settings.checks.iter().find(|(check, line)| !is_valid(check, line)) {
            return refuse(
                format!("`checks.{check}` cannot be replaced"),
                "Only types, lint, tests and format can. Acceptance can be switched off with \"\".",
            );
        }
        if let Some(error) = settings.rules.values().find_map(|setting| forge_seam::Scope::new(&setting.except).err()) {
            return refuse(error.to_string(), "Give `except` globs such as \"scripts/**\".");
        }
        if settings.coverage.is_some_and(|percent| !(0.0..=100.0).contains(&percent)) {
            return refuse("`coverage` is not a percentage".into(), "Give a number from 0 to 100.");
        }
        if settings
            .boot
            .as_ref()
            .is_some_and(|boot| !boot.url.starts_with("http://") || !forge_model::is_loopback(&boot.url))
        {
            return refuse(
                "`boot.url` is not a plain HTTP address on this machine".into(),
                "Give one such as http://localhost:3000/.",
            );
        }
        Ok(settings)
    }

    pub fn boot(&self) -> Option<Boot> {
        self.boot.clone().map(|boot| Boot { command: boot.command, url: boot.url, patience: seconds(boot.seconds, 60) })
    }

    pub fn check_deadline(&self) -> Duration {
        seconds(self.limits.check_seconds, 30 * 60)
    }

    /// A run that takes this long is worth a notification.
    pub fn long_run(&self) -> Duration {
        Duration::from_secs(self.limits.notify_seconds.unwrap_or(30).into())
    }

    /// What a stack and its checkers are made from.
    pub fn footing(&self) -> String {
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

    pub fn shell_deadline(&self) -> Duration {
        seconds(self.limits.shell_seconds, 3 * 60)
    }
}

/// A file that is not there sets nothing.
fn read(file: &Path, name: &str) -> Result<String, Failure> {
    let unreadable =
        |error| Failure::usage(format!("cannot read {name}: {error}"), "It must be a readable file in UTF-8.");
    std::fs::read_to_string(file)
        .or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(String::new()) } else { Err(unreadable(error)) })
}

fn seconds(set: Option<NonZeroU32>, default: u32) -> Duration {
    Duration::from_secs(set.map_or(default, NonZeroU32::get).into())
}

/// An environment variable, unless it is empty.
pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}
