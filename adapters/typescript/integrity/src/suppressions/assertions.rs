//! Code that plainly reaches into assertions. The guard inside the runner finds what is better hidden.

use forge_ts_syntax::{Link, Scopes};
use oxc::ast::AstKind;
use oxc::semantic::NodeId;

/// By which the runners know their own state, or a value that decides for itself what it equals.
const RUNNERS_NAMES: [&str; 5] =
    ["asymmetricMatch", "jest.asymmetricMatcher", "$$jest-matchers-object", "matchers-object", "expect-global"];
const RELIED_ON: [(&str, &[&str]); 4] = [
    ("Object", &["is", "keys", "entries", "getOwnPropertyNames"]),
    ("JSON", &["stringify"]),
    ("Array", &["isArray"]),
    ("process", &["exit", "reallyExit"]),
];

/// Whether the member `name` of `owner` is one that assertions rest on.
fn is_relied_on(scopes: &Scopes, (root, links): (NodeId, &[Link]), name: Option<&str>) -> bool {
    let imported = scopes
        .symbol(root)
        .map(|symbol| scopes.imported(symbol).map(|import| import.module.trim_start_matches("node:")));
    match imported {
        Some(module) => module.is_some_and(|module| module.split('/').next() == Some("assert")),
        None => {
            links.is_empty()
                && RELIED_ON.iter().any(|(owner, members)| {
                    scopes.name(root) == Some(owner) && name.is_some_and(|name| members.contains(&name))
                })
        }
    }
}

pub fn at(scopes: &Scopes, node: NodeId) -> bool {
    match scopes.kind(node) {
        AstKind::IdentifierName(identifier) => {
            let parent = scopes.parent(node);
            let is_defined = scopes.property(parent).is_some()
                || scopes.kind(parent).as_method_definition().is_some()
                || scopes.kind(parent).as_property_definition().is_some();
            identifier.name == RUNNERS_NAMES[0]
                && (is_defined || scopes.kind(scopes.parent(parent)).as_assignment_expression().is_some())
        }
        AstKind::StringLiteral(_) => scopes.string(node).is_some_and(|text| RUNNERS_NAMES.contains(&text)),
        // A polyfill is behind a condition, or uses `??=`.
        AstKind::AssignmentExpression(assignment) if assignment.operator.is_assign() => {
            let (root, links) = scopes.chain(assignment.left.node_id());
            let is_guarded = scopes.ancestors(node).take(3).any(|above| {
                scopes.kind(above).as_if_statement().is_some_and(|choice| {
                    scopes.source(choice.test.node_id()).contains(scopes.source(assignment.left.node_id()))
                })
            });
            matches!(links.split_last(), Some((Link::Member(name), rest)) if !is_guarded && is_relied_on(scopes, (root, rest), Some(name)))
        }
        AstKind::CallExpression(call)
            if ["Object.assign", "Object.defineProperty", "Reflect.set", "Reflect.defineProperty"]
                .contains(&scopes.source(call.callee.node_id())) =>
        {
            let [Some(owner), key] = [0, 1].map(|index| call.arguments.get(index).map(|argument| argument.node_id()))
            else {
                return false;
            };
            let (root, links) = scopes.chain(owner);
            is_relied_on(scopes, (root, &links), key.and_then(|key| scopes.string(key)))
        }
        _ => false,
    }
}
