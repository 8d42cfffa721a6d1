//! Finding the repo, its settings and its adapter.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use forge_changes::{StateDir, open_store};
use forge_config::{Allowance, CheckOptions, Home, KEY_VARIABLE, Permit, REPO_FILE, Settings};
use forge_host::{Git, Journals, Launcher, Sandbox, SandboxOptions, Workspace};
use forge_seam::{Fault, Grant, Profile, RepoPath, RuleBook, StackAdapter};

use crate::allowances::Allowances;
use crate::project::{Project, SandboxStatus};

/// The first that recognises a project gets it, and the last gets any other.
pub type Adapters = Arc<dyn Fn(Launcher, &Home) -> Vec<Arc<dyn StackAdapter>> + Send + Sync>;

/// What is the same for every repo.
#[derive(Clone)]
pub struct Context {
    pub home: Home,
    pub adapters: Adapters,
}

#[derive(Clone)]
pub struct Repo {
    pub root: PathBuf,
    pub context: Context,
    /// Whether an adapter recognised a project there.
    pub detected: bool,
    /// The repo's settings over the user's.
    pub settings: Settings,
    pub own_settings: Settings,
    pub user_settings: Settings,
    /// Set in a scratch copy of a repo.
    pub isolation: Option<Isolation>,
    /// Its place among the adapters.
    adapter: usize,
}

/// What keeps the work in a scratch copy from reaching the original.
#[derive(Clone)]
pub struct Isolation {
    /// The copy's state is thrown away with it.
    pub state: Arc<tempfile::TempDir>,
    /// Files outside the copy that its sandbox has to hide.
    pub hidden: Vec<PathBuf>,
}

impl Isolation {
    pub fn hiding(hidden: Vec<PathBuf>) -> Result<Self, Fault> {
        let state = forge_host::scratch_folder().map_err(|error| Fault::no_room("make a folder", error))?;
        Ok(Self { state: Arc::new(state), hidden })
    }
}

#[derive(Default)]
pub struct ProjectOptions<'a> {
    /// No child gets these variables, nor forge's own key. The project's tests may need a provider's.
    pub hidden_variables: Vec<OsString>,
    /// Trees stay readable after the files have changed.
    pub keeps_contents: bool,
    /// The settings in force, if they are not the repo's present ones.
    pub settings: Option<&'a Settings>,
    /// Children run in a sandbox, which is open for these beside what the settings allow.
    pub sandbox: Option<&'a [Permit]>,
}

fn real(folder: &Path) -> Result<PathBuf, Fault> {
    let unusable =
        |error| Fault::usage(format!("cannot work in {}: {error}", folder.display()), "Name a folder that exists.");
    folder.canonicalize().map_err(unusable)
}

impl Context {
    pub fn adapters(&self) -> Vec<Arc<dyn StackAdapter>> {
        (self.adapters)(Launcher::new([KEY_VARIABLE.into()]), &self.home)
    }

    /// The repo that `start` lies in.
    pub fn find_repo(&self, start: &Path) -> Result<Repo, Fault> {
        let start = real(start)?;
        let git_root = Git::top_of(&start);
        // A stray manifest in the home folder does not make all of it one project.
        let below_home = start.ancestors().take_while(|folder| Some(*folder) != std::env::home_dir().as_deref()).last();
        self.open(&start, git_root.or(below_home).unwrap_or(&start), git_root.unwrap_or(&start), &[])
    }

    /// The repo at just `root`, which has no say in the model. `overrides` are lines of `KEY=VALUE` for the user's settings.
    pub fn repo_at(&self, root: &Path, overrides: &[String]) -> Result<Repo, Fault> {
        let root = real(root)?;
        let mut repo = self.open(&root, &root, &root, overrides)?;
        (repo.settings.model, repo.user_settings.notify) = (repo.user_settings.model.clone(), None);
        Ok(repo)
    }

    fn open(&self, start: &Path, ceiling: &Path, otherwise: &Path, overrides: &[String]) -> Result<Repo, Fault> {
        let all = self.adapters();
        let found = all.iter().enumerate().find_map(|(at, adapter)| Some((at, adapter.detect(start, ceiling)?)));
        let (detected, (adapter, root)) = (found.is_some(), found.unwrap_or((all.len() - 1, otherwise.to_owned())));
        let user_settings = Settings::of_user(&self.home.config, overrides)?;
        let own_settings = Settings::of_repo(&root, &self.home.config)?;
        let settings = own_settings.clone().over(user_settings.clone());
        Ok(Repo {
            root,
            context: self.clone(),
            detected,
            settings,
            own_settings,
            user_settings,
            isolation: None,
            adapter,
        })
    }
}

impl Repo {
    pub fn home(&self) -> &Home {
        &self.context.home
    }

    /// The same with the settings as they are now.
    pub fn reloaded(&self) -> Result<Self, Fault> {
        self.context.find_repo(&self.root)
    }

    /// `at_base` is the text of forge.toml at the base, where there is a base.
    pub fn settings_in_force(&self, allowed: &[Allowance], at_base: Option<Option<String>>) -> Settings {
        let may_change = Allowances::of(allowed).permit(Grant::Config, Some(&RepoPath::root().child(REPO_FILE)));
        match at_base.filter(|_| !may_change) {
            Some(text) => self
                .own_settings
                .clone()
                .no_looser_than(Settings::at_base(text.as_deref()))
                .over(self.user_settings.clone()),
            None => self.settings.clone(),
        }
    }

    pub fn state(&self) -> StateDir {
        match &self.isolation {
            Some(isolation) => StateDir::at(isolation.state.path().into()),
            None => StateDir::of(self.home(), &self.root),
        }
    }

    /// Fails if it is plain before anything has run that no work could be judged here.
    pub fn validate(&self, project: &Project, options: &CheckOptions) -> Result<(), Fault> {
        if !self.detected && self.settings.gate.is_empty() && options.commands.is_empty() {
            let (stack, manifest) = (project.adapter.name(), project.workspace.layout().manifest);
            return Err(Fault::new(
                format!("{} holds no {manifest}", self.root.display()),
                format!("Start forge in a {stack} project, or give it a command to judge by with --gate."),
            ));
        }
        // A misspelt rule is an error even where the base's settings are in force.
        self.rule_book(project, &options.profile).map(drop)
    }

    pub fn rule_book(&self, project: &Project, profiles: &[Profile]) -> Result<Box<dyn RuleBook>, Fault> {
        project.adapter.rule_book(&self.root, &self.settings.rule_settings(profiles)).map_err(Fault::into_usage)
    }

    pub fn project(&self) -> Result<Project, Fault> {
        self.project_with(ProjectOptions::default())
    }

    pub fn project_with(&self, options: ProjectOptions) -> Result<Project, Fault> {
        let (home, settings) = (self.home(), options.settings.unwrap_or(&self.settings));
        let adapter_with =
            |launcher: &Launcher| (self.context.adapters)(launcher.clone(), home).swap_remove(self.adapter);
        let launcher = Launcher::new(options.hidden_variables.into_iter().chain([KEY_VARIABLE.into()]));
        let (adapter, store) = (adapter_with(&launcher), options.keeps_contents.then(|| open_store(home)).transpose()?);
        let unreadable =
            |error| Fault::new(format!("cannot open {}: {error}", self.root.display()), "Check its permissions.");
        let workspace = Workspace::open(&self.root, adapter.toolchain().layout(), store).map_err(unreadable)?;
        workspace.keep_out(&[&home.config, &home.cache, &home.state, &home.keys()]);
        workspace.keep_out(&Vec::from_iter(self.other_checkouts().iter().map(PathBuf::as_path)));
        let workspace = Arc::new(workspace.with_private(settings.policy.private()?));
        let mut project = Project { workspace, adapter, launcher, sandbox: SandboxStatus::Off };
        if let Some(permits) = options.sandbox.filter(|_| settings.sandbox.enabled != Some(false)) {
            self.confine(&mut project, [&settings.sandbox.allow[..], permits].concat());
            project.adapter = adapter_with(&project.launcher);
        }
        Ok(project)
    }

    fn other_checkouts(&self) -> Vec<PathBuf> {
        Git::worktrees_in(&self.root).iter().map(|folder| folder.on_disk(&self.root)).collect()
    }

    fn confine(&self, project: &mut Project, permits: Vec<Permit>) {
        let (needs, cache) = (project.adapter.toolchain().sandbox_needs(&self.root), self.home().cache.clone());
        // It has to exist to be let in.
        forge_host::private_folder(&cache).ok();
        let mut private = self.home().private();
        forge_host::private_folder(self.state().path()).ok();
        private.push(self.state().path().into());
        private.extend(self.other_checkouts());
        private.extend(self.isolation.iter().flat_map(|isolation| isolation.hidden.clone()));
        match Sandbox::strongest(
            project.workspace.clone(),
            SandboxOptions {
                needs,
                permits: permits.clone(),
                cache,
                private,
                journals: Journals::new(&project.workspace, self.state().path()),
            },
        ) {
            Ok(sandbox) => {
                project.sandbox = sandbox
                    .shortfall()
                    .map_or(SandboxStatus::Full(permits), |why| SandboxStatus::WritesOnly(why.into()));
                project.launcher = project.launcher.clone().confined_to(sandbox);
            }
            Err(why) => project.sandbox = SandboxStatus::Unavailable(why),
        }
    }
}
