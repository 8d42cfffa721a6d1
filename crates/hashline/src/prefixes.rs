//! Line numbers that a model pasted back together with the text.

use crate::Document;

/// The number and the text of a line in the form `12:text`.
pub(crate) fn split(line: &str) -> Option<(usize, &str)> {
    let (number, text) = line.split_once(':')?;
    Some((number.parse().ok().filter(|_| number.bytes().all(|byte| byte.is_ascii_digit()))?, text))
}

/// Strips the numbers only if every line has one and they are those that a view shows from `start` on.
/// Code such as `404: "gone",` is left alone, also where it happens to stand on line 404.
pub(crate) fn strip_if_pasted<'a>(lines: Vec<&'a str>, document: &Document, start: usize) -> Vec<&'a str> {
    let neighbours = start.saturating_sub(1)..document.len().min(start + 1);
    if document.is_empty() || document.lines[neighbours].iter().any(|line| split(&line.text()).is_some()) {
        return lines;
    }
    let texts = lines
        .iter()
        .zip(start + 1..)
        .map(|(line, expected)| split(line).filter(|&(number, _)| number == expected).map(|(_, text)| text));
    texts.collect::<Option<_>>().unwrap_or(lines)
}
