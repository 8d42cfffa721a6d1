//! Two trees of TypeScript side by side: what moved, what was renamed, and which code still does the same.

mod change;
mod moves;
mod normalize;
mod side;
pub mod suite;

pub use change::Change;
pub use moves::{FileChange, has_moved};
pub use normalize::{Normalized, Normalizer, Subject};
pub use side::Side;
