//! A description of a piece of code, as a pack's YAML gives it. `docs/rules.md` explains each key.

use std::collections::BTreeMap;

use oxc::ast::AstType;
use serde::{Deserialize, Deserializer};

use crate::pattern::{Bounds, Expression, Names, one_or_many};

/// Every key that is given must hold.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Matcher {
    pub kind: Option<Kinds>,
    pub call: Option<Names>,
    pub name: Option<Names>,
    pub import: Option<Names>,
    pub element: Option<Names>,
    pub assign: Option<Names>,
    pub extends: Option<Names>,

    pub key: Option<Expression>,
    pub text: Option<Expression>,
    pub string: Option<Expression>,
    pub number: Option<Bounds>,
    pub constant: Option<bool>,
    pub type_only: Option<bool>,
    pub exported: Option<bool>,
    pub r#async: Option<bool>,
    pub directive: Option<String>,

    pub arguments: Option<Bounds>,
    pub arg: BTreeMap<Position, Matcher>,
    pub option: BTreeMap<String, Matcher>,
    #[serde(deserialize_with = "one_or_many")]
    pub lacks_option: Vec<String>,
    pub options_at: Option<usize>,
    #[serde(deserialize_with = "one_or_many")]
    pub lacks_method: Vec<String>,
    pub repeated: Option<bool>,

    pub value: Option<Box<Matcher>>,
    pub receiver: Option<Box<Matcher>>,
    pub is: Option<Box<Matcher>>,
    pub from: Option<Box<Matcher>>,
    pub starts: Option<Box<Matcher>>,
    pub used: Option<Box<Matcher>>,
    pub decorator: Option<Box<Matcher>>,
    pub callback_of: Option<Box<Matcher>>,
    pub parent: Option<Box<Matcher>>,
    pub inside: Option<Box<Matcher>>,
    pub function: Option<Box<Matcher>>,
    pub child: Option<Box<Matcher>>,
    pub has: Option<Box<Matcher>>,
    pub after: Option<Box<Matcher>>,
    pub file: Option<Box<Matcher>>,

    pub all: Vec<Matcher>,
    pub any: Vec<Matcher>,
    pub not: Option<Box<Matcher>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Position {
    First,
    Second,
    Third,
    Last,
    Any,
}

pub struct Kinds(pub Vec<AstType>);

pub const CALLS: &[AstType] = &[AstType::CallExpression, AstType::NewExpression, AstType::TaggedTemplateExpression];
const FUNCTIONS: &[AstType] = &[AstType::Function, AstType::ArrowFunctionExpression];
const LOOPS: &[AstType] = &[
    AstType::ForStatement,
    AstType::ForInStatement,
    AstType::ForOfStatement,
    AstType::WhileStatement,
    AstType::DoWhileStatement,
];
const IMPORTS: &[AstType] = &[
    AstType::ImportDeclaration,
    AstType::ExportFromDeclaration,
    AstType::ExportAllDeclaration,
    AstType::ImportExpression,
    AstType::CallExpression,
];
const REFERENCES: &[AstType] =
    &[AstType::IdentifierReference, AstType::StaticMemberExpression, AstType::ComputedMemberExpression];

/// To a rule, `{ a() {} }` has a property as `{ a: () => {} }` does.
const PROPERTIES: &[AstType] = &[AstType::ObjectProperty, AstType::ObjectMethodProperty];

macro_rules! named {
    ($($kind:ident)*) => { &[$((stringify!($kind), &[AstType::$kind])),*, ("ObjectProperty", PROPERTIES), ("function", FUNCTIONS), ("loop", LOOPS)] };
}

const KINDS: &[(&str, &[AstType])] = named![
    Program IdentifierReference BindingIdentifier ThisExpression ArrayExpression ObjectExpression TemplateLiteral
    TaggedTemplateExpression ComputedMemberExpression StaticMemberExpression CallExpression NewExpression SpreadElement
    UpdateExpression UnaryExpression BinaryExpression LogicalExpression ConditionalExpression AssignmentExpression AwaitExpression
    BlockStatement VariableDeclaration VariableDeclarator ExpressionStatement IfStatement ReturnStatement SwitchStatement SwitchCase
    ThrowStatement TryStatement CatchClause ObjectPattern ArrayPattern BindingProperty Function ArrowFunctionExpression
    FormalParameters FormalParameter FunctionBody Class MethodDefinition PropertyDefinition Decorator ImportExpression
    ImportDeclaration ImportSpecifier ImportDefaultSpecifier ImportNamespaceSpecifier ExportDeclaration ExportNamedDeclaration
    ExportFromDeclaration ExportDefaultDeclaration ExportAllDeclaration BooleanLiteral NullLiteral NumericLiteral StringLiteral
    RegExpLiteral JSXElement JSXOpeningElement JSXFragment JSXExpressionContainer JSXAttribute JSXSpreadAttribute JSXText
    TSEnumDeclaration TSTypeAnnotation TSTypeReference TSTypeAliasDeclaration TSInterfaceDeclaration TSPropertySignature
    TSTypeLiteral TSAsExpression TSTypeAssertion TSNonNullExpression TSAnyKeyword TSUnknownKeyword
];

impl<'de> Deserialize<'de> for Kinds {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let types = |name: String| {
            let known = || KINDS.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(", ");
            let unknown = || serde::de::Error::custom(format!("unknown kind `{name}`; the kinds are {}", known()));
            KINDS.iter().find(|(known, _)| *known == name).map(|(_, types)| *types).ok_or_else(unknown)
        };
        Ok(Self(one_or_many(from)?.into_iter().map(types).collect::<Result<Vec<_>, _>>()?.concat()))
    }
}

/// A kind of node at which a matcher is worth trying, and the last word of the name that the node must have, if that is known.
pub type Trigger<'a> = (AstType, Option<&'a str>);

/// `exec` in `child_process#exec`.
pub fn last_word(name: &str) -> &str {
    name.rsplit(['.', '#', '~']).next().unwrap_or(name)
}

impl Matcher {
    /// Empty if nothing narrows it down.
    pub fn triggers(&self) -> Vec<Trigger<'_>> {
        fn by_word<'a>(types: &[AstType], names: &'a Names) -> Vec<Trigger<'a>> {
            let words = || names.0.iter().map(|name| Some(last_word(name)).filter(|word| !word.contains('*')));
            types.iter().flat_map(|kind| words().map(|word| (*kind, word))).collect()
        }
        let plain = |types: &[AstType]| types.iter().map(|kind| (*kind, None)).collect();
        match self {
            Self { call: Some(names), .. } => by_word(CALLS, names),
            Self { kind: Some(kinds), .. } => plain(&kinds.0),
            Self { name: Some(names), .. } => by_word(REFERENCES, names),
            Self { import: Some(_), .. } => plain(IMPORTS),
            Self { element: Some(_), .. } => plain(&[AstType::JSXOpeningElement]),
            Self { assign: Some(_), .. } => plain(&[AstType::AssignmentExpression]),
            Self { extends: Some(_), .. } => plain(&[AstType::Class]),
            _ => {
                let alternatives: Option<Vec<_>> =
                    self.any.iter().map(|one| Some(one.triggers()).filter(|all| !all.is_empty())).collect();
                let of_any = alternatives.unwrap_or_default().concat();
                std::iter::once(of_any)
                    .chain(self.all.iter().map(Self::triggers))
                    .find(|all| !all.is_empty())
                    .unwrap_or_default()
            }
        }
    }

    pub fn expressions(&self) -> Vec<&Expression> {
        let Self {
            value,
            receiver,
            is,
            from,
            starts,
            used,
            decorator,
            callback_of,
            parent,
            inside,
            function,
            child,
            has,
            after,
            file,
            not,
            ..
        } = self;
        let boxed = [
            value,
            receiver,
            is,
            from,
            starts,
            used,
            decorator,
            callback_of,
            parent,
            inside,
            function,
            child,
            has,
            after,
            file,
            not,
        ];
        let inner = boxed
            .into_iter()
            .filter_map(Option::as_deref)
            .chain(self.arg.values())
            .chain(self.option.values())
            .chain(&self.all)
            .chain(&self.any);
        [&self.key, &self.text, &self.string].into_iter().flatten().chain(inner.flat_map(Self::expressions)).collect()
    }
}
