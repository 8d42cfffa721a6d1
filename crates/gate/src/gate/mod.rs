//! The gate for one repo and one base. `forge gate`, a watch, the MCP server, hooks and runs all open it here.

mod baseline;
mod fixes;
mod schedule;

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use forge_changes::{Originals, StateDir};
use forge_config::CheckOptions;
use forge_host::{Git, in_background, in_place};
use forge_seam::{
    CheckName, Detected, Digest, Fault, Finding, History, Navigator, RepoPath, Report, Shard, Tree, Verdict,
};

use crate::allowances::Allowances;
use crate::base::{BaseCommit, read_base};
use crate::history::IgnoredFiles;
use crate::project::Project;
use crate::repo::Repo;
use crate::runner::Runner;
use crate::scratch::Scratch;
use crate::settings::{self, GateSettings};
use schedule::Trail;

pub use baseline::Baseline;
pub use fixes::FixTarget;

#[derive(Clone, Default)]
pub struct GateRequest {
    pub options: CheckOptions,
    pub base: Base,
    pub author: Author,
    /// The checks to run. Empty means all.
    pub only: Vec<CheckName>,
    pub shard: Option<Shard>,
    /// The rules also report what the base already had, as warnings.
    pub shows_old_findings: bool,
    /// Whatever failed on the base too is excused, even if it may hide a new failure.
    pub excuses_old_failures: bool,
}

/// What the tree is compared with.
#[derive(Clone, Default)]
pub enum Base {
    #[default]
    None,
    /// The commit at which HEAD left this ref, or else the one that CI and the branches point to.
    Git(Option<String>),
    /// With what the ignored files were that the change has written.
    Snapshot(Arc<Tree>, Originals),
}

/// Who made the change.
#[derive(Clone, Default)]
pub enum Author {
    /// New code may follow the habits of the code around it, and the settings may lower findings to warnings.
    #[default]
    Person,
    /// Neither holds, but the tests that the user's `task` names may be edited.
    Model { task: String },
}

pub struct Gate {
    project: Project,
    allowed: Allowances,
    base: Option<Arc<Tree>>,
    /// If the base had conflicts, it has our side of them, and this has theirs.
    other_side: Option<Arc<Tree>>,
    history: Option<Arc<dyn History>>,
    state: StateDir,
    base_commit: Option<BaseCommit>,
    invalid_grants: Vec<String>,
    live: Arc<Runner>,
    scratch: Arc<Scratch>,
    trail: Mutex<Trail>,
    last_checked: Mutex<Option<Digest>>,
}

/// A verdict, with all that a report on it shows.
pub struct GateResult {
    pub report: Report,
    /// Set if the checks could not even be started.
    pub fault: Option<Fault>,
    pub base: Option<BaseCommit>,
    pub root: PathBuf,
    /// The file that a finding is shown at if a format needs one and it has none.
    pub manifest: &'static str,
}

impl GateResult {
    pub fn new(project: &Project, base: Option<&BaseCommit>, judged: Result<Report, Fault>) -> Self {
        let (report, fault) = judged.map_or_else(|fault| (Report::default(), Some(fault)), |report| (report, None));
        Self {
            report,
            fault,
            base: base.cloned(),
            root: project.workspace.root().into(),
            manifest: project.workspace.layout().manifest,
        }
    }

    pub fn why_no_verdict(&self) -> Option<Fault> {
        self.fault.clone().or_else(|| (self.report.verdict() == Verdict::NoVerdict).then(|| self.report.fault()))
    }
}

impl Gate {
    /// The settings are the base's, wherever the repo's present ones are looser.
    #[tracing::instrument(name = "open", level = "debug", skip_all)]
    pub async fn open(repo: &Repo, project: Project, request: GateRequest) -> Result<Self, Fault> {
        let GateRequest { mut options, base, author, only, shard, shows_old_findings, excuses_old_failures } = request;
        options.prove |= only.contains(&CheckName::Proof);
        let (mut base_commit, mut invalid_grants, mut originals) = (None, Vec::new(), None);
        let mut other_side = None;
        let base = match base {
            Base::None => None,
            Base::Snapshot(tree, ignored) => {
                originals = Some(ignored);
                let unmerged = Git::at(&repo.root).map(|git| git.unmerged()).unwrap_or_default();
                let sides = in_place(|| crate::conflicts::sides(&tree, &unmerged)).map(|sides| sides.map(Arc::new));
                other_side = sides.as_ref().map(|[_, theirs]| theirs.clone());
                Some(sides.map_or(tree, |[ours, _]| ours))
            }
            Base::Git(asked) => {
                repo.validate(&project, &options)?;
                read_base(project.workspace.clone(), asked).await?.map(|found| {
                    options.allow.extend(found.granted);
                    (base_commit, invalid_grants) = (Some(found.commit), found.invalid_grants);
                    Arc::new(found.tree)
                })
            }
        };
        let at_base = base.as_ref().map(|tree| settings::text_in(tree, &repo.root));
        let in_force = repo.settings_in_force(&options.allow, at_base);
        let mut allowed = Allowances { excuses_old_failures, ..Allowances::of(&options.allow) };
        match author {
            Author::Person => (allowed.lowered, allowed.follow_customs) = (in_force.integrity.warn.clone(), true),
            Author::Model { task } => base.iter().for_each(|tree| allowed.add_files_named_in(&task, tree)),
        }
        tracing::debug!(allowed = ?Vec::from_iter(allowed.given.iter().map(ToString::to_string)));
        let mut settings = GateSettings { only, ..GateSettings::new(&in_force, &options) };
        (settings.options.shard, settings.options.shows_old_findings) = (shard, shows_old_findings);
        settings.options.other_checkouts = in_place(|| Git::worktrees_in(&repo.root));
        let live = Arc::new(Runner::new(project.clone(), &settings));
        let scratch = Arc::new(Scratch::new(project.clone(), settings));
        let history = base
            .clone()
            .map(|base| Arc::new(IgnoredFiles { workspace: project.workspace.clone(), base, originals }) as _);
        Ok(Self {
            trail: Trail::from(&base),
            last_checked: Mutex::default(),
            other_side,
            history,
            state: repo.state(),
            project,
            allowed,
            base,
            base_commit,
            invalid_grants,
            live,
            scratch,
        })
    }

    /// Takes over the warm checkers of the task before, if that had the same project.
    pub fn reusing(self, earlier: &Self) -> Self {
        match Arc::ptr_eq(&self.project.workspace, &earlier.project.workspace) {
            true => Self { live: earlier.live.clone(), scratch: earlier.scratch.clone(), ..self },
            false => self,
        }
    }

    pub fn project(&self) -> &Project {
        &self.project
    }

    pub fn base(&self) -> Option<&Arc<Tree>> {
        self.base.as_ref()
    }

    pub fn base_commit(&self) -> Option<&BaseCommit> {
        self.base_commit.as_ref()
    }

    pub fn allowed(&self) -> &Allowances {
        &self.allowed
    }

    /// A warning for each trailer or label that allows nothing.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        self.invalid_grants.iter().map(|text| {
            format!(
                "`{text}` allows nothing: a trailer or label takes test-edits, suppressions, config, rules or proof."
            )
        })
    }

    pub fn result(&self, judged: Result<Report, Fault>) -> GateResult {
        GateResult::new(&self.project, self.base_commit(), judged)
    }

    pub fn navigator(&self) -> &dyn Navigator {
        self.live.gate().navigator()
    }

    /// The syntax errors in a file's content.
    pub fn inspect(&self, path: &RepoPath, content: &[u8]) -> Vec<Finding> {
        in_place(|| self.live.gate().inspect(path, content))
    }

    /// What a finding with this code means, and the honest way to fix it.
    pub fn help(&self, code: &str) -> Option<String> {
        self.live.gate().help(code)
    }

    /// What was detected in `tree`, and why.
    pub fn explain(&self, tree: &Arc<Tree>) -> Vec<Detected> {
        self.live.gate().explain(tree)
    }

    /// Whether a change to `path` is likely to change a verdict.
    pub fn depends_on(&self, path: &RepoPath) -> bool {
        self.live.gate().depends_on(path)
    }

    /// Whether a check has been seen to depend on this ignored file.
    pub fn has_read(&self, ignored: &RepoPath) -> bool {
        self.live.has_read(ignored)
    }

    pub async fn warm_up(&self, tree: &Arc<Tree>) {
        self.live.note_kept_open();
        let workspace = self.project.workspace.clone();
        tokio::join!(self.live.gate().warm_up(tree), in_background(move || workspace.notice_installs()));
    }
}
