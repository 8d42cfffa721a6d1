//! Why an edit was refused, worded for the model that asked for it.

use std::ops::Range;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum EditError {
    #[error("`ops` holds no op. Example:\nreplace 7:\n+  return total;")]
    NoOps,
    #[error(
        "line {line} of `ops` is neither an op nor a body line: `{text}`. The ops are `replace A..B:`, \
         `delete A..B`, `insert before N:` and `insert after N:`, and every body line starts with `+`"
    )]
    NotAnOp { line: usize, text: String },
    #[error("`{0}` has no body. Start each new line with `+`, or use `delete` to remove lines")]
    MissingBody(String),
    #[error("`{0}` takes no body. Use `replace` to put new lines in place of old ones")]
    UnwantedBody(String),
    #[error("`{0}` is not a valid range: lines are counted from 1, and the first may not exceed the last")]
    BadRange(String),
    #[error("`{op}` lies past the end of the file, which has {lines} lines")]
    PastTheEnd { op: String, lines: usize },
    #[error("`{0}` and `{1}` overlap. Merge them into one op")]
    Overlap(String, String),
    #[error("the file has changed since that hash, and the lines of `{op}` {why}")]
    Stale { op: String, why: &'static str, near: Range<usize> },
    #[error("`old` is empty. Give the text to replace, or use `write` for a new file")]
    EmptyOld,
    #[error("`old` matches nothing. It must be the file's exact text, without line numbers")]
    NoMatch { closest: Option<Range<usize>> },
    #[error("`old` matches {count} places (lines {lines}); add context until it matches one")]
    ManyMatches { count: usize, lines: String },
    #[error(
        "line {0} holds bytes that are not UTF-8, shown as \u{fffd}, and writing that sign would destroy them. \
         Use `replace` on the text beside it"
    )]
    Lossy(usize),
}

impl EditError {
    /// The current lines, counted from 0, that would help to get the edit right.
    pub fn lines_to_show(&self) -> Option<Range<usize>> {
        match self {
            Self::Stale { near, .. } => Some(near.clone()),
            Self::NoMatch { closest } => closest.clone(),
            _ => None,
        }
    }
}
