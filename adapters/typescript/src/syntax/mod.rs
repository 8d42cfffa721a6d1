//! Parsing with oxc, and positions in source text.

mod components;
mod imports;
mod lines;
mod scopes;

use std::sync::LazyLock;

use forge_seam::{CheckName, Finding, RepoPath};
use oxc::allocator::Allocator;
use oxc::parser::{ParseOptions, Parser, ParserReturn};
use oxc::span::SourceType;
use regex::Regex;

pub use imports::{Ending, Splice, is_named, range, spliced};
pub use lines::Lines;
pub use scopes::{Link, Scopes};

use crate::project::parse_json;

/// Larger files are generated, and are left to the project's own tools.
pub const LARGEST_SOURCE: usize = 8 << 20;
const DEEPEST_NESTING: usize = 5000;
const LARGEST_KEPT_ARENA: usize = 4 << 20;

thread_local! {
    /// Fresh memory for each file would cost more than parsing it.
    static ARENA: std::cell::Cell<Option<Allocator>> = const { std::cell::Cell::new(None) };
}

/// Parses `text` and hands the result to `read`. `None` for a file that is not JavaScript or TypeScript, or
/// that is past the limits.
pub fn parse<T>(path: &RepoPath, text: &str, read: impl FnOnce(&ParserReturn<'_>) -> T) -> Option<T> {
    let scripts = crate::files::is_component(path).then(|| components::scripts_only(text));
    let text = scripts.as_deref().unwrap_or(text);
    let kind = if scripts.is_some() { Some(SourceType::ts()) } else { SourceType::from_path(path.as_str()).ok() }
        .filter(|_| text.len() <= LARGEST_SOURCE && !nests_too_deeply(text))?;
    let kind = if kind.is_javascript() { kind.with_jsx(true) } else { kind };
    let options = ParseOptions {
        allow_return_outside_function: kind.is_javascript(),
        preserve_parens: false,
        build_module_record: true,
        ..ParseOptions::default()
    };
    // Parsing and walking recurse, at worst once for every character. Stack that is not used costs nothing.
    let stack = (text.len() * 4096).clamp(256 << 10, 1 << 30);
    let mut arena = ARENA.take().unwrap_or_default();
    let result =
        stacker::maybe_grow(stack, stack, || read(&Parser::new(&arena, text, kind).with_options(options).parse()));
    arena.reset();
    ARENA.set(Some(arena).filter(|arena| arena.capacity() <= LARGEST_KEPT_ARENA));
    Some(result)
}

fn nests_too_deeply(text: &str) -> bool {
    let mut depths = text.bytes().scan(0_usize, |depth, byte| {
        *depth = (*depth + usize::from(b"([{".contains(&byte))).saturating_sub(usize::from(b")]}".contains(&byte)));
        Some(*depth)
    });
    // Counting is many times quicker, and settles it for nearly every file.
    let openers = text.bytes().filter(|byte| matches!(byte, b'(' | b'[' | b'{')).count();
    openers > DEEPEST_NESTING && depths.any(|depth| depth > DEEPEST_NESTING)
}

/// The line and the UTF-16 column of a byte offset, both counted from 1.
pub fn position(text: &str, offset: usize) -> (u32, u32) {
    Lines::of(text).position(text.floor_char_boundary(offset) as u32)
}

pub fn errors(path: &RepoPath, content: &[u8]) -> Vec<Finding> {
    let text = String::from_utf8_lossy(content);
    let text = text.trim_start_matches('\u{feff}');
    let finding = |message: String, offset: usize| {
        let (line, column) = position(text, offset);
        Finding {
            root_cause: true,
            hides_others: true,
            ..Finding::error(CheckName::Types, "syntax", message).in_file(path.clone()).at(line, column)
        }
    };
    if path.extension() == "json" {
        // Comments are at home in many JSON files, but npm accepts none.
        let strict = (path.name() == "package.json")
            .then(|| serde_json::from_str::<serde::de::IgnoredAny>(text).err())
            .flatten();
        let strict = strict.map(|error| finding(error.to_string(), 0).at(error.line() as u32, error.column() as u32));
        return parse_json(text)
            .err()
            .map(|error| finding(error.kind().to_string(), error.range().start))
            .or(strict)
            .into_iter()
            .collect();
    }

    let offset = |error: &oxc::diagnostics::OxcDiagnostic| {
        let labels = error.labels.iter();
        labels
            .clone()
            .find(|label| label.primary())
            .or(labels.clone().next())
            .map_or(0, |label| label.offset() as usize)
    };
    let found = |parsed: &ParserReturn| {
        parsed.diagnostics.errors().take(3).map(|error| finding(error.message.to_string(), offset(error))).collect()
    };
    // A component's blocks may be in any language, and only its own compiler knows which.
    if crate::files::is_component(path) { Vec::new() } else { parse(path, text, found).unwrap_or_default() }
}

/// Everything in `text` that could be an identifier.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    static WORD: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[\p{L}_$][\w$]*").expect("a valid pattern"));
    WORD.find_iter(text).map(|word| word.as_str())
}
