//! The grammar of line edits.

use std::ops::Range;

use crate::EditError;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Verb {
    Replace,
    Delete,
    InsertBefore,
    InsertAfter,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Op {
    verb: Verb,
    /// The lines that the op names, counted from 0. Empty for `insert after 0`.
    pub(crate) named: Range<usize>,
    pub(crate) body: Vec<String>,
    /// The op as it was written, for messages.
    pub(crate) label: String,
}

impl Op {
    /// The lines that the op names, counted from 0.
    pub fn lines(&self) -> Range<usize> {
        self.named.clone()
    }

    /// The lines that give way to the body. Empty for an insertion.
    pub(crate) fn removed(&self) -> Range<usize> {
        match self.verb {
            Verb::Replace | Verb::Delete => self.lines(),
            Verb::InsertBefore => self.named.start..self.named.start,
            Verb::InsertAfter => self.named.end..self.named.end,
        }
    }
}

pub fn parse_ops(text: &str) -> Result<Vec<Op>, EditError> {
    let mut ops: Vec<Op> = Vec::new();
    // A blank line between two body lines is an empty line whose `+` was left out.
    let mut blanks = 0;
    for (index, line) in text.lines().enumerate() {
        let not_an_op = || EditError::NotAnOp { line: index + 1, text: line.chars().take(80).collect() };
        if let Some(body) = line.strip_prefix('+') {
            let op = ops.last_mut().ok_or_else(not_an_op)?;
            if !op.body.is_empty() {
                op.body.extend(std::iter::repeat_n(String::new(), blanks));
            }
            op.body.push(body.to_owned());
            blanks = 0;
        } else if line.trim().is_empty() {
            blanks += 1;
        } else if !(ops.is_empty() && line.starts_with('¶')) {
            ops.push(parse_head(line.trim()).ok_or_else(not_an_op)??);
        }
    }
    for op in &ops {
        match (op.verb, op.body.is_empty()) {
            (Verb::Delete, false) => return Err(EditError::UnwantedBody(op.label.clone())),
            (Verb::Delete, true) | (_, false) => {}
            (_, true) => return Err(EditError::MissingBody(op.label.clone())),
        }
    }
    if ops.is_empty() { Err(EditError::NoOps) } else { Ok(ops) }
}

fn parse_head(line: &str) -> Option<Result<Op, EditError>> {
    let label = line.trim_end_matches(':').trim_end().to_owned();
    let lower = label.to_lowercase();
    let words: Vec<&str> = lower.split_whitespace().collect();
    let (verb, range) = match words.as_slice() {
        ["replace", range @ ..] => (Verb::Replace, range.concat()),
        ["delete", range @ ..] => (Verb::Delete, range.concat()),
        ["insert", "before", line] => (Verb::InsertBefore, (*line).to_owned()),
        ["insert", "after", line] => (Verb::InsertAfter, (*line).to_owned()),
        _ => return None,
    };
    let (first, last) = match range.split_once("..").or_else(|| range.split_once('-')) {
        Some(_) if matches!(verb, Verb::InsertBefore | Verb::InsertAfter) => return None,
        Some(ends) => ends,
        None => (range.as_str(), range.as_str()),
    };
    let (first, last): (usize, usize) = (first.parse().ok()?, last.parse().ok()?);
    if first > last || (first == 0 && verb != Verb::InsertAfter) {
        return Some(Err(EditError::BadRange(label)));
    }
    Some(Ok(Op { verb, named: first.saturating_sub(1)..last, body: Vec::new(), label }))
}
