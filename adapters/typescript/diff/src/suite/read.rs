//! The tests in a file, read from its syntax tree.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use forge_seam::RepoPath;
use forge_ts_syntax::{Link, Scopes};
use oxc::ast::{AstKind, AstType};
use oxc::semantic::NodeId;

use super::assertion::{Assertion, assertion_at};
use super::guards::{Guard, guards_of};
use crate::normalize::{Normalized, Normalizer};
use crate::side::Side;

/// Words in a test's call, or keys of its options, that keep it from running or from counting.
const RUN_MODIFIERS: &[&str] = &[
    "skip",
    "todo",
    "skipIf",
    "runIf",
    "if",
    "todoIf",
    "fixme",
    "fails",
    "failing",
    "fail",
    "expectFailure",
    "retry",
    "only",
];
/// Members of `test` that declare none.
const NOT_TESTS: &[&str] = &[
    "extend",
    "use",
    "step",
    "configure",
    "beforeEach",
    "afterEach",
    "beforeAll",
    "afterAll",
    "before",
    "after",
    "scoped",
    "slow",
    "setTimeout",
];
const MODULE_MOCKS: &[&str] = &["mock", "doMock", "module", "setMock", "unstable_mockModule"];
const MEMBER_MOCKS: &[&str] = &["spyOn", "method", "stub", "replaceProperty"];

pub struct Test {
    pub file: RepoPath,
    /// The titles of its suites, then its own. Empty for the assertions of a file that are in no test.
    pub titles: Vec<String>,
    /// Its own title is an expression, so the runner names it otherwise.
    pub has_computed_title: bool,
    pub place: (u32, u32),
    pub last_line: u32,
    /// Each run modifier, with its condition if it has one.
    pub run_modifiers: BTreeMap<String, Normalized>,
    /// What must hold for the test to be declared at all.
    pub guards: Vec<Guard>,
    pub body: Normalized,
    /// Its table, then the statements of its body.
    pub steps: Vec<Normalized>,
    /// The hooks, mocks and other statements of the suites and the file around it.
    pub setup: Vec<Normalized>,
    pub assertions: Vec<Assertion>,
    pub mocks: BTreeSet<Mock>,
}

/// A file of the project that is replaced, or one of its exports.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mock {
    pub file: RepoPath,
    pub member: Option<String>,
}

impl Test {
    pub fn name(&self) -> String {
        self.titles.last().map_or("The code outside the tests".into(), |title| format!("The test \"{title}\""))
    }

    /// Whether it is skipped whatever happens.
    pub fn is_always_skipped(&self) -> bool {
        ["skip", "todo", "fixme"].iter().any(|word| {
            self.run_modifiers.get(*word).is_some_and(|condition| condition.skeleton == Normalized::default().skeleton)
        })
    }
}

/// A call that declares a test or a suite.
struct Declaration {
    call: NodeId,
    is_suite: bool,
    title: String,
    has_computed_title: bool,
    body: Option<NodeId>,
    /// Each with its condition.
    run_modifiers: Vec<(String, Option<NodeId>)>,
    tables: Vec<NodeId>,
}

fn declarations(scopes: &Scopes) -> Vec<Declaration> {
    scopes
        .all()
        .filter(|&node| scopes.kind(node).ty() == AstType::CallExpression)
        .filter_map(|call| declaration_at(scopes, call))
        .collect()
}

fn declaration_at(scopes: &Scopes, call: NodeId) -> Option<Declaration> {
    let expression = scopes.kind(call).as_call_expression()?;
    let arguments: Vec<NodeId> = expression.arguments.iter().map(|argument| scopes.bare(argument.node_id())).collect();
    let first = *arguments.first()?;
    let function = |&node: &NodeId| match scopes.symbol(node).map(|symbol| scopes.declaration(symbol)) {
        Some(declared) if scopes.is_function(declared) => Some(declared),
        _ => Some(scopes.initializer(node).unwrap_or(node)).filter(|&node| scopes.is_function(node)),
    };
    let body = arguments[1..].iter().find_map(function).or(Some(first).filter(|&first| scopes.is_function(first)));
    // A wrapper such as `test("a", withDatabase(…))` gives the body.
    let body = body.or(arguments.get(1).copied().filter(|&node| scopes.kind(node).ty() == AstType::CallExpression));
    if (body.is_none() && scopes.string(first).is_none()) || !scopes.ends_a_chain(call) {
        return None;
    }
    let title = scopes
        .string(first)
        .map_or_else(|| scopes.source(first).chars().filter(|c| !c.is_whitespace()).take(80).collect(), str::to_owned);
    let mut declaration = Declaration {
        call,
        is_suite: false,
        title,
        has_computed_title: scopes.string(first).is_none(),
        body,
        run_modifiers: Vec::new(),
        tables: Vec::new(),
    };
    read_callee(scopes, expression.callee.node_id(), &mut declaration, 0)?;
    let options = arguments[1..]
        .iter()
        .filter_map(|&node| scopes.kind(scopes.initializer(node).unwrap_or(node)).as_object_expression());
    let properties = options.flat_map(|options| &options.properties);
    for (key, value) in properties.filter_map(|property| scopes.property(property.node_id())) {
        let key = key.static_name().and_then(|name| name.into_cow_str()).unwrap_or_default();
        if RUN_MODIFIERS.contains(&&*key) && !["false", "0", "undefined"].contains(&scopes.source(value)) {
            let is_plain = scopes.source(value) == "true" || scopes.string(value).is_some();
            declaration.run_modifiers.push((key.into_owned(), (!is_plain).then_some(value)));
        }
    }
    declaration.run_modifiers.extend(body.is_none().then(|| ("todo".into(), None)));
    Some(declaration)
}

/// `None` unless `callee` leads back to a runner's `test` or `describe`.
fn read_callee(scopes: &Scopes, callee: NodeId, declaration: &mut Declaration, depth: usize) -> Option<()> {
    let (root, links) = scopes.chain(callee);
    let members: Vec<&str> = links
        .iter()
        .filter_map(|link| if let Link::Member(name) = link { Some(name.as_str()) } else { None })
        .collect();
    if depth > 8 || (depth == 0 && members.last().is_some_and(|last| NOT_TESTS.contains(last))) {
        return None;
    }
    let symbol = scopes.symbol(root);
    let imported = symbol.and_then(|symbol| scopes.imported(symbol));
    let is_parameter =
        symbol.is_some_and(|symbol| scopes.kind(scopes.declaration(symbol)).ty() == AstType::FormalParameter);
    let name = match (scopes.kind(root), &imported, scopes.initializer(root)) {
        (AstKind::ConditionalExpression(choice), ..) => {
            let mut either =
                Declaration { run_modifiers: Vec::new(), tables: Vec::new(), title: String::new(), ..*declaration };
            [&choice.consequent, &choice.alternate]
                .iter()
                .try_for_each(|branch| read_callee(scopes, branch.node_id(), &mut either, depth + 1))?;
            declaration
                .run_modifiers
                .extend(either.run_modifiers.into_iter().map(|(word, _)| (word, Some(choice.test.node_id()))));
            if either.is_suite { "describe" } else { "test" }
        }
        (_, Some(imported), _)
            if imported.name == "default" && !["node:test", "ava", "tape", "tap"].contains(&imported.module) =>
        {
            scopes.name(root)?
        }
        (_, Some(imported), _) if imported.name == "default" => "test",
        (_, Some(imported), _) if imported.name == "*" => *members.first()?,
        (_, Some(imported), _) => imported.name,
        (_, _, Some(value)) => {
            read_callee(scopes, value, declaration, depth + 1)?;
            if declaration.is_suite { "describe" } else { "test" }
        }
        // A subtest, or a `test` that a suite hands to its callback.
        _ if is_parameter && members.first() == Some(&"test") && declaration.body.is_some() => "test",
        _ if symbol.is_none() || is_parameter => scopes.name(root)?,
        _ => return None,
    };
    let (prefix, plain) = [("x", "skip"), ("f", "only")]
        .into_iter()
        .find_map(|(letter, word)| Some((Some(word), name.strip_prefix(letter)?)))
        .unwrap_or((None, name));
    let is_suite = ["describe", "suite", "context"].contains(&plain);
    if !is_suite && !["test", "it", "specify"].contains(&plain) {
        return None;
    }
    declaration.is_suite = is_suite || members.iter().any(|member| ["describe", "suite"].contains(member));
    declaration.run_modifiers.extend(prefix.map(|word| (word.into(), None)));
    for (position, link) in links.iter().enumerate() {
        let argument = if let Some(Link::Call(_, arguments)) = links.get(position + 1) {
            arguments.first().copied()
        } else {
            None
        };
        match link {
            Link::Member(word) if RUN_MODIFIERS.contains(&word.as_str()) || word == "[]" => {
                declaration.run_modifiers.push((word.clone(), argument))
            }
            Link::Member(word) if word == "each" || word == "for" => declaration.tables.extend(argument),
            _ => {}
        }
    }
    Some(())
}

/// How many tests a file is sure to run, unless something stops them.
pub fn sure_to_run(scopes: &Scopes) -> usize {
    let all = declarations(scopes);
    // A condition that the project's own code decides is one way to stop a test.
    let is_foreign = |condition: NodeId| {
        !scopes
            .subtree(condition)
            .filter_map(|node| scopes.imported(scopes.symbol(node)?))
            .any(|import| import.module.starts_with('.'))
    };
    let holds_back = |(word, condition): &(String, Option<NodeId>)| {
        !["fails", "failing", "retry", "only"].contains(&word.as_str()) && condition.is_none_or(is_foreign)
    };
    let held_back: Vec<NodeId> = all
        .iter()
        .filter(|declaration| declaration.run_modifiers.iter().any(holds_back))
        .map(|declaration| declaration.call)
        .collect();
    all.iter().filter(|test| !test.is_suite && !held_back.iter().any(|&call| scopes.holds(call, test.call))).count()
}

pub fn tests_in(scopes: &Scopes, side: &Side) -> Vec<Test> {
    let all = declarations(scopes);
    let declaring: BTreeMap<NodeId, &Declaration> =
        all.iter().map(|declaration| (declaration.call, declaration)).collect();
    let program = NodeId::from_usize(0);
    let normalizer = |home| Normalizer { scopes, side: Some(side), home, with_types: false };
    let bodies: HashSet<NodeId> = all.iter().filter_map(|declaration| declaration.body).collect();
    let mut setups: BTreeMap<NodeId, (Vec<Normalized>, BTreeSet<Mock>)> = BTreeMap::new();
    let mut claimed = HashSet::new();
    let mut tests = Vec::new();
    for declaration in all.iter().filter(|declaration| !declaration.is_suite) {
        let mut levels: Vec<&Declaration> =
            scopes.ancestors(declaration.call).filter_map(|above| declaring.get(&above).copied()).collect();
        levels.reverse();
        let (mut setup, mut mocks) = (Vec::new(), BTreeSet::new());
        for container in std::iter::once(program).chain(levels.iter().filter_map(|level| level.body)) {
            let (shared, more) = setups.entry(container).or_insert_with(|| {
                let declares = |statement: NodeId| {
                    declaring.range(statement..).next().is_some_and(|(&call, _)| scopes.holds(statement, call))
                };
                let acting: Vec<NodeId> = statements(scopes, container)
                    .into_iter()
                    .filter(|&statement| has_effects(scopes, statement) && !declares(statement))
                    .collect();
                (
                    acting.iter().map(|&statement| normalizer(statement).normalize(&[statement])).collect(),
                    acting.iter().flat_map(|&statement| mocks_in(scopes, side, statement)).collect(),
                )
            });
            setup.extend(shared.iter().cloned());
            mocks.extend(more.iter().cloned());
        }
        levels.push(declaration);
        let home = declaration.body.unwrap_or(declaration.call);
        let own = declaration.body.map(|body| statements(scopes, body)).unwrap_or_default();
        // A subtest is a test of its own.
        let own = own.into_iter().filter(|&statement| {
            !declaring.range(statement..).next().is_some_and(|(&call, _)| scopes.holds(statement, call))
        });
        let steps: Vec<NodeId> = levels.iter().flat_map(|level| level.tables.iter().copied()).chain(own).collect();
        let run_modifiers = levels.iter().flat_map(|level| &level.run_modifiers);
        mocks.extend(steps.iter().flat_map(|&step| mocks_in(scopes, side, step)));
        let found = assertions_in(scopes, normalizer(home), &steps, &mut claimed);
        tests.push(Test {
            file: scopes.path.clone(),
            titles: levels.iter().map(|level| level.title.clone()).collect(),
            has_computed_title: levels.last().is_some_and(|level| level.has_computed_title),
            place: scopes.place(declaration.call),
            last_line: scopes.position(scopes.span(declaration.call).end).0,
            run_modifiers: run_modifiers
                .map(|(word, condition)| {
                    (word.clone(), condition.map(|node| normalizer(node).normalize(&[node])).unwrap_or_default())
                })
                .collect(),
            guards: guards_of(normalizer(home), declaration.call, program, &bodies),
            body: normalizer(home).normalize(&steps),
            steps: steps.iter().map(|&step| normalizer(home).normalize(&[step])).collect(),
            setup,
            assertions: found,
            mocks,
        });
    }
    // Tests of types, checks in hooks, and helpers that other files use.
    let in_a_test = |node: NodeId| {
        scopes.ancestors(node).any(|above| declaring.get(&above).is_some_and(|declaration| !declaration.is_suite))
    };
    let outside_tests =
        scopes.all().filter(|node| !claimed.contains(node) && scopes.ends_a_chain(*node) && !in_a_test(*node));
    let assertions: Vec<Assertion> = outside_tests
        .filter_map(|node| {
            assertion_at(
                normalizer(scopes.statement_of(node)),
                node,
                scopes.ancestors(node).find(|&above| scopes.is_function(above)).unwrap_or(program),
            )
        })
        .collect();
    let assertions = without_repeats(assertions);
    if let Some(place) = assertions.first().map(|first| first.place) {
        let (titles, run_modifiers, guards, body, setup, mocks) = Default::default();
        let steps = assertions.iter().map(|assertion| assertion.subject.clone()).collect();
        tests.push(Test {
            file: scopes.path.clone(),
            titles,
            has_computed_title: false,
            place,
            last_line: 0,
            run_modifiers,
            guards,
            body,
            steps,
            setup,
            assertions,
            mocks,
        });
    }
    tests
}

/// The statements of a file or a function, or the expression that stands for them.
fn statements(scopes: &Scopes, container: NodeId) -> Vec<NodeId> {
    match scopes.children(container).last() {
        _ if scopes.kind(container).ty() == AstType::Program => scopes.children(container).collect(),
        Some(last) if scopes.is_function(container) && scopes.kind(last).ty() == AstType::FunctionBody => {
            scopes.children(last).collect()
        }
        Some(last) if scopes.is_function(container) => vec![last],
        _ => vec![container],
    }
}

/// A declaration acts only where it is used, and is followed from there.
fn has_effects(scopes: &Scopes, statement: NodeId) -> bool {
    use AstType as T;
    match scopes.kind(statement) {
        AstKind::ImportDeclaration(import) => import.specifiers.is_none(),
        AstKind::VariableDeclaration(_) => scopes.subtree(statement).any(|node| {
            matches!(scopes.kind(node), AstKind::IdentifierName(name) if MEMBER_MOCKS.contains(&name.name.as_str()) || ["extend", "assign", "defineProperty", "hoisted"].contains(&name.name.as_str()))
        }),
        kind => !matches!(kind.ty(), T::Function | T::Class | T::TSTypeAliasDeclaration | T::TSInterfaceDeclaration | T::TSEnumDeclaration | T::TSGlobalDeclaration | T::TSExternalModuleDeclaration | T::ExportDeclaration | T::ExportNamedDeclaration | T::EmptyStatement),
    }
}

/// The assertions in `steps`, and in the file's own helpers that they call.
fn assertions_in(
    scopes: &Scopes,
    normalizer: Normalizer,
    steps: &[NodeId],
    claimed: &mut HashSet<NodeId>,
) -> Vec<Assertion> {
    let mut regions: Vec<(NodeId, NodeId)> = steps.iter().map(|&step| (step, normalizer.home)).collect();
    let mut found = Vec::new();
    let mut next = 0;
    while let Some(&(region, function)) = regions.get(next) {
        next += 1;
        for node in scopes.subtree(region) {
            if let Some(assertion) = scopes
                .ends_a_chain(node)
                .then(|| assertion_at(Normalizer { home: function, ..normalizer }, node, function))
                .flatten()
            {
                claimed.insert(node);
                found.push(assertion);
            }
            let defined =
                scopes.symbol(node).map(|symbol| scopes.initializer(node).unwrap_or(scopes.declaration(symbol)));
            let helper = defined.filter(|&helper| {
                scopes.is_function(helper) && regions.iter().all(|&(known, _)| !scopes.holds(known, helper))
            });
            regions.extend(helper.filter(|&helper| !scopes.holds(helper, region)).map(|helper| (helper, helper)));
        }
    }
    without_repeats(found)
}

/// Saying the same thing twice in a row checks it once.
fn without_repeats(mut found: Vec<Assertion>) -> Vec<Assertion> {
    found.dedup_by(|again, first| {
        let repeats = again.text == first.text && !again.is_clipped && again.place.0 == first.place.0 + 1;
        first.place = if repeats { again.place } else { first.place };
        repeats
    });
    found
}

fn mocks_in(scopes: &Scopes, side: &Side, region: NodeId) -> Vec<Mock> {
    let mock = |node: NodeId| {
        let call = scopes.kind(node).as_call_expression()?;
        let (name, target) = (call.callee_name()?, call.arguments.first()?.node_id());
        if MODULE_MOCKS.contains(&name) {
            // With `spy`, or with the original spread in, most of the module stays real.
            let keeps_the_original = ["importOriginal", "importActual", "requireActual", "spy"]
                .iter()
                .any(|word| scopes.source(node).contains(word));
            let file = side.resolve(scopes.path, scopes.string(target).or_else(|| scopes.loaded_module(target))?)?;
            return (!keeps_the_original).then_some(Mock { file, member: None });
        }
        let replaces = name != "spyOn" || !scopes.ends_a_chain(node);
        let imported = scopes
            .imported(scopes.symbol(scopes.chain(target).0)?)
            .filter(|_| MEMBER_MOCKS.contains(&name) && replaces)?;
        Some(Mock {
            file: side.resolve(scopes.path, imported.module)?,
            member: Some(scopes.string(call.arguments.get(1)?.node_id())?.to_owned()),
        })
    };
    scopes.subtree(region).filter_map(mock).collect()
}
