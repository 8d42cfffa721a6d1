//! The sandbox of one repo: what each kind of child may reach.

mod machine_paths;

mod symptoms;

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::{Arc, OnceLock};

use forge_config::Permit;
use forge_sandbox::{Access, Background, Journal, Network, Policy, Strength};
use forge_seam::{Digest, Layout, OWN_FOLDER, RepoPath, SandboxNeeds};

use crate::{Program, Workspace, private_folder, scratch, write_private};
use machine_paths::MachinePaths;

const SYSTEM_TEMP: &str = "/tmp";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The project's checks, which may read its secret files.
    Check,
    Command,
    /// A command that keeps running. Later commands can reach its servers, and checks cannot.
    Background,
    /// A command that may change nothing, not even through a local server.
    Look,
    /// An install that the user has approved.
    Install,
}

/// Where the files are kept that confined code is about to change.
#[derive(Clone)]
pub struct Journals {
    pub of_commands: Journal,
    pub of_checks: Journal,
}

impl Journals {
    /// `folder` must be out of the sandbox's reach.
    pub fn new(workspace: &Workspace, folder: &Path) -> Self {
        let journal = |name| journal_of(workspace.root(), workspace.layout(), folder.join(name));
        Self { of_commands: journal("written-by-commands"), of_checks: journal("written-by-checks") }
    }
}

pub(crate) fn journal_of(root: &Path, layout: &Layout, folder: PathBuf) -> Journal {
    let skipped = layout.dependency_folders.iter().chain(&[".git"]).map(ToString::to_string).collect();
    Journal { root: root.into(), skipped, folder }
}

pub struct SandboxOptions {
    pub needs: SandboxNeeds,
    pub permits: Vec<Permit>,
    /// forge's own files: its cache, which checks read, and the rest, which is hidden.
    pub cache: PathBuf,
    pub private: Vec<PathBuf>,
    pub journals: Journals,
}

pub struct Sandbox {
    strength: Strength,
    /// Why it is not at full strength.
    shortfall: Option<String>,
    has_journal: bool,
    workspace: Arc<Workspace>,
    options: SandboxOptions,
    machine_paths: OnceLock<MachinePaths>,
}

impl Sandbox {
    /// The strongest that works on this machine, or why none does.
    pub fn strongest(workspace: Arc<Workspace>, options: SandboxOptions) -> Result<Self, String> {
        let (strength, shortfall, has_journal) = match try_out(Strength::Full) {
            Ok(has_journal) => (Strength::Full, None, has_journal),
            Err(why) => (Strength::WritesOnly, Some(why.clone()), try_out(Strength::WritesOnly).map_err(|_| why)?),
        };
        Ok(Self { strength, shortfall, has_journal, workspace, options, machine_paths: OnceLock::new() })
    }

    /// Why it only limits writing, if so.
    pub fn shortfall(&self) -> Option<&str> {
        self.shortfall.as_deref()
    }

    pub(crate) fn has_journal(&self) -> bool {
        self.has_journal
    }

    pub(crate) fn keeps_dependencies(&self) -> bool {
        self.strength == Strength::Full && !self.options.permits.iter().any(|permit| matches!(permit, Permit::Write(_)))
    }

    /// `program` as it has to be started to run inside.
    pub(crate) fn admit(
        &self,
        program: Program,
        role: Role,
        exposed: Option<u16>,
        journal: Option<&Journal>,
    ) -> io::Result<Program> {
        let temp = folder_of(role, "tmp")?;
        let mut env = vec![("TMPDIR".into(), temp.display().to_string())];
        // Git LFS writes to its store even for `git status`, and `.git` is read-only.
        env.extend(git_setting("lfs.storage", &temp.join("lfs")));
        env.extend(self.options.needs.install_env.iter().filter(|_| role == Role::Install).cloned());
        let mut policy = self.policy(role, exposed)?;
        policy.journals.extend(journal.filter(|_| self.has_journal).cloned());
        let argv = [prefix(&policy, self.strength)?, program.argv].concat();
        Ok(Program { argv, env: [env, program.env].concat(), ..program })
    }

    fn policy(&self, role: Role, exposed: Option<u16>) -> io::Result<Policy> {
        let (root, protected) = (self.workspace.root(), self.workspace.protected().clone());
        let machine =
            self.machine_paths.get_or_init(|| MachinePaths::of(root, self.workspace.layout(), &protected.dependencies));
        let mut rules = Rules { policy: empty_policy()?, root };
        let temp = folder_of(role, "tmp")?;
        // Without mounts, the system's own folder has to do for programs that ignore TMPDIR.
        let system_temp =
            if self.strength == Strength::Full { Access::Redirected(temp.clone()) } else { Access::Writable };
        rules.set(SYSTEM_TEMP.as_ref(), system_temp);
        rules.set(&temp, Access::Writable);
        self.rule_the_home(&mut rules, role, machine);
        rules.set(root, if role == Role::Look { Access::ReadOnly } else { Access::Writable });
        machine.needed.iter().chain([&self.options.cache]).for_each(|path| rules.reveal(path));
        self.options.private.iter().for_each(|path| rules.set(path, Access::Hidden));

        let own = RepoPath::root().child(OWN_FOLDER);
        for path in protected.repositories.iter().chain([&own]).map(|path| path.on_disk(root)) {
            if !path.is_symlink() {
                rules.set(&path, Access::ReadOnly);
            }
        }
        if role != Role::Install {
            self.guard_dependencies(&mut rules, role, &protected.dependencies, machine)?;
        }
        if role == Role::Check {
            rules.set(scratch::for_checks()?.as_path(), Access::Writable);
        } else {
            let is_wanted = |path: &RepoPath| {
                role == Role::Install && self.workspace.layout().registry_files.contains(&path.name())
            };
            protected.secrets.iter().filter(|path| !is_wanted(path)).for_each(|path| rules.hide_in_repo(path));
            machine.secrets().iter().for_each(|path| rules.set(path, Access::Hidden));
        }
        rules.policy.network = match role {
            Role::Look => Network::Closed,
            Role::Install => Network::Open,
            _ if self.options.permits.contains(&Permit::Network) => Network::Open,
            _ => Network::Local { barred: machine.proxy_ports.clone(), exposed },
        };
        self.options.permits.iter().try_for_each(|permit| rules.grant(permit, role))?;
        let Journals { of_commands, of_checks } = &self.options.journals;
        rules
            .policy
            .journals
            .extend(self.has_journal.then(|| if role == Role::Check { of_checks } else { of_commands }.clone()));
        // A process id has 22 bits, so no two forges share an address.
        let address = (0x7f80_0000 | std::process::id()).into();
        rules.policy.background = matches!(role, Role::Command | Role::Background)
            .then_some(Background { address, publishes: role == Role::Background });
        Ok(rules.policy)
    }

    fn rule_the_home(&self, rules: &mut Rules, role: Role, machine: &MachinePaths) {
        let (Some(home), needs) = (&machine.home, &self.options.needs) else { return };
        if role == Role::Install {
            let _ = std::fs::create_dir_all(home.join(needs.package_cache));
        }
        if let Some(library) = &machine.library {
            rules.set(library, Access::Hidden);
            // A package manager keeps its own versions beside its store.
            let store = home.join(needs.package_cache);
            if let Some(own) = store.parent().filter(|own| own.parent() == Some(library.as_path())) {
                rules.reveal(own);
            }
        }
        for cache in needs.home_caches.iter().chain([&needs.package_cache]).map(|name| home.join(name)) {
            if !rules.root.starts_with(&cache) {
                rules.set(&cache, if role == Role::Install { Access::Writable } else { Access::Ephemeral });
            }
        }
        let is_wanted = |path: &&PathBuf| {
            role == Role::Install && self.workspace.layout().registry_files.iter().any(|name| path.ends_with(name))
        };
        // Other projects have secrets too. A check may need them, as it does the repo's own.
        let others = machine.home_folders.iter().filter(|_| role != Role::Check);
        machine
            .home_secrets
            .iter()
            .filter(|path| !is_wanted(path))
            .chain(others)
            .for_each(|path| rules.set(path, Access::Hidden));
    }

    fn guard_dependencies(
        &self,
        rules: &mut Rules,
        role: Role,
        folders: &[RepoPath],
        machine: &MachinePaths,
    ) -> io::Result<()> {
        let above = machine.dependencies_above.first().filter(|_| folders.is_empty()).cloned();
        let folders = folders.iter().map(|folder| folder.on_disk(self.workspace.root())).chain(above);
        let folders = folders.filter_map(|folder| folder.canonicalize().ok());
        // A link that a command has made since must not lead the sandbox to open what it points at.
        for folder in folders.filter(|real| real.starts_with(self.workspace.root()) || machine.needed.contains(real)) {
            if self.strength == Strength::Full {
                rules.set(&folder, Access::ReadOnly);
            }
            for package in self
                .options
                .needs
                .self_writing_packages
                .iter()
                .filter(|_| role == Role::Check && self.strength == Strength::Full)
            {
                rules.set(&folder.join(package), Access::Ephemeral);
            }
            for cache in self.options.needs.dependency_caches.iter().map(|name| folder.join(name)) {
                // Only what exists can be mounted over.
                if !cache.is_symlink() && std::fs::create_dir_all(&cache).is_ok() {
                    let name = format!("{:.16}", Digest::of(cache.as_os_str().as_encoded_bytes()).to_string());
                    // A tool may count on the folder that it has made there before.
                    let (own, inner) = (folder_of(role, &name)?, std::fs::read_dir(&cache)?.flatten().take(100));
                    inner
                        .filter(|entry| entry.path().is_dir())
                        .for_each(|entry| drop(std::fs::create_dir(own.join(entry.file_name()))));
                    rules.set(&cache, Access::Redirected(own));
                }
            }
        }
        Ok(())
    }
}

struct Rules<'a> {
    policy: Policy,
    root: &'a Path,
}

impl Rules<'_> {
    /// Does nothing if there is no such file.
    fn set(&mut self, path: &Path, access: Access) {
        self.policy.paths.extend(path.canonicalize().ok().map(|real| (real, access)));
    }

    /// Makes `path` readable under its own name and its real one, wherever another rule has put it out of sight.
    fn reveal(&mut self, path: &Path) {
        let Ok(real) = path.canonicalize() else { return };
        for name in [real, path.to_owned()] {
            let is_covered = !matches!(self.policy.access(&name), Access::ReadOnly | Access::Writable);
            if is_covered && !name.starts_with(self.root) && !self.policy.paths.contains_key(&name) {
                self.policy.paths.insert(name, Access::ReadOnly);
            }
        }
    }

    fn hide_in_repo(&mut self, path: &RepoPath) {
        // A folder with a rule of its own cannot be renamed, and so cannot take the file out of its glob.
        for folder in path.parent().ancestors().map(|folder| folder.on_disk(self.root)) {
            let access = self.policy.access(&folder).clone();
            self.policy.paths.entry(folder).or_insert(access);
        }
        self.set(&path.on_disk(self.root), Access::Hidden);
    }

    fn grant(&mut self, permit: &Permit, role: Role) -> io::Result<()> {
        match permit {
            Permit::Write(path) if role != Role::Look => {
                let path = self.root.join(path);
                (!path.exists()).then(|| std::fs::create_dir_all(&path)).transpose()?;
                self.set(&path, Access::Writable);
            }
            Permit::Read(path) => {
                if let Ok(path) = self.root.join(path).canonicalize() {
                    self.policy.paths.retain(|other, access| *other != path || *access != Access::Hidden);
                    self.reveal(&path);
                }
            }
            Permit::Write(_) | Permit::Network => {}
        }
        Ok(())
    }
}

/// `program` as it has to be started for `journal` to be kept, with no sandbox. Unchanged where that cannot be done.
pub(crate) fn journaled(mut program: Program, journal: &Journal) -> io::Result<Program> {
    static IS_POSSIBLE: OnceLock<bool> = OnceLock::new();
    if *IS_POSSIBLE.get_or_init(|| cfg!(target_os = "linux") && try_out(Strength::JournalsOnly) == Ok(true)) {
        let policy = Policy { journals: vec![journal.clone()], ..empty_policy()? };
        program.argv.splice(..0, prefix(&policy, Strength::JournalsOnly)?);
    }
    Ok(program)
}

/// The variables that add a setting to those that git already gets from the environment.
fn git_setting(key: &str, value: &Path) -> [(String, String); 3] {
    let count = std::env::var("GIT_CONFIG_COUNT").ok().and_then(|count| count.parse::<usize>().ok()).unwrap_or(0);
    [
        ("GIT_CONFIG_COUNT".into(), (count + 1).to_string()),
        (format!("GIT_CONFIG_KEY_{count}"), key.into()),
        (format!("GIT_CONFIG_VALUE_{count}"), value.display().to_string()),
    ]
}

/// A file that a command can write in any sandbox, and that is not there yet.
pub fn fresh_stamp() -> io::Result<PathBuf> {
    let file = folder_of(Role::Command, "tmp")?.join(".ended");
    std::fs::remove_file(&file).ok();
    Ok(file)
}

/// Commands have folders of their own, so that they cannot plant a result in a check's cache.
fn folder_of(role: Role, name: &str) -> io::Result<PathBuf> {
    let folder = scratch::folder()?.join(if role == Role::Check { "checks" } else { "commands" }).join(name);
    private_folder(&folder).map(|()| folder)
}

fn empty_policy() -> io::Result<Policy> {
    let stage = scratch::folder()?.join("stage");
    private_folder(&stage)?;
    Ok(Policy { paths: BTreeMap::new(), network: Network::Closed, stage, journals: Vec::new(), background: None })
}

fn prefix(policy: &Policy, strength: Strength) -> io::Result<Vec<String>> {
    forge_sandbox::command_prefix(policy, strength, |bytes| {
        let file = scratch::folder()?.join("policies").join(Digest::of(bytes).to_string());
        (!file.exists()).then(|| write_private(&file, bytes)).transpose()?;
        Ok(file.display().to_string())
    })
}

/// Says whether a journal can be kept too.
fn try_out(strength: Strength) -> Result<bool, String> {
    let with_a_journal = || {
        let scratch = scratch::scratch_folder().ok()?;
        let root = scratch.path().to_owned();
        let journal = Journal { root: root.clone(), skipped: Vec::new(), folder: root.join("journal") };
        let paths = [(root.clone(), Access::Writable)].into();
        start(&Policy { paths, journals: vec![journal.clone()], ..empty_policy().ok()? }, strength, &root.join("file"))
            .ok()?;
        journal.take().ok()?.map(|_| true)
    };
    let plain =
        || start(&empty_policy().map_err(|error| error.to_string())?, strength, "/dev/null".as_ref()).map(|()| false);
    with_a_journal().map_or_else(plain, Ok)
}

/// Runs a program that writes `file`.
fn start(policy: &Policy, strength: Strength, file: &Path) -> Result<(), String> {
    let run = || {
        let words = prefix(policy, strength)?;
        let mut command = std::process::Command::new(&words[0]);
        command
            .args(&words[1..])
            .args(["/bin/sh", "-c", r#": >"$0""#])
            .arg(file)
            .current_dir("/")
            .stdin(Stdio::null())
            .output()
    };
    let done = crate::in_place(run).map_err(|error| error.to_string())?;
    let why = String::from_utf8_lossy(&done.stderr);
    if done.status.success() { Ok(()) } else { Err(why.trim().trim_start_matches("forge's sandbox: ").to_owned()) }
}
