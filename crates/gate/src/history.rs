//! What ignored files were at the base. A commit does not have them, and a snapshot has only some.

use std::sync::Arc;

use forge_changes::Originals;
use forge_host::Workspace;
use forge_seam::{History, Past, RepoPath, Tree};
use ignore::gitignore::GitignoreBuilder;

pub struct IgnoredFiles {
    pub workspace: Arc<Workspace>,
    pub base: Arc<Tree>,
    /// `None` if the base is a commit.
    pub originals: Option<Originals>,
}

impl History for IgnoredFiles {
    fn past_of(&self, path: &RepoPath) -> Past {
        let is_fresh = self.workspace.has_changed_since(path, self.base.as_of());
        let unless_fresh = if is_fresh { Past::Unknown } else { Past::Same };
        let Some(originals) = &self.originals else {
            return if is_fresh && !is_ignored_in(&self.base, path) { Past::Was(None) } else { unless_fresh };
        };
        let original = originals.all().get(path).copied();
        match original {
            Some(None) => Past::Was(None),
            Some(Some(entry)) => {
                let bytes = self.workspace.store().and_then(|store| store.get(entry.digest));
                bytes.map_or(Past::Unknown, |bytes| Past::Was(Some((entry.kind, bytes))))
            }
            None if !is_fresh || self.base.is_opaque(path) => unless_fresh,
            None => Past::Was(self.base.file(path)),
        }
    }

    fn written(&self) -> Vec<RepoPath> {
        self.originals.iter().flat_map(|originals| Vec::from_iter(originals.all().keys().cloned())).collect()
    }
}

/// Whether the tree's own ignore files name `path`.
fn is_ignored_in(tree: &Tree, path: &RepoPath) -> bool {
    let ruling = |folder: RepoPath| {
        let mut rules = GitignoreBuilder::new("");
        tree.text(&folder.child(".gitignore"))?.lines().for_each(|line| drop(rules.add_line(None, line)));
        let rules = rules.build().ok()?;
        Some(rules.matched_path_or_any_parents(path.within(&folder)?, false))
            .filter(|found| !found.is_none())
            .map(|found| found.is_ignore())
    };
    path.parent().ancestors().find_map(ruling).unwrap_or(false)
}
