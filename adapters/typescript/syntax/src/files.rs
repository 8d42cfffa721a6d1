//! What kind of file a path is, going by its name.

use forge_seam::{ChangeKind, Job, Reach, RepoPath};

const TEST_WORDS: &[&str] = &["test", "spec", "test-d", "spec-d", "e2e", "e2e-spec", "cy", "tst"];
const TEST_FOLDERS: &[&str] = &["test", "tests", "__tests__", "spec", "specs", "e2e", "test-d", "test-dts", "cypress"];
const SUPPORT_WORDS: &[&str] =
    &["fixture", "fixtures", "mock", "mocks", "snapshots", "testdata", "testutils", "testutil", "setuptests", "golden"];

pub fn is_javascript(path: &RepoPath) -> bool {
    matches!(path.extension(), "js" | "jsx" | "mjs" | "cjs")
}

pub fn is_typescript(path: &RepoPath) -> bool {
    matches!(path.extension(), "ts" | "tsx" | "mts" | "cts")
}

pub fn is_source(path: &RepoPath) -> bool {
    is_typescript(path) || is_javascript(path)
}

/// A single-file component, with its code in blocks.
pub fn is_component(path: &RepoPath) -> bool {
    matches!(path.extension(), "vue" | "svelte" | "astro")
}

pub fn is_tsconfig(path: &RepoPath) -> bool {
    path.extension() == "json" && path.name().starts_with("tsconfig")
}

pub fn has_code(path: &RepoPath) -> bool {
    is_source(path) || is_component(path)
}

pub fn is_declaration(path: &RepoPath) -> bool {
    is_typescript(path) && path.name().rsplit_once('.').is_some_and(|(stem, _)| stem.ends_with(".d"))
}

/// The path without its extension, such as `.ts` or `.d.ts`.
pub fn stem(path: &RepoPath) -> &str {
    let text = path.as_str();
    let bare = text.rsplit_once('.').map_or(text, |(bare, _)| bare);
    if is_declaration(path) { bare.trim_end_matches(".d") } else { bare }
}

/// Named like a file of tests, or lying in a folder of tests.
pub fn is_test(path: &RepoPath) -> bool {
    let mut words = path.name().split('.').rev().skip(1);
    let by_name = words.any(|word| TEST_WORDS.contains(&word) || word.ends_with("_test") || word.ends_with("-test"));
    let by_folder = |part: &str| TEST_FOLDERS.contains(&part) || part.ends_with("-tests") || part.ends_with("_tests__");
    by_name || path.parent().parts().any(by_folder)
}

/// Something that only tests use: a fixture, a mock, a helper or a set-up file.
pub fn is_test_support(path: &RepoPath) -> bool {
    let lower = path.as_str().to_lowercase();
    let words: Vec<&str> = lower.split(['/', '.', '-', '_']).collect();
    let is_pair = |pair: &[&str]| {
        matches!(
            pair,
            ["test" | "testing", "utils" | "util" | "helpers" | "helper" | "setup" | "data" | "cases"]
                | ["vitest" | "jest", "setup"]
                | ["setup", "tests" | "vitest" | "jest"]
        )
    };
    is_test(path)
        || path.name().contains(".cases.")
        || words.iter().any(|word| SUPPORT_WORDS.contains(word))
        || words.windows(2).any(is_pair)
}

/// A tool's settings, written as code.
pub fn is_config(path: &RepoPath) -> bool {
    path.name().starts_with('.')
        || path.name().split('.').skip(1).any(|word| ["config", "conf", "workspace"].contains(&word))
}

/// Not the project's own code: a sample that may be broken on purpose, or a tool's output.
pub fn is_foreign(path: &RepoPath) -> bool {
    let folders =
        ["fixtures", "__fixtures__", "fixture", "vendor", "third_party", "generated", "__generated__", ".yarn"];
    let marked = path.name().split('.').skip(1).any(|word| ["gen", "generated", "min"].contains(&word));
    // Among the sources, a template is a page or a mail.
    let is_scaffold =
        path.parent().parts().find(|part| ["templates", "src", "app", "lib", "components"].contains(part))
            == Some("templates");
    marked
        || is_scaffold
        || path.name().starts_with(".pnp.")
        || path.parent().parts().any(|part| folders.contains(&part))
}

/// What a bundler or a package manager wrote, and someone has committed.
fn is_built(path: &RepoPath) -> bool {
    path.parent().parts().any(|part| ["node_modules", "bower_components", "dist", "vendors"].contains(&part))
        || path.name().split('.').skip(1).any(|word| word == "bundle")
}

/// Whether the project's own people wrote it.
pub fn is_handwritten(path: &RepoPath) -> bool {
    !is_foreign(path) && !is_built(path)
}

/// The files that forge's additions look at: those that are new or changed, or all if there is no base.
pub fn files_to_check(job: &Job) -> Vec<RepoPath> {
    let mut paths: Vec<RepoPath> = match &job.base {
        _ if job.reach == Reach::Named => job.edited.clone(),
        Some(base) => job
            .tree
            .visible_changes_since(base)
            .into_iter()
            .filter(|change| change.kind != ChangeKind::Deleted)
            .map(|change| change.path)
            .collect(),
        None => job.tree.paths().cloned().collect(),
    };
    paths.retain(|path| job.tree.contains(path) && !is_foreign(path));
    paths
}
