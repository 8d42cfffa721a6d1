//! The arguments of `forge run`, which a recipe can hold too.

use forge_config::{Recipe, RunOptions};
use forge_seam::Fault;

#[derive(clap::Args)]
pub struct RunArgs {
    /// What to do, in plain words; `-` reads it from standard input
    #[arg(required_unless_present = "recipe")]
    pub task: Option<String>,
    /// Take the task and options from this recipe in the settings; TASK is then its input
    #[arg(long, value_name = "NAME")]
    pub recipe: Option<String>,
    /// Make N attempts side by side in copies of the repo, and keep the first that is green
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(2..=16), conflicts_with_all = ["continue", "record", "replay"])]
    pub race: Option<u8>,
    /// Add the task to the latest session
    #[arg(short, long)]
    pub r#continue: bool,
    #[command(flatten)]
    pub work: RunOptions,
}

/// A later option outranks an earlier one.
#[derive(clap::Parser)]
#[command(name = "the recipe", no_binary_name = true, args_override_self = true)]
struct Line {
    #[command(flatten)]
    run: RunArgs,
}

/// The options of `recipe`, and then those of the user's own command line.
pub fn with_recipe(recipe: &Recipe, own: impl IntoIterator<Item = String>) -> Result<RunArgs, Fault> {
    Ok(forge_config::parse_options::<Line>(recipe.options.iter().cloned().chain(own), "the recipe")?.run)
}

/// The command line less the command's own name, and less `-C`, which may stand anywhere.
pub fn words_of_the_command() -> Vec<String> {
    let mut words = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
    let mut kept = Vec::new();
    while let Some(word) = words.next() {
        match word.as_str() {
            "--" => kept.extend(std::iter::once(word).chain(&mut words)),
            "-C" | "--dir" => drop(words.next()),
            _ if word.starts_with("-C") || word.starts_with("--dir=") => {}
            _ => kept.push(word),
        }
    }
    kept.split_off(1)
}
