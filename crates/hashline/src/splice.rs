//! Putting new lines in place of old ones.

use std::borrow::Cow;
use std::ops::Range;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffOp, DiffTag};

use crate::prefixes::strip_if_pasted;
use crate::{Document, EditError, Op};

/// New text for a run of lines.
pub(crate) struct Splice<'a> {
    pub removed: Range<usize>,
    pub body: Vec<&'a str>,
}

/// Applies all of `ops`, whose numbers refer to `document`, or none of them.
pub fn apply(document: &Document, ops: &[Op]) -> Result<Vec<u8>, EditError> {
    // An empty file has no line 1, but inserting at it is clear enough.
    let fits = |op: &Op| op.removed().end <= document.len() || (op.removed().is_empty() && op.named.end == 1);
    if let Some(op) = ops.iter().find(|op| !fits(op)) {
        return Err(EditError::PastTheEnd { op: op.label.clone(), lines: document.len() });
    }
    let mut ordered: Vec<&Op> = ops.iter().collect();
    ordered.sort_by_key(|op| (op.removed().start, op.removed().end, op.named.start));
    if let Some(pair) = ordered.windows(2).find(|pair| pair[0].removed().end > pair[1].removed().start) {
        return Err(EditError::Overlap(pair[0].label.clone(), pair[1].label.clone()));
    }
    let splices = ordered.iter().map(|op| {
        let removed = op.removed().start.min(document.len())..op.removed().end.min(document.len());
        let body = strip_if_pasted(op.body.iter().map(String::as_str).collect(), document, removed.start);
        Splice { removed, body }
    });
    splice(document, splices)
}

/// `splices` must be in order and apart. A body line that repeats an old line keeps that line's bytes.
pub(crate) fn splice<'a>(
    document: &Document,
    splices: impl IntoIterator<Item = Splice<'a>>,
) -> Result<Vec<u8>, EditError> {
    let kept = |range: Range<usize>| document.lines[range].iter().map(|line| (line.bytes, line.end));
    let mut lines: Vec<(&[u8], &[u8])> = Vec::with_capacity(document.len());
    let mut next = 0;
    for Splice { removed, body } in splices {
        lines.extend(kept(next..removed.start));
        let old: Vec<Cow<str>> = document.lines[removed.clone()].iter().map(|line| line.text()).collect();
        let old: Vec<&str> = old.iter().map(AsRef::as_ref).collect();
        for (tag, was, now) in diff(&old, &body).iter().map(DiffOp::as_tag_tuple) {
            let was = removed.start + was.start..removed.start + was.end;
            if tag == DiffTag::Equal {
                lines.extend(kept(was));
                continue;
            }
            let damaged = was.clone().find(|&index| str::from_utf8(document.lines[index].bytes).is_err());
            if let Some(index) = damaged.filter(|_| body[now.clone()].iter().any(|line| line.contains('\u{fffd}'))) {
                return Err(EditError::Lossy(index + 1));
            }
            let end = document.line_end_near(was.start);
            lines.extend(body[now].iter().map(|line| (line.as_bytes(), end)));
        }
        next = removed.end;
    }
    lines.extend(kept(next..document.len()));

    let open_ended = document.lines.last().is_some_and(|line| line.end.is_empty());
    let mut bytes = document.bom.to_vec();
    for (index, &(text, end)) in lines.iter().enumerate() {
        bytes.extend(text);
        let last = index + 1 == lines.len();
        if !(last && open_ended && !text.is_empty()) {
            bytes.extend(if end.is_empty() { document.line_end_near(document.len()) } else { end });
        }
    }
    Ok(bytes)
}

/// A line diff that settles for a coarse answer before it takes long.
pub(crate) fn diff<T: Eq + Ord + std::hash::Hash>(old: &[T], new: &[T]) -> Vec<DiffOp> {
    let deadline = Instant::now() + Duration::from_millis(500);
    similar::capture_diff_slices_deadline(Algorithm::Myers, old, new, Some(deadline))
}
