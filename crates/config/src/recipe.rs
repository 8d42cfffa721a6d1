//! Recipes: a task and the options to run it with, under a name.

use std::collections::BTreeMap;

use forge_seam::Fault;
use serde::Deserialize;

/// What a repo's recipe may set. None of it loosens anything.
const HARMLESS: [&str; 11] = [
    "files",
    "gate",
    "profile",
    "prove",
    "plan",
    "model",
    "race",
    "max-turns",
    "max-tokens",
    "max-cost",
    "max-seconds",
];
const SLOT: &str = "{input}";

#[derive(Clone, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Recipe {
    /// What to do. `{input}` stands for the text after the name.
    pub task: String,
    /// Options of `forge run`.
    #[serde(default)]
    pub options: Vec<String>,
}

impl Recipe {
    pub fn named<'a>(recipes: &'a BTreeMap<String, Self>, name: &str) -> Result<&'a Self, Fault> {
        recipes.iter().find(|(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, recipe)| recipe).ok_or_else(|| {
            let known = recipes.keys().map(String::as_str).collect::<Vec<_>>().join(", ");
            let remedy = if known.is_empty() {
                "Add one under [recipes] in forge.toml.".into()
            } else {
                format!("There are: {known}.")
            };
            Fault::usage(format!("there is no recipe `{name}`"), remedy)
        })
    }

    /// The first option that only the user may give.
    pub fn loosening(&self) -> Option<&str> {
        let flags = self.options.iter().filter(|word| word.starts_with('-')).filter_map(|word| word.split('=').next());
        { flags }.find(|flag| !flag.strip_prefix("--").is_some_and(|name| HARMLESS.contains(&name)))
    }

    pub fn task_with(&self, input: &str) -> Result<String, Fault> {
        match (self.task.contains(SLOT), input.trim()) {
            (true, "") => {
                Err(Fault::usage(format!("the recipe's task has {SLOT}"), "Give its text after the recipe's name."))
            }
            (true, input) => Ok(self.task.replace(SLOT, input)),
            (false, input) => Ok(format!("{}\n\n{input}", self.task.trim_end())),
        }
    }
}
