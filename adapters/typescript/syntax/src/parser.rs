//! Parsing with oxc, within limits of size and depth.

use forge_seam::RepoPath;
use oxc::allocator::Allocator;
use oxc::parser::{ParseOptions, Parser, ParserReturn};
use oxc::span::SourceType;
use oxc::syntax::module_record::ExportExportName;

use crate::components;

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
    parse_with(ParseOptions::default(), path, text, read)
}

/// Whether the file exports `name` itself. True if that cannot be told.
pub fn may_export(path: &RepoPath, text: &str, name: &str) -> bool {
    let has = |parsed: &ParserReturn| {
        let Some(record) = &parsed.module_record else { return true };
        let mut entries = record.local_export_entries.iter().chain(&record.indirect_export_entries);
        name == "*"
            || !record.has_module_syntax
            || entries.any(|entry| match &entry.export_name {
                ExportExportName::Name(exported) => exported.name == name,
                _ => name == "default",
            })
    };
    parse_with(ParseOptions { build_module_record: true, ..ParseOptions::default() }, path, text, has).unwrap_or(true)
}

fn parse_with<T>(
    options: ParseOptions,
    path: &RepoPath,
    text: &str,
    read: impl FnOnce(&ParserReturn<'_>) -> T,
) -> Option<T> {
    let scripts = crate::files::is_component(path).then(|| components::scripts_only(text));
    let text = scripts.as_deref().unwrap_or(text);
    let kind = if scripts.is_some() { Some(SourceType::ts()) } else { SourceType::from_path(path.as_str()).ok() }
        .filter(|_| !is_past_the_limits(text))?;
    let kind = if kind.is_javascript() { kind.with_jsx(true) } else { kind };
    let options =
        ParseOptions { allow_return_outside_function: kind.is_javascript(), preserve_parens: false, ..options };
    // Parsing and walking recurse, at worst once for every character. Stack that is not used costs nothing.
    let stack = (text.len() * 4096).clamp(256 << 10, 1 << 30);
    let mut arena = ARENA.take().unwrap_or_default();
    let result =
        stacker::maybe_grow(stack, stack, || read(&Parser::new(&arena, text, kind).with_options(options).parse()));
    arena.reset();
    ARENA.set(Some(arena).filter(|arena| arena.capacity() <= LARGEST_KEPT_ARENA));
    Some(result)
}

pub fn is_past_the_limits(text: &str) -> bool {
    text.len() > LARGEST_SOURCE || nests_too_deeply(text)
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
