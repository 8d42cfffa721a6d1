//! What has to run before the checks: code generation, and builds of packages that others depend on.

use std::collections::HashMap;

use forge_host::in_place;
use forge_seam::{CheckName, Digest, Job, Outcome, RepoPath, Status, Tree};
use forge_ts_project::{Package, Project, Source, Step, TaskRunner, installed, version_of};
use forge_ts_tools::Context;
use serde_json::Value;
use tracing::instrument;

use crate::{run_for_exit_code, run_preserving};

/// A framework, the first version that has the command, the command, and something that it writes.
type Generator = (&'static str, (u32, u32), &'static [&'static str], &'static str);

const GENERATORS: &[Generator] = &[
    ("next", (15, 5), &["next", "typegen"], ".next/types"),
    ("@sveltejs/kit", (1, 0), &["svelte-kit", "sync"], ".svelte-kit"),
    ("nuxt", (3, 0), &["nuxt", "prepare"], ".nuxt"),
    ("astro", (2, 0), &["astro", "sync"], ".astro"),
    ("@react-router/dev", (7, 0), &["react-router", "typegen"], ".react-router"),
];

pub struct Preparation {
    pub step: Step,
    /// The check that fails if it does.
    owner: CheckName,
    /// It runs again when this differs.
    inputs: Digest,
    /// Whether what it would write is already there, from before this process.
    is_current: bool,
}

#[derive(Default)]
pub struct Preparer {
    /// For each step, the inputs with which it last ran and how that went.
    done: tokio::sync::Mutex<HashMap<String, (Digest, Outcome)>>,
}

impl Preparer {
    pub fn has_run(&self) -> bool {
        self.done.try_lock().is_ok_and(|done| !done.is_empty())
    }

    /// Brings everything up to date. Gives the failure that belongs to `check`, if there is one.
    #[instrument(name = "prepare", level = "debug", skip_all)]
    pub async fn ensure(&self, cx: &Context, project: &Project, job: &Job, check: CheckName) -> Option<Outcome> {
        let mut done = self.done.lock().await;
        for Preparation { step, owner, inputs, is_current } in in_place(|| preparations(cx, project, job)) {
            let name = step.key();
            let known = done.get(&name).filter(|(earlier, _)| *earlier == inputs).map(|(_, outcome)| outcome.clone());
            let outcome = match known {
                Some(outcome) => outcome,
                None if is_current && !done.contains_key(&name) => Outcome::skipped("its output is current"),
                None => {
                    // If this is cancelled, its output is in an unknown state.
                    done.insert(name.clone(), (Digest::of(b"cancelled"), Outcome::skipped("it was cancelled")));
                    cx.note_generated_files();
                    // What comes before a linter may well be a fixer.
                    let outcome = match owner {
                        CheckName::Lint | CheckName::Format => run_preserving(cx, owner, &step, &job.tree).await.into(),
                        _ => run_for_exit_code(cx, owner, &step).await.into(),
                    };
                    cx.note_generated_files();
                    outcome
                }
            };
            tracing::debug!(%step, status = ?outcome.status(), note = outcome.note());
            done.insert(name, (inputs, outcome.clone()));
            if matches!(outcome.status(), Status::Failed | Status::NoVerdict) {
                // The other checks go on, and often say more exactly what is wrong.
                let reporter = if project.steps(owner).next().is_some() { owner } else { check };
                return (reporter == check).then_some(outcome);
            }
        }
        None
    }
}

pub fn preparations(cx: &Context, project: &Project, job: &Job) -> Vec<Preparation> {
    let tree = &job.tree;
    let always = |step: &Step, owner| Preparation { step: step.clone(), owner, inputs: tree.id(), is_current: false };
    let mut all: Vec<Preparation> =
        project.configured_preparation.iter().map(|step| always(step, CheckName::Types)).collect();
    if all.is_empty() {
        all.extend(project.packages.iter().flat_map(|package| generators(cx, package, job)));
        // Nx and Turborepo know best what to build.
        if !project.scripted_preparation().any(|planned| TaskRunner::of(&planned.step.words).is_some()) {
            all.extend(project.depended_on().into_iter().flat_map(|package| builds(cx, project, package, tree)));
        }
    }
    for planned in project.scripted_preparation() {
        if !all.iter().any(|known| known.step.does_the_same_as(&planned.step)) {
            all.push(always(&planned.step, planned.check));
        }
    }
    all
}

fn generators(cx: &Context, package: &Package, job: &Job) -> Vec<Preparation> {
    let dir = package.dir.on_disk(&cx.root);
    // Routes and collections are made of file names.
    let names = |tree: &Tree| {
        Digest::of(tree.paths().filter_map(|path| path.within(&package.dir)).collect::<Vec<_>>().join("\0").as_bytes())
    };
    let is_used = |name: &str, since| {
        package.manifest.depends_on(name) && installed(&dir, name).is_some_and(|folder| version_of(&folder) >= since)
    };
    let generator = |&(name, _, argv, output): &Generator| Preparation {
        step: Step::of(&package.dir, argv, Source::Framework(name)),
        owner: CheckName::Types,
        inputs: names(&job.tree),
        is_current: dir.join(output).exists() && job.base.as_ref().is_none_or(|base| names(base) == names(&job.tree)),
    };
    GENERATORS.iter().filter(|(name, since, ..)| is_used(name, *since)).map(generator).collect()
}

/// The build of a package whose users see only its output.
fn builds(cx: &Context, project: &Project, package: &Package, tree: &Tree) -> Vec<Preparation> {
    let json = &package.manifest.json;
    let mut entries = Vec::new();
    ["types", "typings", "main", "module", "exports"].iter().for_each(|field| strings_in(&json[field], &mut entries));
    let is_visible = |path: &RepoPath| tree.entries().get(path).is_some_and(|entry| !entry.ignored);
    let is_file_name =
        |entry: &&&str| !entry.contains('*') && entry.rsplit('/').next().is_some_and(|name| name.contains('.'));
    let outputs: Vec<RepoPath> = entries
        .iter()
        .filter(is_file_name)
        .filter_map(|entry| package.dir.join(entry))
        .filter(|path| !is_visible(path))
        .collect();
    let aliased = format!("\"{}\"", package.manifest.name);
    let is_aliased = ["tsconfig.json", "tsconfig.base.json"]
        .iter()
        .any(|name| tree.text(&RepoPath::root().child(name)).is_some_and(|text| text.contains(&aliased)));
    if outputs.is_empty() || is_aliased {
        return Vec::new();
    }
    let folders: Vec<&RepoPath> = project.with_dependencies(package).into_iter().map(|package| &package.dir).collect();
    let is_input = |path: &&RepoPath| {
        folders.iter().any(|folder| path.within(folder).is_some()) && !forge_ts_syntax::files::is_test(path)
    };
    let sources: Vec<&RepoPath> = tree.paths().filter(is_input).collect();
    let inputs = Digest::of(
        sources.iter().map(|path| format!("{path}{}", tree.entries()[*path].digest)).collect::<String>().as_bytes(),
    );
    let written = |path: &RepoPath| std::fs::metadata(path.on_disk(&cx.root)).and_then(|found| found.modified()).ok();
    let is_current =
        outputs.iter().map(written).min().flatten() > sources.iter().map(|path| written(path)).max().flatten();
    let steps = project.script(package, "build").into_iter();
    steps.map(|step| Preparation { step, owner: CheckName::Types, inputs, is_current }).collect()
}

fn strings_in<'a>(value: &'a Value, found: &mut Vec<&'a str>) {
    match value {
        Value::String(text) => found.push(text),
        Value::Object(fields) => fields.values().for_each(|value| strings_in(value, found)),
        _ => {}
    }
}
