//! Whether a node is what a matcher describes.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use forge_ts_syntax::Scopes;
use oxc::ast::{AstKind, AstType};
use oxc::semantic::NodeId;

use crate::matcher::{Matcher, Position};
use crate::names::{Form, Namer};
use crate::pattern::{Names, fits};
use crate::values::{self, DEEPEST, Property};

pub struct Reader<'s, 'a> {
    pub scopes: &'s Scopes<'a>,
    pub namer: Namer<'s, 'a>,
    /// All nodes that a matcher describes, in order, so that a question about many nodes is not asked of each again.
    found: RefCell<HashMap<*const Matcher, Rc<[NodeId]>>>,
}

impl<'s, 'a> Reader<'s, 'a> {
    pub fn new(scopes: &'s Scopes<'a>) -> Self {
        Self { scopes, namer: Namer::new(scopes), found: RefCell::default() }
    }

    pub fn matches(&self, matcher: &Matcher, node: NodeId) -> bool {
        self.has_the_shape(matcher, node)
            && self.has_the_parts(matcher, node)
            && self.has_the_surroundings(matcher, node)
    }

    fn is_named(&self, names: &Names, node: Option<NodeId>) -> bool {
        let Some(node) = node else { return false };
        let resolved = self.namer.name(node, Form::Resolved);
        let written = std::cell::LazyCell::new(|| self.namer.name(node, Form::Written));
        names.0.iter().any(|pattern| fits(pattern, if pattern.starts_with('~') { &written } else { &resolved }))
    }

    fn has_the_shape(&self, matcher: &Matcher, node: NodeId) -> bool {
        let (scopes, kind) = (self.scopes, self.scopes.kind(node));
        let named = |names: &Option<Names>, part: &dyn Fn() -> Option<NodeId>| {
            names.as_ref().is_none_or(|names| self.is_named(names, part()))
        };
        let holds = |wanted: Option<bool>, fact: &dyn Fn() -> bool| wanted.is_none_or(|wanted| wanted == fact());
        matcher.kind.as_ref().is_none_or(|kinds| kinds.0.contains(&kind.ty()))
            && named(&matcher.call, &|| values::callee(scopes, node))
            && named(&matcher.name, &|| Some(node))
            && named(&matcher.element, &|| kind.as_jsx_opening_element().map(|_| node))
            && named(&matcher.assign, &|| Some(kind.as_assignment_expression()?.left.node_id()))
            && named(&matcher.extends, &|| Some(kind.as_class()?.heritage.as_ref()?.expression.node_id()))
            && matcher.import.as_ref().is_none_or(|names| {
                values::import(scopes, node)
                    .is_some_and(|(module, _)| names.matches(module.trim_start_matches("node:")))
            })
            && holds(matcher.type_only, &|| values::import(scopes, node).is_some_and(|(_, is_type)| is_type))
            && matcher
                .key
                .as_ref()
                .is_none_or(|pattern| values::key(scopes, node).is_some_and(|key| pattern.matches(key)))
            && matcher
                .string
                .as_ref()
                .is_none_or(|pattern| values::string(scopes, node).is_some_and(|text| pattern.matches(text)))
            && matcher
                .number
                .is_none_or(|bounds| values::number(scopes, node, DEEPEST).is_some_and(|number| bounds.contain(number)))
            && holds(matcher.constant, &|| values::is_constant(scopes, node, DEEPEST))
            && holds(matcher.r#async, &|| {
                kind.as_function().map(|one| one.r#async).or(kind.as_arrow_function_expression().map(|one| one.r#async))
                    == Some(true)
            })
            && holds(matcher.exported, &|| self.is_exported(node))
            && matcher.directive.as_ref().is_none_or(|directive| self.is_under(directive, node))
            && matcher.text.as_ref().is_none_or(|pattern| pattern.matches(scopes.source(node)))
    }

    fn has_the_parts(&self, matcher: &Matcher, node: NodeId) -> bool {
        let scopes = self.scopes;
        let arguments = std::cell::LazyCell::new(|| values::arguments(scopes, node));
        let part = |inner: &Option<Box<Matcher>>, part: &dyn Fn() -> Option<NodeId>| {
            inner.as_ref().is_none_or(|inner| part().is_some_and(|part| self.matches_value(inner, part)))
        };
        let at = |position: Position| match position {
            Position::Any => &arguments[..],
            Position::Last => &arguments[arguments.len().saturating_sub(1)..],
            numbered => arguments.get(numbered as usize..=numbered as usize).unwrap_or_default(),
        };
        let holders = || match (values::callee(scopes, node), matcher.options_at) {
            (None, _) => vec![node],
            (_, Some(index)) => arguments
                .iter()
                .enumerate()
                .filter(|(at, one)| *at == index || scopes.kind(**one).as_spread_element().is_some())
                .map(|(_, one)| *one)
                .collect(),
            (_, None) => arguments.clone(),
        };
        let properties = |path| holders().into_iter().map(move |holder| values::property(scopes, holder, path));
        matcher.arguments.is_none_or(|bounds| bounds.contain(arguments.len() as f64))
            && matcher
                .arg
                .iter()
                .all(|(position, inner)| at(*position).iter().any(|argument| self.matches_value(inner, *argument)))
            && matcher.option.iter().all(|(path, inner)| {
                properties(path).any(|found| matches!(found, Property::Is(given) if self.matches_value(inner, given)))
            })
            && matcher.lacks_option.iter().all(|path| properties(path).all(|found| matches!(found, Property::Absent)))
            && (matcher.lacks_method.is_empty() || self.chain_lacks(&matcher.lacks_method, node))
            && matcher.repeated.is_none_or(|wanted| wanted == self.is_repeated(node))
            && part(&matcher.value, &|| values::value(scopes, node))
            && part(&matcher.receiver, &|| values::receiver(scopes, node))
            && part(&matcher.is, &|| Some(values::resolved_value(scopes, node)))
            && part(&matcher.starts, &|| Some(values::start(scopes, node)))
            && matcher.from.as_ref().is_none_or(|source| self.derives_from(source, node))
    }

    fn has_the_surroundings(&self, matcher: &Matcher, node: NodeId) -> bool {
        let scopes = self.scopes;
        let among = |inner: &Option<Box<Matcher>>, nodes: &dyn Fn() -> Vec<NodeId>| {
            inner.as_ref().is_none_or(|inner| nodes().into_iter().any(|other| self.matches(inner, other)))
        };
        let function = || scopes.ancestors(node).find(|above| scopes.is_function(*above));
        let decorators = || scopes.children(node).filter(|child| scopes.kind(*child).as_decorator().is_some());
        matcher.all.iter().all(|inner| self.matches(inner, node))
            && (matcher.any.is_empty() || matcher.any.iter().any(|inner| self.matches(inner, node)))
            && among(&matcher.parent, &|| scopes.ancestors(scopes.wrapped(node)).take(1).collect())
            && among(&matcher.function, &|| function().into_iter().collect())
            && among(&matcher.child, &|| scopes.children(node).collect())
            && among(&matcher.decorator, &|| {
                decorators().filter_map(|decorator| values::value(scopes, decorator)).collect()
            })
            && among(&matcher.callback_of, &|| self.callers(node))
            && among(&matcher.used, &|| self.uses(node))
            && among(&matcher.inside, &|| scopes.ancestors(node).collect())
            && matcher
                .has
                .as_ref()
                .is_none_or(|inner| self.first_after(inner, node).is_some_and(|found| scopes.holds(node, found)))
            && matcher.file.as_ref().is_none_or(|inner| !self.all(inner).is_empty())
            && matcher.after.as_ref().is_none_or(|inner| {
                let (all, start) = (self.all(inner), function().map_or(0, NodeId::index));
                let since = all[all.partition_point(|found| found.index() <= start)..].iter();
                since.take_while(|found| **found < node).any(|found| !scopes.holds(*found, node))
            })
            && matcher.not.as_ref().is_none_or(|inner| !self.matches(inner, node))
    }

    /// A cast around a value changes nothing, unless the cast is what is asked for.
    fn matches_value(&self, matcher: &Matcher, node: NodeId) -> bool {
        let asks_for_it = matcher.kind.as_ref().is_some_and(|kinds| kinds.0.contains(&self.scopes.kind(node).ty()));
        self.matches(matcher, if asks_for_it { node } else { self.scopes.bare(node) })
    }

    fn all(&self, matcher: &Matcher) -> Rc<[NodeId]> {
        let known = self.found.borrow().get(&std::ptr::from_ref(matcher)).cloned();
        known.unwrap_or_else(|| {
            let all: Rc<[NodeId]> = self.scopes.all().filter(|node| self.matches(matcher, *node)).collect();
            self.found.borrow_mut().insert(matcher, all.clone());
            all
        })
    }

    fn first_after(&self, matcher: &Matcher, node: NodeId) -> Option<NodeId> {
        let all = self.all(matcher);
        all.get(all.partition_point(|found| *found <= node)).copied()
    }

    fn uses(&self, node: NodeId) -> Vec<NodeId> {
        let references =
            values::declared(self.scopes, node).into_iter().flat_map(|symbol| self.scopes.references(symbol));
        references.filter(|reference| reference.is_read()).map(|reference| reference.node_id()).collect()
    }

    /// The calls that a function is handed to, directly, in an object of options, or by its name.
    fn callers(&self, function: NodeId) -> Vec<NodeId> {
        let scopes = self.scopes;
        let caller = |given: NodeId| {
            let is_wrapping = |above: &NodeId| {
                scopes.property(*above).is_some() || scopes.kind(*above).ty() == AstType::ObjectExpression
            };
            let call = scopes.ancestors(scopes.wrapped(given)).find(|above| !is_wrapping(above))?;
            values::callee(scopes, call).filter(|callee| !scopes.holds(*callee, given)).map(|_| call)
        };
        std::iter::once(function).chain(self.uses(function)).filter_map(caller).collect()
    }

    fn is_exported(&self, node: NodeId) -> bool {
        let scopes = self.scopes;
        let is_export = |node: NodeId| {
            matches!(
                scopes.kind(node).ty(),
                AstType::ExportDeclaration | AstType::ExportDefaultDeclaration | AstType::ExportSpecifier
            )
        };
        let is_declaring = |above: &NodeId| {
            matches!(scopes.kind(*above).ty(), AstType::VariableDeclarator | AstType::VariableDeclaration)
        };
        scopes.ancestors(scopes.wrapped(node)).find(|above| !is_declaring(above)).is_some_and(is_export)
            || self.uses(node).into_iter().any(|used| is_export(scopes.parent(used)))
    }

    fn is_under(&self, directive: &str, node: NodeId) -> bool {
        let own_body = self.scopes.children(node).filter(|_| self.scopes.is_function(node));
        std::iter::once(node).chain(own_body).chain(self.scopes.ancestors(node)).any(|above| {
            let all = match self.scopes.kind(above) {
                AstKind::Program(program) => &program.directives,
                AstKind::FunctionBody(body) => &body.directives,
                _ => return false,
            };
            all.iter().any(|one| one.directive == directive)
        })
    }

    /// A chain that is kept in a variable, or handed to something, may be continued there.
    fn chain_lacks(&self, methods: &[String], node: NodeId) -> bool {
        let (scopes, mut end) = (self.scopes, self.scopes.wrapped(node));
        let mut outer = scopes.parent(end);
        while values::receiver(scopes, outer).or(values::callee(scopes, outer)).is_some()
            && scopes.children(outer).next() == Some(end)
        {
            if values::key(scopes, outer).is_some_and(|name| {
                scopes.kind(outer).is_member_expression_kind() && methods.iter().any(|method| method == name)
            }) {
                return false;
            }
            end = scopes.wrapped(outer);
            outer = scopes.parent(end);
        }
        use AstType::{
            ArrayExpression, ArrowFunctionExpression, AwaitExpression, ExpressionStatement, ReturnStatement,
            UnaryExpression,
        };
        matches!(
            scopes.kind(outer).ty(),
            ArrayExpression
                | ArrowFunctionExpression
                | AwaitExpression
                | ExpressionStatement
                | ReturnStatement
                | UnaryExpression
        )
    }

    /// An earlier call of the same method in the chain has the same text as its first argument.
    fn is_repeated(&self, node: NodeId) -> bool {
        let scopes = self.scopes;
        let label = |call: NodeId| {
            Some((
                values::key(scopes, values::callee(scopes, call)?)?,
                values::string(scopes, *values::arguments(scopes, call).first()?)?,
            ))
        };
        let mut earlier = std::iter::successors(values::receiver(scopes, node), |call| values::receiver(scopes, *call));
        label(node).is_some_and(|own| earlier.any(|call| label(call) == Some(own)))
    }

    /// Through variables, members, operators and conversions, but not through any other call, which may have checked the value.
    fn derives_from(&self, source: &Matcher, node: NodeId) -> bool {
        const CONVERSIONS: &[&str] = &["String", "decodeURIComponent", "decodeURI", "JSON.parse", "URL"];
        const METHODS: &[&str] =
            &["toString", "trim", "toLowerCase", "toUpperCase", "concat", "join", "get", "slice", "split", "at"];
        let (scopes, mut open, mut seen) = (self.scopes, vec![node], HashSet::new());
        while let Some(node) = open.pop().map(|node| scopes.bare(node)) {
            if !seen.insert(node) {
                continue;
            } else if self.matches(source, node) {
                return true;
            }
            match (scopes.kind(node), values::callee(scopes, node)) {
                (_, Some(callee)) if CONVERSIONS.contains(&&*self.namer.name(callee, Form::Resolved)) => {
                    open.extend(values::arguments(scopes, node).first())
                }
                (_, Some(callee)) if values::key(scopes, callee).is_some_and(|name| METHODS.contains(&name)) => {
                    open.extend(values::receiver(scopes, node))
                }
                (AstKind::StaticMemberExpression(member), _) if member.property.name == "length" => {}
                (AstKind::IdentifierReference(_), _) => {
                    let symbol = scopes.symbol(node).filter(|symbol| !scopes.is_mutated(*symbol));
                    open.extend(
                        symbol
                            .and_then(|symbol| {
                                scopes.kind(scopes.declaration(symbol)).as_variable_declarator()?.init.as_ref()
                            })
                            .map(|value| value.node_id()),
                    );
                }
                (AstKind::ConditionalExpression(_), _) => open.extend(scopes.children(node).skip(1)),
                (AstKind::BinaryExpression(sum), _) if sum.operator.as_str() == "+" => {
                    open.extend(scopes.children(node))
                }
                (
                    AstKind::LogicalExpression(_)
                    | AstKind::TemplateLiteral(_)
                    | AstKind::AwaitExpression(_)
                    | AstKind::SpreadElement(_),
                    _,
                ) => open.extend(scopes.children(node)),
                (kind, _) if kind.is_member_expression_kind() => open.extend(values::receiver(scopes, node)),
                _ => {}
            }
        }
        false
    }
}
