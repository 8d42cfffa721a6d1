//! What can be known about a node without types: its parts, and the constant behind it.

use forge_ts_syntax::Scopes;
use oxc::ast::ast::{ImportDeclarationSpecifier, ImportOrExportKind, PropertyKey};
use oxc::ast::{AstKind, AstType};
use oxc::semantic::{NodeId, SymbolId};

/// How many aliases are followed.
pub const DEEPEST: usize = 8;

pub fn callee(scopes: &Scopes, node: NodeId) -> Option<NodeId> {
    Some(scopes.bare(match scopes.kind(node) {
        AstKind::CallExpression(call) => call.callee.node_id(),
        AstKind::NewExpression(call) => call.callee.node_id(),
        AstKind::TaggedTemplateExpression(call) => call.tag.node_id(),
        _ => return None,
    }))
}

/// A function's parameters count as its arguments.
pub fn arguments(scopes: &Scopes, node: NodeId) -> Vec<NodeId> {
    match scopes.kind(node) {
        AstKind::CallExpression(call) => call.arguments.iter().map(|argument| argument.node_id()).collect(),
        AstKind::NewExpression(call) => call.arguments.iter().map(|argument| argument.node_id()).collect(),
        AstKind::TaggedTemplateExpression(call) => vec![call.quasi.node_id()],
        AstKind::Function(function) => function.params.items.iter().map(|parameter| parameter.node_id()).collect(),
        AstKind::ArrowFunctionExpression(function) => {
            function.params.items.iter().map(|parameter| parameter.node_id()).collect()
        }
        _ => Vec::new(),
    }
}

/// `a` in `a.b`, `a.b()` and `a.b = c`.
pub fn receiver(scopes: &Scopes, node: NodeId) -> Option<NodeId> {
    let target = scopes.kind(node).as_assignment_expression().map(|assignment| assignment.left.node_id());
    let access = target.or_else(|| callee(scopes, node)).unwrap_or(node);
    Some(scopes.bare(scopes.kind(access).as_member_expression_kind()?.object().node_id()))
}

/// What a node assigns, returns, throws, awaits, casts, or tests.
pub fn value(scopes: &Scopes, node: NodeId) -> Option<NodeId> {
    Some(match scopes.kind(node) {
        AstKind::AssignmentExpression(assignment) => assignment.right.node_id(),
        AstKind::VariableDeclarator(variable) => variable.init.as_ref()?.node_id(),
        AstKind::ObjectProperty(_) | AstKind::ObjectMethodProperty(_) => scopes.property(node)?.1,
        AstKind::PropertyDefinition(property) => property.value.as_ref()?.node_id(),
        AstKind::MethodDefinition(method) => method.value.node_id(),
        AstKind::JSXAttribute(attribute) => {
            let given = attribute.value.as_ref()?.node_id();
            value(scopes, given).unwrap_or(given)
        }
        AstKind::ArrowFunctionExpression(function) => function.body.node_id(),
        kind => {
            use AstType::{
                AwaitExpression, ConditionalExpression, Decorator, ExpressionStatement, IfStatement,
                JSXExpressionContainer,
            };
            use AstType::{
                ReturnStatement, SpreadElement, TSAsExpression, TSTypeAssertion, ThrowStatement, UnaryExpression,
            };
            let mut children = scopes.children(node);
            match kind.ty() {
                TSTypeAssertion => children.last()?,
                AwaitExpression
                | ConditionalExpression
                | Decorator
                | ExpressionStatement
                | IfStatement
                | JSXExpressionContainer
                | ReturnStatement
                | SpreadElement
                | TSAsExpression
                | ThrowStatement
                | UnaryExpression => children.next()?,
                _ => return None,
            }
        }
    })
}

/// The name that a node declares. A function without one goes by its variable, property or method.
pub fn key<'a>(scopes: &Scopes<'a>, node: NodeId) -> Option<&'a str> {
    let of_key = |key: &PropertyKey<'a>| match key {
        PropertyKey::StaticIdentifier(name) => Some(name.name.as_str()),
        PropertyKey::PrivateIdentifier(name) => Some(name.name.as_str()),
        other => scopes.string(other.node_id()),
    };
    match scopes.kind(node) {
        AstKind::ObjectProperty(_) | AstKind::ObjectMethodProperty(_) => of_key(scopes.property(node)?.0),
        AstKind::BindingProperty(property) => of_key(&property.key),
        AstKind::PropertyDefinition(property) => of_key(&property.key),
        AstKind::MethodDefinition(method) => of_key(&method.key),
        AstKind::TSPropertySignature(property) => of_key(&property.key),
        AstKind::StaticMemberExpression(access) => Some(access.property.name.as_str()),
        AstKind::IdentifierReference(name) => Some(name.name.as_str()),
        AstKind::BindingIdentifier(name) => Some(name.name.as_str()),
        AstKind::ImportSpecifier(specifier) => Some(specifier.imported.name().as_str()),
        AstKind::JSXAttribute(_) => Some(scopes.source(scopes.children(node).next()?)),
        _ => {
            let own = scopes.children(node).find_map(|child| scopes.kind(child).as_binding_identifier());
            let holder = scopes.parent(scopes.wrapped(node));
            let is_held =
                value(scopes, holder).is_some_and(|held| scopes.bare(held) == node) && !scopes.is_function(holder);
            own.map(|name| name.name.as_str()).or_else(|| is_held.then(|| key(scopes, holder))?)
        }
    }
}

/// The symbols that a node declares, or that its value is stored in.
pub fn declared(scopes: &Scopes, node: NodeId) -> Vec<SymbolId> {
    let mut holder = scopes.parent(scopes.wrapped(node));
    while scopes.kind(holder).as_await_expression().is_some() {
        holder = scopes.parent(scopes.wrapped(holder));
    }
    let place = match (scopes.kind(node), scopes.kind(holder)) {
        (AstKind::VariableDeclarator(variable), _) | (_, AstKind::VariableDeclarator(variable)) => {
            Some(variable.id.node_id())
        }
        (_, AstKind::AssignmentExpression(assignment)) => {
            return scopes.symbol(assignment.left.node_id()).into_iter().collect();
        }
        (AstKind::CatchClause(clause), _) => clause.param.as_ref().map(|parameter| parameter.pattern.node_id()),
        (AstKind::FormalParameter(parameter), _) => Some(parameter.pattern.node_id()),
        _ => scopes.children(node).find(|child| scopes.kind(*child).as_binding_identifier().is_some()),
    };
    let bindings = place.into_iter().flat_map(|place| scopes.subtree(place));
    bindings.filter_map(|node| scopes.kind(node).as_binding_identifier()?.symbol_id.get()).collect()
}

/// What a name that never changes stands for, or else the node itself.
pub fn resolved_value(scopes: &Scopes, node: NodeId) -> NodeId {
    let step = |node: &NodeId| {
        let symbol = scopes.symbol(*node).filter(|symbol| !scopes.is_mutated(*symbol))?;
        let declaration = scopes.declaration(symbol);
        if scopes.is_function(declaration) { Some(declaration) } else { scopes.initializer(*node) }
    };
    std::iter::successors(Some(scopes.bare(node)), step).take(DEEPEST).last().unwrap_or(node)
}

pub fn number(scopes: &Scopes, node: NodeId, depth: usize) -> Option<f64> {
    let (node, depth) = (resolved_value(scopes, node), depth.checked_sub(1)?);
    match scopes.kind(node) {
        AstKind::NumericLiteral(literal) => Some(literal.value),
        AstKind::UnaryExpression(sign) if sign.operator.as_str() == "-" => {
            Some(-number(scopes, sign.argument.node_id(), depth)?)
        }
        AstKind::BinaryExpression(product) if product.operator.as_str() == "*" => {
            Some(number(scopes, product.left.node_id(), depth)? * number(scopes, product.right.node_id(), depth)?)
        }
        _ => None,
    }
}

/// Made of literals alone. A name in capitals is taken to be so too.
pub fn is_constant(scopes: &Scopes, node: NodeId, depth: usize) -> bool {
    let (node, Some(depth)) = (resolved_value(scopes, node), depth.checked_sub(1)) else { return false };
    match scopes.kind(node).ty() {
        AstType::StringLiteral
        | AstType::NumericLiteral
        | AstType::BooleanLiteral
        | AstType::NullLiteral
        | AstType::RegExpLiteral
        | AstType::TemplateElement => true,
        AstType::TemplateLiteral | AstType::BinaryExpression | AstType::UnaryExpression | AstType::ArrayExpression => {
            scopes.children(node).all(|child| {
                is_constant(scopes, child, depth + 1 - usize::from(scopes.name(scopes.bare(child)).is_some()))
            })
        }
        AstType::ConditionalExpression => scopes.children(node).skip(1).all(|child| is_constant(scopes, child, depth)),
        AstType::IdentifierReference | AstType::StaticMemberExpression => {
            let is_capitals = |name: &str| name.len() > 1 && !name.contains(char::is_lowercase);
            key(scopes, node).is_some_and(is_capitals)
                || receiver(scopes, node).is_some_and(|owner| is_constant(scopes, owner, depth))
        }
        _ => false,
    }
}

/// What a string that is put together begins with.
pub fn start(scopes: &Scopes, node: NodeId) -> NodeId {
    let step = |node: &NodeId| match scopes.kind(*node) {
        AstKind::BinaryExpression(sum) if sum.operator.as_str() == "+" => {
            Some(resolved_value(scopes, sum.left.node_id()))
        }
        AstKind::TemplateLiteral(template) if template.quasis.first()?.value.raw.is_empty() => {
            Some(resolved_value(scopes, template.expressions.first()?.node_id()))
        }
        _ => None,
    };
    let first = std::iter::successors(Some(resolved_value(scopes, node)), step).take(100).last().unwrap_or(node);
    scopes
        .kind(first)
        .as_template_literal()
        .and_then(|template| template.quasis.first())
        .map_or(first, |text| text.node_id())
}

pub fn string<'a>(scopes: &Scopes<'a>, node: NodeId) -> Option<&'a str> {
    match scopes.kind(node) {
        AstKind::TemplateElement(text) => Some(text.value.raw.as_str()),
        AstKind::JSXText(text) => Some(text.value.as_str()),
        _ => scopes.string(resolved_value(scopes, node)),
    }
}

/// The module that a node loads, and whether it takes only types from it.
pub fn import<'a>(scopes: &Scopes<'a>, node: NodeId) -> Option<(&'a str, bool)> {
    let is_type = |kind: ImportOrExportKind| kind.is_type();
    Some(match scopes.kind(node) {
        AstKind::ImportDeclaration(import) => {
            let takes_a_type = |taken: &ImportDeclarationSpecifier| matches!(taken, ImportDeclarationSpecifier::ImportSpecifier(one) if is_type(one.import_kind));
            let all_types =
                import.specifiers.as_ref().is_some_and(|all| !all.is_empty() && all.iter().all(takes_a_type));
            (import.source.value.as_str()?, is_type(import.import_kind) || all_types)
        }
        AstKind::ExportFromDeclaration(export) => (export.source.value.as_str()?, is_type(export.export_kind)),
        AstKind::ExportAllDeclaration(export) => (export.source.value.as_str()?, is_type(export.export_kind)),
        AstKind::CallExpression(call) if scopes.symbol(call.callee.node_id()).is_some() => return None,
        AstKind::CallExpression(_) | AstKind::ImportExpression(_) => (scopes.loaded_module(node)?, false),
        _ => return None,
    })
}

pub enum Property {
    Is(NodeId),
    Absent,
    /// It may come from a spread, or from a value that is not written here.
    Unknown,
}

/// A property of an object, or an attribute of an element, by a dotted path.
pub fn property(scopes: &Scopes, holder: NodeId, path: &str) -> Property {
    let (holder, (name, rest)) = (resolved_value(scopes, holder), path.split_once('.').unwrap_or((path, "")));
    let members = scopes.children(holder).skip(usize::from(scopes.kind(holder).as_jsx_opening_element().is_some()));
    match scopes.kind(holder).ty() {
        AstType::ObjectExpression | AstType::JSXOpeningElement => {}
        _ if scopes.is_function(holder)
            || scopes.kind(holder).is_literal()
            || scopes.kind(holder).as_template_literal().is_some() =>
        {
            return Property::Absent;
        }
        _ => return Property::Unknown,
    }
    let mut found = Property::Absent;
    for member in members {
        match (
            key(scopes, member).filter(|_| scopes.kind(member).as_spread_element().is_none()),
            value(scopes, member).unwrap_or(member),
        ) {
            (Some(key), given) if key == name => {
                found = if rest.is_empty() { Property::Is(given) } else { property(scopes, given, rest) }
            }
            (None, _) => found = Property::Unknown,
            _ => {}
        }
    }
    found
}
