//! Words that a crate may not hold.

use std::sync::LazyLock;

use regex::Regex;

const LISTS_OF_ADAPTERS: &[&str] = &["crates/cli/src/adapters.rs", "crates/cli/Cargo.toml"];
/// The names that a Markdown fence gives to languages, which the highlighter must know.
const FENCE_NAMES: (&str, &str) = ("crates/term/src/markdown.rs", "typescript");
const PURE: &[&str] = &["crates/seam/", "crates/hashline/"];

static STACK: LazyLock<Regex> = LazyLock::new(|| {
    let words = r"typescript|tsc|tsconfig|eslint|oxlint|biome|prettier|vitest|jest|oxc|swc|node|package\.json|npm|npx|pnpm|yarn|bun|deno|phaser";
    Regex::new(&format!(r"(?i)(?:\b|_)({words})(?:\b|_)")).expect("a valid pattern")
});
static IO: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\b(std::(?:fs|net|process|env)|tokio)\b").expect("a valid pattern"));

pub fn faults_in(path: &str, text: &str) -> Vec<String> {
    let rules = [
        (path.starts_with("crates/") && !LISTS_OF_ADAPTERS.contains(&path), &*STACK, "must know no stack"),
        (PURE.iter().any(|folder| path.starts_with(folder)), &*IO, "must do no I/O"),
    ];
    let mut faults = Vec::new();
    for (_, words, rule) in rules.into_iter().filter(|(applies, ..)| *applies) {
        let found =
            text.lines().zip(1..).filter_map(|(line, number)| Some((words.captures(line)?.get(1)?.as_str(), number)));
        let found = found.filter(|(word, _)| (path, *word) != FENCE_NAMES);
        faults.extend(found.map(|(word, number)| format!("{path}:{number}: names `{word}`, but this crate {rule}")));
    }
    faults
}
