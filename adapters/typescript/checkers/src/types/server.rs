//! A warm compiler. TypeScript 7 serves this protocol itself, and a helper script serves it for 5 and 6.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::RangeInclusive;
use std::sync::Arc;

use forge_host::in_place;
use forge_seam::{ChangeKind, Digest, Finding, Input, RepoPath, Tree};
use forge_ts_project::{TsConfig, TscCommand};
use forge_ts_tools::{Context, Rpc, RpcError};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::sync::OwnedMutexGuard;
use tracing::{Instrument, instrument};

use super::diagnostic::{Diagnostic, OVERLAY_MARK};
use super::engine::Engine;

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
    pub files: Arc<BTreeSet<RepoPath>>,
    pub emits_declarations: bool,
    pub reports_unused: bool,
    /// What the server knows it by.
    pub name: String,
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
}

struct Session {
    rpc: Rpc,
    snapshot: Option<u64>,
    /// The tree that the snapshot reflects, and how often generated files had been written by then.
    seen: (Arc<Tree>, u64),
    /// The handle of each loaded config.
    loaded: HashMap<String, u64>,
    /// For each config and set of options, the name and the text of the config that is laid over it.
    overlays: HashMap<String, (String, String)>,
    /// The files of each program, for as long as no import can have changed.
    files: HashMap<u64, Arc<BTreeSet<RepoPath>>>,
    clean: HashMap<Setting, HashSet<Version>>,
    /// Where a file is put to cancel a request.
    signals: TempDir,
}

/// A program's name, and the shape of all its files.
type Setting = (String, Digest);
type Version = (RepoPath, Option<Digest>);

pub struct Server {
    cx: Arc<Context>,
    engine: Engine,
    session: Option<Session>,
}

impl Server {
    pub fn new(cx: Arc<Context>, engine: Engine) -> Self {
        Self { cx, engine, session: None }
    }

    pub fn stop(&mut self) {
        self.session = None;
    }

    /// Brings the server up to date with `tree` and loads what `command` checks. This runs to its end
    /// even if the caller gives up, so the server's state is always known.
    pub async fn open(
        mut server: OwnedMutexGuard<Self>,
        command: TscCommand,
        configs: Arc<Vec<TsConfig>>,
        tree: Arc<Tree>,
    ) -> Result<(OwnedMutexGuard<Self>, Vec<Program>), RpcError> {
        let loading = async move { server.load(&command, &configs, &tree).await.map(|programs| (server, programs)) };
        tokio::spawn(loading.in_current_span()).await.map_err(|error| RpcError(error.to_string()))?
    }

    #[instrument(name = "load_programs", level = "debug", skip_all, fields(configs = configs.len()))]
    async fn load(
        &mut self,
        command: &TscCommand,
        configs: &[TsConfig],
        tree: &Arc<Tree>,
    ) -> Result<Vec<Program>, RpcError> {
        self.session.take_if(|session| !session.rpc.is_alive());
        let session = match &mut self.session {
            Some(session) => session,
            none => {
                let (loaded, overlays, files, clean) = Default::default();
                let (seen, signals) =
                    ((tree.clone(), self.cx.generation()), self.cx.temp_dir().map_err(|fault| RpcError(fault.cause))?);
                none.insert(Session {
                    rpc: self.engine.start(&self.cx)?,
                    snapshot: None,
                    seen,
                    loaded,
                    overlays,
                    files,
                    clean,
                    signals,
                })
            }
        };
        let loaded = session.update(&self.cx, tree, command, configs).await?;
        let mut programs = Vec::new();
        for (config, (name, handle)) in configs.iter().zip(loaded) {
            if !session.files.contains_key(&handle) {
                let names: Vec<String> = session.rpc.call("getSourceFileNames", session.about(handle)).await?;
                let own = names.iter().filter_map(|name| RepoPath::below(&self.cx.root, name));
                let own: Vec<RepoPath> =
                    own.filter(|path| tree.contains(path) || !path.as_str().contains("node_modules/")).collect();
                // A new file beside an ignored one may be included too.
                let ignored = own.iter().chain(&config.chain).filter(|path| !tree.is_visible(path));
                let inputs = ignored.flat_map(|path| [(path.clone(), false), (path.parent(), true)]);
                self.cx.observer.note(inputs.map(|(path, is_listed)| Input { path, is_listed }), true);
                session.files.insert(handle, Arc::new(own.into_iter().filter(|path| tree.contains(path)).collect()));
            }
            let (emits_declarations, reports_unused) = (
                config.is_on("declaration") || config.is_on("composite"),
                config.is_on("noUnusedLocals") || config.is_on("noUnusedParameters"),
            );
            programs.push(Program {
                config: config.path.clone(),
                files: session.files[&handle].clone(),
                emits_declarations,
                reports_unused,
                name,
                handle,
            });
        }
        Ok(programs)
    }

    pub fn is_native(&self) -> bool {
        self.engine.native.is_some()
    }

    /// Asks `program` something.
    pub async fn call<T: DeserializeOwned>(
        &self,
        program: &Program,
        method: &str,
        mut params: Value,
    ) -> Result<T, RpcError> {
        let session = self.session()?;
        (params["snapshot"], params["project"]) = (json!(session.snapshot), json!(program.handle));
        session.rpc.call(method, params).await
    }

    fn session(&self) -> Result<&Session, RpcError> {
        self.session.as_ref().ok_or_else(|| RpcError("it was stopped".into()))
    }

    /// The files that had no error under this key, if a whole check has passed under it.
    pub fn clean_files(&self, setting: &Setting) -> Option<&HashSet<Version>> {
        self.session.as_ref()?.clean.get(setting)
    }

    pub fn note_clean(&mut self, setting: Setting, files: impl Iterator<Item = Version>) {
        if let Some(session) = &mut self.session {
            session.clean.entry(setting).or_default().extend(files);
        }
    }

    /// The errors of one kind in `files`, or in the whole program. With `lines`, the rest of the files may be passed over.
    pub async fn diagnostics(
        &self,
        program: &Program,
        kind: Kind,
        files: Option<&[&RepoPath]>,
        lines: &[RangeInclusive<u32>],
    ) -> Result<Vec<Finding>, RpcError> {
        let session = self.session()?;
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
            Some(files) => params["files"] = files.iter().map(|path| self.cx.absolute(path)).collect(),
            None => {}
        }
        let signal = session.signals.path().join(session.rpc.calls_made().to_string());
        if !self.is_native() {
            (params["cancellation"], params["lines"]) = (json!(signal), json!(lines));
        }
        let unanswered = scopeguard::guard(signal, |signal| drop(in_place(|| std::fs::write(signal, ""))));
        let found: Option<Vec<Diagnostic>> = session.rpc.call(method, params).await?;
        scopeguard::ScopeGuard::into_inner(unanswered);
        Ok(found.iter().flatten().filter_map(|diagnostic| diagnostic.finding(&self.cx, &program.config)).collect())
    }
}

impl Session {
    fn about(&self, handle: u64) -> Value {
        json!({"snapshot": self.snapshot, "project": handle})
    }

    /// Tells the server what has changed, and opens `configs`. Gives their names and handles.
    async fn update(
        &mut self,
        cx: &Context,
        tree: &Arc<Tree>,
        command: &TscCommand,
        configs: &[TsConfig],
    ) -> Result<Vec<(String, u64)>, RpcError> {
        let mut closing = Vec::new();
        let mut name_of = |config: &TsConfig| {
            let name = cx.absolute(&config.path);
            let Some(text) = overlay(cx, config, command) else { return name };
            let own = format!("{name}{OVERLAY_MARK}{}.json", &Digest::of(text.as_bytes()).to_string()[..8]);
            let earlier = self.overlays.insert(format!("{name}{}", json!(command.overrides)), (own.clone(), text));
            closing.extend(earlier.map(|(earlier, _)| earlier).filter(|earlier| *earlier != own));
            own
        };
        let names: Vec<String> = configs.iter().map(&mut name_of).collect();
        let opening: Vec<&String> = names.iter().filter(|name| !self.loaded.contains_key(*name)).collect();
        let (writes, generation) = (tree.writes_since(&self.seen.0), cx.generation());
        // Configs, and files that no tree tracks, can affect any file.
        let needs_reload = (tree.epoch(), generation) != (self.seen.0.epoch(), self.seen.1)
            || writes.iter().any(|write| write.path.extension() == "json");
        if needs_reload || !writes.is_empty() || !opening.is_empty() {
            tracing::debug!(changed = writes.len(), opening = opening.len(), needs_reload, "updating");
            let written = |kind| {
                writes
                    .iter()
                    .filter(|write| write.kind == kind)
                    .map(|write| cx.absolute(&write.path))
                    .collect::<Vec<_>>()
            };
            let notifications = match needs_reload {
                true => json!({"invalidateAll": true}),
                false => {
                    json!({"changed": written(ChangeKind::Modified), "created": written(ChangeKind::Created), "deleted": written(ChangeKind::Deleted)})
                }
            };
            let mut changes = json!({"ensurePrograms": true, "fileNotifications": notifications, "openProjects": opening, "closeProjects": closing});
            if opening.iter().any(|name| name.contains(OVERLAY_MARK)) {
                changes["fileSystem"] =
                    json!({"kind": "layer", "files": self.overlays.values().cloned().collect::<HashMap<_, _>>()});
            }
            let updated: Snapshot = match self.snapshot {
                None => self.rpc.call("createSnapshot", changes).await?,
                Some(earlier) => {
                    self.rpc.call("updateSnapshot", json!({"snapshot": earlier, "changes": changes})).await?
                }
            };
            if let Some(earlier) = self.snapshot.replace(updated.snapshot) {
                self.rpc.call::<Value>("release", json!({"snapshot": earlier})).await?;
            }
            let (earlier, written) = (std::mem::replace(&mut self.seen, (tree.clone(), generation)).0, writes.clone());
            let same_imports = cx
                .graph
                .ask(tree, move |graph| {
                    written.iter().all(|write| {
                        write.kind == ChangeKind::Modified && graph.has_same_imports(&earlier, &write.path)
                    })
                })
                .await;
            if needs_reload || !same_imports {
                self.files.clear();
            }
            // Besides settings, a file that comes or goes can change where an import leads.
            if needs_reload
                || writes
                    .iter()
                    .any(|write| write.kind != ChangeKind::Modified && forge_ts_syntax::files::is_source(&write.path))
            {
                self.clean.clear();
            }
            self.loaded.retain(|name, _| !closing.contains(name));
            self.loaded.extend(updated.projects.into_iter().map(|project| (project.config_file_name, project.handle)));
        }
        names
            .iter()
            .map(|name| {
                self.loaded
                    .get(name)
                    .map(|handle| (name.clone(), *handle))
                    .ok_or_else(|| RpcError(format!("{name} could not be loaded")))
            })
            .collect()
    }
}

/// A config that extends `config` with what `command` adds, if that is anything.
fn overlay(cx: &Context, config: &TsConfig, command: &TscCommand) -> Option<String> {
    // References are the one thing that `extends` does not pass on.
    let references: Vec<Value> = config.references.iter().map(|path| json!({"path": cx.absolute(path)})).collect();
    let mut overlay =
        json!({"extends": cx.absolute(&config.path), "compilerOptions": command.overrides, "references": references});
    if !command.more_files.is_empty() {
        overlay["files"] = config
            .files
            .iter()
            .flatten()
            .cloned()
            .chain(command.more_files.iter().map(|path| cx.absolute(path)))
            .collect();
        overlay["include"] = config.effective_include().into();
    }
    (!command.overrides.is_empty() || !command.more_files.is_empty()).then(|| overlay.to_string())
}
