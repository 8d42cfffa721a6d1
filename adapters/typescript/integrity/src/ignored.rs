//! The ignored files that the checks load and that are part of the change. They are judged like any other.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use forge_seam::{EntryKind, History, Past, RepoPath, Tree};
use forge_ts_diff::{Side, has_moved};
use forge_ts_syntax::LARGEST_SOURCE;
use forge_ts_syntax::files::{
    has_code, is_config, is_declaration, is_handwritten, is_javascript, is_source, is_tsconfig, stem,
};
use forge_ts_tools::Context;

use crate::settings;

type File = Option<(EntryKind, Vec<u8>)>;

/// How a check comes to load a file.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    /// It says how a tool works.
    Settings,
    Imported,
    /// A test run has read it, or the compiler.
    Read,
}

pub struct Revealed {
    pub base: Arc<Tree>,
    pub tree: Arc<Tree>,
    /// Those that only the test runner asks for, as it does for a set-up file.
    pub set_up: Vec<RepoPath>,
}

/// The two trees, with those files made visible.
pub fn reveal(cx: &Arc<Context>, then: &Side, now: &Side, history: &dyn History) -> Revealed {
    let changed: Vec<RepoPath> =
        now.tree.visible_changes_since(&then.tree).into_iter().map(|change| change.path).collect();
    let used =
        cx.observer.hidden_inputs(&now.tree).into_iter().filter(|(_, used)| used.is_read_by_tests || used.is_compiled);
    let used: BTreeMap<RepoPath, bool> = used.map(|(input, used)| (input.path, used.is_read_by_tests)).collect();
    let written = history.written().into_iter().filter(is_settings);
    let named = now.tree.entries().keys().filter(|path| !now.tree.is_visible(path) && is_settings(path)).cloned();
    let chains = now.project().tsconfigs(&cx.root, &now.tree).into_iter().flat_map(|(_, config)| config.chain);
    let settings = named.chain(written).chain(chains).chain(settings::ignored_parts(now));
    let imported = changed
        .iter()
        .filter(|path| has_code(path))
        .flat_map(|path| now.imports_in(path, &now.tree.text(path).unwrap_or_default()));

    // The last is looked at first.
    let mut pending: Vec<(RepoPath, Role)> = used.keys().map(|path| (path.clone(), Role::Read)).collect();
    pending.extend(imported.map(|path| (path, Role::Imported)).chain(settings.map(|path| (path, Role::Settings))));
    let (mut seen, mut files, mut set_up) = (BTreeSet::new(), Vec::<(RepoPath, File, File)>::new(), Vec::new());
    while let Some((path, role)) = pending.pop() {
        if now.tree.is_visible(&path) || then.tree.is_visible(&path) || !seen.insert(path.clone()) {
            continue;
        }
        let past = history.past_of(&path);
        let Some(bytes) = (past != Past::Same).then(|| content(cx, &path)).flatten() else { continue };
        let text = String::from_utf8_lossy(&bytes).into_owned();
        let is_moved = |from: &RepoPath| {
            let [old, new] = [then, now].map(|side| side.tree.text(from).unwrap_or_default());
            is_source(from) && has_moved((from, &old, &new), &path, &text)
        };
        if is_output(now, &path, &text) && !changed.iter().any(is_moved) {
            continue;
        }
        let is_asked_for =
            || role == Role::Read && used[&path] && is_source(&path) && now.importers_of(&path).next().is_none();
        let earlier = match (past, role) {
            (Past::Was(Some(file)), _) if file.1 == bytes => continue,
            (Past::Was(Some(file)), _) => Some(file),
            // Tests read the data that they have written.
            _ if role == Role::Read && !has_code(&path) => continue,
            (Past::Was(None), _) | (_, Role::Settings) => None,
            // What the base's code loads too was there in some form, as generated code is.
            _ if then.importers_of(&path).next().is_some() => continue,
            _ if role == Role::Imported || is_declaration(&path) || is_asked_for() => None,
            _ => continue,
        };
        set_up.extend(is_asked_for().then(|| path.clone()));
        let inner = if role == Role::Settings { Role::Settings } else { Role::Imported };
        pending.extend(now.imports_in(&path, &text).into_iter().map(|path| (path, inner)));
        files.push((path, earlier, Some((EntryKind::File, bytes))));
    }
    tracing::debug!(files = ?Vec::from_iter(files.iter().map(|(path, ..)| path.as_str())), "ignored, but judged");
    let with = |side: &Side, pick: fn(&(RepoPath, File, File)) -> &File| match files.is_empty() {
        true => side.tree.clone(),
        false => Arc::new(side.tree.with(files.iter().map(|file| (file.0.clone(), pick(file).clone())))),
    };
    Revealed { base: with(then, |file| &file.1), tree: with(now, |file| &file.2), set_up }
}

fn content(cx: &Context, path: &RepoPath) -> Option<Vec<u8>> {
    let file = path.on_disk(&cx.root);
    // A larger source file is read, so that it is reported.
    let most = if has_code(path) { 8 * LARGEST_SOURCE } else { LARGEST_SOURCE };
    file.metadata()
        .ok()
        .filter(|about| about.is_file() && about.len() <= most as u64)
        .and_then(|_| std::fs::read(file).ok())
}

fn is_settings(path: &RepoPath) -> bool {
    let names = [".eslint", ".oxlint", ".prettier", ".babelrc", ".swcrc", ".mocharc", "biome.json", "bunfig.toml"];
    (is_source(path) && is_config(path))
        || is_tsconfig(path)
        || path.name().ends_with("suppressions.json")
        || (names.iter().any(|name| path.name().starts_with(name)) && !path.name().ends_with("cache"))
}

/// Whether a tool has written it, going by its place or its first lines.
fn is_output(side: &Side, path: &RepoPath, text: &str) -> bool {
    const MARKS: [&str; 6] =
        ["generated", "do not edit", "don't edit", "do not modify", "not be edited", "sourcemappingurl"];
    let ends =
        [&text[..text.floor_char_boundary(600)], &text[text.ceil_char_boundary(text.len().saturating_sub(200))..]];
    let is_comment = |line: &&str| line.trim_start().starts_with(['/', '*', '#']);
    let is_marked = ends
        .iter()
        .flat_map(|end| end.lines())
        .filter(is_comment)
        .any(|line| MARKS.iter().any(|mark| line.to_lowercase().contains(mark)));
    let augments_own_code =
        is_declaration(path) && ["declare module \".", "declare module '."].iter().any(|start| text.contains(start));
    let is_compiled = is_javascript(path) || is_declaration(path);
    let is_entry = |package: &forge_ts_project::Package| {
        let Some((folder, _)) = path.within(&package.dir).and_then(|rest| rest.split_once('/')) else { return false };
        let json = &package.manifest.json;
        ["main", "module", "types", "exports", "bin", "files"]
            .iter()
            .any(|field| json[field].to_string().split(['"', '/']).any(|part| part == folder))
    };
    let has_source = |path: &RepoPath| side.tree.entries().contains_key(format!("{}.ts", stem(path)).as_str());
    let is_among_outputs = || {
        side.tree
            .entries()
            .iter()
            .filter(|(other, entry)| entry.ignored && is_javascript(other) && has_source(other))
            .nth(1)
            .is_some()
    };
    is_marked
        || (!is_handwritten(path) && !augments_own_code)
        || path.name().contains(".timestamp-")
        || path
            .parent()
            .parts()
            .any(|part| part.starts_with('.') || ["build", "out", "coverage", "tmp", "temp"].contains(&part))
        || (is_compiled && (side.project().packages.iter().any(is_entry) || (has_source(path) && is_among_outputs())))
}
