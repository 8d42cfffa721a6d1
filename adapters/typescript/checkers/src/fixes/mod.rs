//! What tools can fix without a model: imports, the linters' safe fixes, and formatting.

mod imports;
mod tools;

use std::collections::BTreeMap;

use forge_host::in_place;
use forge_seam::{CheckName, Finding, Fix, Job, RepoPath};
use forge_ts_project::{Project, Tool};
use forge_ts_tools::Context;
use tracing::instrument;

use crate::lint::Linters;

#[derive(Default)]
pub struct Fixer {
    formatters: tools::Formatters,
}

impl Fixer {
    /// One kind of fix for each file, since the findings' places hold only for the text that they were made on.
    #[instrument(name = "autofix", level = "debug", skip_all, fields(errors = errors.len()))]
    pub async fn fixes(
        &self,
        cx: &Context,
        project: &Project,
        linters: &Linters,
        job: &Job,
        errors: &[Finding],
    ) -> Vec<Fix> {
        let mut by_file: BTreeMap<&RepoPath, Vec<&Finding>> = BTreeMap::new();
        errors
            .iter()
            .filter_map(|error| Some((error.path.as_ref()?, error)))
            .for_each(|(path, error)| by_file.entry(path).or_default().push(error));
        let mut fixes = Vec::new();
        for (path, errors) in by_file {
            let Some(whole) = in_place(|| job.tree.raw(path)).and_then(|bytes| String::from_utf8(bytes).ok()) else {
                continue;
            };
            let text = whole.trim_start_matches('\u{feff}');
            let has = |check: CheckName| errors.iter().any(|error| error.check == check);
            let step = |check: CheckName, is_fit: &dyn Fn(Tool) -> bool| {
                let steps = project.steps(check).map(|planned| &planned.step);
                steps
                    .filter(|step| is_fit(step.tool) && step.is_pointed_at(path))
                    .max_by_key(|step| step.dir.as_str().len())
            };
            let mut fixed = imports::fix(cx, job, path, text, &errors).await;
            if let (None, Some(step)) = (
                &fixed,
                step(CheckName::Lint, &|tool| tool.check() == Some(CheckName::Lint))
                    .filter(|_| errors.iter().any(|error| error.check == CheckName::Lint && error.fixable)),
            ) {
                let rules: Vec<&str> =
                    errors.iter().filter(|error| error.fixable).map(|error| error.code.as_str()).collect();
                let linted = match step.tool {
                    Tool::Eslint => linters.fix(cx, step, &job.tree, path, text, &rules).await,
                    _ => tools::rewrite_in_copy(cx, job, step, CheckName::Lint, path, text).await,
                };
                fixed = linted
                    .filter(|linted| linted != text)
                    .map(|linted| (linted, vec!["applied the linter's fixes".into()]));
            }
            if fixed.is_none() && has(CheckName::Format) {
                let step = step(CheckName::Format, &|_| true)
                    .or(step(CheckName::Lint, &|tool| matches!(tool, Tool::Biome(_) | Tool::Oxfmt)));
                fixed = self
                    .formatters
                    .format(cx, job, step, path, text)
                    .await
                    .map(|formatted| (formatted, vec!["formatted it".into()]));
            }
            let mark = &whole[..whole.len() - text.len()];
            fixes.extend(fixed.filter(|(fixed, _)| fixed != text).map(|(fixed, done)| Fix {
                path: path.clone(),
                content: format!("{mark}{fixed}").into(),
                done,
            }));
        }
        fixes
    }
}
