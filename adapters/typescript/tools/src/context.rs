//! What every check needs in order to run tools: the repo on disk, and how its commands are started.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use forge_host::{Ending, Finished, Launcher, Program, in_place};
use forge_seam::shell::{self, Word};
use forge_seam::{CheckName, Fault, GateOptions, RepoPath};
use forge_ts_graph::Graph;
use forge_ts_project::{Step, Tool, install_hint};
use tempfile::TempDir;

use crate::helpers::{self, Helper};
use crate::observer::Observer;

/// Output is parsed before it is cut, so nearly all of it is kept.
const KEPT_OUTPUT: usize = 128 << 20;
/// The gate sets the real deadline, by dropping a check that takes too long.
const NO_DEADLINE: Duration = Duration::from_secs(24 * 3600);

/// Shows the user that something slow is going on, until the result is dropped.
pub type Announce = fn(&str) -> Box<dyn Send>;

#[derive(Clone)]
pub struct Context {
    pub root: PathBuf,
    pub launcher: Launcher,
    pub options: GateOptions,
    pub cache: PathBuf,
    pub announce: Announce,
    pub graph: Arc<Graph>,
    pub observer: Arc<Observer>,
    helpers: Arc<OnceLock<Result<PathBuf, Fault>>>,
    generation: Arc<AtomicU64>,
}

impl Context {
    pub fn new(root: &Path, launcher: &Launcher, options: GateOptions, cache: &Path, announce: Announce) -> Self {
        let (root, launcher, cache) = (root.to_owned(), launcher.with_priority(options.priority), cache.to_owned());
        Self {
            graph: Arc::new(Graph::new(&root)),
            root,
            launcher,
            options,
            cache,
            announce,
            observer: Arc::default(),
            helpers: Arc::default(),
            generation: Arc::default(),
        }
    }

    /// The same, for a copy of the repo.
    pub fn moved_to(&self, root: &Path) -> Self {
        Self { root: root.to_owned(), graph: Arc::new(Graph::new(root)), observer: Arc::default(), ..self.clone() }
    }

    /// Records that a step may have written files which no tree knows of.
    pub fn note_generated_files(&self) {
        self.generation.fetch_add(1, Ordering::Relaxed);
    }

    pub fn generation(&self) -> u64 {
        self.generation.load(Ordering::Relaxed)
    }

    /// The path of a helper script on disk.
    pub fn helper(&self, helper: Helper) -> Result<String, Fault> {
        let unpack = || helpers::unpack(&self.cache).map_err(|error| cannot_write(&self.cache, &error));
        Ok(in_place(|| self.helpers.get_or_init(unpack)).clone()?.join(helper.file_name()).display().to_string())
    }

    /// A folder for a tool's report, removed when dropped.
    pub fn temp_dir(&self) -> Result<TempDir, Fault> {
        in_place(forge_host::scratch_folder).map_err(|error| cannot_write(&std::env::temp_dir(), &error))
    }

    pub fn absolute(&self, path: &RepoPath) -> String {
        path.on_disk(&self.root).display().to_string()
    }

    /// A path that a tool printed while it ran in `dir`, if it lies in the repo.
    pub fn locate(&self, dir: &RepoPath, printed: &str) -> Option<RepoPath> {
        dir.join(printed).or_else(|| RepoPath::below(&self.root, printed))
    }

    /// The repo's other work trees that `step` would come upon, from its folder.
    pub fn other_checkouts(&self, step: &Step) -> impl Iterator<Item = &str> {
        self.options.other_checkouts.iter().filter_map(|folder| folder.within(&step.dir))
    }

    /// The same, where any change to `files` is taken back.
    pub fn preserving(&self, files: Arc<forge_host::Preserved>) -> Self {
        Self { launcher: self.launcher.preserving(files), ..self.clone() }
    }

    pub fn uses_plug_and_play(&self) -> bool {
        in_place(|| self.root.join(".pnp.cjs").exists())
    }

    /// `line` as a package manager would run it for `step`: in its folder, with installed programs on the path.
    pub fn program(&self, step: &Step, line: &str) -> Program {
        let dir = step.dir.on_disk(&self.root);
        let inherited = std::env::var_os("PATH").unwrap_or_default();
        let bins = dir.ancestors().map(|folder| folder.join("node_modules/.bin")).filter(|bin| bin.is_dir());
        let path =
            in_place(|| std::env::join_paths(bins.chain(std::env::split_paths(&inherited)))).unwrap_or(inherited);
        let observing = self.observing(step).unwrap_or_default();
        // A script's own options take the place of the inherited ones.
        let has_own_options =
            step.env.iter().any(|word| word.assignment().is_some_and(|(name, _)| name == "NODE_OPTIONS"));
        let again = if has_own_options { r#"NODE_OPTIONS="$NODE_OPTIONS $FORGE_PRELOAD""# } else { "" };
        let line = format!("{} {again} {line}", shell::join(&step.env));
        let program = match self.uses_plug_and_play() {
            true => Program::new(["yarn", "exec", &line], dir),
            false => Program::new(["sh", "-c", &line], dir),
        };
        let mut program = program.with_env("PATH", path.to_string_lossy());
        // xo takes a node_modules that is read-only, as in the sandbox, for a reason to write in the home folder.
        if step.tool == Tool::Xo {
            program = program.with_env("CACHE_DIR", self.root.join("node_modules/.cache").to_string_lossy());
        }
        step.script_env.iter().chain(&observing).fold(program, |program, (name, value)| program.with_env(name, value))
    }

    /// The variables that have each Node process of `step` tell the observer what it does.
    fn observing(&self, step: &Step) -> Option<Vec<(String, String)>> {
        let may_run_tests = step.tool.check().is_none_or(|check| check == CheckName::Tests);
        let option = |helper| Some(format!("--require {}", serde_json::Value::from(self.helper(helper).ok()?)));
        let options: Option<Vec<String>> =
            [Helper::Inputs].into_iter().chain(may_run_tests.then_some(Helper::Guard)).map(option).collect();
        let preload = options?.join(" ");
        let variables = [
            ("NODE_OPTIONS", format!("{} {preload}", std::env::var("NODE_OPTIONS").unwrap_or_default())),
            ("FORGE_PRELOAD", preload),
            ("FORGE_ROOT", self.root.display().to_string()),
            ("FORGE_OBSERVED", self.observer.log()?.display().to_string()),
            ("FORGE_TESTS", if may_run_tests { "1" } else { "" }.into()),
        ];
        Some(variables.map(|(name, value)| (name.to_owned(), value)).into())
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

    fn missing(&self, cause: &str) -> Fault {
        Fault::new(
            cause,
            format!("{} If package.json does not list that program, add it.", in_place(|| install_hint(&self.root))),
        )
    }
}

fn cannot_write(folder: &Path, error: &std::io::Error) -> Fault {
    Fault::new(
        format!("cannot write to {}: {error}", folder.display()),
        "Free some disk space, or make the folder writable.",
    )
}

pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, Into::into)
}
