//! Mutation proof beside Stryker, on the same lines.

use std::fs;
use std::ops::RangeInclusive;
use std::path::Path;

use anyhow::{Context, Result};
use regex::Regex;
use serde_json::json;

use super::{Bench, COMPILERS, repos, sh, timed};

pub(super) fn measure(bench: &Bench) -> Result<()> {
    let demo = repos::with_stryker(&bench.folder, &repos::demo(&bench.folder)?)?;
    let zod = repos::with_stryker(&bench.folder, &repos::zod(&bench.folder, COMPILERS[0])?)?;
    println!("\n| Changed lines | forge | Stryker | ratio |\n|---|---|---|---|");
    compare(bench, "the demo project, `parseDuration`", &demo, ("src/duration.ts", 7..=15))?;
    compare(bench, "zod, `toDotPath` and `prettifyError`", &zod, ("src/v4/core/errors.ts", 520..=549))?;
    compare(bench, "zod, `floatSafeRemainder`", &zod, ("src/v4/core/util.ts", 350..=360))
}

fn compare(bench: &Bench, name: &str, repo: &Path, (file, lines): (&str, RangeInclusive<usize>)) -> Result<()> {
    let mutate = [format!("{file}:{}-{}", lines.start(), lines.end())];
    let settings = json!({"testRunner": "vitest", "mutate": mutate, "reporters": ["clear-text"], "concurrency": 2});
    fs::write(repo.join("node_modules/stryker.json"), settings.to_string())?;
    let (their_seconds, _, theirs) = timed(repo, "node_modules/.bin/stryker run node_modules/stryker.json")?;
    let their_mutants = number(r"with (\d+) mutant", &theirs)?;
    number(r"Done in (\d+)", &theirs)?;

    // A comment at the end of a line makes it a changed one.
    sh(repo, &format!("sed -i '{},{}s|$| // changed|' {file}", lines.start(), lines.end()))?;
    let (seconds, _, ours) = timed(repo, &format!("{} gate --only proof --format json", bench.forge()))?;
    sh(repo, "git checkout -q .")?;
    anyhow::ensure!(!ours.contains("out-of-time"), "forge has not tried every mutant:\n{ours}");
    let mutants = number(r"of (\d+) mutant", &ours)?;
    let (in_all, each) = (their_seconds / seconds, (their_seconds / their_mutants) / (seconds / mutants));
    println!(
        "| {name} | {seconds:.1} s, {mutants} mutants | {their_seconds:.1} s, {their_mutants} mutants | **{in_all:.1}x**, {each:.1}x for a mutant |"
    );
    Ok(())
}

fn number(pattern: &str, output: &str) -> Result<f64> {
    Ok(Regex::new(pattern)?.captures(output).with_context(|| format!("no `{pattern}` in:\n{output}"))?[1].parse()?)
}
