//! The packages of a tree, and what each depends on.

use std::collections::BTreeMap;

use forge_seam::{RepoPath, Tree};
use forge_ts_syntax::parse_json;
use serde_json::Value;

use crate::pack::Pack;

/// What a package declares, with the range of each. A member of a workspace also has what the root declares.
#[derive(Clone, Default)]
pub struct Dependencies(pub BTreeMap<String, String>);

impl Dependencies {
    pub fn add(&mut self, manifest: &Value) {
        let groups = ["dependencies", "devDependencies", "peerDependencies", "optionalDependencies"]
            .map(|group| manifest[group].as_object());
        for (name, range) in groups.into_iter().flatten().flatten() {
            self.0.entry(name.clone()).or_insert_with(|| range.as_str().unwrap_or_default().into());
        }
    }

    /// A range that names no number, such as `latest` or `catalog:`, is taken to be recent.
    pub fn is_at_least(&self, name: &str, major: u32) -> bool {
        let first_number =
            |range: &String| range.split(|c: char| !c.is_ascii_digit()).find_map(|digits| digits.parse::<u32>().ok());
        self.0
            .get(name)
            .is_some_and(|range| range.starts_with("catalog:") || first_number(range).is_none_or(|own| own >= major))
    }
}

pub fn manifest_in(tree: &Tree, dir: &RepoPath) -> Value {
    tree.text(&dir.child("package.json")).and_then(|text| parse_json(&text).ok()).unwrap_or_default()
}

/// The packages' folders, with the root's, and what each depends on.
pub fn packages_in(tree: &Tree) -> BTreeMap<RepoPath, Dependencies> {
    let folders =
        tree.paths().filter(|path| path.name() == "package.json").map(RepoPath::parent).chain([RepoPath::root()]);
    let manifests: BTreeMap<RepoPath, Value> = folders.map(|dir| (dir.clone(), manifest_in(tree, &dir))).collect();
    let of = |dir: &RepoPath| {
        let mut dependencies = Dependencies::default();
        dir.ancestors().filter_map(|above| manifests.get(&above)).for_each(|manifest| dependencies.add(manifest));
        (dir.clone(), dependencies)
    };
    manifests.keys().map(of).collect()
}

pub fn has_file<'a>(tree: &'a Tree, dir: &'a RepoPath) -> impl Fn(&Pack) -> bool + 'a {
    move |pack| tree.paths().any(|path| path.within(dir).is_some() && pack.header.files.contain(path))
}
