//! A change may add to the repo's own packs, but not loosen the rules that judge it.

use forge_seam::{ChangeKind, CheckName, Finding, Grant, OWN_FOLDER, RepoPath, Tree};
use forge_ts_tools::Context;
use serde_json::Value;

use crate::plugins::is_file;

const PROSE_KEYS: [&str; 8] = ["message", "why", "fix", "bad", "good", "example_file", "description", "conventions"];

/// The header, or each rule, without what only explains it.
fn logic_of(tree: &Tree, path: &RepoPath) -> Vec<Value> {
    let document: Value = tree.text(path).and_then(|text| forge_seam::from_yaml(&text).ok()).unwrap_or_default();
    let mut parts = document["rules"].as_array().cloned().unwrap_or(vec![document]);
    parts
        .iter_mut()
        .filter_map(Value::as_object_mut)
        .for_each(|fields| fields.retain(|key, _| !PROSE_KEYS.contains(&key.as_str())));
    parts
}

pub fn findings(cx: &Context, base: &Tree, tree: &Tree) -> Vec<Finding> {
    let settings = &cx.options.rules;
    let folders: Vec<RepoPath> =
        settings.packs.iter().cloned().chain([format!("{OWN_FOLDER}/packs")]).filter_map(RepoPath::new).collect();
    let plugins: Vec<RepoPath> =
        settings.plugins.iter().filter(|plugin| is_file(plugin)).filter_map(RepoPath::new).collect();
    // A plugin in a folder of its own may load its rules from there.
    let is_plugins = |path: &RepoPath| {
        plugins.iter().any(|plugin| {
            path.within(plugin).is_some()
                || (plugin.name().starts_with("index.") && path.within(&plugin.parent()).is_some())
        })
    };
    let is_loosened = |path: &RepoPath| {
        let is_packs = folders.iter().any(|folder| path.within(folder).is_some())
            && ["pack.y", "rules.y"].iter().any(|start| path.name().to_lowercase().starts_with(start));
        let now = std::cell::LazyCell::new(|| logic_of(tree, path));
        is_plugins(path) || (is_packs && logic_of(base, path).iter().any(|part| !now.contains(part)))
    };
    let changes = tree
        .visible_changes_since(base)
        .into_iter()
        .filter(|change| change.kind != ChangeKind::Created && is_loosened(&change.path));
    let finding = |path| {
        Finding::error(
            CheckName::Rules,
            "integrity/rule-pack",
            "A rule that judges this change was changed or removed.",
        )
        .in_file(path)
    };
    changes.map(|change| Finding { grant: Some(Grant::Config), ..finding(change.path) }).collect()
}
