//! ESLint: its command line for a verdict, and its API for questions about single files.

use std::sync::Arc;

use forge_host::shell::Word;
use forge_seam::{CheckName, Fault, Finding, Outcome, RepoPath, Severity};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::project::Step;
use crate::rpc::{HELPER_PIPES, Rpc, RpcError};
use crate::site::{Site, crashed, failure_of, judged_or_crashed};
use forge_seam::count;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct FileResult {
    file_path: String,
    messages: Vec<Message>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Message {
    rule_id: Option<String>,
    severity: u8,
    message: String,
    line: Option<u32>,
    column: Option<u32>,
    #[serde(default)]
    fatal: bool,
}

impl Message {
    fn finding(self, path: Option<RepoPath>) -> Finding {
        let code = self.rule_id.unwrap_or_else(|| if self.fatal { "parse-error" } else { "eslint" }.to_owned());
        let severity = if self.severity == 2 { Severity::Error } else { Severity::Warning };
        let finding = Finding::error(CheckName::Lint, code, self.message);
        Finding {
            path,
            severity,
            line: self.line,
            column: self.column,
            root_cause: self.fatal,
            hides_others: self.fatal,
            ..finding
        }
    }
}

pub async fn eslint(site: &Site, step: &Step) -> Result<Outcome, Fault> {
    // A gate changes no file, and ESLint's cache misses changes in the files that a file imports.
    let step = step.without(
        &["--fix", "--cache"],
        &["--format", "-f", "--output-file", "-o", "--cache-location", "--cache-strategy"],
    );
    let scratch = site.scratch()?;
    let [report, cache] = ["report.json", "cache"].map(|name| scratch.path().join(name).display().to_string());
    // Without a location of its own, a run that uses no cache would delete the user's.
    let done = site.run(&step, &["--format", "json", "--output-file", &report, "--cache-location", &cache]).await?;
    let results = std::fs::read(&report).ok().and_then(|json| serde_json::from_slice::<Vec<FileResult>>(&json).ok());
    let results = results.ok_or_else(|| crashed(&step, &done))?;
    if results.is_empty() {
        return Err(Fault::new(format!("`{step}` covers no file"), "Mend its patterns or its ignore list."));
    }
    let examined = format!("{}, ESLint", count(results.len(), "file"));
    let findings = results.into_iter().flat_map(|file| {
        let path = site.locate(&step.dir, &file.file_path);
        file.messages.into_iter().map(move |message| message.finding(path.clone()))
    });
    let mut findings: Vec<Finding> = findings.collect();
    findings.extend(failure_of(CheckName::Lint, &step, &done).filter(|_| findings.is_empty()));
    Ok(Outcome::judged(examined, judged_or_crashed(&step, &done, findings)?.findings().to_vec()))
}

/// The project's ESLint, loaded in a helper.
pub struct Linter {
    rpc: Rpc,
}

#[derive(Deserialize)]
struct Settings {
    distinct: Vec<Value>,
    each: Vec<usize>,
}

impl Linter {
    pub async fn start(site: &Site, step: &Step) -> Result<Self, RpcError> {
        let worker = site.helper("eslint-worker.mjs").map_err(|fault| RpcError(fault.cause))?;
        let rpc = Rpc::start(
            &site.launcher,
            &site.program(step, &format!("exec node {} {HELPER_PIPES}", Word::literal(worker).raw)),
        )?;
        let mut options = json!({});
        step.value_of(&["-c", "--config"]).into_iter().for_each(|file| options["overrideConfigFile"] = file.into());
        step.value_of(&["--ignore-path"]).into_iter().for_each(|file| options["ignorePath"] = file.into());
        rpc.call::<Value>("open", options).await?;
        Ok(Self { rpc })
    }

    /// The resolved rules for each file, or null for one that ESLint leaves out.
    pub async fn settings(&self, files: &[String]) -> Result<Vec<Arc<Value>>, RpcError> {
        let Settings { distinct, each } = self.rpc.call("settings", json!({"files": files})).await?;
        let distinct: Vec<Arc<Value>> = distinct.into_iter().map(Arc::new).collect();
        Ok(each.into_iter().filter_map(|index| distinct.get(index).cloned()).collect())
    }
}
