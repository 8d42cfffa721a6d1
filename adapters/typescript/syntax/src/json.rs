//! JSON with comments.

use serde_json::Value;

/// JSON as tools read their settings: with comments, trailing commas and perhaps a byte order mark.
pub fn parse_json(text: &str) -> Result<Value, jsonc_parser::errors::ParseError> {
    let options = jsonc_parser::ParseOptions { allow_missing_commas: false, ..Default::default() };
    jsonc_parser::parse_to_serde_value(text.trim_start_matches('\u{feff}'), &options)
}
