//! Settings: their schema, their precedence, and what a repo may set.

mod allowance;
mod environment;
mod extensions;
mod home;
mod model;
mod options;
mod permit;
mod policy;
mod recipe;
mod settings;

pub use allowance::Allowance;
pub use environment::{KEY_VARIABLE, is_loopback, variable};
pub use extensions::{McpServer, Web};
pub use home::{Home, private_folder, write_durably, write_private};
pub use model::{CapField, EditTool, MOST_REVIEWERS, ModelProfile, ModelSettings, Price, merge};
pub use options::{
    CheckOptions, ModelOptions, RunFormat, RunOptions, SessionOptions, Switches, parse_options, parse_profile,
};
pub use permit::Permit;
pub use policy::{ActionKind, Mode, Pattern, Rule};
pub use recipe::Recipe;
pub use settings::{Boot, REPO_FILE, Settings, schema};

/// `first`, then those of `second` that it lacks.
fn union<T: PartialEq + Clone>(first: &[T], second: &[T]) -> Vec<T> {
    first.iter().chain(second.iter().filter(|item| !first.contains(item))).cloned().collect()
}
