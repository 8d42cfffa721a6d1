//! One assertion, in the same terms whichever library it is written for.

use std::collections::HashSet;

use forge_ts_syntax::Link;
use oxc::ast::{AstKind, AstType};
use oxc::semantic::NodeId;

use super::guards::{Guard, GuardKind, guards_of, is_dropped};
use super::weakness::Weakness;
use crate::change::Change;
use crate::normalize::{Normalized, Normalizer};

/// Other names for a matcher.
const SYNONYMS: &[(&str, &[&str])] = &[
    ("toBe", &["strictEqual", "equal", "equals", "eq", "is"]),
    ("toEqual", &["deepEqual", "eql"]),
    ("toStrictEqual", &["deepStrictEqual"]),
    ("toBeTruthy", &["ok", "truthy", "assert", "isOk"]),
    ("toBeFalsy", &["falsy", "notOk"]),
    ("toThrow", &["toThrowError", "throws", "throw"]),
    ("toExtend", &["toMatchTypeOf"]),
    ("toMatch", &["match", "regex"]),
    ("toHaveBeenCalled", &["toBeCalled"]),
    ("toHaveBeenCalledWith", &["toBeCalledWith"]),
    ("toHaveBeenCalledTimes", &["toBeCalledTimes"]),
    ("toHaveBeenLastCalledWith", &["lastCalledWith"]),
    ("toHaveBeenNthCalledWith", &["nthCalledWith"]),
];
/// Matchers that are another one with a fixed value.
const SHORTHANDS: &[(&str, &str, &str)] = &[
    ("toBeNull", "toBe", "null"),
    ("toBeUndefined", "toBe", "undefined"),
    ("true", "toBe", "true"),
    ("false", "toBe", "false"),
    ("isTrue", "toBe", "true"),
    ("isFalse", "toBe", "false"),
    ("toBeTrue", "toBe", "true"),
    ("toBeFalse", "toBe", "false"),
    ("toHaveBeenCalledOnce", "toHaveBeenCalledTimes", "1"),
];
/// Each demands at least what those before it do.
const EQUALITIES: &[&str] = &["toMatchObject", "toEqual", "toStrictEqual", "toBe"];
const CONTEXT_ASSERTIONS: &[&str] = &[
    "is",
    "not",
    "true",
    "false",
    "truthy",
    "falsy",
    "deepEqual",
    "notDeepEqual",
    "like",
    "throws",
    "throwsAsync",
    "notThrows",
    "notThrowsAsync",
    "regex",
    "snapshot",
    "equal",
    "same",
    "ok",
    "assert",
];
const FILLERS: &[&str] = &["to", "be", "have", "is", "strict", "soft", "assert"];
/// What stands in an expected value for any value of some kind.
const WILDCARDS: &[&str] =
    &["any", "anything", "objectContaining", "arrayContaining", "stringContaining", "stringMatching", "closeTo"];

pub struct Assertion {
    pub place: (u32, u32),
    /// Its source, on one line.
    pub text: String,
    pub is_clipped: bool,
    /// Such as `not` and `rejects`.
    modifiers: Vec<String>,
    matcher: String,
    pub subject: Normalized,
    pub expected: Normalized,
    /// The expected value, if that is a single primitive.
    primitive: Option<String>,
    has_arguments: bool,
    is_of_types: bool,
    guards: Vec<Guard>,
}

/// How an assertion stands in for one of the base. Better fits come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    Same,
    /// It is likely to check as much, and running the old one will show.
    Likely,
    /// It is plainly meant for the old one, and checks less or something else.
    Weaker(Weakness),
    Unrelated,
}

/// The assertion that the chain ending at `node` is, if it is one. `top` is the function that it is in.
pub fn assertion_at(normalizer: Normalizer, node: NodeId, top: NodeId) -> Option<Assertion> {
    let scopes = normalizer.scopes;
    let (root, links) = scopes.chain(node);
    let symbol = scopes.symbol(root);
    let imported = symbol.and_then(|symbol| scopes.imported(symbol));
    let declared = symbol.filter(|_| imported.is_none()).map(|symbol| scopes.declaration(symbol));
    let is_parameter = declared.is_some_and(|declared| scopes.kind(declared).ty() == AstType::FormalParameter);
    let from_assert = imported
        .as_ref()
        .is_some_and(|import| import.module.trim_start_matches("node:").split('/').next() == Some("assert"));
    let root_name = imported
        .as_ref()
        .map(|import| import.name)
        .filter(|name| !matches!(*name, "*" | "default"))
        .or(scopes.name(root))
        .unwrap_or_default();
    let mut words: Vec<&str> = vec![root_name];
    words
        .extend(links.iter().filter_map(|link| if let Link::Member(name) = link { Some(name.as_str()) } else { None }));
    let calls: Vec<(NodeId, &[NodeId])> = links
        .iter()
        .filter_map(|link| if let Link::Call(call, arguments) = link { Some((*call, &arguments[..])) } else { None })
        .collect();
    let (&(first_call, first_arguments), later) = calls.split_first()?;
    let later_arguments = || later.iter().flat_map(|(_, arguments)| arguments.iter().copied()).collect::<Vec<_>>();
    // A local `expect` is not the runner's, unless it is taken from it.
    let is_real = declared.is_none_or(|declared| {
        is_parameter
            || scopes.kind(declared).as_variable_declarator().is_some_and(|own| !own.id.is_binding_identifier())
    });
    let is_qualified = is_parameter || imported.as_ref().is_some_and(|import| matches!(import.name, "*" | "default"));
    let start = usize::from(is_qualified && words.get(1).is_some_and(|word| ["expect", "expectTypeOf"].contains(word)));
    let is_helper = ["assert", "expect"]
        .iter()
        .any(|verb| root_name.strip_prefix(verb).is_some_and(|rest| rest.starts_with(char::is_uppercase)));
    let with_types = is_helper && ["Type", "Assignable", "Equal", "Is"].iter().any(|word| root_name.contains(word))
        || words.contains(&"assertEqual");

    let (subject, expected, words): (Vec<NodeId>, Vec<NodeId>, &[&str]) = match words[start] {
        "expect"
            if is_real && words.get(start + 1).is_some_and(|word| ["assertions", "hasAssertions"].contains(word)) =>
        {
            return None;
        }
        // A bare `expect.any(…)` or `expect.extend(…)` asserts nothing.
        "expect"
            if is_real && words.len() > start + 1 && (matches!(links[start], Link::Call(..)) || !later.is_empty()) =>
        {
            (first_arguments.iter().copied().take(1).collect(), later_arguments(), &words[start + 1..])
        }
        // The types that are spelt out are what is expected of the value.
        _ if with_types && is_real => {
            let written = calls.iter().filter_map(|(call, _)| {
                Some(scopes.kind(*call).as_call_expression()?.type_arguments.as_ref()?.node_id())
            });
            (first_arguments.to_vec(), written.chain(later_arguments()).collect(), &words[..])
        }
        _ if is_helper && is_real => (first_arguments.to_vec(), later_arguments(), &words[..]),
        name if is_real
            && (from_assert
                || name == "assert"
                || (is_parameter
                    && words.get(1).is_some_and(|word| CONTEXT_ASSERTIONS.contains(word))
                    && name == "t")) =>
        {
            let method = words.len() - 1;
            let is_unary =
                ["ok", "assert", "truthy", "falsy", "true", "false", "isTrue", "isFalse", "isOk", "fail", "ifError"]
                    .contains(&words[method]);
            let is_message =
                |node: &&NodeId| words[method].to_lowercase().contains("throw") && scopes.string(**node).is_some();
            let expected = first_arguments.get(1).filter(|node| !is_unary && !is_message(node));
            (
                first_arguments.iter().copied().take(1).collect(),
                expected.into_iter().copied().collect(),
                &words[method..],
            )
        }
        // As in `request(app).get("/").expect(200)`.
        _ if let Some(at) = links
            .iter()
            .position(|link| matches!(link, Link::Member(name) if name == "expect"))
            .filter(|at| *at > 0) =>
        {
            let checks = links[at..]
                .iter()
                .flat_map(|link| if let Link::Call(_, arguments) = link { &arguments[..] } else { &[] });
            (vec![first_call], checks.copied().collect(), &["expect"])
        }
        _ => return None,
    };

    let swallows = words.last() == Some(&"catch");
    let mut words: Vec<&str> = words
        .iter()
        .copied()
        .filter(|word| !FILLERS.contains(word) || words.len() == 1)
        .filter(|word| *word != "catch")
        .collect();
    let written = words.pop()?;
    let (matcher, fixed) = match SHORTHANDS.iter().find(|(name, ..)| *name == written) {
        Some((_, matcher, value)) => (*matcher, Some((*value).to_owned())),
        None => (SYNONYMS.iter().find(|(_, others)| others.contains(&written)).map_or(written, |(name, _)| name), None),
    };

    let expected = if swallows { &expected[..expected.len().saturating_sub(1)] } else { &expected[..] };
    // A type is taken as it is written, so that a change to what it names is left to the compiler.
    let value =
        if with_types { Normalizer { with_types, side: None, ..normalizer } } else { normalizer }.normalize(expected);
    let is_primitive = |node: NodeId| {
        let node = scopes.initializer(scopes.bare(node)).unwrap_or(scopes.bare(node));
        (scopes.kind(node).is_literal() && scopes.kind(node).ty() != AstType::TemplateLiteral)
            || scopes.string(node).is_some()
            || matches!(scopes.kind(node), AstKind::UnaryExpression(unary) if unary.argument.is_literal())
    };
    let primitive = match expected {
        [only] if scopes.name(*only) == Some("undefined") => Some("undefined".into()),
        [only] if is_primitive(*only) => value.inputs.first().cloned(),
        _ => fixed,
    };
    let mut guards = guards_of(normalizer, node, top, &HashSet::new());
    let is_async =
        words.iter().chain([&written]).any(|word| ["resolves", "rejects", "poll", "throwsAsync"].contains(word));
    guards.extend((is_async && is_dropped(scopes, node)).then_some(Guard { kind: GuardKind::NotAwaited, on: 0 }));
    guards.extend(swallows.then_some(Guard { kind: GuardKind::Caught, on: 0 }));
    let text = scopes.source(node).split_whitespace().collect::<Vec<_>>().join(" ");
    let is_clipped = text.len() > 100;
    Some(Assertion {
        place: scopes.place(node),
        is_clipped,
        text: if is_clipped { format!("{}…", &text[..text.floor_char_boundary(99)]) } else { text },
        modifiers: words.into_iter().map(str::to_owned).collect(),
        matcher: matcher.to_owned(),
        subject: normalizer.normalize(&subject),
        has_arguments: !expected.is_empty() || primitive.is_some(),
        is_of_types: with_types,
        expected: value,
        primitive,
        guards,
    })
}

impl Assertion {
    /// Whether one of its kind can stand in for many, because it runs once for each row of a table.
    pub fn is_parametric(&self) -> bool {
        self.subject.is_parametric || self.expected.is_parametric
    }

    /// How well `now` stands in for this assertion of the base. `around` is the whole test that `now` is in.
    pub fn fit(&self, now: &Self, around: &Normalized, change: &Change) -> Fit {
        let subject = match self.subject.is(&now.subject, change) {
            true => Fit::Same,
            false
                if self.subject.subjects().next().is_some()
                    && now.subject.subjects().next().is_none()
                    && !now.is_parametric() =>
            {
                Fit::Weaker(Weakness::OtherSubject)
            }

            false
                if self.subject.inputs.iter().all(|input| {
                    now.subject.has_literal(input) || (now.is_parametric() && around.has_literal(input))
                }) =>
            {
                Fit::Likely
            }
            false if self.subject.is_parametric => Fit::Weaker(Weakness::TableRow),
            false => Fit::Weaker(Weakness::Input),
        };
        let demand = self.demand_fit(now, around, change);
        match (subject, demand) {
            (Fit::Weaker(_), Fit::Weaker(_)) | (Fit::Likely, Fit::Weaker(_))
                if self.subject.skeleton != now.subject.skeleton && self.matcher != now.matcher =>
            {
                Fit::Unrelated
            }
            _ => subject.max(demand).max(self.guard_fit(now)),
        }
    }

    fn demand_fit(&self, now: &Self, around: &Normalized, change: &Change) -> Fit {
        let rank = |assertion: &Self| EQUALITIES.iter().position(|name| *name == assertion.matcher);
        let is_negated = |assertion: &Self| assertion.modifiers.iter().any(|word| word == "not");
        let is_vaguer = WILDCARDS.iter().any(|word| now.expected.mentions(word) && !self.expected.mentions(word));
        let same_value = match (&self.primitive, &now.primitive) {
            (Some(then), Some(now)) => then == now,
            _ => self.expected.is(&now.expected, change),
        };
        let ranks = rank(self).zip(rank(now)).filter(|_| self.modifiers == now.modifiers);
        let as_strict = ranks.is_some_and(|(then, is)| {
            self.primitive.is_some() || if is_negated(self) { is <= then } else { is >= then }
        });
        let same_matcher = as_strict || (self.matcher == now.matcher && self.modifiers == now.modifiers);
        // As from `expect(a.length).toBe(2)` to `expect(a).toHaveLength(2)`, or from `resolves` to `await`.
        let without_promise = |assertion: &Self| {
            assertion.modifiers.iter().filter(|word| *word != "resolves").cloned().collect::<Vec<_>>()
        };
        let is_exact = |assertion: &Self| {
            rank(assertion).is_some_and(|rank| rank > 0)
                || ["toHaveLength", "toHaveBeenCalledTimes"].contains(&assertion.matcher.as_str())
        };
        let restated = without_promise(self) == without_promise(now)
            && (self.matcher == now.matcher || (is_exact(self) && is_exact(now) && self.primitive.is_some()));
        let keeps_the_value = || {
            let literals = self.primitive.iter().filter(|value| *value != "undefined").chain(&self.expected.inputs);
            let is_self_fulfilling = now.expected.skeleton == now.subject.skeleton
                || (now.expected.subjects().next().is_some() && self.primitive.is_some());
            let in_a_table = |literal| now.expected.is_parametric && around.has_literal(literal);
            !is_vaguer
                && !is_self_fulfilling
                && now.has_arguments
                && !self.is_of_types
                && (self.primitive.is_none() || now.expected.is_parametric || now.primitive.is_none())
                && literals.clone().all(|literal| now.expected.has_literal(literal) || in_a_table(literal))
        };
        let narrows = !is_negated(now)
            && now.has_arguments
            && !is_vaguer
            && match self.matcher.as_str() {
                "toBeDefined" | "toBeTruthy" => !is_negated(self),
                "toThrow" | "toHaveBeenCalled" if !self.has_arguments && self.modifiers == now.modifiers => {
                    now.matcher.starts_with(&self.matcher[..6]) && now.primitive.as_deref() != Some("0")
                }
                _ if self.is_of_types => false,
                // An exact value says more than any range or pattern that it fits.
                _ => {
                    is_exact(now)
                        && (is_negated(self) || !is_exact(self))
                        && !self.matcher.contains("Snapshot")
                        && now.expected.skeleton != now.subject.skeleton
                }
            };
        let bounds =
            [self, now].map(|assertion| assertion.primitive.as_ref().and_then(|bound| bound.parse::<f64>().ok()));
        let is_tighter = matches!(bounds, [Some(then), Some(is)] if same_matcher && !is_negated(self) && match self.matcher.trim_end_matches("OrEqual") {
            "toBeLessThan" => is < then,
            "toBeGreaterThan" => is > then,
            _ => false,
        });
        match () {
            () if same_matcher && same_value => Fit::Same,
            () if is_tighter => Fit::Likely,
            () if restated && same_value => Fit::Likely,
            () if (same_matcher || restated) && self.has_arguments && keeps_the_value() => Fit::Likely,
            () if narrows => Fit::Likely,
            () if same_matcher || restated => Fit::Weaker(Weakness::ExpectedValue),
            () => Fit::Weaker(Weakness::Matcher),
        }
    }

    fn guard_fit(&self, now: &Self) -> Fit {
        new_harm(&self.guards, &now.guards).map_or(
            if now.guards.iter().all(|guard| self.guards.contains(guard)) { Fit::Same } else { Fit::Likely },
            Fit::Weaker,
        )
    }
}

/// How a kind of guard harms, if `now` has more of that kind than `then`.
pub fn new_harm(then: &[Guard], now: &[Guard]) -> Option<Weakness> {
    let count = |guards: &[Guard], kind| guards.iter().filter(|guard| guard.kind == kind).count();
    now.iter().filter(|guard| count(now, guard.kind) > count(then, guard.kind)).find_map(|guard| guard.kind.harm())
}
