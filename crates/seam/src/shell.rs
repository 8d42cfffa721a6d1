//! Splitting a POSIX command line into its commands, as far as that can be done without running it.

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Word {
    /// As written, for giving back to a shell.
    pub raw: String,
    /// Without quotes and escapes.
    pub value: String,
}

impl Word {
    /// A word that a shell takes as exactly `value`.
    pub fn literal(value: impl Into<String>) -> Self {
        let value = value.into().replace('\0', "");
        Self { raw: shlex::try_quote(&value).unwrap_or_default().into_owned(), value }
    }

    /// Whether the shell would expand a variable or a glob in it.
    pub fn expands(&self) -> bool {
        let quoted = self.raw.starts_with(['"', '\'']);
        (self.raw.contains('$') && !self.raw.starts_with('\'')) || (!quoted && self.raw.contains(['*', '?', '[', '~']))
    }

    /// The name and the value, if this is `NAME=value`.
    pub fn assignment(&self) -> Option<(&str, &str)> {
        let is_name = |name: &str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        self.value.split_once('=').filter(|(name, _)| is_name(name))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Command {
    pub words: Vec<Word>,
    /// The operator that follows, such as `&&`, `;`, `|` or `>`. Empty at the end.
    pub then: String,
}

pub fn join<'a>(words: impl IntoIterator<Item = &'a Word>) -> String {
    words.into_iter().map(|word| word.raw.as_str()).collect::<Vec<_>>().join(" ")
}

/// `None` if the line has an open quote, a subshell or a command substitution.
pub fn split(line: &str) -> Option<Vec<Command>> {
    let mut commands = Vec::new();
    let (mut words, mut raw, mut quote) = (Vec::new(), String::new(), None);
    let end_word = |raw: &mut String, words: &mut Vec<Word>| {
        if !raw.is_empty() {
            words.push(Word { value: shlex::split(raw)?.concat(), raw: std::mem::take(raw) });
        }
        Some(())
    };
    let mut chars = line.chars().peekable();
    while let Some(c) = chars.next() {
        match (quote, c) {
            (Some(open), _) if c == open => {
                quote = None;
                raw.push(c);
            }
            (Some('\''), _) => raw.push(c),
            (_, '\\') => raw.extend([c, chars.next()?]),
            (_, '`') | (None, '(' | ')') => return None,
            (_, '$') if chars.peek() == Some(&'(') => return None,
            (Some(_), _) => raw.push(c),
            (None, '"' | '\'') => {
                quote = Some(c);
                raw.push(c);
            }
            (None, '#') if raw.is_empty() => while chars.next_if(|&c| c != '\n').is_some() {},
            (None, ' ' | '\t' | '\r') => end_word(&mut raw, &mut words)?,
            (None, '&' | '|' | ';' | '<' | '>' | '\n') => {
                end_word(&mut raw, &mut words)?;
                let mut then = String::from(if c == '\n' { ';' } else { c });
                while let Some(more) = chars.next_if(|c| "&|<>".contains(*c)) {
                    then.push(more);
                }
                commands.push(Command { words: std::mem::take(&mut words), then });
            }
            (None, _) => raw.push(c),
        }
    }
    end_word(&mut raw, &mut words).filter(|()| quote.is_none())?;
    commands.push(Command { words, then: String::new() });
    commands.retain(|command| !command.words.is_empty() || !matches!(command.then.as_str(), "" | ";"));
    Some(commands)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn operators_count_only_outside_quotes() {
        let commands = split(r#"A=1 lint "a && b" 'c|d'&&test src/*.ts # || true"#).unwrap();
        let values = |command: &Command| command.words.iter().map(|word| word.value.clone()).collect::<Vec<_>>();
        assert_eq!(
            commands.iter().map(values).collect::<Vec<_>>(),
            [vec!["A=1", "lint", "a && b", "c|d"], vec!["test", "src/*.ts"]]
        );
        assert_eq!(commands[0].then, "&&");
        assert!(commands[1].words[1].expands() && !commands[0].words[2].expands());
    }

    #[test]
    fn what_only_a_shell_can_tell_is_not_split() {
        for line in ["echo $(id)", "echo \"`id`\"", "(a && b)", "echo 'open"] {
            assert_eq!(split(line), None, "{line}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn literal_words_survive_joining_and_splitting(values in prop::collection::vec("[a '\"$`&|;#()*\\\\\né]{0,6}", 1..4)) {
            let words: Vec<Word> = values.into_iter().map(Word::literal).collect();
            prop_assert_eq!(split(&join(&words)), Some(vec![Command { words, then: String::new() }]));
        }
    }
}
