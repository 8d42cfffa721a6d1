//! ESLint between edits: only changed files are linted again, and in a process that is already loaded.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use forge_host::in_place;
use forge_seam::{Digest, Fault, Finding, Job, Outcome, Reach, RepoPath, Tree, count};
use forge_ts_project::Step;
use forge_ts_syntax::files::{has_code, is_config, is_source, is_test};
use forge_ts_tools::Context;
use tracing::instrument;

use super::eslint::{self, Linter};
use super::excerpt::Excerpt;

/// The flags that the helper understands. With any other, only the command line is trusted.
const UNDERSTOOD: &[&str] = &[
    "-c",
    "--config",
    "--ignore-path",
    "--ext",
    "--max-warnings",
    "--fix",
    "--quiet",
    "--cache",
    "--cache-location",
    "--cache-strategy",
    "--format",
    "-f",
    "--color",
    "--no-color",
    "--no-warn-ignored",
    "--no-error-on-unmatched-pattern",
    "--concurrency",
];

#[derive(Default)]
pub struct Linters(Mutex<HashMap<String, State>>);

#[derive(Default)]
struct State {
    /// The helper, and the settings that it has loaded.
    helper: Option<(Digest, Arc<Linter>)>,
    /// Each file that a complete run linted, with the versions of it that had no finding.
    clean: HashMap<Digest, BTreeMap<RepoPath, BTreeSet<Digest>>>,
}

fn is_code(path: &RepoPath) -> bool {
    has_code(path) && !is_config(path) && !path.as_str().contains("lint")
}

/// Equal for trees in which ESLint's settings are sure to be the same: they may import or read any file but code.
fn settings_of(cx: &Context, tree: &Tree, imported: &[RepoPath]) -> Digest {
    let others = tree.entries().iter().filter(|(path, entry)| {
        (!entry.ignored || has_code(path) || imported.contains(path))
            && path.extension() != "md"
            && (!is_code(path) || imported.contains(path))
    });
    let listing: String = others.map(|(path, entry)| format!("{path}\0{}", entry.digest)).collect();
    Digest::of(format!("{} {} {listing}", tree.epoch(), cx.generation()).as_bytes())
}

/// Equal for trees in which the same files are linted under the same settings.
fn key_of(settings: Digest, tree: &Tree) -> Digest {
    let files = tree.entries().iter().filter(|(path, entry)| !entry.ignored || has_code(path));
    let names: String = files.map(|(path, _)| path).map(|path| format!("{path}\0")).collect();
    Digest::of(format!("{settings}{names}").as_bytes())
}

impl Linters {
    fn states(&self) -> MutexGuard<'_, HashMap<String, State>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The helper for `step`, started or restarted if need be. `None` if only the command line can be trusted.
    async fn helper(&self, cx: &Context, step: &Step, tree: &Arc<Tree>) -> Option<(Digest, Arc<Linter>)> {
        let is_understood = step
            .arguments()
            .filter(|word| word.starts_with('-'))
            .all(|flag| UNDERSTOOD.contains(&flag.split('=').next().unwrap_or(flag)));
        // Only the command line applies a file of suppressions.
        if !is_understood
            || step.words.iter().any(|word| word.expands())
            || tree.contains(&step.dir.child("eslint-suppressions.json"))
            || cx.uses_plug_and_play()
        {
            return None;
        }
        let configs: Vec<RepoPath> =
            tree.entries().keys().filter(|path| is_source(path) && path.name().contains("eslint")).cloned().collect();
        let settings = settings_of(cx, tree, &cx.graph.ask(tree, move |graph| graph.reached_from(configs)).await);
        let mut states = self.states();
        let helper = &mut states.entry(step.key()).or_default().helper;
        helper.take_if(|(loaded, linter)| *loaded != settings || !linter.is_alive());
        if helper.is_none() {
            *helper = Some((settings, Arc::new(Linter::start(cx, step).ok()?)));
        }
        helper.clone()
    }

    /// Loads the rules, and has them run once, which makes the next time several times as fast.
    #[instrument(name = "eslint_warm_up", level = "debug", skip_all)]
    pub async fn warm_up(&self, cx: &Context, step: &Step, tree: &Arc<Tree>) {
        let samples: Vec<&RepoPath> =
            tree.paths().filter(|path| is_code(path) && !is_test(path) && step.is_pointed_at(path)).collect();
        let samples: Vec<RepoPath> =
            samples.iter().step_by(samples.len() / 24 + 1).map(|path| (*path).clone()).collect();
        if let Some((_, linter)) = self.helper(cx, step, tree).await {
            drop(linter.lint(cx, &samples).await);
        }
    }

    /// `text` after the fixes of `rules`. A helper's outdated view of other files does no harm, since the gate runs again.
    pub async fn fix(
        &self,
        cx: &Context,
        step: &Step,
        tree: &Arc<Tree>,
        path: &RepoPath,
        text: &str,
        rules: &[&str],
    ) -> Option<String> {
        let warm = self.helper(cx, step, tree).await.map(|(_, linter)| linter);
        warm.or_else(|| Linter::start(cx, step).ok().map(Arc::new))?.fix(cx.absolute(path), text, rules).await
    }

    /// The first pass lints small files whole and large ones in part, and the second lints the large ones whole.
    async fn lint_edits(&self, cx: &Context, step: &Step, job: &Job) -> Option<Outcome> {
        const LARGE_FILE: usize = 8 << 10;
        let is_linted = |path: &&RepoPath| {
            job.tree.contains(path) && has_code(path) && step.is_pointed_at(path) && step.takes_ending_of(path)
        };
        let is_large =
            |path: &RepoPath| is_source(path) && job.tree.raw(path).is_some_and(|raw| raw.len() > LARGE_FILE);
        let (large, small): (Vec<_>, Vec<_>) =
            in_place(|| job.edited.iter().filter(is_linted).cloned().partition(is_large));
        let (whole, in_part) = if job.reach == Reach::Edited { (small, large) } else { (large, Vec::new()) };
        let files = Some(whole.len() + in_part.len()).filter(|files| *files > 0)?;
        let (settings, linter) = self.helper(cx, step, &job.tree).await?;
        let mut findings = self.lint_again(cx, step, &linter, settings, &whole, &job.tree).await?;
        let since = job.since.clone().unwrap_or_else(|| job.tree.clone());
        for (path, lines) in cx.graph.ask(&job.tree, move |graph| graph.edited_regions(&since, &in_part)).await {
            let text = in_place(|| job.tree.text(&path))?;
            if let Some(excerpt) = in_place(|| Excerpt::of(&path, &text, &lines)) {
                let found = linter.lint_as(cx, &[path], Some(&excerpt.text)).await?;
                findings.extend(found.into_iter().filter(|finding| excerpt.is_reliable(finding)));
            }
        }
        Some(Outcome::judged(count(files, "file"), findings))
    }

    pub async fn run(&self, cx: &Context, step: &Step, job: &Job) -> Result<Outcome, Fault> {
        if job.reach.is_quick() {
            return Ok(self.lint_edits(cx, step, job).await.unwrap_or(Outcome::skipped("it has no fast path here")));
        }
        // A single run has nothing to gain from a helper.
        let has_helper = self.states().get(&step.key()).is_some_and(|state| state.helper.is_some());
        let helper = if has_helper { self.helper(cx, step, &job.tree).await } else { None };
        let Some((settings, linter)) = helper else { return Ok(eslint::run(cx, step, None).await?.0) };

        let local_key = key_of(settings, &job.tree);
        let tree = job.tree.clone();
        let shape = cx
            .graph
            .ask(&job.tree, move |graph| graph.shape_of(tree.entries().keys().filter(|path| is_code(path))))
            .await;
        // Rules that look beyond one file see no more of the others than their types and their imports.
        let wide_key = Digest::of(format!("{local_key}{shape}").as_bytes());
        let unknown = |key: &Digest| {
            let states = self.states();
            let clean = states.get(&step.key())?.clean.get(key)?;
            let is_open = |(path, versions): &(&RepoPath, &BTreeSet<Digest>)| {
                job.tree.entries().get(*path).is_none_or(|entry| !versions.contains(&entry.digest))
            };
            Some((clean.len(), clean.iter().filter(is_open).map(|(path, _)| path.clone()).collect::<Vec<_>>()))
        };
        if let Some((key, (all, open))) = [local_key, wide_key].into_iter().find_map(|key| Some((key, unknown(&key)?)))
        {
            tracing::debug!(linting = open.len(), reused = all - open.len());
            let warm = if key == local_key || open.is_empty() {
                self.lint_again(cx, step, &linter, settings, &open, &job.tree).await
            } else {
                None
            };
            let findings = match warm {
                Some(findings) => findings,
                None => eslint::run(cx, step, Some(&open)).await?.0.findings().to_vec(),
            };
            self.note(step, key, &open, &findings, &job.tree);
            return Ok(Outcome::judged(format!("{}, ESLint", count(all, "file")), findings));
        }
        let (outcome, covered) = eslint::run(cx, step, None).await?;
        let is_local = linter.is_local(cx, &covered).await;
        self.note(step, if is_local { local_key } else { wide_key }, &covered, outcome.findings(), &job.tree);
        Ok(outcome)
    }

    /// `None` if the helper cannot answer for these files.
    #[instrument(name = "eslint_warm", level = "debug", skip_all, fields(files = files.len()))]
    async fn lint_again(
        &self,
        cx: &Context,
        step: &Step,
        linter: &Linter,
        settings: Digest,
        files: &[RepoPath],
        tree: &Tree,
    ) -> Option<Vec<Finding>> {
        let mut findings = if files.is_empty() { Vec::new() } else { linter.lint(cx, files).await? };
        let limit = step.value_of(&["--max-warnings"]).and_then(|limit| limit.parse::<usize>().ok());
        if limit.is_some_and(|limit| findings.len() > limit) && !findings.iter().any(Finding::is_error) {
            findings.iter_mut().for_each(|finding| finding.severity = forge_seam::Severity::Error);
        }
        let key = key_of(settings, tree);
        let covered: Vec<RepoPath> = self
            .states()
            .get(&step.key())
            .and_then(|state| state.clean.get(&key))
            .map_or(Vec::new(), |clean| files.iter().filter(|path| clean.contains_key(*path)).cloned().collect());
        if !covered.is_empty() {
            self.note(step, key, &covered, &findings, tree);
        }
        Some(findings)
    }

    /// A file with a warning stays open, so that the warnings can be counted against their limit.
    fn note(&self, step: &Step, key: Digest, files: &[RepoPath], findings: &[Finding], tree: &Tree) {
        let counts = |finding: &&Finding| finding.is_error() || step.has(&["--max-warnings"]);
        let faulty: BTreeSet<Option<&RepoPath>> =
            findings.iter().filter(counts).map(|finding| finding.path.as_ref()).collect();
        let mut states = self.states();
        let clean = states.entry(step.key()).or_default().clean.entry(key).or_default();
        for path in files {
            let is_clean = !faulty.contains(&Some(path)) && !faulty.contains(&None);
            clean.entry(path.clone()).or_default().extend(tree.digest(path).filter(|_| is_clean));
        }
    }
}
