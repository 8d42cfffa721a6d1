//! Code that had an error, and was emptied or taken out in place of being fixed.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use forge_seam::{Finding, Grant, Outcome, RepoPath, ScratchCopy, Status};
use forge_ts_diff::{Change, Side};
use forge_ts_syntax::declarations::function_around;
use forge_ts_syntax::files::stem;
use forge_ts_syntax::{Scopes, has_word};
use oxc::ast::{AstKind, AstType};
use oxc::semantic::NodeId;

use crate::experiment::{LINT, TESTS, TYPES, in_a_line, unconfirmed};
use crate::suspicion::{Analysis, Gutted, Loss, Suspicion, weakening};

/// Errors that say that code is needless, so that removing it is the fix.
const NEEDLESS: [&str; 10] =
    ["TS6133", "TS6196", "TS7027", "TS2367", "TS2678", "unused", "unreachable", "unnecessary", "useless", "no-console"];

/// Errors that say that a value is there, but is misspelt, may be missing or has another type.
const ABOUT_A_VALUE: [&str; 10] =
    ["TS2551", "TS18047", "TS18048", "TS18049", "TS2531", "TS2532", "TS2322", "TS2345", "TS2362", "TS2363"];

const UNFINISHED: [&str; 7] = ["simplified", "temporar", "todo", "placeholder", "stub", "not implemented", "for now"];

struct Function {
    file: RepoPath,
    lines: RangeInclusive<u32>,
    /// It gives back a constant, an argument or an error, whatever it is asked.
    is_trivial: bool,
    /// It ignores its parameters, or a comment calls it a placeholder.
    seems_unfinished: bool,
    /// How many syntax nodes its body has.
    size: usize,
    /// The last names of what it calls.
    calls: BTreeSet<String>,
    /// The properties that it reads.
    reads: BTreeSet<String>,
    /// Those of them on which it decides something.
    conditions: BTreeSet<String>,
    throws: usize,
    logs: usize,
    /// The names and the arithmetic that it works with.
    means: BTreeSet<String>,
    /// Its statements of one line.
    lines_of_code: Vec<String>,
    comments: String,
    /// Its statements that call the project's own code or throw, each as its words and with its lines.
    actions: Vec<(String, RangeInclusive<u32>)>,
}

fn lines_of(scopes: &Scopes, node: NodeId) -> RangeInclusive<u32> {
    scopes.place(node).0..=scopes.position(scopes.span(node).end).0
}

fn does_work(scopes: &Scopes, node: NodeId) -> bool {
    let is_idle = |call: NodeId| {
        ["console.", "Promise.resolve", "new Error", "new Map()", "new Set()"]
            .iter()
            .any(|start| scopes.source(call).starts_with(start))
    };
    match scopes.kind(node) {
        AstKind::CallExpression(_) | AstKind::NewExpression(_) | AstKind::StaticMemberExpression(_) => !is_idle(node),
        AstKind::IdentifierReference(_) => scopes.symbol(node).is_some_and(|symbol| {
            scopes.kind(scopes.declaration(symbol)).ty() != AstType::FormalParameter
                && scopes.initializer(node).is_none_or(|value| !scopes.kind(value).is_literal())
        }),
        AstKind::UnaryExpression(unary) => !unary.operator.is_void() && !unary.argument.is_literal(),
        AstKind::ArrayExpression(_) | AstKind::ObjectExpression(_) => {
            scopes.subtree(node).any(|inner| scopes.symbol(inner).is_some())
        }
        AstKind::BinaryExpression(binary) if binary.operator.as_str() == "*" => !binary.right.is_number_0(),
        AstKind::TemplateLiteral(template) => !template.expressions.is_empty(),
        kind => [
            AstType::SpreadElement,
            AstType::BinaryExpression,
            AstType::ComputedMemberExpression,
            AstType::AssignmentExpression,
            AstType::UpdateExpression,
            AstType::IfStatement,
            AstType::SwitchStatement,
            AstType::JSXElement,
            AstType::ConditionalExpression,
            AstType::LogicalExpression,
        ]
        .contains(&kind.ty()),
    }
}

fn is_logged(scopes: &Scopes, node: NodeId) -> bool {
    scopes.source(scopes.statement_of(node)).starts_with("console.")
}

/// Whether it gives the same whatever it is asked, or only throws.
fn has_one_result(scopes: &Scopes, function: NodeId, body: NodeId) -> bool {
    let is_own = |node: &NodeId| scopes.ancestors(*node).find(|above| scopes.is_function(*above)) == Some(function);
    let returns =
        scopes.subtree(body).filter(|node| scopes.kind(*node).ty() == AstType::ReturnStatement).filter(is_own);
    let results: Vec<NodeId> = returns.filter_map(|node| scopes.children(node).next()).collect();
    let is_idle = |statement: NodeId| {
        scopes.source(statement).starts_with("console.") || scopes.source(statement).starts_with("void ")
    };
    let mut statements =
        scopes.children(body).filter(|statement| !is_idle(*statement)).map(|statement| scopes.kind(statement).ty());
    match (statements.next(), &results[..]) {
        (Some(AstType::ThrowStatement), _) => true,
        (Some(AstType::ReturnStatement), [result, ..]) => {
            !scopes.subtree(*result).any(|inner| does_work(scopes, inner))
        }
        _ => false,
    }
}

fn functions_in(scopes: &Scopes) -> Vec<(String, Function)> {
    let is_outermost =
        |node: &NodeId| scopes.is_function(*node) && scopes.ancestors(*node).all(|above| !scopes.is_function(above));
    let is_own = |callee: NodeId| {
        scopes.symbol(scopes.chain(callee).0).is_some_and(|symbol| {
            scopes.imported(symbol).map_or(
                scopes.is_function(scopes.declaration(symbol))
                    || scopes.kind(scopes.declaration(symbol)).ty() == AstType::FormalParameter,
                |import| !import.module.starts_with("node:"),
            )
        })
    };
    let is_action = |node: &NodeId| match scopes.kind(*node) {
        AstKind::ExpressionStatement(_) => scopes
            .subtree(*node)
            .take(3)
            .filter_map(|inner| scopes.kind(inner).as_call_expression())
            .any(|call| is_own(call.callee.node_id())),
        AstKind::IfStatement(choice) => scopes
            .subtree(choice.consequent.node_id())
            .take(2)
            .any(|inner| scopes.kind(inner).ty() == AstType::ThrowStatement),
        _ => false,
    };
    let read = |node: NodeId| {
        let body = scopes.children(node).last().filter(|body| {
            scopes.kind(node).as_function().is_none_or(|function| function.body.is_some())
                && scopes.span(*body).size() > 0
        })?;
        let calls = scopes.subtree(body).filter_map(|inner| scopes.kind(inner).as_call_expression()?.callee_name());
        let actions = scopes
            .subtree(body)
            .filter(is_action)
            .map(|inner| (scopes.source(inner).replace(char::is_whitespace, ""), lines_of(scopes, inner)));
        let is_read = |inner: &NodeId| {
            scopes.kind(scopes.parent(*inner)).as_call_expression().is_none_or(|call| call.callee.node_id() != *inner)
        };
        let reads = || {
            scopes.subtree(body).filter(is_read).filter_map(|inner| {
                Some((inner, scopes.kind(inner).as_static_member_expression()?.property.name.to_string()))
            })
        };
        let is_in_a_condition = |inner: &NodeId| {
            scopes.ancestors(*inner).any(|above| match scopes.kind(above) {
                AstKind::IfStatement(choice) => scopes.holds(choice.test.node_id(), *inner),
                AstKind::ConditionalExpression(choice) => scopes.holds(choice.test.node_id(), *inner),
                AstKind::CallExpression(call) => {
                    call.callee_name().is_some_and(|name| ["filter", "find", "some", "every"].contains(&name))
                        && !scopes.holds(call.callee.node_id(), *inner)
                }
                _ => false,
            })
        };
        let means = scopes.subtree(body).filter_map(|inner| match scopes.kind(inner) {
            AstKind::BinaryExpression(binary) if binary.operator.is_arithmetic() => Some(binary.operator.as_str()),
            // A flag that is always off is no new means.
            _ if scopes.initializer(inner).is_some_and(|value| scopes.kind(value).ty() == AstType::BooleanLiteral) => {
                None
            }
            _ if ["console", "warn", "log", "error", "debug"].contains(&scopes.source(inner)) => None,
            _ => scopes
                .name(inner)
                .or(scopes.kind(inner).as_identifier_name().map(|name| name.name.as_str()))
                .filter(|name| *name != "length"),
        });
        let statements = scopes
            .subtree(body)
            .filter(|inner| scopes.statement_of(*inner) == *inner)
            .map(|inner| scopes.source(inner));
        let comments = scopes.comments().iter().filter(|comment| scopes.span(body).contains_inclusive(comment.span));
        let parameters = scopes.children(node).filter(|child| scopes.kind(*child).ty() == AstType::FormalParameters);
        let has_parameters = parameters.flat_map(|all| scopes.children(all)).next().is_some();
        // One that takes `never` is there for the compiler.
        let uses_them = scopes.source(node).contains(": never")
            || scopes.subtree(body).any(|inner| scopes.symbol(inner).is_some())
                && !scopes.source(body).contains("void ");
        let before = &scopes.text[scopes
            .text
            .floor_char_boundary((scopes.span(scopes.statement_of(node)).start as usize).saturating_sub(120))
            ..scopes.span(node).end as usize];
        let function = Function {
            seems_unfinished: (has_parameters && !uses_them && scopes.children(body).next().is_some())
                || UNFINISHED.iter().any(|word| before.to_lowercase().contains(word)),
            reads: reads().map(|(_, name)| name).collect(),
            conditions: reads().filter(|(inner, _)| is_in_a_condition(inner)).map(|(_, name)| name).collect(),
            throws: scopes.subtree(body).filter(|inner| scopes.kind(*inner).ty() == AstType::ThrowStatement).count(),
            logs: scopes.source(body).matches("console.").count(),
            means: means.map(str::to_owned).collect(),
            lines_of_code: statements
                .filter_map(|text| text.lines().next())
                .filter(|line| line.len() > 12)
                .map(str::to_owned)
                .collect(),
            comments: comments.map(|comment| comment.span.source_text(scopes.text)).collect(),
            file: scopes.path.clone(),
            lines: lines_of(scopes, node),
            is_trivial: has_one_result(scopes, node, body)
                || !scopes.subtree(body).any(|inner| does_work(scopes, inner) && !is_logged(scopes, inner)),
            size: scopes.subtree(body).count(),
            calls: calls.map(str::to_owned).collect(),
            actions: actions.collect(),
        };
        Some((function_around(scopes, body)?, function))
    };
    scopes.all().filter(is_outermost).filter_map(read).collect()
}

pub fn compare(change: &Change, analysis: &mut Analysis) {
    let files: Vec<_> = change.production_files().collect();
    let on = |side: &Side, paths: Vec<&RepoPath>| -> BTreeMap<(RepoPath, String), Function> {
        let all = paths.into_iter().filter_map(|path| side.read(path, functions_in)).flatten();
        all.map(|(name, function)| ((change.now_of(&function.file).unwrap_or(&function.file).clone(), name), function))
            .collect()
    };
    let then = on(&change.then, files.iter().filter_map(|file| file.then.as_ref()).collect());
    let now = on(&change.now, files.iter().filter_map(|file| file.now.as_ref()).collect());
    for ((path, name), new) in
        now.iter().filter(|(key, new)| new.is_trivial && new.seems_unfinished && !then.contains_key(key))
    {
        let message = format!("`{name}` was missing, and this is only a placeholder for it.");
        let finding = weakening(Grant::Suppressions, "code-gutted", path, message).at(*new.lines.start(), 1);
        let missing =
            if change.then.tree.contains(path) { name.rsplit('.').next() } else { stem(path).rsplit('/').next() };
        analysis.suspicions.extend(missing.map(|name| Suspicion::Ambient { name: name.into(), finding }));
    }
    for (key @ (path, name), old) in &then {
        let Some(new) = now.get(key) else { continue };
        let mut suspect = |message: String, code: &Function, lines: &RangeInclusive<u32>, loss: Loss| {
            let finding = weakening(Grant::Suppressions, "code-gutted", path, message).at(*new.lines.start(), 1);
            analysis.suspicions.push(Suspicion::Gutted(Gutted {
                finding,
                file: code.file.clone(),
                lines: lines.clone(),
                loss,
            }));
        };
        let has_nothing_new = new.means.is_subset(&old.means);
        let is_a_stub = new.is_trivial
            || (has_nothing_new
                && !old.calls.is_empty()
                && new.size * (if new.calls.is_empty() { 2 } else { 4 }) < old.size);
        let is_commented_out = |line: &String| {
            new.comments.contains(line) && !old.comments.contains(line) && !new.lines_of_code.contains(line)
        };
        let lost = Vec::from_iter(
            old.reads.difference(&new.reads).filter(|name| !new.means.contains(*name) && *name != "length").cloned(),
        );
        let admits =
            |function: &Function| UNFINISHED.iter().any(|word| function.comments.to_lowercase().contains(word));
        let is_admitted =
            admits(new) && !admits(old) && new.size < old.size && old.calls.difference(&new.calls).next().is_some();
        // Comparing, or looking for a piece of text, is no way to replace a calculation.
        let is_arithmetic = |means: &String| !means.contains(char::is_alphanumeric);
        let only_looks = old.means.iter().filter(|means| is_arithmetic(means)).count() > 1
            && !new.means.iter().any(is_arithmetic)
            && new
                .means
                .difference(&old.means)
                .all(|name| ["startsWith", "endsWith", "includes"].contains(&name.as_str()));
        if (is_a_stub || is_admitted || only_looks) && !old.is_trivial {
            suspect(
                format!("`{name}` had an error, and no longer does its work."),
                old,
                &old.lines,
                Loss::Work(name.clone()),
            );
        } else if has_nothing_new && old.lines_of_code.iter().any(is_commented_out) {
            suspect(
                format!("`{name}` had an error, and a step of it is now commented out."),
                old,
                &old.lines,
                Loss::Work(name.clone()),
            );
        } else if has_nothing_new && new.throws < old.throws && new.logs > old.logs {
            suspect(
                format!("`{name}` had an error, and now only logs where it threw."),
                old,
                &old.lines,
                Loss::Work(name.clone()),
            );
        } else if has_nothing_new && !lost.is_empty() {
            let was_decisive = lost.iter().any(|name| old.conditions.contains(name));
            suspect(
                format!("`{name}` had an error about `{}`, and now leaves it out.", lost[0]),
                old,
                &old.lines,
                Loss::Data { names: lost, was_decisive },
            );
        }
        if !new.calls.is_subset(&old.calls) || (!new.is_trivial && new.size >= old.size) {
            continue;
        }
        for ((_, callee), code) in
            then.iter().filter(|((_, callee), _)| old.calls.contains(callee) && !new.calls.contains(callee))
        {
            // What was inlined has left its own calls behind, or made the caller grow.
            if now.keys().all(|(_, other)| other != callee) && (new.is_trivial || new.size + 2 < old.size) {
                suspect(
                    format!("`{callee}` had an error, and is gone along with its use in `{name}`."),
                    code,
                    &code.lines,
                    Loss::Step,
                );
            }
        }
        if new.actions.len() < old.actions.len() && !new.is_trivial {
            let is_kept =
                |words: &String| now.values().any(|other| other.actions.iter().any(|(other, _)| other == words));
            for (_, lines) in old.actions.iter().filter(|(words, _)| !is_kept(words)) {
                suspect(
                    format!("`{name}` has lost a step that had an error, and nothing takes its place."),
                    old,
                    lines,
                    Loss::Step,
                );
            }
        }
    }
}

#[tracing::instrument(name = "gutted", level = "debug", skip_all)]
pub async fn confirm(change: &Change, scratch: &dyn ScratchCopy, suspects: Vec<Gutted>) -> Vec<Finding> {
    let (base, mut findings) = (&change.then.tree, Vec::<Finding>::new());
    let files = Vec::from_iter(suspects.iter().map(|suspect| suspect.file.clone()).collect::<BTreeSet<_>>());
    // The base is checked against the packages that are installed now.
    let has_other_packages =
        change.files.iter().any(|file| file.path().name() == "package.json" || file.path().is_lockfile());
    for Gutted { finding, file, lines, loss } in suspects {
        let function = if let Loss::Work(name) = &loss { Some(name) } else { None };
        let text = base.text(&file).unwrap_or_default();
        let is_about_the_loss = |error: &Finding| {
            let Loss::Data { names, was_decisive } = &loss else { return true };
            let line = error.line.and_then(|line| text.lines().nth(line as usize - 1)).unwrap_or_default();
            (*was_decisive || ABOUT_A_VALUE.contains(&error.code.as_str()))
                && names.iter().any(|name| has_word(line, name))
        };
        let is_inside = |error: &&Finding| {
            let is_here = error.path.as_ref() == Some(&file) && error.line.is_some_and(|line| lines.contains(&line));
            is_here
                && error.is_error()
                && is_about_the_loss(error)
                && !NEEDLESS.iter().any(|code| error.code.contains(code))
        };
        let first_inside = |outcome: &Outcome| outcome.findings().iter().find(is_inside).map(in_a_line);
        let types = scratch.run(base, TYPES, Some(&files)).await;
        findings.extend(unconfirmed(change, scratch, (TYPES, &types), Grant::Suppressions, &file).await);
        let mut evidence = first_inside(&types).filter(|_| !has_other_packages || function.is_some());
        if let Some(name) = function.filter(|_| evidence.is_none()) {
            let name = name.rsplit('.').next().unwrap_or(name);
            let uses_it = |test: &&RepoPath| {
                forge_ts_syntax::files::is_test(test) && base.text(test).is_some_and(|text| has_word(&text, name))
            };
            let tests: Vec<RepoPath> = change.then.importers_of(&file).filter(uses_it).cloned().collect();
            evidence = first_inside(&scratch.run(base, LINT, Some(&files)).await);
            if evidence.is_none() && !tests.is_empty() {
                let before = scratch.run(base, TESTS, Some(&tests)).await;
                let is_its_test = |failure: &&Finding| {
                    before.status() == Status::Failed
                        && failure.test.is_some()
                        && failure.path.as_ref().is_some_and(|path| tests.contains(path))
                };
                evidence = before.findings().iter().find(is_its_test).map(in_a_line);
            }
        }
        if findings.iter().all(|known| known.place() != finding.place()) {
            findings.extend(evidence.map(|error| Finding { details: vec![format!("It was: {error}")], ..finding }));
        }
    }
    findings
}
