//! Finding the repo, its settings and its adapter.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use forge_core::{Allowances, GateSettings, Stack};
use forge_host::{Launcher, Store, Workspace};
use forge_seam::{Digest, Fault, GateOptions, Grant, RepoPath, StackAdapter};
use forge_typescript::TypeScript;

use crate::args::CheckArgs;
use crate::exit::Failure;
use crate::home::Home;
use crate::report::Spinner;
use crate::settings::{REPO_FILE, Settings, audit};

pub struct Repo {
    pub root: PathBuf,
    /// Whether an adapter recognised a project there.
    pub detected: bool,
    pub home: Home,
    /// The repo's settings over the user's.
    pub settings: Settings,
    own: Settings,
    user: Settings,
}

fn adapter(launcher: Launcher, home: &Home) -> Arc<dyn StackAdapter> {
    Arc::new(TypeScript::new(launcher, home.cache.clone(), |doing| Box::new(Spinner::announce(doing))))
}

impl Repo {
    pub fn find(start: &Path) -> Result<Self, Failure> {
        let unusable = |why: String| {
            Failure::usage(format!("cannot work in {}: {why}", start.display()), "Name a folder that exists.")
        };
        let start = start.canonicalize().map_err(|error| unusable(error.to_string()))?;
        let home = Home::find()?;
        let git_root = start.ancestors().find(|folder| folder.join(".git").exists());
        // A stray package.json in the home folder does not make all of it one project.
        let below_home = start.ancestors().take_while(|folder| Some(*folder) != std::env::home_dir().as_deref()).last();
        let project = adapter(Launcher::new([]), &home).detect(&start, git_root.or(below_home).unwrap_or(&start));
        let root = project.clone().unwrap_or_else(|| git_root.unwrap_or(&start).to_owned());
        let (user, own) = (Settings::of_user(&home.config)?, Settings::of_repo(&root, &home.config)?);
        Ok(Self { settings: own.clone().over(user.clone()), own, user, root, detected: project.is_some(), home })
    }

    /// `at_base` is the text of forge.toml at the base, where there is a base.
    pub fn gate_settings(&self, args: &CheckArgs, at_base: Option<Option<String>>) -> GateSettings {
        let mut allowed = Allowances { given: args.allow.clone(), ..Allowances::default() };
        let settings = match at_base
            .filter(|_| !allowed.permit(Grant::Config, Some(&RepoPath::root().child(REPO_FILE))))
        {
            Some(text) => self.own.clone().no_looser_than(Settings::at_base(text.as_deref())).over(self.user.clone()),
            None => self.settings.clone(),
        };
        allowed.lowered.clone_from(&settings.integrity.warn);
        GateSettings {
            commands: [&settings.gate[..], &args.commands].concat(),
            deadline: settings.check_deadline(),
            boot: settings.boot(),
            options: GateOptions {
                commands: settings.checks,
                prepare: settings.prepare,
                coverage: settings.coverage,
                ..GateOptions::default()
            },
            only: Vec::new(),
            allowed,
            audit,
        }
    }

    /// The folder for what forge remembers about this repo.
    pub fn state(&self) -> PathBuf {
        self.home.state.join("repos").join(&Digest::of(self.root.as_os_str().as_encoded_bytes()).to_string()[..16])
    }

    /// Why no work could ever be judged here, if that is plain before anything has run.
    pub fn nothing_to_run(&self, settings: &GateSettings) -> Option<Fault> {
        let cause = format!("{} holds no package.json or tsconfig.json", self.root.display());
        let remedy = "Start forge in a TypeScript project, or give it a command to judge by with --gate.";
        (!self.detected && settings.commands.is_empty()).then(|| Fault::new(cause, remedy))
    }

    pub fn store(&self) -> Result<Store, Failure> {
        let folder = self.home.state.join("blobs");
        let unusable = |error| {
            Failure::usage(format!("cannot use {}: {error}", folder.display()), "Set FORGE_HOME to a writable folder.")
        };
        Store::open(folder.clone()).map_err(unusable)
    }

    /// No child of this stack gets the variables named in `hidden`.
    pub fn stack(&self, hidden: Vec<OsString>, store: Option<Store>) -> Result<Stack, Failure> {
        let launcher = Launcher::new(hidden);
        let adapter = adapter(launcher.clone(), &self.home);
        let workspace = Workspace::open(&self.root, adapter.dependency_folders(), store).map_err(|error| {
            Fault::new(format!("cannot open {}: {error}", self.root.display()), "Check its permissions.")
        })?;
        workspace.keep_out(&[&self.home.config, &self.home.cache, &self.home.state]);
        Ok(Stack { workspace: Arc::new(workspace), adapter, launcher })
    }
}
