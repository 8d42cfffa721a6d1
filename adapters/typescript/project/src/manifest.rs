//! A package.json.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use forge_ts_syntax::parse_json;
use serde_json::Value;

#[derive(Clone, Debug, Default)]
pub struct Manifest {
    pub name: String,
    pub version: String,
    pub is_module: bool,
    pub scripts: BTreeMap<String, String>,
    pub json: Value,
}

impl Manifest {
    pub fn new(json: Value) -> Self {
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let scripts =
            json["scripts"].as_object().into_iter().flatten().map(|(name, line)| (name.clone(), text(line))).collect();
        Self {
            name: text(&json["name"]),
            version: text(&json["version"]),
            is_module: json["type"] == "module",
            scripts,
            json,
        }
    }

    /// Empty if `folder` has none that can be read.
    pub fn on_disk(folder: &Path) -> Self {
        Self::new(parse_json(&fs::read_to_string(folder.join("package.json")).unwrap_or_default()).unwrap_or_default())
    }

    pub fn dependency_names(&self) -> impl Iterator<Item = &str> {
        let groups = ["dependencies", "devDependencies"].into_iter().filter_map(|group| self.json[group].as_object());
        groups.flat_map(|group| group.keys().map(String::as_str))
    }

    pub fn depends_on(&self, name: &str) -> bool {
        self.dependency_names().any(|dependency| dependency == name)
    }
}
