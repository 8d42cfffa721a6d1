//! The checks that run tools: types, lint, tests and format, the strict floor over them, and automatic fixes.

mod exit;
mod fixes;
pub mod floor;
pub mod format;
mod lint;
mod opaque;
mod oxlint;
mod prepare;
mod runners;
mod types;

pub use fixes::Fixer;
pub use lint::{Linter, Linters, run_with_annotations};
pub use opaque::run_for_exit_code;
pub use oxlint::oxlint;
pub use prepare::{Preparer, preparations};
pub use runners::Runners;
pub use types::{Compilers, Extent, Opened, astro_check, svelte_check};
