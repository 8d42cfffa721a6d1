//! The loop in which a model edits and a gate judges. It takes commands, emits events and knows no stack.

mod briefing;
mod conversation;
mod drive;
mod engine;
mod event;
pub mod feedback;
mod judge;
mod ledger;
mod steer;
mod tools;

pub use engine::{Command, Engine, Setup};
pub use event::{Ending, Event, FileChange, Summary};
pub use judge::{Allowance, Allowances, Boot, GateSettings, Judge, Stack, needed_allowances};
pub use ledger::original_of;
