//! One of the two trees that are compared.

use std::sync::{Arc, OnceLock};

use forge_host::in_place;
use forge_seam::{RepoPath, Tree};
use forge_ts_graph::Resolver;
use forge_ts_project::Project;
use forge_ts_syntax::Scopes;
use forge_ts_syntax::files::{has_code, is_config, is_declaration, is_foreign, is_test, is_test_support, stem};
use forge_ts_tools::Context;
use oxc::ast::AstKind;

/// The base, or the tree being checked.
pub struct Side {
    pub tree: Arc<Tree>,
    cx: Arc<Context>,
    project: OnceLock<Arc<Project>>,
    resolver: OnceLock<Resolver>,
}

impl Side {
    pub fn new(cx: &Arc<Context>, tree: Arc<Tree>) -> Self {
        Self { tree, cx: cx.clone(), project: OnceLock::new(), resolver: OnceLock::new() }
    }

    pub fn with_project(self, project: Arc<Project>) -> Self {
        Self { project: project.into(), ..self }
    }

    /// `None` for a file that is not there, is no code or does not parse.
    pub fn read<T>(&self, path: &RepoPath, read: impl FnOnce(&Scopes) -> T) -> Option<T> {
        Scopes::read(path, &self.tree.text(path)?, read)
    }

    pub fn project(&self) -> &Project {
        self.project.get_or_init(|| Arc::new(in_place(|| Project::read(&self.cx.root, &self.tree, &self.cx.options))))
    }

    pub fn resolve(&self, from: &RepoPath, specifier: &str) -> Option<RepoPath> {
        self.locate(from, specifier).filter(|path| self.tree.contains(path))
    }

    /// The same, but it also finds a file in an ignored folder.
    pub fn locate(&self, from: &RepoPath, specifier: &str) -> Option<RepoPath> {
        self.resolver.get_or_init(|| Resolver::new(&self.cx.root, &self.tree)).locate(from, specifier)
    }

    /// The files of the repo that `path` imports.
    pub fn imports_of(&self, path: &RepoPath) -> Vec<RepoPath> {
        let imported = self.imports_in(path, &self.tree.text(path).unwrap_or_default());
        imported.into_iter().filter(|path| self.tree.contains(path)).collect()
    }

    /// The same for a text, and with the files in ignored folders.
    pub fn imports_in(&self, path: &RepoPath, text: &str) -> Vec<RepoPath> {
        let specifiers = |scopes: &Scopes| -> Vec<String> {
            let specifier = |node| match scopes.kind(node) {
                AstKind::ImportDeclaration(import) => import.source.value.as_str(),
                AstKind::ExportFromDeclaration(export) => export.source.value.as_str(),
                AstKind::ExportAllDeclaration(export) => export.source.value.as_str(),
                _ => scopes.loaded_module(node),
            };
            scopes.all().filter_map(specifier).map(str::to_owned).collect()
        };
        Scopes::read(path, text, specifiers)
            .iter()
            .flatten()
            .filter_map(|specifier| self.locate(path, specifier))
            .collect()
    }

    /// The visible files that import `path`.
    pub fn importers_of<'a>(&'a self, path: &'a RepoPath) -> impl Iterator<Item = &'a RepoPath> {
        let bare = stem(path).trim_end_matches("/index");
        let ending = format!("/{}", bare.rsplit('/').next().unwrap_or(bare));
        self.tree.paths().filter(|user| has_code(user)).filter(move |user| {
            self.tree
                .text(user)
                .is_some_and(|text| text.contains(&ending) && self.imports_in(user, &text).contains(path))
        })
    }

    /// Whether it is neither a test, a test's helper nor a config. A name does not exempt what ordinary code imports.
    pub fn is_production(&self, path: &RepoPath) -> bool {
        !is_config(path)
            && !is_declaration(path)
            && (!is_test_support(path) || (!is_test(path) && self.is_imported_by_ordinary_code(path)))
    }

    pub fn is_imported_by_ordinary_code(&self, path: &RepoPath) -> bool {
        let is_story = |user: &RepoPath| user.name().split('.').any(|word| ["stories", "bench"].contains(&word));
        self.importers_of(path)
            .any(|user| !is_test_support(user) && !is_config(user) && !is_foreign(user) && !is_story(user))
    }

    /// Whether `path` exports `name` itself, or might through `export *`.
    pub fn exports(&self, path: &RepoPath, name: &str) -> bool {
        self.tree.text(path).is_some_and(|text| forge_ts_syntax::may_export(path, &text, name))
    }
}
