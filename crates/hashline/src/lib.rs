//! Line edits and text replacement, as pure functions over bytes.
//!
//! A model sees a file as numbered lines of text. These functions turn what it asks for into new bytes,
//! leaving everything it did not target as it was: line ends, a byte order mark, bytes that are not UTF-8.

mod document;
mod error;
mod ops;
mod prefixes;
mod relocate;
mod replace;
mod splice;
mod view;

pub use document::{Document, Tag};
pub use error::EditError;
pub use ops::{Op, parse_ops};
pub use relocate::{relocate, uses_earlier_numbers};
pub use replace::{replace_once, rewrite};
pub use splice::apply;
pub use view::{changed_lines, header, numbered, with_context};
