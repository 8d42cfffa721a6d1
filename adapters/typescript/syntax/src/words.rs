//! Identifiers in text that is not parsed.

use std::sync::LazyLock;

use regex::Regex;

/// Everything in `text` that could be an identifier.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    static WORD: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[\p{L}_$][\w$]*").expect("a valid pattern"));
    WORD.find_iter(text).map(|word| word.as_str())
}

pub fn has_word(text: &str, word: &str) -> bool {
    let is_part = |c: char| c.is_alphanumeric() || c == '_' || c == '$';
    text.match_indices(word)
        .any(|(at, _)| !text[..at].ends_with(is_part) && !text[at + word.len()..].starts_with(is_part))
}
