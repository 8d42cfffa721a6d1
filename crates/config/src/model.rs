//! The settings that choose models, and say how to treat each.

use std::collections::BTreeMap;
use std::num::NonZeroU64;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

pub const MOST_REVIEWERS: usize = 4;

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
    pub profiles: BTreeMap<String, ModelProfile>,
}

impl ModelSettings {
    /// The first key that is set and that only the user may set.
    pub(crate) fn first_key_for_the_user(&self) -> Option<&'static str> {
        let Self {
            name: _,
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
        } = self;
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
        given.into_iter().find(|(_, is_given)| *is_given).map(|(key, _)| key)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ModelProfile {
    /// The context size in tokens. By default the server is asked.
    pub window: Option<NonZeroU64>,
    /// The cap on a reply's tokens. It is lowered to fit the window.
    pub max_output: Option<NonZeroU64>,
    /// The request field for that cap; `max_tokens` by default.
    pub cap_field: Option<CapField>,
    /// The one edit tool to offer; both by default.
    pub edit_tool: Option<EditTool>,
    /// Describe the tools in the prompt, and take calls from the text. By default only if the server refuses tools.
    pub text_calls: Option<bool>,
    /// Each piece of reasoning repeats the earlier ones.
    pub cumulative_reasoning: Option<bool>,
    /// Mark the first and the last message with `cache_control`.
    pub cache_breakpoints: Option<bool>,
    /// Switch thinking on or off. By default the server decides.
    pub thinking: Option<bool>,
    /// The limit on thinking, in tokens.
    pub thinking_budget: Option<u64>,
    /// The request fields that switch thinking on.
    pub thinking_on: Option<Map<String, Value>>,
    /// Those that switch it off.
    pub thinking_off: Option<Map<String, Value>>,
    /// The dotted name of the budget's request field. Without one, no budget is sent.
    pub budget_field: Option<String>,
    /// Request fields for when the model is stalled; `temperature = 1.0` unless its family has others.
    pub harder: Option<Map<String, Value>>,
    /// More request fields.
    pub body: Option<Map<String, Value>>,
    /// More HTTP headers.
    pub headers: Option<BTreeMap<String, String>>,
    pub price: Option<Price>,
    /// How long to wait for a connection; 15 by default.
    pub connect_seconds: Option<NonZeroU64>,
    /// How long to wait for the first token; 1800 by default.
    pub first_token_seconds: Option<NonZeroU64>,
    /// How long to wait for each later one; 900 by default.
    pub idle_seconds: Option<NonZeroU64>,
    /// Another server than the usual one.
    pub base_url: Option<String>,
    /// That server's key. It gets this one or its provider's, never the usual one.
    pub api_key: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum CapField {
    #[default]
    MaxTokens,
    MaxCompletionTokens,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum EditTool {
    Edit,
    Replace,
}

/// Dollars for a million tokens.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Price {
    /// Dollars for a million tokens that go in.
    pub input: f64,
    /// The same for those from the server's cache; `input` by default.
    pub cached: Option<f64>,
    /// Dollars for a million tokens that come out.
    pub output: f64,
}

/// Lays `over` on `under`, table by table. A null changes nothing.
pub fn merge(under: &mut Value, over: Value) {
    match (under, over) {
        (_, Value::Null) => {}
        (Value::Object(under), Value::Object(over)) => {
            over.into_iter().for_each(|(key, value)| merge(under.entry(key).or_insert(Value::Null), value));
        }
        (under, over) => *under = over,
    }
}
