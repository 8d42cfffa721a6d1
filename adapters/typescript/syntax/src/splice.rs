//! Replacing ranges of a text.

use std::ops::Range;

use oxc::span::Span;

pub type Splice = (Range<usize>, String);

pub fn range(span: Span) -> Range<usize> {
    span.start as usize..span.end as usize
}

/// Of splices that overlap, the first counts.
pub fn spliced(text: &str, mut splices: Vec<Splice>) -> String {
    splices.sort_by_key(|(range, _)| (range.start, range.end));
    let (mut result, mut done) = (String::new(), 0);
    for (range, with) in splices {
        if range.start >= done {
            result.extend([&text[done..range.start], &with]);
            done = range.end;
        }
    }
    result + &text[done..]
}
