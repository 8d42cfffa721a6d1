//! Which paths a model's tools may reach.

use std::fs;
use std::path::{Component, Path, PathBuf};

use forge_seam::RepoPath;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("`{0}` is outside the repo. Use a path relative to the repo's root")]
    Outside(String),
    #[error("`{0}` is inside `{1}`, which is off limits")]
    Closed(String, String),
    #[error("`{0}` may hold secrets, so it is off limits")]
    Secret(String),
}

/// The file that `asked` leads to, through any links, if both the name and the file are within reach.
pub(crate) fn resolve(
    root: &Path,
    closed: &[&str],
    is_secret: impl Fn(&RepoPath) -> bool,
    asked: &str,
) -> Result<RepoPath, Refusal> {
    let outside = || Refusal::Outside(asked.to_owned());
    let named = RepoPath::new(asked).or_else(|| RepoPath::below(root, asked));
    let real = RepoPath::below(root, follow_links(&root.join(asked)).ok_or_else(outside)?).ok_or_else(outside)?;
    for path in named.iter().chain([&real]) {
        // File systems that ignore letter case would take `.GIT` for `.git`.
        let shut = |part: &&str| closed.iter().copied().chain([".git"]).any(|name| name.eq_ignore_ascii_case(part));
        if let Some(folder) = path.parts().find(shut) {
            return Err(Refusal::Closed(asked.to_owned(), folder.to_owned()));
        }
        if is_secret(path) {
            return Err(Refusal::Secret(asked.to_owned()));
        }
    }
    Ok(real)
}

/// Like `fs::canonicalize`, but the path, or a link's target, need not exist yet.
fn follow_links(path: &Path) -> Option<PathBuf> {
    const MOST_LINKS: usize = 40;
    let mut path = path.to_owned();
    'again: for _ in 0..MOST_LINKS {
        let mut real = PathBuf::new();
        let mut rest = path.components();
        while let Some(component) = rest.next() {
            match component {
                Component::ParentDir => drop(real.pop()),
                component => real.push(component),
            }
            if let Ok(target) = fs::read_link(&real) {
                path = real.parent()?.join(target).join(rest.as_path());
                continue 'again;
            }
        }
        return Some(fs::canonicalize(&real).unwrap_or(real));
    }
    None
}
