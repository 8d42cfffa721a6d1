//! What an expression is called once imports, aliases and scope have been followed.
//!
//! `child_process#exec` is an import, `Date.now` a global and `~db.update` a local. `()` marks a result or an instance,
//! and `@0` a callback's first parameter.

use std::cell::RefCell;
use std::rc::Rc;

use forge_ts_syntax::Scopes;
use oxc::ast::AstKind;
use oxc::ast::ast::TSType;
use oxc::semantic::{NodeId, SymbolId};

use crate::values;

const UNKNOWN: &str = "?";
const GLOBAL_OBJECTS: [&str; 4] = ["window", "globalThis", "global", "self"];
/// A longer name keeps its start and its end.
const LONGEST: usize = 600;

pub struct Namer<'s, 'a> {
    scopes: &'s Scopes<'a>,
    /// For each node, its resolved name and the one that is written.
    known: RefCell<Vec<[Option<Rc<str>>; 2]>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Resolved,
    /// Starts with `~`, and follows nothing.
    Written,
}

fn member(owner: &str, name: &str) -> String {
    match owner {
        _ if GLOBAL_OBJECTS.contains(&owner) => name.into(),
        _ if owner.ends_with('#') => [owner, if name == "default" { "" } else { name }].concat(),
        _ => [owner, ".", name].concat(),
    }
}

fn module(specifier: &str) -> String {
    [specifier.trim_start_matches("node:"), "#"].concat()
}

impl<'s, 'a> Namer<'s, 'a> {
    pub fn new(scopes: &'s Scopes<'a>) -> Self {
        Self { scopes, known: RefCell::new(vec![[None, None]; scopes.semantic.nodes().len()]) }
    }

    pub fn name(&self, node: NodeId, form: Form) -> Rc<str> {
        thread_local!(static CIRCULAR: Rc<str> = UNKNOWN.into());
        let node = self.scopes.bare(node);
        if let Some(known) = &self.known.borrow()[node.index()][form as usize] {
            return known.clone();
        }
        self.known.borrow_mut()[node.index()][form as usize] = Some(CIRCULAR.with(Rc::clone));
        let mut name = self.work_out(node, form);
        if name.len() > LONGEST {
            name.replace_range(
                name.floor_char_boundary(LONGEST / 2)..name.ceil_char_boundary(name.len() - LONGEST / 2),
                "",
            );
        }
        self.known.borrow_mut()[node.index()][form as usize].insert(name.into()).clone()
    }

    fn work_out(&self, node: NodeId, form: Form) -> String {
        let (scopes, is_resolved) = (self.scopes, form == Form::Resolved);
        let of = |node: NodeId| self.name(node, form);
        let field = |object: NodeId, name: &str| {
            let declared = (is_resolved && scopes.kind(object).as_this_expression().is_some())
                .then(|| self.of_field(object, name));
            declared.flatten().unwrap_or_else(|| member(&of(object), name))
        };
        match scopes.kind(node) {
            AstKind::IdentifierReference(identifier) if !is_resolved => ["~", identifier.name.as_str()].concat(),
            AstKind::IdentifierReference(identifier) => match scopes.symbol(node) {
                Some(symbol) => self.of_symbol(symbol).unwrap_or_else(|| ["~", identifier.name.as_str()].concat()),
                None => identifier.name.to_string(),
            },
            AstKind::ThisExpression(_) => "~this".into(),
            AstKind::ImportMeta(_) => "import.meta".into(),
            AstKind::StaticMemberExpression(access) => field(access.object.node_id(), access.property.name.as_str()),
            AstKind::PrivateFieldExpression(access) => field(access.object.node_id(), access.field.name.as_str()),
            AstKind::ComputedMemberExpression(access) => {
                field(access.object.node_id(), scopes.string(access.expression.node_id()).unwrap_or("[]"))
            }
            AstKind::AwaitExpression(awaited) => of(awaited.argument.node_id()).to_string(),
            AstKind::CallExpression(_) | AstKind::ImportExpression(_)
                if is_resolved && scopes.loaded_module(node).is_some() =>
            {
                module(scopes.loaded_module(node).unwrap_or_default())
            }
            AstKind::JSXIdentifier(tag) => tag.name.to_string(),
            AstKind::JSXMemberExpression(tag) => scopes
                .children(node)
                .next()
                .map_or(String::new(), |object| member(&of(object), tag.property.name.as_str())),
            AstKind::TSQualifiedName(name) => {
                scopes.children(node).next().map_or(String::new(), |left| member(&of(left), name.right.name.as_str()))
            }
            AstKind::TSTypeReference(_) | AstKind::JSXOpeningElement(_) => {
                scopes.children(node).next().map_or(String::new(), |name| of(name).to_string())
            }
            _ => values::callee(scopes, node).map_or(UNKNOWN.into(), |callee| [&of(callee), "()"].concat()),
        }
    }

    fn of_symbol(&self, symbol: SymbolId) -> Option<String> {
        let (scopes, declaration) = (self.scopes, self.scopes.declaration(symbol));
        let (pattern, whole) = match scopes.kind(declaration) {
            AstKind::VariableDeclarator(variable) => {
                let value = variable.init.as_ref().filter(|_| !scopes.is_mutated(symbol));
                (&variable.id, self.of_value_or_type(value.map(|value| value.node_id()), declaration)?)
            }
            AstKind::FormalParameter(parameter) => (
                &parameter.pattern,
                self.of_value_or_type(None, declaration).or_else(|| self.of_callback_parameter(declaration))?,
            ),
            _ => {
                let imported = scopes.imported(symbol)?;
                return Some(member(
                    &module(imported.module),
                    if imported.name == "*" { "default" } else { imported.name },
                ));
            }
        };
        // What a pattern takes out of an object is that object's member.
        let is_binding = |node: &NodeId| {
            scopes.kind(*node).as_binding_identifier().is_some_and(|name| name.symbol_id.get() == Some(symbol))
        };
        let binding = scopes.subtree(pattern.node_id()).find(is_binding)?;
        let steps =
            scopes.ancestors(binding).take_while(|above| *above != declaration).filter_map(|above| {
                match scopes.kind(above) {
                    AstKind::BindingProperty(_) => Some(values::key(scopes, above).unwrap_or("[]")),
                    AstKind::ArrayPattern(_) => Some("[]"),
                    _ => None,
                }
            });
        Some(steps.collect::<Vec<_>>().into_iter().rev().fold(whole, |owner, step| member(&owner, step)))
    }

    /// A package's type says more than a value that is only local.
    fn of_value_or_type(&self, value: Option<NodeId>, declaration: NodeId) -> Option<String> {
        let scopes = self.scopes;
        let by_value =
            value.map(|value| self.name(value, Form::Resolved).to_string()).filter(|name| !name.starts_with(UNKNOWN));
        let by_type = || {
            let annotation = &scopes
                .children(declaration)
                .find_map(|child| scopes.kind(child).as_ts_type_annotation())?
                .type_annotation;
            let named = if let TSType::TSUnionType(union) = annotation { union.types.first()? } else { annotation };
            let name = self.name(named.node_id(), Form::Resolved);
            (!name.starts_with(['~', '?'])).then(|| [&name, "()"].concat())
        };
        match by_value {
            Some(name) if !name.starts_with('~') => Some(name),
            local => by_type().or(local),
        }
    }

    fn of_callback_parameter(&self, parameter: NodeId) -> Option<String> {
        let (scopes, list) = (self.scopes, self.scopes.parent(parameter));
        let callee = values::callee(scopes, scopes.parent(scopes.wrapped(scopes.parent(list))))?;
        let position = scopes.children(list).position(|child| child == parameter)?;
        Some(format!("{}@{position}", self.name(callee, Form::Resolved)))
    }

    /// A property of the class around `this`, or a parameter of its constructor that declares one.
    fn of_field(&self, this: NodeId, name: &str) -> Option<String> {
        let scopes = self.scopes;
        let body = scopes.ancestors(this).find(|above| scopes.kind(*above).as_class_body().is_some())?;
        scopes.children(body).find_map(|element| match scopes.kind(element) {
            AstKind::PropertyDefinition(property) if values::key(scopes, element) == Some(name) => {
                self.of_value_or_type(property.value.as_ref().map(|value| value.node_id()), element)
            }
            AstKind::MethodDefinition(method) if method.kind.is_constructor() => {
                let declares = |parameter: &NodeId| values::key(scopes, *parameter) == Some(name);
                self.of_value_or_type(
                    None,
                    method.value.params.items.iter().map(|parameter| parameter.node_id()).find(declares)?,
                )
            }
            _ => None,
        })
    }
}
