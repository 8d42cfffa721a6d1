//! Which crate may depend on which.

use anyhow::Result;

/// Each may use those before it.
const LAYERS: &[&str] = &[
    "seam",
    "hashline",
    "config",
    "model",
    "sandbox",
    "host",
    "changes",
    "gate",
    "agent",
    "extensions",
    "workflows",
    "term",
    "cli",
];
const OPEN_TO_ADAPTERS: &[&str] = &["seam", "host"];

/// The dependencies in the `manifest` of the crate in `folder` that it may not have.
pub fn barred(folder: &str, manifest: &str) -> Result<Vec<String>> {
    let manifest: toml::Table = toml::from_str(manifest)?;
    let for_targets = manifest.get("target").and_then(toml::Value::as_table).into_iter().flat_map(|all| all.values());
    let tables = for_targets.filter_map(|target| target.get("dependencies")).chain(manifest.get("dependencies"));
    let names = tables.filter_map(toml::Value::as_table).flat_map(|table| table.keys());
    Ok(names.filter(|name| name.strip_prefix("forge-").is_some_and(|name| !may_use(folder, name))).cloned().collect())
}

fn may_use(folder: &str, name: &str) -> bool {
    let layer = |name| LAYERS.iter().position(|layer| *layer == name);
    match folder.split_once('/') {
        Some(("crates", "cli")) => true,
        Some(("crates", own)) if name == "model" => layer(own) >= layer("agent"),
        Some(("crates", own)) => layer(name).is_some() && layer(name) < layer(own),
        Some(("adapters", _)) => layer(name).is_none() || OPEN_TO_ADAPTERS.contains(&name),
        _ => true,
    }
}
