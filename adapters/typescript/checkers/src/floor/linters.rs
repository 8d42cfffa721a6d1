//! The lint floor: near-certain bugs, found by forge's own oxlint in the files that changed.

use std::collections::{BTreeMap, BTreeSet};

use forge_host::{Program, in_place};
use forge_seam::{CheckName, Fault, Finding, Grant, Job, Outcome, RepoPath, count};
use forge_ts_project::TsConfig;
use forge_ts_syntax::files::{files_to_check, has_code, is_declaration, is_test_support, is_typescript};
use forge_ts_syntax::position;
use forge_ts_tools::Context;
use serde_json::{Value, json};
use tracing::instrument;

use super::translate::for_typescript_7;
use crate::oxlint::{DEADLINE, Toolchain, failed, oxlint};

const RULES: &str = include_str!("rules.json");

#[instrument(name = "floor_lint", level = "debug", skip_all)]
pub async fn lint(cx: &Context, job: &Job) -> Result<Outcome, Fault> {
    let files: Vec<RepoPath> = files_to_check(job).into_iter().filter(has_code).collect();
    if files.is_empty() {
        return Ok(Outcome::absent("nothing to add"));
    }
    let tools = Toolchain::get(cx).await?;
    let rules: Value = serde_json::from_str(RULES).expect("the floor's rules are JSON");
    let (plain, typed) = tokio::join!(
        oxlint(cx, &cx.root, json!({"rules": rules["syntactic"]}), &files),
        type_aware(cx, &tools, &rules["typeAware"], &files, job)
    );
    let mut findings = plain?;
    let gap = typed?.map(|more| findings.extend(more)).err().map(|why| format!(", without types: {why}"));
    findings.sort_by(|a, b| (&a.path, a.line, a.column, &a.code).cmp(&(&b.path, b.line, b.column, &b.code)));
    Ok(Outcome::judged(format!("{}{}", count(files.len(), "file"), gap.unwrap_or_default()), findings))
}

/// The back end is asked directly, because only then can it be given configs that are not on disk. The inner error is
/// why it does not take the project's config.
#[instrument(name = "tsgolint", level = "debug", skip_all)]
async fn type_aware(
    cx: &Context,
    tools: &Toolchain,
    rules: &Value,
    files: &[RepoPath],
    job: &Job,
) -> Result<Result<Vec<Finding>, String>, Fault> {
    let files: Vec<&RepoPath> =
        files.iter().filter(|path| is_typescript(path) && !is_declaration(path) && !is_test_support(path)).collect();
    if files.is_empty() {
        return Ok(Ok(Vec::new()));
    }
    let above = files.iter().flat_map(|file| file.ancestors()).map(|folder| folder.child("tsconfig.json"));
    let entries: BTreeSet<RepoPath> = above.filter(|path| job.tree.contains(path)).collect();
    let configs = entries.iter().flat_map(|path| TsConfig::with_references(&cx.root, &job.tree, path));
    let overrides: BTreeMap<String, String> =
        in_place(|| configs.map(|config| (cx.absolute(&config.path), for_typescript_7(cx, &config))).collect());
    let paths: Vec<String> = files.iter().map(|path| cx.absolute(path)).collect();
    let request =
        json!({"version": 2, "configs": [{"file_paths": paths, "rules": rules}], "source_overrides": overrides});

    let temp = cx.temp_dir()?;
    let [input, output] = ["request", "answer"].map(|name| temp.path().join(name).display().to_string());
    in_place(|| std::fs::write(&input, request.to_string())).map_err(|error| failed("tsgolint", error))?;
    let program =
        Program::new(["sh", "-c", r#"exec "$0" headless <"$1" >"$2""#, &tools.tsgolint, &input, &output], &cx.root);
    let done = cx.launcher.run(&program, DEADLINE, 1 << 16).await.map_err(|error| failed("tsgolint", error))?;
    let answer = in_place(|| std::fs::read(output))
        .ok()
        .filter(|_| done.succeeded())
        .ok_or_else(|| failed("tsgolint", done.output(300)))?;

    let mut texts: BTreeMap<RepoPath, String> = BTreeMap::new();
    let mut findings = Vec::new();
    for message in frames(&answer) {
        let said = |field: &str| message["message"][field].as_str().unwrap_or_default();
        let (Some(rule), Some(path)) =
            (message["rule"].as_str(), message["file_path"].as_str().and_then(|file| RepoPath::below(&cx.root, file)))
        else {
            return Ok(Err(format!(
                "{} {}{}",
                said("description"),
                said("help"),
                message["error"].as_str().unwrap_or_default()
            )));
        };
        let text = texts.entry(path.clone()).or_insert_with(|| in_place(|| job.tree.text(&path)).unwrap_or_default());
        let (line, column) = position(text, message["range"]["pos"].as_u64().unwrap_or(0) as usize);
        // A type that does not resolve is for the compiler to report.
        let is_unresolved = ["error typed", "`error`", "be resolved"]
            .iter()
            .any(|words| said("description").contains(words) || said("help").contains(words));
        if !is_unresolved && !is_switched_off(text, line, rule) {
            let finding = Finding::error(CheckName::Lint, format!("typescript/{rule}"), said("description"))
                .in_file(path)
                .at(line, column);
            let details = Some(said("help").to_owned()).filter(|help| !help.is_empty()).into_iter().collect();
            findings.push(Finding {
                details,
                grant: rule.starts_with("no-unsafe").then_some(Grant::Suppressions),
                ..finding
            });
        }
    }
    Ok(Ok(findings))
}

/// Each message is its length in four bytes, a byte for its kind, and JSON.
fn frames(mut bytes: &[u8]) -> impl Iterator<Item = Value> {
    std::iter::from_fn(move || {
        let (length, rest) = bytes.split_first_chunk()?;
        let (body, rest) = rest.get(1..)?.split_at_checked(u32::from_le_bytes(*length) as usize)?;
        bytes = rest;
        serde_json::from_slice(body).ok()
    })
}

/// Whether a comment disables `rule` at `line`. A new comment of that kind is for integrity to judge.
fn is_switched_off(text: &str, line: u32, rule: &str) -> bool {
    let names_it = |rules: &str| {
        let rules = rules.split(" --").next().unwrap_or(rules);
        rules.contains(rule) || rules.trim_matches([' ', '*', '/']).is_empty()
    };
    let mut is_off = false;
    for (comment, number) in text.lines().zip(1..=line) {
        is_off &= !comment.split_once("lint-enable").is_some_and(|(_, rules)| names_it(rules));
        let Some((_, rest)) = comment.split_once("lint-disable") else { continue };
        is_off |= match (rest.strip_prefix("-next-line"), rest.strip_prefix("-line")) {
            (Some(rules), _) => number + 1 == line && names_it(rules),
            (_, Some(rules)) => number == line && names_it(rules),
            _ => names_it(rest),
        };
    }
    is_off
}
