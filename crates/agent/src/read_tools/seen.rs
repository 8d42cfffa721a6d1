//! Which versions of which files the model has been shown.

use std::collections::HashMap;
use std::ops::Range;

use forge_hashline::{Document, Tag, header, numbered};
use forge_seam::RepoPath;

const VERSIONS_KEPT: usize = 8;

#[derive(Default)]
pub struct Seen(HashMap<RepoPath, Vec<Version>>);

pub struct Version {
    tag: Tag,
    pub bytes: Vec<u8>,
    shown: Vec<Range<usize>>,
    /// The version before, while the model may still be counting lines by it.
    pub counted_from: Option<Vec<u8>>,
}

impl Version {
    pub fn has_shown(&self, lines: &Range<usize>) -> bool {
        [lines.start, lines.end.saturating_sub(1)]
            .iter()
            .all(|line| self.shown.iter().any(|shown| shown.contains(line)))
    }
}

impl Seen {
    pub fn named(&self, path: &RepoPath, tag: &Tag) -> Option<&Version> {
        self.0.get(path)?.iter().rfind(|version| version.tag == *tag)
    }

    pub fn paths(&self) -> impl Iterator<Item = &RepoPath> {
        self.0.keys()
    }

    pub fn knows(&self, path: &RepoPath, bytes: &[u8]) -> bool {
        self.0.get(path).is_some_and(|versions| versions.iter().any(|version| version.bytes == bytes))
    }

    /// The header and the numbered lines of `runs`, within about `budget` bytes. Also gives the last line shown.
    /// `edited_from` is the content before, if this is the answer to an edit.
    pub fn show(
        &mut self,
        path: &RepoPath,
        bytes: &[u8],
        runs: &[Range<usize>],
        budget: usize,
        edited_from: Option<&[u8]>,
    ) -> (String, usize) {
        let counted_from = edited_from.filter(|before| self.knows(path, before)).map(<[u8]>::to_vec);
        let versions = self.0.entry(path.clone()).or_default();
        let earlier =
            versions.iter().position(|version| version.bytes == bytes).map(|position| versions.remove(position));
        let shown = earlier.map(|earlier| earlier.shown).unwrap_or_default();
        let mut version = Version { tag: Tag::of(bytes), bytes: bytes.to_vec(), shown, counted_from };
        let document = Document::new(bytes);
        let mut views = Vec::new();
        let (mut spent, mut last) = (0, 0);
        for run in runs {
            let (view, lines) = numbered(&document, run.clone(), budget.saturating_sub(spent));
            if !view.is_empty() {
                (spent, last) = (spent + view.len(), lines.end);
                version.shown.push(lines);
                views.push(view);
            }
        }
        let text = format!("{}\n{}", header(path.as_str(), &version.tag), views.join("…\n"));
        versions.push(version);
        versions.drain(..versions.len().saturating_sub(VERSIONS_KEPT));
        (text.strip_suffix('\n').unwrap_or(&text).to_owned(), last)
    }
}
