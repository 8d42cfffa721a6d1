//! The hosted providers that forge knows.

pub struct Provider {
    pub name: &'static str,
    pub key_variable: &'static str,
    pub base_url: &'static str,
    pub default_model: &'static str,
    /// Text that the names of its models hold.
    name_part: &'static str,
}

impl Provider {
    pub fn serves(&self, model: &str) -> bool {
        // A router's names hold the maker's, as in `deepseek/deepseek-chat`.
        model.contains(self.name_part) && model.contains('/') == (self.name_part == "/")
    }
}

/// In order of preference when several keys are set.
pub const PROVIDERS: &[Provider] = &[
    Provider {
        name: "OpenAI",
        key_variable: "OPENAI_API_KEY",
        base_url: "https://api.openai.com/v1",
        default_model: "gpt-5.4",
        name_part: "gpt",
    },
    Provider {
        name: "Anthropic",
        key_variable: "ANTHROPIC_API_KEY",
        base_url: "https://api.anthropic.com/v1",
        default_model: "claude-sonnet-5-6",
        name_part: "claude",
    },
    Provider {
        name: "OpenRouter",
        key_variable: "OPENROUTER_API_KEY",
        base_url: "https://openrouter.ai/api/v1",
        default_model: "openrouter/auto",
        name_part: "/",
    },
    Provider {
        name: "DeepSeek",
        key_variable: "DEEPSEEK_API_KEY",
        base_url: "https://api.deepseek.com/v1",
        default_model: "deepseek-flash",
        name_part: "deepseek",
    },
    Provider {
        name: "Gemini",
        key_variable: "GEMINI_API_KEY",
        base_url: "https://generativelanguage.googleapis.com/v1beta/openai",
        default_model: "gemini-flash-latest",
        name_part: "gemini",
    },
];

/// The scheme, host and port of an HTTP address.
pub fn origin_of(url: &str) -> Option<String> {
    reqwest::Url::parse(url)
        .ok()
        .filter(|url| url.scheme().starts_with("http"))
        .map(|url| url.origin().ascii_serialization())
}

/// The provider that serves `base_url`, and so may be sent its own key.
pub fn provider_at(base_url: &str) -> Option<&'static Provider> {
    PROVIDERS.iter().find(|provider| origin_of(provider.base_url) == origin_of(base_url))
}
