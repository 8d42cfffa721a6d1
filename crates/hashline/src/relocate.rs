//! Edits that were written against an earlier version of a file.

use std::ops::Range;

use similar::{DiffOp, DiffTag, TextDiff};

use crate::splice::diff;
use crate::{Document, EditError, Op};

/// Renumbers `ops` from `then` to `now`, if each op's lines are unchanged and there is no doubt where they went.
pub fn relocate(then: &Document, now: &Document, ops: &[Op]) -> Result<Vec<Op>, EditError> {
    let (old, new) = (then.raw_lines(), now.raw_lines());
    let script = diff(&old, &new);
    let moved = ops.iter().map(|op| {
        if op.named.end > old.len() {
            return Err(EditError::PastTheEnd { op: op.label.clone(), lines: old.len() });
        }
        if op.named.is_empty() {
            return Ok(op.clone());
        }
        let start = find(&old, &new, op.lines()).map_err(|why| {
            let start = roughly_at(&script, op.named.start);
            EditError::Stale { op: op.label.clone(), why, near: start..start + op.named.len() }
        })?;
        let mut op = op.clone();
        op.named = start..start + op.named.len();
        Ok(op)
    });
    moved.collect()
}

/// Where `old[lines]` stands in `new`. Lines that occur more than once are told apart by their neighbours.
fn find(old: &[&[u8]], new: &[&[u8]], lines: Range<usize>) -> Result<usize, &'static str> {
    const MOST_CONTEXT: usize = 8;
    let places = |text: &[&[u8]], run: &[&[u8]]| -> Vec<usize> {
        text.windows(run.len()).enumerate().filter(|(_, window)| *window == run).map(|(at, _)| at).take(2).collect()
    };
    if places(new, &old[lines.clone()]).is_empty() {
        return Err("were changed too");
    }
    let contexts = (0..=MOST_CONTEXT).flat_map(|size| [(size, 0), (0, size), (size, size)]);
    let mut found = contexts.filter_map(|(above, below)| {
        let start = lines.start.saturating_sub(above);
        let run = &old[start..old.len().min(lines.end + below)];
        match (places(old, run).len(), places(new, run).as_slice()) {
            (1, [at]) => Some(at + lines.start - start),
            _ => None,
        }
    });
    let ambiguous = "could now be in more than one place";
    let first = found.next().ok_or(ambiguous)?;
    if found.all(|at| at == first) { Ok(first) } else { Err(ambiguous) }
}

fn roughly_at(script: &[DiffOp], line: usize) -> usize {
    let step = script.iter().map(DiffOp::as_tag_tuple).find(|(_, was, _)| was.contains(&line));
    step.map_or(line, |(tag, was, now)| if tag == DiffTag::Equal { now.start + line - was.start } else { now.start })
}

/// Whether `op`, though it names the hash of `now`, seems to count lines as they were in `then`.
///
/// `renumbered` says whether the model was shown the op's lines under their new numbers.
pub fn uses_earlier_numbers(then: &Document, now: &Document, op: &Op, renumbered: bool) -> bool {
    let (old, new) = (then.texts(), now.texts());
    let (Some(was), Some(is)) = (old.get(op.lines()), new.get(op.lines())) else { return false };
    if was == is {
        return false;
    }
    if op.removed().is_empty() || op.body.is_empty() {
        return !renumbered;
    }
    let body = op.body.join("\n");
    let likeness = |lines: &[std::borrow::Cow<str>]| {
        let words = |text: &str| -> Vec<String> {
            text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_owned).collect()
        };
        let (lines, body) = (words(&lines.join("\n")).join(" "), words(&body).join(" "));
        TextDiff::configure().timeout(std::time::Duration::from_millis(100)).diff_words(&lines, &body).ratio()
    };
    let still_there = new.windows(was.len()).any(|window| window == was);
    let lean = likeness(was) - likeness(is);
    // A body that resembles neither is no evidence, and then only lines that were shown can be trusted.
    const CLEAR: f32 = 0.2;
    still_there && lean > if renumbered { CLEAR } else { -CLEAR }
}
