//! Finding a project's root.

use std::fs;
use std::path::{Path, PathBuf};

use crate::{Manifest, member_patterns};

/// The nearest package around `start`, or the workspace that it is a member of.
pub fn find_root(start: &Path, ceiling: &Path) -> Option<PathBuf> {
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
