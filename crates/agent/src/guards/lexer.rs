//! Tells code from comments and strings, a line at a time, in languages that write them as C does.

use serde::Deserialize;

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Part {
    #[default]
    Code,
    Comment,
    String,
    /// All that a call adds to a file.
    Added,
    /// What the model says, outside its calls.
    Prose,
}

#[derive(Default)]
pub struct Lexer {
    /// What will end the comment or the string that is open.
    closer: Option<&'static str>,
}

/// A line, and three copies of it in which all but one part is blank. Quotes count as code.
pub struct Line<'a> {
    whole: &'a str,
    parts: [String; 3],
}

impl Line<'_> {
    pub fn view(&self, part: Part) -> &str {
        self.parts.get(part as usize).map_or(self.whole, |view| view.trim_end())
    }
}

impl Lexer {
    pub fn line<'a>(&mut self, whole: &'a str) -> Line<'a> {
        const PAIRS: [(&str, &str); 5] = [("//", "\n"), ("/*", "*/"), ("\"", "\""), ("'", "'"), ("`", "`")];
        // An edit may begin in the middle of a comment.
        if self.closer.is_none() && whole.trim_start().starts_with("* ") {
            self.closer = Some("\n");
        }
        let mut parts: [String; 3] = Default::default();
        let mut rest = whole;
        while let Some(first) = rest.chars().next() {
            let is_comment = |closer| closer == "\n" || closer == "*/";
            let (part, length) = match self.closer {
                Some(closer) if rest.starts_with(closer) => {
                    self.closer = None;
                    (if is_comment(closer) { Part::Comment } else { Part::Code }, closer.len())
                }
                Some(closer) if is_comment(closer) => (Part::Comment, first.len_utf8()),
                Some(_) if first == '\\' => (Part::String, rest.ceil_char_boundary(2)),
                Some(_) => (Part::String, first.len_utf8()),
                None => match PAIRS.into_iter().find(|(opener, _)| rest.starts_with(opener)) {
                    Some((opener, closer)) => {
                        self.closer = Some(closer);
                        (if is_comment(closer) { Part::Comment } else { Part::Code }, opener.len())
                    }
                    None => (Part::Code, first.len_utf8()),
                },
            };
            for (index, view) in parts.iter_mut().enumerate() {
                view.push_str(if index == part as usize { &rest[..length] } else { " " });
            }
            rest = &rest[length..];
        }
        self.closer.take_if(|closer| !["*/", "`"].contains(closer));
        Line { whole, parts }
    }
}
