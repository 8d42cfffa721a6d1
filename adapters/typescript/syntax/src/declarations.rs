//! The names that a file declares, with their signatures.

use std::ops::RangeInclusive;

use forge_seam::RepoPath;
use oxc::ast::{AstKind, AstType};
use oxc::semantic::NodeId;
use oxc::span::Span;

use crate::Scopes;

const LONGEST_SIGNATURE: usize = 160;

/// The likeliest to be meant by a bare name comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Exported,
    TopLevel,
    Member,
    /// Of an object literal.
    Property,
    Local,
}

#[derive(Clone)]
pub struct Declaration {
    pub name: String,
    pub owner: Option<String>,
    pub rank: Rank,
    /// The offset and the line of the name.
    pub at: u32,
    pub line: u32,
    /// All of it, with the comment above.
    pub lines: RangeInclusive<u32>,
    pub signature: String,
}

pub fn declarations(path: &RepoPath, text: &str, is_wanted: impl Fn(&str) -> bool) -> Vec<Declaration> {
    let all = |scopes: &Scopes| {
        let named = scopes.all().filter(|node| name_of(scopes, *node).is_some_and(&is_wanted));
        named.filter_map(|node| declaration(scopes, node)).collect()
    };
    Scopes::read(path, text, all).unwrap_or_default()
}

pub fn top_level_names(path: &RepoPath, text: &str) -> Vec<String> {
    declarations(path, text, |_| true)
        .into_iter()
        .filter(|found| found.rank <= Rank::TopLevel)
        .map(|found| found.name)
        .collect()
}

pub fn name_of<'a>(scopes: &Scopes<'a>, node: NodeId) -> Option<&'a str> {
    use AstType::{BindingIdentifier, IdentifierName, IdentifierReference, JSXIdentifier, PrivateIdentifier};
    let is_name = matches!(
        scopes.kind(node).ty(),
        BindingIdentifier | IdentifierName | IdentifierReference | JSXIdentifier | PrivateIdentifier
    );
    is_name.then(|| scopes.source(node))
}

/// The node that the identifier `name` is the name of, if it declares one.
fn holder(scopes: &Scopes, name: NodeId) -> Option<NodeId> {
    use AstType::*;
    let parent = scopes.parent(name);
    let is_key = || scopes.children(parent).find(|child| scopes.kind(*child).ty() != Decorator) == Some(name);
    match (scopes.kind(name).ty(), scopes.kind(parent).ty()) {
        (BindingIdentifier, ImportSpecifier | ImportDefaultSpecifier | ImportNamespaceSpecifier) => None,
        (BindingIdentifier, _) => scopes.ancestors(name).find(|above| {
            let parts = [BindingProperty, ObjectPattern, ArrayPattern, AssignmentPattern, VariableDeclarator];
            !parts.contains(&scopes.kind(*above).ty())
        }),
        (
            IdentifierName | PrivateIdentifier,
            MethodDefinition | PropertyDefinition | AccessorProperty | TSPropertySignature | TSMethodSignature
            | TSEnumMember | ObjectProperty | ObjectMethodProperty,
        ) if is_key() => Some(parent),
        _ => None,
    }
}

fn own_name<'a>(scopes: &Scopes<'a>, node: NodeId) -> Option<&'a str> {
    let name =
        scopes.children(node).find(|child| name_of(scopes, *child).is_some() && holder(scopes, *child).is_some());
    name_of(scopes, name?)
}

/// The name of the nearest function around `node` that has one, or that is kept under one.
pub fn function_around(scopes: &Scopes, node: NodeId) -> Option<String> {
    let named = |function: NodeId| {
        let keeper = scopes.parent(scopes.wrapped(function));
        let is_arrow = scopes.kind(function).as_arrow_function_expression().is_some();
        let own = own_name(scopes, function).filter(|_| !is_arrow);
        let name = own.or_else(|| own_name(scopes, keeper).filter(|_| !scopes.is_function(keeper)))?;
        let class = scopes.ancestors(keeper).nth(1).filter(|above| scopes.kind(*above).as_class().is_some());
        Some(class.and_then(|class| own_name(scopes, class)).map_or(name.into(), |class| format!("{class}.{name}")))
    };
    scopes.ancestors(node).filter(|above| scopes.is_function(*above)).find_map(named)
}

fn declaration(scopes: &Scopes, name: NodeId) -> Option<Declaration> {
    let inner = holder(scopes, name)?;
    let is_export = matches!(
        scopes.kind(scopes.parent(inner)).ty(),
        AstType::ExportDeclaration | AstType::ExportDefaultDeclaration
    );
    let outer = if is_export { scopes.parent(inner) } else { inner };
    let is_named_in_an_export = || {
        let symbol = scopes.kind(name).as_binding_identifier().and_then(|binding| binding.symbol_id.get());
        symbol.into_iter().flat_map(|symbol| scopes.references(symbol)).any(|used| {
            let user = scopes.kind(scopes.parent(used.node_id())).ty();
            matches!(user, AstType::ExportSpecifier | AstType::ExportDefaultDeclaration)
        })
    };
    let is_in_a_signature = |above: NodeId| {
        scopes.is_function(above)
            || matches!(scopes.kind(above).ty(), AstType::FormalParameters | AstType::TSTypeParameterDeclaration)
    };
    let rank = match scopes.kind(inner) {
        _ if scopes.parent(outer) == NodeId::ROOT && (is_export || is_named_in_an_export()) => Rank::Exported,
        _ if scopes.parent(outer) == NodeId::ROOT => Rank::TopLevel,
        AstKind::FormalParameter(parameter) if parameter.has_modifier() => Rank::Member,
        _ if scopes.ancestors(outer).any(is_in_a_signature) => Rank::Local,
        AstKind::ObjectProperty(_) | AstKind::ObjectMethodProperty(_) => Rank::Property,
        _ => Rank::Member,
    };
    let mut owners = scopes
        .ancestors(outer)
        .filter(|above| rank == Rank::Local || scopes.kind(*above).as_method_definition().is_none());
    let span = with_its_comment(scopes, scopes.span(outer));
    Some(Declaration {
        name: scopes.source(name).into(),
        owner: owners.find_map(|above| own_name(scopes, above)).map(Into::into),
        rank,
        at: scopes.span(name).start,
        line: scopes.place(name).0,
        lines: scopes.position(span.start).0..=scopes.position(span.end).0,
        signature: if rank == Rank::Local { String::new() } else { signature(scopes, outer, name) },
    })
}

/// `span`, from the start of the comments that stand right above it.
pub fn with_its_comment(scopes: &Scopes, mut span: Span) -> Span {
    let comments = scopes.comments();
    for comment in comments[..comments.partition_point(|comment| comment.span.end <= span.start)].iter().rev() {
        let gap = &scopes.text[comment.span.end as usize..span.start as usize];
        let before = scopes.text[..comment.span.start as usize].trim_end_matches([' ', '\t']);
        if !gap.trim().is_empty() || gap.matches('\n').count() > 1 || !(before.is_empty() || before.ends_with('\n')) {
            break;
        }
        span.start = comment.span.start;
    }
    span
}

/// Up to its body, on one line and without comments.
fn signature(scopes: &Scopes, whole: NodeId, name: NodeId) -> String {
    use AstType::{ClassBody, FunctionBody, ObjectExpression, TSInterfaceBody, TSModuleBlock};
    let is_body = |node: &NodeId| {
        let arrow = scopes.kind(scopes.parent(*node)).as_arrow_function_expression();
        [ClassBody, FunctionBody, ObjectExpression, TSInterfaceBody, TSModuleBlock].contains(&scopes.kind(*node).ty())
            && scopes.kind(scopes.parent(*node)).as_formal_parameter().is_none()
            || arrow.is_some_and(|arrow| arrow.body.node_id() == *node)
    };
    let (span, comments) = (scopes.span(whole), scopes.comments());
    let body = scopes.subtree(whole).filter(|node| *node > name).take(500).find(is_body);
    let (mut start, end) = (span.start, body.map_or(span.end, |body| scopes.span(body).start));
    let inside = comments[comments.partition_point(|comment| comment.span.start < start)..].iter();
    let gaps = inside.map(|comment| comment.span).take_while(|gap| gap.start < end).chain([Span::empty(end)]);
    let pieces = gaps.map(|gap| Span::new(std::mem::replace(&mut start, gap.end), gap.start).source_text(scopes.text));
    let words: Vec<&str> = pieces.flat_map(str::split_whitespace).take(LONGEST_SIGNATURE).collect();
    let text = words.join(" ").replace("( ", "(").replace(", )", ")").replace(" )", ")");
    let text = text.trim_end_matches("=>").trim_end_matches([' ', '=', ';', ',', '(']);
    let kept = text.floor_char_boundary(LONGEST_SIGNATURE);
    format!("{}{}", &text[..kept], if kept < text.len() { "…" } else { "" })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::path;

    #[test]
    fn each_kind_of_declaration_has_its_rank_owner_and_signature() {
        let text = "import { x } from 'x';\n/** Doc. */\nexport const add = (a: number, /* b */ o = {}): number => a + x;\n\
            class Cart { constructor(private n: number) {} size<T>(): number { const inner = 1; return inner; } }\n\
            const table = { row: 1 };\nexport { table };\n";
        let found = declarations(&path("a.ts"), text, |_| true);
        let shown = found.iter().filter(|one| one.rank != Rank::Local);
        let shown: Vec<_> = shown.map(|one| (one.rank, one.owner.as_deref(), one.signature.as_str())).collect();
        assert_eq!(
            shown,
            [
                (Rank::Exported, None, "export const add = (a: number, o = {}): number"),
                (Rank::TopLevel, None, "class Cart"),
                (Rank::Member, Some("Cart"), "constructor(private n: number)"),
                (Rank::Member, Some("Cart"), "private n: number"),
                (Rank::Member, Some("Cart"), "size<T>(): number"),
                (Rank::Exported, None, "const table"),
                (Rank::Property, Some("table"), "row: 1"),
            ]
        );
        assert_eq!(found[0].lines, 2..=3);
    }
}
