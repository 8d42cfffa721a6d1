//! The `types` check: the project's own compiler, kept warm where it can be.

mod cold;
mod diagnostic;
mod engine;
mod server;
mod symbols;
mod warm;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use forge_host::in_place;
use forge_seam::shell::Word;
use forge_seam::{Fault, Input, Job, Outcome, Reach, RepoPath, Tree, count};
use forge_ts_project::{Step, Tool, TsConfig, TscCommand};
use forge_ts_syntax::files::{is_source, is_tsconfig, is_typescript};
use forge_ts_tools::{Context, RpcError};
use tracing::instrument;

pub use cold::{astro_check, compiler_errors, ngc, svelte_check};
pub use symbols::Extent;

use engine::Engine;
use server::{Program, Server};
use warm::Query;

pub struct Opened {
    pub server: tokio::sync::OwnedMutexGuard<Server>,
    pub programs: Vec<Program>,
}

/// One server for each installed copy of TypeScript.
pub struct Compilers {
    cx: Arc<Context>,
    servers: Mutex<HashMap<PathBuf, Arc<tokio::sync::Mutex<Server>>>>,
}

impl Compilers {
    pub fn new(cx: Arc<Context>) -> Self {
        Self { cx, servers: Mutex::default() }
    }

    pub async fn check(&self, step: &Step, job: &Job) -> Result<Outcome, Fault> {
        let query = Query::of(&self.cx, job).await;
        let (command, configs) = in_place(|| step.compiler_configs(&self.cx.root, &job.tree));
        let has_untracked_references = configs.iter().any(TsConfig::only_refers_to_untracked);
        if query.is_outside(configs, &step.dir) && !has_untracked_references {
            return Ok(Outcome::skipped("the edit does not touch it"));
        }
        match command.clone().zip(Engine::find(&self.cx, step)).filter(|_| !has_untracked_references) {
            Some((command, engine)) => self.check_warm(engine, step, command, configs.clone(), &query, job).await,
            None if job.reach == Reach::Edited => Ok(Outcome::skipped("this compiler cannot check single files")),
            None => self.check_cold(step, job).await,
        }
    }

    /// `tsc --noEmit` on a config that only refers to others would check nothing.
    #[instrument(name = "tsc_cold", level = "debug", skip_all)]
    pub async fn check_cold(&self, step: &Step, job: &Job) -> Result<Outcome, Fault> {
        let (command, mut step) = (step.tsc_command(&job.tree), step.clone());
        if let [path] = &command.configs[..]
            && !command.builds
            && in_place(|| TsConfig::load(&self.cx.root, &job.tree, path)).only_refers()
        {
            step.words.truncate(1);
            step.words.extend(["--build".to_owned(), self.cx.absolute(path)].map(Word::literal));
        }
        cold::tsc(&self.cx, &step, &[]).await
    }

    /// Runs `command` with the compiler of `step`, which names the config and nothing else.
    pub async fn check_with(&self, step: &Step, command: TscCommand, job: &Job) -> Result<Outcome, Fault> {
        match Engine::find(&self.cx, step).filter(|_| step.tool == Tool::Tsc) {
            Some(engine) => {
                let configs = Arc::new(in_place(|| command.load(&self.cx.root, &job.tree)));
                self.check_warm(engine, step, command, configs, &Query::of(&self.cx, job).await, job).await
            }
            None => {
                let flags: Vec<String> = command
                    .overrides
                    .iter()
                    .flat_map(|(name, value)| [format!("--{name}"), value.to_string()])
                    .collect();
                cold::tsc(&self.cx, step, &flags.iter().map(String::as_str).collect::<Vec<_>>()).await
            }
        }
    }

    fn server_for(&self, engine: Engine) -> Arc<tokio::sync::Mutex<Server>> {
        let mut servers = self.servers.lock().unwrap_or_else(PoisonError::into_inner);
        let server = servers.entry(engine.package.clone());
        server.or_insert_with(|| Arc::new(Server::new(self.cx.clone(), engine).into())).clone()
    }

    /// The programs of `command`, for questions other than their errors.
    pub async fn open(
        &self,
        step: &Step,
        command: TscCommand,
        configs: Arc<Vec<TsConfig>>,
        tree: &Arc<Tree>,
    ) -> Result<Opened, RpcError> {
        let missing = || RpcError("it needs TypeScript 5, 6, or 7.1 and later, installed in the project".into());
        let server = self.server_for(Engine::find(&self.cx, step).ok_or_else(missing)?).lock_owned().await;
        Server::open(server, command, configs, tree.clone()).await.map(|(server, programs)| Opened { server, programs })
    }

    #[instrument(name = "tsc_warm", level = "debug", skip_all, fields(version = engine.version))]
    async fn check_warm(
        &self,
        engine: Engine,
        step: &Step,
        command: TscCommand,
        configs: Arc<Vec<TsConfig>>,
        query: &Query,
        job: &Job,
    ) -> Result<Outcome, Fault> {
        let version = engine.version.clone();
        let server = self.server_for(engine);
        let attempt = || async {
            let (mut server, programs) =
                Server::open(server.clone().lock_owned().await, command.clone(), configs.clone(), job.tree.clone())
                    .await?;
            query.run(&self.cx, &mut server, &programs, job).await
        };
        let mut result = attempt().await;
        if let Err(error) = &result {
            tracing::debug!(error = error.0, "restarting the compiler");
            // The process may have been killed from outside, or have run out of memory after long use.
            server.lock().await.stop();
            result = attempt().await;
        }
        let remedy = format!("Run `{step}` in {} and fix the error.", step.place());
        let (files, findings) =
            result.map_err(|error| Fault::new(format!("TypeScript {version} failed: {}", error.0), remedy))?;
        // The module may yet be generated, in a folder that no scan reads.
        let missing = findings.iter().filter(|finding| finding.code == "TS2307");
        let wanted =
            missing.filter_map(|finding| finding.path.as_ref()?.parent().join(finding.message.split('\'').nth(1)?));
        self.cx
            .observer
            .note(wanted.flat_map(|path| [path.parent(), path]).map(|path| Input { path, is_listed: true }), false);
        if files == 0 && findings.iter().all(|finding| finding.code == "TS18003") && job.reach.is_whole() {
            return Err(Fault::new(format!("`{step}` covers no file"), "Fix `include` or `files` in its tsconfig."));
        }
        // No errors would be taken for news about the edit.
        let is_unseen = |path: &RepoPath| {
            let is_left_out =
                || is_typescript(path) && job.tree.contains(path) && !configs.iter().any(|config| config.lists(path));
            path.within(&step.dir).is_some() && (is_tsconfig(path) || is_left_out())
        };
        let has_code = || job.edited.iter().any(is_source);
        if job.reach.is_quick() && findings.is_empty() && (!has_code() || job.edited.iter().any(is_unseen)) {
            return Ok(Outcome::skipped("the fast path does not cover the edit"));
        }
        Ok(Outcome::judged(format!("{}, TypeScript {version}", count(files, "file")), findings))
    }
}
