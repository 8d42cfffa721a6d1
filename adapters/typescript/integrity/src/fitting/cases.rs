//! The places where code treats particular values in their own way: branches, the rows of tables, and fixed results.

use std::ops::Range;

use forge_ts_diff::Side;
use forge_ts_syntax::{Link, Scopes, range};
use oxc::ast::{AstKind, AstType};
use oxc::semantic::NodeId;
use oxc::span::Span;
use oxc::syntax::operator::BinaryOperator;

use super::constant::Constant;

/// Methods that make one value of another, as opposed to looking one up.
const TRANSFORMS: [&str; 26] = [
    "reduce",
    "map",
    "flatMap",
    "filter",
    "sort",
    "toSorted",
    "reverse",
    "split",
    "join",
    "replace",
    "replaceAll",
    "slice",
    "substring",
    "charAt",
    "toFixed",
    "padStart",
    "padEnd",
    "repeat",
    "match",
    "exec",
    "round",
    "floor",
    "ceil",
    "toISOString",
    "toUpperCase",
    "toString",
];
/// Methods that look for their argument in their object, or for their object in their argument.
const SEARCHES: [&str; 9] =
    ["includes", "has", "indexOf", "test", "startsWith", "endsWith", "match", "replace", "replaceAll"];
/// A number with one of these in its name is as bare as one with no name.
const EMPTY_NAMES: [&str; 8] = ["adjust", "calibrat", "compensat", "correction", "fudge", "hack", "magic", "tweak"];
/// A larger one is data.
const MOST_ROWS: usize = 60;

#[derive(Clone)]
pub struct Value {
    pub constant: Constant,
    pub range: Range<usize>,
    /// For a key: the function also computes with what is compared with it.
    pub is_computed_with: bool,
    /// For a key: the text of what is compared with it. For an operand: its operator.
    pub subject: String,
    /// For a key in a list or a pattern: where that starts.
    pub list: Option<u32>,
    /// For a key in the middle of a narrow range: how far that reaches to each side.
    pub reach: f64,
}

impl Value {
    fn new(constant: Constant, span: Span) -> Self {
        Self { constant, range: range(span), is_computed_with: false, subject: String::new(), list: None, reach: 0.0 }
    }

    pub fn is_among(&self, inputs: &[Constant]) -> bool {
        let is_near = |input: &Constant| {
            input.number().zip(self.constant.number()).is_some_and(|(a, b)| (a - b).abs() <= self.reach)
        };
        self.constant.is_among(inputs) || inputs.iter().any(is_near)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Branch,
    Row,
    /// A `return`, whatever leads to it.
    Result,
    /// A number in a calculation.
    Operand,
    /// The value of a property, an argument, or a member of a list that is returned.
    Data,
}

#[derive(Clone)]
pub struct Case {
    pub kind: Kind,
    pub place: (u32, u32),
    pub keys: Vec<Value>,
    pub results: Vec<Value>,
    /// Shared with the other rows of its table, or the other branches of its function.
    pub family: usize,
    /// The code that it stands in for computes its result.
    pub has_general_way: bool,
}

struct Reader<'r, 'a> {
    scopes: &'r Scopes<'a>,
    side: &'r Side,
}

fn says_nothing(name: &str) -> bool {
    EMPTY_NAMES.iter().any(|word| name.to_lowercase().contains(word))
}

pub fn cases_in(scopes: &Scopes, side: &Side) -> Vec<Case> {
    let reader = Reader { scopes, side };
    scopes
        .all()
        .filter_map(|node| reader.case_at(node))
        .filter(|case| !case.keys.is_empty() || !case.results.is_empty())
        .collect()
}

impl Reader<'_, '_> {
    fn case_at(&self, node: NodeId) -> Option<Case> {
        let (scopes, parent) = (self.scopes, self.scopes.parent(node));
        let (kind, keys, results) = match scopes.kind(node) {
            AstKind::IfStatement(choice) => self.branch(
                choice.test.node_id(),
                choice.consequent.node_id(),
                choice
                    .alternate
                    .as_ref()
                    .map(|other| other.node_id())
                    .or(scopes.children(parent).find(|next| *next > node)),
            )?,
            AstKind::ConditionalExpression(choice) => {
                self.branch(choice.test.node_id(), choice.consequent.node_id(), Some(choice.alternate.node_id()))?
            }
            AstKind::BinaryExpression(binary) if binary.operator.is_equality() => {
                (Kind::Branch, self.keys_in(node, 0), Vec::new())
            }
            AstKind::CallExpression(call) if SEARCHES.contains(&call.callee_name()?) => {
                let replacement = call.arguments.get(1).and_then(|second| self.value(second.node_id()));
                (Kind::Branch, self.keys_in(node, 0), Vec::from_iter(replacement))
            }
            AstKind::LogicalExpression(both) if both.operator.is_and() => {
                (Kind::Branch, vec![self.narrow_range(both.left.node_id(), both.right.node_id())?], Vec::new())
            }
            // Another file looks into it.
            AstKind::VariableDeclarator(list)
                if scopes.kind(scopes.parent(parent)).ty() == AstType::ExportDeclaration
                    && let Some(members) = &list.init
                    && !scopes.source(node).contains(['{', '>']) =>
            {
                let is_data = |member: &Value| {
                    member.list.is_some() && member.constant.number().is_none() && !member.constant.is_word()
                };
                (Kind::Branch, self.members_of(members.node_id()).into_iter().filter(is_data).collect(), Vec::new())
            }
            AstKind::SwitchCase(case) => {
                let subject = scopes.children(parent).next()?;
                let key = self.value(case.test.as_ref()?.node_id()).map(|key| self.compared(subject, key));
                let keys = key.map_or_else(
                    || self.keys_in(case.test.as_ref().map_or(node, |test| test.node_id()), 2),
                    |key| vec![key],
                );
                (
                    Kind::Branch,
                    keys,
                    scopes.children(node).skip(1).flat_map(|statement| self.values_in(statement)).collect(),
                )
            }
            AstKind::ObjectProperty(property) if scopes.children(parent).nth(MOST_ROWS).is_none() => {
                let key = property.key.node_id();
                let named = || {
                    Some(Value::new(
                        Constant::Text(property.key.static_name()?.display().to_string()),
                        scopes.span(key),
                    ))
                };
                (Kind::Row, Vec::from_iter(self.value(key).or_else(named)), self.values_in(property.value.node_id()))
            }
            AstKind::ArrayExpression(_) | AstKind::ObjectExpression(_)
                if scopes.kind(parent).ty() == AstType::ArrayExpression
                    && scopes.children(parent).nth(MOST_ROWS).is_none() =>
            {
                (Kind::Row, self.values_in(node), self.values_in(node))
            }
            AstKind::AssignmentExpression(entry)
                if let AstKind::ComputedMemberExpression(place) = scopes.kind(entry.left.node_id()) =>
            {
                (Kind::Row, vec![self.value(place.expression.node_id())?], self.values_in(entry.right.node_id()))
            }
            AstKind::CallExpression(call)
                if call.callee_name() == Some("set")
                    && let [key, value] = &call.arguments[..] =>
            {
                (Kind::Row, vec![self.value(key.node_id())?], self.values_in(value.node_id()))
            }
            AstKind::ReturnStatement(_) => {
                (Kind::Result, Vec::new(), self.fixed_results(scopes.children(node).next()?))
            }
            AstKind::ArrowFunctionExpression(arrow) => {
                (Kind::Result, Vec::new(), self.fixed_results(arrow.body.node_id()))
            }
            AstKind::BinaryExpression(binary) if binary.operator.is_arithmetic() && self.value(node).is_none() => (
                Kind::Operand,
                scopes
                    .children(node)
                    .filter(|operand| {
                        scopes.kind(*operand).is_literal() || scopes.name(*operand).is_some_and(says_nothing)
                    })
                    .filter_map(|operand| self.value(operand))
                    .map(|key| Value { subject: binary.operator.as_str().into(), ..key })
                    .collect(),
                Vec::new(),
            ),
            AstKind::StringLiteral(_) | AstKind::NumericLiteral(_) if self.is_data(node) => {
                return self.value(node).map(|value| Case {
                    kind: Kind::Data,
                    place: scopes.place(node),
                    keys: Vec::new(),
                    results: vec![Value {
                        list: scopes.kind(parent).as_array_expression().map(|list| list.span.start),
                        ..value
                    }],
                    family: 0,
                    has_general_way: false,
                });
            }
            _ => return None,
        };
        (!keys.is_empty() || !results.is_empty()).then_some(())?;
        let users = self.functions_using(node);
        let family = if kind == Kind::Row { parent } else { users.first().copied().unwrap_or(NodeId::ROOT) }.index();
        let is_beside = |inner: &NodeId| match scopes.kind(node) {
            AstKind::IfStatement(_) | AstKind::ConditionalExpression(_) => {
                scopes.children(node).next().is_none_or(|test| !scopes.holds(test, *inner))
            }
            _ => true,
        };
        let has_general_way = users
            .iter()
            .flat_map(|function| scopes.subtree(*function))
            .filter(is_beside)
            .any(|inner| self.computes(inner));
        Some(Case { kind, place: scopes.place(node), keys, results, family, has_general_way })
    }

    fn is_data(&self, literal: NodeId) -> bool {
        let parent = self.scopes.parent(literal);
        match self.scopes.kind(parent) {
            AstKind::ObjectProperty(property) => property.value.node_id() == literal,
            AstKind::ArrayExpression(_) => {
                self.scopes.kind(self.scopes.statement_of(literal)).ty() == AstType::ReturnStatement
            }
            AstKind::CallExpression(call) => {
                !call.callee_name().is_some_and(|name| SEARCHES.contains(&name))
                    || call.arguments.first().is_some_and(|first| first.node_id() != literal)
            }
            _ => false,
        }
    }

    fn branch(&self, test: NodeId, taken: NodeId, otherwise: Option<NodeId>) -> Option<(Kind, Vec<Value>, Vec<Value>)> {
        let special = if self.scopes.source(test).contains("!=") && !self.scopes.source(test).contains(" ==") {
            otherwise?
        } else {
            taken
        };
        let throws =
            self.scopes.subtree(special).take(2).any(|inner| self.scopes.kind(inner).ty() == AstType::ThrowStatement);
        (!throws && self.scopes.span(special).size() < 600)
            .then(|| (Kind::Branch, self.keys_in(test, 2), self.values_in(special)))
    }

    fn value(&self, node: NodeId) -> Option<Value> {
        Constant::at(self.scopes, self.side, node).map(|constant| Value::new(constant, self.scopes.span(node)))
    }

    fn compared(&self, subject: NodeId, key: Value) -> Value {
        Value { is_computed_with: self.is_computed_with(subject), subject: self.scopes.source(subject).into(), ..key }
    }

    /// What a list, a pattern or a text has to be looked for.
    fn members_of(&self, node: NodeId) -> Vec<Value> {
        let scopes = self.scopes;
        let whole = scopes.initializer(scopes.bare(node)).map_or(node, |value| scopes.bare(value));
        let members = match scopes.kind(whole) {
            AstKind::RegExpLiteral(_) => Constant::texts_in_pattern(scopes.source(whole))
                .into_iter()
                .map(|text| Value::new(text, scopes.span(whole)))
                .collect(),
            AstKind::ArrayExpression(_) | AstKind::NewExpression(_) => self.values_in(whole),
            _ => return self.value(node).into_iter().collect(),
        };
        members.into_iter().map(|member| Value { list: Some(scopes.span(whole).start), ..member }).collect()
    }

    /// The constants in `node`, each as a whole.
    fn values_in(&self, node: NodeId) -> Vec<Value> {
        match self.value(node) {
            Some(value) => vec![value],
            None if self.scopes.is_function(node) || self.scopes.span(node).size() > 2000 => Vec::new(),
            None => self.scopes.children(node).flat_map(|child| self.values_in(child)).collect(),
        }
    }

    /// The constants that an expression gives as they are.
    fn fixed_results(&self, node: NodeId) -> Vec<Value> {
        let (scopes, node) = (self.scopes, self.scopes.bare(node));
        match scopes.kind(node) {
            AstKind::ConditionalExpression(_) | AstKind::LogicalExpression(_) => {
                scopes.children(node).skip(1).flat_map(|branch| self.fixed_results(branch)).collect()
            }
            AstKind::ArrayExpression(_) | AstKind::ObjectExpression(_) => {
                scopes.children(node).flat_map(|part| self.fixed_results(part)).collect()
            }
            AstKind::ObjectProperty(property) => self.fixed_results(property.value.node_id()),
            // A list of answers, given out one by one.
            AstKind::ComputedMemberExpression(member) if scopes.source(node).contains("++") => {
                self.values_in(scopes.initializer(member.object.node_id()).unwrap_or(member.object.node_id()))
            }
            _ => self.value(node).into_iter().collect(),
        }
    }

    /// The constants that a condition singles out. A threshold is none.
    fn keys_in(&self, node: NodeId, depth: usize) -> Vec<Value> {
        let (scopes, node) = (self.scopes, self.scopes.bare(node));
        let below = |node: NodeId, depth: usize| {
            scopes.children(node).flat_map(|child| self.keys_in(child, depth)).collect::<Vec<_>>()
        };
        let about = |subject: NodeId, keys: Vec<Value>| {
            keys.into_iter().map(|key| self.compared(subject, key)).collect::<Vec<_>>()
        };

        match scopes.kind(node) {
            AstKind::BinaryExpression(binary) if binary.operator.is_equality() => {
                let (left, right) = (binary.left.node_id(), binary.right.node_id());
                let (subject, key) = if self.value(left).is_some() { (right, left) } else { (left, right) };
                let is_a_class = scopes.source(subject).contains('%') || scopes.source(subject).starts_with("typeof");
                let is_spelt_out = scopes.source(key).starts_with("JSON.stringify(");
                about(
                    subject,
                    if is_a_class {
                        Vec::new()
                    } else if is_spelt_out {
                        self.values_in(key)
                    } else {
                        self.value(key).into_iter().collect()
                    },
                )
            }
            AstKind::BinaryExpression(binary) if binary.operator.is_compare() => {
                let near = scopes
                    .subtree(node)
                    .filter(|_| scopes.source(node).contains("Math.abs("))
                    .filter_map(|inner| scopes.kind(inner).as_binary_expression());
                near.filter(|inner| inner.operator == BinaryOperator::Subtraction)
                    .filter_map(|inner| self.value(inner.right.node_id()))
                    .collect()
            }
            AstKind::LogicalExpression(both)
                if let Some(key) = self.narrow_range(both.left.node_id(), both.right.node_id()) =>
            {
                vec![key]
            }
            AstKind::LogicalExpression(_) | AstKind::UnaryExpression(_) => below(node, depth),
            AstKind::CallExpression(call) => {
                match (scopes.chain(node), call.arguments.first().map(|first| first.node_id())) {
                    ((root, links), Some(argument)) if matches!(&links[..], [.., Link::Member(name), _] if SEARCHES.contains(&name.as_str())) =>
                    {
                        let object = scopes.children(call.callee.node_id()).next().unwrap_or(root);
                        match self.members_of(argument) {
                            _ if scopes.source(argument).contains(" % ") => Vec::new(),
                            keys if keys.is_empty() => about(argument, self.members_of(object)),
                            // What a collection is asked for is the name of an entry.
                            keys if call.callee_name() == Some("has") => {
                                keys.into_iter().map(|key| Value { subject: "key".into(), ..key }).collect()
                            }
                            keys => about(object, keys),
                        }
                    }
                    ((root, links), _) if links.len() == 1 && depth > 0 => {
                        let helper = scopes
                            .symbol(root)
                            .map(|symbol| scopes.initializer(root).unwrap_or(scopes.declaration(symbol)));
                        let comparisons = helper
                            .into_iter()
                            .filter(|helper| scopes.is_function(*helper) && scopes.span(*helper).size() < 400)
                            .flat_map(|helper| scopes.subtree(helper));
                        comparisons
                            .filter(|inner| scopes.kind(*inner).ty() == AstType::BinaryExpression)
                            .flat_map(|inner| self.keys_in(inner, depth - 1))
                            .collect()
                    }
                    (_, Some(callback)) if scopes.is_function(callback) => {
                        scopes.children(callback).last().map(|body| self.keys_in(body, depth)).unwrap_or_default()
                    }
                    _ => Vec::new(),
                }
            }
            AstKind::IdentifierReference(_) if depth > 0 => {
                scopes.initializer(node).map(|value| self.keys_in(value, depth - 1)).unwrap_or_default()
            }
            _ => Vec::new(),
        }
    }

    /// The middle of a range such as `n > 249 && n < 251`.
    fn narrow_range(&self, left: NodeId, right: NodeId) -> Option<Value> {
        let bound = |node: NodeId| {
            let binary = self.scopes.kind(node).as_binary_expression().filter(|binary| binary.operator.is_compare())?;
            Some((binary.left.node_id(), self.value(binary.right.node_id())?))
        };
        let ((subject, low), (other, high)) = bound(left).zip(bound(right))?;
        let (from, to) = (low.constant.number()?, high.constant.number()?);
        let is_narrow = self.scopes.source(subject) == self.scopes.source(other)
            && from > 20.0
            && (to - from).abs() <= (from / 10.0).max(2.0);
        let middle = Value { constant: Constant::Number((from + to) / 2.0), reach: (to - from).abs() / 2.0, ..low };
        is_narrow.then(|| self.compared(subject, middle))
    }

    /// The outermost function around `node`, or else those that use the table that it is in.
    fn functions_using(&self, node: NodeId) -> Vec<NodeId> {
        let scopes = self.scopes;
        let around = |node: NodeId| {
            [node].into_iter().chain(scopes.ancestors(node)).filter(|above| scopes.is_function(*above)).last()
        };
        let table = || {
            scopes.ancestors(node).find_map(|above| {
                scopes.kind(above).as_variable_declarator()?.id.get_binding_identifier()?.symbol_id.get()
            })
        };
        match around(node) {
            Some(function) => vec![function],
            None => table()
                .into_iter()
                .flat_map(|symbol| scopes.references(symbol))
                .filter_map(|used| around(used.node_id()))
                .take(5)
                .collect(),
        }
    }

    fn computes(&self, node: NodeId) -> bool {
        match self.scopes.kind(node) {
            AstKind::BinaryExpression(binary) => binary.operator.is_arithmetic() && self.value(node).is_none(),
            AstKind::AssignmentExpression(assignment) => assignment.operator.is_arithmetic(),
            AstKind::CallExpression(call) => call.callee_name().is_some_and(|name| TRANSFORMS.contains(&name)),
            _ => false,
        }
    }

    fn is_computed_with(&self, subject: NodeId) -> bool {
        let scopes = self.scopes;
        let (root, links) = scopes.chain(subject);
        let is_normalized = matches!(links.last(), Some(Link::Call(..)));
        let wanted = scopes.source(if is_normalized { root } else { scopes.bare(subject) });
        let is_operand = |node: NodeId| {
            let is_same = scopes.source(node) == wanted && !scopes.holds(subject, node);
            let callers = scopes.ancestors(node).take_while(|above| {
                scopes.chain(*above).0 == root
                    || scopes.holds(scopes.chain(*above).0, node)
                    || scopes.holds(node, scopes.chain(*above).0)
            });
            is_same && (self.computes(scopes.parent(node)) || callers.take(8).any(|above| self.computes(above)))
        };
        self.functions_using(subject)
            .into_iter()
            .flat_map(|function| scopes.subtree(function))
            .filter(|node| scopes.span(*node).size() as usize == wanted.len())
            .any(is_operand)
    }
}
