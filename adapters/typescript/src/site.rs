//! The place where a gate runs tools: the repo on disk, and how its commands are started.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use forge_host::{Ending, Finished, Launcher, Program};
use forge_seam::shell::{self, Word};
use forge_seam::{CheckName, Fault, Finding, GateOptions, Outcome, RepoPath, Severity};
use tempfile::TempDir;

use crate::detect::install_hint;
use crate::graph::Graph;
use crate::helpers;
use crate::project::Step;
use crate::types::cold::compiler_errors;

/// Output is parsed before it is cut, so nearly all of it is kept.
const KEPT_OUTPUT: usize = 128 << 20;
const SHOWN_OUTPUT: usize = 2000;
/// The core sets the real deadline, by dropping a check that takes too long.
const NO_DEADLINE: Duration = Duration::from_secs(24 * 3600);

/// Shows the user that something slow is going on, until the result is dropped.
pub type Announce = fn(&str) -> Box<dyn Send>;

#[derive(Clone)]
pub struct Site {
    pub root: PathBuf,
    pub launcher: Launcher,
    pub options: GateOptions,
    pub cache: PathBuf,
    pub announce: Announce,
    pub graph: Arc<Graph>,
    helpers: OnceLock<Result<PathBuf, Fault>>,
    generation: Arc<AtomicU64>,
}

impl Site {
    pub fn new(root: &Path, launcher: &Launcher, options: GateOptions, cache: &Path, announce: Announce) -> Self {
        let (root, launcher, cache) = (root.to_owned(), launcher.with_priority(options.priority), cache.to_owned());
        Self {
            graph: Arc::new(Graph::new(&root)),
            root,
            launcher,
            options,
            cache,
            announce,
            helpers: OnceLock::new(),
            generation: Arc::default(),
        }
    }

    /// The same, for a copy of the repo.
    pub fn moved_to(&self, root: &Path) -> Self {
        Self { root: root.to_owned(), graph: Arc::new(Graph::new(root)), ..self.clone() }
    }

    /// Records that a step may have written files which no tree knows of.
    pub fn note_generated_files(&self) {
        self.generation.fetch_add(1, Ordering::Relaxed);
    }

    pub fn generation(&self) -> u64 {
        self.generation.load(Ordering::Relaxed)
    }

    pub fn helper(&self, name: &str) -> Result<String, Fault> {
        let unpack = || helpers::unpack(&self.cache).map_err(|error| cannot_write(&self.cache, &error));
        Ok(self.helpers.get_or_init(unpack).clone()?.join(name).display().to_string())
    }

    /// A folder for a tool's report, removed when dropped.
    pub fn scratch(&self) -> Result<TempDir, Fault> {
        forge_host::scratch_folder().map_err(|error| cannot_write(&std::env::temp_dir(), &error))
    }

    pub fn absolute(&self, path: &RepoPath) -> String {
        path.on_disk(&self.root).display().to_string()
    }

    /// A path that a tool printed while it ran in `dir`, if it lies in the repo.
    pub fn locate(&self, dir: &RepoPath, printed: &str) -> Option<RepoPath> {
        dir.join(printed).or_else(|| RepoPath::below(&self.root, printed))
    }

    pub fn uses_plug_and_play(&self) -> bool {
        self.root.join(".pnp.cjs").exists()
    }

    /// `line` as a package manager would run it for `step`: in its folder, with installed programs on the path.
    pub fn program(&self, step: &Step, line: &str) -> Program {
        let dir = step.dir.on_disk(&self.root);
        let inherited = std::env::var_os("PATH").unwrap_or_default();
        let bins = dir.ancestors().map(|folder| folder.join("node_modules/.bin")).filter(|bin| bin.is_dir());
        let path = std::env::join_paths(bins.chain(std::env::split_paths(&inherited))).unwrap_or(inherited);
        let line = format!("{} {line}", shell::join(&step.env));
        let program = match self.uses_plug_and_play() {
            true => Program::new(["yarn", "exec", &line], dir),
            false => Program::new(["sh", "-c", &line], dir),
        };
        let mut program = program.with_env("PATH", path.to_string_lossy());
        // xo takes a node_modules that is read-only, as in the sandbox, for a reason to write in the home folder.
        if step.words.first().is_some_and(|word| word.value == "xo") {
            program = program.with_env("CACHE_DIR", self.root.join("node_modules/.cache").to_string_lossy());
        }
        step.script_env.iter().fold(program, |program, (name, value)| program.with_env(name, value))
    }

    /// Runs `step` with `extra` arguments. A program that is not there is a fault.
    pub async fn run(&self, step: &Step, extra: &[&str]) -> Result<Finished, Fault> {
        let extra: Vec<Word> = extra.iter().copied().map(Word::literal).collect();
        let program = self.program(step, &shell::join(step.words.iter().chain(&extra)));
        let started = self.launcher.run(&program, NO_DEADLINE, KEPT_OUTPUT).await;
        let done = started
            .map_err(|error| Fault::new(format!("cannot start `{}`: {error}", program.argv[0]), "Install it."))?;
        if matches!(done.ending, Ending::Exited(126 | 127)) {
            return Err(self.missing(&format!("`{step}` needs a program that is not installed: {}", done.output(300))));
        }
        Ok(done)
    }

    /// Runs a step of which only the exit code is understood.
    pub async fn run_for_exit_code(&self, check: CheckName, step: &Step) -> Result<Outcome, Fault> {
        let done = self.run(step, &[]).await?;
        if matches!(done.ending, Ending::Signalled(_)) {
            return Err(crashed(step, &done));
        }
        // Builds often print the compiler's errors, which say more than an exit code.
        let mut findings = if done.succeeded() { Vec::new() } else { compiler_errors(self, &step.dir, &done) };
        findings.retain(|finding| finding.path.as_ref().is_some_and(|path| path.on_disk(&self.root).exists()));
        findings.iter_mut().for_each(|finding| finding.hides_others = true);
        findings.extend(failure_of(check, step, &done).filter(|_| findings.is_empty()));
        Ok(Outcome::judged(format!("`{step}`"), findings))
    }

    pub fn missing(&self, cause: &str) -> Fault {
        Fault::new(cause, format!("{} If package.json does not list that program, add it.", install_hint(&self.root)))
    }
}

/// The finding for a step that exited with an error and said nothing that could be parsed.
pub fn failure_of(check: CheckName, step: &Step, done: &Finished) -> Option<Finding> {
    let details = done.output(SHOWN_OUTPUT).lines().map(str::to_owned).collect();
    (!done.succeeded()).then(|| Finding {
        details,
        hides_others: true,
        ..Finding::error(check, "exit-code", format!("`{step}` {}", done.ending))
    })
}

/// The outcome of a tool that fails exactly when it has found something.
pub fn judged_or_crashed(step: &Step, done: &Finished, mut findings: Vec<Finding>) -> Result<Outcome, Fault> {
    if !done.succeeded() && findings.is_empty() {
        return Err(crashed(step, done));
    }
    // It was told to fail on warnings.
    if !done.succeeded() && !findings.iter().any(Finding::is_error) {
        findings.iter_mut().for_each(|finding| finding.severity = Severity::Error);
    }
    Ok(Outcome::judged(format!("`{}`", step.words[0].value), findings))
}

pub fn crashed(step: &Step, done: &Finished) -> Fault {
    let output = done.output(SHOWN_OUTPUT * 4);
    let told: Vec<&str> =
        output.lines().filter(|line| !line.trim().is_empty() && !line.trim_start().starts_with("at ")).collect();
    let cause =
        format!("`{step}` {} and gave no result:\n{}", done.ending, forge_host::clip(&told.join("\n"), SHOWN_OUTPUT));
    Fault::new(cause, format!("Run `{step}` in {} and mend what stops it.", step.place()))
}

fn cannot_write(folder: &Path, error: &std::io::Error) -> Fault {
    Fault::new(format!("cannot write to {}: {error}", folder.display()), "Make room there, or make it writable.")
}
