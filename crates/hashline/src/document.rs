//! A file as lines, and the short name of its version.

use std::borrow::Cow;
use std::fmt;

use bstr::ByteSlice;

pub(crate) const BOM: &[u8] = b"\xEF\xBB\xBF";

/// The short hash by which a model names a version of a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tag(String);

impl Tag {
    const DIGITS: usize = 6;

    pub fn of(bytes: &[u8]) -> Self {
        Self(blake3::hash(bytes).to_hex()[..Self::DIGITS].to_uppercase())
    }

    /// Takes `HASH`, `#HASH` or a whole `¶path#HASH` header, in either letter case.
    pub fn parse(text: &str) -> Self {
        Self(text.rsplit('#').next().unwrap_or(text).trim().to_uppercase())
    }
}

impl fmt::Display for Tag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Line<'a> {
    pub bytes: &'a [u8],
    /// Empty on a last line that has none.
    pub end: &'a [u8],
}

impl<'a> Line<'a> {
    pub fn text(&self) -> Cow<'a, str> {
        String::from_utf8_lossy(self.bytes)
    }
}

pub struct Document<'a> {
    pub(crate) bom: &'a [u8],
    pub(crate) lines: Vec<Line<'a>>,
}

impl<'a> Document<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        let (bom, body) = bytes.split_at(if bytes.starts_with(BOM) { BOM.len() } else { 0 });
        let lines = body.lines_with_terminator().map(|line| {
            let bare = line.strip_suffix(b"\r\n").or_else(|| line.strip_suffix(b"\n")).unwrap_or(line);
            Line { bytes: bare, end: &line[bare.len()..] }
        });
        Self { bom, lines: lines.collect() }
    }

    pub fn len(&self) -> usize {
        self.lines.len()
    }

    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    /// Each line as a model sees it.
    pub fn texts(&self) -> Vec<Cow<'a, str>> {
        self.lines.iter().map(Line::text).collect()
    }

    pub(crate) fn raw_lines(&self) -> Vec<&'a [u8]> {
        self.lines.iter().map(|line| line.bytes).collect()
    }

    /// The line end in use at `index`, or failing that just before it.
    pub(crate) fn line_end_near(&self, index: usize) -> &'a [u8] {
        let mut nearest_first = self.lines[..self.len().min(index + 1)].iter().rev().map(|line| line.end);
        nearest_first.find(|end| !end.is_empty()).unwrap_or(b"\n")
    }
}
