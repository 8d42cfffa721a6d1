//! Whether a change loosens the gate: its scripts, its tools' settings or the tools themselves.

mod compiler;
mod dependencies;
pub mod eslint;
mod linters;
mod redirects;
mod runner;
mod scripts;
mod targets;
pub mod wrappers;

use forge_seam::{Grant, RepoPath};
use forge_ts_diff::{Change, Side};

use crate::suspicion::{Analysis, weakening};

pub use compiler::has_stricter_options;
pub use dependencies::edited_in_place;

impl Analysis {
    fn loosened(&mut self, code: &str, path: &RepoPath, message: String) {
        self.findings.push(weakening(Grant::Config, code, path, message));
    }
}

/// `in_full` is off on the fast path, which has no use for suspicions.
pub fn compare(change: &Change, in_full: bool, analysis: &mut Analysis) {
    // Everything below needs a file that was added, moved or removed, or one that is not ordinary code.
    let is_plain_edit = |file: &forge_ts_diff::FileChange| {
        let path = file.path();
        file.then == file.now
            && forge_ts_syntax::files::is_source(path)
            && !forge_ts_syntax::files::is_config(path)
            && !["lint", "setup", "config"].iter().any(|word| path.as_str().to_lowercase().contains(word))
    };
    let is_plain = change.files.iter().all(is_plain_edit);
    if is_plain && !in_full {
        return;
    }
    if !is_plain {
        scripts::compare(change, analysis);
        targets::compare(change, analysis);
        compiler::compare(change, analysis);
        linters::compare(change, analysis);
        dependencies::compare(change, analysis);
        redirects::compare(change, analysis);
    }
    eslint::suspect_changes(change, analysis);
    runner::compare(change, analysis);
    wrappers::compare(change, analysis);
    analysis.suspicions.push(crate::suspicion::Suspicion::InstalledPackages);
}

/// The files that the runner's config and the checks' scripts are made of, among which some may be ignored.
pub fn ignored_parts(side: &Side) -> impl Iterator<Item = RepoPath> {
    let started = side.project().plan.iter().flat_map(|planned| wrappers::started_by(side, planned));
    runner::parts(side).into_iter().chain(started.collect::<Vec<_>>())
}

/// The data files that `configs` name, or have been seen to read.
fn data_read_by(change: &Change, side: &Side, configs: &[RepoPath]) -> Vec<RepoPath> {
    let named = configs.iter().flat_map(|config| {
        let text = side.tree.text(config).unwrap_or_default();
        Vec::from_iter(
            text.split(['"', '\'', '`'])
                .filter_map(|name| config.parent().join(name))
                .filter(|path| side.tree.contains(path) && text.contains("readFile")),
        )
    });
    let read =
        change.cx.observer.reads().into_iter().filter(|(_, reader)| configs.contains(reader)).map(|(path, _)| path);
    let is_data = |path: &RepoPath| {
        !forge_ts_syntax::files::has_code(path)
            && !forge_ts_syntax::files::is_tsconfig(path)
            && !["package.json", ".gitignore"].contains(&path.name())
    };
    named.chain(read).filter(is_data).collect()
}

/// "a.ts", or "a.ts and 2 more files".
fn some_of(paths: &[&RepoPath]) -> String {
    match paths {
        [only] => only.to_string(),
        _ => format!("{} and {}", paths[0], forge_seam::count(paths.len() - 1, "more file")),
    }
}
