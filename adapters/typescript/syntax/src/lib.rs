//! What one file says: its kind by its name, and its syntax tree by oxc. No I/O.

mod components;
pub mod declarations;
mod errors;
pub mod files;
#[doc(hidden)]
pub mod fixtures;
mod imports;
mod json;
mod lines;
mod parser;
mod scopes;
mod specifier;
mod splice;
mod strip;
mod words;

pub use errors::errors;
pub use imports::is_named;
pub use json::parse_json;
pub use lines::{Lines, position};
pub use parser::{LARGEST_SOURCE, is_past_the_limits, may_export};
pub use scopes::{Link, Scopes};
pub use specifier::Ending;
pub use splice::{Splice, range, spliced};
pub use strip::strip_types;
pub use words::{has_word, words};
