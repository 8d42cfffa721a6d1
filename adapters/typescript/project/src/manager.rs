//! The project's package manager.

use std::path::Path;

use crate::manifest::Manifest;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Manager {
    Npm,
    Pnpm,
    Yarn,
    Bun,
}

impl Manager {
    pub fn of(root: &Path) -> Self {
        const SIGNS: [(Manager, &str); 5] = [
            (Manager::Pnpm, "pnpm-lock.yaml"),
            (Manager::Pnpm, "pnpm-workspace.yaml"),
            (Manager::Yarn, "yarn.lock"),
            (Manager::Bun, "bun.lock"),
            (Manager::Bun, "bun.lockb"),
        ];
        let manifest = Manifest::on_disk(root);
        let declared = manifest.json["packageManager"].as_str().unwrap_or_default();
        let by_name = SIGNS.iter().find(|(manager, _)| declared.starts_with(&manager.to_string()));
        let by_file = || SIGNS.iter().find(|(_, file)| declared.is_empty() && root.join(file).exists());
        by_name.or_else(by_file).map_or(Self::Npm, |(manager, _)| *manager)
    }
}

pub fn install_hint(root: &Path) -> String {
    format!("Run `{} install` in {}.", Manager::of(root), root.display())
}

/// The command that installs the project's dependencies from its lockfile, on a machine with only Node.
pub fn install_for_ci(root: &Path) -> String {
    match Manager::of(root) {
        Manager::Npm if root.join("package-lock.json").exists() => "npm ci".into(),
        Manager::Npm => "npm install".into(),
        Manager::Bun => "npm install --global bun && bun install --frozen-lockfile".into(),
        // Node no longer comes with Corepack.
        manager @ (Manager::Pnpm | Manager::Yarn) => {
            format!("npm install --global corepack && corepack enable && {manager} install --frozen-lockfile")
        }
    }
}
