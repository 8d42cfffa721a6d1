//! A parsed file with its bindings, as a tree of numbered nodes.

use std::sync::OnceLock;

use forge_seam::RepoPath;
use oxc::ast::ast::{Comment, Expression, PropertyKey};
use oxc::ast::{AstKind, AstType};
use oxc::semantic::{NodeId, Semantic, SemanticBuilder, SymbolId};
use oxc::span::{GetSpan, Span};

use crate::lines::Lines;

pub struct Scopes<'a> {
    pub path: &'a RepoPath,
    pub text: &'a str,
    pub semantic: Semantic<'a>,
    /// Nodes are numbered in the order of a walk, so each subtree is the run from its root to this end.
    ends: Vec<usize>,
    lines: OnceLock<Lines<'a>>,
    mutated: OnceLock<Vec<bool>>,
}

/// One step of a chain such as `expect(a).not.toBe(b)`.
pub enum Link {
    Member(String),
    /// The call's own node, and its arguments.
    Call(NodeId, Vec<NodeId>),
}

/// What a name stands for, if it was imported: the module, and the export (`*` for all, or `default`).
pub struct Imported<'a> {
    pub module: &'a str,
    pub name: &'a str,
}

impl<'a> Scopes<'a> {
    /// `None` for a file that is not code, or that does not parse.
    pub fn read<T>(path: &RepoPath, text: &str, read: impl FnOnce(&Scopes<'_>) -> T) -> Option<T> {
        let with_scopes = |parsed: &oxc::parser::ParserReturn<'_>| {
            let semantic = SemanticBuilder::new().with_build_nodes(true).build(&parsed.program).semantic;
            let mut ends: Vec<usize> = (1..=semantic.nodes().len()).collect();
            for index in (1..ends.len()).rev() {
                let parent = semantic.nodes().parent_id(NodeId::from_usize(index)).index();
                ends[parent] = ends[parent].max(ends[index]);
            }
            read(&Scopes { path, text, semantic, ends, lines: OnceLock::new(), mutated: OnceLock::new() })
        };
        crate::parser::parse(path, text, |parsed| (!parsed.fatal_error).then(|| with_scopes(parsed))).flatten()
    }

    pub fn all(&self) -> impl Iterator<Item = NodeId> + use<> {
        (0..self.ends.len()).map(NodeId::from_usize)
    }

    pub fn kind(&self, node: NodeId) -> AstKind<'a> {
        self.semantic.nodes().kind(node)
    }

    pub fn span(&self, node: NodeId) -> Span {
        self.kind(node).span()
    }

    pub fn source(&self, node: NodeId) -> &'a str {
        self.span(node).source_text(self.text)
    }

    /// oxc goes through all of a symbol's references each time, and minified code has symbols with very many.
    pub fn is_mutated(&self, symbol: SymbolId) -> bool {
        let scoping = self.semantic.scoping();
        self.mutated.get_or_init(|| scoping.symbol_ids().map(|symbol| scoping.symbol_is_mutated(symbol)).collect())
            [symbol.index()]
    }

    pub fn comments(&self) -> &[Comment] {
        self.semantic.comments()
    }

    fn lines(&self) -> &Lines<'a> {
        self.lines.get_or_init(|| Lines::of(self.text))
    }

    pub fn position(&self, offset: u32) -> (u32, u32) {
        self.lines().position(offset)
    }

    pub fn line_at(&self, offset: u32) -> &'a str {
        self.lines().line_at(offset)
    }

    pub fn place(&self, node: NodeId) -> (u32, u32) {
        self.position(self.span(node).start)
    }

    pub fn parent(&self, node: NodeId) -> NodeId {
        self.semantic.nodes().parent_id(node)
    }

    /// The nodes above `node`, nearest first.
    pub fn ancestors(&self, node: NodeId) -> impl Iterator<Item = NodeId> + '_ {
        self.semantic.nodes().ancestor_ids(node)
    }

    /// `node` and everything below it.
    pub fn subtree(&self, node: NodeId) -> impl Iterator<Item = NodeId> + use<> {
        (node.index()..self.ends[node.index()]).map(NodeId::from_usize)
    }

    pub fn children(&self, node: NodeId) -> impl Iterator<Item = NodeId> + '_ {
        let inside = move |index: usize| (index < self.ends[node.index()]).then_some(index);
        std::iter::successors(inside(node.index() + 1), move |&child| inside(self.ends[child])).map(NodeId::from_usize)
    }

    pub fn holds(&self, outer: NodeId, inner: NodeId) -> bool {
        (outer.index()..self.ends[outer.index()]).contains(&inner.index())
    }

    pub fn is_function(&self, node: NodeId) -> bool {
        matches!(self.kind(node).ty(), AstType::Function | AstType::ArrowFunctionExpression)
    }

    /// The statement that `node` is part of.
    pub fn statement_of(&self, node: NodeId) -> NodeId {
        let is_list = |node: NodeId| {
            use AstType::{
                BlockStatement, ClassBody, FunctionBody, Program, SwitchCase, TSInterfaceBody, TSModuleBlock,
            };
            matches!(
                self.kind(node).ty(),
                Program | BlockStatement | FunctionBody | SwitchCase | ClassBody | TSModuleBlock | TSInterfaceBody
            )
        };
        std::iter::once(node).chain(self.ancestors(node)).find(|&node| is_list(self.parent(node))).unwrap_or(node)
    }

    /// `node` without the casts and other wrappers that leave its value as it is.
    pub fn bare(&self, node: NodeId) -> NodeId {
        let inner = match self.kind(node) {
            AstKind::TSAsExpression(cast) => cast.expression.node_id(),
            AstKind::TSTypeAssertion(cast) => cast.expression.node_id(),
            AstKind::TSSatisfiesExpression(check) => check.expression.node_id(),
            AstKind::TSNonNullExpression(assertion) => assertion.expression.node_id(),
            AstKind::TSInstantiationExpression(instance) => instance.expression.node_id(),
            AstKind::ChainExpression(chain) => chain.expression.node_id(),
            _ => return node,
        };
        self.bare(inner)
    }

    /// The outermost of the wrappers around `node` that leave its value as it is.
    pub fn wrapped(&self, node: NodeId) -> NodeId {
        let wrappers = self.ancestors(node).take_while(|&outer| self.bare(outer) == self.bare(node));
        wrappers.last().unwrap_or(node)
    }

    /// The value of a string, or of a template with nothing in it.
    pub fn string(&self, node: NodeId) -> Option<&'a str> {
        match self.kind(self.bare(node)) {
            AstKind::StringLiteral(text) => text.value.as_str(),
            AstKind::TemplateLiteral(template) => template.single_quasi()?.as_str(),
            _ => None,
        }
    }

    /// The key and the value of an object literal's property, method or accessor.
    pub fn property(&self, node: NodeId) -> Option<(&'a PropertyKey<'a>, NodeId)> {
        match self.kind(node) {
            AstKind::ObjectProperty(property) => Some((&property.key, property.value.node_id())),
            AstKind::ObjectMethodProperty(method) => Some((&method.key, method.value.node_id())),
            _ => None,
        }
    }

    /// Takes `a.b(c).d` apart into the node of `a` and the steps that follow it.
    pub fn chain(&self, node: NodeId) -> (NodeId, Vec<Link>) {
        let mut links = Vec::new();
        let mut node = self.bare(node);
        loop {
            let (link, inner): (Link, &Expression) = match self.kind(node) {
                AstKind::StaticMemberExpression(member) => {
                    (Link::Member(member.property.name.to_string()), &member.object)
                }
                AstKind::ComputedMemberExpression(member) => {
                    (Link::Member(self.string(member.expression.node_id()).unwrap_or("[]").into()), &member.object)
                }
                AstKind::CallExpression(call) => {
                    (Link::Call(node, call.arguments.iter().map(|argument| argument.node_id()).collect()), &call.callee)
                }
                AstKind::TaggedTemplateExpression(tagged) => {
                    (Link::Call(node, vec![tagged.quasi.node_id()]), &tagged.tag)
                }
                _ => break,
            };
            links.push(link);
            node = self.bare(inner.node_id());
        }
        links.reverse();
        (node, links)
    }

    /// Whether `node` is a whole chain, and not the start of a longer one.
    pub fn ends_a_chain(&self, node: NodeId) -> bool {
        let outer = self.wrapped(node);
        let is_link = |node: NodeId| {
            use AstType::{CallExpression, ComputedMemberExpression, StaticMemberExpression, TaggedTemplateExpression};
            matches!(
                self.kind(node).ty(),
                CallExpression | StaticMemberExpression | ComputedMemberExpression | TaggedTemplateExpression
            )
        };
        is_link(node) && !(is_link(self.parent(outer)) && self.children(self.parent(outer)).next() == Some(outer))
    }

    pub fn name(&self, node: NodeId) -> Option<&'a str> {
        self.kind(node).as_identifier_reference().map(|identifier| identifier.name.as_str())
    }

    /// What an identifier refers to. `None` for a global.
    pub fn symbol(&self, node: NodeId) -> Option<SymbolId> {
        self.semantic
            .scoping()
            .get_reference(self.kind(node).as_identifier_reference()?.reference_id.get()?)
            .symbol_id()
    }

    pub fn declaration(&self, symbol: SymbolId) -> NodeId {
        self.semantic.scoping().symbol_declaration(symbol)
    }

    pub fn references(&self, symbol: SymbolId) -> impl Iterator<Item = &oxc::semantic::Reference> {
        self.semantic.scoping().get_resolved_references(symbol)
    }

    /// Follows `import`, and also `const a = require(…)` and `const { a } = await import(…)`.
    pub fn imported(&self, symbol: SymbolId) -> Option<Imported<'a>> {
        let declaration = self.declaration(symbol);
        let name = match self.kind(declaration) {
            AstKind::ImportSpecifier(specifier) => specifier.imported.name().as_str(),
            AstKind::ImportDefaultSpecifier(_) => "default",
            AstKind::ImportNamespaceSpecifier(_) => "*",
            AstKind::VariableDeclarator(declarator) => {
                let module = self.loaded_module(declarator.init.as_ref()?.node_id())?;
                let span = self.semantic.scoping().symbol_span(symbol);
                let property = self
                    .subtree(declaration)
                    .filter_map(|node| self.kind(node).as_binding_property())
                    .find(|property| property.value.span() == span);
                return Some(Imported {
                    module,
                    name: property.map_or("*", |property| property.key.span().source_text(self.text)),
                });
            }
            _ => return None,
        };
        Some(Imported {
            module: self.kind(self.parent(declaration)).as_import_declaration()?.source.value.as_str()?,
            name,
        })
    }

    /// The module that `require(…)` or `import(…)` names.
    pub fn loaded_module(&self, node: NodeId) -> Option<&'a str> {
        match self.kind(self.bare(node)) {
            AstKind::AwaitExpression(awaited) => self.loaded_module(awaited.argument.node_id()),
            AstKind::ImportExpression(import) => self.string(import.source.node_id()),
            AstKind::CallExpression(call) if call.callee.is_specific_id("require") => {
                self.string(call.arguments.first()?.node_id())
            }
            _ => None,
        }
    }

    /// What `const name = …` gives an identifier.
    pub fn initializer(&self, node: NodeId) -> Option<NodeId> {
        let declarator = self.kind(self.declaration(self.symbol(node)?)).as_variable_declarator()?;
        Some(self.bare(declarator.init.as_ref().filter(|_| declarator.id.is_binding_identifier())?.node_id()))
    }
}
