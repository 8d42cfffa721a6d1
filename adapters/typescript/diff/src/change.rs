//! Which files were edited or moved, and which names were renamed.

use std::collections::HashSet;
use std::sync::{Arc, LazyLock, OnceLock};
use std::time::{Duration, Instant};

use forge_seam::{RepoPath, Tree};

use forge_ts_project::Project;
use forge_ts_syntax::declarations::top_level_names;
use forge_ts_syntax::files::{has_code, is_foreign, is_source, is_test_support};
use forge_ts_syntax::{Scopes, words};
use forge_ts_tools::Context;
use oxc::ast::AstKind;
use regex::Regex;
use similar::{Algorithm, DiffTag};

use crate::moves::{FileChange, has_moved, pair_up};
use crate::side::Side;

pub struct Change {
    pub cx: Arc<Context>,
    pub then: Side,
    pub now: Side,
    pub files: Vec<FileChange>,
    renames: OnceLock<HashSet<(String, String)>>,
    removed_names: OnceLock<HashSet<String>>,
    redeclared: OnceLock<HashSet<(String, String)>>,
}

impl Change {
    pub fn new(cx: Arc<Context>, project: Arc<Project>, base: Arc<Tree>, tree: Arc<Tree>) -> Self {
        let files = pair_up(&base, &tree);
        let same_project = Project::inputs_of(&base) == Project::inputs_of(&tree);
        let then = Side::new(&cx, base);
        Self {
            then: if same_project { then.with_project(project.clone()) } else { then },
            now: Side::new(&cx, tree).with_project(project),
            cx,
            files,
            renames: OnceLock::new(),
            removed_names: OnceLock::new(),
            redeclared: OnceLock::new(),
        }
    }

    /// Where a file of the base is now, unless it was deleted.
    pub fn now_of<'a>(&'a self, then: &'a RepoPath) -> Option<&'a RepoPath> {
        if self.now.tree.contains(then) {
            Some(then)
        } else {
            self.files.iter().find(|file| file.then.as_ref() == Some(then))?.now.as_ref()
        }
    }

    pub fn touches(&self, path: &RepoPath) -> bool {
        self.then.tree.digest(path) != self.now.tree.digest(path)
    }

    /// The changed files that hold the product's own code.
    pub fn production_files(&self) -> impl Iterator<Item = &FileChange> {
        self.files.iter().filter(|file| has_code(file.path()) && self.now.is_production(file.path()))
    }

    /// The functions, classes and members that the source declared, and that it no longer even mentions.
    pub fn removed_names(&self) -> &HashSet<String> {
        self.removed_names.get_or_init(|| {
            let declared = |scopes: &Scopes| -> Vec<String> {
                let name = |node| match scopes.kind(node) {
                    AstKind::Function(function) => function.name().map(|name| name.to_string()),
                    AstKind::Class(class) => class.name().map(|name| name.to_string()),
                    AstKind::MethodDefinition(method) => method.key.name().map(|name| name.display().to_string()),
                    AstKind::TSPropertySignature(property) => {
                        property.key.name().map(|name| name.display().to_string())
                    }
                    AstKind::VariableDeclarator(declarator)
                        if scopes.ancestors(node).all(|above| !scopes.is_function(above)) =>
                    {
                        declarator.id.get_identifier_name().map(|name| name.to_string())
                    }
                    _ => None,
                };
                scopes.all().filter_map(name).collect()
            };
            let is_code = |path: &&RepoPath| is_source(path) && !is_test_support(path);
            let earlier = self.files.iter().filter_map(|file| file.then.as_ref()).filter(is_code);
            let mut names: HashSet<String> = earlier
                .filter_map(|path| Scopes::read(path, &self.then.tree.text(path)?, declared))
                .flatten()
                .collect();
            for text in self.now.tree.paths().filter(is_code).filter_map(|path| self.now.tree.text(path)) {
                words(&text).for_each(|word| _ = names.remove(word));
            }
            names.retain(|name| !self.renames().iter().any(|(old, _)| old == name));
            names
        })
    }

    /// Whether a file differs only in layout, in names that were changed where they are declared, and in moved files' paths.
    pub fn is_only_renamed(&self, file: &FileChange) -> bool {
        static TOKEN: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r#""[^"\n]*"|'[^'\n]*'|`[^`]*`|//.*|[\w$]+|[^\s,]"#).expect("a valid pattern"));
        let texts = [&self.then, &self.now].map(|side| side.tree.text(file.path()).filter(|_| is_source(file.path())));
        let [Some(then), Some(now)] = &texts else { return false };
        let [then, now] = [then, now].map(|text| TOKEN.find_iter(text).map(|token| token.as_str()).collect::<Vec<_>>());
        let module = |side: &Side, token: &str| {
            side.resolve(file.path(), token.strip_prefix(['"', '\''])?.strip_suffix(['"', '\''])?)
        };
        let follows_a_move = |old: &str, new: &str| {
            module(&self.then, old)
                .zip(module(&self.now, new))
                .is_some_and(|(old, new)| self.now_of(&old) == Some(&new))
        };
        let is_same = |(&old, &new): (&&str, &&str)| {
            old == new || self.redeclared().contains(&(old.into(), new.into())) || follows_a_move(old, new)
        };
        then != now && then.len() == now.len() && then.iter().zip(&now).all(is_same)
    }

    /// Each top-level name that a file has lost, with the new one that it declares in the same position.
    fn redeclared(&self) -> &HashSet<(String, String)> {
        let in_file = |path: &RepoPath| {
            let [then, now] =
                [&self.then, &self.now].map(|side| top_level_names(path, &side.tree.text(path).unwrap_or_default()));
            let pairs = then
                .iter()
                .zip(&now)
                .filter(|(old, new)| then.len() == now.len() && !now.contains(old) && !then.contains(new));
            pairs.map(|(old, new)| (old.clone(), new.clone())).collect::<Vec<_>>()
        };
        self.redeclared.get_or_init(|| {
            self.files.iter().filter(|file| file.then == file.now).flat_map(|file| in_file(file.path())).collect()
        })
    }

    /// Whether a new file is mostly the project's own code, taken out of a file that has changed.
    pub fn is_moved_code(&self, path: &RepoPath) -> bool {
        self.then.tree.digest(path).is_none()
            && self.files.iter().filter_map(|file| file.then.as_ref()).any(|from| {
                let [then, now] = [&self.then, &self.now].map(|side| side.tree.text(from).unwrap_or_default());
                is_source(from)
                    && !is_foreign(from)
                    && has_moved((from, &then, &now), path, &self.now.tree.text(path).unwrap_or_default())
            })
    }

    /// Each identifier that took another's place in the source, outside the tests.
    pub fn renames(&self) -> &HashSet<(String, String)> {
        self.renames.get_or_init(|| {
            let sources = self.files.iter().filter(|file| has_code(file.path()) && !is_test_support(file.path()));
            let texts = sources.filter_map(|file| {
                self.then.tree.text(file.then.as_ref()?).zip(self.now.tree.text(file.now.as_ref()?))
            });
            texts.flat_map(|(then, now)| substitutions(&then, &now)).collect()
        })
    }
}

fn substitutions(then: &str, now: &str) -> Vec<(String, String)> {
    let (then, now): (Vec<&str>, Vec<&str>) = (words(then).collect(), words(now).collect());
    let script = similar::capture_diff_slices_deadline(
        Algorithm::Patience,
        &then,
        &now,
        Some(Instant::now() + Duration::from_millis(200)),
    );
    let swaps = script
        .iter()
        .map(similar::DiffOp::as_tag_tuple)
        .filter(|(tag, was, is)| *tag == DiffTag::Replace && was.len() * is.len() <= 16);
    let pairs = swaps.flat_map(|(_, was, is)| was.flat_map(move |old| is.clone().map(move |new| (old, new))));
    pairs.map(|(old, new)| (then[old].to_owned(), now[new].to_owned())).collect()
}
