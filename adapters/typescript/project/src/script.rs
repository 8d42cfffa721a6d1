//! Expanding a package.json script into the commands that it would run.

use std::sync::LazyLock;

use forge_seam::RepoPath;
use forge_seam::shell::{self, Word};
use regex::Regex;

use crate::invocation::Invocation;
use crate::source::Source;
use crate::tasks::{Task, TaskGraphs, TaskRunner, Work};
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
    graphs: &'a TaskGraphs,
    steps: Vec<Step>,
}

impl<'a> Expander<'a> {
    pub fn new(packages: &'a [Package], graphs: &'a TaskGraphs) -> Self {
        Self { packages, graphs, steps: Vec::new() }
    }

    /// The steps of `script` in `package`, with its pre and post scripts.
    pub fn expand(mut self, package: &'a Package, script: &str) -> Vec<Step> {
        self.script_with_hooks(&Context::at(package), package, script, &[]);
        self.steps
    }

    /// The steps of a command line that runs in the root.
    pub fn expand_line(mut self, line: &str, source: &Source) -> Vec<Step> {
        self.line(Context::at(&self.packages[0]), line);
        self.steps.into_iter().map(|step| Step { source: source.clone(), ..step }).collect()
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
        if let Some(runner) = TaskRunner::of(words).filter(|_| context.depth < DEEPEST) {
            match self
                .graphs
                .of(&Step { env: context.env.clone(), ..Step::new(&context.dir, words.to_vec(), Source::Forge) })
            {
                Some(Some(tasks)) => return self.tasks(&context, runner, tasks),
                Some(None) => return self.push(&context, words.to_vec(), Tool::Other),
                // Until it has been asked, the packages' scripts are the best guess.
                None => {}
            }
        }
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

    /// The runner runs and caches what the checks depend on, and each check that has no tool of which forge knows.
    fn tasks(&mut self, outer: &Context<'a>, runner: TaskRunner, tasks: &[Task]) {
        let (requested, needed): (Vec<&Task>, Vec<&Task>) = tasks.iter().partition(|task| task.is_requested);
        self.leave_to(outer, runner, needed);
        let mut left = Vec::new();
        for task in requested {
            let package = self.packages.iter().find(|package| package.dir == task.dir);
            let mut inner = Self::new(self.packages, self.graphs);
            match (&task.work, package) {
                (Work::Script(name), Some(package)) => inner.script_with_hooks(outer, package, name, &[]),
                (Work::Lines(lines), _) => {
                    let package = package.unwrap_or(&self.packages[0]);
                    let context = Context { package, dir: task.dir.clone(), depth: outer.depth + 1, ..outer.clone() };
                    lines.iter().for_each(|line| inner.line(context.clone(), line));
                    let source = Source::Task { project: task.project.clone(), name: task.name.clone() };
                    inner.steps.iter_mut().for_each(|step| step.source = source.clone());
                }
                _ => {}
            }
            match inner.steps.iter().any(|step| step.tool.check().is_some()) {
                true => self.steps.extend(inner.steps),
                false if !inner.steps.is_empty() && inner.steps.iter().all(Step::is_no_op) => {}
                false => left.push(task),
            }
        }
        self.leave_to(outer, runner, left);
    }

    fn leave_to(&mut self, context: &Context, runner: TaskRunner, mut tasks: Vec<&Task>) {
        tasks.sort_by_key(|task| (&task.name, &task.project));
        for alike in tasks.chunk_by(|one, other| one.name == other.name) {
            self.push(context, runner.command(alike), Tool::Other);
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
