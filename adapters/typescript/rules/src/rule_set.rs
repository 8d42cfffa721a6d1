//! The rules that are on in each package, with their matches cached by file content.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use forge_seam::{Digest, RepoPath, Tree};

use crate::catalogue::Catalogue;
use crate::packages::{Dependencies, has_file, packages_in};
use crate::selection::{Active, Hit, Selection, is_code};

type Hits = Arc<[Hit]>;

/// Which rules are on where. The base is judged by the same choice, so that turning a pack on makes no old code new.
pub struct RuleSet {
    pub root: PathBuf,
    packages: BTreeMap<RepoPath, (Dependencies, OnceLock<Selection>)>,
    choice: Option<(Arc<Catalogue>, Arc<Tree>)>,
    known: Mutex<HashMap<(RepoPath, Digest), Hits>>,
}

impl RuleSet {
    pub fn new(root: PathBuf, catalogue: Arc<Catalogue>, tree: &Arc<Tree>) -> Self {
        let packages =
            packages_in(tree).into_iter().map(|(dir, dependencies)| (dir, (dependencies, OnceLock::new()))).collect();
        Self { root, packages, choice: Some((catalogue, tree.clone())), known: Mutex::default() }
    }

    /// With one rule, whatever the packages are.
    pub fn with_one_rule(root: PathBuf, rule: Active) -> Self {
        let selection = Selection::new(RepoPath::root(), vec![rule]);
        Self {
            root,
            packages: [(RepoPath::root(), (Dependencies::default(), selection.into()))].into(),
            choice: None,
            known: Mutex::default(),
        }
    }

    pub fn selection(&self, path: &RepoPath) -> &Selection {
        let (dir, (dependencies, selection)) =
            path.ancestors().find_map(|dir| self.packages.get_key_value(&dir)).expect("the root is a package");
        selection.get_or_init(|| {
            let (catalogue, tree) = self.choice.as_ref().expect("a single rule is selected already");
            Selection::of(catalogue, dir.clone(), dependencies, &has_file(tree, dir))
        })
    }

    pub fn applies_to(&self, path: &RepoPath, only_cross_file: bool) -> bool {
        let selection = self.selection(path);
        let mut rules = selection.rules.iter().filter(|active| !only_cross_file || active.rule().is_cross_file());
        rules.any(|active| if active.rule().is_about_code() { is_code(path) } else { selection.covers(active, path) })
    }

    pub fn hits(&self, tree: &Tree, path: &RepoPath) -> Hits {
        let Some(entry) = tree.entries().get(path) else { return Arc::default() };
        let (key, known) = ((path.clone(), entry.digest), || self.known.lock().unwrap_or_else(PoisonError::into_inner));
        let earlier = known().get(&key).cloned();
        earlier.unwrap_or_else(|| {
            let hits: Hits = self.selection(path).hits_in(path, &tree.text(path).unwrap_or_default()).into();
            known().insert(key, hits.clone());
            hits
        })
    }
}
