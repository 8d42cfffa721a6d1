//! Expanding a package.json script into the commands that it would run.

use std::sync::LazyLock;

use forge_seam::RepoPath;
use forge_seam::shell::{self, Word};
use regex::Regex;

use crate::invocation::Invocation;
use crate::source::Source;
use crate::{Package, Step, Tool};

/// Deeper than this, scripts are calling each other in a circle.
const DEEPEST: usize = 12;

/// What a command inherits from the script around it.
#[derive(Clone)]
struct Context<'a> {
    package: &'a Package,
    dir: RepoPath,
    script: String,
    env: Vec<Word>,
    depth: usize,
}

impl<'a> Context<'a> {
    fn at(package: &'a Package) -> Self {
        Self { package, dir: package.dir.clone(), script: String::new(), env: Vec::new(), depth: 0 }
    }
}

pub struct Expander<'a> {
    packages: &'a [Package],
    steps: Vec<Step>,
}

impl<'a> Expander<'a> {
    /// The steps of `script` in `package`, with its pre and post scripts.
    pub fn expand(packages: &'a [Package], package: &'a Package, script: &str) -> Vec<Step> {
        let mut expander = Self { packages, steps: Vec::new() };
        expander.script_with_hooks(&Context::at(package), package, script, &[]);
        expander.steps
    }

    /// The steps of a command line that runs in the root.
    pub fn expand_line(packages: &'a [Package], line: &str, source: &Source) -> Vec<Step> {
        let mut expander = Self { packages, steps: Vec::new() };
        expander.line(Context::at(&packages[0]), line);
        expander.steps.into_iter().map(|step| Step { source: source.clone(), ..step }).collect()
    }

    fn script_with_hooks(&mut self, outer: &Context<'a>, package: &'a Package, name: &str, arguments: &[Word]) {
        for (script, arguments) in
            [(format!("pre{name}"), &[][..]), (name.to_owned(), arguments), (format!("post{name}"), &[])]
        {
            if let Some(line) = package.manifest.scripts.get(&script) {
                let context = Context {
                    package,
                    dir: package.dir.clone(),
                    script,
                    env: outer.env.clone(),
                    depth: outer.depth + 1,
                };
                self.line(context, format!("{line} {}", shell::join(arguments)).trim());
            }
        }
    }

    fn line(&mut self, mut context: Context<'a>, line: &str) {
        let keeps_state = |word: &Word| {
            ["export", "set", "if", "for", "while", ".", "source", "{", "!"].contains(&word.value.as_str())
        };
        let is_plain = |command: &shell::Command| {
            matches!(command.then.as_str(), "&&" | "") && command.words.first().is_some_and(|w| !keeps_state(w))
        };
        let Some(commands) =
            shell::split(line).filter(|commands| commands.iter().all(is_plain) && context.depth < DEEPEST)
        else {
            // Only a shell can tell what this line does, so it is run whole.
            let line = &only_checking(line);
            let whole = Word { raw: line.to_owned(), value: line.to_owned() };
            let words =
                if context.env.is_empty() { vec![whole] } else { ["sh", "-c", line].map(Word::literal).to_vec() };
            return self.push(&context, words, Tool::Other);
        };
        for command in commands {
            match &command.words[..] {
                [cd, folder]
                    if cd.value == "cd"
                        && let Some(dir) = context.dir.join(&folder.value) =>
                {
                    context.package =
                        self.packages.iter().find(|package| package.dir == dir).unwrap_or(context.package);
                    context.dir = dir;
                }
                words => self.command(context.clone(), words),
            }
        }
    }

    fn command(&mut self, mut context: Context<'a>, words: &[Word]) {
        let assignments = words.iter().take_while(|word| word.assignment().is_some()).count();
        context.env.extend_from_slice(&words[..assignments]);
        let words = &words[assignments..];
        context.env.extend(super::invocation::implied_variable(words));
        match Invocation::read(words, context.package, self.packages) {
            Invocation::Program(inner) if inner.len() < words.len() => self.command(context, &inner),
            Invocation::Program(inner) if inner.is_empty() => {}
            Invocation::Program(inner) => self.push(&context, inner.clone(), Tool::of(&inner)),
            Invocation::Scripts { runs, arguments } => {
                runs.into_iter()
                    .for_each(|(package, name)| self.script_with_hooks(&context, package, &name, &arguments));
            }
            Invocation::Lines(lines) => {
                lines.iter().for_each(|line| self.line(Context { depth: context.depth + 1, ..context.clone() }, line))
            }
        }
    }

    fn push(&mut self, context: &Context, words: Vec<Word>, tool: Tool) {
        let manifest = &context.package.manifest;
        let source =
            Source::Script { name: context.script.clone(), manifest: context.package.dir.child("package.json") };
        let script_env = [
            ("npm_lifecycle_event", &context.script),
            ("npm_package_name", &manifest.name),
            ("npm_package_version", &manifest.version),
        ];
        let script_env = script_env.map(|(name, value)| (name.to_owned(), value.clone())).to_vec();
        self.steps.push(Step { env: context.env.clone(), script_env, tool, ..Step::new(&context.dir, words, source) });
    }
}

/// `line`, without the switches that have a linter or a formatter rewrite files.
fn only_checking(line: &str) -> String {
    static FIXING: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(\s+--(?:fix-suggestions|fix-dangerously|fix|write))+([\s;&|)]|$)").expect("a pattern")
    });
    static PRETTIER: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(\bprettier\b[^;&|]*?\s)(--write|-w)\b").expect("a pattern"));
    FIXING.replace_all(&PRETTIER.replace_all(line, "${1}--check"), "$2").into_owned()
}
