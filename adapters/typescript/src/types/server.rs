//! A warm compiler. TypeScript 7 serves this protocol itself, and a helper script serves it for 5 and 6.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

use forge_host::shell::Word;
use forge_seam::{ChangeKind, Digest, Finding, RepoPath, Tree};
use serde::Deserialize;
use serde_json::{Map, Value, json};
use tokio::sync::OwnedMutexGuard;

use super::command::{TscCommand, config_at};
use super::diagnostic::Diagnostic;
use crate::detect::{installed, version_of};
use crate::project::{Step, parse_json};
use crate::rpc::{HELPER_PIPES, Rpc, RpcError};
use crate::site::Site;

/// In the name of a tsconfig that exists only in the server's memory.
pub const OVERLAY_MARK: &str = ".forge-overlay-";

/// An installed TypeScript that can be kept warm.
#[derive(Clone)]
pub struct Engine {
    pub package: PathBuf,
    native: Option<PathBuf>,
    step: Step,
}

impl Engine {
    /// The compiler that `step` would start. With two installed, that is the one which `tsc` is linked to.
    pub fn find(site: &Site, step: &Step) -> Option<Self> {
        let dir = step.dir.on_disk(&site.root);
        let linked = dir.ancestors().find_map(|folder| folder.join("node_modules/.bin/tsc").canonicalize().ok());
        let linked = linked
            .filter(|script| script.ends_with("bin/tsc"))
            .and_then(|script| Some(script.parent()?.parent()?.to_owned()));
        let package = linked.or_else(|| installed(&dir, "typescript")?.canonicalize().ok())?;
        let native = match version_of(&package) {
            (4..=6, _) => None,
            // Before 7.1 the API is marked unstable, and differs.
            version if version >= (7, 1) => Some(installed(&package, &native_package())?.join("lib/tsc")),
            _ => return None,
        };
        Some(Self { package, native, step: step.clone() })
    }

    fn start(&self, site: &Site) -> Result<Rpc, RpcError> {
        let quoted = |path: &PathBuf| Word::literal(path.to_string_lossy()).raw;
        let line = match &self.native {
            Some(program) => {
                let case_matters = !site.root.join("NODE_MODULES").exists();
                format!("exec {} --api --async --useCaseSensitiveFileNames={case_matters}", quoted(program))
            }
            None => {
                let worker = site.helper("types-worker.mjs").map_err(|fault| RpcError(fault.cause))?;
                format!("exec node {} {} {HELPER_PIPES}", quoted(&worker.into()), quoted(&self.package))
            }
        };
        Rpc::start(&site.launcher, &site.program(&self.step, &line))
    }
}

fn native_package() -> String {
    let system = std::env::consts::OS.replace("macos", "darwin");
    let processor = std::env::consts::ARCH.replace("x86_64", "x64").replace("aarch64", "arm64");
    format!("@typescript/typescript-{system}-{processor}")
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Config,
    Syntactic,
    Program,
    Semantic,
    Global,
    Declaration,
}

/// One tsconfig, loaded.
pub struct Program {
    pub config: RepoPath,
    /// The repo's own files in it.
    pub files: BTreeSet<RepoPath>,
    pub emits_declarations: bool,
    handle: u64,
}

#[derive(Deserialize)]
struct Snapshot {
    snapshot: u64,
    #[serde(default)]
    projects: Vec<Loaded>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Loaded {
    handle: u64,
    config_file_name: String,
    parsed_command_line: Parsed,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Parsed {
    file_names: Option<Vec<serde::de::IgnoredAny>>,
    options: Value,
    project_references: Option<Vec<Value>>,
}

struct Session {
    rpc: Rpc,
    snapshot: Option<u64>,
    /// The tree that the snapshot reflects.
    seen: Arc<Tree>,
    loaded: HashMap<String, Loaded>,
}

pub struct Server {
    site: Arc<Site>,
    engine: Engine,
    session: Option<Session>,
}

impl Server {
    pub fn new(site: Arc<Site>, engine: Engine) -> Self {
        Self { site, engine, session: None }
    }

    pub fn stop(&mut self) {
        self.session = None;
    }

    /// Brings the server up to date with `tree` and loads what `command` checks. This runs to its end
    /// even if the caller gives up, so the server's state is always known.
    pub async fn open(
        mut server: OwnedMutexGuard<Self>,
        command: TscCommand,
        tree: Arc<Tree>,
    ) -> Result<(OwnedMutexGuard<Self>, Vec<Program>), RpcError> {
        let loading =
            tokio::spawn(async move { server.load(&command, &tree).await.map(|programs| (server, programs)) });
        loading.await.map_err(|error| RpcError(error.to_string()))?
    }

    async fn load(&mut self, command: &TscCommand, tree: &Arc<Tree>) -> Result<Vec<Program>, RpcError> {
        // Settings and installed packages reach too far for an update to be worth the risk.
        let outdated = |session: &mut Session| {
            let is_setting = |path: &RepoPath| {
                path.extension() == "json" && !tree.entries().get(path).is_some_and(|entry| entry.ignored)
            };
            !session.rpc.is_alive()
                || session.seen.epoch() != tree.epoch()
                || tree.writes_since(&session.seen).iter().any(|c| is_setting(&c.path))
        };
        self.session.take_if(outdated);
        let session = match &mut self.session {
            Some(session) => session,
            none => none.insert(Session {
                rpc: self.engine.start(&self.site)?,
                snapshot: None,
                seen: tree.clone(),
                loaded: HashMap::new(),
            }),
        };
        let mut programs = Vec::new();
        let mut configs = command.configs.clone();
        let mut next = 0;
        while let Some(config) = configs.get(next).cloned() {
            next += 1;
            let name = session.update(&self.site, tree, &config, &command.overrides).await?;
            let loaded = session.loaded.get(&name).ok_or_else(|| RpcError(format!("{config} could not be loaded")))?;
            let Parsed { file_names, options, project_references } = &loaded.parsed_command_line;
            let referred: Vec<RepoPath> = (project_references.iter().flatten())
                .filter_map(|reference| {
                    config_at(self.site.locate(&RepoPath::root(), reference["path"].as_str()?)?, tree)
                })
                .collect();
            // A config that only lists others checks nothing by itself, whatever the command says.
            let only_refers = file_names.as_ref().is_none_or(Vec::is_empty) && !referred.is_empty();
            if command.builds || only_refers {
                configs.extend(referred.into_iter().filter(|config| !configs.contains(config)).collect::<Vec<_>>());
            }
            let names: Vec<String> = session.rpc.call("getSourceFileNames", session.about(loaded.handle)).await?;
            let files = names
                .iter()
                .filter_map(|name| RepoPath::below(&self.site.root, name))
                .filter(|path| tree.contains(path));
            let emits_declarations = options["declaration"] == true || options["composite"] == true;
            programs.push(Program { config, files: files.collect(), emits_declarations, handle: loaded.handle });
        }
        Ok(programs)
    }

    /// The errors of one kind in `files`, or in the whole program.
    pub async fn diagnostics(
        &self,
        program: &Program,
        kind: Kind,
        files: Option<&[&RepoPath]>,
    ) -> Result<Vec<Finding>, RpcError> {
        let session = self.session.as_ref().ok_or_else(|| RpcError("it was stopped".into()))?;
        let method = match kind {
            Kind::Config => "getConfigFileParsingDiagnostics",
            Kind::Syntactic => "getSyntacticDiagnostics",
            Kind::Program => "getProgramDiagnostics",
            Kind::Semantic => "getSemanticDiagnostics",
            Kind::Global => "getGlobalDiagnostics",
            Kind::Declaration => "getDeclarationDiagnostics",
        };
        let mut params = session.about(program.handle);
        match files {
            Some([]) => return Ok(Vec::new()),
            Some(files) => params["files"] = files.iter().map(|path| self.site.absolute(path)).collect(),
            None => {}
        }
        let found: Option<Vec<Diagnostic>> = session.rpc.call(method, params).await?;
        Ok(found.iter().flatten().filter_map(|diagnostic| diagnostic.finding(&self.site, &program.config)).collect())
    }
}

impl Session {
    fn about(&self, handle: u64) -> Value {
        json!({"snapshot": self.snapshot, "project": handle})
    }

    /// Tells the server what has changed and opens `config`. Gives the name under which it is loaded.
    async fn update(
        &mut self,
        site: &Site,
        tree: &Arc<Tree>,
        config: &RepoPath,
        overrides: &Map<String, Value>,
    ) -> Result<String, RpcError> {
        let mut changes = json!({"ensurePrograms": true});
        let mut name = site.absolute(config);
        if !overrides.is_empty() {
            // References are the one thing that `extends` does not pass on.
            let references =
                parse_json(&tree.text(config).unwrap_or_default()).unwrap_or_default()["references"].clone();
            let overlay = json!({"extends": name, "compilerOptions": overrides, "references": references}).to_string();
            name = format!("{name}{OVERLAY_MARK}{}.json", &Digest::of(overlay.as_bytes()).to_string()[..8]);
            if !self.loaded.contains_key(&name) {
                changes["fileSystem"] = json!({"kind": "layer", "files": {&name: overlay}});
            }
        }
        let writes = tree.writes_since(&self.seen);
        if !self.loaded.contains_key(&name) {
            changes["openProjects"] = json!([name]);
        } else if writes.is_empty() {
            return Ok(name);
        }
        let written = |kind| {
            writes.iter().filter(|write| write.kind == kind).map(|write| site.absolute(&write.path)).collect::<Vec<_>>()
        };
        changes["fileNotifications"] = json!({"changed": written(ChangeKind::Modified), "created": written(ChangeKind::Created), "deleted": written(ChangeKind::Deleted)});
        let updated: Snapshot = match self.snapshot {
            None => self.rpc.call("createSnapshot", changes).await?,
            Some(earlier) => self.rpc.call("updateSnapshot", json!({"snapshot": earlier, "changes": changes})).await?,
        };
        if let Some(earlier) = self.snapshot.replace(updated.snapshot) {
            self.rpc.call::<Value>("release", json!({"snapshot": earlier})).await?;
        }
        self.seen = tree.clone();
        self.loaded.extend(updated.projects.into_iter().map(|project| (project.config_file_name.clone(), project)));
        Ok(name)
    }
}
