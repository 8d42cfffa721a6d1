//! The TypeScript gate, and acceptance.

use std::marker::PhantomData;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use async_trait::async_trait;
use forge_seam::{
    Check, CheckName, Detected, Finding, Fix, GateOptions, Input, Job, Navigator, Outcome, RepoPath, StackAdapter,
    StackGate, Tree,
};
use forge_typescript::TypeScript;

use crate::{Blueprint, acceptance};

pub struct AcceptingGate<B> {
    inner: Arc<dyn StackGate>,
    typescript: Arc<TypeScript>,
    root: PathBuf,
    options: GateOptions,
    blueprint: PhantomData<B>,
}

impl<B> AcceptingGate<B> {
    pub fn new(typescript: Arc<TypeScript>, root: &Path, options: GateOptions) -> Self {
        Self {
            inner: typescript.gate(root, options.clone()),
            typescript,
            root: root.into(),
            options,
            blueprint: PhantomData,
        }
    }
}

#[async_trait]
impl<B: Blueprint> StackGate for AcceptingGate<B> {
    fn inspect(&self, path: &RepoPath, content: &[u8]) -> Vec<Finding> {
        self.inner.inspect(path, content)
    }

    fn checks(&self) -> Vec<Check> {
        self.inner.checks().into_iter().chain([Check::own(CheckName::Acceptance)]).collect()
    }

    async fn warm_up(&self, tree: &Arc<Tree>) {
        self.inner.warm_up(tree).await;
    }

    async fn run(&self, check: Check, job: &Job) -> Outcome {
        match check.name {
            CheckName::Acceptance if self.options.commands.contains_key(&check.name) => {
                Outcome::absent("it is switched off")
            }
            CheckName::Acceptance => {
                acceptance::check::<B>(&self.typescript, &self.root, &self.options, &job.tree).await.into()
            }
            _ => self.inner.run(check, job).await,
        }
    }

    async fn fixes(&self, job: &Job, errors: &[Finding]) -> Vec<Fix> {
        self.inner.fixes(job, errors).await
    }

    fn help(&self, code: &str) -> Option<String> {
        self.inner.help(code)
    }

    fn depends_on(&self, path: &RepoPath) -> bool {
        self.inner.depends_on(path)
    }

    fn inputs(&self, tree: &Tree) -> Vec<Input> {
        self.inner.inputs(tree)
    }

    fn navigator(&self) -> &dyn Navigator {
        self.inner.navigator()
    }

    fn explain(&self, tree: &Arc<Tree>) -> Vec<Detected> {
        let template = Detected {
            topic: "template".into(),
            found: B::NAME.into(),
            why: "package.json or the plan names it".into(),
        };
        self.inner.explain(tree).into_iter().chain([template]).collect()
    }
}
