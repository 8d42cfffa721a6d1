//! How the settings name ESLint plugins.

use std::path::Path;

/// As ESLint shortens it: `eslint-plugin-a` is `a`, and `@a/eslint-plugin` is `@a`. A file goes by its name.
pub fn plugin_name(plugin: &str) -> String {
    let path = Path::new(plugin);
    let file = path
        .with_extension("")
        .iter()
        .rev()
        .find(|name| *name != "index")
        .map(|name| name.to_string_lossy().into_owned());
    let name = file.filter(|_| is_file(plugin)).unwrap_or(plugin.into());
    name.replace("eslint-plugin-", "").trim_end_matches("/eslint-plugin").to_owned()
}

pub fn is_file(plugin: &str) -> bool {
    plugin.starts_with(['.', '/'])
}
