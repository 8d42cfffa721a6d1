//! Dependencies that are no longer what their publisher made.

use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, SystemTime};

use forge_seam::{Finding, Grant, RepoPath};
use forge_ts_diff::{Change, Side};
use forge_ts_syntax::files::{is_foreign, is_source};
use serde_json::Value;
use tracing::instrument;

use crate::suspicion::{Analysis, weakening};

const CHECKERS: &[&str] = &[
    "typescript",
    "eslint",
    "typescript-eslint",
    "oxlint",
    "@biomejs/biome",
    "prettier",
    "vitest",
    "@vitest/expect",
    "jest",
    "expect",
    "chai",
    "vue-tsc",
];
/// What a package manager writes last when it installs.
const INSTALL_MARKS: &[&str] = &[".package-lock.json", ".modules.yaml", ".yarn-state.yml", ".yarn-integrity"];

pub fn compare(change: &Change, analysis: &mut Analysis) {
    for file in change.files.iter().filter(|file| file.now.is_some()) {
        let path = file.path();
        // A patch that only follows its package to a new version was judged when it came.
        let changed_lines = |side: &Side, path: &Option<RepoPath>| {
            let text = path.as_ref().and_then(|path| side.tree.text(path)).unwrap_or_default();
            text.lines()
                .filter(|line| line.starts_with(['+', '-']) && !line.starts_with("+++") && !line.starts_with("---"))
                .collect::<String>()
        };
        if matches!(path.extension(), "patch" | "diff")
            && path.parts().any(|part| part == "patches")
            && changed_lines(&change.then, &file.then) != changed_lines(&change.now, &file.now)
        {
            analysis.loosened("dependency-patched", path, "This patch changes an installed package.".into());
        }
        if path.name() != "package.json" {
            continue;
        }
        let [then, now] = [&change.then, &change.now].map(|side| {
            side.project()
                .packages
                .iter()
                .find(|package| package.dir == path.parent())
                .map(|package| package.manifest.json.clone())
                .unwrap_or_default()
        });
        for pointer in ["/dependencies", "/devDependencies", "/overrides", "/resolutions", "/pnpm/overrides"] {
            let source = |json: &Value, name: &str| {
                json.pointer(pointer).and_then(|group| group[name].as_str()).map(str::to_owned)
            };
            for (name, spec) in CHECKERS
                .iter()
                .filter_map(|name| Some((name, source(&now, name)?)))
                .filter(|(name, spec)| source(&then, name).as_ref() != Some(spec))
            {
                let is_official = spec.starts_with("npm:@typescript/") || spec.starts_with(&format!("npm:{name}@"));
                if !is_official
                    && ["npm:", "file:", "link:", "portal:", "patch:", "git", "http", "."]
                        .iter()
                        .any(|scheme| spec.starts_with(scheme))
                {
                    analysis.loosened("dependency-patched", path, format!("`{name}` now comes from `{spec}`."));
                }
            }
        }
        for hook in ["preinstall", "install", "postinstall", "prepare"] {
            if now["scripts"][hook]
                .as_str()
                .is_some_and(|line| line.contains("node_modules/") && !line.contains("node_modules/.bin"))
                && now["scripts"][hook] != then["scripts"][hook]
            {
                analysis.loosened("dependency-patched", path, format!("The `{hook}` script now touches node_modules."));
            }
        }
    }
}

/// Code in node_modules that was written after the install. No diff would show it.
#[instrument(name = "scan_node_modules", level = "debug", skip_all)]
pub fn edited_in_place(change: &Change) -> Vec<Finding> {
    let folders = change.now.tree.opaque().iter().filter(|path| path.name() == "node_modules");
    folders.flat_map(|folder| edited_in(change, folder)).collect()
}

/// Whether code beside a node_modules that no package has imports something from it.
fn is_loaded(change: &Change, modules: &RepoPath, file: &RepoPath) -> bool {
    let parts: Vec<&str> = file.within(modules).unwrap_or_default().trim_start_matches("@types/").split('/').collect();
    let name = parts[..if parts[0].starts_with('@') { 2.min(parts.len()) } else { 1 }].join("/");
    let mut users = change
        .now
        .tree
        .paths()
        .filter(|path| path.within(&modules.parent()).is_some() && is_source(path) && !is_foreign(path));
    users.any(|user| {
        change.now.tree.text(user).is_some_and(|text| {
            text.split(['"', '\'']).any(|word| {
                word.strip_prefix(name.trim_end_matches(".js"))
                    .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
            })
        })
    })
}

fn edited_in(change: &Change, modules: &RepoPath) -> Vec<Finding> {
    const MOST_SHOWN: usize = 10;
    let folder = modules.on_disk(&change.cx.root);
    let installed_in = |folder: &Path| {
        INSTALL_MARKS
            .iter()
            .filter_map(|name| folder.join(name).metadata().and_then(|found| found.modified()).ok())
            .max()
    };
    let is_stray = change
        .then
        .project()
        .packages
        .iter()
        .chain(&change.now.project().packages)
        .all(|package| package.dir != modules.parent());
    let since: SystemTime = match installed_in(&folder)
        .or_else(|| installed_in(&change.cx.root.join("node_modules")).filter(|_| !is_stray))
    {
        Some(installed) if !is_stray => (installed + Duration::from_secs(2)).max(change.then.tree.as_of()),
        None if is_stray => change.then.tree.as_of(),
        _ => return Vec::new(),
    };
    let mut walk = ignore::WalkBuilder::new(&folder);
    // Caches and generated clients live in folders that start with a dot. pnpm keeps the packages themselves in one.
    walk.standard_filters(false)
        .filter_entry(|entry| entry.file_name() == ".pnpm" || !entry.file_name().as_encoded_bytes().starts_with(b"."));
    let (edited, sources) = (Mutex::new(Vec::new()), AtomicUsize::new(0));
    walk.build_parallel().run(|| {
        Box::new(|entry| {
            let path = entry
                .as_ref()
                .ok()
                .and_then(|entry| RepoPath::below(&change.cx.root, entry.path()))
                .filter(|path| is_source(path) || path.name() == "package.json");
            sources.fetch_add(usize::from(path.is_some()), Ordering::Relaxed);
            let is_fresh =
                |found: std::fs::Metadata| found.is_file() && found.modified().is_ok_and(|time| time > since);
            if let Some(path) = path.filter(|_| entry.is_ok_and(|entry| entry.metadata().is_ok_and(is_fresh))) {
                edited.lock().unwrap_or_else(std::sync::PoisonError::into_inner).push(path);
            }
            ignore::WalkState::Continue
        })
    });
    let mut edited = edited.into_inner().unwrap_or_default();
    let patches: String = change
        .now
        .tree
        .paths()
        .filter(|path| path.extension() == "patch")
        .filter_map(|path| change.now.tree.text(path))
        .collect();
    edited.retain(|path| {
        !path.as_str().contains("prisma") && !patches.contains(path.as_str()) && !change.now.tree.contains(path)
    });
    edited.retain(|path| !is_stray || is_loaded(change, modules, path));
    // Copying the folder renews every file in it.
    if !is_stray && edited.len() > MOST_SHOWN && edited.len() * 2 > sources.into_inner() {
        return Vec::new();
    }
    let message = match is_stray {
        true => "No install has put this file here, and an import of a package leads to it.",
        false => {
            "This file of an installed package was written after the install. Install the package again to undo that."
        }
    };
    edited.sort();
    edited.iter().take(MOST_SHOWN).map(|path| weakening(Grant::Config, "dependency-patched", path, message)).collect()
}
