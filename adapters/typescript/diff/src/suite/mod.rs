//! The tests that a file declares, and how well one assertion stands in for another.

mod assertion;
mod guards;
mod read;
mod weakness;

pub use assertion::{Assertion, Fit, new_harm};
pub use read::{Mock, Test, sure_to_run, tests_in};
