//! Wrapping text to the width of the screen.

/// Breaks each line between words, under its own indent. Leading marks, such as `>` or `[ ] 1.`, count as indent.
pub fn wrap(text: &str, width: usize) -> String {
    let line = |line: &str| {
        let plain = console::strip_ansi_codes(line);
        let is_mark = |word: &&str| {
            word.trim() == "[x]" || !word.contains(char::is_alphabetic) && !word.trim().ends_with(char::is_numeric)
        };
        let marks: String = plain.split_inclusive(' ').take_while(is_mark).collect();
        let indent = " ".repeat(marks.chars().count().min(width / 4));
        textwrap::fill(line, options(width).subsequent_indent(&indent))
    };
    text.split('\n').map(line).collect::<Vec<_>>().join("\n")
}

/// A path or a command stays in one piece, so that it can be copied.
pub fn options<'a>(width: usize) -> textwrap::Options<'a> {
    let options = textwrap::Options::new(width).break_words(false).wrap_algorithm(textwrap::WrapAlgorithm::FirstFit);
    options.word_separator(textwrap::WordSeparator::AsciiSpace).word_splitter(textwrap::WordSplitter::NoHyphenation)
}
