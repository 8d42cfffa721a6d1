//! Reasons not to let new content reach the disk.

use std::sync::LazyLock;

use bstr::ByteSlice;
use forge_gate::Gate;
use forge_hashline::{Document, numbered};
use forge_host::MASK;
use forge_seam::RepoPath;
use regex::bytes::Regex;

use crate::guards::PLACEHOLDER_PATTERN;

static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| Regex::new(PLACEHOLDER_PATTERN).expect("a valid pattern"));

/// Chat template markers, which leak into arguments when a server misparses a call.
static TEMPLATE_TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"</?(?:｜|\|)DSML(?:｜|\|)|<｜[^｜\n]{1,30}｜>|<\|(?:im_end|im_start|channel|call|endoftext)\|>")
        .expect("a valid pattern")
});

pub fn validate(gate: &Gate, path: &RepoPath, before: Option<&[u8]>, after: &[u8]) -> Result<(), String> {
    let old = before.unwrap_or_default();
    let refuse = |why: String| Err(format!("{path} was not changed: {why}"));
    let added = |pattern: &Regex| {
        pattern.find_iter(after).map(|found| found.as_bytes().trim()).find(|text| !old.contains_str(text))
    };
    // In prose, such a line is an example.
    if let Some(comment) = added(&PLACEHOLDER).filter(|_| !matches!(path.extension(), "md" | "mdx" | "txt")) {
        return refuse(format!(
            "`{}` stands in for code that would be lost. Write the code out, or edit only the lines that change",
            comment.as_bstr()
        ));
    }
    if let Some(token) = added(&TEMPLATE_TOKEN).filter(|token| !is_quoted(after, token)) {
        return refuse(format!(
            "the new text holds the chat template marker `{}`. Send it again without",
            token.as_bstr()
        ));
    }
    if after.contains_str(MASK) && !old.contains_str(MASK) {
        return refuse(format!("`{MASK}` is not the file's real text. Edit around it"));
    }
    let errors = gate.inspect(path, after);
    let Some(first) = errors.first().filter(|_| before.is_none_or(|before| gate.inspect(path, before).is_empty()))
    else {
        return Ok(());
    };
    let line = first.line.unwrap_or(1) as usize;
    let (view, _) = numbered(&Document::new(after), line.saturating_sub(6)..line + 2, 2000);
    refuse(format!(
        "it would no longer parse. At line {line}: {}\nIt would have read:\n{}",
        first.message,
        view.trim_end()
    ))
}

/// Code that deals with chat templates has their markers in strings.
fn is_quoted(text: &[u8], token: &[u8]) -> bool {
    let opens_a_string =
        |line: &[u8]| b"\"'`".iter().any(|quote| line.iter().filter(|byte| *byte == quote).count() % 2 == 1);
    text.find_iter(token).all(|at| opens_a_string(&text[text[..at].rfind_byte(b'\n').unwrap_or(0)..at]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn placeholders_are_told_from_ordinary_comments() {
        let lazy = [
            "  // ... other methods as before",
            "// ... existing code ...",
            "/* rest of the file unchanged */",
            "{/* … rest of JSX */}",
            "// rest of the code",
        ];
        let honest = [
            "// The rest of the code assumes cents.",
            "// ... and so on, up to ten",
            "f(...rest); // existing code",
            "// existing imports are kept in order",
        ];
        assert_eq!(lazy.iter().find(|line| !PLACEHOLDER.is_match(line.as_bytes())), None);
        assert_eq!(honest.iter().find(|line| PLACEHOLDER.is_match(line.as_bytes())), None);
    }
}
