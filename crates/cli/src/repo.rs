//! Finding the repo, its settings and its adapter.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use forge_config::{CheckOptions, Home, McpServer, REPO_FILE, Settings};
use forge_core::{Allowances, GateSettings, Guard, Session, Stack, State};
use forge_host::{Launcher, Sandbox, Store, Workspace};
use forge_seam::{Digest, Fault, Grant, RepoPath, RuleBook, RuleSettings, Scope, shell};

use crate::adapters::adapters;

const TRUST_FILE: &str = "trusted.json";

#[derive(Clone)]
pub struct Repo {
    pub root: PathBuf,
    /// Whether an adapter recognised a project there.
    pub detected: bool,
    pub home: Home,
    /// The repo's settings over the user's.
    pub settings: Settings,
    /// Its place among the adapters.
    adapter: usize,
    own: Settings,
    user: Settings,
    /// Set in a copy of the repo.
    pub original: Option<Original>,
}

#[derive(Clone)]
pub struct Original {
    /// The copy's state is thrown away with it.
    pub state: Arc<tempfile::TempDir>,
    /// Their own files, which the copy's sandbox has to hide too.
    pub secrets: Vec<PathBuf>,
}

fn real(folder: &Path) -> Result<PathBuf, Fault> {
    let unusable =
        |error| Fault::usage(format!("cannot work in {}: {error}", folder.display()), "Name a folder that exists.");
    folder.canonicalize().map_err(unusable)
}

impl Repo {
    pub fn find(start: &Path) -> Result<Self, Fault> {
        let start = real(start)?;
        let git_root = forge_host::Git::top_of(&start);
        // A stray package.json in the home folder does not make all of it one project.
        let below_home = start.ancestors().take_while(|folder| Some(*folder) != std::env::home_dir().as_deref()).last();
        Self::open(&start, git_root.or(below_home).unwrap_or(&start), git_root.unwrap_or(&start), &[])
    }

    /// The repo at just `root`, which has no say in the model, and with `more` over the user's settings.
    pub fn for_a_trial(root: &Path, more: &[String]) -> Result<Self, Fault> {
        let root = real(root)?;
        let mut repo = Self::open(&root, &root, &root, more)?;
        (repo.settings.model, repo.user.notify) = (repo.user.model.clone(), None);
        Ok(repo)
    }

    fn open(start: &Path, ceiling: &Path, otherwise: &Path, more: &[String]) -> Result<Self, Fault> {
        let home = Home::find()?;
        let all = adapters(Launcher::new([]), &home);
        let found = all.iter().enumerate().find_map(|(at, adapter)| Some((at, adapter.detect(start, ceiling)?)));
        let (adapter, project) = found.map_or((all.len() - 1, None), |(at, root)| (at, Some(root)));
        let root = project.clone().unwrap_or_else(|| otherwise.to_owned());
        let (user, own) = (Settings::of_user(&home.config, more)?, Settings::of_repo(&root, &home.config)?);
        Ok(Self {
            settings: own.clone().over(user.clone()),
            own,
            user,
            root,
            detected: project.is_some(),
            home,
            adapter,
            original: None,
        })
    }

    /// `at_base` is the text of forge.toml at the base, where there is a base.
    pub fn settings_in_force(&self, args: &CheckOptions, at_base: Option<Option<String>>) -> Settings {
        let allowed = Allowances { given: args.allow.clone(), ..Allowances::default() };
        match at_base.filter(|_| !allowed.permit(Grant::Config, Some(&RepoPath::root().child(REPO_FILE)))) {
            Some(text) => self.own.clone().no_looser_than(Settings::at_base(text.as_deref())).over(self.user.clone()),
            None => self.settings.clone(),
        }
    }

    pub fn models(&self, options: &forge_config::ModelOptions) -> Result<forge_model::ModelChooser, Fault> {
        forge_model::ModelChooser::new(options, &self.settings.model, &self.home)
    }

    pub fn state(&self) -> State {
        let id = Digest::of(self.root.as_os_str().as_encoded_bytes()).to_string();
        State(
            self.original
                .as_ref()
                .map_or(self.home.state.join("repos").join(&id[..16]), |original| original.state.path().into()),
        )
    }

    /// The one that `id` names, or else the latest.
    pub fn session(&self, id: Option<&str>) -> Result<Session, Fault> {
        self.state().find(id).and_then(|listed| Session::resume(&self.state(), &listed.id)).map_err(Fault::into_usage)
    }

    /// The commands in the repo's settings that are not checks.
    pub fn own_programs(&self) -> Vec<String> {
        let server = |(name, server): (&String, &McpServer)| {
            let pairs = server.env.iter().chain(&server.headers).map(|(name, value)| format!("{name}={value}"));
            let words = pairs.chain(server.command.clone()).chain(server.args.clone()).chain(server.url.clone());
            format!("the MCP server {name}: {}", shell::join(&words.map(shell::Word::literal).collect::<Vec<_>>()))
        };
        let hooks = crate::extras::repos_hooks(&self.root).unwrap_or_default().0.into_iter();
        let hooks = hooks.map(|hook| format!("a {:?} hook: {}", hook.moment, hook.command()));
        self.own.notify.iter().cloned().chain(self.own.mcp.iter().map(server)).chain(hooks).collect()
    }

    pub fn mcp_servers(&self) -> BTreeMap<String, McpServer> {
        self.own.mcp.clone().into_iter().filter(|_| self.is_trusted()).chain(self.user.mcp.clone()).collect()
    }

    fn trust_record(programs: &[String]) -> String {
        serde_json::json!({"version": 1, "programs": programs}).to_string()
    }

    pub fn is_trusted(&self) -> bool {
        std::fs::read_to_string(self.state().0.join(TRUST_FILE))
            .is_ok_and(|record| record == Self::trust_record(&self.own_programs()))
    }

    pub fn set_trusted(&self, programs: &[String]) -> Result<(), Fault> {
        let unwritable =
            |error| Fault::usage(format!("cannot note that: {error}"), "Set FORGE_HOME to a writable folder.");
        forge_host::write_private(&self.state().0.join(TRUST_FILE), Self::trust_record(programs).as_bytes())
            .map_err(unwritable)
    }

    pub fn untrusted_note(&self) -> Option<String> {
        let programs = Some(self.own_programs()).filter(|programs| !programs.is_empty() && !self.is_trusted())?;
        Some(format!(
            "This repo wants to start `{}`. That is left out until you run `forge trust`.",
            crate::report::visible(&programs.join("`, `"))
        ))
    }

    pub fn notify_command(&self) -> Option<&str> {
        self.own.notify.as_deref().filter(|_| self.is_trusted()).or(self.user.notify.as_deref())
    }

    /// Why no work could ever be judged here, if that is plain before anything has run.
    pub fn nothing_to_run(&self, settings: &GateSettings) -> Option<Fault> {
        let cause = format!("{} holds no package.json or tsconfig.json", self.root.display());
        let remedy = "Start forge in a TypeScript project, or give it a command to judge by with --gate.";
        (!self.detected && settings.commands.is_empty()).then(|| Fault::new(cause, remedy))
    }

    pub fn store(&self) -> Result<Store, Fault> {
        let folder = self.home.state.join("blobs");
        let unusable = |error| {
            Fault::usage(format!("cannot use {}: {error}", folder.display()), "Set FORGE_HOME to a writable folder.")
        };
        Store::open(folder.clone()).map_err(unusable)
    }

    pub fn rule_book(&self, stack: &Stack, rules: &RuleSettings) -> Result<Box<dyn RuleBook>, Fault> {
        stack.adapter.rule_book(&self.root, rules).map_err(Fault::into_usage)
    }

    /// The stream guards of the packs, the user and the repo.
    pub fn guards(&self, stack: &Stack, rules: &RuleSettings) -> Result<Vec<Guard>, Fault> {
        let of_packs =
            stack.adapter.conventions().guards(&self.root, rules).into_iter().map(|(origin, yaml)| (origin, Ok(yaml)));
        let files = [self.home.config.with_file_name("guards.yaml"), self.root.join(".forge/guards.yaml")];
        let own = files
            .iter()
            .filter(|file| file.exists())
            .map(|file| (file.display().to_string(), std::fs::read_to_string(file)));
        let mut guards = vec![Guard::against_placeholders()];
        for (origin, yaml) in of_packs.chain(own) {
            let read = yaml.map_err(|error| error.to_string()).and_then(|yaml| Guard::all_in(&yaml));
            guards.extend(read.map_err(|why| Fault::usage(format!("{origin}: {why}"), "Mend or remove it."))?);
        }
        Ok(guards)
    }

    /// No child of this stack gets the variables named in `hidden`.
    pub fn stack(&self, hidden: Vec<OsString>, store: Option<Store>) -> Result<Stack, Fault> {
        self.stack_with(hidden, store, None, |_| None)
    }

    /// `confine` gives the sandbox for the stack's children, if they are to have one.
    pub fn stack_with(
        &self,
        hidden: Vec<OsString>,
        store: Option<Store>,
        private: Option<Scope>,
        confine: impl FnOnce(&Stack) -> Option<Sandbox>,
    ) -> Result<Stack, Fault> {
        let launcher = Launcher::new(hidden);
        let adapter = adapters(launcher.clone(), &self.home).swap_remove(self.adapter);
        let workspace = Workspace::open(&self.root, adapter.toolchain().layout(), store).map_err(|error| {
            Fault::new(format!("cannot open {}: {error}", self.root.display()), "Check its permissions.")
        })?;
        workspace.keep_out(&[&self.home.config, &self.home.cache, &self.home.state, &self.home.keys()]);
        let mut stack = Stack { workspace: Arc::new(workspace.with_private(private)), adapter, launcher };
        if let Some(sandbox) = confine(&stack) {
            stack.launcher = stack.launcher.confined_to(sandbox);
            stack.adapter = adapters(stack.launcher.clone(), &self.home).swap_remove(self.adapter);
        }
        Ok(stack)
    }
}

/// Without a model, only forge's own key is withheld: the project's tests may need the others.
pub fn own_key_variable() -> Vec<OsString> {
    vec![forge_model::KEY_VARIABLE.into()]
}
