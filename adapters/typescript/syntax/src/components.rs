//! The code inside Vue, Svelte and Astro files.

use std::sync::LazyLock;

use regex::Regex;

/// `text` with everything but its scripts and its front matter blanked, so that positions stay as they are.
pub fn scripts_only(text: &str) -> String {
    static BLOCK: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?s)\A\s*---(.*?)\n---|<script\b(?:"[^"]*"|'[^']*'|[^>"'])*>(.*?)</script>"#)
            .expect("a valid pattern")
    });
    let mut kept = String::with_capacity(text.len());
    for code in BLOCK.captures_iter(text).filter_map(|found| found.get(1).or(found.get(2))) {
        let blank: String =
            text[kept.len()..code.start()].bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }).collect();
        kept.extend([&blank, code.as_str()]);
    }
    kept
}
