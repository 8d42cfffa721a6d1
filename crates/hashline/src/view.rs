//! A file as a model is shown it.

use std::fmt::Write;
use std::ops::Range;

use similar::DiffTag;

use crate::splice::diff;
use crate::{Document, Tag};

/// Longer lines are data or minified code, and would flood the context.
const LONGEST_LINE: usize = 2000;

pub fn header(path: &str, tag: &Tag) -> String {
    format!("¶{path}#{tag}")
}

/// `N:text` for each of `lines`, counted from 0, until `budget` bytes are spent. Also gives the lines shown.
pub fn numbered(document: &Document, lines: Range<usize>, budget: usize) -> (String, Range<usize>) {
    let start = lines.start.min(document.len());
    let mut view = String::new();
    let mut end = start;
    while end < lines.end.min(document.len()) && view.len() < budget {
        let text = document.lines[end].text();
        let cut = text.floor_char_boundary(LONGEST_LINE);
        end += 1;
        let _ = write!(view, "{end}:{}", &text[..cut]);
        if cut < text.len() {
            let _ = write!(view, " [line cut: {} more bytes]", text.len() - cut);
        }
        view.push('\n');
    }
    (view, start..end)
}

/// The runs of lines in `after` that differ from `before`. A deletion gives an empty run.
pub fn changed_lines(before: &Document, after: &Document) -> Vec<Range<usize>> {
    let script = diff(&before.raw_lines(), &after.raw_lines());
    script.iter().filter(|step| step.tag() != DiffTag::Equal).map(|step| step.new_range()).collect()
}

/// Widens runs, given in order, by `context` lines, and joins those that then touch.
pub fn with_context(runs: impl IntoIterator<Item = Range<usize>>, context: usize) -> Vec<Range<usize>> {
    let mut joined: Vec<Range<usize>> = Vec::new();
    for run in runs {
        let wide = run.start.saturating_sub(context)..run.end.saturating_add(context);
        match joined.last_mut() {
            Some(last) if last.end >= wide.start => last.end = last.end.max(wide.end),
            _ => joined.push(wide),
        }
    }
    joined
}
