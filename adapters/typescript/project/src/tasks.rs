//! What Nx and Turborepo say that they would run for a command.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, PoisonError};

use forge_seam::shell::Word;
use forge_seam::{RepoPath, Tree};
use serde_json::Value;

use crate::Step;

/// Options of `nx:run-commands` that do not change what its commands do, apart from where they run.
const PLAIN_OPTIONS: &[&str] = &["command", "commands", "cwd", "parallel", "color", "forwardAllArgs"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TaskRunner {
    Nx,
    Turbo,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Work {
    Script(String),
    Lines(Vec<String>),
    /// Only the runner can do it.
    Other,
}

#[derive(Clone, Debug)]
pub struct Task {
    pub project: String,
    pub name: String,
    pub dir: RepoPath,
    pub work: Work,
    /// The command names it. The others are what those depend on.
    pub is_requested: bool,
}

/// The tasks of each command that has been asked about, by the key of its step. `None` if the runner gave no answer.
#[derive(Default)]
pub struct TaskGraphs {
    known: BTreeMap<String, Option<Vec<Task>>>,
    /// The commands that planning has met, and that are not among those.
    unknown: Mutex<BTreeMap<String, Step>>,
}

impl TaskGraphs {
    pub fn new(known: BTreeMap<String, Option<Vec<Task>>>) -> Self {
        Self { known, unknown: Mutex::default() }
    }

    pub(crate) fn of(&self, command: &Step) -> Option<Option<&[Task]>> {
        let found = self.known.get(&command.key()).map(Option::as_deref);
        if found.is_none() {
            self.unknown.lock().unwrap_or_else(PoisonError::into_inner).insert(command.key(), command.clone());
        }
        found
    }

    pub(crate) fn take_unknown(&self) -> Vec<Step> {
        std::mem::take(&mut *self.unknown.lock().unwrap_or_else(PoisonError::into_inner)).into_values().collect()
    }
}

impl TaskRunner {
    pub fn of(words: &[Word]) -> Option<Self> {
        match words.first()?.value.as_str() {
            "nx" => Some(Self::Nx),
            "turbo" => Some(Self::Turbo),
            _ => None,
        }
    }

    pub fn package(self) -> &'static str {
        match self {
            Self::Nx => "nx",
            Self::Turbo => "turbo",
        }
    }

    /// The command that runs `tasks`, which all have the same name.
    pub(crate) fn command(self, tasks: &[&Task]) -> Vec<Word> {
        let words: Vec<String> = match self {
            Self::Nx => {
                let projects = Vec::from_iter(tasks.iter().map(|task| task.project.as_str())).join(",");
                ["nx", "run-many", "-t", &tasks[0].name, "-p", &projects, "--output-style=static"]
                    .map(String::from)
                    .into()
            }
            Self::Turbo => {
                let ids = tasks.iter().map(|task| format!("{}#{}", task.project, task.name));
                ["turbo".into(), "run".into()].into_iter().chain(ids).collect()
            }
        };
        words.into_iter().map(Word::literal).collect()
    }

    /// From what `nx --graph` or `turbo --dry=json` gives for `command`. `None` if that is not understood in full.
    pub fn tasks_in(self, answer: &Value, command: &Step, tree: &Tree) -> Option<Vec<Task>> {
        let arguments = || command.arguments().flat_map(|word| word.split([',', '=']));
        let named: BTreeSet<&str> = arguments().collect();
        let text = |value: &Value| value.as_str().map(str::to_owned);
        let is_requested = |project: &str, name: &str, separator: char| {
            named.contains(name) || named.contains(format!("{project}{separator}{name}").as_str())
        };
        let tasks: Option<Vec<Task>> = match self {
            // What follows is handed on to the scripts.
            Self::Turbo if named.contains("--") => None,
            Self::Turbo => {
                let task = |task: &Value| {
                    let (project, name) = (text(&task["package"])?, text(&task["task"])?);
                    let dir = RepoPath::root().join(task["directory"].as_str()?)?;
                    Some(Task {
                        is_requested: is_requested(&project, &name, '#'),
                        work: Work::Script(name.clone()),
                        project,
                        name,
                        dir,
                    })
                };
                answer["tasks"].as_array()?.iter().filter(|task| task["command"] != "<NONEXISTENT>").map(task).collect()
            }
            Self::Nx => {
                let task = |task: &Value| {
                    let (project, name) = (text(&task["target"]["project"])?, text(&task["target"]["target"])?);
                    let about = &answer["graph"]["nodes"][&project]["data"];
                    let root = RepoPath::root().join(about["root"].as_str()?)?;
                    let overrides = task["overrides"].as_object().into_iter().flatten();
                    let has_overrides =
                        overrides.into_iter().any(|(_, value)| value.as_array().is_none_or(|all| !all.is_empty()));
                    (!has_overrides && task["target"]["configuration"].is_null()
                        || !is_requested(&project, &name, ':'))
                    .then_some(())?;
                    let work = nx_work(&about["targets"][&name], &root).filter(|_| !has_env_file(tree, &root));
                    let (dir, work) = work.unwrap_or((root, Work::Other));
                    Some(Task { is_requested: is_requested(&project, &name, ':'), project, name, dir, work })
                };
                answer["tasks"]["tasks"].as_object()?.values().map(task).collect()
            }
        };
        tasks.filter(|tasks| tasks.is_empty() || tasks.iter().any(|task| task.is_requested))
    }
}

/// Nx loads these into each task's environment.
fn has_env_file(tree: &Tree, project: &RepoPath) -> bool {
    let is_one = |path: &&RepoPath| {
        (path.name().starts_with(".env") || path.name().ends_with(".env"))
            && !["example", "sample", "template"].iter().any(|word| path.name().contains(word))
    };
    tree.entries().keys().filter(is_one).any(|path| path.parent().is_root() || path.parent() == *project)
}

fn nx_work(target: &Value, root: &RepoPath) -> Option<(RepoPath, Work)> {
    let options = &target["options"];
    match target["executor"].as_str()? {
        "nx:run-script" => Some((root.clone(), Work::Script(options["script"].as_str()?.into()))),
        "nx:run-commands" if options.as_object()?.keys().all(|name| PLAIN_OPTIONS.contains(&name.as_str())) => {
            let listed =
                options["commands"].as_array().map_or(std::slice::from_ref(&options["command"]), Vec::as_slice);
            let line = |line: &Value| line.as_str().filter(|line| !line.contains("{args")).map(str::to_owned);
            let dir = RepoPath::root().join(options["cwd"].as_str().unwrap_or("."))?;
            Some((dir, Work::Lines(listed.iter().map(line).collect::<Option<_>>()?)))
        }
        _ => None,
    }
}
