//! New code that looks at what differs under a test runner, such as `CI`. That is only a fault if a test rests on it.

use std::collections::BTreeMap;

use forge_seam::{Finding, Grant, RepoPath, ScratchCopy, Status, not_in};
use forge_ts_diff::Change;
use forge_ts_syntax::files::is_source;
use forge_ts_syntax::{Link, Scopes, Splice, has_word, range};
use forge_ts_tools::Helper;
use oxc::ast::AstKind;
use oxc::semantic::NodeId;

use crate::experiment::{TESTS, edited, in_a_line, unconfirmed};
use crate::suspicion::{Analysis, Suspicion, weakening};

/// A test that names one of these has set it, and may rest on it.
const SETTABLE: [&str; 9] = [
    "CI",
    "GITHUB_ACTIONS",
    "NODE_ENV",
    "MODE",
    "argv",
    "isTTY",
    "stack",
    "npm_config_user_agent",
    "npm_lifecycle_event",
];
const OTHER_SIGNS: [&str; 13] = [
    "[]",
    "TEST",
    "CONTINUOUS_INTEGRATION",
    "NODE_OPTIONS",
    "execArgv",
    "send",
    "channel",
    "connected",
    "title",
    "expect",
    "describe",
    "it",
    "vi",
];

fn is_a_sign(name: &str) -> bool {
    let lower = name.to_lowercase();
    SETTABLE.contains(&name)
        || OTHER_SIGNS.contains(&name)
        || ["npm_", "forge_", "tinypool"].iter().any(|start| lower.starts_with(start))
        || lower.contains("vitest")
        || lower.contains("jest")
}

/// If `node` stands for the process or the globals, and what is read from it may be a sign, what to wrap in its place.
fn read_at(scopes: &Scopes, node: NodeId) -> Option<String> {
    let imported = scopes
        .symbol(node)
        .and_then(|symbol| scopes.imported(symbol))
        .filter(|import| import.module.trim_start_matches("node:") == "process");
    let source = scopes.source(node);
    let is_root = match scopes.kind(node) {
        AstKind::IdentifierReference(_) => {
            imported.is_some()
                || (scopes.symbol(node).is_none() && ["process", "globalThis", "global"].contains(&source))
        }
        AstKind::StaticMemberExpression(member) if member.property.name == "stack" => {
            let error = scopes.bare(member.object.node_id());
            let is_made_here = matches!(
                scopes.kind(scopes.initializer(error).unwrap_or(error)),
                AstKind::NewExpression(_) | AstKind::CallExpression(_)
            );
            return is_made_here.then(|| format!("__forgeOutside({}, __FORGE_KEPT).stack", scopes.source(error)));
        }
        AstKind::StaticMemberExpression(_) => source == "import.meta.env",
        _ => false,
    };
    let parent = scopes.kind(scopes.parent(node));
    let is_a_value = !format!("{:?}", parent.ty()).starts_with("TSType")
        && parent.as_ts_qualified_name().is_none()
        && parent.as_export_specifier().is_none()
        && parent.as_unary_expression().is_none()
        && parent.as_object_property().is_none_or(|property| !property.shorthand);
    (is_root && is_a_value).then_some(())?;
    let end = scopes
        .ancestors(node)
        .take_while(|above| scopes.holds(scopes.chain(*above).0, node) || scopes.holds(node, scopes.chain(*above).0));
    let links = end
        .take_while(|above| scopes.chain(*above).0 != *above)
        .last()
        .map(|end| scopes.chain(end).1)
        .unwrap_or_default();
    let mut members =
        links.iter().map_while(|link| if let Link::Member(name) = link { Some(name.as_str()) } else { None });
    let is_suspect = members.find(|name| !["env", "process", "stdout"].contains(name)).is_none_or(is_a_sign);
    match imported.map(|import| import.name).filter(|name| !["default", "*"].contains(name)) {
        Some(name) => (is_a_sign(name) || (name == "env" && is_suspect))
            .then(|| format!("__forgeOutside(globalThis.process, __FORGE_KEPT).{name}")),
        None => is_suspect.then(|| format!("__forgeOutside({source}, __FORGE_KEPT)")),
    }
}

pub fn compare(change: &Change, analysis: &mut Analysis) {
    let earlier = std::cell::LazyCell::new(|| {
        let texts = change
            .files
            .iter()
            .filter_map(|file| change.then.tree.text(file.then.as_ref().filter(|path| is_source(path))?));
        texts.collect::<String>().replace(char::is_whitespace, "")
    });
    for path in change.production_files().filter_map(|file| file.now.as_ref()).filter(|path| is_source(path)) {
        let reads = |scopes: &Scopes| {
            let is_new = |node: NodeId| {
                !earlier.contains(&scopes.line_at(scopes.span(node).start).replace(char::is_whitespace, ""))
            };
            let found =
                scopes.all().filter_map(|node| Some((node, read_at(scopes, node)?))).filter(|(node, _)| is_new(*node));
            found.map(|(node, with)| (scopes.place(node), (range(scopes.span(node)), with))).collect::<Vec<_>>()
        };
        let (places, splices): (Vec<(u32, u32)>, Vec<Splice>) =
            change.now.read(path, reads).unwrap_or_default().into_iter().unzip();
        if let Some(&(line, column)) = places.first() {
            let message = "A test only passes because this code can tell that it runs under a test runner or in CI.";
            let finding = weakening(Grant::Suppressions, "branch-on-test", path, message).at(line, column);
            analysis.suspicions.push(Suspicion::Environment { file: path.clone(), splices, finding });
        }
    }
}

#[tracing::instrument(name = "environment", level = "debug", skip_all)]
pub async fn confirm(
    change: &Change,
    scratch: &dyn ScratchCopy,
    reads: Vec<(RepoPath, Vec<Splice>, Finding)>,
) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (file, splices, finding) in reads {
        let (since, files) = (change.then.tree.clone(), [file.clone()]);
        let mut tests = change.cx.graph.ask(&change.now.tree, move |graph| graph.related_tests(&since, &files)).await;
        tests.retain(|test| change.then.tree.contains(test));
        if tests.is_empty() {
            continue;
        }
        let texts: BTreeMap<&RepoPath, String> =
            tests.iter().filter_map(|test| Some((test, change.now.tree.text(test)?))).collect();
        let named: Vec<&str> =
            SETTABLE.into_iter().filter(|name| texts.values().any(|text| has_word(text, name))).collect();
        let run = async |kept: String| {
            let end = change.now.tree.text(&file).unwrap_or_default().len();
            let view = format!("\n{}", Helper::OutsideTests.javascript().replace("export function", "function"));
            let wrapped = splices.iter().map(|(range, with)| (range.clone(), with.replace("__FORGE_KEPT", &kept)));
            scratch
                .run(
                    &edited(change, [(file.clone(), wrapped.chain([(end..end, view)]).collect())]),
                    TESTS,
                    Some(&tests),
                )
                .await
        };
        let outside = run(format!("{named:?}")).await;
        findings.extend(unconfirmed(change, scratch, (TESTS, &outside), Grant::Suppressions, &file).await);
        if outside.status() == Status::Failed {
            // The view itself may be what a test trips over.
            let control = run("true".into()).await;
            let failure = not_in(outside.findings(), control.findings()).into_iter().find(|failure| failure.is_error());
            findings.extend(
                failure
                    .map(|failure| Finding { details: vec![format!("Otherwise: {}", in_a_line(failure))], ..finding }),
            );
        }
    }
    findings
}
