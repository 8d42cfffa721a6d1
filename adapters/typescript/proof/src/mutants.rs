//! Small, wrong changes to changed lines, each with the case that a test would need to notice it.

use std::collections::BTreeSet;
use std::ops::Range;

use forge_seam::RepoPath;
use forge_ts_syntax::{Scopes, range, spliced};
use oxc::ast::{AstKind, AstType};
use oxc::semantic::NodeId;
use oxc::span::GetSpan;

const SWAPPED_METHODS: [[&str; 2]; 7] = [
    ["min", "max"],
    ["floor", "ceil"],
    ["some", "every"],
    ["startsWith", "endsWith"],
    ["toUpperCase", "toLowerCase"],
    ["padStart", "padEnd"],
    ["trimStart", "trimEnd"],
];
/// Each gives back the kind of thing that it is called on.
const OPTIONAL_METHODS: [&str; 9] =
    ["trim", "filter", "sort", "toSorted", "reverse", "toReversed", "slice", "replace", "replaceAll"];
const NOTHING: &str = "undefined";
const LOGGERS: [&str; 5] = ["console", "log", "logger", "debug", "super"];

#[derive(Clone)]
pub struct Mutant {
    pub path: RepoPath,
    /// An expression, and the one that takes its place.
    pub span: Range<usize>,
    pub with: String,
    pub place: (u32, u32),
    pub missing_case: String,
    /// The constants that it compares with, if it makes a condition always hold.
    pub compared: Vec<String>,
    /// A bracket here could continue the statement before.
    begins_a_statement: bool,
}

/// Those that start on one of `lines`, outermost first.
pub fn mutants(path: &RepoPath, text: &str, lines: &BTreeSet<u32>) -> Vec<Mutant> {
    let all = |scopes: &Scopes| {
        let nodes = scopes.all().filter(|node| lines.contains(&scopes.place(*node).0) && is_run(scopes, *node));
        let of_node = |node: NodeId| {
            let (span, statement) = (range(scopes.span(node)), scopes.statement_of(node));
            let is_listed = !scopes.kind(scopes.parent(statement)).is_iteration_statement()
                && scopes.kind(scopes.parent(statement)).ty() != AstType::IfStatement;
            let begins_a_statement = scopes.span(statement).start as usize == span.start && is_listed;
            changes(scopes, node).into_iter().map(move |(with, missing_case)| {
                let is_constant = |inner: &NodeId| {
                    matches!(scopes.kind(*inner).ty(), AstType::StringLiteral | AstType::NumericLiteral)
                };
                let is_compared = |inner: &NodeId| {
                    scopes
                        .kind(scopes.parent(*inner))
                        .as_binary_expression()
                        .is_some_and(|test| test.operator.is_equality())
                };
                let constants = scopes.subtree(node).filter(is_constant).filter(is_compared).filter(|_| with == "true");
                let compared = constants.map(|inner| scopes.source(inner).to_owned()).collect();
                Mutant {
                    path: path.clone(),
                    span: span.clone(),
                    with,
                    place: scopes.place(node),
                    missing_case,
                    compared,
                    begins_a_statement,
                }
            })
        };
        nodes.flat_map(of_node).collect()
    };
    Scopes::read(path, text, all).unwrap_or_default()
}

/// Not a type, not what a compiler must be able to work out, and not a log line or an error's text.
fn is_run(scopes: &Scopes, node: NodeId) -> bool {
    use AstType::{Decorator, TSEnumMember, TSLiteralType, ThrowStatement};
    let is_logging = |above: NodeId| {
        let callee = scopes.kind(above).as_call_expression().map(|call| call.callee.span().source_text(scopes.text));
        callee.is_some_and(|callee| {
            callee.split('.').rev().skip(usize::from(callee.contains('.'))).any(|part| LOGGERS.contains(&part))
        })
    };
    let mut around = std::iter::once(node).chain(scopes.ancestors(node));
    !around.any(|above| {
        [Decorator, TSEnumMember, TSLiteralType, ThrowStatement].contains(&scopes.kind(above).ty()) || is_logging(above)
    })
}

fn short(scopes: &Scopes, node: NodeId) -> String {
    let text = scopes.source(node).split_whitespace().take(40).collect::<Vec<_>>().join(" ");
    let kept = text.floor_char_boundary(60);
    format!("`{}{}`", &text[..kept], if kept < text.len() { "…" } else { "" })
}

/// `a < b ? a : b` gives the same for equal values, whichever way the boundary goes.
fn picks_an_extreme(scopes: &Scopes, test: NodeId) -> bool {
    let texts = |node: NodeId, skip: usize| {
        scopes.children(node).skip(skip).map(|child| scopes.source(child)).collect::<BTreeSet<_>>()
    };
    scopes.kind(scopes.parent(test)).ty() == AstType::ConditionalExpression
        && texts(test, 0) == texts(scopes.parent(test), 1)
}

fn changes(scopes: &Scopes, node: NodeId) -> Vec<(String, String)> {
    let (parent, own, mut all) = (scopes.parent(node), short(scopes, node), Vec::new());
    let is_first = scopes.children(parent).next() == Some(node);
    let is_condition =
        is_first && matches!(scopes.kind(parent).ty(), AstType::IfStatement | AstType::ConditionalExpression);
    let mut add = |with: String, missing_case: String| all.push((with, missing_case));
    let around = |part: NodeId, with: &str| {
        let [whole, part] = [node, part].map(|node| range(scopes.span(node)));
        format!("{}{with}{}", &scopes.text[whole.start..part.start], &scopes.text[part.end..whole.end])
    };
    if is_condition {
        add("true".into(), format!("No test depends on {own} being false."));
        add("false".into(), format!("No test depends on {own} being true."));
    }
    let sides: Vec<NodeId> = scopes.children(node).take(2).collect();
    let joined = |operator: &str| format!("({}) {operator} ({})", scopes.source(sides[0]), scopes.source(sides[1]));
    match scopes.kind(node) {
        AstKind::BinaryExpression(binary) => {
            let [left, right] = [0, 1].map(|side| short(scopes, sides[side]));
            let has_text = || {
                scopes
                    .subtree(node)
                    .any(|inner| matches!(scopes.kind(inner).ty(), AstType::StringLiteral | AstType::TemplateLiteral))
            };
            match binary.operator.as_str() {
                "<" | "<=" | ">" | ">=" if picks_an_extreme(scopes, node) => {}
                operator @ ("<" | "<=" | ">" | ">=") => {
                    let other = operator.strip_suffix('=').map_or(format!("{operator}="), Into::into);
                    add(
                        joined(&other),
                        format!("No test has {left} equal to {right}: `{other}` in place of `{operator}` passes too."),
                    );
                }
                "===" | "!==" | "==" | "!=" if !is_condition => {
                    add(format!("!({})", scopes.source(node)), format!("No test notices if {own} is negated."))
                }
                "+" if has_text() => {}
                operator @ ("+" | "-" | "*" | "/" | "%") => {
                    let other = ["-", "+", "/", "*", "*"]["+-*/%".find(operator).unwrap_or(0)];
                    add(joined(other), format!("No test notices `{other}` in place of `{operator}` in {own}."));
                }
                _ => {}
            }
        }
        AstKind::LogicalExpression(logical) if logical.operator.as_str() == "??" => {
            add(
                scopes.source(sides[0]).into(),
                format!(
                    "No test has {} missing, so that {} is used.",
                    short(scopes, sides[0]),
                    short(scopes, sides[1])
                ),
            );
        }
        AstKind::LogicalExpression(logical) => {
            let value = logical.operator.as_str() == "||";
            for (kept, dropped) in [(sides[0], sides[1]), (sides[1], sides[0])] {
                add(
                    scopes.source(kept).into(),
                    format!("No test depends on {} alone being {value}.", short(scopes, dropped)),
                );
            }
        }
        AstKind::BooleanLiteral(literal) => {
            add((!literal.value).to_string(), format!("No test notices `{}` in place of this {own}.", !literal.value))
        }
        AstKind::UnaryExpression(unary) if !is_condition && ["!", "-"].contains(&unary.operator.as_str()) => {
            add(
                scopes.source(sides[0]).into(),
                format!("No test notices if the `{}` of {own} is left out.", unary.operator.as_str()),
            );
        }
        // In a chain with `?.`, a part cannot be put in brackets.
        AstKind::CallExpression(call)
            if !scopes.source(node).contains("?.")
                && let Some(member) = scopes.kind(call.callee.node_id()).as_static_member_expression() =>
        {
            let (method, name) = (member.property.node_id(), member.property.name.as_str());
            if let Some(other) = SWAPPED_METHODS
                .iter()
                .find(|pair| pair.contains(&name))
                .and_then(|pair| pair.iter().find(|other| **other != name))
            {
                add(around(method, other), format!("No test tells `{name}` from `{other}` in {own}."));
            } else if OPTIONAL_METHODS.contains(&name) && scopes.kind(parent).ty() != AstType::ExpressionStatement {
                add(
                    member.object.span().source_text(scopes.text).into(),
                    format!("No test needs the `.{name}(…)` of {own}."),
                );
            }
        }
        _ => {}
    }
    let is_arrows_body =
        scopes.kind(parent).as_arrow_function_expression().is_some_and(|arrow| arrow.body.node_id() == node)
            && scopes.kind(node).ty() != AstType::FunctionBody;
    let is_nothing =
        ["undefined", "null"].contains(&scopes.source(node)) || scopes.kind(node).ty() == AstType::UnaryExpression;
    match scopes.kind(parent).ty() {
        AstType::ExpressionStatement if scopes.kind(node).ty() != AstType::StringLiteral => {
            all.push((NOTHING.into(), format!("No test notices if {own} is left out.")))
        }
        kind if (kind == AstType::ReturnStatement || is_arrows_body) && all.is_empty() && !is_nothing => {
            all.push((format!("void ({})", scopes.source(node)), format!("No test looks at the value of {own}.")));
        }
        _ => {}
    }
    all
}

impl Mutant {
    pub fn drops_a_statement(&self) -> bool {
        self.with == NOTHING
    }

    fn opening(&self) -> &'static str {
        if self.begins_a_statement { ";(" } else { "(" }
    }

    pub fn applied_to(&self, text: &str) -> String {
        spliced(text, vec![(self.span.clone(), format!("{}{})", self.opening(), self.with))])
    }
}

/// `text` with all of these mutants in it, each behind a switch.
pub fn with_switches<'a>(text: &str, mutants: impl Iterator<Item = (usize, &'a Mutant)>) -> String {
    let (mut splices, mut starts) = (Vec::new(), BTreeSet::new());
    for (id, mutant) in mutants {
        let (Range { start, end }, opening) =
            (mutant.span.clone(), if starts.insert(mutant.span.start) { mutant.opening() } else { "(" });
        splices.extend([
            (start..start, format!("{opening}globalThis.__forgeMutant?.({id}) ? ({}) : (", mutant.with)),
            (end..end, "))".into()),
        ]);
    }
    spliced(text, splices)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use forge_ts_syntax::fixtures::path;

    fn all_in(text: &str) -> Vec<Mutant> {
        mutants(&path("a.ts"), text, &(1..20).collect())
    }

    #[test]
    fn each_mutant_names_its_missing_case_and_what_cannot_matter_has_none() {
        let cases = |text| all_in(text).into_iter().map(|mutant| mutant.missing_case).collect::<Vec<_>>();
        assert_eq!(
            cases("if (age >= 18) {}"),
            [
                "No test depends on `age >= 18` being false.",
                "No test depends on `age >= 18` being true.",
                "No test has `age` equal to `18`: `>` in place of `>=` passes too."
            ]
        );
        assert_eq!(
            cases("type A = true; enum B { C = 1 + 2 } console.log(a + b); const d = 'e' + f; throw new G(h - 1);"),
            [""; 0]
        );
    }

    fn expression() -> impl Strategy<Value = String> {
        "a|1|true|b\\?\\.c|'d'".prop_recursive(3, 12, 2, |inner| {
            let forms = [
                "(X) + (Y)",
                "(X) < (Y)",
                "(X) && (Y)",
                "(X) ?? (Y)",
                "!(X)",
                "(X).filter((e) => (Y))",
                "Math.min(X, Y)",
                "(X) ? (Y) : 0",
                "({ f: X }).f",
            ];
            (prop::sample::select(forms.to_vec()), inner.clone(), inner)
                .prop_map(|(form, x, y)| form.replace('X', &x).replace('Y', &y))
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(9), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn every_mutant_parses_and_joins_no_two_statements(x in expression(), y in expression()) {
            let text = format!("let z = g\nh({x})\nif ({y}) i(); else z = {x}\nconst j = () => {{ return {y} }}\n");
            let (all, file) = (all_in(&text), path("a.ts"));
            for changed in all.iter().map(|mutant| mutant.applied_to(&text)).chain([with_switches(&text, all.iter().enumerate())]) {
                prop_assert!(forge_ts_syntax::errors(&file, changed.as_bytes()).is_empty(), "{}", changed);
                prop_assert_eq!(Scopes::read(&file, &changed, |scopes| scopes.children(NodeId::ROOT).count()), Some(4));
            }
        }
    }
}
