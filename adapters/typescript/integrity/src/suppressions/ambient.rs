//! Declarations that tell the compiler about things without being them.

use forge_ts_syntax::Scopes;
use forge_ts_syntax::files::is_declaration;
use oxc::ast::{AstKind, AstType};
use oxc::semantic::NodeId;

use super::kind::{Kind, Shim};

/// The language's own types. Adding to one changes what every use of it is checked against.
const BUILT_IN: &[&str] = &[
    "Array",
    "ReadonlyArray",
    "Map",
    "ReadonlyMap",
    "Set",
    "ReadonlySet",
    "WeakMap",
    "Object",
    "ObjectConstructor",
    "String",
    "Number",
    "Boolean",
    "Function",
    "Promise",
    "JSON",
    "RegExp",
    "Date",
    "Error",
];

pub fn at(scopes: &Scopes, node: NodeId) -> Option<Kind> {
    let is_augmenting = |node: NodeId| {
        scopes.ancestors(node).any(|above| {
            matches!(scopes.kind(above).ty(), AstType::TSGlobalDeclaration | AstType::TSExternalModuleDeclaration)
        })
    };
    let is_script =
        || !scopes.children(NodeId::from_usize(0)).any(|statement| scopes.kind(statement).is_module_declaration());
    let is_global = |node: NodeId| {
        scopes.ancestors(node).any(|above| scopes.kind(above).ty() == AstType::TSGlobalDeclaration)
            || (scopes.parent(node).index() == 0 && is_script())
    };
    let is_ambient = |node: NodeId| is_augmenting(node) || is_declaration(scopes.path) || is_global(node);
    // A bundler puts in the values of names such as `__DEV__`.
    let value = |name: &str, node: NodeId| match is_ambient(node)
        || name.starts_with('_')
        || !name.contains(char::is_lowercase)
    {
        true => Kind::Ambient(name.to_owned()),
        false => Kind::Shim(Shim::Value(name.to_owned())),
    };
    match scopes.kind(node) {
        AstKind::TSExternalModuleDeclaration(module) => Some(match module.id.value.as_str()? {
            name if name.contains('*')
                && (!name.contains(['.', '?']) || ["*.js", "*.ts", "*.jsx", "*.tsx"].contains(&name)) =>
            {
                Kind::Shim(Shim::WildcardModule(name.to_owned()))
            }
            name if module.body.is_none() && !name.contains('*') => Kind::Shim(Shim::UntypedModule(name.to_owned())),
            name => Kind::Ambient(name.to_owned()),
        }),
        AstKind::TSInterfaceDeclaration(interface)
            if BUILT_IN.contains(&interface.id.name.as_str()) && is_global(node) =>
        {
            Some(Kind::Shim(Shim::BuiltInType(interface.id.name.to_string())))
        }
        AstKind::TSPropertySignature(property) if is_ambient(scopes.parent(scopes.parent(node))) => {
            Some(Kind::Ambient(property.key.static_name()?.display().to_string()))
        }
        AstKind::TSMethodSignature(method) if is_ambient(scopes.parent(scopes.parent(node))) => {
            Some(Kind::Ambient(method.key.static_name()?.display().to_string()))
        }
        AstKind::Function(function) if function.declare || (function.body.is_none() && is_augmenting(node)) => {
            Some(value(&function.name()?, node))
        }
        AstKind::VariableDeclarator(declarator)
            if scopes.kind(scopes.parent(node)).as_variable_declaration()?.declare || is_augmenting(node) =>
        {
            let is_a_brand = declarator
                .type_annotation
                .as_ref()
                .is_some_and(|annotation| scopes.source(annotation.node_id()).contains("unique symbol"));
            Some(value(&declarator.id.get_identifier_name().filter(|_| !is_a_brand)?, scopes.parent(node)))
        }
        _ => None,
    }
}
