//! Markdown, rendered a line at a time as it arrives. The text must already be free of terminal controls.

use anstyle::{AnsiColor, Effects, Style};
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use synoptic::{Highlighter, TokOpt};

const DIM: Style = Style::new().dimmed();
/// The highlighter's time grows faster than a line's length.
const LONGEST_HIGHLIGHTED: usize = 500;

#[derive(Default)]
pub struct Markdown {
    block: Option<CodeBlock>,
}

struct CodeBlock {
    fence: String,
    highlighter: Option<Highlighter>,
    lines: usize,
}

impl Markdown {
    pub fn line(&mut self, line: &str, width: usize) -> String {
        let text = line.trim_start();
        let fence = ['`', '~']
            .map(|mark| &text[..text.len() - text.trim_start_matches(mark).len()])
            .into_iter()
            .find(|run| run.len() >= 3);
        match (&mut self.block, fence) {
            (Some(block), Some(fence)) if fence.starts_with(&block.fence) && text.trim_end() == fence => {
                self.block = None
            }
            (Some(block), _) => return block.line(line),
            (None, Some(fence)) if !text[fence.len()..].contains('`') => {
                let highlighter = synoptic::from_extension(extension(&text[fence.len()..].trim().to_lowercase()), 4);
                self.block = Some(CodeBlock { fence: fence.into(), highlighter, lines: 0 });
            }
            (None, _) => return prose(line, width),
        }
        format!("{DIM}{line}{DIM:#}")
    }
}

fn extension(language: &str) -> &str {
    match language {
        "typescript" | "mts" | "cts" => "ts",
        "javascript" | "mjs" | "cjs" => "js",
        "bash" | "shell" | "zsh" | "console" => "sh",
        "jsonc" => "json",
        "python" => "py",
        "rust" => "rs",
        other => other,
    }
}

impl CodeBlock {
    fn line(&mut self, line: &str) -> String {
        let Some(highlighter) = self.highlighter.as_mut().filter(|_| line.len() <= LONGEST_HIGHLIGHTED) else {
            return line.into();
        };
        highlighter.append(line);
        self.lines += 1;
        let painted = |token| match token {
            TokOpt::None(text) => text,
            TokOpt::Some(text, kind) => {
                let style = match &*kind {
                    "comment" => DIM,
                    "string" | "insertion" => AnsiColor::Green.on_default(),
                    "keyword" | "tag" => AnsiColor::Magenta.on_default(),
                    "digit" | "boolean" => AnsiColor::Yellow.on_default(),
                    "function" | "struct" | "type" => AnsiColor::Blue.on_default(),
                    "deletion" => AnsiColor::Red.on_default(),
                    _ => Style::new(),
                };
                format!("{style}{text}{style:#}")
            }
        };
        highlighter.line(self.lines - 1, line).into_iter().map(painted).collect()
    }
}

fn prose(line: &str, width: usize) -> String {
    let text = line.trim_start();
    let (mut lead, mut body, mut styles) =
        (line[..line.len() - text.len()].replace('\t', "    "), String::new(), vec![Style::new()]);
    let mut links = Vec::new();
    for event in Parser::new_ext(text, Options::ENABLE_STRIKETHROUGH) {
        let style = styles.last().copied().unwrap_or_default();
        let mut write =
            |style: Style, text: &str| body += &format!("{style}{}{style:#}", text.replace(char::is_control, " "));
        match event {
            Event::Start(tag) => {
                match &tag {
                    Tag::List(number) => lead += &number.map_or("• ".into(), |number| format!("{number}. ")),
                    Tag::BlockQuote(_) => lead += "│ ",
                    Tag::Link { dest_url, .. } => links.push(dest_url.to_string()),
                    _ => {}
                }
                styles.push(match tag {
                    Tag::Strong | Tag::Heading { .. } => style | Effects::BOLD,
                    Tag::Emphasis => style | Effects::ITALIC,
                    Tag::Strikethrough => style | Effects::STRIKETHROUGH,
                    _ => style,
                });
            }
            Event::End(tag) => {
                styles.pop();
                links.pop_if(|_| tag == TagEnd::Link).iter().for_each(|url| write(DIM, &format!(" ({url})")));
            }
            Event::Code(text) => write(style.fg_color(Some(AnsiColor::Cyan.into())), &text),
            Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => write(style, &text),
            Event::Rule => write(DIM, &"─".repeat(width.min(40))),
            _ => {}
        }
    }
    // A link's definition yields nothing by itself.
    let body = if body.is_empty() && lead.trim().is_empty() { text } else { &body };
    let hanging = " ".repeat(lead.chars().count().min(width / 2));
    textwrap::fill(body, crate::wrap::options(width).initial_indent(&lead).subsequent_indent(&hanging))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rendered(text: &str) -> String {
        let mut markdown = Markdown::default();
        text.lines().map(|line| markdown.line(line, 20) + "\n").collect()
    }

    #[test]
    fn prose_is_styled_and_wrapped_and_code_is_kept_as_written() {
        let shown = rendered(
            "## A\n- **one** and `two` and three\n2. Map<K>\n```typescript\nconst a = b * c * d; // **x** and more\n```\n[a](b)",
        );
        let plain = "A\n• one and two and\n  three\n2. Map<K>\n```typescript\nconst a = b * c * d; // **x** and more\n```\na (b)\n";
        assert_eq!(anstream::adapter::strip_str(&shown).to_string(), plain);
        assert!(shown.contains("\x1b[1mone") && shown.contains("\x1b[35mconst"), "{shown:?}");
    }

    #[test]
    fn an_entity_cannot_smuggle_a_control_in() {
        assert_eq!(rendered("a&#27;]0;x&#7;"), "a ]0;x\n");
    }
}
