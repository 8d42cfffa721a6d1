//! Which folders are the packages of a workspace.

use globset::{GlobBuilder, GlobMatcher};
use serde_json::Value;

use crate::Manifest;

/// Globs in which one that starts with `!` takes matches away.
pub struct Patterns(Vec<(bool, GlobMatcher)>);

impl Patterns {
    pub fn new<'a>(globs: impl IntoIterator<Item = &'a str>) -> Self {
        let compile = |glob: &str| {
            let bare = glob.trim_start_matches('!').trim_start_matches("./").trim_end_matches('/');
            Some((
                !glob.starts_with('!'),
                GlobBuilder::new(bare).literal_separator(true).build().ok()?.compile_matcher(),
            ))
        };
        Self(globs.into_iter().filter_map(compile).collect())
    }

    pub fn matches(&self, text: &str) -> bool {
        let hit = |wanted: bool| {
            self.0
                .iter()
                .any(|(adds, glob)| *adds == wanted && (glob.is_match(text) || glob.is_match(format!("{text}/"))))
        };
        hit(true) && !hit(false)
    }
}

pub fn member_patterns(root: &Manifest, pnpm_workspace: Option<String>) -> Patterns {
    let pnpm: Value = pnpm_workspace.and_then(|text| serde_saphyr::from_str(&text).ok()).unwrap_or_default();
    let lists = [&pnpm["packages"], &root.json["workspaces"], &root.json["workspaces"]["packages"]];
    Patterns::new(lists.into_iter().filter_map(Value::as_array).flatten().filter_map(Value::as_str))
}
