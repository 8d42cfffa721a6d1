//! The settings that choose rules.

use std::collections::BTreeMap;

use forge_seam::{Level, Profile, RuleSetting, RuleSettings};
use serde::de::IntoDeserializer;
use serde::{Deserialize, Deserializer};

use super::Settings;
use crate::union;

/// A word stands for a list of one. Going through a value keeps the error that names the choices.
pub fn profiles<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<Profile>, D::Error> {
    let list = match toml::Value::deserialize(from)? {
        toml::Value::Array(words) => words,
        word => vec![word],
    };
    let profile =
        |word: toml::Value| Profile::deserialize(word.as_str().unwrap_or_default().to_lowercase().into_deserializer());
    list.into_iter().map(profile).collect()
}

/// A level stands for a table with only that.
pub fn levels<'de, D: Deserializer<'de>>(from: D) -> Result<BTreeMap<String, RuleSetting>, D::Error> {
    let setting = |(code, value): (String, toml::Value)| {
        let setting = match value {
            toml::Value::String(word) => toml::Value::String(word.to_lowercase())
                .try_into()
                .map(|level| RuleSetting { level: Some(level), ..RuleSetting::default() }),
            table => table.try_into(),
        };
        setting
            .map(|setting| (code.clone(), setting))
            .map_err(|error| serde::de::Error::custom(format!("`{code}`: {}", error.message())))
    };
    toml::Table::deserialize(from)?.into_iter().map(setting).collect()
}

/// With no setting a rule may be an error, or be off, so only the one can safely be added and only the other removed.
pub fn is_looser(now: Option<&RuleSetting>, then: Option<&RuleSetting>) -> bool {
    let unset = RuleSetting::default();
    let (now, then) = (now.unwrap_or(&unset), then.unwrap_or(&unset));
    let is_lower = now.level != then.level && now.level.unwrap_or(Level::Off) < then.level.unwrap_or(Level::Error);
    is_lower
        || now.except.iter().any(|glob| !then.except.contains(glob))
        || (now.options != then.options && *then != unset)
}

impl Settings {
    pub fn rule_settings(&self, more: &[Profile]) -> RuleSettings {
        RuleSettings {
            profiles: union(&self.profile, more),
            packs: self.packs.clone(),
            plugins: self.plugins.clone(),
            rules: self.rules.clone(),
        }
    }
}
