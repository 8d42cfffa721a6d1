//! A variant: a name, and the options and settings that its trials run with.

use clap::Parser;
use forge_config::{ModelOptions, RunOptions, parse_options};
use forge_seam::shell::{self, Word};
use forge_seam::{Digest, Fault};
use serde::{Deserialize, Serialize};

use super::results::VariantEntry;
use crate::app::{App, model_chooser};

/// A model that never stops must not hold up the rest.
const LIMITS: [&str; 4] = ["--max-turns", "50", "--max-seconds", "1800"];

#[derive(Clone, Serialize, Deserialize)]
pub struct Variant {
    name: String,
    options: Vec<String>,
    /// Where the model is. It may differ between shards.
    model: Vec<String>,
}

#[derive(Parser)]
#[command(no_binary_name = true, args_override_self = true)]
pub struct Options {
    #[command(flatten)]
    pub work: RunOptions,
    #[arg(long)]
    pub set: Vec<String>,
}

impl std::str::FromStr for Variant {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (name, options) = text.split_once(':').unwrap_or((text, ""));
        let (name, is_plain) = (name.trim(), |c: char| c.is_alphanumeric() || "._-".contains(c));
        if !(1..=60).contains(&name.len()) || !name.chars().all(is_plain) {
            return Err("start with a short name of letters, digits and dashes, as in 'no-map: --no-map'");
        }
        Ok(Self {
            name: name.into(),
            options: shlex::split(options).ok_or("a quote is not closed")?,
            model: Vec::new(),
        })
    }
}

impl Variant {
    /// Each with what all have in common before its own options.
    pub fn completed(mut all: Vec<Self>, common: &[String], model: &ModelOptions) -> Result<Vec<Self>, Fault> {
        all.extend(all.is_empty().then(|| Self { name: "default".into(), options: Vec::new(), model: Vec::new() }));
        if let Some(twin) = all.iter().find(|one| all.iter().filter(|other| other.name == one.name).count() > 1) {
            return Err(Fault::usage(format!("two variants are named `{}`", twin.name), "Rename one."));
        }
        let flags = [("model", &model.model), ("base-url", &model.base_url)];
        for variant in &mut all {
            variant.options.splice(..0, common.iter().cloned());
            variant.model =
                flags.iter().filter_map(|(flag, value)| Some(format!("--{flag}={}", value.as_ref()?))).collect();
        }
        Ok(all)
    }

    pub fn options(&self) -> Result<Options, Fault> {
        let whose = format!("the variant `{}`", self.name);
        let words = LIMITS.map(String::from).into_iter().chain(self.model.clone()).chain(self.options.clone());
        let remedy = "A variant takes --set KEY=VALUE, and the options of `forge resume --help`.";
        let options: Options = parse_options(words, &whose).map_err(|failure| Fault::usage(failure.cause, remedy))?;
        // The environment outranks a setting, so two variants could be one model unawares.
        let mut keys = options.set.iter().filter_map(|line| Some(line.split_once('=')?.0.trim()));
        if let Some(key) = keys.find(|key| ["model.name", "model.code", "model.base_url"].contains(key)) {
            return Err(Fault::usage(format!("{whose} sets `{key}`"), "Give it --model or --base-url instead."));
        }
        if options.work.record.is_some() {
            return Err(Fault::usage(format!("{whose} has --record"), "Leave it out. Each trial gets a transcript."));
        }
        if options.set.iter().any(|line| line.contains("api_key") || line.contains("headers")) {
            return Err(Fault::usage(format!("{whose} would put a key into the report"), "Set it in config.toml."));
        }
        Ok(options)
    }

    /// Fails here, and not in every trial, if the options are faulty or there is no model.
    pub async fn entry(&self, app: &App) -> Result<VariantEntry, Fault> {
        let Options { work, set } = self.options()?;
        let nowhere = forge_host::scratch_folder().map_err(|error| Fault::no_room("make a folder", error))?;
        let model = match &work.replay {
            Some(_) => "a recording".into(),
            None => {
                model_chooser(&app.context.repo_at(nowhere.path(), &set)?, &work.model)?
                    .name_of_the_main_model()
                    .await?
            }
        };
        let options = shell::join(&self.options.iter().cloned().map(Word::literal).collect::<Vec<_>>());
        let inputs = serde_json::json!([self.name, options, model, env!("CARGO_PKG_VERSION")]);
        let id = format!("{:.16}", Digest::of(inputs.to_string().as_bytes()).to_string());
        Ok(VariantEntry { name: self.name.clone(), options, model, is_replayed: work.replay.is_some(), id })
    }
}
