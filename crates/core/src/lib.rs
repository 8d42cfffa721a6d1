//! The loop in which a model edits and a gate judges. It takes commands, emits events and knows no stack.

mod asking;
mod briefing;
mod budget;
mod checkpoint;
mod conversation;
mod drive;
mod engine;
mod event;
pub mod feedback;
mod guards;
mod journal;
mod judge;
mod ledger;
mod steer;
mod step;
mod tools;

pub use budget::Budget;
pub use engine::{Command, Engine, Models, Setup};
pub use event::{Ending, Event, FileChange, Summary};
pub use guards::Guard;
pub use judge::{Allowance, Allowances, Boot, GateSettings, Judge, Stack, needed_allowances};
pub use ledger::original_of;
