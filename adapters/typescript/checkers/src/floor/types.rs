//! The project's own compiler with strict options laid over its config, for changed files only.

use std::collections::BTreeMap;

use forge_host::in_place;
use forge_seam::{Fault, Finding, Job, Outcome, Reach, RepoPath, count};
use forge_ts_project::{
    Project, STRICT_FAMILY, Source, Step, Tool, TsConfig, TscCommand, installed, nearest_config, version_of,
};
use forge_ts_syntax::files::{files_to_check, is_test_support, is_typescript};
use forge_ts_tools::Context;
use serde_json::{Map, Value};
use tracing::instrument;

use crate::types::Compilers;

/// Beyond the strict family, each of which is spelt out because `strict` does not override it.
const FURTHER: &[&str] = &["noUncheckedIndexedAccess", "noImplicitOverride", "noFallthroughCasesInSwitch"];
/// Errors that only say that a file was not written for this config: other globals, modules or syntax settings.
const CONFIG_MISMATCHES: &[u32] = &[
    1192, 1208, 1259, 1287, 1295, 1309, 1323, 1343, 1375, 1378, 1431, 1432, 1470, 1479, 1484, 1541, 1542, 2300, 2393,
    2451, 2503, 2550, 2580, 2581, 2582, 2583, 2584, 2591, 2592, 2593, 2732, 2792, 2802, 2821, 2823, 2834, 2835, 2867,
    2868, 2875, 2882, 5097, 6142, 7016, 7026, 17004,
];
const FOREIGN_GLOBALS: &[&str] = &[
    "expect",
    "vi",
    "jest",
    "beforeEach",
    "afterEach",
    "beforeAll",
    "afterAll",
    "cy",
    "Deno",
    "Bun",
    "window",
    "self",
    "global",
    "fetch",
    "URL",
    "__dirname",
    "__filename",
    "setTimeout",
    "ImportMeta",
];

/// The changed files that are checked under one config in one way.
struct Batch<'a> {
    step: &'a Step,
    config: TsConfig,
    files: Vec<RepoPath>,
}

#[instrument(name = "floor_types", level = "debug", skip_all)]
pub async fn strict_types(cx: &Context, compilers: &Compilers, project: &Project, job: &Job) -> Result<Outcome, Fault> {
    let files: Vec<RepoPath> = files_to_check(job).into_iter().filter(is_typescript).collect();
    let own = in_place(|| project.tsconfigs(&cx.root, &job.tree));
    if files.is_empty() || own.is_empty() {
        return Ok(Outcome::absent("nothing to add"));
    }
    // Tests may take shortcuts, so they get no stricter options. They are only seen to if nothing else checks them.
    let mut batches: BTreeMap<(RepoPath, bool), Batch> = BTreeMap::new();
    for file in &files {
        let is_strict = !is_test_support(file);
        let (step, config) = match own.iter().find(|(_, config)| config.lists(file)) {
            Some(_) if !is_strict => continue,
            Some((step, config)) => (*step, config.clone()),
            None => {
                (own[0].0, in_place(|| nearest_config(&cx.root, &job.tree, file)).unwrap_or_else(|| own[0].1.clone()))
            }
        };
        batches
            .entry((config.path.clone(), is_strict))
            .or_insert(Batch { step, config, files: Vec::new() })
            .files
            .push(file.clone());
    }
    let mut findings = Vec::new();
    for ((_, is_strict), batch) in batches {
        let is_own = |file: &RepoPath| own.iter().any(|(_, config)| config.lists(file));
        let overrides = if is_strict { in_place(|| missing_options(cx, &batch)) } else { Map::new() };
        if overrides.is_empty() && batch.files.iter().all(is_own) {
            continue;
        }
        let more_files = batch.files.iter().filter(|file| !batch.config.lists(file)).cloned().collect();
        let command = TscCommand { configs: vec![batch.config.path.clone()], builds: false, overrides, more_files };
        let compiler = if matches!(batch.step.tool, Tool::TscLike | Tool::Tsgo) {
            batch.step.words[0].value.as_str()
        } else {
            "tsc"
        };
        let step = Step::of(&batch.config.path.parent(), &[compiler, "-p", batch.config.path.name()], Source::Forge);
        let named = Job { edited: batch.files.clone(), ..Job::on(job.tree.clone(), Reach::Named) };
        let outcome = compilers.check_with(&step, command, &named).await?;
        let counts = |finding: &&Finding| {
            let in_batch = finding.path.as_ref().filter(|path| batch.files.contains(path));
            // Stricter options can make a suppression needless, and that is no fault.
            in_batch.is_some_and(|file| is_own(file) || !is_config_mismatch(finding)) && finding.code != "TS2578"
        };
        findings.extend(outcome.findings().iter().filter(counts).cloned());
    }
    Ok(Outcome::judged(count(files.len(), "file"), findings))
}

/// The compilers for the members that the change reaches through a dependency, and that the project's own check leaves out.
pub fn unchecked_members<'a>(cx: &Context, project: &'a Project, job: &Job) -> Vec<&'a Step> {
    let (own, affected) = (project.tsconfigs(&cx.root, &job.tree), project.affected(job));
    let is_wanted = |step: &&Step| {
        let mut files = job.tree.paths().filter(|path| path.within(&step.dir).is_some() && is_typescript(path));
        let is_reached = match job.reach {
            Reach::Named => job.edited.iter().any(|path| path.within(&step.dir).is_some()),
            _ => job.base.is_some() && affected.contains(&&step.dir),
        };
        is_reached && !files.any(|file| own.iter().any(|(_, config)| config.lists(file)))
    };
    project.floor_steps().filter(is_wanted).collect()
}

fn missing_options(cx: &Context, batch: &Batch) -> Map<String, Value> {
    let Batch { config, .. } = batch;
    let (major, _) =
        installed(&config.path.parent().on_disk(&cx.root), "typescript").map_or((5, 0), |folder| version_of(&folder));
    let family = STRICT_FAMILY.iter().filter(|name| !config.is_strict_in(name, major));
    let off =
        family.chain(FURTHER.iter().filter(|name| !config.is_on(name))).map(|name| ((*name).to_owned(), true.into()));
    off.chain(config.is_on("noCheck").then(|| ("noCheck".into(), false.into()))).collect()
}

fn is_config_mismatch(finding: &Finding) -> bool {
    let named = finding.message.split('\'').skip(1).step_by(2).collect::<Vec<_>>();
    match finding.code.trim_start_matches("TS").parse().unwrap_or(0) {
        2307 => named.first().is_some_and(|module| !module.starts_with('.')),
        2304 | 2339 | 2552 | 2708 => named.iter().any(|name| FOREIGN_GLOBALS.contains(name)),
        code => CONFIG_MISMATCHES.contains(&code),
    }
}
