//! Changes as diffs.

use std::time::Duration;

use forge_host::{Workspace, clip, is_binary};
use forge_seam::{Change, ChangeKind, RepoPath, Tree};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileChange {
    pub path: RepoPath,
    pub kind: ChangeKind,
    pub added: usize,
    pub removed: usize,
    /// The hunks of a unified diff. Empty for a binary or secret file.
    pub diff: String,
    /// The whole file before and after, for a front end that draws its own diff. `None` for a large one too.
    #[serde(skip)]
    pub texts: Option<Box<[String; 2]>>,
}

impl FileChange {
    pub fn between(workspace: &Workspace, path: &RepoPath, before: Option<&[u8]>, after: Option<&[u8]>) -> Self {
        let kind = ChangeKind::between(before.is_some(), after.is_some());
        let sides = [before, after].map(Option::unwrap_or_default);
        let shown = !workspace.is_secret(path) && !sides.iter().any(|bytes| is_binary(bytes));
        let [old, new] = sides.map(|bytes| String::from_utf8_lossy(if shown { bytes } else { &[] }));
        let diff = similar::TextDiff::configure().timeout(Duration::from_millis(500)).diff_lines(&old, &new);
        let count = |tag| diff.iter_all_changes().filter(|change| change.tag() == tag).count();
        let (added, removed) = (count(similar::ChangeTag::Insert), count(similar::ChangeTag::Delete));
        let hunks = diff.unified_diff().context_radius(2).missing_newline_hint(false).to_string();
        let texts = (shown && old.len() + new.len() < 1 << 20).then(|| Box::new([old.to_string(), new.to_string()]));
        Self { path: path.clone(), kind, added, removed, diff: clip(&hunks, 64 << 10), texts }
    }
}

/// A patch that turns `from` into `to`, as far as their files are text and no secret.
pub fn patch(workspace: &Workspace, from: &Tree, to: &Tree) -> String {
    let one = |change: Change| {
        let path = Some(change.path).filter(|path| !workspace.is_secret(path))?;
        let side = |tree: &Tree, prefix: &str| match tree.raw(&path) {
            Some(bytes) => Some((format!("{prefix}/{path}\t"), String::from_utf8(bytes).ok()?)),
            None => Some(("/dev/null".to_owned(), String::new())),
        };
        let ((old_name, old), (new_name, new)) = (side(from, "a")?, side(to, "b")?);
        let diff = similar::TextDiff::configure().timeout(Duration::from_secs(1)).diff_lines(&old, &new);
        Some(diff.unified_diff().header(&old_name, &new_name).to_string())
    };
    to.visible_changes_since(from).into_iter().filter_map(one).collect()
}
