//! The gate of a TypeScript project: runs the steps that each check consists of.

use std::sync::{Arc, Mutex, PoisonError};

use async_trait::async_trait;
use forge_seam::{
    Check, CheckName, Detected, Digest, Fault, Finding, Gate, Job, Outcome, Reach, RepoPath, Status, Tree,
};

use crate::project::{Project, Step, Tool};
use crate::site::Site;
use crate::types::Compilers;
use crate::{detect, lint, runners, syntax};

const OWN_CHECKS: [CheckName; 3] = [CheckName::Types, CheckName::Lint, CheckName::Tests];

pub struct TypeScriptGate {
    site: Arc<Site>,
    compilers: Compilers,
    project: Mutex<Option<(Digest, Arc<Project>)>>,
}

impl TypeScriptGate {
    pub fn new(site: Site) -> Self {
        let site = Arc::new(site);
        Self { compilers: Compilers::new(site.clone()), site, project: Mutex::default() }
    }

    fn project(&self, tree: &Tree) -> Arc<Project> {
        let key = Project::inputs_of(tree);
        let mut known = self.project.lock().unwrap_or_else(PoisonError::into_inner);
        known.take_if(|(earlier, _)| *earlier != key);
        known.get_or_insert_with(|| (key, Arc::new(Project::read(tree)))).1.clone()
    }

    async fn run_step(&self, check: CheckName, step: &Step, job: &Job) -> Result<Outcome, Fault> {
        match step.tool {
            Tool::Tsc if check == CheckName::Types => self.compilers.check(step, job).await,
            _ if job.reach < Reach::FirstFailure => Ok(Outcome::skipped("it has no fast path")),
            Tool::Eslint => lint::eslint(&self.site, step, job).await,
            Tool::Vitest => runners::vitest(&self.site, step).await,
            Tool::Tsc | Tool::Other => self.site.run_for_exit_code(check, step).await,
        }
    }
}

#[async_trait]
impl Gate for TypeScriptGate {
    fn inspect(&self, path: &RepoPath, content: &[u8]) -> Vec<Finding> {
        syntax::errors(path, content)
    }

    fn checks(&self) -> Vec<Check> {
        OWN_CHECKS.map(Check::own).to_vec()
    }

    async fn run(&self, check: Check, job: &Job) -> Outcome {
        let project = self.project(&job.tree);
        if let Some(fault) = project.fault.clone().or_else(|| detect::missing_dependencies(&self.site.root)) {
            return Outcome::NoVerdict(fault);
        }
        let mut merged: Option<Outcome> = None;
        for step in project.steps(check.name) {
            let outcome = Outcome::from(self.run_step(check.name, step, job).await);
            let failed = outcome.status() == Status::Failed;
            merged = Some(merged.take().into_iter().fold(outcome, |later, earlier| earlier.merge(later)));
            if failed && job.reach < Reach::Everything {
                break;
            }
        }
        merged.unwrap_or_else(|| Outcome::absent(Project::why_absent(check.name)))
    }

    fn depends_on(&self, path: &RepoPath) -> bool {
        let is_config =
            path.extension() == "json" && (path.name() == "package.json" || path.name().starts_with("tsconfig"));
        is_config || syntax::is_source(path) || matches!(path.extension(), "vue" | "svelte" | "astro" | "snap")
    }

    fn explain(&self, tree: &Arc<Tree>) -> Vec<Detected> {
        self.project(tree).explain(&self.site, &OWN_CHECKS)
    }
}
