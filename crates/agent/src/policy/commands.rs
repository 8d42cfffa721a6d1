//! What a command line runs, as far as a policy can tell by reading it.

use forge_seam::shell::{self, Command, Word};

/// Programs that never start one of their arguments.
const INERT: &[&str] = &[
    "echo", "printf", "grep", "cat", "ls", "head", "tail", "wc", "diff", "cd", "test", "[", "mkdir", "touch", "cp",
    "mv", "rm", "which",
];
const SHELLS: &[&str] = &["sh", "bash", "dash", "zsh", "ksh", "fish"];
const INTERPRETERS: &[&str] = &["python", "python3", "perl", "ruby", "php"];
const DEEPEST_QUOTING: usize = 8;

fn name_of(word: &Word) -> String {
    word.value.rsplit('/').next().unwrap_or_default().to_lowercase()
}

/// What follows a redirection is a file's name.
fn words_of(commands: &[Command]) -> impl Iterator<Item = &[Word]> {
    let after_redirection =
        std::iter::once(false).chain(commands.iter().map(|command| command.then.contains(['<', '>'])));
    commands.iter().zip(after_redirection).filter_map(|(command, is_after)| command.words.get(usize::from(is_after)..))
}

fn may_wrap(words: &[Word]) -> bool {
    words.first().is_some_and(|first| !INERT.contains(&first.value.as_str()))
}

/// Whether `line` may run the program `wanted[0]` with the other words among its arguments, under any wrapper.
pub fn may_run(line: &str, wanted: &[String]) -> bool {
    may_run_within(line, wanted, DEEPEST_QUOTING)
}

fn may_run_within(line: &str, wanted: &[String], depth: usize) -> bool {
    let Some((program, arguments)) = wanted.split_first() else { return false };
    let program = program.rsplit('/').next().unwrap_or_default().to_lowercase();
    let flattened =
        || shell::split(&line.replace(['(', ')', '`'], ";").replace(['"', '\'', '\\', '$'], "").replace('<', " < "));
    let commands = shell::split(line).or_else(flattened).unwrap_or_default();
    words_of(&commands).any(|words| {
        let place = words.iter().position(|word| name_of(word) == program).filter(|at| *at == 0 || may_wrap(words));
        let after = place.map(|at| &words[at + 1..]);
        let mut quoted_lines =
            words.iter().filter(|word| depth > 0 && may_wrap(words) && word.value.contains([' ', ';', '\n']));
        after.is_some_and(|after| arguments.iter().all(|wanted| after.iter().any(|word| word.value == *wanted)))
            || quoted_lines.any(|word| may_run_within(&word.value, wanted, depth - 1))
    })
}

/// Whether the programs that it starts depend on more than its text.
pub fn is_opaque(line: &str, interpreters: &[&str]) -> bool {
    is_opaque_within(line, &[INTERPRETERS, interpreters].concat(), DEEPEST_QUOTING)
}

fn is_opaque_within(line: &str, interpreters: &[&str], depth: usize) -> bool {
    let Some(commands) = shell::split(line).filter(|_| depth > 0) else { return true };
    words_of(&commands).filter(|words| may_wrap(words)).any(|words| {
        let is_computed = |(at, word): (usize, &Word)| {
            (word.expands() && (at == 0 || word.raw.contains('$')))
                || (word.raw.starts_with('{') && word.raw.contains(','))
        };
        let runs_code = |(at, word): (usize, &Word)| {
            let (name, rest) = (name_of(word), &words[at + 1..]);
            let is_inline =
                |word: &Word| ["-e", "-p", "-c", "-r", "-", "--eval", "--print", "eval"].contains(&word.value.as_str());
            match rest {
                _ if ["eval", "xargs", "source", "alias"].contains(&name.as_str()) => true,
                [flag, inner, ..]
                    if SHELLS.contains(&name.as_str()) && flag.value.starts_with('-') && flag.value.ends_with('c') =>
                {
                    is_opaque_within(&inner.value, interpreters, depth - 1)
                }
                _ => {
                    SHELLS.contains(&name.as_str())
                        || (interpreters.contains(&name.as_str()) && (rest.is_empty() || rest.iter().any(is_inline)))
                }
            }
        };
        words.iter().enumerate().any(|word| is_computed(word) || runs_code(word))
    })
}

/// The words of each command, if the line is no more than commands in a chain or a pipe.
pub fn plain(line: &str) -> Option<Vec<Vec<String>>> {
    let commands = shell::split(&line.replace(" 2>&1", ""))?;
    let is_plain = |command: &Command| {
        ["", ";", "&&", "||", "|"].contains(&command.then.as_str())
            && command.words.iter().all(|word| !word.raw.contains('$'))
    };
    let words = |command: &Command| command.words.iter().map(|word| word.value.clone()).collect();
    (!commands.is_empty() && commands.iter().all(is_plain)).then(|| commands.iter().map(words).collect())
}

#[cfg(test)]
mod tests {
    use forge_seam::shell::Word;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn a_command_is_found_under_any_stack_of_wrappers(layers in prop::collection::vec(0..6, 0..5)) {
            let line = layers.iter().fold("git push".to_owned(), |line, layer| match layer {
                0 => format!("sh -c {}", Word::literal(line).raw),
                1 => format!("true && {line}"),
                2 => format!("{line} | cat"),
                3 => format!("A=1 timeout 5 {line}"),
                4 => format!("cat $({line})"),
                _ => format!("{line} > out"),
            });
            prop_assert!(super::may_run(&line, &["git".into(), "push".into()]), "{}", line);
        }
    }
}
