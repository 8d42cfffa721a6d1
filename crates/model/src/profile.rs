//! How to treat one model. The user's word goes before what forge knows of its family.

use std::num::NonZeroU64;
use std::time::Duration;

use forge_config::{ModelProfile, Price, merge};
use serde_json::{Map, Value, json};

use crate::Usage;

pub(crate) fn microdollars(price: &Price, usage: Usage) -> u64 {
    let fresh = usage.input.saturating_sub(usage.cached) as f64 * price.input;
    (fresh + usage.cached as f64 * price.cached.unwrap_or(price.input) + usage.output as f64 * price.output) as u64
}

pub(crate) fn completed(profile: ModelProfile, base_url: &str, model: &str) -> ModelProfile {
    let families: Map<String, Value> = toml::from_str(include_str!("profiles.toml")).expect("valid TOML");
    let name = format!("{} {model}", base_url.trim_end_matches('/')).to_lowercase();
    let mut known = families.into_iter().find(|(part, _)| name.contains(part)).unwrap_or_default().1;
    merge(&mut known, json!(profile));
    serde_json::from_value(known).expect("each family is a valid profile")
}

/// The fields that this profile adds to a request.
pub(crate) fn fields(profile: &ModelProfile, harder: bool) -> Value {
    let mut fields = json!({});
    let thinking = profile.thinking.or(profile.thinking_budget.map(|_| true));
    let switch = thinking.and_then(|on| if on { profile.thinking_on.as_ref() } else { profile.thinking_off.as_ref() });
    merge(&mut fields, json!(switch));
    if let Some((path, budget)) = profile.budget_field.as_ref().zip(profile.thinking_budget) {
        merge(&mut fields, path.rsplit('.').fold(json!(budget), |inner, key| json!({key: inner})));
    }
    merge(&mut fields, json!(profile.body));
    if harder {
        merge(&mut fields, profile.harder.clone().map_or(json!({"temperature": 1.0}), Value::Object));
    }
    fields
}

pub(crate) fn connect_limit(profile: &ModelProfile) -> Duration {
    seconds(profile.connect_seconds, 15)
}

/// A local server may read a long prompt for many minutes.
pub(crate) fn first_token_limit(profile: &ModelProfile) -> Duration {
    seconds(profile.first_token_seconds, 30 * 60)
}

/// Some servers hold a call back until the model has written all of it.
pub(crate) fn idle_limit(profile: &ModelProfile) -> Duration {
    seconds(profile.idle_seconds, 15 * 60)
}

fn seconds(set: Option<NonZeroU64>, default: u64) -> Duration {
    Duration::from_secs(set.map_or(default, NonZeroU64::get).min(u32::MAX.into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_users_profile_is_laid_over_that_of_the_family() {
        let own: ModelProfile =
            toml::from_str("thinking_budget = 99\nbody = { reasoning = { exclude = false } }").unwrap();
        let fields = fields(&completed(own, "https://openrouter.ai/api/v1", "x/y"), false);
        assert_eq!(fields, json!({"reasoning": {"enabled": true, "max_tokens": 99, "exclude": false}}));
        let families: std::collections::BTreeMap<String, ModelProfile> =
            toml::from_str(include_str!("profiles.toml")).unwrap();
        assert!(families.contains_key(""), "every model has a family");
    }
}
