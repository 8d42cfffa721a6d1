//! ESLint: its command line for a verdict, and its API for questions about single files.

use std::sync::Arc;

use forge_host::in_place;
use forge_seam::shell::Word;
use forge_seam::{CheckName, Fault, Finding, Outcome, RepoPath, Severity, count};
use forge_ts_project::{Step, installed, version_of};
use forge_ts_tools::{Context, Helper, Rpc, RpcError, WARM_NODE};
use serde::Deserialize;
use serde_json::{Value, json};
use tracing::instrument;

use crate::exit::{crashed, failure_of, judged_or_crashed};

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
    fix: Option<serde::de::IgnoredAny>,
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
            fixable: self.fix.is_some(),
            ..finding
        }
    }
}

/// Lints `only`, or else what the command line names. Also gives the files that it linted.
#[instrument(name = "eslint_cold", level = "debug", skip_all, fields(only = only.map(<[_]>::len)))]
pub async fn run(cx: &Context, step: &Step, only: Option<&[RepoPath]>) -> Result<(Outcome, Vec<RepoPath>), Fault> {
    // A gate changes no file, and ESLint's cache misses changes in the files that a file imports.
    // Under `--quiet` its report leaves out the files with no error. The exit code is the same without it.
    let (is_quiet, others) = (step.has(&["--quiet"]), cx.other_checkouts(step));
    let others: Vec<String> = others.map(|folder| format!("--ignore-pattern={folder}/")).collect();
    let mut step = step.without(
        &["--fix", "--cache", "--quiet"],
        &["--fix-type", "--format", "-f", "--output-file", "-o", "--cache-location", "--cache-strategy"],
    );
    if let Some(files) = only {
        let targets: Vec<String> = step.targets().into_iter().map(str::to_owned).collect();
        step.words.retain(|word| !targets.contains(&word.value));
        step.words.extend(files.iter().map(|path| Word::literal(cx.absolute(path))));
    }
    let (step, temp) = (step.with(others), cx.temp_dir()?);
    let [report, cache] = ["report.json", "cache"].map(|name| temp.path().join(name).display().to_string());
    // Without a location of its own, a run that uses no cache would delete the user's.
    let done = cx.run(&step, &["--format", "json", "--output-file", &report, "--cache-location", &cache]).await?;
    let results =
        in_place(|| std::fs::read(&report).ok().and_then(|json| serde_json::from_slice::<Vec<FileResult>>(&json).ok()));
    let results = results.ok_or_else(|| crashed(&step, &done))?;
    if results.is_empty() {
        return Err(Fault::new(format!("`{step}` covers no file"), "Fix its patterns or its ignore list."));
    }
    let covered: Vec<RepoPath> = results.iter().filter_map(|file| cx.locate(&step.dir, &file.file_path)).collect();
    let mut findings = findings_in(cx, results);
    findings.extend(failure_of(CheckName::Lint, &step, &done).filter(|_| findings.is_empty()));
    let mut findings = judged_or_crashed(&step, &done, findings)?.findings().to_vec();
    findings.retain(|finding| finding.is_error() || !is_quiet || step.has(&["--max-warnings"]));
    Ok((Outcome::judged(format!("{}, ESLint", count(covered.len(), "file")), findings), covered))
}

fn findings_in(cx: &Context, results: Vec<FileResult>) -> Vec<Finding> {
    let of_file = |file: FileResult| {
        let path = RepoPath::below(&cx.root, &file.file_path);
        file.messages.into_iter().map(move |message| message.finding(path.clone()))
    };
    results.into_iter().flat_map(of_file).collect()
}

/// Plugins whose rules, short of those that use types, read nothing but the file at hand.
const LOCAL_PLUGINS: &[&str] = &[
    "@typescript-eslint",
    "ts",
    "@stylistic",
    "style",
    "react",
    "react-hooks",
    "react-refresh",
    "jsx-a11y",
    "vitest",
    "jest",
    "testing-library",
    "jest-dom",
    "unicorn",
    "regexp",
    "promise",
    "jsdoc",
    "prettier",
    "unused-imports",
    "simple-import-sort",
    "perfectionist",
    "sonarjs",
    "security",
    "no-only-tests",
];

/// The project's ESLint, loaded in a helper.
pub struct Linter {
    rpc: Rpc,
    /// Whether its config takes only JavaScript from a folder unless told otherwise.
    is_legacy: bool,
}

#[derive(Deserialize)]
struct Settings {
    distinct: Vec<Value>,
    each: Vec<usize>,
}

fn is_local(settings: &Value) -> bool {
    let is_on = |rule: &Value| ![&rule[0], rule].iter().any(|level| **level == 0 || **level == "off");
    let mut plugins = settings["rules"]
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(_, rule)| is_on(rule))
        .filter_map(|(name, _)| name.rsplit_once('/'));
    settings["usesTypes"] != true && plugins.all(|(plugin, _)| LOCAL_PLUGINS.contains(&plugin))
}

impl Linter {
    pub fn start(cx: &Context, step: &Step) -> Result<Self, RpcError> {
        let mut options = json!({});
        step.value_of(&["-c", "--config"]).into_iter().for_each(|file| options["overrideConfigFile"] = file.into());
        step.value_of(&["--ignore-path"]).into_iter().for_each(|file| options["ignorePath"] = file.into());
        let rpc = Rpc::helper(cx, step, WARM_NODE, Helper::EslintWorker, &[Word::literal(options.to_string())])?;
        let is_legacy = in_place(|| {
            installed(&step.dir.on_disk(&cx.root), "eslint").is_some_and(|folder| version_of(&folder).0 < 9)
        }) && !step.has(&["--ext"]);
        Ok(Self { rpc, is_legacy })
    }

    pub fn is_alive(&self) -> bool {
        self.rpc.is_alive()
    }

    /// Whether the verdict on each of these files depends on that file alone.
    pub async fn is_local(&self, cx: &Context, files: &[RepoPath]) -> bool {
        let names: Vec<String> = files.iter().map(|path| cx.absolute(path)).collect();
        let distinct = self.rpc.call::<Settings>("settings", json!({"files": names})).await;
        !self.is_legacy && distinct.is_ok_and(|settings| settings.distinct.iter().all(is_local))
    }

    /// `None` if a rule looks at other files, of which a long-lived process would have an outdated view.
    pub async fn lint(&self, cx: &Context, files: &[RepoPath]) -> Option<Vec<Finding>> {
        self.lint_as(cx, files, None).await
    }

    /// The same, with `text` in place of what the files hold.
    pub async fn lint_as(&self, cx: &Context, files: &[RepoPath], text: Option<&str>) -> Option<Vec<Finding>> {
        let names: Vec<String> = files.iter().map(|path| cx.absolute(path)).collect();
        let settings = self
            .settings(&names)
            .await
            .ok()
            .filter(|all| !self.is_legacy && all.iter().all(|settings| is_local(settings)))?;
        let taken_in: Vec<&String> =
            names.iter().zip(settings).filter(|(_, settings)| !settings.is_null()).map(|(name, _)| name).collect();
        Some(findings_in(cx, self.rpc.call("lint", json!({"files": taken_in, "text": text})).await.ok()?))
    }

    pub async fn fix(&self, file: String, text: &str, rules: &[&str]) -> Option<String> {
        self.rpc.call("fix", json!({"file": file, "text": text, "rules": rules})).await.ok()?
    }

    /// The resolved rules for each file, or null for one that ESLint leaves out.
    pub async fn settings(&self, files: &[String]) -> Result<Vec<Arc<Value>>, RpcError> {
        let Settings { distinct, each } = self.rpc.call("settings", json!({"files": files})).await?;
        let distinct: Vec<Arc<Value>> = distinct.into_iter().map(Arc::new).collect();
        Ok(each.into_iter().filter_map(|index| distinct.get(index).cloned()).collect())
    }
}
