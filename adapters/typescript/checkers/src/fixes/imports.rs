//! Adding an import that can only be one thing, and removing those that a checker calls unused.

use std::collections::BTreeSet;

use forge_host::in_place;
use forge_seam::{Finding, Job, RepoPath};
use forge_ts_graph::{Origin, Provider};
use forge_ts_syntax::files::is_source;
use forge_ts_syntax::{Scopes, Splice, is_named, spliced};
use forge_ts_tools::Context;
use oxc::ast::ast::ImportDeclarationSpecifier;
use oxc::span::GetSpan;

const CANNOT_FIND: [&str; 3] = ["TS2304", "TS2552", "TS2503"];
const UNUSED: [&str; 6] = ["TS6133", "TS6192", "TS6196", "no-unused-vars", "no-unused-imports", "noUnusedImports"];

pub async fn fix(
    cx: &Context,
    job: &Job,
    path: &RepoPath,
    text: &str,
    errors: &[&Finding],
) -> Option<(String, Vec<String>)> {
    let unused: BTreeSet<u32> = errors
        .iter()
        .filter(|error| UNUSED.iter().any(|code| error.code.ends_with(code)))
        .filter_map(|error| error.line)
        .collect();
    let missing: BTreeSet<String> = errors
        .iter()
        .filter(|error| CANNOT_FIND.contains(&error.code.as_str()))
        .filter_map(|error| Some(error.message.split('\'').nth(1)?.to_owned()))
        .collect();
    if !is_source(path) || (unused.is_empty() && missing.is_empty()) {
        return None;
    }
    let (mut text, mut done) = (text.to_owned(), Vec::new());
    // While a name is missing, an unused import may be that name misspelt.
    if missing.is_empty() {
        let (splices, names) = in_place(|| Scopes::read(path, &text, |scopes| without_unused(scopes, &unused)))?;
        text = spliced(&text, splices);
        done.extend((!names.is_empty()).then(|| format!("removed the unused import of {}", names.join(", "))));
    }
    let user = path.clone();
    let providers = cx.graph.ask(&job.tree, move |graph| {
        missing.into_iter().filter_map(|name| Some((graph.only_provider(&user, &name)?, name))).collect::<Vec<_>>()
    });
    for (provider, name) in providers.await {
        let (range, with) = in_place(|| Scopes::read(path, &text, |scopes| with_import(scopes, &provider, &name)))?;
        text.replace_range(range, &with);
        done.push(format!("imported {name} from {}", specifier(path, &provider)));
    }
    (!done.is_empty()).then_some((text, done))
}

fn without_unused(scopes: &Scopes, lines: &BTreeSet<u32>) -> (Vec<Splice>, Vec<String>) {
    let (mut splices, mut names): (Vec<Splice>, Vec<String>) = Default::default();
    let is_unused = |taken: &ImportDeclarationSpecifier| {
        scopes.references(taken.local().symbol_id()).next().is_none() && taken.local().name != "React"
    };
    for import in scopes.imports().filter(|import| {
        lines.range(scopes.position(import.span.start).0..=scopes.position(import.span.end).0).next().is_some()
    }) {
        splices.extend(scopes.without_imported(import, is_unused));
        names.extend(
            import
                .specifiers
                .iter()
                .flatten()
                .filter(|taken| is_unused(taken))
                .map(|taken| taken.local().name.to_string()),
        );
    }
    (splices, names)
}

fn specifier(from: &RepoPath, provider: &Provider) -> String {
    match &provider.origin {
        Origin::Package(name) => name.clone(),
        Origin::File(file) => provider.ending.relative(from, file),
    }
}

fn with_import(scopes: &Scopes, provider: &Provider, name: &str) -> Splice {
    let module = specifier(scopes.path, provider);
    let references = scopes
        .all()
        .filter(|node| scopes.name(*node) == Some(name))
        .filter_map(|node| scopes.kind(node).as_identifier_reference()?.reference_id.get());
    let is_type = { references }.all(|reference| !scopes.semantic.scoping().get_reference(reference).is_value());
    let joinable = scopes
        .imports()
        .filter(|import| import.source.value == module.as_str() && (is_type || !import.import_kind.is_type()));
    if let Some((import, last)) = joinable
        .filter_map(|import| Some((import, import.specifiers.as_ref()?.last().filter(|last| is_named(last))?)))
        .next()
    {
        let end = last.span().end as usize;
        return (end..end, format!(", {}{name}", if is_type && !import.import_kind.is_type() { "type " } else { "" }));
    }
    let head = format!("import {}{{ {name} }}", if is_type { "type " } else { "" });
    scopes.among_imports(&[scopes.module_line(&head, &module)])
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use forge_ts_syntax::Ending;
    use forge_ts_syntax::fixtures::path;

    #[test]
    fn an_import_is_written_as_its_neighbours_are() {
        let cases = [
            (
                "'use client'\r\nrate()\r\n",
                "lib/rate/index.ts",
                Ending::Bare,
                "'use client'\r\nimport { rate } from '../lib/rate'\r\nrate()\r\n",
            ),
            (
                "import { a } from \"./b.js\";\nlet c: rate;\n",
                "src/b.ts",
                Ending::Output,
                "import { a, type rate } from \"./b.js\";\nlet c: rate;\n",
            ),
            (
                "import type { A } from \"./b.ts\"; // A\nrate();\n",
                "src/b.ts",
                Ending::Own,
                "import type { A } from \"./b.ts\"; // A\nimport { rate } from \"./b.ts\";\nrate();\n",
            ),
        ];
        for (before, file, ending, after) in cases {
            let provider = Provider { origin: Origin::File(path(file)), ending };
            let (range, with) =
                Scopes::read(&path("src/a.ts"), before, |scopes| with_import(scopes, &provider, "rate")).unwrap();
            assert_eq!(format!("{}{with}{}", &before[..range.start], &before[range.end..]), after);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn exactly_the_used_names_stay(used in prop::collection::vec(any::<bool>(), 1..6), gap in "( |\n  )", comma in ",?") {
            let names = |all: bool| used.iter().enumerate().filter(|(_, used)| all || **used).map(|(at, _)| format!("n{at}")).collect::<Vec<_>>();
            let file = |taken: Vec<String>| {
                let import = (!taken.is_empty()).then(|| format!("import {{{gap}{}{comma} }} from 'a';\n", taken.join(&format!(",{gap}"))));
                format!("{}f({});\n", import.unwrap_or_default(), names(false).join(", "))
            };
            let mut text = file(names(true));
            let (splices, _) = Scopes::read(&path("a.ts"), &text, |scopes| without_unused(scopes, &[1].into())).unwrap();
            text = spliced(&text, splices);
            prop_assert_eq!(text, file(names(false)));
        }
    }
}
