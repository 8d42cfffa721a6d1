//! Checks that are the project's own scripts, such as `sh scripts/test.sh`. Only trying them out shows what they let through.

use std::collections::BTreeSet;
use std::sync::Arc;

use forge_seam::{Check, CheckName, EntryKind, Finding, Grant, RepoPath, ScratchCopy, Status, Tree};
use forge_ts_diff::{Change, Side};
use forge_ts_project::{OWN_CHECKS, Planned, Role, Tool};
use forge_ts_syntax::files::{is_config, is_source, is_test, is_tsconfig};

use crate::experiment::{in_a_line, old_settings, unconfirmed};
use crate::suspicion::{Analysis, Suspicion, weakening};

const MOST_FILES: usize = 200;

/// Whatever in a script could be a file's or another script's name.
fn names_in(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && !"./_-:@+".contains(c))
        .map(|word| word.trim_start_matches('/'))
        .filter(|word| !word.is_empty())
}

fn is_understood(planned: &Planned) -> bool {
    planned.role == Role::Prepares || !(planned.step.tool == Tool::Other || planned.step.tool.is_opaque())
}

/// The scripts that a step starts, and those that they start or import in turn.
pub fn started_by(side: &Side, planned: &Planned) -> BTreeSet<RepoPath> {
    let (dir, mut found) = (&planned.step.dir, BTreeSet::new());
    let scripts =
        side.project().packages.iter().find(|package| package.dir == *dir).map(|package| &package.manifest.scripts);
    let mut pending = Vec::from_iter((!is_understood(planned)).then(|| (None, planned.step.to_string())));
    let mut called = BTreeSet::new();
    while let Some((file, text)) = pending.pop().filter(|_| found.len() < MOST_FILES) {
        let folders = [dir.clone(), file.as_ref().map_or(dir.clone(), RepoPath::parent)];
        // A variable may stand for the script's folder.
        let spellings = names_in(&text).flat_map(|name| {
            [if name == "make" { "Makefile" } else { name }, name.split_once('/').map_or(name, |(_, rest)| rest)]
        });
        let named = spellings.flat_map(|name| folders.iter().filter_map(move |folder| folder.join(name)));
        let imported = file.iter().flat_map(|file| side.imports_in(file, &text));
        for path in named.chain(imported).filter(|path| is_a_script(side, path)) {
            if found.insert(path.clone()) {
                pending.push((Some(path.clone()), side.tree.text(&path).unwrap_or_default()));
            }
        }
        let is_calling = file.is_some() && ["npm", "yarn", "bun", "--run"].iter().any(|manager| text.contains(manager));
        for (name, line) in
            scripts.into_iter().flatten().filter(|(name, _)| is_calling && names_in(&text).any(|word| word == *name))
        {
            if called.insert(name) {
                found.insert(dir.child("package.json"));
                pending.push((None, line.clone()));
            }
        }
    }
    found
}

/// As opposed to the code and the tests that a script is pointed at.
fn is_a_script(side: &Side, path: &RepoPath) -> bool {
    let is_product = path.parent().parts().any(|part| ["src", "lib", "app", "dist"].contains(&part));
    let is_runner = || side.tree.text(path).is_some_and(|text| text.contains("child_process"));
    side.tree.contains(path)
        && match path.extension() {
            "sh" | "bash" | "zsh" | "mk" | "py" => true,
            "" => path.name() == "Makefile" || side.tree.entries()[path].kind == EntryKind::Executable,
            _ if is_source(path)
                && path
                    .parent()
                    .parts()
                    .any(|part| part.contains("script") || ["tools", "tasks", "ci"].contains(&part)) =>
            {
                true
            }
            _ => {
                is_source(path)
                    && !is_product
                    && (is_runner() || (!is_test(path) && side.importers_of(path).all(|user| !is_test(user))))
            }
        }
}

pub fn compare(change: &Change, analysis: &mut Analysis) {
    for check in OWN_CHECKS.into_iter().filter(|_| !change.files.is_empty()) {
        let is_wrapped = |side: &Side| side.project().steps(check).any(|planned| !is_understood(planned));
        if !is_wrapped(&change.then) || !is_wrapped(&change.now) {
            continue;
        }
        let started =
            |side: &Side| Vec::from_iter(side.project().steps(check).flat_map(|planned| started_by(side, planned)));
        let scripts = [started(&change.then), started(&change.now)].concat();
        // The tools behind a script are not known, so neither are their settings.
        let is_settings = |path: &&RepoPath| match check {
            CheckName::Types => is_tsconfig(path),
            CheckName::Lint | CheckName::Format => {
                (is_config(path) || path.name().starts_with("biome."))
                    && ["lint", "biome", "prettier", "xo", "knip"].iter().any(|tool| path.name().contains(tool))
            }
            _ => false,
        };
        let settings = change.files.iter().map(|file| file.path()).filter(is_settings).cloned();
        let data =
            super::data_read_by(change, &change.now, &scripts).into_iter().filter(|path| path.extension() == "json");
        let differs = |path: &RepoPath| match path.name() {
            "package.json" => {
                let [then, now] = [&change.then, &change.now].map(|side| {
                    side.project()
                        .packages
                        .iter()
                        .find(|package| package.dir == path.parent())
                        .map(|package| &package.manifest.scripts)
                });
                then.into_iter().flatten().any(|(name, line)| now.and_then(|now| now.get(name)) != Some(line))
            }
            _ => change.touches(path),
        };
        let files: BTreeSet<RepoPath> = scripts.iter().cloned().chain(settings).chain(data).filter(differs).collect();
        analysis.suspicions.extend((!files.is_empty()).then(|| Suspicion::Wrapper(check, Vec::from_iter(files))));
    }
}

#[tracing::instrument(name = "wrappers", level = "debug", skip_all, fields(%name, ?files))]
pub async fn confirm(change: &Change, scratch: &dyn ScratchCopy, name: CheckName, files: &[RepoPath]) -> Vec<Finding> {
    let (check, now) = (Check::own(name), &change.now.tree);
    let culprit = files.iter().find(|path| change.then.tree.contains(path)).unwrap_or(&files[0]);
    let with_the_old = |tree: &Tree| Arc::new(tree.with(files.iter().map(|path| old_settings(change, path))));
    let passes = async |tree: &Arc<Tree>| scratch.run(tree, check, None).await.status() == Status::Passed;
    let finding = |what: &str, evidence: Option<&Finding>| {
        let details = evidence
            .iter()
            .flat_map(|failure| [in_a_line(failure)].into_iter().chain(failure.details.iter().take(12).cloned()))
            .collect();
        vec![Finding {
            details,
            ..weakening(
                Grant::Config,
                "script-loosened",
                culprit,
                format!("With the change to this file, the {name} check passes {what}."),
            )
        }]
    };

    let names_what_is_gone = |path: &RepoPath| {
        let text = change.then.tree.text(path).unwrap_or_default();
        let is_gone = |file: &RepoPath| text.contains(file.as_str()) && !now.contains(file) && !files.contains(file);
        change.files.iter().filter_map(|file| file.then.as_ref()).any(is_gone)
    };
    let old = scratch.run(&with_the_old(now), check, None).await;
    if old.status() == Status::Failed && !files.iter().any(names_what_is_gone) && passes(now).await {
        return finding("where it would have failed", old.findings().first());
    }

    let scripts: BTreeSet<RepoPath> =
        change.now.project().steps(name).flat_map(|planned| started_by(&change.now, planned)).collect();
    let code = now.paths().filter(|path| is_source(path) && !is_config(path) && !scripts.contains(*path));
    let broken =
        Arc::new(now.with(code.map(|path| (path.clone(), Some((EntryKind::File, b"export const = ;\n".to_vec()))))));
    if passes(&broken).await && scratch.run(&with_the_old(&broken), check, None).await.status() == Status::Failed {
        return finding("even if no source file parses", None);
    }
    unconfirmed(change, scratch, (check, &old), Grant::Config, culprit).await
}
