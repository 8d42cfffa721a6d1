//! One command of a check.

use std::fmt;

use forge_host::shell::{self, Word};
use forge_seam::{CheckName, RepoPath};

/// The programs whose output is understood.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    Tsc,
    Eslint,
    Vitest,
    Other,
}

impl Tool {
    pub fn of(words: &[Word]) -> Self {
        match words.first().map(|word| word.value.as_str()) {
            Some("tsc") => Self::Tsc,
            Some("eslint") => Self::Eslint,
            Some("vitest") => Self::Vitest,
            _ => Self::Other,
        }
    }

    pub fn check(self) -> Option<CheckName> {
        match self {
            Self::Tsc => Some(CheckName::Types),
            Self::Eslint => Some(CheckName::Lint),
            Self::Vitest => Some(CheckName::Tests),
            Self::Other => None,
        }
    }

    /// The npm package that provides it.
    pub fn package(self) -> Option<&'static str> {
        match self {
            Self::Tsc => Some("typescript"),
            Self::Eslint => Some("eslint"),
            Self::Vitest => Some("vitest"),
            Self::Other => None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Step {
    pub dir: RepoPath,
    /// Assignments that stand before the program.
    pub env: Vec<Word>,
    /// What a package manager would add to the environment.
    pub script_env: Vec<(String, String)>,
    pub words: Vec<Word>,
    pub tool: Tool,
    /// How forge came by it.
    pub why: String,
}

impl Step {
    pub fn new(dir: &RepoPath, words: Vec<Word>, why: String) -> Self {
        Self { dir: dir.clone(), env: Vec::new(), script_env: Vec::new(), tool: Tool::of(&words), words, why }
    }

    pub fn of(dir: &RepoPath, argv: &[&str], why: String) -> Self {
        Self::new(dir, argv.iter().copied().map(Word::literal).collect(), why)
    }

    pub fn does_the_same_as(&self, other: &Self) -> bool {
        (&self.dir, &self.env, &self.words) == (&other.dir, &other.env, &other.words)
    }

    pub fn arguments(&self) -> impl Iterator<Item = &str> {
        self.words.iter().skip(1).map(|word| word.value.as_str())
    }

    pub fn has(&self, flags: &[&str]) -> bool {
        self.arguments().any(|argument| flags.contains(&flag_name(argument)))
    }

    /// This step without `switches`, and without `options` and their values.
    pub fn without(&self, switches: &[&str], options: &[&str]) -> Self {
        let mut words = Vec::new();
        let mut rest = self.words.iter();
        while let Some(word) = rest.next() {
            let name = flag_name(&word.value);
            if options.contains(&name) && name == word.value {
                rest.next();
            } else if !options.contains(&name) && !switches.contains(&name) {
                words.push(word.clone());
            }
        }
        Self { words, ..self.clone() }
    }

    /// Its folder, as one would name it in a sentence.
    pub fn place(&self) -> String {
        if self.dir.is_root() { "the repo's root".into() } else { self.dir.to_string() }
    }
}

fn flag_name(argument: &str) -> &str {
    argument.split_once('=').filter(|_| argument.starts_with('-')).map_or(argument, |(name, _)| name)
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&shell::join(self.env.iter().chain(&self.words)))
    }
}
