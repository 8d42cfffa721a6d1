//! package.json, and the package manager.

use std::collections::BTreeMap;
use std::path::Path;
use std::{fmt, fs};

use serde_json::Value;

/// JSON as tools read their settings: with comments, trailing commas and perhaps a byte order mark.
pub fn parse_json(text: &str) -> Result<Value, jsonc_parser::errors::ParseError> {
    let options = jsonc_parser::ParseOptions { allow_missing_commas: false, ..Default::default() };
    jsonc_parser::parse_to_serde_value(text.trim_start_matches('\u{feff}'), &options)
}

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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Manager(&'static str);

impl Manager {
    pub fn of(root: &Path) -> Self {
        const SIGNS: [(&str, &str); 5] = [
            ("pnpm", "pnpm-lock.yaml"),
            ("pnpm", "pnpm-workspace.yaml"),
            ("yarn", "yarn.lock"),
            ("bun", "bun.lock"),
            ("bun", "bun.lockb"),
        ];
        let manifest = Manifest::on_disk(root);
        let declared = manifest.json["packageManager"].as_str().unwrap_or_default();
        let by_name = SIGNS.iter().find(|(name, _)| declared.starts_with(name));
        let by_file = || SIGNS.iter().find(|(_, file)| declared.is_empty() && root.join(file).exists());
        Self(by_name.or_else(by_file).map_or("npm", |(name, _)| name))
    }
}

impl fmt::Display for Manager {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }
}
