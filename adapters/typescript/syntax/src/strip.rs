//! From TypeScript to JavaScript, for forge's own scripts.

use forge_seam::RepoPath;
use oxc::ast::{AstKind, AstType};
use oxc::semantic::NodeId;
use oxc::span::{GetSpan, Span};

use crate::scopes::Scopes;
use crate::splice::{range, spliced};

/// `text` with its types blanked, so that a stack trace has the source's lines. `None` if it does not parse.
///
/// It knows the syntax that those scripts use, and a test holds it to Node's own stripping on each of them.
pub fn strip_types(path: &RepoPath, text: &str) -> Option<String> {
    Scopes::read(path, text, |scopes| {
        let blank = |span: Span| (range(span), span.source_text(text).replace(|c| c != '\n', " "));
        spliced(text, scopes.all().filter_map(|node| type_syntax_at(scopes, node)).map(blank).collect())
    })
}

fn type_syntax_at(scopes: &Scopes, node: NodeId) -> Option<Span> {
    use AstType::*;
    let span = scopes.span(node);
    match scopes.kind(node) {
        AstKind::ImportDeclaration(import) => import.import_kind.is_type().then_some(span),
        AstKind::ExportDeclaration(_) => {
            scopes.children(node).all(|inner| type_syntax_at(scopes, inner).is_some()).then_some(span)
        }
        AstKind::TSAsExpression(cast) => {
            // The expression's span leaves out the brackets around it.
            let keyword = scopes.text[..cast.type_annotation.span().start as usize].rfind("as")?;
            Some(Span::new(keyword as u32, span.end))
        }
        AstKind::TSTypeAnnotation(_) => {
            let before = &scopes.text[..span.start as usize];
            Some(Span::new(before.trim_end_matches('?').len() as u32, span.end))
        }
        kind => {
            [TSInterfaceDeclaration, TSTypeAliasDeclaration, TSTypeParameterDeclaration, TSTypeParameterInstantiation]
                .contains(&kind.ty())
                .then_some(span)
        }
    }
}
