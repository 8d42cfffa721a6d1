//! Colours, and small formats. Text from a model, a tool or a file is stripped of controls here.

use anstyle::{AnsiColor, Style};

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const RED: Style = AnsiColor::Red.on_default();
pub const GREEN: Style = AnsiColor::Green.on_default();
pub const YELLOW: Style = AnsiColor::Yellow.on_default();
pub const CYAN: Style = AnsiColor::Cyan.on_default();

pub fn paint(style: Style, text: &str) -> String {
    format!("{style}{}{style:#}", inert(text))
}

/// `text` without anything that a terminal or a CI runner would act on.
pub fn inert(text: &str) -> String {
    let line = |line: &str| match line.trim_start().starts_with("::") {
        true => line.replacen("::", ": :", 1),
        false => line.to_owned(),
    };
    forge_host::plain(text).replace("##[", "## [").split('\n').map(line).collect::<Vec<_>>().join("\n")
}

/// For text that the user is asked to approve, of which nothing may be left out or disguised.
pub fn visible(text: &str) -> String {
    let shown =
        |c: char| if c == '\n' || c.is_ascii_punctuation() { c.to_string() } else { c.escape_debug().to_string() };
    text.chars().map(shown).collect()
}

pub fn indent(text: &str) -> String {
    text.lines().map(|line| format!("  {line}")).collect::<Vec<_>>().join("\n")
}

/// The first line of `text`, short enough for one row.
pub fn brief(text: &str) -> String {
    const LONGEST: usize = 100;
    let first = text.trim().lines().next().unwrap_or_default();
    let cut = &first[..first.floor_char_boundary(LONGEST)];
    if cut.len() < text.trim().len() { format!("{cut} …") } else { cut.to_owned() }
}
