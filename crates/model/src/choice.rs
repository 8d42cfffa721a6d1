//! Choosing the model.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::sync::{Arc, Mutex, PoisonError};

use forge_config::{Home, KEY_VARIABLE, ModelOptions, ModelProfile, ModelSettings, variable};
use forge_seam::Fault;

use crate::keys::{self, Keys};
use crate::{
    Client, Endpoint, Fallback, LOCAL_SERVERS, Model, PROVIDERS, Provider, find_local, origin_of, provider_at,
};

/// The model for each role.
#[derive(Clone)]
pub struct Models {
    pub code: Arc<dyn Model>,
    pub plan: Option<Arc<dyn Model>>,
    /// Takes over when the other is stuck.
    pub expert: Option<Arc<dyn Model>>,
    /// Writes notes on turns that are dropped from the context.
    pub compact: Option<Arc<dyn Model>>,
    pub explore: Option<Arc<dyn Model>>,
    /// Says after a green whether the task has been done.
    pub judge: Option<Arc<dyn Model>>,
    /// The panel that reviews a green change.
    pub review: Vec<Arc<dyn Model>>,
}

impl From<Arc<dyn Model>> for Models {
    fn from(code: Arc<dyn Model>) -> Self {
        Self { code, plan: None, expert: None, compact: None, explore: None, judge: None, review: Vec::new() }
    }
}

pub struct Connection {
    pub models: Models,
    /// The user's profile of the main model.
    pub profile: ModelProfile,
    /// What to tell the user, if they did not name the model.
    pub note: Option<String>,
}

impl From<Arc<dyn Model>> for Connection {
    fn from(model: Arc<dyn Model>) -> Self {
        Self { models: model.into(), profile: ModelProfile::default(), note: None }
    }
}

pub struct Choice {
    pub endpoint: Endpoint,
    pub model: String,
    /// How it came to be chosen, if the user did not name it.
    pub because: Option<String>,
}

/// What the flags, the environment and the config files say, in that order.
#[derive(Clone)]
pub struct ModelChooser {
    settings: ModelSettings,
    stored: Keys,
    /// The keys that a command or the keychain has given, by server. Each is asked once.
    fetched: Arc<Mutex<BTreeMap<String, String>>>,
}

impl ModelChooser {
    pub fn new(args: &ModelOptions, settings: &ModelSettings, home: &Home) -> Result<Self, Fault> {
        let base_url = args.base_url.clone().or_else(|| variable("FORGE_BASE_URL"));
        // A configured key belongs to the configured endpoint, and goes to no other.
        let is_at_home = base_url.is_none() || settings.base_url.is_none() || base_url == settings.base_url;
        let named = args.model.clone().or_else(|| variable("FORGE_MODEL"));
        let settings = ModelSettings {
            code: settings.code.clone().filter(|_| named.is_none()),
            name: named.or_else(|| settings.name.clone()),
            api_key: variable(KEY_VARIABLE).or(settings.api_key.clone().filter(|_| is_at_home)),
            key_command: settings.key_command.clone().filter(|_| is_at_home),
            base_url: base_url.or_else(|| settings.base_url.clone()),
            ..settings.clone()
        };
        Ok(Self { settings, stored: Keys::open(&home.keys())?, fetched: Arc::default() })
    }

    pub fn for_model(&self, name: &str) -> Self {
        Self {
            settings: ModelSettings { name: Some(name.into()), code: None, ..self.settings.clone() },
            ..self.clone()
        }
    }

    /// The key that belongs to a server: its provider's variable, then `command`, then a stored one.
    fn key_for(&self, base_url: &str, command: Option<&str>) -> Result<Option<String>, Fault> {
        let (origin, mut fetched) =
            (origin_of(base_url).unwrap_or_default(), self.fetched.lock().unwrap_or_else(PoisonError::into_inner));
        if let Some(key) =
            provider_at(base_url).and_then(|provider| variable(provider.key_variable)).or(fetched.get(&origin).cloned())
        {
            return Ok(Some(key));
        }
        // Either may wait for the user to type a passphrase.
        let fetch = || command.map_or_else(|| self.stored.get(&origin), |line| keys::from_command(line).map(Some));
        let key = tokio::task::block_in_place(fetch)?;
        Ok(key.inspect(|key| drop(fetched.insert(origin, key.clone()))))
    }

    /// The usual key goes to no other server.
    fn own_endpoint(&self, base_url: &str, profile: &ModelProfile) -> Result<Endpoint, Fault> {
        let key = profile.api_key.clone().map_or_else(|| self.key_for(base_url, None), |key| Ok(Some(key)))?;
        Ok(Endpoint { base_url: base_url.to_owned(), key })
    }

    /// Those with a key in the environment come first.
    fn providers(&self) -> impl Iterator<Item = (&'static Provider, String)> {
        let is_stored = |provider: &&Provider| {
            origin_of(provider.base_url).is_some_and(|origin| self.stored.places.contains_key(&origin))
        };
        let stored = PROVIDERS
            .iter()
            .filter(is_stored)
            .map(|provider| (provider, format!("a key for {} is stored", provider.name)));
        provider_keys().map(|(provider, _)| (provider, format!("{} is set", provider.key_variable))).chain(stored)
    }

    pub async fn connect(&self) -> Result<Connection, Fault> {
        let choice = self.choose().await?;
        let (models, profile) =
            (self.models(&choice)?, self.profile(self.settings.code.as_ref().unwrap_or(&choice.model)));
        let label = models.code.label();
        let note = choice
            .because
            .map(|because| format!("Chose {label}, because {because}. FORGE_MODEL and FORGE_BASE_URL choose another."));
        Ok(Connection { models, profile, note })
    }

    pub async fn name_of_the_main_model(&self) -> Result<String, Fault> {
        let choice = self.choose().await?;
        Ok(self.settings.code.clone().unwrap_or(choice.model))
    }

    /// Whether the user has set a model up for forge, as opposed to having a key lying around.
    pub fn names_a_model(&self) -> bool {
        self.settings.base_url.is_some() || (self.settings.name.is_some() && self.providers().next().is_some())
    }

    pub fn profile(&self, model: &str) -> ModelProfile {
        let named = self.settings.profiles.iter().find(|(name, _)| name.eq_ignore_ascii_case(model));
        named.map(|(_, profile)| profile).or(self.settings.profiles.get("*")).cloned().unwrap_or_default()
    }

    /// A client for `model`, on the server that its profile names, or else on `usual`.
    pub fn client(&self, model: &str, usual: &Endpoint) -> Result<Client, Fault> {
        let profile = self.profile(model);
        let elsewhere = profile.base_url.as_ref().filter(|base_url| **base_url != usual.base_url);
        let endpoint = match elsewhere {
            Some(base_url) => self.own_endpoint(base_url, &profile)?,
            None => Endpoint { key: profile.api_key.clone().or(usual.key.clone()), ..usual.clone() },
        };
        Ok(Client::new(&endpoint, model, profile)?)
    }

    fn models(&self, choice: &Choice) -> Result<Models, Fault> {
        let one = |name: &String| Ok(Arc::new(self.client(name, &choice.endpoint)?) as Arc<dyn Model>);
        let with_fallbacks = |role: &Option<String>| {
            let others = self.settings.fallback.iter().map(one).collect::<Result<Vec<_>, Fault>>()?;
            Ok::<_, Fault>(
                Arc::new(Fallback::new(one(role.as_ref().unwrap_or(&choice.model))?, others)) as Arc<dyn Model>
            )
        };
        let ModelSettings { code, plan, .. } = &self.settings;
        Ok(Models {
            code: with_fallbacks(code)?,
            plan: (plan != code).then(|| with_fallbacks(plan)).transpose()?,
            expert: self.settings.expert.as_ref().map(one).transpose()?,
            compact: self.settings.compact.as_ref().map(one).transpose()?,
            explore: self.settings.explore.as_ref().map(one).transpose()?,
            judge: self.settings.judge.as_ref().map(one).transpose()?,
            review: self.settings.review.iter().map(one).collect::<Result<_, _>>()?,
        })
    }

    pub async fn choose(&self) -> Result<Choice, Fault> {
        if let Some((model, profile)) = self.settings.name.clone().map(|name| (name.clone(), self.profile(&name)))
            && let Some(base_url) = profile.base_url.as_ref().filter(|_| self.settings.base_url.is_none())
        {
            return Ok(Choice { endpoint: self.own_endpoint(base_url, &profile)?, model, because: None });
        }
        let ModelSettings { name, base_url, api_key, key_command, .. } = self.settings.clone();
        if let Some(base_url) = base_url {
            if !base_url.starts_with("http://") && !base_url.starts_with("https://") {
                return Err(Fault::usage(
                    format!("the base URL `{base_url}` is not an HTTP address"),
                    "Give one such as http://localhost:8000/v1.",
                ));
            }
            let provider = provider_at(&base_url);
            let key = if api_key.is_some() { api_key } else { self.key_for(&base_url, key_command.as_deref())? };
            let endpoint = Endpoint { key, base_url };
            if let Some(model) = name.or_else(|| Some(provider?.default_model.into())) {
                return Ok(Choice { endpoint, model, because: None });
            }
            let model = endpoint.models().await?.remove(0);
            return Ok(Choice { endpoint, model, because: Some("it is the first model that the server lists".into()) });
        }
        let maker = self.providers().find(|(provider, _)| name.as_ref().is_some_and(|name| provider.serves(name)));
        if let Some((provider, because)) = maker.or_else(|| self.providers().next()) {
            let endpoint = Endpoint { base_url: provider.base_url.into(), key: self.key_for(provider.base_url, None)? };
            return Ok(Choice {
                endpoint,
                model: name.unwrap_or_else(|| provider.default_model.into()),
                because: Some(because),
            });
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
        let in_profiles = self.settings.profiles.values().filter_map(|profile| profile.api_key.as_ref());
        let fetched = self.fetched.lock().unwrap_or_else(PoisonError::into_inner);
        let known = self.settings.api_key.iter().chain(in_profiles).chain(fetched.values());
        known.cloned().chain(provider_keys().map(|(_, key)| key)).collect()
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

fn provider_keys() -> impl Iterator<Item = (&'static Provider, String)> {
    PROVIDERS.iter().filter_map(|provider| Some((provider, variable(provider.key_variable)?)))
}

fn no_model(wanted: Option<&str>) -> Fault {
    let local = wanted.map_or("no local server answers".into(), |name| format!("no local server offers `{name}`"));
    let keys: Vec<&str> = PROVIDERS.iter().map(|provider| provider.key_variable).collect();
    let remedy = format!(
        "Do one of these:\n  start vLLM, Ollama, llama.cpp or LM Studio on its usual port\n  \
         run `forge auth set PROVIDER`, or export one of {}\n  export FORGE_BASE_URL=https://HOST/v1 FORGE_MODEL=NAME FORGE_API_KEY=KEY",
        keys.join(", ")
    );
    Fault::usage(format!("no model is configured, and {local}"), remedy)
}
