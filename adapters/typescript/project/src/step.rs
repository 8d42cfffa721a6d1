//! One command of a check.

use std::fmt;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use forge_seam::shell::{self, Word};
use forge_seam::{CheckName, RepoPath, Tree};

use crate::source::Source;
use crate::{Tool, TsConfig, TscCommand};

#[derive(Clone)]
pub struct Step {
    pub dir: RepoPath,
    /// Assignments that stand before the program.
    pub env: Vec<Word>,
    /// What a package manager would add to the environment.
    pub script_env: Vec<(String, String)>,
    pub words: Vec<Word>,
    pub tool: Tool,
    pub source: Source,
    /// Read once, since a plan lasts only as long as the configs stay the same.
    pub configs: OnceLock<CompilerConfigs>,
}

/// The command, if it is understood in full, and the configs that it checks.
type CompilerConfigs = (Option<TscCommand>, Arc<Vec<TsConfig>>);

impl Step {
    pub fn new(dir: &RepoPath, words: Vec<Word>, source: Source) -> Self {
        Self {
            dir: dir.clone(),
            env: Vec::new(),
            script_env: Vec::new(),
            tool: Tool::of(&words),
            words,
            source,
            configs: OnceLock::new(),
        }
    }

    pub fn of(dir: &RepoPath, argv: &[&str], source: Source) -> Self {
        Self::new(dir, argv.iter().copied().map(Word::literal).collect(), source)
    }

    /// Equal for steps that do the same.
    pub fn key(&self) -> String {
        format!("{}\0{self}", self.dir)
    }

    pub fn compiler_configs(&self, root: &Path, tree: &Tree) -> &CompilerConfigs {
        self.configs.get_or_init(|| {
            let (command, is_exact) = TscCommand::parse(&self.dir, &self.words, tree);
            let configs = Arc::new(command.load(root, tree));
            (is_exact.then_some(command), configs)
        })
    }

    /// As much of its line as is understood, for a compiler.
    pub fn tsc_command(&self, tree: &Tree) -> TscCommand {
        TscCommand::parse(&self.dir, &self.words, tree).0
    }

    /// Whether one of its targets covers `path`. With none, its folder does.
    pub fn is_pointed_at(&self, path: &RepoPath) -> bool {
        let covers = |target: RepoPath| match target.as_str().contains(['*', '{']) {
            true => forge_seam::Scope::new(&[format!("./{target}")]).is_ok_and(|scope| scope.contains(path)),
            false => path.within(&target).is_some(),
        };
        let targets = self.targets();
        if targets.is_empty() {
            path.within(&self.dir).is_some()
        } else {
            targets.iter().filter_map(|target| self.dir.join(target)).any(covers)
        }
    }

    /// Whether `--ext`, if it is given, names the extension of `path`.
    pub fn takes_ending_of(&self, path: &RepoPath) -> bool {
        !self.has(&["--ext"])
            || self
                .values_of(&["--ext"])
                .flat_map(|list| list.split(','))
                .any(|ending| ending.trim_start_matches('.') == path.extension())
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

    /// Every value that is given to one of `options`.
    pub fn values_of(&self, options: &[&str]) -> impl Iterator<Item = &str> {
        let value = |(at, word): (usize, &'_ Word)| match word.value.split_once('=') {
            Some((name, _)) if options.contains(&name) => Some((at, name.len() + 1)),
            _ => options.contains(&word.value.as_str()).then_some((at + 1, 0)),
        };
        self.words
            .iter()
            .enumerate()
            .filter_map(value)
            .filter_map(|(at, start)| Some(&self.words.get(at)?.value[start..]))
    }

    pub fn value_of(&self, options: &[&str]) -> Option<&str> {
        self.values_of(options).last()
    }

    /// The files, folders and globs that a linter or a formatter is pointed at.
    pub fn targets(&self) -> Vec<&str> {
        const VALUED: &[&str] = &[
            "-c",
            "--config",
            "--config-path",
            "--ext",
            "--max-warnings",
            "--ignore-pattern",
            "--ignore-path",
            "--cache-location",
            "--cache-strategy",
            "--format",
            "-f",
            "--rule",
            "--parser",
            "--plugin",
            "--concurrency",
            "--flag",
            "-A",
            "-D",
            "-W",
            "--tsconfig",
            "--output",
            "--log-level",
            "--threshold",
            "--rulesdir",
            "--fix-type",
        ];
        let takes_a_value = |flag: &str| VALUED.contains(&flag) && !(self.tool == Tool::Prettier && flag == "-c");
        let skipped = if matches!(self.tool, Tool::Biome(_) | Tool::AstroCheck) { 1 } else { 0 };
        let pairs = self.words[skipped..].windows(2).map(|pair| (pair[0].value.as_str(), pair[1].value.as_str()));
        pairs.filter(|(before, word)| !word.starts_with('-') && !takes_a_value(before)).map(|(_, word)| word).collect()
    }

    /// Whether it has Biome check the format and the imports beside the lint rules.
    pub fn is_whole_biome(&self) -> bool {
        matches!(self.tool, Tool::Biome(_)) && matches!(self.arguments().next(), Some("check" | "ci"))
    }

    /// Whether it can only succeed.
    pub fn is_no_op(&self) -> bool {
        let argv: Vec<&str> = self.words.iter().map(|word| word.value.as_str()).collect();
        matches!(argv[..], ["echo" | "true" | ":", ..] | ["exit", "0"])
    }

    /// Whether it is a formatter that is told to write rather than to check.
    pub fn rewrites_files(&self) -> bool {
        let only_reports = self.has(&["--check", "-c", "--list-different", "-l", "check"]);
        self.has(&["--write", "-w", "--fix"])
            || (matches!(self.tool, Tool::Prettier | Tool::Oxfmt | Tool::Opaque(CheckName::Format)) && !only_reports)
    }

    /// This step without `switches`, and without `options` and their values.
    pub fn without(&self, switches: &[&str], options: &[&str]) -> Self {
        let mut words = Vec::new();
        let mut rest = self.words.iter().peekable();
        while let Some(word) = rest.next() {
            let name = flag_name(&word.value);
            if options.contains(&name) && name == word.value {
                rest.next();
            } else if switches.contains(&name) {
                rest.next_if(|next| name == word.value && ["true", "false"].contains(&next.value.as_str()));
            } else if !options.contains(&name) {
                words.push(word.clone());
            }
        }
        Self { words, ..self.clone() }
    }

    /// This step with more arguments.
    pub fn with<T: Into<String>>(mut self, arguments: impl IntoIterator<Item = T>) -> Self {
        self.words.extend(arguments.into_iter().map(Word::literal));
        self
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
