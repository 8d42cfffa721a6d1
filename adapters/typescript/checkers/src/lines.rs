//! JavaScript's tools also end a line at U+2028 and U+2029, which editors and git do not.

use std::collections::HashMap;

use forge_seam::{Finding, Tree};

const SEPARATORS: [char; 2] = ['\u{2028}', '\u{2029}'];

pub fn count_lines_as_editors_do(findings: &mut [Finding], tree: &Tree) {
    let mut files = HashMap::new();
    for finding in findings {
        let (Some(path), Some(line)) = (&finding.path, finding.line) else { continue };
        let starts = files.entry(path.clone()).or_insert_with(|| {
            tree.text(path).filter(|text| text.contains(SEPARATORS)).map(|text| starts_in(&text)).unwrap_or_default()
        });
        if let Some((line, offset)) = starts.get((line as usize).wrapping_sub(1)) {
            (finding.line, finding.column) = (Some(*line), finding.column.map(|column| column + offset));
        }
    }
}

/// For each of JavaScript's lines, the editor's line and how far into that it starts.
fn starts_in(text: &str) -> Vec<(u32, u32)> {
    let mut starts = Vec::new();
    for (line, whole) in (1..).zip(text.split('\n')) {
        let mut offset = 0;
        for part in whole.split(SEPARATORS) {
            starts.push((line, offset));
            offset += part.encode_utf16().count() as u32 + 1;
        }
    }
    starts
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_separator_starts_a_line_within_the_editors() {
        assert_eq!(super::starts_in("a\u{2028}😀\u{2029}b\r\nc"), [(1, 0), (1, 2), (1, 5), (2, 0)]);
    }
}
