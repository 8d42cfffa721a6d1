//! Splitting a POSIX command line into its commands, as far as that can be done without running it.

use brush_parser::word::{WordPiece, WordPieceWithSource};
use brush_parser::{Token, TokenizerOptions, uncached_tokenize_str};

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
    // The tokenizer recurses into each of these.
    const MOST_EXPANSIONS: usize = 200;
    (line.matches("${").chain(line.matches("$(")).chain(line.matches("$[")).count() <= MOST_EXPANSIONS).then_some(())?;
    let options = TokenizerOptions { enable_extended_globbing: false, ..TokenizerOptions::default() };
    let (mut commands, mut words) = (Vec::new(), Vec::new());
    for token in uncached_tokenize_str(line, &options).ok()? {
        match token {
            Token::Operator(operator, _) if operator == "(" || operator == ")" => return None,
            Token::Operator(operator, _) => {
                commands.push(Command { words: std::mem::take(&mut words), then: operator.replace('\n', ";") })
            }
            Token::Word(raw, _) if runs_a_command(&raw) => return None,
            Token::Word(raw, _) => {
                // The body of a here-document is one token, with spaces that no quote holds.
                let value = shlex::split(&raw).and_then(|parts| <[String; 1]>::try_from(parts).ok());
                words.push(Word { value: value.map_or_else(|| raw.clone(), |[value]| value), raw });
            }
        }
    }
    commands.push(Command { words, then: String::new() });
    commands.retain(|command| !command.words.is_empty() || !matches!(command.then.as_str(), "" | ";"));
    Some(commands)
}

fn runs_a_command(word: &str) -> bool {
    let may_run = |text: &str| text.contains("$(") || text.contains('`');
    let is_literal = |piece: &WordPiece| matches!(piece, WordPiece::SingleQuotedText(_) | WordPiece::EscapeSequence(_));
    let runs = |part: &WordPieceWithSource| {
        !is_literal(&part.piece) && word.get(part.start_index..part.end_index).is_none_or(may_run)
    };
    let any_runs = |parts: Vec<WordPieceWithSource>| {
        parts.iter().any(|part| match &part.piece {
            WordPiece::DoubleQuotedSequence(inner) => inner.iter().any(runs),
            _ => runs(part),
        })
    };
    // The parser backtracks in nested expansions, and in a here-document a quote protects nothing.
    let is_simple = word.matches(['(', '{', '[']).count() <= 8 && !word.ends_with('\n');
    may_run(word) && (!is_simple || brush_parser::word::parse(word, &Default::default()).map_or(true, any_runs))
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
        for line in [
            "echo $(id)",
            "echo \"`id`\"",
            "(a && b)",
            "echo 'open",
            "echo ${a:-$(id)}",
            "cat <<E\n'$(id)'\nE\n",
            &"${a:-".repeat(100_000),
            &format!("{}`id`{}", "${a:-".repeat(200), "}".repeat(200)),
        ] {
            assert_eq!(split(line), None, "{line}");
        }
    }

    #[test]
    fn a_continued_line_an_expansion_and_a_here_document_keep_their_words() {
        let values = |line| {
            Vec::from_iter(split(line).unwrap().into_iter().flat_map(|command| command.words).map(|word| word.value))
        };
        assert_eq!(values("lint \\\n  src ${A:-b c} '$(id)'"), ["lint", "src", "${A:-b c}", "$(id)"]);
        assert_eq!(values("cat <<E\nit's; here\nE\n"), ["cat", "E", "it's; here\n", "E"]);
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
