//! The checks that run tools: types, lint, tests and format, the strict floor over them, and automatic fixes.

mod exit;
mod fixes;
pub mod floor;
pub mod format;
mod lines;
mod lint;
mod opaque;
mod oxlint;
mod prepare;
mod preserving;
mod runners;
mod types;

pub use fixes::Fixer;
pub use lines::count_lines_as_editors_do;
pub use lint::{Linter, Linters, run_with_annotations};
pub use opaque::run_for_exit_code;
pub use oxlint::oxlint;
pub use prepare::{Preparer, preparations};
pub use preserving::run_preserving;
pub use runners::Runners;
pub use types::{Compilers, Extent, Opened, astro_check, ngc, svelte_check};
