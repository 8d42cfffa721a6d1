//! A fake stack and a fake model, on which the gate and the loop are tested without starting a tool.

mod adapter;
mod checks;
mod model;
mod repo;

pub use model::{FakeModel, Turn, call, fails, hangs, later, says, writes};
pub use repo::FakeRepo;
