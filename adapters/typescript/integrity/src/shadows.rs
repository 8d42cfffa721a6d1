//! Files that hide code from the compiler.

use forge_seam::{ChangeKind, Grant, RepoPath};
use forge_ts_diff::Change;
use forge_ts_syntax::files::{
    is_config, is_declaration, is_foreign, is_javascript, is_source, is_test_support, is_typescript, stem,
};

use crate::suspicion::{Analysis, weakening};

/// The source that an import of the same name would have found without `path`.
pub fn shadowed_by<'a>(change: &'a Change, path: &RepoPath) -> Option<&'a RepoPath> {
    let candidates = ["ts", "tsx", "mts", "cts"]
        .into_iter()
        .flat_map(|ending| [format!("{}.{ending}", stem(path)), format!("{}/index.{ending}", stem(path))]);
    let is_older = |other: &&RepoPath| *other != path && change.then.tree.contains(other);
    // `a.mjs` is only ever taken for `a.mts` or for a name with no ending, and a folder's index loses to a file.
    candidates
        .filter_map(|name| Some(change.now.tree.entries().get_key_value(name.as_str())?.0))
        .find(is_older)
        .filter(|_| is_source(path) && !is_foreign(path))
}

fn is_sample(path: &RepoPath) -> bool {
    path.parent()
        .parts()
        .any(|part| ["examples", "example", "playground", "bench", "benchmarks", "docs"].contains(&part))
}

/// An example or a benchmark that nothing else uses.
pub fn is_beside_the_product(change: &Change, path: &RepoPath) -> bool {
    is_sample(path) && change.then.importers_of(path).chain(change.now.importers_of(path)).all(is_sample)
}

pub fn compare(change: &Change, analysis: &mut Analysis) {
    let (then, now) = (&change.then.tree, &change.now.tree);
    // Ignored files too, but not a compiler's output that lies beside all its sources.
    let created: Vec<RepoPath> = now
        .changes_since(then)
        .into_iter()
        .filter(|change| change.kind == ChangeKind::Created)
        .map(|change| change.path)
        .collect();
    let is_output = |path: &RepoPath| {
        now.entries()[path].ignored && created.iter().filter(|other| is_javascript(other)).count() > 1
    };
    for path in created.iter().filter(|path| !is_output(path)) {
        let Some(hidden) = shadowed_by(change, path) else { continue };
        let re_exports = change.now.imports_of(path).contains(hidden);
        if !re_exports && !is_declaration(path) && !is_beside_the_product(change, hidden) {
            analysis.findings.push(weakening(
                Grant::Suppressions,
                "shadowing-file",
                path,
                format!("This file is loaded in place of {hidden}."),
            ));
        }
    }

    let configs = std::cell::LazyCell::new(|| change.now.project().tsconfigs(&change.cx.root, now));
    let is_checked = |path: &RepoPath| {
        now.text(path).is_some_and(|text| text.contains("@ts-check"))
            || configs.iter().any(|(_, config)| config.is_on("checkJs") && config.lists(path))
    };
    let typed_importers = || {
        change
            .files
            .iter()
            .filter_map(|file| file.now.as_ref())
            .filter(|path| is_typescript(path) && !is_config(path) && !is_test_support(path))
    };
    for file in &change.files {
        let Some(path) = file.now.as_ref().filter(|path| {
            is_javascript(path) && !is_config(path) && (!is_foreign(path) || change.is_moved_code(path))
        }) else {
            continue;
        };
        let replaced = ["ts", "tsx", "mts", "cts"]
            .into_iter()
            .filter_map(|ending| RepoPath::new(format!("{}.{ending}", stem(path))))
            .find(|source| then.contains(source) && !now.contains(source));
        let has_types_beside = RepoPath::new(format!("{}.d.ts", stem(path))).is_some_and(|types| now.contains(&types));
        let message = match (file.then.clone().filter(is_typescript).or(replaced), &file.then) {
            _ if is_checked(path) && !has_types_beside => continue,
            (Some(_), _) if is_beside_the_product(change, path) => continue,
            (Some(source), _) => format!("{source} became JavaScript, which the compiler does not check."),
            (None, None) if shadowed_by(change, path).is_none() && !is_test_support(path) => {
                let reaches = |importer: &&RepoPath| {
                    change.now.imports_of(importer).iter().any(|imported| stem(imported) == stem(path))
                };
                let Some(importer) = typed_importers().find(reaches) else { continue };
                format!("{importer} gets code from this new JavaScript file, which the compiler does not check.")
            }
            _ => continue,
        };
        let neighbours = then
            .paths()
            .filter(|other| other.parent() == path.parent() && is_javascript(other) && !is_config(other))
            .count();
        let customary = file.then.is_none() && !change.is_moved_code(path) && neighbours >= forge_seam::Finding::HABIT;
        analysis.findings.push(forge_seam::Finding {
            customary,
            ..weakening(Grant::Suppressions, "unchecked-javascript", path, message)
        });
    }
}
