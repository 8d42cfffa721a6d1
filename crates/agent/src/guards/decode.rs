//! Reads the strings in a JSON object while it arrives, and gives their lines.

#[derive(Default)]
pub struct Decoder {
    key: String,
    line: String,
    in_string: bool,
    is_value: bool,
    /// What has followed a backslash so far.
    escape: Option<String>,
}

impl Decoder {
    /// Calls `on_line` with the key and the text of each line of a value that `piece` completes.
    pub fn feed(&mut self, piece: &str, mut on_line: impl FnMut(&str, &str)) {
        for letter in piece.chars() {
            match (self.escape.take(), letter) {
                (Some(mut digits), _) if letter == 'u' || !digits.is_empty() => {
                    digits.push(letter);
                    if digits.len() < 5 {
                        self.escape = Some(digits);
                    } else {
                        let code = u32::from_str_radix(&digits[1..], 16).ok().and_then(char::from_u32);
                        self.push(code.unwrap_or(char::REPLACEMENT_CHARACTER), &mut on_line);
                    }
                }
                (Some(_), 'n') => self.push('\n', &mut on_line),
                (Some(_), 't') => self.push('\t', &mut on_line),
                (Some(_), 'r') => {}
                (Some(_), _) => self.push(letter, &mut on_line),
                (None, '"') if self.in_string => {
                    self.in_string = false;
                    if self.is_value {
                        self.push('\n', &mut on_line);
                    } else {
                        self.key = std::mem::take(&mut self.line);
                    }
                }
                (None, '\\') if self.in_string => self.escape = Some(String::new()),
                (None, _) if self.in_string => self.push(letter, &mut on_line),
                (None, '"') => self.in_string = true,
                (None, ':') => self.is_value = true,
                (None, ',' | '{') => self.is_value = false,
                (None, _) => {}
            }
        }
    }

    fn push(&mut self, letter: char, on_line: &mut impl FnMut(&str, &str)) {
        if letter == '\n' && self.is_value {
            on_line(&self.key, &self.line);
            self.line.clear();
        } else {
            self.line.push(letter);
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    proptest::proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(5), ..Config::default() })]

        #[test]
        fn the_lines_are_those_of_the_parsed_value_wherever_it_is_split(text in "[ -~é\n\t\u{1}]{0,60}", at in 0..99usize) {
            let json = serde_json::json!({"end": 1, "new": text}).to_string();
            let (mut decoder, mut lines) = (Decoder::default(), Vec::new());
            for piece in <[&str; 2]>::from(json.split_at(json.floor_char_boundary(at))) {
                decoder.feed(piece, |key, line| lines.push(format!("{key}={line}")));
            }
            proptest::prop_assert_eq!(lines, text.split('\n').map(|line| format!("new={line}")).collect::<Vec<_>>());
        }
    }
}
