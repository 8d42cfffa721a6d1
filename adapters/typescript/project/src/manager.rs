//! The project's package manager.

use std::fmt;
use std::path::Path;

use crate::manifest::Manifest;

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

pub fn install_hint(root: &Path) -> String {
    format!("Run `{} install` in {}.", Manager::of(root), root.display())
}

/// The command that installs the project's dependencies from its lockfile, on a machine with only Node.
pub fn install_for_ci(root: &Path) -> String {
    match Manager::of(root).to_string().as_str() {
        "npm" if root.join("package-lock.json").exists() => "npm ci".into(),
        "npm" => "npm install".into(),
        "bun" => "npm install --global bun && bun install --frozen-lockfile".into(),
        // Node no longer comes with Corepack.
        manager => format!("npm install --global corepack && corepack enable && {manager} install --frozen-lockfile"),
    }
}
