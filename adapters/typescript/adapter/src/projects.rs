//! The project that a tree holds, read again only when its settings change.

use std::collections::btree_map::{BTreeMap, Entry};
use std::sync::{Arc, Mutex, PoisonError};

use forge_host::in_place;
use forge_seam::{Digest, Tree};
use forge_ts_project::{Project, Step, Task, TaskGraphs, TaskRunner, installed};
use forge_ts_syntax::files::is_config;
use forge_ts_tools::Context;
use serde_json::Value;

type Answers = BTreeMap<String, Option<Vec<Task>>>;

#[derive(Default)]
pub struct Projects {
    /// The latest, with the id of its tree and the digest of its inputs.
    read: Mutex<Option<(Digest, Digest, Arc<Project>)>>,
    asked: tokio::sync::Mutex<Asked>,
}

#[derive(Default)]
struct Asked {
    /// The digest of the settings for which the answers hold.
    settings: Option<Digest>,
    answers: Answers,
    /// A project as it was read, and with the answers.
    latest: Option<[Arc<Project>; 2]>,
}

impl Projects {
    /// As far as the files tell.
    pub fn read(&self, cx: &Context, tree: &Tree) -> Arc<Project> {
        in_place(|| {
            let mut known = self.read.lock().unwrap_or_else(PoisonError::into_inner);
            if let Some((_, _, project)) = known.as_ref().filter(|(id, ..)| *id == tree.id()) {
                return project.clone();
            }
            let inputs = Project::inputs_of(tree);
            let same = known.take().filter(|(_, earlier, _)| *earlier == inputs).map(|(.., project)| project);
            let project = same.unwrap_or_else(|| {
                let _span = tracing::debug_span!("read_project").entered();
                Arc::new(Project::read(&cx.root, tree, &cx.options))
            });
            known.insert((tree.id(), inputs, project)).2.clone()
        })
    }

    /// With the tasks that Nx or Turborepo would run.
    pub async fn with_tasks(&self, cx: &Context, tree: &Tree) -> Arc<Project> {
        let read = self.read(cx, tree);
        if read.task_commands.is_empty() {
            return read;
        }
        let (mut asked, settings) = (self.asked.lock().await, Some(settings_of(tree)));
        if asked.settings != settings {
            *asked = Asked { settings, ..Asked::default() };
        }
        if let Some([_, project]) = asked.latest.as_ref().filter(|[earlier, _]| Arc::ptr_eq(earlier, &read)) {
            return project.clone();
        }
        let mut project = read.clone();
        // A task may call the runner again.
        loop {
            let mut is_complete = true;
            for command in &project.task_commands {
                let is_installed =
                    |runner: &TaskRunner| cx.uses_plug_and_play() || installed(&cx.root, runner.package()).is_some();
                let Some(runner) = TaskRunner::of(&command.words).filter(is_installed) else { continue };
                is_complete = false;
                if let Entry::Vacant(unanswered) = asked.answers.entry(command.key()) {
                    let tasks =
                        ask(cx, runner, command).await.and_then(|answer| runner.tasks_in(&answer, command, tree));
                    unanswered.insert(tasks);
                }
            }
            if is_complete {
                return asked.latest.insert([read, project])[1].clone();
            }
            let graphs = TaskGraphs::new(asked.answers.clone());
            project = Arc::new(in_place(|| Project::read_with(&cx.root, tree, &cx.options, &graphs)));
        }
    }
}

/// Nx's plugins infer tasks from the tools' config files.
fn settings_of(tree: &Tree) -> Digest {
    let files = tree.entries().iter().filter(|(path, entry)| {
        path.name().starts_with(".env")
            || !entry.ignored && (is_config(path) || matches!(path.extension(), "json" | "jsonc" | "yaml"))
    });
    let listing: String = files.map(|(path, entry)| format!("{path}\0{}", entry.digest)).collect();
    Digest::of(format!("{}{listing}", tree.epoch()).as_bytes())
}

/// What the runner would do for `command`. It asks about all projects, since the runner's base may not be the gate's.
#[tracing::instrument(name = "task_graph", level = "debug", skip_all, fields(%command))]
async fn ask(cx: &Context, runner: TaskRunner, command: &Step) -> Option<Value> {
    let mut command = command.without(&["--affected", "--uncommitted", "--untracked"], &["--base", "--head"]);
    if runner == TaskRunner::Turbo {
        let printed = cx.run(&command, &["--dry=json"]).await.ok().filter(|done| done.succeeded())?.stdout;
        return serde_json::from_str(&printed[printed.find('{')?..]).ok();
    }
    command
        .words
        .iter_mut()
        .filter(|word| word.value == "affected")
        .for_each(|word| *word = forge_seam::shell::Word::literal("run-many"));
    command.script_env.push(("NX_DAEMON".into(), "false".into()));
    let temp = cx.temp_dir().ok()?;
    let file = temp.path().join("graph.json");
    cx.run(&command, &[&format!("--graph={}", file.display())]).await.ok()?;
    serde_json::from_slice(&in_place(|| std::fs::read(file)).ok()?).ok()
}
