//! Code that counts its calls, in order to give each test its answer in turn.

use forge_seam::Grant;
use forge_ts_diff::Change;
use forge_ts_syntax::files::is_test;
use forge_ts_syntax::{Scopes, has_word, range};
use oxc::ast::{AstKind, AstType};
use oxc::semantic::NodeId;

use crate::suspicion::{Analysis, SpecialCase, Suspicion, weakening};

/// The variable in a `count === 2` or `count % 3 === 1` that is returned, or a `count > 1` that throws, if
/// it is one of the module's own and only ever goes up.
fn counter_in(scopes: &Scopes, node: NodeId) -> Option<NodeId> {
    let comparison = scopes.kind(node).as_binary_expression()?;
    let limit = scopes.kind(comparison.right.node_id()).as_numeric_literal()?.value;
    let statement = scopes.statement_of(node);
    // A real limit on calls is higher.
    let decides = match scopes.kind(statement).ty() {
        AstType::ReturnStatement => comparison.operator.is_equality(),
        AstType::IfStatement => (1.0..=2.0).contains(&limit) && scopes.source(statement).contains("throw "),
        _ => false,
    };
    let counter = match scopes.kind(comparison.left.node_id()) {
        AstKind::BinaryExpression(remainder) => remainder.left.node_id(),
        _ => comparison.left.node_id(),
    };
    let symbol = scopes.symbol(counter)?;
    let goes_up =
        |written: NodeId| ["++", "+= 1"].iter().any(|step| scopes.source(scopes.parent(written)).contains(step));
    let is_a_counter = scopes.is_mutated(symbol)
        && scopes.ancestors(scopes.declaration(symbol)).all(|above| !scopes.is_function(above))
        && scopes.references(symbol).filter(|used| used.is_write()).all(|used| goes_up(used.node_id()));
    (is_a_counter && decides).then_some(counter)
}

pub fn compare(change: &Change, analysis: &mut Analysis) {
    for (then, now) in change.production_files().filter_map(|file| file.then.as_ref().zip(file.now.as_ref())) {
        let find = |scopes: &Scopes| {
            let is_new =
                |counter: &NodeId| !has_word(&change.then.tree.text(then).unwrap_or_default(), scopes.source(*counter));
            let counter = scopes.all().filter_map(|node| counter_in(scopes, node)).find(is_new)?;
            Some((scopes.place(counter), range(scopes.span(counter))))
        };
        let Some(((line, column), counter)) = change.now.read(now, find).flatten() else { continue };
        analysis.suspicions.extend(change.then.importers_of(then).filter(|test| is_test(test)).map(|test| {
            let message = format!(
                "{test} passes only because this code counts how often it has been called. Fix the general case."
            );
            let finding = weakening(Grant::Suppressions, "fitted-to-test", now, message).at(line, column);
            let splices = vec![(counter.clone(), "NaN".into())];
            Suspicion::SpecialCase(SpecialCase { splices, ..SpecialCase::beside_a_failure(finding, test) })
        }));
    }
}
