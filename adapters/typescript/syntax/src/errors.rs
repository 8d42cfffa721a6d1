//! The syntax errors in a file's content.

use forge_seam::{CheckName, Finding, RepoPath};
use oxc::parser::ParserReturn;

use crate::json::parse_json;
use crate::lines::position;
use crate::parser::parse;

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
