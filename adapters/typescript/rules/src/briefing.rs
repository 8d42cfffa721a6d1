//! What the packs tell the model before it writes.

use std::path::Path;
use std::sync::Arc;

use forge_seam::{Level, RuleSettings};
use forge_ts_project::{Manifest, member_patterns};

use crate::catalogue::Catalogue;
use crate::pack::Pack;
use crate::packages::Dependencies;

/// The packs that are on, as far as the manifests near the top tell. There is no time for a scan before the first request.
fn enabled_packs(root: &Path, settings: &RuleSettings) -> Option<(Catalogue, Vec<Arc<Pack>>)> {
    const MOST_FOLDERS: usize = 300;
    let (catalogue, manifest, mut dependencies) =
        (Catalogue::load(root, settings).ok()?, Manifest::on_disk(root), Dependencies::default());
    dependencies.add(&manifest.json);
    let workspace_file = std::fs::read_to_string(root.join("pnpm-workspace.yaml")).ok();
    if workspace_file.is_some() || !manifest.json["workspaces"].is_null() {
        let members = member_patterns(&manifest, workspace_file);
        let mut walk = ignore::WalkBuilder::new(root);
        walk.max_depth(Some(2)).filter_entry(|entry| {
            entry.file_name() != "node_modules" && entry.file_type().is_some_and(|kind| kind.is_dir())
        });
        let is_member = |entry: &ignore::DirEntry| {
            entry.path().strip_prefix(root).ok().and_then(Path::to_str).is_some_and(|dir| members.matches(dir))
        };
        walk.build()
            .flatten()
            .take(MOST_FOLDERS)
            .filter(is_member)
            .for_each(|entry| dependencies.add(&Manifest::on_disk(entry.path()).json));
    }
    let is_off = |pack: &Pack| settings.rules.get(&pack.name).is_some_and(|setting| setting.level == Some(Level::Off));
    let packs = catalogue
        .packs
        .iter()
        .filter(|pack| !is_off(pack) && catalogue.trigger(pack, &dependencies, &|_| false).is_ok())
        .cloned()
        .collect();
    Some((catalogue, packs))
}

/// The user's own packs come first, then those for the project's libraries.
pub fn conventions(root: &Path, settings: &RuleSettings) -> Vec<String> {
    const BUDGET: usize = 1800;
    let Some((catalogue, mut packs)) = enabled_packs(root, settings) else { return Vec::new() };
    packs.sort_by_key(|pack| (pack.origin.is_none(), pack.header.dependencies.0.is_empty()));
    let lines = packs
        .iter()
        .flat_map(|pack| &pack.header.conventions)
        .filter(|(profile, _)| catalogue.has_profile(**profile))
        .flat_map(|(_, lines)| lines);
    let mut spent = 0;
    let fits = |line: &&String| {
        spent += line.len();
        spent <= BUDGET
    };
    lines.take_while(fits).map(|line| line.trim().to_owned()).collect()
}

/// Each with the pack that it comes from.
pub fn guards(root: &Path, settings: &RuleSettings) -> Vec<(String, String)> {
    let packs = enabled_packs(root, settings).map(|(_, packs)| packs).unwrap_or_default();
    packs
        .iter()
        .filter_map(|pack| Some((format!("the pack {}", pack.name), pack.guards.as_ref()?.to_string())))
        .collect()
}
