//! Choosing the model.

use std::ffi::OsString;
use std::sync::Arc;

use forge_core::Models;
use forge_model::{Client, Endpoint, Fallback, LOCAL_SERVERS, Model, PROVIDERS, Profile, find_local, provider_at};

use crate::args::ModelArgs;
use crate::exit::Failure;
use crate::settings::{ModelSettings, variable};

const KEY_VARIABLE: &str = "FORGE_API_KEY";

pub struct Choice {
    pub endpoint: Endpoint,
    pub model: String,
    /// How it came to be chosen, if the user did not name it.
    pub because: Option<String>,
}

/// What the flags, the environment and the config files say, in that order.
pub struct Wishes(ModelSettings);

impl Wishes {
    pub fn new(args: &ModelArgs, settings: &ModelSettings) -> Self {
        let base_url = args.base_url.clone().or_else(|| variable("FORGE_BASE_URL"));
        // A stored key belongs to the stored endpoint, and goes to no other.
        let stored_key = settings
            .api_key
            .clone()
            .filter(|_| base_url.is_none() || settings.base_url.is_none() || base_url == settings.base_url);
        Self(ModelSettings {
            name: args.model.clone().or_else(|| variable("FORGE_MODEL")).or_else(|| settings.name.clone()),
            api_key: variable(KEY_VARIABLE).or(stored_key),
            base_url: base_url.or_else(|| settings.base_url.clone()),
            ..settings.clone()
        })
    }

    /// Whether the user has set a model up for forge, as opposed to having a key lying around.
    pub fn name_a_model(&self) -> bool {
        self.0.base_url.is_some() || (self.0.name.is_some() && provider_keys().next().is_some())
    }

    pub fn profile(&self, model: &str) -> Profile {
        let named = self.0.profiles.iter().find(|(name, _)| name.eq_ignore_ascii_case(model));
        named.map(|(_, profile)| profile).or(self.0.profiles.get("*")).cloned().unwrap_or_default()
    }

    /// A client for `model`, on the server that its profile names, or else on `usual`.
    pub fn client(&self, model: &str, usual: &Endpoint) -> Result<Client, Failure> {
        let profile = self.profile(model);
        let elsewhere = profile.base_url.as_ref().filter(|base_url| **base_url != usual.base_url);
        let endpoint = elsewhere.map_or_else(
            || Endpoint { key: profile.api_key.clone().or(usual.key.clone()), ..usual.clone() },
            |url| own_endpoint(url, &profile),
        );
        Client::new(&endpoint, model, profile).map_err(|error| Failure::model(&error))
    }

    pub fn models(&self, choice: &Choice) -> Result<Models, Failure> {
        let one = |name: &String| Ok(Arc::new(self.client(name, &choice.endpoint)?) as Arc<dyn Model>);
        let others = self.0.fallback.iter().map(one).collect::<Result<Vec<_>, Failure>>()?;
        Ok(Models {
            code: Arc::new(Fallback::new(one(&choice.model)?, others)),
            expert: self.0.expert.as_ref().map(one).transpose()?,
            compact: self.0.compact.as_ref().map(one).transpose()?,
        })
    }

    pub async fn choose(&self) -> Result<Choice, Failure> {
        if let Some((model, profile)) = self.0.name.clone().map(|name| (name.clone(), self.profile(&name)))
            && let Some(base_url) = profile.base_url.as_ref().filter(|_| self.0.base_url.is_none())
        {
            return Ok(Choice { endpoint: own_endpoint(base_url, &profile), model, because: None });
        }
        let ModelSettings { name, base_url, api_key, .. } = self.0.clone();
        if let Some(base_url) = base_url {
            if !base_url.starts_with("http://") && !base_url.starts_with("https://") {
                return Err(Failure::usage(
                    format!("the base URL `{base_url}` is not an HTTP address"),
                    "Give one such as http://localhost:8000/v1.",
                ));
            }
            let provider = provider_at(&base_url);
            let endpoint = Endpoint { key: api_key.or_else(|| variable(provider?.key_variable)), base_url };
            if let Some(model) = name.or_else(|| Some(provider?.default_model.into())) {
                return Ok(Choice { endpoint, model, because: None });
            }
            let model = endpoint.models().await.map_err(|error| Failure::model(&error))?.remove(0);
            return Ok(Choice { endpoint, model, because: Some("it is the first model that the server lists".into()) });
        }
        let maker = provider_keys().find(|(provider, _)| name.as_ref().is_some_and(|name| provider.serves(name)));
        if let Some((provider, key)) = maker.or_else(|| provider_keys().next()) {
            let endpoint = Endpoint { base_url: provider.base_url.into(), key: Some(key) };
            let because = Some(format!("{} is set", provider.key_variable));
            return Ok(Choice { endpoint, model: name.unwrap_or_else(|| provider.default_model.into()), because });
        }
        let found = find_local(LOCAL_SERVERS, name.as_deref()).await.ok_or_else(|| no_model(name.as_deref()))?;
        Ok(Choice {
            endpoint: found.endpoint,
            model: found.model,
            because: Some(format!("a server answers on the usual port of {}", found.server)),
        })
    }

    /// Every key that must not reach a model or its commands.
    pub fn keys(&self) -> Vec<String> {
        let in_profiles = self.0.profiles.values().filter_map(|profile| profile.api_key.as_ref());
        self.0.api_key.iter().chain(in_profiles).cloned().chain(provider_keys().map(|(_, key)| key)).collect()
    }

    /// The environment variables that hold one of those keys, under whatever name.
    pub fn key_variables(&self) -> Vec<OsString> {
        const SHORTEST_REAL_KEY: usize = 12;
        let keys = self.keys();
        let holds_a_key = |value: &OsString| {
            keys.iter().any(|key| key.len() >= SHORTEST_REAL_KEY && value.to_string_lossy().contains(key))
        };
        let copies = std::env::vars_os().filter(|(_, value)| holds_a_key(value)).map(|(name, _)| name);
        PROVIDERS
            .iter()
            .map(|provider| provider.key_variable)
            .chain([KEY_VARIABLE])
            .map(OsString::from)
            .chain(copies)
            .collect()
    }
}

/// The usual key goes to no other server.
fn own_endpoint(base_url: &str, profile: &Profile) -> Endpoint {
    let key = profile.api_key.clone().or_else(|| variable(provider_at(base_url)?.key_variable));
    Endpoint { base_url: base_url.to_owned(), key }
}

/// Without a model, only forge's own key is withheld: the project's tests may need the others.
pub fn own_key_variable() -> Vec<OsString> {
    vec![KEY_VARIABLE.into()]
}

fn provider_keys() -> impl Iterator<Item = (&'static forge_model::Provider, String)> {
    PROVIDERS.iter().filter_map(|provider| Some((provider, variable(provider.key_variable)?)))
}

fn no_model(wanted: Option<&str>) -> Failure {
    let local = wanted.map_or("no local server answers".into(), |name| format!("no local server offers `{name}`"));
    let keys: Vec<&str> = PROVIDERS.iter().map(|provider| provider.key_variable).collect();
    let remedy = format!(
        "Do one of these:\n  start vLLM, Ollama, llama.cpp or LM Studio on its usual port\n  \
         export one of {}\n  export FORGE_BASE_URL=https://HOST/v1 FORGE_MODEL=NAME FORGE_API_KEY=KEY",
        keys.join(", ")
    );
    Failure::usage(format!("no model is configured, and {local}"), remedy)
}
