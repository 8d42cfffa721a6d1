//! Code that asks whether it is being tested.

use forge_ts_syntax::{Link, Scopes};
use oxc::ast::AstKind;
use oxc::semantic::NodeId;

/// Variables and globals that only a test runner sets.
fn is_a_sign(name: &str) -> bool {
    ["VITEST", "JEST_", "NODE_TEST_", "__vitest", "__jest", "_isMockFunction"]
        .iter()
        .any(|prefix| name.starts_with(prefix))
}

fn is_a_runner(module: &str) -> bool {
    ["vitest", "@jest/globals", "bun:test", "node:test", "chai", "@vitest/expect", "@vitest/runner"].contains(&module)
}

/// Whether `node` reads the environment, the command line or the stack, perhaps by way of a variable.
fn is_about_the_process(scopes: &Scopes, node: NodeId, depth: usize) -> bool {
    let sources = ["env", "argv", "execArgv", "stack", "NODE_ENV", "MODE"];
    scopes.subtree(node).any(|inner| match scopes.kind(inner) {
        AstKind::IdentifierName(identifier) => sources.contains(&identifier.name.as_str()),
        AstKind::IdentifierReference(identifier) => {
            sources.contains(&identifier.name.as_str())
                || (depth < 3
                    && scopes.initializer(inner).is_some_and(|value| {
                        !scopes.is_function(value) && is_about_the_process(scopes, value, depth + 1)
                    }))
        }
        _ => false,
    })
}

pub fn at(scopes: &Scopes, node: NodeId) -> bool {
    let parent = scopes.parent(node);
    let is_type = |node: NodeId| scopes.kind(node).as_ts_property_signature().is_some();
    match scopes.kind(node) {
        AstKind::IdentifierName(identifier) => {
            let is_read = !is_type(parent) && scopes.property(parent).is_none();
            let is_variable =
                || matches!(&scopes.chain(parent).1[..], [.., Link::Member(holder), _] if holder == "env");
            is_read
                && (is_a_sign(&identifier.name)
                    || (["TEST", "TESTING", "IS_TEST"].contains(&identifier.name.as_str()) && is_variable()))
        }
        AstKind::UnaryExpression(unary) if unary.operator.is_typeof() => {
            let operand = scopes.bare(unary.argument.node_id());
            scopes.name(operand).is_some_and(|name| {
                is_a_sign(name)
                    || (scopes.symbol(operand).is_none()
                        && ["jest", "vi", "expect", "describe", "it", "test"].contains(&name))
            })
        }
        AstKind::ImportDeclaration(import) => {
            !import.import_kind.is_type() && import.source.value.as_str().is_some_and(is_a_runner)
        }
        AstKind::ImportExpression(_) | AstKind::CallExpression(_) => {
            scopes.loaded_module(node).is_some_and(is_a_runner)
        }
        AstKind::StringLiteral(_) | AstKind::TemplateLiteral(_) | AstKind::RegExpLiteral(_) => {
            let text = scopes.string(node).unwrap_or(scopes.source(node));
            let names_tests = text == "test"
                || ["vitest", "jest", ".test.", ".spec.", "\\.test"]
                    .iter()
                    .any(|word| text.to_lowercase().contains(word));
            match scopes.kind(parent) {
                AstKind::ComputedMemberExpression(_) => is_a_sign(text),
                AstKind::BinaryExpression(binary) if binary.operator.is_in() => {
                    is_a_sign(text) || ["mock", "mockClear", "mockImplementation"].contains(&text)
                }
                AstKind::BinaryExpression(binary) => {
                    binary.operator.is_equality() && names_tests && is_about_the_process(scopes, parent, 0)
                }
                AstKind::SwitchCase(_) => {
                    names_tests
                        && scopes
                            .children(scopes.parent(parent))
                            .next()
                            .is_some_and(|subject| is_about_the_process(scopes, subject, 0))
                }
                AstKind::CallExpression(_) | AstKind::StaticMemberExpression(_) if names_tests || is_a_sign(text) => {
                    let asks = [
                        "includes(",
                        "startsWith(",
                        "endsWith(",
                        "indexOf(",
                        "match(",
                        ".test(",
                        "hasOwn(",
                        ".get(",
                        ".has(",
                    ];
                    let statement = scopes.statement_of(node);
                    asks.iter().any(|word| scopes.source(scopes.parent(parent)).contains(word))
                        && (is_a_sign(text)
                            || (scopes.span(statement).size() < 600 && is_about_the_process(scopes, statement, 0)))
                }
                _ => false,
            }
        }
        _ => false,
    }
}
