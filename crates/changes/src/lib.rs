//! What a task has changed: the changes that are not yet green, undo, and the repo's lock.

mod diff;
mod effects;
mod ledger;
mod pruning;
mod state;
mod steps;
mod tracker;
mod undo;
mod undo_log;

pub use diff::FileChange;
pub use ledger::{Originals, original_of};
pub use pruning::{DAY, bytes_in, prune_once_a_day, shrink_store};
pub use state::{Lock, StateDir, open_store};
pub use steps::changes_of;
pub use tracker::{CommandEffects, CommandKind, Reverted, Tracker};
pub use undo::{Direction, Undone, undo};
pub use undo_log::Task;
