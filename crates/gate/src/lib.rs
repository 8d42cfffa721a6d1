//! The gate: finds the base, runs the checks in the order that finds red first, and gives the verdict.
//! It knows no model and no agent.

mod allowances;
mod base;
mod conflicts;
pub mod feedback;
mod gate;
mod history;
mod project;
mod repo;
mod runner;
mod scratch;
mod settings;
mod verdict;
mod warm;

pub use allowances::{Allowances, needed_allowances};
pub use base::{BaseCommit, find_base};
pub use gate::{Author, Base, Baseline, FixTarget, Gate, GateRequest, GateResult};
pub use project::{Project, SandboxStatus};
pub use repo::{Adapters, Context, Isolation, ProjectOptions, Repo};
pub use warm::{WarmGate, WatchEvent};
