//! Finding a project's root, and whether it is installed.

use std::fs;
use std::path::{Path, PathBuf};

use forge_seam::Fault;

use crate::project::{Manager, Manifest, member_patterns};

/// The nearest package around `start`, or the workspace that it is a member of.
pub fn root(start: &Path, ceiling: &Path) -> Option<PathBuf> {
    let above = || start.ancestors().take_while(|folder| folder.starts_with(ceiling));
    let holding = |name: &str| above().find(|folder| folder.join(name).is_file());
    let Some(nearest) = holding("package.json").or_else(|| holding("tsconfig.json")) else {
        return (ceiling.join(".git").exists() && has_package_below(ceiling, 2)).then(|| ceiling.to_owned());
    };
    let owns = |folder: &&Path| {
        let member = nearest.strip_prefix(folder).ok().and_then(Path::to_str);
        let patterns =
            member_patterns(&Manifest::on_disk(folder), fs::read_to_string(folder.join("pnpm-workspace.yaml")).ok());
        member.is_some_and(|member| !member.is_empty() && patterns.matches(member))
    };
    Some(above().filter(owns).last().unwrap_or(nearest).to_owned())
}

/// Whether there is a package a little further down, as in a repo with a `frontend` folder.
fn has_package_below(folder: &Path, depth: usize) -> bool {
    let visible = |child: &fs::DirEntry| {
        !child.file_name().to_string_lossy().starts_with('.') && child.file_name() != "node_modules"
    };
    let mut children = fs::read_dir(folder).into_iter().flatten().flatten().filter(visible).map(|child| child.path());
    depth > 0 && children.any(|child| child.join("package.json").is_file() || has_package_below(&child, depth - 1))
}

/// The folder of the installed package `name`, as Node would find it from `from`.
pub fn installed(from: &Path, name: &str) -> Option<PathBuf> {
    from.ancestors()
        .map(|folder| folder.join("node_modules").join(name))
        .find(|folder| folder.join("package.json").is_file())
}

/// The major and minor version of the package in `folder`.
pub fn version_of(folder: &Path) -> (u32, u32) {
    let version = Manifest::on_disk(folder).version;
    let mut numbers = version.split('.').map(|number| number.parse().unwrap_or(0));
    (numbers.next().unwrap_or(0), numbers.next().unwrap_or(0))
}

pub fn missing_dependencies(root: &Path) -> Option<Fault> {
    let manifest = Manifest::on_disk(root);
    let wanted: Vec<&str> = manifest.dependency_names().collect();
    let none_there = !wanted.is_empty() && !wanted.iter().any(|name| installed(root, name).is_some());
    (none_there && !root.join(".pnp.cjs").exists())
        .then(|| Fault::new("the project's dependencies are not installed", install_hint(root)))
}

pub fn install_hint(root: &Path) -> String {
    format!("Run `{} install` in {}.", Manager::of(root), root.display())
}

/// This machine as npm's packages of binaries name it, such as `linux-x64`.
pub fn platform() -> String {
    let system = std::env::consts::OS.replace("macos", "darwin");
    format!("{system}-{}", std::env::consts::ARCH.replace("x86_64", "x64").replace("aarch64", "arm64"))
}

/// The command that installs the project's dependencies from its lockfile, on a machine with only Node.
pub fn install_for_ci(root: &Path) -> String {
    match Manager::of(root).to_string().as_str() {
        "npm" if root.join("package-lock.json").exists() => "npm ci".into(),
        "npm" => "npm install".into(),
        "bun" => "npm install --global bun && bun install --frozen-lockfile".into(),
        manager => format!("corepack enable && {manager} install --frozen-lockfile"),
    }
}
