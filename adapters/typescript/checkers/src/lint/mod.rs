//! The `lint` check.

mod annotations;
mod eslint;
mod excerpt;
mod warm;

pub use annotations::{annotating, findings_in};
pub use eslint::Linter;
pub use warm::Linters;
