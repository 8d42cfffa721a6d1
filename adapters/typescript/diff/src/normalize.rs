//! A piece of code normalized to what it does: no layout, comments or types, and no local names.

use std::collections::{BTreeSet, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};

use forge_seam::RepoPath;
use forge_ts_syntax::Scopes;
use oxc::ast::{AstKind, AstType};
use oxc::semantic::{NodeId, SymbolId};

use crate::change::Change;
use crate::side::Side;

/// An export of one of the project's own files.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Subject {
    pub file: RepoPath,
    pub export: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Name {
    Word(String),
    Subject(Subject),
}

#[derive(Clone, Debug, Default)]
pub struct Normalized {
    /// The code with its names taken out, since those may have been renamed.
    pub skeleton: u64,
    names: Vec<Name>,
    /// The literal values, as JSON where they can be, in it and in the data that it refers to.
    pub inputs: BTreeSet<String>,
    /// Those in the functions that it calls, which are defined outside it.
    pub distant_literals: BTreeSet<String>,
    /// Whether it takes a value from a table, a loop or a caller.
    pub is_parametric: bool,
}

impl Normalized {
    /// Whether this code from the base is `now`, give or take renames and moves.
    pub fn is(&self, now: &Self, change: &Change) -> bool {
        let renamed =
            |then: &String, now: &String| then == now || change.renames().contains(&(then.clone(), now.clone()));
        let same = |pair: (&Name, &Name)| match pair {
            (Name::Word(then), Name::Word(now)) => renamed(then, now),
            (Name::Subject(then), Name::Subject(now)) => {
                let moved = || {
                    change.now_of(&then.file) == Some(&now.file)
                        || (change.touches(&then.file) && !change.now.exports(&then.file, &then.export))
                };
                renamed(&then.export, &now.export) && (then.file == now.file || moved())
            }
            _ => false,
        };
        self.skeleton == now.skeleton
            && self.names.len() == now.names.len()
            && self.names.iter().zip(&now.names).all(same)
    }

    pub fn subjects(&self) -> impl Iterator<Item = &Subject> {
        self.names.iter().filter_map(|name| if let Name::Subject(subject) = name { Some(subject) } else { None })
    }

    pub fn mentions(&self, word: &str) -> bool {
        self.names
            .iter()
            .any(|name| matches!(name, Name::Word(own) | Name::Subject(Subject { export: own, .. }) if own == word))
    }

    pub fn has_literal(&self, literal: &str) -> bool {
        self.inputs.contains(literal) || self.distant_literals.contains(literal)
    }

    /// Equal for code that is the same down to its names.
    pub fn exact(&self) -> u64 {
        forge_ts_graph::hash((self.skeleton, &self.names))
    }
}

/// How code is normalized.
#[derive(Clone, Copy)]
pub struct Normalizer<'r, 'a> {
    pub scopes: &'r Scopes<'a>,
    /// With a side, names are followed to their definitions and imports to their files.
    pub side: Option<&'r Side>,
    /// What lies in here is near: its literals are inputs even inside functions.
    pub home: NodeId,
    /// Whether types count, as they do in a test of types.
    pub with_types: bool,
}

impl Normalizer<'_, '_> {
    pub fn normalize(self, nodes: &[NodeId]) -> Normalized {
        let mut writer = Writer {
            how: self,
            roots: nodes,
            hasher: DefaultHasher::new(),
            normalized: Normalized::default(),
            met: HashMap::new(),
            distance: 0,
        };
        nodes.iter().for_each(|&node| writer.node(node));
        Normalized { skeleton: writer.hasher.finish(), ..writer.normalized }
    }
}

struct Writer<'r, 'a> {
    how: Normalizer<'r, 'a>,
    roots: &'r [NodeId],
    hasher: DefaultHasher,
    normalized: Normalized,
    /// The local names met so far, numbered in that order.
    met: HashMap<SymbolId, usize>,
    /// How many functions from outside the home the writer is in.
    distance: usize,
}

impl Writer<'_, '_> {
    fn node(&mut self, node: NodeId) {
        use AstType as T;
        let scopes = self.how.scopes;
        let node = scopes.bare(node);
        let kind = scopes.kind(node);
        let is_distant = scopes.is_function(node) && !scopes.holds(self.how.home, node);
        match kind {
            AstKind::IdentifierReference(_) => return self.reference(node),
            AstKind::BindingIdentifier(binding) => {
                return binding.symbol_id.get().into_iter().for_each(|symbol| self.number(symbol));
            }
            AstKind::IdentifierName(identifier) => return self.word(&identifier.name),
            AstKind::JSXIdentifier(identifier) => return self.word(&identifier.name),
            AstKind::PrivateIdentifier(identifier) => return self.word(&identifier.name),
            AstKind::StringLiteral(text)
                if scopes.names_a_module(node)
                    && let Some(file) =
                        self.how.side.and_then(|side| side.resolve(scopes.path, text.value.as_str()?)) =>
            {
                "module".hash(&mut self.hasher);
                return self.normalized.names.push(Name::Subject(Subject { file, export: "*".into() }));
            }
            AstKind::StringLiteral(text)
                if self.is_key(node)
                    && let Some(key) = text.value.as_str() =>
            {
                return self.word(key);
            }
            AstKind::StringLiteral(text) => {
                return self.literal(scopes.string(node).map_or_else(|| format!("{:?}", text.value), quoted));
            }
            AstKind::TemplateLiteral(_) if let Some(text) = scopes.string(node) => {
                return self.literal(quoted(&dedented(text)));
            }
            AstKind::TaggedTemplateExpression(tagged)
                if tagged.tag.is_specific_member_access("String", "raw") && tagged.quasi.expressions.is_empty() =>
            {
                return self.literal(quoted(&dedented(&tagged.quasi.quasis[0].value.raw)));
            }
            AstKind::TemplateElement(part) => return self.literal(quoted(&dedented(&part.value.raw))),
            AstKind::JSXText(text) => {
                return text.value.split_whitespace().for_each(|word| self.literal(quoted(word)));
            }
            // An index says where to look, and is no input.
            AstKind::NumericLiteral(index) if scopes.kind(scopes.parent(node)).ty() == T::ComputedMemberExpression => {
                index.value.to_bits().hash(&mut self.hasher)
            }
            AstKind::NumericLiteral(number) => return self.literal(number.value.to_string()),
            AstKind::UnaryExpression(unary) if unary.argument.is_number_literal() && unary.operator.is_arithmetic() => {
                return self.literal(scopes.source(node).replace([' ', '_', '+'], ""));
            }
            AstKind::BooleanLiteral(_)
            | AstKind::NullLiteral(_)
            | AstKind::BigIntLiteral(_)
            | AstKind::RegExpLiteral(_) => {
                return self.literal(scopes.source(node).to_owned());
            }
            AstKind::BinaryExpression(binary) => binary.operator.as_str().hash(&mut self.hasher),
            AstKind::LogicalExpression(logical) => logical.operator.as_str().hash(&mut self.hasher),
            AstKind::UnaryExpression(unary) => unary.operator.as_str().hash(&mut self.hasher),
            AstKind::UpdateExpression(update) => (update.operator.as_str(), update.prefix).hash(&mut self.hasher),
            AstKind::AssignmentExpression(assignment) => assignment.operator.as_str().hash(&mut self.hasher),
            _ => {}
        }
        let ty = match kind.ty() {
            T::TSTypeAnnotation
            | T::TSTypeParameterInstantiation
            | T::TSTypeParameterDeclaration
            | T::TSTypeAliasDeclaration
            | T::TSInterfaceDeclaration
                if !self.how.with_types =>
            {
                return;
            }
            T::EmptyStatement | T::JSXClosingElement | T::TSThisParameter => return,
            T::ArrowFunctionExpression => T::Function,
            ty => ty,
        };
        // Braces around a single statement, or a block in place of an arrow's expression, change nothing.
        let is_wrapper = matches!(ty, T::ExpressionStatement | T::FunctionBody | T::JSXExpressionContainer)
            || (ty == T::BlockStatement && scopes.children(node).count() == 1);
        if !is_wrapper {
            (ty as u8).hash(&mut self.hasher);
        }
        self.distance += usize::from(is_distant);
        scopes.children(node).for_each(|child| self.node(child));
        self.distance -= usize::from(is_distant);
        if !is_wrapper {
            u8::MAX.hash(&mut self.hasher);
        }
    }

    fn is_key(&self, node: NodeId) -> bool {
        let scopes = self.how.scopes;
        scopes.property(scopes.parent(node)).is_some_and(|(key, _)| key.node_id() == node)
    }

    fn word(&mut self, word: &str) {
        "word".hash(&mut self.hasher);
        self.normalized.names.push(Name::Word(word.to_owned()));
    }

    fn literal(&mut self, text: String) {
        text.hash(&mut self.hasher);
        if text != "\"\"" || self.distance == 0 {
            if self.distance == 0 { &mut self.normalized.inputs } else { &mut self.normalized.distant_literals }
                .insert(text);
        }
    }

    fn number(&mut self, symbol: SymbolId) {
        let next = self.met.len();
        self.met.entry(symbol).or_insert(next).hash(&mut self.hasher);
    }

    fn reference(&mut self, node: NodeId) {
        let scopes = self.how.scopes;
        let Some((symbol, side)) = scopes.symbol(node).zip(self.how.side) else {
            return self.word(scopes.name(node).unwrap_or_default());
        };
        if let Some(imported) = scopes.imported(symbol) {
            return match side.resolve(scopes.path, imported.module) {
                Some(file) => {
                    "subject".hash(&mut self.hasher);
                    self.normalized.names.push(Name::Subject(Subject { file, export: imported.name.to_owned() }));
                }
                // A global of the test runner is the same thing when it is imported.
                None => self.word(if matches!(imported.name, "*" | "default") {
                    imported.module.trim_start_matches("node:")
                } else {
                    imported.name
                }),
            };
        }
        if self.met.contains_key(&symbol) {
            return self.number(symbol);
        }
        self.met.insert(symbol, self.met.len());
        // Inlining makes a value the same whether or not it was given a name first.
        self.definitions(symbol, node).into_iter().for_each(|definition| self.node(definition));
    }

    /// The code that gives a local name its value.
    fn definitions(&mut self, symbol: SymbolId, reference: NodeId) -> Vec<NodeId> {
        let scopes = self.how.scopes;
        let declaration = scopes.declaration(symbol);
        let is_outside = !self.roots.iter().any(|&root| scopes.holds(root, declaration));
        let mut found = match (scopes.kind(declaration), scopes.initializer(reference)) {
            (_, Some(value)) => vec![value],
            (AstKind::FormalParameter(_) | AstKind::FormalParameterRest(_), _) => {
                self.normalized.is_parametric |= is_outside && self.distance == 0;
                // The arguments of a callback come from what it is passed to, such as a table or a list.
                let function = scopes.parent(scopes.parent(declaration));
                let call = scopes.kind(scopes.parent(function)).as_call_expression();
                std::iter::once(declaration)
                    .chain(call.map(|call| call.callee.node_id()).filter(|callee| *callee != function))
                    .collect()
            }
            (AstKind::VariableDeclarator(_), _) => match scopes.kind(scopes.parent(scopes.parent(declaration))) {
                AstKind::ForOfStatement(each) => {
                    self.normalized.is_parametric |= is_outside && self.distance == 0;
                    vec![declaration, each.right.node_id()]
                }
                _ => vec![declaration],
            },
            _ => vec![declaration],
        };
        // A variable that tests share is set in each test or in a hook.
        let in_a_hook = |write: NodeId| {
            scopes
                .ancestors(write)
                .filter_map(|above| scopes.kind(above).as_call_expression())
                .any(|call| call.callee_name().is_some_and(|name| name.starts_with("before")))
        };
        let writes =
            scopes.references(symbol).filter(|reference| reference.is_write()).map(|reference| reference.node_id());
        found.extend(
            writes
                .filter(|&write| scopes.holds(self.how.home, write) || in_a_hook(write))
                .map(|write| scopes.parent(write))
                .take(16),
        );
        found
    }
}

fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// Multi-line templates are indented along with the code around them.
fn dedented(text: &str) -> String {
    if text.contains('\n') { text.lines().map(str::trim).collect::<Vec<_>>().join("\n") } else { text.to_owned() }
}
