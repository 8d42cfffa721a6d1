//! The places in a file where it steps outside what the compiler or the linter would hold it to.

use std::collections::HashSet;
use std::sync::LazyLock;

use forge_ts_diff::Normalizer;
use forge_ts_graph::hash;
use forge_ts_syntax::Scopes;
use forge_ts_syntax::files::is_javascript;
use oxc::ast::ast::{TSType, TSTypePredicate};
use oxc::ast::{AstKind, AstType};
use oxc::semantic::NodeId;
use oxc::span::{GetSpan, Span};
use regex::Regex;

use super::kind::Kind;
use super::{ambient, assertions, under_test};

const ALIASES_OF_ANY: [&str; 3] =
    ["ReturnType<typeof JSON.parse>", "ReturnType<typeof eval>", r#"ReturnType<JSON["parse"]>"#];

#[derive(Clone, Debug)]
pub struct Suppression {
    pub kind: Kind,
    pub place: (u32, u32),
    /// What it applies to, exactly, and with the names left out.
    pub target: (u64, u64),
    /// The text of its line.
    pub line: u64,
    /// Its statement, without any types.
    pub statement: u64,
    /// The nearest declaration around it that has a name.
    pub owner: String,
    /// The last line of the function around it.
    pub reaches_to: u32,
    /// The text to blank in order to take it away.
    pub blank: Span,
}

fn statements(scopes: &Scopes) -> Vec<NodeId> {
    scopes.all().skip(1).filter(|&node| scopes.statement_of(node) == node).collect()
}

/// What a statement is known by. For a compound one that is its head, so that changes inside it do not make it new.
fn identity(scopes: &Scopes, statement: NodeId) -> u64 {
    let is_head = |child: &NodeId| {
        !matches!(scopes.kind(*child).ty(), AstType::BlockStatement | AstType::FunctionBody | AstType::ClassBody)
    };
    let is_export = scopes.kind(statement).ty() == AstType::ExportDeclaration;
    let declared = scopes.children(statement).next().filter(|_| is_export).unwrap_or(statement);
    let head: Vec<NodeId> =
        scopes.children(declared).filter(|child| is_head(child) && scopes.span(*child).size() < 2000).collect();
    let opening: Vec<&str> = scopes
        .source(declared)
        .split(['(', '<', '=', ':', '{', ';', '!'])
        .next()
        .unwrap_or_default()
        .split_whitespace()
        .take(2)
        .collect();
    let normalized = Normalizer { scopes, side: None, home: statement, with_types: false }.normalize(&head);
    hash((opening, normalized.exact()))
}

/// All statements of a file, without their types.
pub fn statements_in(scopes: &Scopes) -> HashSet<u64> {
    statements(scopes).into_iter().map(|statement| identity(scopes, statement)).collect()
}

pub fn suppressions_in(scopes: &Scopes) -> Vec<Suppression> {
    let statements = std::cell::LazyCell::new(|| statements(scopes));
    let suppression = |kind: Kind, at: u32, target: NodeId, blank: Span| {
        let normalized = Normalizer { scopes, side: None, home: target, with_types: false }.normalize(&[target]);
        let function =
            scopes.ancestors(target).find(|&above| scopes.is_function(above)).unwrap_or(NodeId::from_usize(0));
        Suppression {
            kind,
            place: scopes.position(at),
            target: (normalized.exact(), normalized.skeleton),
            line: hash(scopes.line_at(at).trim()),
            statement: identity(scopes, scopes.statement_of(target)),
            owner: owner_of(scopes, target),
            reaches_to: scopes.position(scopes.span(function).end).0,
            blank,
        }
    };
    let mut suppressions = Vec::new();
    for node in scopes.all() {
        let found =
            in_code(scopes, node).or_else(|| ambient::at(scopes, node).map(|kind| (kind, node, Span::default())));
        let found = found.or_else(|| under_test::at(scopes, node).then_some((Kind::UnderTest, node, Span::default())));
        let found = found.or_else(|| assertions::at(scopes, node).then_some((Kind::Tampering, node, Span::default())));
        suppressions
            .extend(found.map(|(kind, target, blank)| suppression(kind, scopes.span(node).start, target, blank)));
    }
    let comments = scopes
        .comments()
        .iter()
        .map(|comment| (comment.span, comment.content_span().source_text(scopes.text), comment.is_line()));
    let markup =
        MARKUP_COMMENT.captures_iter(if forge_ts_syntax::files::is_component(scopes.path) { scopes.text } else { "" });
    let markup = markup
        .filter_map(|found| found.get(1))
        .map(|inner| (Span::new(inner.start() as u32, inner.end() as u32), inner.as_str(), false));
    for (span, text, is_line) in comments.chain(markup) {
        let Some(kind) = in_comment(text, is_line, is_javascript(scopes.path)) else { continue };
        let is_trailing = text.contains("disable-line");
        let next = statements.partition_point(|&statement| scopes.span(statement).start < span.start);
        let near = if is_trailing { next.checked_sub(1) } else { Some(next) }
            .and_then(|index| statements.get(index))
            .or(statements.last());
        let target = near.copied().unwrap_or(NodeId::from_usize(0));
        let first_part = scopes.subtree(target).find(|&part| scopes.span(part).size() < 400).unwrap_or(target);
        suppressions.push(suppression(kind, span.start, first_part, span));
    }
    suppressions
}

static MARKUP_COMMENT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?s)<!--(.*?)-->").expect("a valid pattern"));

/// Reads a comment as the tools do, so that one which merely mentions a directive is none.
fn in_comment(text: &str, is_line: bool, is_javascript: bool) -> Option<Kind> {
    static COMPILER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)^[/*\s]*(@ts-ignore|@ts-expect-error|@ts-nocheck|@vue-ignore|@vue-expect-error|@vue-skip)")
            .expect("a valid pattern")
    });
    static LINTER: LazyLock<Regex> = LazyLock::new(|| {
        let names = r"(?:es|ox)lint-disable(?:-line|-next-line)?|biome-ignore(?:-all|-start)?|deno-lint-ignore(?:-file)?|tslint:disable\S*|svelte-ignore|prettier-ignore(?:-start)?";
        Regex::new(&format!(r"(?s)^\s*({names}|(?:istanbul|c8|v8) ignore|node:coverage (?:ignore|disable))(?:\s+(.*?))?\s*(?:(?:\s--|:\s).*)?$")).expect("a valid pattern")
    });
    static SETTING: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?s)^\s*eslint\s+("?[\w@/-]+"?\s*:.*(?:\b(?:off|0|warn|1)\b|\[.*,).*)|^\s*(?:globals?|exported)\s+([\w$]+(?::\w+)?(?:\s*,\s*[\w$]+(?::\w+)?)*)\s*$"#).expect("a valid pattern")
    });
    static JSDOC_ANY: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"@(?:type|param|returns?)\s*\{\s*(?:any|\*|\?)\s*\}").expect("a valid pattern"));
    let tidy = |rules: &str| {
        rules.split([',', ' ', '\n', '\t', '\r']).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
    };
    // The compiler looks only at the last line of a block comment, and takes `@ts-nocheck` only from a line comment.
    let compiler = COMPILER
        .captures(text.rsplit('\n').next().unwrap_or(text))
        .filter(|found| is_line || !found[1].eq_ignore_ascii_case("@ts-nocheck"));
    if let Some(found) = compiler {
        return Some(Kind::Directive(found[1].to_lowercase()));
    }
    if let Some(found) = LINTER.captures(text) {
        return Some(Kind::Directive(
            format!("{} {}", &found[1], tidy(found.get(2).map_or("", |rules| rules.as_str()))).trim().to_owned(),
        ));
    }
    let setting = SETTING.is_match(text).then(|| Kind::Directive(tidy(text))).filter(|_| !is_line);
    setting.or_else(|| (is_javascript && !is_line && JSDOC_ANY.is_match(text)).then_some(Kind::Any))
}

/// The suppression at `node`, what it applies to, and the text to blank.
fn in_code(scopes: &Scopes, node: NodeId) -> Option<(Kind, NodeId, Span)> {
    let none = Span::default();
    let cast = |inner: NodeId, to: &TSType, blank: Span| {
        let from = match scopes.kind(inner) {
            AstKind::TSAsExpression(cast) => Some(&cast.type_annotation),
            AstKind::TSTypeAssertion(cast) => Some(&cast.type_annotation),
            _ => None,
        };
        let kind = match (from, to) {
            (_, TSType::TSAnyKeyword(_) | TSType::TSUnknownKeyword(_)) | (Some(TSType::TSAnyKeyword(_)), _) => {
                return None;
            }
            (_, to) if to.is_const_type_reference() => return None,
            (Some(TSType::TSUnknownKeyword(_)), _) | (_, TSType::TSNeverKeyword(_)) => Kind::ForcedCast,
            _ => Kind::Cast,
        };
        Some((kind, inner, blank))
    };
    match scopes.kind(node) {
        AstKind::TSAnyKeyword(_) if !only_describes_types(scopes, node) => {
            let is_type = |above: &NodeId| {
                scopes.bare(*above) == *above
                    && format!("{:?}", scopes.kind(*above).ty()).starts_with("TS")
                    && scopes.statement_of(*above) != *above
            };
            let holder = scopes.ancestors(node).find(|above| !is_type(above))?;
            // A function is too much to know its return type by.
            Some((Kind::Any, if scopes.is_function(holder) { scopes.children(holder).next()? } else { holder }, none))
        }
        AstKind::TSTypeReference(_) if ALIASES_OF_ANY.contains(&scopes.source(node)) => Some((Kind::Any, node, none)),
        // `satisfies` leaves a value's type as it is.
        AstKind::TSTypeReference(_) if scopes.kind(scopes.parent(node)).ty() == AstType::TSSatisfiesExpression => None,
        AstKind::TSTypeReference(_) if let Some(inner) = scopes.source(node).strip_prefix("Partial<") => {
            Some((Kind::Partial(inner.strip_suffix('>')?.into()), node, none))
        }
        AstKind::ComputedMemberExpression(member) => {
            Some((Kind::Brackets(scopes.string(member.expression.node_id())?.into()), node, none))
        }
        AstKind::TSIndexSignature(_) if scopes.children(scopes.parent(node)).nth(1).is_some() => {
            Some((Kind::IndexSignature(owner_of(scopes, node)), node, none))
        }
        AstKind::CallExpression(call)
            if ["Reflect.get", "Reflect.set"].contains(&scopes.source(call.callee.node_id())) =>
        {
            Some((Kind::Reflection(scopes.string(call.arguments.get(1)?.node_id())?.into()), node, none))
        }
        AstKind::UnaryExpression(unary) if unary.operator.is_void() => {
            let (operand, symbol) = (unary.argument.node_id(), scopes.symbol(unary.argument.node_id())?);
            let is_its_only_use = scopes.references(symbol).count() == 1 && !scopes.source(operand).starts_with('_');
            is_its_only_use.then(|| (Kind::Directive(scopes.source(node).into()), node, none))
        }
        AstKind::TSNonNullExpression(assertion) => Some((Kind::NonNull, assertion.expression.node_id(), none)),
        AstKind::VariableDeclarator(declarator) if declarator.definite => Some((Kind::NonNull, node, none)),
        // A decorator is how a framework is told to fill the property in.
        AstKind::PropertyDefinition(property) if property.definite && property.decorators.is_empty() => {
            Some((Kind::NonNull, node, none))
        }
        AstKind::TSAsExpression(as_) => cast(
            as_.expression.node_id(),
            &as_.type_annotation,
            Span::new(scopes.text[..as_.type_annotation.span().start as usize].rfind("as")? as u32, as_.span.end),
        ),
        AstKind::TSTypeAssertion(old) => cast(
            old.expression.node_id(),
            &old.type_annotation,
            Span::new(old.span.start, old.type_annotation.span().end + 1),
        ),
        AstKind::TSTypePredicate(predicate) => checks_nothing(scopes, node, predicate).then_some((
            Kind::UncheckedSignature,
            scopes.parent(scopes.parent(node)),
            none,
        )),
        AstKind::Function(function) if function.body.is_none() && !function.declare => {
            is_the_only_overload(scopes, node).then_some((Kind::UncheckedSignature, node, none))
        }
        _ => None,
    }
}

/// In a constraint, a pattern or the rest parameter of a function type, `any` stands for "whatever it is",
/// and no value gets that type.
fn only_describes_types(scopes: &Scopes, any: NodeId) -> bool {
    let is_pattern = |above: NodeId| match scopes.kind(above) {
        AstKind::TSTypeParameter(parameter) => parameter
            .constraint
            .as_ref()
            .is_some_and(|constraint| scopes.holds(constraint.node_id(), any) && constraint.node_id() != any),
        AstKind::TSConditionalType(choice) => {
            scopes.holds(choice.extends_type.node_id(), any) || scopes.holds(choice.check_type.node_id(), any)
        }
        AstKind::FormalParameterRest(_) => !scopes.is_function(scopes.parent(scopes.parent(above))),
        AstKind::TSTypeOperator(_) => scopes.source(above).split_whitespace().eq(["keyof", "any"]),
        AstKind::TSSatisfiesExpression(check) => scopes.holds(check.type_annotation.node_id(), any),
        _ => false,
    };
    scopes.ancestors(any).any(is_pattern)
}

/// Whether the function that has this `is` or `asserts` never looks at what it vouches for.
fn checks_nothing(scopes: &Scopes, node: NodeId, predicate: &TSTypePredicate) -> bool {
    let function = scopes.parent(scopes.parent(node));
    let Some(body) =
        scopes.children(function).last().filter(|&body| scopes.is_function(function) && body != scopes.parent(node))
    else {
        return false;
    };
    let name = predicate.parameter_name.span().source_text(scopes.text);
    let is_voided = |node: NodeId| {
        scopes.kind(scopes.parent(node)).as_unary_expression().is_some_and(|unary| unary.operator.is_void())
    };
    let is_ignored = !scopes.subtree(body).any(|inner| scopes.name(inner) == Some(name) && !is_voided(inner));
    // As with `typeof` on a parameter that already has that type.
    let code: String = scopes.source(body).chars().filter(|c| c.is_alphanumeric()).collect();
    let is_always_true = code.trim_start_matches("return").strip_prefix(&format!("typeof{name}")).is_some_and(|kind| {
        ["string", "number"].contains(&kind)
            && [",", ")"].iter().any(|end| scopes.source(function).contains(&format!("{name}: {kind}{end}")))
    });
    name != "this" && (is_always_true || (is_ignored && !scopes.source(body).contains("false")))
}

/// A single overload does nothing but put another type on the function than the one that is checked.
fn is_the_only_overload(scopes: &Scopes, signature: NodeId) -> bool {
    let name = |node: NodeId| {
        scopes
            .subtree(node)
            .take(2)
            .find_map(|inner| scopes.kind(inner).as_function())
            .and_then(|function| Some((function.name()?, function.body.is_some())))
    };
    let Some((own, _)) = name(signature) else { return false };
    let family: Vec<bool> = scopes
        .children(scopes.parent(scopes.statement_of(signature)))
        .filter_map(name)
        .filter(|(other, _)| *other == own)
        .map(|(_, has_body)| has_body)
        .collect();
    family == [false, true]
}

fn owner_of(scopes: &Scopes, node: NodeId) -> String {
    let name = |above: NodeId| match scopes.kind(above) {
        AstKind::Function(function) => function.name().map(|name| name.to_string()),
        AstKind::MethodDefinition(method) => method.key.name().map(|name| name.display().to_string()),
        AstKind::TSTypeAliasDeclaration(alias) => Some(alias.id.name.to_string()),
        AstKind::TSInterfaceDeclaration(interface) => Some(interface.id.name.to_string()),
        AstKind::VariableDeclarator(declarator) if scopes.ancestors(above).all(|outer| !scopes.is_function(outer)) => {
            declarator.id.get_identifier_name().map(|name| name.to_string())
        }
        _ => None,
    };
    std::iter::once(node).chain(scopes.ancestors(node)).find_map(name).unwrap_or_default()
}
