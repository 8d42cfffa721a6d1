//! The `lint` check.

mod annotations;
mod eslint;
mod excerpt;
mod stylish;
mod warm;

pub use annotations::{findings_in, run_with_annotations};
pub use eslint::Linter;
pub use stylish::stylish_errors;
pub use warm::Linters;
