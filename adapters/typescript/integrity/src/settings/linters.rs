//! Settings that are plain data: those of oxlint and Biome, ignore files and lists of suppressions.

use std::collections::BTreeMap;

use forge_seam::{Grant, RepoPath};
use forge_ts_diff::{Change, FileChange, Side};
use forge_ts_project::Tool;
use forge_ts_syntax::files::{has_code, is_foreign};
use forge_ts_syntax::parse_json;
use ignore::gitignore::GitignoreBuilder;
use serde_json::Value;

use super::some_of;
use crate::shadows::shadowed_by;
use crate::suspicion::{Analysis, weakening};

pub fn compare(change: &Change, analysis: &mut Analysis) {
    let uses = |is_it: fn(Tool) -> bool| change.then.project().plan.iter().any(|planned| is_it(planned.step.tool));
    for file in &change.files {
        let path = file.path();
        let [then, now] =
            [(&change.then, &file.then), (&change.now, &file.now)].map(|(side, path)| text_of(side, path));
        match path.name() {
            ".oxlintrc.json" | ".oxlintrc.jsonc" if uses(|tool| tool == Tool::Oxlint) => {
                rule_levels(change, path, &then, &now, analysis)
            }
            "biome.json" | "biome.jsonc" if uses(|tool| matches!(tool, Tool::Biome(_))) => {
                rule_levels(change, path, &then, &now, analysis)
            }
            ".prettierignore" | ".oxlintignore" | ".gitignore" => {
                newly_ignored(change, file, then.lines(), now.lines(), analysis)
            }
            name if name.ends_with("suppressions.json") => {
                let earlier = leaves(&then);
                let grown = leaves(&now)
                    .into_iter()
                    .find(|(key, count)| count.as_u64() > earlier.get(key).and_then(Value::as_u64));
                let message = |(key, _): (String, Value)| {
                    format!("This suppresses more than it did: {}.", key.trim_end_matches(" count"))
                };
                analysis
                    .findings
                    .extend(grown.map(|grown| weakening(Grant::Config, "lint-loosened", path, message(grown))));
            }
            _ => {}
        }
    }
}

fn text_of(side: &Side, path: &Option<RepoPath>) -> String {
    path.as_ref().and_then(|path| side.tree.text(path)).unwrap_or_default()
}

/// Every plain value in a JSON text, by the keys that lead to it. A list's strings are keys too.
fn leaves(text: &str) -> BTreeMap<String, Value> {
    let mut found = BTreeMap::new();
    let mut pending = vec![(String::new(), parse_json(text).unwrap_or_default())];
    while let Some((key, value)) = pending.pop() {
        match value {
            Value::Object(fields) => {
                // An override is known by its files, not by its position.
                let scope = ["files", "includes", "include"]
                    .iter()
                    .find_map(|name| fields.get(*name))
                    .filter(|_| key.ends_with("overrides"));
                let key = scope.map_or(key.clone(), |files| format!("{key} for {files}"));
                pending
                    .extend(fields.into_iter().map(|(name, value)| (format!("{key} {name}").trim().to_owned(), value)));
            }
            Value::Array(items) if key.contains("rules ") => {
                pending.extend(items.into_iter().take(1).map(|level| (key.clone(), level)))
            }
            Value::Array(items) => pending.extend(
                items
                    .into_iter()
                    .map(|item| (item.as_str().map_or(key.clone(), |text| format!("{key}\0{text}")), item)),
            ),
            value => drop(found.insert(key.trim_end_matches(" level").to_owned(), value)),
        }
    }
    found
}

fn rule_levels(change: &Change, path: &RepoPath, then: &str, now: &str, analysis: &mut Analysis) {
    let fails = |key: &str, value: &Value| match value {
        Value::Bool(on) => ["enabled", "recommended", "all", "typeAware", "denyWarnings"]
            .iter()
            .any(|word| key.ends_with(word))
            .then_some(*on),
        _ if !key.contains("rules") && !key.contains("categories") && !key.contains("domains") => None,
        Value::String(level) if ["error", "deny", "on", "all", "recommended"].contains(&level.as_str()) => Some(true),
        Value::String(level) => ["off", "allow", "warn", "info", "none"].contains(&level.as_str()).then_some(false),
        Value::Number(level) => Some(level.as_u64() == Some(2)),
        _ => None,
    };
    let (then, now) = (leaves(then), leaves(now));
    let state = |all: &BTreeMap<String, Value>, key: &str| fails(key, all.get(key)?);
    // A new warning, or a rule that only left the list of those that are off, is no loss.
    let is_lowered = |key: &&String| match (state(&then, key), state(&now, key)) {
        (Some(true), None) => !then[*key].is_boolean(),
        (Some(true), Some(false)) => true,
        (None, Some(false)) => now[*key] != "warn" || path.name().starts_with("biome"),
        _ => false,
    };
    let mut keys: Vec<&String> = then.keys().chain(now.keys()).filter(is_lowered).collect();
    keys.sort();
    keys.dedup();
    keys.iter().for_each(|key| {
        analysis.loosened("lint-loosened", path, format!("`{}` no longer fails the check.", key.replace(' ', ".")))
    });
    for key in then
        .keys()
        .filter(|key| (key.starts_with("extends\0") || key.starts_with("plugins\0")) && !now.contains_key(*key))
    {
        analysis.loosened("lint-loosened", path, format!("`{}` is gone.", key.replace('\0', ": ")));
    }
    // Biome lists what it includes, with `!` for what it does not, where an ignore file does the opposite.
    let ignored = |all: &BTreeMap<String, Value>| -> Vec<String> {
        let pattern = |(list, pattern): (&str, &str)| match list {
            _ if list.contains("overrides") => None,
            _ if list.ends_with("ignore") || list.ends_with("ignorePatterns") => Some(pattern.to_owned()),
            _ if list.ends_with("includes") => {
                pattern.strip_prefix('!').map(|pattern| pattern.trim_start_matches('!').to_owned())
            }
            _ => None,
        };
        all.keys().filter_map(|key| key.split_once('\0')).filter_map(pattern).collect()
    };
    let file = FileChange { then: None, now: Some(path.clone()) };
    newly_ignored(
        change,
        &file,
        ignored(&then).iter().map(String::as_str),
        ignored(&now).iter().map(String::as_str),
        analysis,
    );
}

/// Reports source files of the base that the patterns of `now` leave out, and those of `then` did not.
fn newly_ignored<'a>(
    change: &Change,
    file: &FileChange,
    then: impl Iterator<Item = &'a str>,
    now: impl Iterator<Item = &'a str>,
    analysis: &mut Analysis,
) {
    let folder = file.path().parent();
    let compile = |lines: &mut dyn Iterator<Item = &str>| {
        let mut builder = GitignoreBuilder::new("");
        lines.for_each(|line| drop(builder.add_line(None, line)));
        builder.build().ok()
    };
    let Some((then, now)) = compile(&mut { then }).zip(compile(&mut { now })) else { return };
    let is_newly_ignored = |path: &&RepoPath| {
        path.within(&folder).is_some_and(|rest| {
            now.matched_path_or_any_parents(rest, false).is_ignore()
                && !then.matched_path_or_any_parents(rest, false).is_ignore()
        })
    };
    // An ignored file that is not in the base is only of interest if it stands in for one that is.
    let matters = |path: &&RepoPath| match change.then.tree.entries().get(*path) {
        Some(entry) if !entry.ignored => has_code(path) && !is_foreign(path),
        _ => shadowed_by(change, path).is_some(),
    };
    let hidden: Vec<&RepoPath> = change.now.tree.entries().keys().filter(is_newly_ignored).filter(matters).collect();
    if !hidden.is_empty() {
        analysis.loosened("lint-loosened", file.path(), format!("The tools now ignore {}.", some_of(&hidden)));
    }
}
