//! An adapter's rule packs, as the settings and the commands see them.

use std::collections::BTreeMap;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};

use crate::{Fault, Tree};

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    schemars::JsonSchema,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Profile {
    Recommended,
    Strict,
    Security,
    Opinionated,
}

impl Profile {
    pub const ALL: &[Self] = <Self as strum::VariantArray>::VARIANTS;

    pub fn as_str(self) -> &'static str {
        self.into()
    }

    pub fn includes(self, other: Self) -> bool {
        self == other || other == Self::Recommended || (self, other) == (Self::Opinionated, Self::Strict)
    }
}

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    schemars::JsonSchema,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Level {
    Off,
    Warn,
    #[default]
    Error,
}

impl Level {
    pub fn as_str(self) -> &'static str {
        self.into()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct RuleSetting {
    /// A rule that is off does not run, and a warning does not make the gate red.
    pub level: Option<Level>,
    /// Globs for the files that it leaves alone.
    pub except: Vec<String>,
    /// For a plugin's rule.
    pub options: Option<serde_json::Value>,
}

#[derive(Clone, Debug, Default)]
pub struct RuleSettings {
    pub profiles: Vec<Profile>,
    /// Built-in packs to turn on, and the user's own by folder or package.
    pub packs: Vec<String>,
    pub plugins: Vec<String>,
    /// By a rule's code or a pack's name.
    pub rules: BTreeMap<String, RuleSetting>,
}

#[derive(Serialize)]
pub struct RuleState {
    pub code: String,
    pub level: Level,
    /// Why it has that level here.
    pub why: String,
    pub profiles: Vec<Profile>,
    pub message: String,
}

pub struct RuleTest {
    pub code: String,
    pub examples: usize,
    pub faults: Vec<String>,
}

#[async_trait]
pub trait RuleBook: Send + Sync {
    fn list(&self, tree: &Tree) -> Vec<RuleState>;

    /// The page of a rule, a pack or a compiler's error, in Markdown.
    fn explain(&self, code: &str) -> Result<String, Fault>;

    /// Tries the examples of packs, given by name or folder. With none, the user's own, or else all.
    async fn test(&self, packs: &[String]) -> Result<Vec<RuleTest>, Fault>;
}
