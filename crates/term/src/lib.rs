//! An interface that lives at the bottom of a terminal's ordinary scrollback.

mod editor;
mod fuzzy;
mod markdown;
mod menu;
mod screen;
mod spinner;
pub mod stderr;
pub mod style;
mod wrap;

pub use editor::Editor;
pub use fuzzy::best_matches;
pub use markdown::Markdown;
pub use menu::{Menu, MenuCommand};
pub use screen::{Frame, Screen};
pub use spinner::Spinner;
pub use wrap::wrap;
