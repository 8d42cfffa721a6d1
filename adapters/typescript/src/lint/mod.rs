//! The `lint` check.

mod annotations;
mod eslint;

pub use annotations::{annotating, findings_in};
pub use eslint::{Linter, eslint};
