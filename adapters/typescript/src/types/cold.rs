//! A compiler run from its command line, for those that cannot be kept warm.

use std::sync::LazyLock;

use forge_seam::{Fault, Finding, Job, Outcome, Reach, RepoPath};
use regex::Regex;

use super::diagnostic::type_error;
use crate::project::Step;
use crate::site::{Site, crashed};

pub async fn check(site: &Site, step: &Step, job: &Job) -> Result<Outcome, Fault> {
    if job.reach == Reach::Edited {
        return Ok(Outcome::skipped("this compiler cannot check single files"));
    }
    let step = step.without(&["--watch", "-w"], &[]);
    let writes_nothing: &[&str] =
        if step.has(&["-b", "--build", "--emitDeclarationOnly"]) { &[] } else { &["--noEmit"] };
    let done = site.run(&step, &[writes_nothing, &["--pretty", "false"]].concat()).await?;
    let findings = parse(site, &step.dir, &done.stdout);
    if findings.is_empty() && !done.succeeded() {
        return Err(crashed(&step, &done));
    }
    Ok(Outcome::judged(format!("`{step}`"), findings))
}

fn parse(site: &Site, dir: &RepoPath, output: &str) -> Vec<Finding> {
    // A diagnostic with the indented lines that continue it.
    static DIAGNOSTIC: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?m)^(?:(\S.*?)\((\d+),(\d+)\): )?error TS(\d+): (.*(?:\n  .*)*)").expect("a valid pattern")
    });
    let finding = |found: regex::Captures| {
        let number = |group| found.get(group).and_then(|digits| digits.as_str().parse().ok()).unwrap_or(0);
        let finding = type_error(site, number(4), &found[5]);
        match found.get(1).and_then(|file| site.locate(dir, file.as_str())) {
            Some(path) => finding.in_file(path).at(number(2), number(3)),
            None => finding,
        }
    };
    DIAGNOSTIC.captures_iter(output).map(finding).collect()
}
