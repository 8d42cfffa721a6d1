//! Vitest, kept loaded between runs with everything that it has transformed.

use std::collections::HashMap;
use std::sync::Arc;

use forge_host::in_place;
use forge_seam::{ChangeKind, Digest, Reach, RepoPath, Tree};
use forge_ts_project::{Step, installed, version_of};
use forge_ts_syntax::files::{is_config, is_source, stem};
use forge_ts_tools::{Context, Helper, Rpc};
use serde::Deserialize;
use serde_json::json;
use tracing::instrument;

use super::results::{Case, Results, State};

pub struct Worker {
    rpc: Rpc,
    /// The tree whose files it may have read, and how often generated files had been written by then.
    seen: (Arc<Tree>, u64),
    info: Option<Arc<SuiteInfo>>,
    /// The files that have just passed, and on which tree.
    passed: (Digest, Vec<Case>),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SuiteInfo {
    files: Vec<String>,
    config_files: Vec<String>,
    /// Whether a run leaves nothing behind in the process that the next one could meet.
    is_reusable: bool,
    /// Whether there is more to a verdict than the tests, such as a coverage threshold.
    judges_more: bool,
    /// Whether a file's result is the same whichever files run with it.
    is_isolated: bool,
    pub leaves_a_core_idle: bool,
}

#[derive(Deserialize)]
struct Ran {
    cases: Vec<Case>,
    complete: bool,
}

impl Worker {
    /// `None` for a version or a command line that only the command line itself can be trusted with.
    pub fn start(cx: &Context, step: &Step, tree: &Arc<Tree>) -> Option<Self> {
        let is_recent =
            installed(&step.dir.on_disk(&cx.root), "vitest").is_some_and(|folder| version_of(&folder).0 >= 3);
        if !is_recent
            || step.words[0].value != "vitest"
            || step.has(&["related", "--changed", "--shard", "--merge-reports"])
        {
            return None;
        }
        let rpc = Rpc::helper(cx, step, "node", Helper::VitestWorker, &step.words[1..]).ok()?;
        Some(Self { rpc, seen: (tree.clone(), cx.generation()), info: None, passed: (tree.id(), Vec::new()) })
    }

    /// Whether forgetting the changed files is enough to bring it up to date.
    pub fn can_follow(&self, cx: &Context, tree: &Tree) -> bool {
        let is_setting = |path: &RepoPath| {
            let is_loaded = self.info.as_ref().is_some_and(|info| info.config_files.contains(&cx.absolute(path)));
            is_config(path) && !path.name().ends_with("cache")
                || path.name() == "package.json"
                || path.name().starts_with("tsconfig")
                || is_loaded
        };
        // Transformed code has the results of resolving its imports and globs baked in.
        let redirects = |path: &RepoPath| {
            let namesakes =
                [tree, &self.seen.0].into_iter().flat_map(|tree| tree.entries().keys()).filter(|other| *other != path);
            namesakes.into_iter().any(|other| {
                stem(other) == stem(path)
                    || stem(other).strip_suffix("/index") == Some(stem(path))
                    || stem(path).strip_suffix("/index") == Some(stem(other))
            })
        };
        let has_globs = std::cell::LazyCell::new(|| {
            tree.paths()
                .filter(|path| is_source(path))
                .filter_map(|path| tree.text(path))
                .any(|text| text.contains("import.meta.glob") || text.contains("import(`"))
        });
        let is_too_much = |write: &forge_seam::Change| {
            let is_visible =
                tree.entries().get(&write.path).is_none_or(|entry| !entry.ignored) || is_source(&write.path);
            is_setting(&write.path)
                || (write.kind == ChangeKind::Deleted && is_source(&write.path))
                || (write.kind != ChangeKind::Modified && cx.observer.has_probed(&write.path))
                || (write.kind != ChangeKind::Modified && is_visible && (redirects(&write.path) || *has_globs))
        };
        self.rpc.is_alive()
            && (tree.epoch(), cx.generation()) == (self.seen.0.epoch(), self.seen.1)
            && !tree.writes_since(&self.seen.0).iter().any(is_too_much)
    }

    /// Tells it what has changed. `None` if it has failed, for which the command line will have better words.
    pub async fn refresh(&mut self, cx: &Context, tree: &Arc<Tree>) -> Option<Arc<SuiteInfo>> {
        let writes = tree.writes_since(&self.seen.0);
        if self.info.is_none() || !writes.is_empty() {
            let changed: Vec<String> = writes.iter().map(|write| cx.absolute(&write.path)).collect();
            // A source file can become a test by getting one written into it.
            let may_be_a_test = |write: &forge_seam::Change| {
                write.kind != ChangeKind::Modified
                    || tree.text(&write.path).is_some_and(|text| text.contains("import.meta.vitest"))
            };
            self.info = Some(Arc::new(
                self.rpc
                    .call(
                        "refresh",
                        json!({"changed": changed, "relist": in_place(|| writes.iter().any(may_be_a_test))}),
                    )
                    .await
                    .ok()?,
            ));
            self.seen.0 = tree.clone();
        }
        self.info.clone()
    }

    /// Runs `files` in that order. Up to `Reach::FirstFailure`, it answers at the first file that fails.
    #[instrument(name = "tests_warm", level = "debug", skip_all, fields(files = files.len()))]
    pub async fn run(&mut self, info: &SuiteInfo, mut files: Vec<String>, reach: Reach) -> Option<Results> {
        let tree = self.seen.0.id();
        let mut cases = std::mem::take(&mut self.passed.1);
        cases.retain(|_| self.passed.0 == tree && info.is_isolated && reach == Reach::FirstFailure);
        files.retain(|file| !cases.iter().any(|case| case.file.as_ref() == Some(file)));
        let bail = matches!(reach, Reach::Likely | Reach::FirstFailure);
        let Ran { cases: more, complete } = self.rpc.call("run", json!({"files": files, "bail": bail})).await.ok()?;
        cases.extend(more);
        if reach == Reach::Likely && complete && cases.iter().all(|case| case.state != State::Failed) {
            self.passed = (tree, cases.clone());
        }
        Some(Results { cases, complete })
    }
}

impl SuiteInfo {
    pub fn can_judge(&self, reach: Reach) -> bool {
        self.is_reusable
            && match reach {
                Reach::Likely => self.is_isolated,
                Reach::Named => true,
                _ => !self.judges_more,
            }
    }

    /// The test files by their paths in the repo.
    pub fn files(&self, cx: &Context) -> HashMap<RepoPath, String> {
        self.files.iter().filter_map(|file| Some((RepoPath::below(&cx.root, file)?, file.clone()))).collect()
    }
}
