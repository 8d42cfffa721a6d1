//! The `format` check.

use forge_host::{Ending, in_place, plain};
use forge_seam::{CheckName, Fault, Finding, Job, Outcome, RepoPath, count};
use forge_ts_project::{Project, Source, Step, Tool, installed};
use forge_ts_syntax::files::files_to_check;
use forge_ts_tools::Context;
use tracing::instrument;

use crate::exit::{crashed, failure_of};

/// oxfmt follows Prettier, but for its `-c`.
pub async fn run_formatter(cx: &Context, step: &Step) -> Result<Outcome, Fault> {
    let (name, program) = if step.tool == Tool::Oxfmt { ("oxfmt", "oxfmt") } else { ("Prettier", "prettier") };
    let mut modes = vec!["--write", "-w", "--check", "--list-different", "-l", "--cache"];
    modes.extend((step.tool != Tool::Oxfmt).then_some("-c"));
    let others = cx.other_checkouts(step).filter(|_| !step.targets().is_empty()).map(|folder| format!("!{folder}/**"));
    let done = cx
        .run(
            &step.without(&modes, &["--log-level", "--loglevel", "--cache-strategy", "--cache-location"]).with(others),
            &["--list-different"],
        )
        .await?;
    let unformatted = |path: RepoPath| {
        let message = format!("{name} would format this file differently. `npx {program} --write {path}` fixes that.");
        Finding::error(CheckName::Format, program, message).in_file(path)
    };
    let listed = plain(&done.stdout);
    let paths =
        listed.lines().filter_map(|line| cx.locate(&step.dir, line)).filter(|path| path.on_disk(&cx.root).is_file());
    let mut findings: Vec<Finding> = in_place(|| paths.map(unformatted).collect());
    match done.ending {
        Ending::Exited(0) => {}
        Ending::Exited(1) if !findings.is_empty() => {}
        _ if (step.tool == Tool::Oxfmt || done.stderr.contains("SyntaxError"))
            && !done.stderr.contains("Invalid configuration") =>
        {
            findings.extend(failure_of(CheckName::Format, step, &done))
        }
        _ => return Err(crashed(step, &done)),
    }
    Ok(Outcome::judged(name, findings))
}

/// In a project that is set up for Prettier but does not check it, changed files are checked all the same.
#[instrument(name = "floor_format", level = "debug", skip_all)]
pub async fn changed_files(cx: &Context, project: &Project, job: &Job) -> Result<Outcome, Fault> {
    /// Keeps a command line within the system's limit.
    const FILES_AT_ONCE: usize = 500;
    let is_config = |path: &RepoPath| {
        path.parent().is_root() && [".prettierrc", "prettier.config."].iter().any(|name| path.name().starts_with(name))
    };
    let is_set_up = job.tree.paths().any(is_config) || !project.packages[0].manifest.json["prettier"].is_null();
    let has_own = project.steps(CheckName::Format).next().is_some() || project.is_switched_off(CheckName::Format);
    let mut files = files_to_check(job);
    files.retain(forge_ts_syntax::files::has_code);
    if !is_set_up || has_own || files.is_empty() || in_place(|| installed(&cx.root, "prettier")).is_none() {
        return Ok(Outcome::absent("nothing to add"));
    }
    let mut findings = Vec::new();
    for batch in files.chunks(FILES_AT_ONCE) {
        let names: Vec<String> = batch.iter().map(|path| format!("./{path}")).collect();
        let argv: Vec<&str> =
            ["prettier", "--ignore-unknown"].into_iter().chain(names.iter().map(String::as_str)).collect();
        let outcome = run_formatter(cx, &Step::of(&RepoPath::root(), &argv, Source::Forge)).await?;
        findings.extend(outcome.findings().iter().filter(|finding| finding.path.is_some()).cloned());
    }
    Ok(Outcome::judged(format!("{}, Prettier", count(files.len(), "file")), findings))
}
