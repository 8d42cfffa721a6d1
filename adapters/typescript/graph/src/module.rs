//! What one file imports, exports and uses, statement by statement.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::ops::RangeInclusive;

use forge_seam::RepoPath;
use forge_ts_syntax::Scopes;
use forge_ts_syntax::files::is_test;
use oxc::ast::ast::{ExportDefaultDeclarationKind, ImportDeclarationSpecifier};
use oxc::ast::{AstKind, AstType};
use oxc::semantic::NodeId;

use crate::shape::{hidden_spans, visible_text};

/// How far a chain such as `z.core.util.clean` is followed.
const LONGEST_PATH: usize = 4;

pub fn hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}

/// The key of a word, alike for `$multipleOf`, `_multipleOf` and `MultipleOf`.
pub fn word_key(word: &str) -> u64 {
    hash(word.trim_start_matches(['$', '_']).to_lowercase())
}

#[derive(Default)]
pub struct Module {
    /// What it imports, as written.
    pub requests: Vec<String>,
    /// Names from a request that it imports or re-exports.
    pub imports: Vec<Alias>,
    pub reexports: Vec<Alias>,
    /// Each local name with the name that it is exported under.
    pub exports: Vec<(String, String)>,
    pub statements: Vec<Statement>,
    /// Sorted by `path`.
    uses: Vec<Use>,
    /// The sorted keys of the words in it, each with how often it occurs, if it is a test.
    words: Vec<(u64, u32)>,
    /// Equal for two versions that other files cannot tell apart by their types.
    pub shape: u64,
    /// The hash of its `/// <reference>` lines and JSX pragmas, which bring files in as imports do.
    pub directives: u64,
}

pub struct Alias {
    pub request: usize,
    /// `None` for the whole module.
    pub theirs: Option<String>,
    /// `None` for `export *`.
    pub ours: Option<String>,
}

pub struct Statement {
    pub names: Vec<String>,
    pub lines: RangeInclusive<u32>,
    pub text: u64,
    pub shape: u64,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Use {
    path: u64,
    pub statement: u32,
    /// Whether it is in the part of the statement that other files see.
    pub is_visible: bool,
    is_import: bool,
    /// The key of the method or property that it is in, by which callers know it.
    pub member: Option<u64>,
}

impl Use {
    /// The use that an import makes of a name, just by naming it.
    pub fn by_import(statement: usize) -> Self {
        Self { path: 0, statement: statement as u32, is_visible: false, is_import: true, member: None }
    }

    /// Whether it only imports the name, alone or with its whole module.
    pub fn is_import(self) -> bool {
        self.is_import
    }
}

impl Module {
    pub fn read(path: &RepoPath, text: &str) -> Self {
        let mut module =
            Scopes::read(path, text, Self::of).unwrap_or_else(|| Self { shape: hash(text), ..Self::default() });
        // In JavaScript, comments hold types. A component has a template besides.
        if !forge_ts_syntax::files::is_typescript(path) {
            module.shape = hash(text);
        }
        if is_test(path) {
            let mut counts = std::collections::BTreeMap::new();
            forge_ts_syntax::words(text).for_each(|word| *counts.entry(word_key(word)).or_default() += 1);
            module.words = counts.into_iter().collect();
        }
        module
    }

    pub fn occurrences(&self, word: u64) -> Option<u32> {
        Some(self.words[self.words.binary_search_by_key(&word, |(key, _)| *key).ok()?].1)
    }

    /// The uses of a local name, or of a member of one.
    pub fn uses_of(&self, path: &[&str]) -> &[Use] {
        let key = hash(path);
        &self.uses
            [self.uses.partition_point(|found| found.path < key)..self.uses.partition_point(|found| found.path <= key)]
    }

    fn of(scopes: &Scopes) -> Self {
        let mut module = Self::default();
        let hidden = hidden_spans(scopes);
        let scoping = scopes.semantic.scoping();
        let is_top_level = |symbol| scoping.symbol_scope_id(symbol) == scoping.root_scope_id();
        for (index, statement) in scopes.children(NodeId::from_usize(0)).enumerate() {
            let mut names = Vec::new();
            for node in scopes.subtree(statement) {
                let loaded = match scopes.kind(node) {
                    AstKind::BindingIdentifier(binding) if binding.symbol_id.get().is_some_and(is_top_level) => {
                        names.push(binding.name.to_string());
                        None
                    }
                    AstKind::IdentifierReference(_) if scopes.symbol(node).is_some_and(is_top_level) => {
                        let at = scopes.span(node).start;
                        let is_visible = hidden[..hidden.partition_point(|span| span.start <= at)]
                            .last()
                            .is_none_or(|span| at >= span.end);
                        let (path, member) = (path_from(scopes, node), member_around(scopes, node));
                        module.uses.extend((1..=path.len()).map(|length| Use {
                            path: hash(&path[..length]),
                            statement: index as u32,
                            is_visible,
                            is_import: false,
                            member,
                        }));
                        None
                    }
                    AstKind::TSImportType(import) => import.source.value.as_str(),
                    AstKind::TSExternalModuleReference(reference) => reference.expression.value.as_str(),
                    AstKind::ImportExpression(_) | AstKind::CallExpression(_) => scopes.loaded_module(node),
                    _ => None,
                };
                // What is loaded in the midst of code is taken to be used whole, right there.
                if let Some(request) = loaded.map(|specifier| module.request(specifier)) {
                    module.imports.push(Alias { request, theirs: None, ours: None });
                    module.uses.push(Use {
                        path: hash(&[LOADED, &module.requests[request]][..]),
                        statement: index as u32,
                        is_visible: true,
                        is_import: true,
                        member: None,
                    });
                }
            }
            module.read_module_syntax(scopes, statement, &mut names);
            let span = scopes.span(statement);
            let lines = scopes.position(span.start).0..=scopes.position(span.end).0;
            module.statements.push(Statement {
                names,
                lines,
                text: hash(scopes.source(statement)),
                shape: hash(visible_text(scopes.text, span, &hidden)),
            });
        }
        let directives: Vec<&str> = scopes
            .comments()
            .iter()
            .map(|comment| comment.span.source_text(scopes.text))
            .filter(|text| text.starts_with("///") || text.contains("@jsx") || text.contains("@import"))
            .collect();
        module.directives = hash(directives);
        module.shape = hash((
            &module.requests,
            module.directives,
            module.statements.iter().map(|statement| statement.shape).collect::<Vec<_>>(),
        ));
        module.uses.sort_unstable();
        module.uses.dedup();
        module.uses.shrink_to_fit();
        module
    }

    fn request(&mut self, specifier: &str) -> usize {
        self.requests.iter().position(|known| known == specifier).unwrap_or_else(|| {
            self.requests.push(specifier.to_owned());
            self.requests.len() - 1
        })
    }

    fn read_module_syntax(&mut self, scopes: &Scopes, statement: NodeId, names: &mut Vec<String>) {
        let own = |name: &dyn ToString| Some(name.to_string());
        match scopes.kind(statement) {
            AstKind::ImportDeclaration(import) => {
                let request = self.request(import.source.value.as_str().unwrap_or_default());
                self.imports.extend(import.specifiers.iter().flatten().map(|specifier| {
                    let theirs = match specifier {
                        ImportDeclarationSpecifier::ImportSpecifier(named) => own(&named.imported.name()),
                        ImportDeclarationSpecifier::ImportDefaultSpecifier(_) => own(&"default"),
                        ImportDeclarationSpecifier::ImportNamespaceSpecifier(_) => None,
                    };
                    Alias { request, theirs, ours: own(&specifier.name()) }
                }));
            }
            AstKind::ExportFromDeclaration(export) => {
                let request = self.request(export.source.value.as_str().unwrap_or_default());
                self.reexports.extend(export.specifiers.iter().map(|named| Alias {
                    request,
                    theirs: own(&named.local.name()),
                    ours: own(&named.exported.name()),
                }));
                names.extend(export.specifiers.iter().map(|named| named.exported.name().to_string()));
            }
            AstKind::ExportAllDeclaration(export) => {
                let request = self.request(export.source.value.as_str().unwrap_or_default());
                self.reexports.push(Alias {
                    request,
                    theirs: None,
                    ours: export.exported.as_ref().map(|name| name.name().to_string()),
                });
            }
            AstKind::ExportNamedDeclaration(export) => self.exports.extend(
                export
                    .specifiers
                    .iter()
                    .map(|named| (named.local.name().to_string(), named.exported.name().to_string())),
            ),
            AstKind::ExportDeclaration(_) => self.exports.extend(names.iter().map(|name| (name.clone(), name.clone()))),
            AstKind::ExportDefaultDeclaration(export) => {
                if names.is_empty()
                    || !matches!(
                        export.declaration,
                        ExportDefaultDeclarationKind::FunctionDeclaration(_)
                            | ExportDefaultDeclarationKind::ClassDeclaration(_)
                    )
                {
                    *names = vec!["default".into()];
                }
                self.exports.push((names[0].clone(), "default".into()));
            }
            _ => {}
        }
    }
}

/// Stands first in the path of a module that is loaded by `import()` or `require()`.
pub const LOADED: &str = "import()";

/// An identifier and the members that are taken from it.
fn path_from<'a>(scopes: &Scopes<'a>, identifier: NodeId) -> Vec<&'a str> {
    let member = |above: NodeId| match scopes.kind(above) {
        AstKind::StaticMemberExpression(member) => Some(member.property.name.as_str()),
        AstKind::TSQualifiedName(name) => Some(name.right.name.as_str()),
        AstKind::JSXMemberExpression(member) => Some(member.property.name.as_str()),
        _ => None,
    };
    scopes
        .name(identifier)
        .into_iter()
        .chain(scopes.ancestors(identifier).map_while(member))
        .take(LONGEST_PATH)
        .collect()
}

fn member_around(scopes: &Scopes, node: NodeId) -> Option<u64> {
    let function = scopes.ancestors(node).find(|&above| scopes.is_function(above))?;
    let name = match scopes.kind(scopes.parent(function)) {
        AstKind::MethodDefinition(method) => method.key.static_name(),
        AstKind::PropertyDefinition(property) => property.key.static_name(),
        AstKind::ObjectProperty(property) => property.key.static_name(),
        AstKind::ObjectMethodProperty(method) => method.key.static_name(),
        AstKind::AssignmentExpression(assignment)
            if scopes.kind(assignment.left.node_id()).ty() == AstType::StaticMemberExpression =>
        {
            assignment.left.get_identifier_name().map(Into::into)
        }
        _ => None,
    };
    Some(word_key(name?.as_str()?))
}
