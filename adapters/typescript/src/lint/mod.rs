//! The `lint` check.

use forge_seam::{CheckName, Fault, Finding, Job, Outcome, RepoPath, Severity};
use serde::Deserialize;

use crate::project::Step;
use crate::site::{Site, crashed, failure_of};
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
        Finding { path, severity, line: self.line, column: self.column, root_cause: self.fatal, ..finding }
    }
}

pub async fn eslint(site: &Site, step: &Step, job: &Job) -> Result<Outcome, Fault> {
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
    if !done.succeeded() && !findings.iter().any(Finding::is_error) {
        // Over `--max-warnings`, the warnings are what fails.
        findings.iter_mut().for_each(|finding| finding.severity = Severity::Error);
        findings.extend(failure_of(CheckName::Lint, &step, &done).filter(|_| findings.is_empty()));
    }
    findings
        .retain(|finding| finding.is_error() || finding.path.as_ref().is_some_and(|path| job.edited.contains(path)));
    Ok(Outcome::judged(examined, findings))
}
