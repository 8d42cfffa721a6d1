//! Running test files in the scratch copy, with mutants and `helpers/mutants.ts` written into it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use forge_host::in_place;
use forge_seam::{Check, CheckName, EntryKind, Outcome, RepoPath, ScratchCopy, Tree};
use forge_ts_syntax::Ending;
use forge_ts_tools::Helper;
use serde_json::json;

use crate::mutants::{Mutant, with_switches};

const HARNESS_NAME: &str = "forge-mutants.mjs";

pub struct Harness<'a> {
    pub scratch: &'a dyn ScratchCopy,
    pub tree: &'a Tree,
    pub mutants: &'a [Mutant],
    /// The likeliest to notice first.
    pub tests: &'a [RepoPath],
}

impl Harness<'_> {
    pub async fn run(&self, files: impl IntoIterator<Item = (RepoPath, String)>, tests: &[usize]) -> Outcome {
        let tree =
            self.tree.with(files.into_iter().map(|(path, text)| (path, Some((EntryKind::File, text.into_bytes())))));
        let tests: Vec<RepoPath> = tests.iter().map(|test| self.tests[*test].clone()).collect();
        self.scratch.run(&Arc::new(tree), Check::own(CheckName::Tests), Some(&tests)).await
    }

    pub fn text(&self, path: &RepoPath) -> String {
        in_place(|| self.tree.text(path)).unwrap_or_default()
    }

    pub fn with_switches(&self) -> BTreeMap<RepoPath, String> {
        let paths: BTreeSet<&RepoPath> = self.mutants.iter().map(|mutant| &mutant.path).collect();
        let switched = |path: &RepoPath| {
            let own = self.mutants.iter().enumerate().filter(|(_, mutant)| mutant.path == *path);
            (path.clone(), with_switches(&self.text(path), own))
        };
        paths.into_iter().map(switched).collect()
    }

    /// The statement that gives `test` a function of the harness, which is added to `files`.
    pub fn import_of(&self, function: &str, test: &RepoPath, files: &mut BTreeMap<RepoPath, String>) -> String {
        let package = test.ancestors().find(|folder| self.tree.contains(&folder.child("package.json")));
        let harness = package.unwrap_or(RepoPath::root()).child(HARNESS_NAME);
        let module = json!(Ending::Own.relative(test, &harness));
        files.entry(harness).or_insert_with(|| Helper::Mutants.javascript());
        format!("import {{ {function} as __forge }} from {module}; ")
    }
}
