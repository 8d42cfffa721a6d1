//! The strict floor: what forge asks of new code, whatever the project's own settings are.

mod linters;

mod translate;
mod types;

pub use linters::lint;

pub use types::{strict_types, unchecked_members};
