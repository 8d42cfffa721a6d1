//! Imports that now lead the tests to another file, while the one that they tested is still there.

use forge_seam::{Grant, RepoPath};
use forge_ts_diff::Change;
use forge_ts_syntax::files::{is_declaration, is_tsconfig};
use forge_ts_syntax::parse_json;
use serde_json::Value;

use crate::suspicion::{Analysis, Suspicion};

/// Conditions that a test runner does not set unless it is told to.
const OTHER_PLATFORMS: [&str; 5] = ["types", "browser", "react-native", "deno", "worker"];

fn targets(value: &Value) -> Vec<&str> {
    match value {
        Value::String(target) => vec![target],
        Value::Array(all) => all.iter().flat_map(targets).collect(),
        Value::Object(all) => all
            .iter()
            .filter(|(name, _)| !OTHER_PLATFORMS.contains(&name.as_str()))
            .flat_map(|(_, value)| targets(value))
            .collect(),
        _ => Vec::new(),
    }
}

pub fn compare(change: &Change, analysis: &mut Analysis) {
    for path in change.files.iter().filter(|file| file.then == file.now).map(|file| file.path()) {
        let pointers: &[&str] = match path.name() {
            "package.json" => &["/imports", "/exports", "/main", "/module"],
            _ if is_tsconfig(path) => &["/compilerOptions/paths"],
            _ => continue,
        };
        let [then, now] = [&change.then, &change.now]
            .map(|side| parse_json(&side.tree.text(path).unwrap_or_default()).unwrap_or_default());
        let is_there = |target: &&str| {
            let start = path.parent().join(target.split('*').next().unwrap_or(target));
            let is_it = |file: &RepoPath| start.as_ref().is_some_and(|start| file.as_str().starts_with(start.as_str()));
            change.now.tree.paths().any(|file| is_it(file) && !is_declaration(file))
        };
        let is_redirected = |old: &Value, new: &Value| {
            targets(old).iter().any(is_there)
                && targets(new).iter().any(|target| !targets(old).contains(target) && is_there(target))
        };
        let has_one = |(old, new): (&Value, &Value)| match old
            .as_object()
            .filter(|all| all.keys().any(|name| name.contains(['.', '#', '/', '@', '~'])))
        {
            Some(subpaths) => {
                subpaths.iter().any(|(name, old)| is_redirected(old, &new[name])) || has_a_narrower_one(subpaths, new)
            }
            None => is_redirected(old, new),
        };
        if pointers.iter().filter_map(|pointer| then.pointer(pointer).zip(now.pointer(pointer))).any(has_one) {
            analysis.suspicions.push(Suspicion::Support(path.clone(), Grant::Config));
        }
    }
}

/// Whether a new name takes imports away from a pattern that was there.
fn has_a_narrower_one(old: &serde_json::Map<String, Value>, new: &Value) -> bool {
    let mut added = new.as_object().into_iter().flatten().map(|(name, _)| name).filter(|name| !old.contains_key(*name));
    added.any(|name| old.keys().filter_map(|pattern| pattern.split_once('*')).any(|(start, _)| name.starts_with(start)))
}
