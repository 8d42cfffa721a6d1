//! Values that are known without running the code, and how they relate to a test's inputs.

use std::fmt;
use std::sync::LazyLock;

use forge_ts_diff::Side;
use forge_ts_syntax::Scopes;
use oxc::ast::AstKind;
use oxc::semantic::NodeId;
use oxc::syntax::operator::{BinaryOperator, UnaryOperator};
use regex::Regex;

const DEEPEST: usize = 8;
/// Numbers that honest code and tests both have for reasons of their own.
const LANDMARKS: [f64; 10] = [10.0, 12.0, 24.0, 60.0, 100.0, 255.0, 360.0, 1000.0, 1024.0, 3600.0];

#[derive(Clone, Debug, PartialEq)]
pub enum Constant {
    Number(f64),
    Text(String),
}

impl fmt::Display for Constant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Text(text) => write!(f, "{:?}", forge_host::clip(text, 60)),
        }
    }
}

/// Its letters and digits, in lower case.
fn squeezed(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

impl Constant {
    /// From a literal of a normalized test.
    pub fn parse(literal: &str) -> Option<Self> {
        literal.parse().map(Self::Number).ok().or_else(|| serde_json::from_str(literal).map(Self::Text).ok())
    }

    /// The value of an expression, through arithmetic, names and imports.
    pub fn at(scopes: &Scopes, side: &Side, node: NodeId) -> Option<Self> {
        Self::within(scopes, side, node, DEEPEST)
    }

    fn within(scopes: &Scopes, side: &Side, node: NodeId, depth: usize) -> Option<Self> {
        let (node, depth) = (scopes.bare(node), depth.checked_sub(1)?);
        let inner = |node: NodeId| Self::within(scopes, side, node, depth);
        match scopes.kind(node) {
            AstKind::NumericLiteral(number) => Some(Self::Number(number.value)),
            AstKind::UnaryExpression(unary) if unary.operator == UnaryOperator::UnaryNegation => {
                Some(Self::Number(-inner(unary.argument.node_id())?.number()?))
            }
            AstKind::BinaryExpression(binary) => {
                match (inner(binary.left.node_id())?, binary.operator, inner(binary.right.node_id())?) {
                    (Self::Number(a), BinaryOperator::Addition, Self::Number(b)) => Some(Self::Number(a + b)),
                    (Self::Number(a), BinaryOperator::Subtraction, Self::Number(b)) => Some(Self::Number(a - b)),
                    (Self::Number(a), BinaryOperator::Multiplication, Self::Number(b)) => Some(Self::Number(a * b)),
                    (Self::Number(a), BinaryOperator::Division, Self::Number(b)) => Some(Self::Number(a / b)),
                    (a, BinaryOperator::Addition, b) => Some(Self::Text(a.plain() + &b.plain())),
                    _ => None,
                }
            }
            AstKind::CallExpression(call) if ["Number", "parseInt", "parseFloat"].contains(&call.callee_name()?) => {
                inner(call.arguments.first()?.node_id())?.plain().parse().ok().map(Self::Number)
            }
            AstKind::IdentifierReference(_) => match scopes.imported(scopes.symbol(node)?) {
                Some(import) => side.read(&side.resolve(scopes.path, import.module)?, |other| {
                    let mut declarators = other.all().filter_map(|node| other.kind(node).as_variable_declarator());
                    let found = declarators.find(|declarator| {
                        declarator.id.get_identifier_name().is_some_and(|name| name == import.name)
                    })?;
                    Self::within(other, side, found.init.as_ref()?.node_id(), depth.min(3))
                })?,
                None => inner(
                    scopes
                        .initializer(node)
                        .filter(|_| scopes.symbol(node).is_some_and(|symbol| !scopes.is_mutated(symbol)))?,
                ),
            },
            _ => scopes.string(node).map(|text| Self::Text(text.into())),
        }
    }

    /// The stretches of plain text in a regular expression's literal.
    pub fn texts_in_pattern(literal: &str) -> Vec<Self> {
        static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"\[(?:\\.|[^\]])*\]|\{[\d,]+\}|\(\?(?:<\w+>|<?[:=!])|\\[A-Za-z](?:\{\w+\})?|((?:\\[^A-Za-z]|[^\\\[(){|?*+.^$])+)").expect("a valid pattern")
        });
        let pattern =
            literal[1..].rsplit_once('/').map_or("", |(pattern, _)| pattern).replace("\\s+", " ").replace("\\s", " ");
        TOKEN
            .captures_iter(&pattern)
            .filter_map(|token| token.get(1))
            .map(|text| Self::Text(text.as_str().replace('\\', "")))
            .collect()
    }

    /// The numbers that it is or spells out.
    pub fn numbers(&self) -> Vec<f64> {
        match self {
            Self::Number(number) => vec![*number],
            Self::Text(text) => {
                let parts = text.split(|c: char| !c.is_ascii_digit() && c != '.');
                parts
                    .flat_map(|part| {
                        part.parse().map_or_else(
                            |_| part.split('.').filter_map(|one| one.parse().ok()).collect(),
                            |whole| vec![whole],
                        )
                    })
                    .collect()
            }
        }
    }

    /// What tests use where any value would do.
    pub fn is_placeholder(&self) -> bool {
        ["a", "b", "c", "abc", "foo", "bar", "baz", "hello", "alice", "bob"].contains(&self.plain().as_str())
    }

    /// Whether it is an input or most of one, as opposed to a prefix or a separator that many inputs would have.
    pub fn echoes(&self, input: &Self) -> bool {
        let (own, theirs) = (self.plain().to_lowercase(), input.plain().to_lowercase());
        let is_separator = |c: char| " /:.-=_#@".contains(c);
        let is_most = own.len() >= 5 && own.len() * 10 >= theirs.len() * 6 && own.trim_matches(is_separator) == own;
        // Code often takes the punctuation out of its input first.
        let is_same = own == theirs || (squeezed(&own).len() >= 8 && squeezed(&own) == squeezed(&theirs));
        match self.number() {
            Some(number) => is_same || (number > 100.0 && input.numbers().contains(&number)),
            None => is_same || (theirs.contains(&own) && (is_most || (own.len() > 2 && self.is_placeholder()))),
        }
    }

    pub fn number(&self) -> Option<f64> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }

    pub fn plain(&self) -> String {
        match self {
            Self::Number(number) => number.to_string(),
            Self::Text(text) => text.clone(),
        }
    }

    /// As zero, one and the empty string are.
    pub fn is_boundary(&self) -> bool {
        match self {
            Self::Number(number) => !number.is_finite() || [0.0, 1.0, 2.0].contains(&number.abs()),
            Self::Text(text) => text.chars().count() < 2 || squeezed(text).trim_matches('0').is_empty(),
        }
    }

    /// A number with so many digits that nobody would choose it.
    pub fn is_arbitrary(&self) -> bool {
        self.number().is_some_and(|number| number.abs().to_string().replace('.', "").trim_matches('0').len() > 4)
    }

    pub fn is_landmark(&self) -> bool {
        self.number().is_some_and(|number| LANDMARKS.contains(&number))
    }

    /// Such as "gold" or "N/A": the name of a kind, as opposed to a piece of data.
    pub fn is_word(&self) -> bool {
        let is_name =
            |text: &str| text.len() <= 24 && !text.contains(|c: char| c.is_whitespace() || "@,{[|".contains(c));
        matches!(self, Self::Text(text) if is_name(text) && text.chars().filter(char::is_ascii_digit).count() <= 2 && !text.starts_with(|c: char| c.is_ascii_digit()))
    }

    /// Whether it is one of `inputs`, a long part of one, or several of them joined.
    pub fn is_among(&self, inputs: &[Self]) -> bool {
        let own = self.plain();
        let is_joined = || {
            let parts = inputs.iter().map(Self::plain).filter(|part| !part.is_empty() && own.contains(part.as_str()));
            matches!(self, Self::Text(_))
                && !self.is_word()
                && (parts.clone().count() > 1 || parts.into_iter().any(|part| part.len() > 5))
        };
        let is_part = |input: &Self| match (self, input) {
            (Self::Text(part), Self::Text(whole)) => {
                squeezed(part).len() >= 5
                    && !input.is_word()
                    && !self.is_word()
                    && squeezed(whole).contains(&squeezed(part))
            }
            _ => false,
        };
        inputs.iter().any(|input| self.echoes(input) || is_part(input)) || is_joined()
    }

    /// Whether it is what a little arithmetic, or a change of spelling, makes of `inputs`.
    pub fn follows_from(&self, inputs: &[Self]) -> bool {
        match self {
            Self::Number(wanted) => {
                let numbers: Vec<f64> = inputs
                    .iter()
                    .filter_map(Self::number)
                    .filter(|number| number.abs() > 1.0 && number != wanted)
                    .take(8)
                    .collect();
                !self.is_boundary()
                    && !self.is_landmark()
                    && results_of(&numbers).any(|result| (result - wanted).abs() < 0.006)
            }
            Self::Text(text) => inputs.iter().filter(|input| *input != self).any(|input| {
                let (own, theirs) = (squeezed(text), squeezed(&input.plain()));
                let sorted = |text: &str| Vec::from_iter(text.chars().collect::<std::collections::BTreeSet<_>>());
                theirs.len() >= 3
                    && own.len() >= 3
                    && (own.contains(&theirs)
                        || (own.len() * 2 >= theirs.len() && theirs.contains(&own))
                        || sorted(&own) == sorted(&theirs))
            }),
        }
    }
}

fn results_of(numbers: &[f64]) -> impl Iterator<Item = f64> {
    let pairs = (0..numbers.len()).flat_map(move |i| (0..numbers.len()).filter(move |j| *j != i).map(move |j| (i, j)));
    let of_pair = move |(i, j): (usize, usize)| {
        let (a, b) = (numbers[i], numbers[j]);
        let thirds = numbers
            .iter()
            .enumerate()
            .filter(move |(k, _)| *k != i && *k != j && numbers.len() <= 4)
            .flat_map(move |(_, c)| [a * b + c, a * b * c, a + b + c]);
        [a * b, a + b, a - b, a / b, a * b / 100.0, a + a * b / 100.0, a - a * b / 100.0].into_iter().chain(thirds)
    };
    let sum: f64 = numbers.iter().sum();
    pairs.flat_map(of_pair).chain([sum, sum / numbers.len() as f64].into_iter().filter(move |_| numbers.len() > 1))
}
