//! The tools' names and arguments, and reading a model's call to one.

mod call;
mod catalogue;
mod repair;

pub use call::{Call, unknown_tool};
pub use catalogue::{Offered, TOOLS, Tool, read_only_specs};
pub use repair::{argument_called, repair, tool_called, unwrapped};
