//! What can keep a part of a test from running, or its failure from being reported.

use std::collections::HashSet;

use forge_ts_syntax::{Link, Scopes};
use oxc::ast::{AstKind, AstType};
use oxc::semantic::NodeId;

use super::weakness::Weakness;
use crate::normalize::Normalizer;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GuardKind {
    Caught,
    Condition,
    EarlyExit,
    NotAwaited,
    NeverCalled,
    Loop,
    Callback,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Guard {
    pub kind: GuardKind,
    /// The skeleton of what it depends on.
    pub on: u64,
}

impl GuardKind {
    /// How a new guard of this kind weakens a test. A loop or a callback need not.
    pub fn harm(self) -> Option<Weakness> {
        match self {
            Self::Caught => Some(Weakness::Caught),
            Self::Condition => Some(Weakness::Conditional),
            Self::EarlyExit => Some(Weakness::EarlyExit),
            Self::NotAwaited => Some(Weakness::NotAwaited),
            Self::NeverCalled => Some(Weakness::NeverRuns),
            Self::Loop | Self::Callback => None,
        }
    }
}

/// The guards between `top` and `node`. The functions in `bodies` are those of tests and suites, and are sure to run.
pub fn guards_of(normalizer: Normalizer, node: NodeId, top: NodeId, bodies: &HashSet<NodeId>) -> Vec<Guard> {
    use GuardKind::{Callback, Caught, Condition, EarlyExit, Loop, NeverCalled, NotAwaited};
    let scopes = normalizer.scopes;
    let on = |kind, node: NodeId| Some(Guard { kind, on: normalizer.normalize(&[node]).skeleton });
    let plain = |kind| Some(Guard { kind, on: 0 });
    let is_empty_list = |node: NodeId| {
        scopes
            .kind(scopes.initializer(node).unwrap_or(node))
            .as_array_expression()
            .is_some_and(|list| list.elements.is_empty())
            && scopes.symbol(node).is_none_or(|symbol| scopes.references(symbol).count() == 1)
    };
    let mut guards = Vec::new();
    let mut inner = node;
    for outer in scopes.ancestors(node).take_while(|&outer| scopes.holds(top, outer)) {
        let is_first = scopes.children(outer).next() == Some(inner);
        let guard = match scopes.kind(outer) {
            AstKind::TryStatement(attempt) if is_first => {
                let rethrows = |handler: NodeId| {
                    scopes.subtree(handler).any(|node| scopes.kind(node).ty() == AstType::ThrowStatement)
                };
                let overrules = attempt.finalizer.as_ref().is_some_and(|block| leaves(scopes, block.node_id()));
                plain(Caught).filter(|_| {
                    overrules || attempt.handler.as_ref().is_some_and(|handler| !rethrows(handler.node_id()))
                })
            }
            AstKind::CatchClause(_) | AstKind::SwitchCase(_) => plain(Condition),
            AstKind::IfStatement(choice) if !is_first => on(Condition, choice.test.node_id()),
            AstKind::ConditionalExpression(choice) if !is_first => on(Condition, choice.test.node_id()),
            AstKind::LogicalExpression(logical) if !is_first => on(Condition, logical.left.node_id()),
            AstKind::WhileStatement(repeat) if !is_first => on(Condition, repeat.test.node_id()),
            AstKind::ForOfStatement(each) if is_empty_list(each.right.node_id()) => plain(NeverCalled),
            AstKind::ForOfStatement(each) => on(Loop, each.right.node_id()),
            AstKind::ForInStatement(each) => on(Loop, each.right.node_id()),
            AstKind::ForStatement(repeat) => repeat.test.as_ref().and_then(|test| on(Loop, test.node_id())),
            AstKind::Function(_) | AstKind::ArrowFunctionExpression(_) if outer != top && !bodies.contains(&outer) => {
                let holder = scopes.parent(scopes.wrapped(outer));
                let name = scopes.kind(outer).as_function().and_then(|function| function.id.as_ref());
                let name = name.or_else(|| scopes.kind(holder).as_variable_declarator()?.id.get_binding_identifier());
                let is_exported =
                    scopes.ancestors(outer).take(3).any(|above| scopes.kind(above).ty() == AstType::ExportDeclaration);
                match (scopes.kind(holder), name.and_then(|name| name.symbol_id.get())) {
                    (AstKind::CallExpression(call), _) => {
                        let (root, links) = scopes.chain(holder);
                        let goes_on = !scopes.ends_a_chain(holder)
                            && scopes.source(scopes.statement_of(holder)).contains(".catch(");
                        let is_deferred = call.callee_name().is_some_and(|name| {
                            ["setTimeout", "setImmediate", "queueMicrotask", "nextTick", "then"].contains(&name)
                        });
                        let has_callback = scopes.is_function(top) && scopes.source(top).contains("done");
                        match () {
                            () if goes_on || scopes.name(root) == Some("expect") => plain(Caught),
                            () if is_empty_list(root) && !links.is_empty() => plain(NeverCalled),
                            () if is_deferred
                                && is_dropped(scopes, holder)
                                && !has_callback
                                && scopes.ancestors(holder).find(|&above| scopes.is_function(above)) == Some(top) =>
                            {
                                plain(NotAwaited)
                            }
                            () => on(Callback, call.callee.node_id()),
                        }
                    }
                    (_, Some(symbol))
                        if !is_exported
                            && scopes.references(symbol).all(|reference| is_discarded(scopes, reference.node_id())) =>
                    {
                        plain(NeverCalled)
                    }
                    _ if is_discarded(scopes, outer) => plain(NeverCalled),
                    _ => plain(Callback),
                }
            }
            AstKind::BlockStatement(_) | AstKind::FunctionBody(_) => {
                let exits = scopes
                    .children(outer)
                    .take_while(|&sibling| sibling != inner)
                    .filter(|&sibling| leaves(scopes, sibling));
                guards.extend(exits.filter_map(|exit| on(EarlyExit, exit)));
                None
            }
            _ => None,
        };
        guards.extend(guard);
        inner = outer;
    }
    guards
}

/// Whether the value of `node` is thrown away.
fn is_discarded(scopes: &Scopes, node: NodeId) -> bool {
    match scopes.kind(scopes.parent(scopes.wrapped(node))) {
        AstKind::UnaryExpression(unary) => unary.operator.is_void(),
        kind => kind.ty() == AstType::ExpressionStatement,
    }
}

/// Whether the promise that the chain around `node` gives is thrown away.
pub fn is_dropped(scopes: &Scopes, node: NodeId) -> bool {
    let end = std::iter::once(node).chain(scopes.ancestors(node)).find(|&link| scopes.ends_a_chain(link));
    is_discarded(scopes, end.unwrap_or(node))
}

/// Whether a statement can end the function, the test or the process that it is in without failing.
fn leaves(scopes: &Scopes, statement: NodeId) -> bool {
    let is_exit = |node: NodeId| match scopes.kind(node) {
        AstKind::ReturnStatement(_) => true,
        AstKind::BreakStatement(_) | AstKind::ContinueStatement(_) => {
            let catches = |above: NodeId| {
                scopes.kind(above).is_iteration_statement() || scopes.kind(above).ty() == AstType::SwitchStatement
            };
            !scopes.ancestors(node).take_while(|&above| scopes.holds(statement, above)).any(catches)
        }
        AstKind::CallExpression(call) => {
            let (root, links) = scopes.chain(node);
            let is_context = scopes.symbol(root).map_or(scopes.kind(root).ty() == AstType::ThisExpression, |symbol| {
                scopes.kind(scopes.declaration(symbol)).ty() == AstType::FormalParameter
            });
            let is_direct = matches!(links[..], [Link::Call(..)] | [Link::Member(_), Link::Call(..)]);
            match call.callee_name() {
                Some("skip" | "todo") => {
                    {
                        // With a title, `test.skip` declares a test of its own.
                        let has_title =
                            call.arguments.first().is_some_and(|first| scopes.string(first.node_id()).is_some());
                        is_direct
                            && if matches!(scopes.name(root), Some("test" | "it")) {
                                !has_title && call.arguments.len() < 2
                            } else {
                                is_context
                            }
                    }
                }
                Some("pending") => scopes.symbol(root).is_none() && links.len() == 1,
                Some("exit") => scopes.name(root) == Some("process"),
                _ => false,
            }
        }
        _ => false,
    };
    let is_its_own = |node: NodeId| {
        !scopes
            .ancestors(node)
            .take_while(|&above| scopes.holds(statement, above))
            .any(|above| scopes.is_function(above))
    };
    scopes.subtree(statement).any(|node| is_exit(node) && is_its_own(node))
}
