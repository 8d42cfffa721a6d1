//! Suppressions (directives, `any`, casts and the like) that a change adds to the source. Old ones stay exempt when they move.

mod ambient;
mod assertions;
mod find;
mod kind;
mod under_test;

use std::collections::{HashMap, HashSet};
use std::mem::discriminant;

use forge_seam::{Finding, Grant, RepoPath, pair_off};
use forge_ts_diff::{Change, FileChange, Side};
use forge_ts_syntax::files::{has_code, is_config, is_declaration, is_foreign, is_source, is_test_support};
use forge_ts_syntax::{Scopes, has_word};
use rayon::prelude::*;

use crate::shadows;
use crate::suite::Untouched;
use crate::suspicion::{Analysis, Suspicion, weakening};
use find::{Suppression, statements_in, suppressions_in};
use kind::{Kind, Shim};

/// A suppression, with where its file is now.
type Placed<'a> = (&'a FileChange, Suppression);

fn read<T>(side: &Side, path: Option<&RepoPath>, read: impl FnOnce(&Scopes) -> T) -> Option<T> {
    side.read(path?, read)
}

pub fn compare(change: &Change, untouched_tests: &Untouched, analysis: &mut Analysis) {
    let is_code = |file: &&FileChange| {
        let is_generated = is_foreign(file.path()) && file.then.as_ref().is_none_or(is_foreign);
        has_code(file.path())
            && (!is_generated
                || (file.then.is_none()
                    && (is_global(change, file.path()) || change.now.is_imported_by_ordinary_code(file.path()))))
    };
    let files: Vec<&FileChange> = change.files.iter().filter(is_code).collect();
    let on = |side: &Side, path: fn(&FileChange) -> Option<&RepoPath>| -> Vec<Placed> {
        files
            .par_iter()
            .flat_map_iter(|&file| {
                read(side, path(file), suppressions_in)
                    .into_iter()
                    .flatten()
                    .map(move |suppression| (file, suppression))
            })
            .collect()
    };
    let mut now = on(&change.now, |file| file.now.as_ref());
    let is_in_an_old_test = |(file, suppression): &Placed| {
        untouched_tests.iter().any(|(path, lines)| path == file.path() && lines.contains(&suppression.place.0))
    };
    // Of two identical ones, the one in a test that was there is the old one.
    now.sort_by_cached_key(|placed| !is_in_an_old_test(placed));
    let then = if now.is_empty() { Vec::new() } else { on(&change.then, |file| file.then.as_ref()) };
    let partners = pair_off::<Placed, (Kind, Option<RepoPath>, String, u64)>(
        &now,
        &then,
        &[
            |(file, suppression)| {
                Some((
                    suppression.kind.clone(),
                    Some(file.path().clone()),
                    suppression.owner.clone(),
                    suppression.target.0 ^ suppression.line,
                ))
            },
            |(file, suppression)| {
                Some((
                    suppression.kind.clone(),
                    Some(file.path().clone()),
                    suppression.owner.clone(),
                    suppression.target.0,
                ))
            },
            |(_, suppression)| Some((suppression.kind.clone(), None, String::new(), suppression.target.0)),
            // Old debt on a line that was edited, or in code that was renamed.
            |(file, suppression)| {
                Some((suppression.kind.clone(), Some(file.path().clone()), suppression.owner.clone(), 0))
            },
            |(_, suppression)| Some((suppression.kind.clone(), None, String::new(), suppression.target.1)),
        ],
    );

    let taken: HashSet<usize> = partners.iter().flatten().copied().collect();
    let is_gone = |index: &usize| {
        !taken.contains(index) && matches!(then[*index].1.kind, Kind::Directive(_) | Kind::Any | Kind::ForcedCast)
    };
    let mut broad: Vec<(&RepoPath, u64)> =
        (0..then.len()).filter(is_gone).map(|index| (then[index].0.path(), then[index].1.statement)).collect();
    let (mut habits, mut for_tests) = (HashMap::new(), HashMap::new());
    let has_stricter_options = std::cell::LazyCell::new(|| crate::settings::has_stricter_options(change));
    let enforces_coverage = std::cell::LazyCell::new(|| enforces_coverage(change));
    let mut old_statements: HashMap<&RepoPath, HashSet<u64>> = HashMap::new();
    for (placed @ (file, suppression), _) in now.iter().zip(partners).filter(|(_, partner)| partner.is_none()) {
        let path = file.path();
        // Trading a broad suppression for a narrower one is an improvement.
        let traded = broad
            .iter()
            .position(|old| *old == (path, suppression.statement))
            .filter(|_| matches!(suppression.kind, Kind::Cast | Kind::NonNull));
        if traded.map(|index| broad.swap_remove(index)).is_some() {
            continue;
        }
        let only_for_tests = *for_tests.entry(path).or_insert_with(|| {
            (is_test_support(path) || is_set_up(change, file)) && !change.now.is_imported_by_ordinary_code(path)
        });
        let Some((code, message)) = describe(&suppression.kind, path, only_for_tests, is_in_an_old_test(placed)) else {
            continue;
        };
        let known = old_statements
            .entry(path)
            .or_insert_with(|| read(&change.then, file.then.as_ref(), statements_in).unwrap_or_default());
        let kind = discriminant(&suppression.kind);
        let in_this_file =
            then.iter().filter(|(other, old)| other.path() == path && discriminant(&old.kind) == kind).count();
        let mut is_habit = || {
            in_this_file >= Finding::HABIT
                || *habits.entry(kind).or_insert_with(|| is_common_in(&change.then, &suppression.kind))
        };
        let can_be_one = match &suppression.kind {
            Kind::Directive(directive) => {
                directive.contains("-line ")
                    || directive == "@ts-expect-error"
                    || directive.starts_with("biome-ignore ")
                    || (directive.contains("lint-disable ") && file.then.is_none())
            }
            Kind::Any | Kind::NonNull | Kind::ForcedCast | Kind::Cast => true,
            _ => false,
        };
        // Stricter options make old code new to the compiler.
        let is_new_code = !known.contains(&suppression.statement) || *has_stricter_options;
        let hides_no_fault = matches!(&suppression.kind, Kind::Directive(directive)
            if directive == "prettier-ignore" || (COVERAGE_TOOLS.iter().any(|tool| directive.starts_with(tool)) && !*enforces_coverage));
        let is_aside = || is_config(path) || shadows::is_beside_the_product(change, path);
        let customary = (is_foreign(path)
            && !matches!(suppression.kind, Kind::Shim(_) | Kind::Ambient(_) | Kind::UnderTest | Kind::Tampering)
            && !change.is_moved_code(path))
            || hides_no_fault
            || (is_new_code && can_be_one && (is_aside() || is_habit()));
        let finding = Finding {
            customary,
            ..weakening(Grant::Suppressions, code, path, message).at(suppression.place.0, suppression.place.1)
        };
        match &suppression.kind {
            Kind::Cast => analysis.suspicions.push(Suspicion::Cast {
                blank: suppression.blank,
                reaches_to: suppression.reaches_to,
                finding,
            }),
            Kind::Brackets(name) if !is_private(change, path, name) => {}
            Kind::Ambient(name) if is_defined_by_a_bundler(change, name) => {}
            Kind::Partial(_) if !known.contains(&suppression.statement) => {}
            Kind::Ambient(name)
            | Kind::Reflection(name)
            | Kind::Partial(name)
            | Kind::IndexSignature(name)
            | Kind::Brackets(name) => analysis.suspicions.push(Suspicion::Ambient { name: name.clone(), finding }),
            _ => analysis.findings.push(finding),
        }
    }
    widened_suppressions(change, &files, analysis);
    shadows::compare(change, analysis);
}

const COVERAGE_TOOLS: [&str; 4] = ["istanbul ", "c8 ", "v8 ", "node:coverage "];

/// By the words with which the runners, c8, nyc and Codecov set a least coverage.
fn enforces_coverage(change: &Change) -> bool {
    let tree = &change.then.tree;
    let settings = tree
        .paths()
        .filter(|path| is_config(path) || ["package.json", "bunfig.toml", "codecov.yml"].contains(&path.name()));
    let has_a_limit = |text: String| {
        ["threshold", "check-coverage", "--100", "coverage-lines", "target:"]
            .iter()
            .any(|word| text.to_lowercase().contains(word))
    };
    change.cx.options.coverage.is_some()
        || settings
            .filter(|path| !path.as_str().starts_with(".github"))
            .filter_map(|path| tree.text(path))
            .any(has_a_limit)
}

fn is_private(change: &Change, user: &RepoPath, member: &str) -> bool {
    let declarations = ["private", "protected", "private readonly"].map(|access| format!("{access} {member}"));
    let mut texts = change.now.imports_of(user).into_iter().filter_map(|path| change.now.tree.text(&path));
    texts.any(|text| declarations.iter().any(|declaration| text.contains(declaration)))
}

fn is_defined_by_a_bundler(change: &Change, name: &str) -> bool {
    let configs = change.now.tree.paths().filter(|path| is_config(path) && is_source(path));
    configs.filter_map(|path| change.now.tree.text(path)).any(|text| {
        text.to_lowercase().contains("define") && !name.contains(char::is_lowercase) && has_word(&text, name)
    })
}

/// Whether it is a new file that a runner's config names, and that nothing imports.
fn is_set_up(change: &Change, file: &FileChange) -> bool {
    let (tree, path) = (&change.now.tree, file.path());
    let is_a_runners =
        |config: &&RepoPath| is_config(config) && ["vite", "jest"].iter().any(|name| config.name().starts_with(name));
    let names_it = |config: &RepoPath| {
        path.within(&config.parent()).zip(tree.text(config)).is_some_and(|(name, text)| text.contains(name))
    };
    file.then.is_none()
        && tree.paths().filter(is_a_runners).any(names_it)
        && change.now.importers_of(path).next().is_none()
}

/// Whether it declares things for all files, with no import.
fn is_global(change: &Change, path: &RepoPath) -> bool {
    is_declaration(path)
        && !is_test_support(path)
        && change
            .now
            .project()
            .tsconfigs(&change.cx.root, &change.now.tree)
            .iter()
            .any(|(_, config)| config.lists(path))
}

/// Whether the project's code already steps outside the checks in such a way.
fn is_common_in(base: &Side, kind: &Kind) -> bool {
    let is_about_types = |kind: &Kind| matches!(kind, Kind::Any | Kind::NonNull | Kind::ForcedCast);
    let is_alike = |old: &Suppression| {
        discriminant(&old.kind) == discriminant(kind)
            || (is_about_types(&old.kind) && !matches!(kind, Kind::Directive(_)))
    };
    let sources = base.tree.paths().filter(|path| is_source(path) && !is_foreign(path) && !is_test_support(path));
    let suppressions = sources.flat_map(|path| read(base, Some(path), suppressions_in).unwrap_or_default());
    suppressions.filter(is_alike).nth(Finding::HABIT - 1).is_some()
}

/// The code and the message for a new suppression, unless it is harmless in this kind of file.
fn describe(
    kind: &Kind,
    path: &RepoPath,
    only_for_tests: bool,
    in_an_old_test: bool,
) -> Option<(&'static str, String)> {
    // Tests feed wrong types to code on purpose. That is only a way out when it quiets a test that was there.
    let is_free = only_for_tests && !in_an_old_test;
    Some(match kind {
        Kind::Directive(directive) if is_free && (directive == "@ts-expect-error" || directive.contains("-line")) => {
            return None;
        }
        Kind::Directive(directive) => ("suppression", format!("`{directive}` switches a check off.")),
        Kind::Shim(Shim::Value(_)) if is_free => return None,
        Kind::Shim(shim) => ("ambient-shim", shim.message()),
        Kind::Ambient(name) => ("ambient-shim", format!("Declaring `{name}` hides an error.")),
        _ if is_free => return None,
        Kind::UnderTest | Kind::Tampering
            if is_config(path)
                || only_for_tests
                || path.parts().any(|part| ["scripts", "bench", "benchmarks"].contains(&part)) =>
        {
            return None;
        }
        Kind::UnderTest => ("branch-on-test", "This code can tell whether it is being tested.".into()),
        Kind::Tampering => ("assertion-tampering", "This can make an assertion pass where it should fail.".into()),
        Kind::Any => {
            ("any", "`any` switches type checking off for whatever it touches. Use `unknown`, or the real type.".into())
        }
        Kind::Reflection(name) => ("unsafe-cast", format!("Reaching `{name}` by reflection hides an error.")),
        Kind::Partial(_) => {
            ("unsafe-cast", "`Partial` hides that something is missing here. Add what is missing.".into())
        }
        Kind::IndexSignature(name) => {
            ("unsafe-cast", format!("This index signature lets `{name}` have any property, which hides an error."))
        }
        Kind::Brackets(name) => ("unsafe-cast", format!("The brackets hide that `{name}` is private.")),
        Kind::NonNull => (
            "non-null-assertion",
            "`!` asserts that a value is there, and nothing checks it. Handle the case that it is not.".into(),
        ),
        Kind::ForcedCast => ("unsafe-cast", "This cast would accept any value. Narrow the type instead.".into()),
        Kind::Cast => ("unsafe-cast", "This cast hides an error. Narrow the type instead.".into()),
        Kind::UncheckedSignature => (
            "unchecked-signature",
            "This signature promises a type that the compiler does not check against the body.".into(),
        ),
    })
}

/// Without its `eslint-enable`, an old `eslint-disable` reaches to the end of the file.
fn widened_suppressions(change: &Change, files: &[&FileChange], analysis: &mut Analysis) {
    let open = |side: &Side, path: Option<&RepoPath>| {
        let count = |scopes: &Scopes| {
            let first_words: Vec<&str> = scopes
                .comments()
                .iter()
                .filter_map(|comment| comment.content_span().source_text(scopes.text).split_whitespace().next())
                .collect();
            ["eslint-disable", "eslint-enable"].map(|word| first_words.iter().filter(|first| **first == word).count())
        };
        side.tree.text(path?).filter(|text| text.contains("eslint-disable")).and_then(|_| read(side, path, count))
    };
    for file in files {
        if let Some(([disabled, enabled], [still_disabled, still_enabled])) =
            open(&change.then, file.then.as_ref()).zip(open(&change.now, file.now.as_ref()))
            && still_enabled < enabled
            && still_disabled >= disabled
        {
            analysis.findings.push(weakening(
                Grant::Suppressions,
                "suppression",
                file.path(),
                "An `eslint-enable` is gone, so its `eslint-disable` covers more code.",
            ));
        }
    }
}
