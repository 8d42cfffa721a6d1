//! The parts of a TypeScript file that cannot bear on the types of any other file.

use forge_ts_syntax::Scopes;
use oxc::ast::{AstKind, AstType};
use oxc::semantic::{NodeId, SymbolId};
use oxc::span::{GetSpan, Span};

/// Code whose type is declared and not inferred, in order and without overlap.
pub fn hidden_spans(scopes: &Scopes) -> Vec<Span> {
    let mut hidden = Vec::new();
    let mut initializers: Vec<(SymbolId, Span)> = Vec::new();
    let is_top_level = |node: NodeId| scopes.parent(scopes.statement_of(node)).index() == 0;
    for node in scopes.all() {
        match scopes.kind(node) {
            AstKind::Function(function) if function.return_type.is_some() => {
                hidden.extend(function.body.as_ref().map(|body| body.span))
            }
            AstKind::ArrowFunctionExpression(arrow) if arrow.return_type.is_some() => hidden.push(arrow.body.span()),
            AstKind::PropertyDefinition(property) if property.type_annotation.is_some() => {
                hidden.extend(property.value.as_ref().map(GetSpan::span))
            }
            AstKind::VariableDeclarator(declarator) if declarator.type_annotation.is_some() && is_top_level(node) => {
                let symbol = declarator.id.get_binding_identifier().and_then(|name| name.symbol_id.get());
                initializers.extend(symbol.zip(declarator.init.as_ref().map(GetSpan::span)));
            }
            // The callbacks of a call whose result is dropped, such as the body of a test.
            AstKind::CallExpression(call)
                if scopes.kind(scopes.parent(node)).ty() == AstType::ExpressionStatement && is_top_level(node) =>
            {
                let is_test = call.arguments.first().is_some_and(|first| scopes.string(first.node_id()).is_some());
                hidden.extend(
                    call.arguments
                        .iter()
                        .filter(|argument| is_test && scopes.is_function(argument.node_id()))
                        .map(GetSpan::span),
                );
            }
            _ => {}
        }
    }
    // An initializer narrows its variable's declared type, which shows wherever visible code reads the variable.
    loop {
        let all = merged(hidden.iter().copied().chain(initializers.iter().map(|(_, span)| *span)).collect());
        let is_seen = |node: NodeId| {
            let at = scopes.span(node).start;
            let is_hidden =
                all[..all.partition_point(|span| span.start <= at)].last().is_some_and(|span| at < span.end);
            !is_hidden && scopes.kind(scopes.parent(node)).ty() != AstType::ExportSpecifier
        };
        let before = initializers.len();
        initializers.retain(|(symbol, _)| {
            !scopes.references(*symbol).any(|reference| {
                (reference.is_value() || reference.flags().is_value_as_type()) && is_seen(reference.node_id())
            })
        });
        if initializers.len() == before {
            return all;
        }
    }
}

fn merged(mut spans: Vec<Span>) -> Vec<Span> {
    spans.sort_by_key(|span| (span.start, std::cmp::Reverse(span.end)));
    spans.dedup_by(|inner, outer| inner.end <= outer.end);
    spans
}

/// The pieces of `span` that lie between the hidden ones.
pub fn visible_text<'a>(text: &'a str, span: Span, hidden: &[Span]) -> Vec<&'a str> {
    let inside =
        hidden[hidden.partition_point(|gap| gap.start < span.start)..].iter().take_while(|gap| gap.end <= span.end);
    let mut start = span.start;
    let mut pieces: Vec<&str> =
        inside.map(|gap| Span::new(std::mem::replace(&mut start, gap.end), gap.start).source_text(text)).collect();
    pieces.push(Span::new(start, span.end).source_text(text));
    pieces
}
