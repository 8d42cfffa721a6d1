//! Having the project's own formatter or linter rewrite a text, without touching the file.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use forge_host::in_place;
use forge_seam::{CheckName, Job, RepoPath};
use forge_ts_project::{Source, Step, Tool};
use forge_ts_tools::{Context, Helper, Rpc, WARM_NODE};
use serde_json::json;
use tracing::instrument;

/// A Prettier for each folder that it runs in.
#[derive(Default)]
pub struct Formatters(Mutex<HashMap<RepoPath, Arc<Rpc>>>);

impl Formatters {
    /// `None` for a file that was not formatted at the base, since the change would then drown in the formatter's.
    #[instrument(name = "format", level = "debug", skip_all, fields(%path))]
    pub async fn format(
        &self,
        cx: &Context,
        job: &Job,
        step: Option<&Step>,
        path: &RepoPath,
        text: &str,
    ) -> Option<String> {
        let floor = Step::of(&RepoPath::root(), &["prettier"], Source::Forge);
        let step = step.unwrap_or(&floor);
        let run = async |text: &str| match step.tool {
            Tool::Prettier => {
                let query = json!({"file": cx.absolute(path), "text": text, "config": step.value_of(&["--config"])});
                self.prettier(cx, step)?.call::<String>("format", query).await.ok()
            }
            _ => rewrite_in_copy(cx, job, step, CheckName::Format, path, text).await,
        };
        if let Some(before) = job.base.as_ref().and_then(|base| in_place(|| base.text(path))) {
            run(&before).await.filter(|formatted| *formatted == before)?;
        }
        run(text).await
    }

    fn prettier(&self, cx: &Context, step: &Step) -> Option<Arc<Rpc>> {
        let mut workers = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if !workers.get(&step.dir).is_some_and(|worker| worker.is_alive()) {
            let worker = Rpc::helper(cx, step, WARM_NODE, Helper::PrettierWorker, &[]).ok()?;
            workers.insert(step.dir.clone(), Arc::new(worker));
        }
        workers.get(&step.dir).cloned()
    }
}

/// oxlint, oxfmt and Biome start in an instant, but rewrite only files on disk.
#[instrument(name = "rewrite_in_copy", level = "debug", skip_all, fields(%path, tool = ?step.tool))]
pub async fn rewrite_in_copy(
    cx: &Context,
    job: &Job,
    step: &Step,
    check: CheckName,
    path: &RepoPath,
    text: &str,
) -> Option<String> {
    let mut argv = match (step.tool, check) {
        (Tool::Oxlint, CheckName::Lint) => vec!["oxlint", "--fix"],
        (Tool::Biome(_), CheckName::Lint) => vec!["biome", "lint", "--write"],
        (Tool::Biome(_), _) => vec!["biome", "format", "--write"],
        (Tool::Oxfmt, CheckName::Format) => vec!["oxfmt", "--write"],
        _ => return None,
    };
    let config =
        ["-c", "--config", "--config-path"].into_iter().find_map(|option| Some([option, step.value_of(&[option])?]));
    argv.extend(config.into_iter().flatten());
    let tree = Arc::new(job.tree.with([(path.clone(), Some((job.tree.entries().get(path)?.kind, text.into())))]));
    let folder = job.scratch.as_ref()?.lay_out(&tree).await.ok()?;
    let cx = cx.moved_to((*folder).as_ref());
    cx.run(&Step::of(&step.dir, &argv, Source::Forge), &[&cx.absolute(path)]).await.ok()?;
    in_place(|| std::fs::read_to_string(cx.absolute(path))).ok()
}
