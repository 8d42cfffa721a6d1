//! The settings that are given as flags.

use std::path::PathBuf;

use clap::{Args, Parser};
use forge_seam::{Fault, Profile};
use serde::{Deserialize, Serialize};

use crate::{Allowance, EditTool, Mode, Permit, Rule, union};

const HEADING: &str = "Switches for debugging";

#[derive(Args, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct CheckOptions {
    /// Accept test-edits, suppressions, config, rules or proof (each everywhere or in GLOB), existing-failures or no-change; may be repeated
    #[arg(long, value_name = "KIND[:GLOB]")]
    pub allow: Vec<Allowance>,
    /// A command that must succeed too; may be repeated
    #[arg(long = "gate", value_name = "CMD")]
    pub commands: Vec<String>,
    /// Add the rules of strict, security or opinionated; may be repeated
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = parse_profile)]
    pub profile: Vec<forge_seam::Profile>,
    /// Also check that new tests fail without the change, and that the tests notice small faults put into the changed lines
    #[arg(long)]
    pub prove: bool,
}

// A session stores these, so that it is resumed with the same.
#[derive(Args, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SessionOptions {
    /// Let only the files that match change; may be repeated
    #[arg(long, value_name = "GLOB")]
    pub files: Vec<String>,
    #[command(flatten)]
    #[serde(flatten)]
    pub checks: CheckOptions,
    /// Plan first, and change nothing until the plan is approved
    #[arg(long)]
    pub plan: bool,
    /// When to ask you: plan, ask (always), default (for installs) or bypass (never)
    #[arg(long, value_name = "MODE")]
    pub mode: Option<Mode>,
    /// Do not ask about this, such as `install` or `shell(git status)`; may be repeated
    #[arg(long, value_name = "RULE")]
    pub permit: Vec<Rule>,
    /// Open the sandbox for `network`, `read:PATH` or `write:PATH`; may be repeated
    #[arg(long, value_name = "WHAT")]
    pub sandbox_allow: Vec<Permit>,
    /// Run commands and checks with all your rights
    #[arg(long)]
    pub no_sandbox: bool,
    /// Offer only this edit tool, `edit` or `replace`
    #[arg(long, value_name = "TOOL", value_parser = |name: &str| serde_json::from_value::<EditTool>(name.into()))]
    pub edit_tool: Option<EditTool>,
    #[command(flatten)]
    #[serde(flatten)]
    pub off: Switches,
    /// A person is at the terminal.
    #[arg(skip)]
    pub attended: bool,
}

impl SessionOptions {
    /// These, on top of what a session has stored.
    pub fn over(self, stored: &serde_json::Value) -> Self {
        let stored = Self::deserialize(stored).unwrap_or_default();
        Self {
            files: if self.files.is_empty() { stored.files } else { self.files },
            checks: CheckOptions {
                allow: [stored.checks.allow, self.checks.allow].concat(),
                commands: union(&stored.checks.commands, &self.checks.commands),
                prove: self.checks.prove || stored.checks.prove,
                profile: union(&stored.checks.profile, &self.checks.profile),
            },
            plan: self.plan || (stored.plan && self.mode.is_none()),
            mode: self.mode.or(stored.mode),
            permit: [stored.permit, self.permit].concat(),
            sandbox_allow: [stored.sandbox_allow, self.sandbox_allow].concat(),
            no_sandbox: self.no_sandbox || stored.no_sandbox,
            edit_tool: self.edit_tool.or(stored.edit_tool),
            off: self.off.and(stored.off),
            attended: self.attended,
        }
    }
}

#[derive(Args, Clone, Copy, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Switches {
    /// Give the model no repo map
    #[arg(long, help_heading = HEADING)]
    pub no_map: bool,
    /// Use no stream guards
    #[arg(long, help_heading = HEADING)]
    pub no_guards: bool,
    /// Give a stalled model no help
    #[arg(long, help_heading = HEADING)]
    pub no_steering: bool,
    /// Fix nothing without the model
    #[arg(long, help_heading = HEADING)]
    pub no_autofix: bool,
    /// Offer no explorers
    #[arg(long, help_heading = HEADING)]
    pub no_explore: bool,
    /// Ask no reviewers and no judge
    #[arg(long, help_heading = HEADING)]
    pub no_review: bool,
    /// Start no MCP server
    #[arg(long, help_heading = HEADING)]
    pub no_mcp: bool,
    /// Offer no skills
    #[arg(long, help_heading = HEADING)]
    pub no_skills: bool,
    /// Run no hooks
    #[arg(long, help_heading = HEADING)]
    pub no_hooks: bool,
    /// Recall nothing from .forge/memory.md
    #[arg(long, help_heading = HEADING)]
    pub no_memory: bool,
    /// Offer no tools for the web
    #[arg(long, help_heading = HEADING)]
    pub no_web: bool,
    /// Take only a recipe's task, and none of its options
    #[arg(long, help_heading = HEADING)]
    pub no_recipes: bool,
}

impl Switches {
    /// Off is what either has switched off.
    pub fn and(self, other: Self) -> Self {
        let (mut all, other) = (serde_json::json!(self), serde_json::json!(other));
        all.as_object_mut()
            .into_iter()
            .flatten()
            .for_each(|(name, is_off)| *is_off = (*is_off == true || other[name] == true).into());
        Self::deserialize(all).unwrap_or(self)
    }
}

#[derive(clap::Args, Clone, Default)]
pub struct ModelOptions {
    /// The model's name [env: FORGE_MODEL]
    #[arg(long, value_name = "NAME")]
    pub model: Option<String>,
    /// An OpenAI-compatible API, such as http://localhost:8000/v1 [env: FORGE_BASE_URL]
    #[arg(long, value_name = "URL")]
    pub base_url: Option<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum RunFormat {
    /// A summary
    #[default]
    Text,
    /// The summary as one JSON object
    Json,
    /// Every event as a line of JSON
    Jsonl,
}

#[derive(clap::Args, Default)]
pub struct RunOptions {
    #[command(flatten)]
    pub session: SessionOptions,
    /// Approve the plan
    #[arg(short, long)]
    pub yes: bool,
    #[command(flatten)]
    pub model: ModelOptions,
    /// Stop as red after this many replies
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    pub max_turns: Option<u64>,
    /// Stop as red once this many tokens have gone in and out
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    pub max_tokens: Option<u64>,
    /// Stop as red once this much is spent; needs a price in the model's profile
    #[arg(long, value_name = "DOLLARS", value_parser = dollars)]
    pub max_cost: Option<f64>,
    /// Stop as red after this long
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub max_seconds: Option<u32>,
    /// Save the model's replies to FILE
    #[arg(long, value_name = "FILE")]
    pub record: Option<PathBuf>,
    /// Take the model's replies from a recording
    #[arg(long, value_name = "FILE", conflicts_with = "record")]
    pub replay: Option<PathBuf>,
    /// What goes to standard output
    #[arg(long, value_enum, default_value_t)]
    pub format: RunFormat,
}

impl RunOptions {
    /// Whether none of the options is given that only a run has.
    pub fn suits_a_conversation(&self) -> bool {
        let Self { session: _, model: _, yes, max_turns, max_tokens, max_cost, max_seconds, record, replay, format } =
            self;
        let has_budget = max_turns.is_some() || max_tokens.is_some() || max_cost.is_some() || max_seconds.is_some();
        !yes && !has_budget && record.is_none() && replay.is_none() && *format == RunFormat::Text
    }
}

fn dollars(text: &str) -> Result<f64, &'static str> {
    text.trim_start_matches('$').parse().ok().filter(|amount| *amount > 0.0).ok_or("give an amount such as 0.50")
}

pub fn parse_profile(text: &str) -> Result<Profile, String> {
    text.parse().map_err(|_| {
        format!("the profiles are {}", Vec::from_iter(Profile::ALL.iter().map(Profile::to_string)).join(", "))
    })
}

/// Options that were not on forge's own command line.
pub fn parse_options<T: Parser>(words: impl IntoIterator<Item = String>, whose: &str) -> Result<T, Fault> {
    T::try_parse_from(words).map_err(|error| {
        let text = error.to_string();
        let cause = text.lines().next().unwrap_or_default().trim_start_matches("error: ");
        Fault::usage(format!("the options of {whose}: {cause}"), "`forge run --help` lists them.")
    })
}
