//! Finding the repo, its settings and its adapter.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use forge_core::{Allowances, GateSettings, Guard, Stack};
use forge_host::{Launcher, Store, Workspace};
use forge_seam::{Digest, Fault, GateOptions, Grant, RepoPath, StackAdapter};
use forge_typescript::TypeScript;

use crate::args::CheckArgs;
use crate::exit::Failure;
use crate::home::Home;
use crate::report::Spinner;
use crate::settings::{REPO_FILE, Settings, audit};

pub const LEDGER_FILE: &str = "unsettled.json";
const LARGEST_STORE: u64 = 1 << 30;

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

    /// Keeps the store to its size, once a day. What an unfinished run of any repo needs stays.
    pub fn prune_store(&self) {
        let mark = self.home.state.join("pruned");
        let age = std::fs::metadata(&mark).and_then(|found| found.modified()).ok().and_then(|time| time.elapsed().ok());
        if age.is_none_or(|age| age.as_secs() > 24 * 60 * 60) && std::fs::write(&mark, "\n").is_ok() {
            let repos = std::fs::read_dir(self.home.state.join("repos")).into_iter().flatten().flatten();
            let ledgers: String =
                repos.filter_map(|repo| std::fs::read_to_string(repo.path().join(LEDGER_FILE)).ok()).collect();
            self.store().iter().for_each(|store| store.prune(LARGEST_STORE, &ledgers));
        }
    }

    /// The stream guards of the stack, the user and the repo.
    pub fn guards(&self, stack: &Stack) -> Result<Vec<Guard>, Failure> {
        let built_in = stack.adapter.conventions().guards().iter();
        let mut guards: Vec<Guard> = built_in.flat_map(|yaml| Guard::all_in(yaml).expect("valid guards")).collect();
        guards.push(Guard::against_placeholders());
        for file in [self.home.config.with_file_name("guards.yaml"), self.root.join(".forge/guards.yaml")] {
            if file.exists() {
                let read = std::fs::read_to_string(&file)
                    .map_err(|error| error.to_string())
                    .and_then(|yaml| Guard::all_in(&yaml));
                guards.extend(
                    read.map_err(|why| Failure::usage(format!("{}: {why}", file.display()), "Mend or remove it."))?,
                );
            }
        }
        Ok(guards)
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
