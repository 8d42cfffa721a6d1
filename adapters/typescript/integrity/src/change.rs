//! A change as integrity sees it: which files were edited or moved, and which names were renamed.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::{Arc, LazyLock, OnceLock};
use std::time::{Duration, Instant};

use forge_host::in_place;
use forge_seam::{ChangeKind, RepoPath, Tree};
use forge_ts_graph::Resolver;
use forge_ts_project::Project;
use forge_ts_syntax::files::{has_code, is_source, is_test_support, stem};
use forge_ts_syntax::words;
use forge_ts_tools::Context;
use oxc::ast::AstKind;
use regex::Regex;
use similar::{Algorithm, DiffTag};

/// One file on both sides. A created file has no `then`, and a deleted one no `now`.
pub struct FileChange {
    pub then: Option<RepoPath>,
    pub now: Option<RepoPath>,
}

impl FileChange {
    pub fn path(&self) -> &RepoPath {
        self.now.as_ref().or(self.then.as_ref()).expect("a file is on at least one side")
    }
}

/// The base, or the tree being checked.
pub struct Side {
    pub tree: Arc<Tree>,
    cx: Arc<Context>,
    project: OnceLock<Arc<Project>>,
    resolver: OnceLock<Resolver>,
}

impl Side {
    pub fn project(&self) -> &Project {
        self.project.get_or_init(|| Arc::new(in_place(|| Project::read(&self.cx.root, &self.tree, &self.cx.options))))
    }

    pub fn resolve(&self, from: &RepoPath, specifier: &str) -> Option<RepoPath> {
        self.resolver.get_or_init(|| Resolver::new(&self.cx.root, &self.tree)).resolve(from, specifier)
    }

    /// The files of the repo that `path` imports.
    pub fn imports_of(&self, path: &RepoPath) -> Vec<RepoPath> {
        let specifiers = |scopes: &forge_ts_syntax::Scopes| -> Vec<String> {
            let specifier = |node| match scopes.kind(node) {
                AstKind::ImportDeclaration(import) => import.source.value.as_str(),
                AstKind::ExportFromDeclaration(export) => export.source.value.as_str(),
                AstKind::ExportAllDeclaration(export) => export.source.value.as_str(),
                _ => scopes.loaded_module(node),
            };
            scopes.all().filter_map(specifier).map(str::to_owned).collect()
        };
        let found = self.tree.text(path).and_then(|text| forge_ts_syntax::Scopes::read(path, &text, specifiers));
        found.iter().flatten().filter_map(|specifier| self.resolve(path, specifier)).collect()
    }

    /// Whether `path` exports `name` itself, or might through `export *`.
    pub fn exports(&self, path: &RepoPath, name: &str) -> bool {
        self.tree.text(path).is_some_and(|text| forge_ts_syntax::may_export(path, &text, name))
    }
}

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
        let side = |tree, project| Side { tree, cx: cx.clone(), project, resolver: OnceLock::new() };
        let files = pair_up(&base, &tree);
        let same_project = Project::inputs_of(&base) == Project::inputs_of(&tree);
        let then = side(base, if same_project { project.clone().into() } else { OnceLock::new() });
        Self {
            then,
            now: side(tree, project.into()),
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

    /// The functions, classes and members that the source declared, and that it no longer even mentions.
    pub fn removed_names(&self) -> &HashSet<String> {
        self.removed_names.get_or_init(|| {
            let declared = |scopes: &forge_ts_syntax::Scopes| -> Vec<String> {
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
                .filter_map(|path| forge_ts_syntax::Scopes::read(path, &self.then.tree.text(path)?, declared))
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
            let [then, now] = [&self.then, &self.now].map(|side| {
                forge_ts_syntax::declarations::top_level_names(path, &side.tree.text(path).unwrap_or_default())
            });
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

/// Takes a deleted and a created file for one that moved if most of their lines agree, or their names and some lines.
fn pair_up(base: &Tree, tree: &Tree) -> Vec<FileChange> {
    let changes = tree.visible_changes_since(base);
    let of_kind = |kind| changes.iter().filter(move |change| change.kind == kind).map(|change| &change.path);
    let lines = |tree: &Tree, path| -> HashSet<String> {
        let bare =
            |line: &str| line.chars().filter(|c| !c.is_whitespace() && !"'\";,".contains(*c)).collect::<String>();
        tree.text(path).unwrap_or_default().lines().map(bare).filter(|line| line.len() > 3).collect()
    };
    let deleted: Vec<(&RepoPath, HashSet<String>)> =
        of_kind(ChangeKind::Deleted).map(|path| (path, lines(base, path))).collect();
    let mut holders: HashMap<&str, Vec<usize>> = HashMap::new();
    for (index, (_, lines)) in deleted.iter().enumerate() {
        lines.iter().for_each(|line| holders.entry(line).or_default().push(index));
    }
    let mut candidates = Vec::new();
    for created in of_kind(ChangeKind::Created).filter(|_| !deleted.is_empty()) {
        let own = lines(tree, created);
        let mut shared: BTreeMap<usize, usize> = BTreeMap::new();
        own.iter()
            .filter_map(|line| holders.get(line.as_str()))
            .flatten()
            .for_each(|&index| *shared.entry(index).or_default() += 1);
        for (index, count) in shared {
            let (path, theirs) = &deleted[index];
            let same_name = stem(path).rsplit('/').next() == stem(created).rsplit('/').next();
            let percent = 200 * count / (own.len() + theirs.len()) + if same_name { 30 } else { 0 };
            candidates.extend((percent >= 50).then_some((std::cmp::Reverse(percent), *path, created)));
        }
    }
    candidates.sort();
    let mut moved: HashSet<&RepoPath> = HashSet::new();
    let mut files = Vec::new();
    for (_, then, now) in candidates {
        if !moved.contains(then) && !moved.contains(now) {
            moved.extend([then, now]);
            files.push(FileChange { then: Some(then.clone()), now: Some(now.clone()) });
        }
    }
    let side = |change: &forge_seam::Change, lacking| (change.kind != lacking).then(|| change.path.clone());
    let others = changes.iter().filter(|change| !moved.contains(&change.path));
    files.extend(
        others.map(|change| FileChange {
            then: side(change, ChangeKind::Created),
            now: side(change, ChangeKind::Deleted),
        }),
    );
    files
}
