//! The strict floor: what forge asks of new code, whatever the project's own settings are.

mod linters;
mod toolchain;
mod translate;
mod types;

pub use linters::{lint, oxlint};
pub use toolchain::installed_tools;
pub use types::{nearest_config, strict_types};
