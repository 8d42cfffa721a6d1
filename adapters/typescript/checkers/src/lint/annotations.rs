//! oxlint and Biome, read through the one format that both keep stable: GitHub's annotations.

use forge_seam::{CheckName, Fault, Finding, Outcome, RepoPath, Severity};
use forge_ts_project::{Step, Tool};
use forge_ts_tools::Context;
use percent_encoding::percent_decode_str;

use crate::exit::judged_or_crashed;

pub async fn run_with_annotations(cx: &Context, step: &Step) -> Result<Outcome, Fault> {
    let rewriting = [
        "--fix",
        "--fix-suggestions",
        "--fix-dangerously",
        "--write",
        "--unsafe",
        "--apply",
        "--apply-unsafe",
        "--silent",
    ];
    let step = step.without(&rewriting, &["--format", "-f", "--reporter", "--max-diagnostics"]);
    let extra: &[&str] =
        if step.tool == Tool::Oxlint { &["--format=github"] } else { &["--reporter=github", "--max-diagnostics=none"] };
    let done = cx.run(&step, extra).await?;
    let mut findings = findings_in(cx, &step.dir, &done.stdout);
    // Biome reports its own settings in the same way.
    findings.retain(|finding| !matches!(finding.code.as_str(), "internalError/io" | "deserialize" | "configuration"));
    judged_or_crashed(&step, &done, findings)
}

pub fn findings_in(cx: &Context, dir: &RepoPath, output: &str) -> Vec<Finding> {
    let decoded = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
    let finding = |line: &str| {
        let (head, message) = line.strip_prefix("::")?.split_once("::")?;
        let (level, properties) = head.split_once(' ')?;
        let property =
            |name: &str| properties.split(',').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('=')).map(decoded);
        let (title, file) = (property("title")?, property("file"));
        let (line, column) = (
            property("line").and_then(|line| line.parse().ok()),
            property("col").and_then(|column| column.parse().ok()),
        );
        // oxlint repeats the place, and names a rule as `plugin(rule)`.
        let message = decoded(message);
        let place = format!("{}:{}:{}: ", file.as_deref().unwrap_or_default(), line.unwrap_or(0), column.unwrap_or(0));
        let code = title.replace('(', "/").replace(')', "").replace("eslint/", "");
        let finding = match code.as_str() {
            "format" => Finding::error(
                CheckName::Format,
                "biome",
                "Biome would format this file differently. `npx biome format --write` fixes that.",
            ),
            _ => Finding::error(CheckName::Lint, code, message.strip_prefix(&place).unwrap_or(&message)),
        };
        let severity = [("error", Severity::Error), ("warning", Severity::Warning)]
            .into_iter()
            .find(|(name, _)| *name == level)?
            .1;
        Some(Finding {
            severity,
            fixable: true,
            path: file.and_then(|file| cx.locate(dir, &file)),
            line,
            column,
            ..finding
        })
    };
    output.lines().filter_map(finding).collect()
}
