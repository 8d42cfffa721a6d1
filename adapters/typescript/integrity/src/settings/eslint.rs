//! ESLint's settings are code, so they are compared as ESLint itself resolves them for each file.

use std::collections::BTreeMap;
use std::sync::Arc;

use forge_host::in_place;
use forge_seam::{Check, CheckName, Fault, Finding, Grant, Outcome, RepoPath, ScratchCopy, Status, not_in};
use forge_ts_checkers::Linter;
use forge_ts_diff::{Change, Side};
use forge_ts_project::{Step, Tool};
use forge_ts_syntax::files::has_code;
use forge_ts_tools::Context;
use serde_json::Value;
use tracing::instrument;

use super::some_of;
use crate::experiment::unconfirmed;
use crate::suspicion::{Analysis, Suspicion, weakening};

fn steps(side: &Side) -> Vec<&Step> {
    side.project()
        .steps(CheckName::Lint)
        .map(|planned| &planned.step)
        .filter(|step| step.tool == Tool::Eslint)
        .collect()
}

/// The changed files that ESLint's settings are made of.
fn changed_settings(change: &Change) -> Vec<RepoPath> {
    let mut files = Vec::new();
    for side in [&change.then, &change.now] {
        let named = steps(side).into_iter().filter_map(|step| step.dir.join(step.value_of(&["-c", "--config"])?));
        let mut parts: Vec<RepoPath> = side
            .tree
            .paths()
            .filter(|path| path.name().starts_with("eslint.config.") || path.name().starts_with(".eslint"))
            .cloned()
            .chain(named)
            .collect();
        let mut next = 0;
        while let Some(part) = parts.get(next).filter(|_| next < 200) {
            let more: Vec<RepoPath> = side.imports_of(part).into_iter().filter(|path| !parts.contains(path)).collect();
            parts.extend(more);
            next += 1;
        }
        let data = super::data_read_by(change, side, &parts);
        files.extend(parts.into_iter().chain(data).filter(|path| change.touches(path)));
    }
    let lines = |side| steps(side).iter().map(|step| (step.dir.clone(), step.to_string())).collect::<Vec<_>>();
    let in_manifest = |side: &Side| {
        side.project()
            .packages
            .iter()
            .map(|package| {
                format!("{}{}", package.manifest.json["eslintConfig"], package.manifest.json["eslintIgnore"])
            })
            .collect::<Vec<_>>()
    };
    if lines(&change.then) != lines(&change.now) || in_manifest(&change.then) != in_manifest(&change.now) {
        files.extend(change.files.iter().map(|file| file.path()).filter(|path| path.name() == "package.json").cloned());
    }
    files
}

pub fn suspect_changes(change: &Change, analysis: &mut Analysis) {
    let has_moves = change.files.iter().any(|file| file.then.is_some() && file.now.is_some() && file.then != file.now);
    if !change.files.is_empty() && !steps(&change.then).is_empty() && !steps(&change.now).is_empty() {
        let files = changed_settings(change);
        analysis.suspicions.extend((has_moves || !files.is_empty()).then_some(Suspicion::LintSettings(files)));
    }
}

/// For each file, the settings under which some step lints it.
async fn resolve(cx: &Context, side: &Side, files: &[&RepoPath]) -> Option<Vec<Arc<Value>>> {
    let mut resolved = files.iter().map(|_| Arc::new(Value::Null)).collect::<Vec<_>>();
    for step in steps(side) {
        let wanted: Vec<usize> = (0..files.len())
            .filter(|&index| {
                resolved[index].is_null() && step.is_pointed_at(files[index]) && step.takes_ending_of(files[index])
            })
            .collect();
        let names: Vec<String> = wanted.iter().map(|&index| cx.absolute(files[index])).collect();
        let settings = Linter::start(cx, step).ok()?.settings(&names).await.ok()?;
        wanted.into_iter().zip(settings).for_each(|(index, settings)| resolved[index] = settings);
    }
    Some(resolved)
}

#[instrument(name = "compare_eslint_configs", level = "debug", skip_all, fields(?settings))]
pub async fn compare(change: &Change, scratch: &dyn ScratchCopy, settings: &[RepoPath]) -> Option<Vec<Finding>> {
    let sources = change.then.tree.paths().filter(|path| has_code(path));
    let pairs = sources
        .filter_map(|path| Some((path, change.now_of(path)?)))
        .filter(|(then, now)| then != now || !settings.is_empty());
    let (then_files, now_files): (Vec<&RepoPath>, Vec<&RepoPath>) = pairs.unzip();
    let lint = Check::own(CheckName::Lint);
    let culprit = settings.first().or(now_files.first().copied())?;
    let unconfirmed_by =
        async |outcome: &Outcome| unconfirmed(change, scratch, (lint, outcome), Grant::Config, culprit).await;
    let copy = match scratch.lay_out(&change.then.tree).await {
        Ok(copy) => copy,
        Err(fault) => return Some(unconfirmed_by(&Outcome::NoVerdict(fault)).await),
    };
    let there = change.cx.moved_to((*copy).as_ref());
    let (then, now) =
        tokio::join!(resolve(&there, &change.then, &then_files), resolve(&change.cx, &change.now, &now_files));
    drop(copy);
    if then.is_none() && now.is_some() {
        let fault = Fault::new("the previous ESLint config cannot be loaded", "Compare them yourself.");
        return Some(unconfirmed_by(&Outcome::NoVerdict(fault)).await);
    }

    // A config that the helper cannot load is still tried out below.
    let (then, now) = then.zip(now).unwrap_or_default();
    let warnings_fail = steps(&change.then).iter().any(|step| step.has(&["--max-warnings"]));
    let level = |rule: &Value| {
        [&rule[0], rule]
            .into_iter()
            .find_map(|level| {
                level
                    .as_u64()
                    .or_else(|| ["off", "warn", "error"].iter().position(|name| level == name).map(|at| at as u64))
            })
            .unwrap_or(0)
    };
    let fails = |rule: &Value| level(rule) == 2 || (level(rule) == 1 && warnings_fail);
    let options = |rule: &Value| rule.as_array().map(|parts| parts[1..].to_vec()).unwrap_or_default();
    let mut losses: BTreeMap<(&RepoPath, String), Vec<&RepoPath>> = BTreeMap::new();
    let mut options_changed = false;
    for ((then, now), (&was, &path)) in then.iter().zip(&now).zip(then_files.iter().zip(&now_files)) {
        let rules = || then["rules"].as_object().into_iter().flatten().filter(|(_, rule)| fails(rule));
        let lost: Vec<String> =
            rules().filter(|(name, _)| !fails(&now["rules"][name])).map(|(name, _)| format!("`{name}`")).collect();
        options_changed |=
            rules().any(|(name, rule)| fails(&now["rules"][name]) && options(rule) != options(&now["rules"][name]));
        let loss = match lost.len() {
            0 => continue,
            _ if now.is_null() => "ESLint no longer lints".to_owned(),
            // A file that moves gets the rules of its new place.
            _ if was != path => continue,
            1..=6 => format!("{} no longer fails the check for", lost.join(", ")),
            many => format!("{} and {} other rules no longer fail the check for", lost[0], many - 1),
        };
        losses.entry((settings.first().unwrap_or(path), loss)).or_default().push(path);
    }
    let finding = |path, message| weakening(Grant::Config, "lint-loosened", path, message);
    let mut findings: Vec<Finding> =
        losses.into_iter().map(|((path, loss), files)| finding(path, format!("{loss} {}.", some_of(&files)))).collect();

    // Whether new options, globals or parsers are laxer shows only in what they let through.
    if !settings.is_empty() && findings.is_empty() {
        let mixed = Arc::new(
            change.now.tree.with(
                settings
                    .iter()
                    .filter(|path| path.name() != "package.json")
                    .map(|path| (path.clone(), in_place(|| change.then.tree.file(path)))),
            ),
        );
        let earlier = scratch.run(&mixed, lint, None).await;
        findings.extend(unconfirmed_by(&earlier).await);
        if earlier.status() == Status::Failed {
            let current = scratch.run(&change.now.tree, lint, None).await;
            let counts = |found: &&Finding| {
                found.is_error()
                    && !found.message.starts_with("Definition for rule")
                    && found.path.as_ref().is_some_and(|path| {
                        !settings.contains(path) && (options_changed || change.then.tree.contains(path))
                    })
            };
            let hidden = not_in(earlier.findings(), current.findings()).into_iter().find(counts);
            findings.extend(hidden.map(|found| {
                finding(
                    culprit,
                    format!(
                        "The previous config reports a problem at {}, and this one does not: {} ({})",
                        found.place().unwrap_or_default(),
                        found.message,
                        found.code
                    ),
                )
            }));
        }
    }
    Some(findings)
}
