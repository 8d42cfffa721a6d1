//! Edits that name text instead of line numbers.

use std::ops::Range;

use bstr::ByteSlice;

use crate::prefixes::{split, strip_if_pasted};
use crate::splice::{Splice, splice};
use crate::{Document, EditError};

/// Replaces the one occurrence of `old`. Line ends in `old` and `new` stand for the file's own.
pub fn replace_once(document: &Document, old: &str, new: &str) -> Result<Vec<u8>, EditError> {
    let (old, new) = (old.replace("\r\n", "\n"), new.replace("\r\n", "\n"));
    if old.is_empty() {
        return Err(EditError::EmptyOld);
    }
    // The file with plain line ends, and where each line starts in it.
    let mut flat = Vec::new();
    let mut starts = Vec::with_capacity(document.len());
    for line in &document.lines {
        starts.push(flat.len());
        flat.extend(line.bytes);
        flat.extend(&b"\n"[..line.end.len().min(1)]);
    }
    let line_at = |offset: usize| starts.partition_point(|&start| start <= offset) - 1;
    // Stepping by one byte counts overlapping matches too.
    let finder = bstr::Finder::new(&old);
    let next_match = |&at: &usize| Some(at + 1 + finder.find(&flat[at + 1..])?);
    let matches: Vec<usize> = std::iter::successors(finder.find(&flat), next_match).collect();
    match matches[..] {
        [] => replace_loosely(document, &old, &new),
        [at] => {
            let in_file = |offset: usize| {
                let line = line_at(offset);
                let above = document.lines[..line].iter().map(|line| line.bytes.len() + line.end.len());
                let column = offset - starts[line];
                let past_the_end = column > document.lines[line].bytes.len();
                let carriage_return = usize::from(past_the_end && document.lines[line].end.len() == 2);
                document.bom.len() + above.sum::<usize>() + column + carriage_return
            };
            let mut bytes = document.bom.to_vec();
            bytes.extend(document.lines.iter().flat_map(|line| [line.bytes, line.end]).flatten());
            // What `old` and `new` share at their ends is not rewritten, so mixed line ends there survive.
            let (old, new) = (old.as_bytes(), new.as_bytes());
            let head = old.iter().zip(new).take_while(|(a, b)| a == b).count();
            let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(|(a, b)| a == b).count();
            let middle = new[head..new.len() - tail].replace("\n", document.line_end_near(line_at(at + head)));
            bytes.splice(in_file(at + head)..in_file(at + old.len() - tail), middle);
            Ok(bytes)
        }
        _ => Err(many(matches.into_iter().map(line_at).collect())),
    }
}

/// Matches whole lines when `old` was pasted with its line numbers, or differs only in trailing blanks.
fn replace_loosely(document: &Document, old: &str, new: &str) -> Result<Vec<u8>, EditError> {
    let texts = document.texts();
    let mut wanted: Vec<&str> = old.lines().collect();
    let mut body: Vec<&str> = new.lines().collect();
    let pasted_at = split(wanted[0]).and_then(|(number, _)| number.checked_sub(1)).filter(|&at| at < texts.len());
    if let Some(start) = pasted_at {
        wanted = strip_if_pasted(wanted, document, start);
        body = strip_if_pasted(body, document, start);
    }
    let same = |window: &[_]| {
        window
            .iter()
            .zip(&wanted)
            .all(|(line, wanted): (&std::borrow::Cow<str>, _)| line.trim_end() == wanted.trim_end())
    };
    let mut places: Vec<usize> =
        texts.windows(wanted.len()).enumerate().filter(|(_, w)| same(w)).map(|(at, _)| at).collect();
    if let Some(start) = pasted_at.filter(|start| places.contains(start)) {
        places = vec![start];
    }
    match places[..] {
        [] => Err(EditError::NoMatch { closest: closest(&texts, &wanted) }),
        [at] => splice(document, [Splice { removed: at..at + wanted.len(), body }]),
        _ => Err(many(places)),
    }
}

fn many(lines: Vec<usize>) -> EditError {
    let shown: Vec<String> = lines.iter().take(8).map(|line| (line + 1).to_string()).collect();
    EditError::ManyMatches { count: lines.len(), lines: shown.join(", ") }
}

/// The run of lines that the model most likely meant, judged by the longest line of `wanted`.
fn closest(texts: &[std::borrow::Cow<str>], wanted: &[&str]) -> Option<Range<usize>> {
    let (offset, anchor) = wanted.iter().enumerate().max_by_key(|(_, line)| line.trim().len())?;
    let words: Vec<&str> =
        anchor.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).take(32).collect();
    let score = |line: &str| words.iter().filter(|word| line.contains(**word)).map(|word| word.len()).sum::<usize>();
    let (best, line) =
        texts.iter().enumerate().rev().map(|(index, line)| (score(line), index)).max_by_key(|(score, _)| *score)?;
    let start = line.saturating_sub(offset);
    (best * 2 > score(anchor)).then_some(start..start + wanted.len())
}

/// The file with `content` as its whole text, keeping its byte order mark, line ends and unchanged lines.
pub fn rewrite(document: &Document, content: &str) -> Result<Vec<u8>, EditError> {
    let content = content.trim_start_matches('\u{feff}');
    if document.is_empty() {
        return Ok([document.bom, content.as_bytes()].concat());
    }
    let mut lines: Vec<&str> = content.lines().collect();
    if lines.len() > 1 && lines[0].starts_with('¶') && split(lines[1]).is_some() {
        lines.remove(0);
    }
    splice(document, [Splice { removed: 0..document.len(), body: strip_if_pasted(lines, document, 0) }])
}
