//! What is in node_modules.

use std::path::{Path, PathBuf};

use forge_seam::Fault;

use crate::Project;
use crate::manager::install_hint;
use crate::manifest::Manifest;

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

/// A member's name may lead to its twin in another checkout, whose code would then be judged in the place of this one's.
pub fn foreign_link(root: &Path, project: &Project) -> Option<Fault> {
    let pairs = project.packages.iter().flat_map(|user| project.packages.iter().map(move |used| (user, used)));
    pairs.filter(|(user, used)| Project::uses(user, used)).find_map(|(user, used)| {
        let real = installed(&user.dir.on_disk(root), &used.manifest.name)?.canonicalize().ok()?;
        let is_twin = !real.starts_with(root)
            && real.ends_with(used.dir.as_str())
            && !real.iter().any(|part| part == "node_modules");
        let cause = format!("{} resolves to {}, which is in another checkout", used.manifest.name, real.display());
        is_twin.then(|| {
            Fault::new(
                cause,
                format!(
                    "Give this checkout a node_modules of its own, in the place of any link. {}",
                    install_hint(root)
                ),
            )
        })
    })
}

/// This machine as npm's packages of binaries name it, such as `linux-x64`.
pub fn platform() -> String {
    let system = std::env::consts::OS.replace("macos", "darwin");
    format!("{system}-{}", std::env::consts::ARCH.replace("x86_64", "x64").replace("aarch64", "arm64"))
}
