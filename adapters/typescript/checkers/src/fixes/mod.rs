//! What tools can mend without a model: imports, the linters' safe fixes, and formatting.

mod imports;
mod tools;

use std::collections::BTreeMap;

use forge_seam::{CheckName, Finding, Fix, Job, RepoPath};
use forge_ts_project::{Project, Tool};
use forge_ts_tools::Site;

use crate::lint::Linters;

#[derive(Default)]
pub struct Fixer {
    formatters: tools::Formatters,
}

impl Fixer {
    /// One kind of fix for each file, since the findings' places hold only for the text that they were made on.
    pub async fn fixes(
        &self,
        site: &Site,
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
            let Some(whole) = job.tree.raw(path).and_then(|bytes| String::from_utf8(bytes).ok()) else { continue };
            let text = whole.trim_start_matches('\u{feff}');
            let has = |check: CheckName| errors.iter().any(|error| error.check == check);
            let step = |check: CheckName, is_fit: &dyn Fn(Tool) -> bool| {
                let steps = project.steps(check).map(|planned| &planned.step);
                steps
                    .filter(|step| is_fit(step.tool) && step.is_pointed_at(path))
                    .max_by_key(|step| step.dir.as_str().len())
            };
            let mut mended = imports::mend(site, job, path, text, &errors).await;
            if let (None, Some(step)) = (
                &mended,
                step(CheckName::Lint, &|tool| tool.check() == Some(CheckName::Lint))
                    .filter(|_| errors.iter().any(|error| error.check == CheckName::Lint && error.fixable)),
            ) {
                let rules: Vec<&str> =
                    errors.iter().filter(|error| error.fixable).map(|error| error.code.as_str()).collect();
                let fixed = match step.tool {
                    Tool::Eslint => linters.fix(site, step, &job.tree, path, text, &rules).await,
                    _ => tools::in_the_lab(site, job, step, CheckName::Lint, path, text).await,
                };
                mended =
                    fixed.filter(|fixed| fixed != text).map(|fixed| (fixed, vec!["applied the linter's fixes".into()]));
            }
            if mended.is_none() && has(CheckName::Format) {
                let step = step(CheckName::Format, &|_| true)
                    .or(step(CheckName::Lint, &|tool| matches!(tool, Tool::Biome(_) | Tool::Oxfmt)));
                mended = self
                    .formatters
                    .format(site, job, step, path, text)
                    .await
                    .map(|formatted| (formatted, vec!["reformatted the code".into()]));
            }
            let mark = &whole[..whole.len() - text.len()];
            fixes.extend(mended.filter(|(mended, _)| mended != text).map(|(mended, done)| Fix {
                path: path.clone(),
                content: format!("{mark}{mended}").into(),
                done,
            }));
        }
        fixes
    }
}
