//! The loop in which a model edits and a gate judges. It takes commands, emits events and knows no stack.

mod asking;
mod briefing;
mod budget;
mod checkpoint;
mod conversation;
mod drive;
mod engine;
mod event;
mod events;
mod extras;
pub mod feedback;
mod guards;
mod journal;
mod judge;
mod learning;
mod ledger;
mod plan;
mod planner;
mod policy;
mod review;
mod session;
mod sight;
mod stack;
mod steer;
mod step;
mod tools;
mod work;

pub use budget::Budget;
pub use engine::{Answer, Assignment, Command, Engine, Setup};
pub use event::{Ending, Event, FileChange, Question, Summary, Topic};
pub use extras::{Extras, Hook, OutsideTool, Skill, memory};
pub use guards::Guard;
pub use judge::{Allowances, GateSettings, Judge, needed_allowances};
pub use ledger::original_of;
pub use plan::{Plan, PlanStep};
pub use policy::Policy;

pub use session::{Direction, Listed, Session, State, Trace, Undone, changes_of, undo};
pub use sight::{Lookout, MAP_BUDGET, Reader, Readings, Seen};
pub use stack::Stack;
pub use tools::{Adoption, reading_specs};
