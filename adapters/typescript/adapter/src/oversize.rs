//! Refusing source files that the tools would work on for minutes, and forge itself not at all.

use std::sync::OnceLock;

use forge_seam::{CheckName, Finding, Job, RepoPath};
use forge_ts_syntax::LARGEST_SOURCE;
use forge_ts_syntax::files::{is_declaration, is_handwritten, is_typescript};
use forge_ts_tools::Context;

/// forge does not parse a file that is not edited, so only the tools set its limit.
const LARGEST_UNEDITED: u64 = 32 << 20;

/// The files that were large at the first check. Any other has to be edited to become so.
#[derive(Default)]
pub struct Oversize(OnceLock<Vec<RepoPath>>);

impl Oversize {
    pub fn finding(&self, cx: &Context, job: &Job, check: CheckName) -> Option<Finding> {
        let size = |path: &RepoPath| {
            let is_own = is_typescript(path) && !is_declaration(path) && is_handwritten(path);
            is_own.then(|| path.on_disk(&cx.root).metadata().ok()).flatten().map_or(0, |found| found.len())
        };
        let large =
            self.0.get_or_init(|| job.tree.paths().filter(|path| size(path) > LARGEST_UNEDITED).cloned().collect());
        let unedited = large.iter().map(|path| (path, LARGEST_UNEDITED));
        let edited = job.edited.iter().map(|path| (path, LARGEST_SOURCE as u64));
        let (path, limit) =
            edited.chain(unedited).find(|(path, limit)| job.tree.contains(path) && size(path) > *limit)?;
        let message = format!(
            "This file is {} MiB and the limit is {} MiB, so nothing was checked. Split it, or move its data into a JSON file. \
             If a tool writes it, put it into a folder named `generated`.",
            size(path).div_ceil(1 << 20),
            limit >> 20
        );
        Some(Finding { hides_others: true, ..Finding::error(check, "too-large", message).in_file(path.clone()) })
    }
}
