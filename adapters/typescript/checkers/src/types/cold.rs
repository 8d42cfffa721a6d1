//! Type checkers that are run from their command line, because they cannot be kept warm.

use std::sync::LazyLock;

use forge_host::{Finished, plain};
use forge_seam::{CheckName, Fault, Finding, Outcome, RepoPath, Severity};
use forge_ts_project::Step;
use forge_ts_tools::Context;
use regex::Regex;
use serde_json::Value;

use super::diagnostic::type_error;
use crate::exit::judged_or_crashed;

pub async fn tsc(cx: &Context, step: &Step, extra: &[&str]) -> Result<Outcome, Fault> {
    let step = step.without(&["--watch", "-w"], &[]);
    let writes_nothing: &[&str] =
        if step.has(&["-b", "--build", "--emitDeclarationOnly"]) { &[] } else { &["--noEmit"] };
    let done = cx.run(&step, &[writes_nothing, &["--pretty", "false"], extra].concat()).await?;
    judged_or_crashed(&step, &done, compiler_errors(cx, &step.dir, &done))
}

pub async fn ngc(cx: &Context, step: &Step) -> Result<Outcome, Fault> {
    let step = step.without(&["--watch", "-w", "--noEmit"], &[]);
    let done = cx.run(&step, &["--noEmit"]).await?;
    judged_or_crashed(&step, &done, compiler_errors(cx, &step.dir, &done))
}

/// The errors in output that has one of tsc's two formats.
pub fn compiler_errors(cx: &Context, dir: &RepoPath, done: &Finished) -> Vec<Finding> {
    // A diagnostic with the indented lines that continue it.
    static DIAGNOSTIC: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?m)^(?:(\S.*?)\((\d+),(\d+)\): )?error TS(\d+): (.*(?:\n  .*)*)").expect("a valid pattern")
    });
    static PRETTY: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?m)^(\S.*?):(\d+):(\d+) - error (?:TS(\d+)|(?<angular>NG\d+)): (?<message>.*(?:\n  +\S.*)*)")
            .expect("a valid pattern")
    });
    let printed = plain(&format!("{}\n{}", done.stdout, done.stderr));
    let found = DIAGNOSTIC.captures_iter(&done.stdout).chain(PRETTY.captures_iter(&printed));
    found.map(|found| finding_in(cx, dir, &found)).collect()
}

/// From a match whose groups are the file, the line, the column, the code and the message.
fn finding_in(cx: &Context, dir: &RepoPath, found: &regex::Captures) -> Finding {
    let number = |group| found.get(group).and_then(|digits| digits.as_str().parse().ok()).unwrap_or(0);
    let mut finding =
        type_error(cx, number(4), found.name("message").or(found.get(5)).map_or("", |text| text.as_str()));
    found.name("angular").into_iter().for_each(|code| finding.code = code.as_str().into());
    match found.get(1).and_then(|file| cx.locate(dir, file.as_str())) {
        Some(path) => finding.in_file(path).at(number(2), number(3)),
        None => finding,
    }
}

pub async fn svelte_check(cx: &Context, step: &Step) -> Result<Outcome, Fault> {
    let step = step.without(&["--watch"], &["--output"]);
    let done = cx.run(&step, &["--output", "machine-verbose"]).await?;
    let finding = |line: &str| {
        let found: Value = serde_json::from_str(line.split_once(' ')?.1).ok()?;
        let message = found["message"].as_str()?;
        let finding = match found["code"].as_u64() {
            Some(code) => type_error(cx, code as u32, message),
            None => Finding::error(CheckName::Types, found["code"].as_str().unwrap_or("svelte"), message),
        };
        let [line, column] = ["line", "character"].map(|name| found["start"][name].as_u64().unwrap_or(0) as u32 + 1);
        let severity = if found["type"] == "ERROR" { Severity::Error } else { Severity::Warning };
        Some(Finding { severity, path: cx.locate(&step.dir, found["filename"].as_str()?), ..finding.at(line, column) })
    };
    judged_or_crashed(&step, &done, done.stdout.lines().filter_map(finding).collect())
}

pub async fn astro_check(cx: &Context, step: &Step) -> Result<Outcome, Fault> {
    static DIAGNOSTIC: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?m)^(\S.*?):(\d+):(\d+) - error(?: \w+\((?:(\d+)|[^)]*)\))?: (.*(?:\n  .*)*)")
            .expect("a valid pattern")
    });
    let step = step.without(&["--watch"], &[]);
    let done = cx.run(&step, &[]).await?;
    let output = plain(&done.stdout);
    // Without its checker installed, it asks for it and exits with 0.
    if !output.contains("Result (") {
        return Err(crate::exit::crashed(&step, &done));
    }
    judged_or_crashed(
        &step,
        &done,
        DIAGNOSTIC.captures_iter(&output).map(|found| finding_in(cx, &step.dir, &found)).collect(),
    )
}
