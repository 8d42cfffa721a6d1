//! The compiler's options and file lists, compared for each file as they resolve.

use std::collections::{BTreeMap, BTreeSet};

use forge_seam::RepoPath;
use forge_ts_diff::{Change, Side};
use forge_ts_project::{STRICT_FAMILY, TsConfig, installed, version_of};
use forge_ts_syntax::files::{is_declaration, is_javascript, is_source, is_tsconfig};

use super::some_of;
use crate::suspicion::Analysis;

const STRICT_WHEN_ON: &[&str] = &[
    "noUncheckedIndexedAccess",
    "exactOptionalPropertyTypes",
    "noImplicitReturns",
    "noImplicitOverride",
    "noFallthroughCasesInSwitch",
    "noUnusedLocals",
    "noUnusedParameters",
    "noPropertyAccessFromIndexSignature",
    "noUncheckedSideEffectImports",
    "erasableSyntaxOnly",
];
const LAX_WHEN_ON: &[&str] = &[
    "noCheck",
    "noResolve",
    "skipLibCheck",
    "noStrictGenericChecks",
    "suppressImplicitAnyIndexErrors",
    "suppressExcessPropertyErrors",
    "allowUmdGlobalAccess",
    "listFilesOnly",
    "showConfig",
    "version",
    "v",
    "help",
    "init",
    "dry",
    "clean",
];
/// Stricter than the default when they are set to false.
const STRICT_WHEN_OFF: &[&str] = &["allowUnreachableCode", "allowUnusedLabels"];

/// An option at its strict value.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Strict {
    option: &'static str,
    is_on: bool,
}

impl Strict {
    fn lost(&self) -> String {
        format!("`{}` is now {}", self.option, if self.is_on { "off" } else { "on" })
    }
}

fn strictness(config: &TsConfig, major: u32) -> Vec<Strict> {
    let family = STRICT_FAMILY.iter().filter(|name| config.is_strict_in(name, major));
    let on = family
        .chain(STRICT_WHEN_ON.iter().filter(|name| config.is_on(name)))
        .map(|option| Strict { option, is_on: true });
    let lax = LAX_WHEN_ON
        .iter()
        .filter(|name| !config.is_on(name))
        .chain(STRICT_WHEN_OFF.iter().filter(|name| config.switch(name) == Some(false)));
    on.chain(lax.map(|option| Strict { option, is_on: false })).collect()
}

pub fn has_stricter_options(change: &Change) -> bool {
    let options = |side: &Side| -> BTreeSet<Strict> {
        let configs = side.project().tsconfigs(&change.cx.root, &side.tree);
        configs.iter().flat_map(|(_, config)| strictness(config, major_version(change))).collect()
    };
    change.files.iter().any(|file| is_tsconfig(file.path())) && !options(&change.now).is_subset(&options(&change.then))
}

fn major_version(change: &Change) -> u32 {
    installed(&change.cx.root, "typescript").map_or(5, |folder| version_of(&folder).0)
}

pub fn compare(change: &Change, analysis: &mut Analysis) {
    let root = &change.cx.root;
    let major = major_version(change);
    let configs_of = |side: &Side| -> Vec<(TsConfig, Vec<Strict>)> {
        side.project()
            .tsconfigs(root, &side.tree)
            .into_iter()
            .map(|(_, config)| (config.clone(), strictness(&config, major)))
            .collect()
    };
    let (then, now) = (configs_of(&change.then), configs_of(&change.now));
    let checks =
        |config: &TsConfig, path: &RepoPath| config.lists(path) && (!is_javascript(path) || config.is_on("checkJs"));
    let mut losses: BTreeMap<(RepoPath, String), Vec<&RepoPath>> = BTreeMap::new();
    for path in change.then.tree.paths().filter(|path| is_source(path)) {
        let Some(moved) =
            change.now_of(path).filter(|moved| is_source(moved) && is_javascript(moved) == is_javascript(path))
        else {
            continue;
        };
        let before: Vec<_> = then.iter().filter(|(config, _)| checks(config, path)).collect();
        let after: Vec<_> = now.iter().filter(|(config, _)| checks(config, moved)).collect();
        let chains = after.iter().chain(&before).flat_map(|(config, _)| config.chain.iter().rev());
        let script = before
            .first()
            .map(|(config, _)| config.path.parent().child("package.json"))
            .filter(|manifest| change.touches(manifest));
        let culprit = || {
            chains
                .clone()
                .find(|file| change.touches(file))
                .cloned()
                .or(script.clone())
                .unwrap_or_else(|| moved.clone())
        };
        if after.is_empty() && !before.is_empty() {
            // With no type check left at all, the script is what to report.
            if !now.is_empty() || change.now.project().steps(forge_seam::CheckName::Types).next().is_none() {
                losses.entry((culprit(), "The type check no longer covers".into())).or_default().push(moved);
            }
            continue;
        }
        // Moving one file among the project's own configs loosens no config.
        let lost = before
            .iter()
            .flat_map(|(_, strict)| strict)
            .filter(|way| path == moved && !after.iter().any(|(_, strict)| strict.contains(way)));
        // Nobody can fix the declarations of installed packages.
        let mut lost: Vec<&Strict> = lost.filter(|way| way.option != "skipLibCheck" || is_declaration(path)).collect();
        lost.sort_unstable();
        lost.dedup();
        if !lost.is_empty() {
            let lost: Vec<String> = lost.into_iter().map(Strict::lost).collect();
            losses.entry((culprit(), format!("{} for", lost.join(", ")))).or_default().push(moved);
        }
    }
    for ((path, loss), files) in losses {
        analysis.loosened("compiler-loosened", &path, format!("{loss} {}.", some_of(&files)));
    }
    for (config, _) in &now {
        redirections(change, config, then.iter().map(|(config, _)| config), analysis);
    }
}

/// `paths` can make the compiler read a hand-written declaration in place of the real module.
fn redirections<'a>(
    change: &Change,
    config: &TsConfig,
    earlier: impl Iterator<Item = &'a TsConfig> + Clone,
    analysis: &mut Analysis,
) {
    for (alias, targets) in config.options.get("paths").and_then(|paths| paths.as_object()).into_iter().flatten() {
        let is_new = earlier.clone().all(|then| then.options.get("paths").is_none_or(|paths| paths[alias] != *targets));
        let files = targets
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(|target| target.as_str())
            .flat_map(|target| [target.to_owned(), format!("{target}.d.ts")]);
        let shim = files
            .filter_map(|file| RepoPath::below(&change.cx.root, file))
            .find(|path| is_declaration(path) && change.now.tree.contains(path));
        if let Some(shim) = shim.filter(|_| is_new) {
            analysis.loosened(
                "compiler-loosened",
                &config.path,
                format!("`paths` now makes the compiler read {shim} in place of \"{alias}\"."),
            );
        }
    }
}
