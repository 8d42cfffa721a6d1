//! Which file imports which, and which statement uses which name. It follows the tree from edit to edit.
//!
//! It decides where to look first. No green rests on its edges.

mod impact;
mod links;
mod module;
mod providers;
mod ranking;
mod resolve;
mod shape;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use forge_seam::{ChangeKind, Digest, RepoPath, Tree};
use forge_ts_syntax::files::{has_code, stem};
use rayon::prelude::*;
use tracing::instrument;

pub use impact::Regions;
pub use links::Link;
pub use module::hash;
pub use providers::{Origin, Provider};
pub use resolve::Resolver;

use module::Module;

pub struct Graph {
    root: PathBuf,
    state: Mutex<View>,
    unread: Mutex<BTreeSet<RepoPath>>,
}

/// The graph of one tree.
#[derive(Default)]
pub struct View {
    tree: Option<Arc<Tree>>,
    nodes: BTreeMap<RepoPath, Node>,
    importers: HashMap<RepoPath, BTreeSet<RepoPath>>,
    /// Every version that has been read, by its content and its kind of file.
    modules: HashMap<(Digest, String), Arc<Module>>,
}

struct Node {
    module: Arc<Module>,
    /// Where each of its requests leads.
    targets: Vec<Option<RepoPath>>,
}

impl Graph {
    pub fn new(root: &Path) -> Self {
        Self { root: root.to_owned(), state: Mutex::default(), unread: Mutex::default() }
    }

    /// The files in ignored folders that imports have been seen to lead to.
    pub fn unread_imports(&self) -> BTreeSet<RepoPath> {
        self.unread.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Brings the graph up to date with `tree` and asks it something, off the threads that serve I/O.
    #[instrument(name = "import_graph", level = "debug", skip_all)]
    pub async fn ask<T: Send + 'static>(
        self: &Arc<Self>,
        tree: &Arc<Tree>,
        question: impl FnOnce(&mut View) -> T + Send + 'static,
    ) -> T {
        let (this, tree) = (self.clone(), tree.clone());
        forge_host::in_background(move || question(&mut this.at(&tree))).await
    }

    fn at(&self, tree: &Arc<Tree>) -> MutexGuard<'_, View> {
        let mut view = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        view.update(&self.root, tree, &self.unread);
        view
    }
}

impl View {
    fn update(&mut self, root: &Path, tree: &Arc<Tree>, unread: &Mutex<BTreeSet<RepoPath>>) {
        let earlier = self.tree.replace(tree.clone());
        let changes = earlier
            .as_ref()
            .map(|earlier| if Arc::ptr_eq(earlier, tree) { Vec::new() } else { tree.changes_since(earlier) });
        let needs_reload = earlier.is_none_or(|earlier| earlier.epoch() != tree.epoch())
            || changes.iter().flatten().any(|change| change.path.extension() == "json");
        let changes = changes.unwrap_or_default();
        let mut stale: BTreeSet<RepoPath> = changes.iter().map(|change| change.path.clone()).filter(has_code).collect();
        if needs_reload {
            stale.extend(tree.entries().keys().filter(|path| has_code(path)).cloned());
        }
        // A file that comes or goes changes where the imports of its name, or of its folder, lead.
        let comings = changes.iter().filter(|change| change.kind != ChangeKind::Modified).map(|change| &change.path);
        let names: BTreeSet<&str> = comings.flat_map(|path| stem(path).rsplit('/').take(2)).collect();
        if !names.is_empty() {
            let may_lead_there = |request: &String| {
                request.rsplit('/').find(|part| !part.is_empty()).is_some_and(|last| {
                    last.trim_matches('.').is_empty() || names.iter().any(|name| last.starts_with(name))
                })
            };
            stale.extend(
                self.nodes
                    .iter()
                    .filter(|(_, node)| node.module.requests.iter().any(may_lead_there))
                    .map(|(path, _)| path.clone()),
            );
        }
        if !stale.is_empty() {
            tracing::debug!(files = stale.len(), needs_reload, "updating");
        }
        let resolver = std::sync::LazyLock::new(|| Resolver::new(root, tree));
        let resolve = |from: &RepoPath, request: &str| {
            let mut target = resolver.locate(from, request);
            if let Some(path) = target.take_if(|path| !tree.contains(path)) {
                unread.lock().unwrap_or_else(PoisonError::into_inner).insert(path);
            }
            target
        };
        let read = |path: RepoPath| {
            let node = self.module_in(tree, &path).map(|module| {
                let same = self
                    .nodes
                    .get(&path)
                    .filter(|node| !needs_reload && names.is_empty() && node.module.requests == module.requests);
                let targets = same.map_or_else(
                    || module.requests.iter().map(|request| resolve(&path, request)).collect(),
                    |node| node.targets.clone(),
                );
                Node { module, targets }
            });
            (path, node)
        };
        for (path, node) in stale.into_par_iter().map(read).collect::<Vec<_>>() {
            for target in self.nodes.remove(&path).into_iter().flat_map(|node| node.targets).flatten() {
                self.importers.entry(target).or_default().remove(&path);
            }
            let Some(node) = node else { continue };
            node.targets
                .iter()
                .flatten()
                .for_each(|target| _ = self.importers.entry(target.clone()).or_default().insert(path.clone()));
            self.modules.insert(version(tree, &path).expect("it was just read"), node.module.clone());
            self.nodes.insert(path, node);
        }
    }

    /// A file of any tree, read only if that content has not been read before.
    fn module_in(&self, tree: &Tree, path: &RepoPath) -> Option<Arc<Module>> {
        let known = self.modules.get(&version(tree, path)?).cloned();
        known.or_else(|| Some(Arc::new(Module::read(path, &tree.text(path)?))))
    }

    pub fn importers_of(&self, path: &RepoPath) -> impl Iterator<Item = &RepoPath> {
        self.importers.get(path).into_iter().flatten()
    }

    /// `files`, and all that they import, however indirectly.
    pub fn reached_from(&self, mut files: Vec<RepoPath>) -> Vec<RepoPath> {
        let mut seen: BTreeSet<RepoPath> = files.iter().cloned().collect();
        while let Some(file) = files.pop() {
            let targets = self.nodes.get(&file).into_iter().flat_map(|node| node.targets.iter().flatten());
            files.extend(targets.filter(|target| seen.insert((*target).clone())).cloned());
        }
        seen.into_iter().collect()
    }

    pub fn has_same_imports(&self, earlier: &Tree, path: &RepoPath) -> bool {
        let imports = |module: &Module| (module.requests.clone(), module.directives);
        !has_code(path)
            || self.module_in(earlier, path).as_deref().map(imports)
                == self.nodes.get(path).map(|node| imports(&node.module))
    }

    /// Equal for two trees in which `files` are the same files, and differ at most in code that no other file can see.
    pub fn shape_of<'a>(&self, files: impl IntoIterator<Item = &'a RepoPath>) -> Digest {
        let mut hasher = blake3::Hasher::new();
        for path in files {
            hasher.update(path.as_str().as_bytes());
            match (self.nodes.get(path), self.tree.as_ref().and_then(|tree| tree.entries().get(path))) {
                (Some(node), Some(entry)) if entry.kind != forge_seam::EntryKind::Symlink => {
                    hasher.update(&node.module.shape.to_le_bytes())
                }
                (_, entry) => hasher.update(entry.map(|entry| entry.digest.to_string()).unwrap_or_default().as_bytes()),
            };
        }
        hasher.finalize().into()
    }
}

fn version(tree: &Tree, path: &RepoPath) -> Option<(Digest, String)> {
    let kind = format!("{}{}", &path.as_str()[stem(path).len()..], forge_ts_syntax::files::is_test(path));
    Some((tree.digest(path)?, kind))
}
