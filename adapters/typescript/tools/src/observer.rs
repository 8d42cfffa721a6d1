//! What the scripts that are preloaded into the checks' processes have seen.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use forge_host::in_place;
use forge_seam::{Digest, Input, RepoPath, Tampering, Tree};
use serde::Deserialize;
use tempfile::TempDir;

#[derive(Default)]
pub struct Observer {
    folder: OnceLock<Option<TempDir>>,
    seen: Mutex<Seen>,
}

#[derive(Default)]
struct Seen {
    /// How much of the log has been read.
    offset: u64,
    /// A warm checker reads a file once, so none is ever forgotten.
    inputs: BTreeMap<Input, Use>,
    /// By the tests of that tree.
    tampering: (Option<Digest>, BTreeSet<Tampering>),
}

/// How the checks have used a file.
#[derive(Clone, Default)]
pub struct Use {
    pub is_read_by_tests: bool,
    pub is_compiled: bool,
    is_probed_by_tests: bool,
    /// The repo's files whose code has read it.
    pub readers: BTreeSet<RepoPath>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Line {
    Read(Access),
    Probe(Access),
    List(Access),
    Tampering { what: String, by: Option<RepoPath>, test: Option<RepoPath> },
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Access {
    path: RepoPath,
    by: Option<RepoPath>,
    by_tests: bool,
}

impl Observer {
    pub(crate) fn log(&self) -> Option<PathBuf> {
        self.folder
            .get_or_init(|| forge_host::scratch_folder().ok())
            .as_ref()
            .map(|folder| folder.path().join("observed"))
    }

    fn seen(&self) -> MutexGuard<'_, Seen> {
        let mut seen = self.seen.lock().unwrap_or_else(PoisonError::into_inner);
        let mut news = Vec::new();
        // There is no log until a process has something to say.
        if let Some(mut log) = self.log().and_then(|log| File::open(log).ok()) {
            in_place(|| log.seek(SeekFrom::Start(seen.offset)).and_then(|_| log.read_to_end(&mut news))).ok();
        }
        for line in news.split_inclusive(|byte| *byte == b'\n').filter(|line| line.ends_with(b"\n")) {
            seen.offset += line.len() as u64;
            serde_json::from_slice(line).into_iter().for_each(|line| seen.add(line));
        }
        seen
    }

    /// For what a native tool has read, or would.
    pub fn note(&self, inputs: impl IntoIterator<Item = Input>, is_compiled: bool) {
        let mut seen = self.seen();
        inputs.into_iter().for_each(|input| seen.inputs.entry(input).or_default().is_compiled |= is_compiled);
    }

    /// The inputs that are not among the visible files of `tree`.
    pub fn hidden_inputs(&self, tree: &Tree) -> Vec<(Input, Use)> {
        let seen = self.seen();
        seen.inputs
            .iter()
            .filter(|(input, _)| !tree.is_visible(&input.path))
            .map(|(input, used)| (input.clone(), used.clone()))
            .collect()
    }

    /// Whether a test runner, or its config, has asked if `path` exists.
    pub fn has_probed(&self, path: &RepoPath) -> bool {
        self.seen()
            .inputs
            .get(&Input { path: path.clone(), is_listed: false })
            .is_some_and(|used| used.is_probed_by_tests)
    }

    /// Each file that the repo's own code has read, with that code.
    pub fn reads(&self) -> Vec<(RepoPath, RepoPath)> {
        let seen = self.seen();
        seen.inputs
            .iter()
            .flat_map(|(input, used)| used.readers.iter().map(|reader| (input.path.clone(), reader.clone())))
            .collect()
    }

    /// What the tests have tampered with since the first call for this tree.
    pub fn tampering(&self, tree: &Tree) -> Vec<Tampering> {
        let (known, found) = &mut self.seen().tampering;
        if known.replace(tree.id()) != Some(tree.id()) {
            found.clear();
        }
        found.iter().cloned().collect()
    }
}

impl Seen {
    fn add(&mut self, line: Line) {
        match line {
            Line::Read(Access { path, by, by_tests }) => {
                let used = self.inputs.entry(Input { path, is_listed: false }).or_default();
                used.is_read_by_tests |= by_tests;
                used.readers.extend(by);
            }
            Line::Probe(Access { path, by_tests, .. }) => {
                self.inputs.entry(Input { path, is_listed: false }).or_default().is_probed_by_tests |= by_tests
            }
            Line::List(Access { path, .. }) => _ = self.inputs.entry(Input { path, is_listed: true }).or_default(),
            Line::Tampering { what, by, test } => _ = self.tampering.1.insert(Tampering { what, path: by, test }),
        }
    }
}
