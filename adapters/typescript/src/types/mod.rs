//! The `types` check: the project's own compiler, kept warm where it can be.

pub mod cold;
mod diagnostic;
mod server;

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use forge_host::shell::Word;
use forge_seam::{Fault, Finding, Job, Outcome, Reach, RepoPath};
use tokio::sync::OwnedMutexGuard;

use crate::project::{Manifest, Step, Tool, TsConfig, TscCommand};
use crate::rpc::RpcError;
use crate::site::Site;
use forge_seam::count;
use server::{Engine, Kind, Program, Server};

/// One server for each installed copy of TypeScript.
pub struct Compilers {
    site: Arc<Site>,
    servers: Mutex<HashMap<PathBuf, Arc<tokio::sync::Mutex<Server>>>>,
}

impl Compilers {
    pub fn new(site: Arc<Site>) -> Self {
        Self { site, servers: Mutex::default() }
    }

    pub async fn check(&self, step: &Step, job: &Job) -> Result<Outcome, Fault> {
        match TscCommand::read(step, &job.tree).zip(Engine::find(&self.site, step)) {
            Some((command, engine)) => self.check_warm(engine, step, command, job).await,
            None if job.reach == Reach::Edited => Ok(Outcome::skipped("this compiler cannot check single files")),
            None => cold::tsc(&self.site, &self.reaching_references(step, job), &[]).await,
        }
    }

    /// `tsc --noEmit` on a config that only refers to others would check nothing.
    fn reaching_references(&self, step: &Step, job: &Job) -> Step {
        let command = TscCommand::read_loosely(step, &job.tree);
        match &command.configs[..] {
            [path] if !command.builds && TsConfig::load(&self.site.root, &job.tree, path).only_refers() => Step {
                words: ["tsc", "--build", &self.site.absolute(path)].map(Word::literal).to_vec(),
                ..step.clone()
            },
            _ => step.clone(),
        }
    }

    /// Runs `command` with the compiler of `step`, which names the config and nothing else.
    pub async fn check_with(&self, step: &Step, command: TscCommand, job: &Job) -> Result<Outcome, Fault> {
        match Engine::find(&self.site, step).filter(|_| step.tool == Tool::Tsc) {
            Some(engine) => self.check_warm(engine, step, command, job).await,
            None => {
                let flags: Vec<String> = command
                    .overrides
                    .iter()
                    .flat_map(|(name, value)| [format!("--{name}"), value.to_string()])
                    .collect();
                cold::tsc(&self.site, step, &flags.iter().map(String::as_str).collect::<Vec<_>>()).await
            }
        }
    }

    async fn check_warm(&self, engine: Engine, step: &Step, command: TscCommand, job: &Job) -> Result<Outcome, Fault> {
        let version = Manifest::on_disk(&engine.package).version;
        let server = {
            let mut servers = self.servers.lock().unwrap_or_else(PoisonError::into_inner);
            let fresh = || Arc::new(Server::new(self.site.clone(), engine.clone()).into());
            servers.entry(engine.package.clone()).or_insert_with(fresh).clone()
        };
        let mut result = judge(server.clone().lock_owned().await, &command, job).await;
        if result.is_err() {
            // The process may have been killed from outside, or have run out of memory after long use.
            server.lock().await.stop();
            result = judge(server.lock_owned().await, &command, job).await;
        }
        let remedy = format!("Run `{step}` in {} and mend what stops it.", step.place());
        let (files, findings) =
            result.map_err(|error| Fault::new(format!("TypeScript {version} failed: {}", error.0), remedy))?;
        if files == 0 && findings.iter().all(|finding| finding.code == "TS18003") && job.reach >= Reach::FirstFailure {
            return Err(Fault::new(format!("`{step}` covers no file"), "Mend `include` or `files` in its tsconfig."));
        }
        Ok(Outcome::judged(format!("{}, TypeScript {version}", count(files, "file")), findings))
    }
}

/// How many files were checked, and what was found.
async fn judge(
    server: OwnedMutexGuard<Server>,
    command: &TscCommand,
    job: &Job,
) -> Result<(usize, Vec<Finding>), RpcError> {
    let (server, programs) = Server::open(server, command.clone(), job.tree.clone()).await?;
    let mut checked = BTreeSet::new();
    let mut findings: Vec<Finding> = Vec::new();
    for program in &programs {
        let files: Vec<&RepoPath> = match job.reach {
            Reach::Edited | Reach::Named => job.edited.iter().filter(|path| program.files.contains(*path)).collect(),
            _ => program.files.iter().collect(),
        };
        findings.extend(diagnose(&server, program, &files, job.reach).await?);
        checked.extend(files);
    }
    // A file that several programs share is reported by each.
    findings.sort_by(|a, b| (&a.path, a.line, a.column, &a.message).cmp(&(&b.path, b.line, b.column, &b.message)));
    findings.dedup();
    Ok((checked.len(), findings))
}

/// Asks in the order of tsc itself, which stops after the first kind that has errors.
async fn diagnose(
    server: &Server,
    program: &Program,
    files: &[&RepoPath],
    reach: Reach,
) -> Result<Vec<Finding>, RpcError> {
    let whole = reach >= Reach::FirstFailure;
    let mut findings = if whole { server.diagnostics(program, Kind::Config, None).await? } else { Vec::new() };
    let before = findings.len();
    for kind in [Kind::Syntactic, Kind::Program, Kind::Semantic, Kind::Global, Kind::Declaration] {
        let wanted = match kind {
            Kind::Program | Kind::Global => whole,
            Kind::Declaration => whole && program.emits_declarations,
            _ => true,
        };
        if wanted && findings.len() == before {
            findings.extend(
                server
                    .diagnostics(program, kind, matches!(reach, Reach::Edited | Reach::Named).then_some(files))
                    .await?,
            );
        }
    }
    Ok(findings)
}
