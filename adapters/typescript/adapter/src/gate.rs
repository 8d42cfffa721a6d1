//! The gate of a TypeScript project: runs the steps that each check consists of.

use std::collections::HashSet;
use std::sync::Arc;

use async_trait::async_trait;
use forge_host::{in_background, in_place};
use forge_seam::{
    Aspect, Check, CheckName, Detected, Fault, FaultKind, Finding, Fix, Focus, Input, Job, Lookup, MapEntry, Navigator,
    Origin, Outcome, Reach, Refactoring, RepoPath, Rewrite, StackGate, Status, Symbol, Tree, VisibleFiles,
};
use forge_ts_checkers::{
    Compilers, Fixer, Linters, Preparer, Runners, astro_check, count_lines_as_editors_do, floor, format, ngc,
    run_for_exit_code, run_preserving, run_with_annotations, svelte_check,
};
use forge_ts_navigation::{self as navigation, Checker};
use forge_ts_project::{
    Manager, OWN_CHECKS, Project, Role, Step, Tool, foreign_link, missing_dependencies, stale_lockfile,
};
use forge_ts_rules::Rules;
use forge_ts_syntax::files;
use forge_ts_tools::{Context, with_node};
use tracing::{Instrument, instrument};

use crate::explain;
use crate::oversize::Oversize;
use crate::projects::Projects;

const ADDITIONS: [CheckName; 5] =
    [CheckName::Types, CheckName::Lint, CheckName::Rules, CheckName::Integrity, CheckName::Format];

pub struct TypeScriptGate {
    cx: Arc<Context>,
    compilers: Compilers,
    linters: Linters,
    runners: Runners,
    preparer: Preparer,
    rules: Arc<Rules>,
    fixer: Fixer,
    oversize: Oversize,
    projects: Projects,
}

impl TypeScriptGate {
    pub fn new(cx: Context) -> Self {
        let cx = Arc::new(cx);
        Self {
            compilers: Compilers::new(cx.clone()),
            cx,
            linters: Linters::default(),
            runners: Runners::default(),
            preparer: Preparer::default(),
            rules: Arc::default(),
            fixer: Fixer::default(),
            oversize: Oversize::default(),
            projects: Projects::default(),
        }
    }

    fn project(&self, tree: &Tree) -> Arc<Project> {
        self.projects.read(&self.cx, tree)
    }

    async fn run_check(&self, check: Check, job: &Job) -> Outcome {
        // Integrity says itself what it cannot read.
        if check.name != CheckName::Integrity
            && let Some(finding) = in_place(|| self.oversize.finding(&self.cx, job, check.name))
        {
            let project = self.project(&job.tree);
            return match check.origin {
                Origin::Addition => Outcome::skipped("a file is too large"),
                Origin::Project if project.steps(check.name).count() == 0 => {
                    Outcome::absent(project.why_absent(check.name))
                }
                Origin::Project => Outcome::judged("nothing", vec![finding]),
            };
        }
        if check.name == CheckName::Rules {
            return self.run_rules(job).await;
        }
        if check.name == CheckName::Integrity {
            return forge_ts_integrity::check(&self.cx, &self.project(&job.tree), job).await;
        }
        let project = self.projects.with_tasks(&self.cx, &job.tree).await;
        if let Some(budget) = self.cx.options.proof.filter(|_| check.name == CheckName::Proof) {
            return forge_ts_proof::check(&self.cx, &project, job, budget).await.into();
        }
        let obstacle = || missing_dependencies(&self.cx.root).or_else(|| foreign_link(&self.cx.root, &project));
        match (project.fault.clone().or_else(|| in_place(obstacle)), check.origin) {
            (Some(fault), Origin::Project) => Outcome::NoVerdict(fault),
            (Some(fault), Origin::Addition) => Outcome::skipped(fault.cause),
            (None, Origin::Project) if check.name == CheckName::Tests => self.run_tests(&project, job).await,
            (None, Origin::Project) => self.run_own(check.name, &project, job).await,
            (None, Origin::Addition) => match self.run_addition(check.name, &project, job).await {
                // Without a network, the gate does what it can.
                Err(fault) if fault.kind == FaultKind::NotInstalled => Outcome::skipped(fault.cause),
                other => other.into(),
            },
        }
    }

    async fn run_rules(&self, job: &Job) -> Outcome {
        let mut outcome: Outcome = self.rules.check(&self.cx, job).await.into();
        if let Some((base, findings)) = job.base.as_ref().filter(|_| job.reach.is_whole()).zip(outcome.findings_mut()) {
            let project = self.project(&job.tree);
            findings
                .extend(in_place(|| stale_lockfile(Manager::of(&self.cx.root), &project.packages, base, &job.tree)));
        }
        outcome
    }

    async fn run_tests(&self, project: &Project, job: &Job) -> Outcome {
        self.cx.observer.tampering(&job.tree);
        let mut outcome = self.run_own(CheckName::Tests, project, job).await;
        outcome
            .observed_mut()
            .into_iter()
            .for_each(|observed| observed.tampering = self.cx.observer.tampering(&job.tree));
        outcome
    }

    async fn run_own(&self, check: CheckName, project: &Project, job: &Job) -> Outcome {
        // A fast path that passes has proved nothing anyway, so only one that fails needs fresh generated files.
        if job.reach.is_quick() && self.preparer.has_run() {
            let outcome = self.run_steps(check, project, job).await;
            if outcome.status() != Status::Failed {
                return outcome;
            }
        }
        match self.preparer.ensure(&self.cx, project, job, check).await {
            // The compiler usually says better why a build failed.
            Some(failure) if check == CheckName::Types => self.run_steps(check, project, job).await.merge(failure),
            Some(failure) => failure,
            None => self.run_steps(check, project, job).await,
        }
    }

    async fn run_steps(&self, check: CheckName, project: &Project, job: &Job) -> Outcome {
        let mut merged = Outcome::absent(project.why_absent(check));
        let can_measure = || project.steps(check).any(|planned| planned.step.tool.reports_test_names());
        if check == CheckName::Tests && self.cx.options.coverage.is_some() && !can_measure() {
            let remedy = "Take `coverage` out of forge.toml, and let the test script enforce it.";
            return Outcome::NoVerdict(Fault::new("`coverage` needs Vitest, Jest, node --test or bun test", remedy));
        }
        let affected = project.affected(job);
        for (position, planned) in project.steps(check).enumerate() {
            let step = &planned.step;
            let is_covered = merged.tests().iter().any(|test| test.path.within(&step.dir).is_some());
            let is_needed = planned.role != Role::ChecksIfAffected || (affected.contains(&&step.dir) && !is_covered);
            // A runner that names its tests splits them among the shards itself.
            let is_sharded_by_step = check == CheckName::Tests && !step.tool.reports_test_names();
            let outcome = match self.cx.options.shard {
                _ if !is_needed => {
                    tracing::debug!(%step, dir = %step.dir, is_covered, "not needed for this change");
                    continue;
                }
                Some(shard) if is_sharded_by_step && !shard.takes(position) => {
                    Outcome::judged("none in this shard", Vec::new())
                }
                _ => self.run_step(check, step, job).await.into(),
            };
            merged = outcome_after(merged, outcome);
            if merged.status() == Status::Failed && job.reach < Reach::Everything && job.reach != Reach::Named {
                break;
            }
        }
        if check == CheckName::Types { without_repeats(merged) } else { merged }
    }

    #[instrument(name = "step", level = "debug", skip_all, fields(command = %step, dir = %step.dir))]
    async fn run_step(&self, check: CheckName, step: &Step, job: &Job) -> Result<Outcome, Fault> {
        let cx = &*self.cx;
        let mut outcome = match step.tool {
            Tool::Tsc => self.compilers.check(step, job).await,
            Tool::Eslint => self.linters.run(cx, step, job).await,
            tool if tool.reports_test_names() && job.reach >= Reach::Likely => self.runners.run(cx, step, job).await,
            // The native compiler is fast enough to run whole after each edit.
            Tool::Tsgo if job.reach == Reach::Users && job.edited.iter().any(files::is_typescript) => {
                self.compilers.check_cold(step, job).await
            }
            _ if job.reach.is_quick() => Ok(Outcome::skipped("it has no fast path")),
            Tool::TscLike | Tool::Tsgo => self.compilers.check_cold(step, job).await,
            Tool::Ngc => ngc(cx, step).await,
            Tool::SvelteCheck => svelte_check(cx, step).await,
            Tool::AstroCheck => astro_check(cx, step).await,
            Tool::Oxlint | Tool::Biome(_) => run_with_annotations(cx, step).await,
            Tool::Prettier | Tool::Oxfmt => format::run_formatter(cx, step).await,
            // These start browsers, whose own sandbox needs the privileges that a watched process gives up.
            Tool::Opaque(CheckName::Tests) => run_for_exit_code(cx, check, &step.without(&["--watch"], &[])).await,
            _ => run_preserving(cx, check, &step.without(&["--watch", "--fix"], &[]), &job.tree).await,
        }?;
        if step.tool.is_compiler() || matches!(step.tool, Tool::Eslint | Tool::Jest | Tool::NodeTest) {
            outcome
                .findings_mut()
                .into_iter()
                .for_each(|findings| in_place(|| count_lines_as_editors_do(findings, &job.tree)));
        }
        // A project that lives with warnings does not want to hear of them on every change.
        let is_relevant = |finding: &Finding| {
            finding.is_error()
                || check == CheckName::Tests
                || finding.path.as_ref().is_some_and(|path| job.edited.contains(path))
        };
        outcome.findings_mut().into_iter().for_each(|findings| findings.retain(is_relevant));
        tracing::debug!(status = ?outcome.status(), findings = outcome.findings().len(), note = outcome.note());
        Ok(outcome)
    }

    async fn navigating<T>(&self, work: impl Future<Output = Result<T, String>>) -> Result<T, String> {
        with_node(&self.cx.launcher, &self.cx.root, work).await.map_err(|fault| fault.cause)?
    }

    async fn run_addition(&self, check: CheckName, project: &Project, job: &Job) -> Result<Outcome, Fault> {
        if job.reach.is_quick() {
            return Ok(Outcome::skipped("it has no fast path"));
        }
        self.preparer.ensure(&self.cx, project, job, check).await;
        match check {
            CheckName::Types => self.run_types_floor(project, job).await,
            CheckName::Lint => floor::lint(&self.cx, job).await,
            _ => format::changed_files(&self.cx, project, job).await,
        }
    }

    async fn run_types_floor(&self, project: &Project, job: &Job) -> Result<Outcome, Fault> {
        let mut merged = floor::strict_types(&self.cx, &self.compilers, project, job).await?;
        merged
            .findings_mut()
            .into_iter()
            .for_each(|findings| in_place(|| count_lines_as_editors_do(findings, &job.tree)));
        for step in in_place(|| floor::unchecked_members(&self.cx, project, job)) {
            // One that cannot be compiled by itself was never meant to be.
            let outcome = self.run_step(CheckName::Types, step, &Job::on(job.tree.clone(), Reach::Everything)).await;
            merged = outcome.into_iter().fold(merged, outcome_after);
        }
        Ok(without_repeats(merged))
    }
}

/// Two compilers may see the same file.
fn without_repeats(mut outcome: Outcome) -> Outcome {
    let mut seen = HashSet::new();
    let is_first = |finding: &Finding| seen.insert((finding.identity(), finding.line, finding.column));
    outcome.findings_mut().map(|findings| findings.retain(is_first)).unwrap_or_default();
    outcome
}

/// Merges, but an outcome of any step says more than that there are no steps.
fn outcome_after(earlier: Outcome, later: Outcome) -> Outcome {
    if earlier.status() == Status::Absent { later } else { earlier.merge(later) }
}

#[async_trait]
impl StackGate for TypeScriptGate {
    fn inspect(&self, path: &RepoPath, content: &[u8]) -> Vec<Finding> {
        in_place(|| forge_ts_syntax::errors(path, content))
    }

    fn checks(&self) -> Vec<Check> {
        OWN_CHECKS
            .map(Check::own)
            .into_iter()
            .chain(ADDITIONS.into_iter().chain(self.cx.options.proof.map(|_| CheckName::Proof)).map(Check::addition))
            .collect()
    }

    #[instrument(name = "warm_up", level = "debug", skip_all)]
    async fn warm_up(&self, tree: &Arc<Tree>) {
        let project = self.project(tree);
        let (rules, cx, snapshot) = (self.rules.clone(), self.cx.clone(), tree.clone());
        tokio::spawn(in_background(move || rules.warm_up(&cx, &snapshot)).in_current_span());
        self.cx.graph.ask(tree, |_| ()).await;
        // In a workspace, which package will be edited is not known yet.
        if let Some(planned) = project.steps(CheckName::Lint).find(|planned| planned.step.tool == Tool::Eslint) {
            self.linters.warm_up(&self.cx, &planned.step, tree).await;
        }
    }

    #[instrument(name = "typescript", level = "debug", skip_all, fields(check = %check.name, origin = ?check.origin, reach = ?job.reach))]
    async fn run(&self, check: Check, job: &Job) -> Outcome {
        with_node(&self.cx.launcher, &self.cx.root, self.run_check(check, job)).await.unwrap_or_else(|fault| {
            // The project's own check of that name reports it.
            let has_own_check = check.origin == Origin::Addition && OWN_CHECKS.contains(&check.name);
            if has_own_check { Outcome::skipped(fault.cause) } else { Outcome::NoVerdict(fault) }
        })
    }

    async fn fixes(&self, job: &Job, errors: &[Finding]) -> Vec<Fix> {
        self.fixer.fixes(&self.cx, &self.project(&job.tree), &self.linters, job, errors).await
    }

    fn help(&self, code: &str) -> Option<String> {
        in_place(|| self.rules.help(code))
    }

    fn depends_on(&self, path: &RepoPath) -> bool {
        path.name() == "package.json" || files::is_tsconfig(path) || files::has_code(path) || path.extension() == "snap"
    }

    fn inputs(&self, tree: &Tree) -> Vec<Input> {
        // Native tools cannot be observed, but they follow the imports.
        let imported =
            self.cx.graph.unread_imports().into_iter().map(|path| Input { path: path.parent(), is_listed: true });
        self.cx.observer.hidden_inputs(tree).into_iter().map(|(input, _)| input).chain(imported).collect()
    }

    fn navigator(&self) -> &dyn Navigator {
        self
    }

    fn explain(&self, tree: &Arc<Tree>) -> Vec<Detected> {
        in_place(|| explain::facts(&self.cx, &self.project(tree), tree))
    }
}

#[async_trait]
impl Navigator for TypeScriptGate {
    async fn look(&self, visible: &VisibleFiles, symbol: &Symbol, aspect: Aspect) -> Result<Lookup, String> {
        let project = &self.project(&visible.tree);
        let checker = Checker { cx: &self.cx, compilers: &self.compilers, project, visible };
        self.navigating(navigation::lookup(&checker, symbol, aspect)).await
    }

    async fn refactor(&self, visible: &VisibleFiles, refactoring: &Refactoring) -> Result<Rewrite, String> {
        let project = &self.project(&visible.tree);
        let checker = Checker { cx: &self.cx, compilers: &self.compilers, project, visible };
        self.navigating(navigation::refactor(&checker, refactoring)).await
    }

    async fn map(&self, visible: &VisibleFiles, focus: Focus, most: usize) -> Vec<MapEntry> {
        navigation::map(&self.cx, visible, focus, most).await
    }
}
