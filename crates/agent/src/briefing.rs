//! What the model is told before it starts.

use std::collections::BTreeSet;
use std::fs;
use std::sync::Arc;

use forge_config::{Allowance, Mode};
use forge_host::{Workspace, clip, is_binary};
use forge_seam::RepoPath;

use crate::extensions::Skill;
use crate::read_tools::Seen;
use crate::{Plan, Setup};

pub const SYSTEM_PROMPT: &str = include_str!("prompts/system.md");

const OUTLINE_BUDGET: usize = 1500;
const INSTRUCTIONS_BUDGET: usize = 12_000;
const NESTED_INSTRUCTIONS_BUDGET: usize = 4000;
const SKILLS_BUDGET: usize = 3000;
const LONGEST_SKILL_DESCRIPTION: usize = 300;
const MENTIONS_BUDGET: usize = 12_000;
/// In each folder, the first that has something to say counts.
const INSTRUCTION_FILES: [&str; 4] = ["AGENTS.md", "CLAUDE.md", ".cursorrules", ".github/copilot-instructions.md"];

/// All that differs from repo to repo is here, so the system prompt can stay cached.
pub fn project(setup: &Setup) -> String {
    let workspace = &setup.project.workspace;
    let parts = [
        format!(
            "# Project\n{}",
            setup
                .project
                .adapter
                .conventions()
                .briefing(workspace.root(), &setup.settings.rule_settings(&setup.checks.profile))
        ),
        format!("# Files\n{}", workspace.outline(&RepoPath::root(), OUTLINE_BUDGET).trim_end()),
    ];
    let instructions = instructions_in(workspace, &RepoPath::root(), INSTRUCTIONS_BUDGET);
    let skills = list_skills(&setup.extensions.skills);
    parts
        .into_iter()
        .chain(instructions)
        .chain(skills)
        .chain(crate::lessons::lessons(&setup.repo.state()))
        .collect::<Vec<_>>()
        .join("\n\n")
}

/// With many skills, each description gets shorter.
fn list_skills(skills: &[Arc<dyn Skill>]) -> Option<String> {
    let each = (SKILLS_BUDGET / skills.len().max(1)).clamp(40, LONGEST_SKILL_DESCRIPTION);
    let line = |skill: &Arc<dyn Skill>| {
        format!("\n- {}: {}", skill.name(), &skill.description()[..skill.description().floor_char_boundary(each)])
    };
    let lines = clip(&skills.iter().map(line).collect::<String>(), SKILLS_BUDGET * 2);
    (!skills.is_empty()).then(|| format!("# Skills\nIf one fits the task, load it with `skill` first.{lines}"))
}

/// A task, with what the user requires and allows.
pub fn task(setup: &Setup, task: &str) -> String {
    with_conditions(
        setup,
        match (setup.policy.mode, setup.policy.is_attended) {
            (Mode::Plan, _) => format!("{}\n# Task\n{task}", include_str!("prompts/planning.md")),
            (_, true) => format!("# From the user\n{task}\n\n{}", include_str!("prompts/conversation.md").trim()),
            (_, false) => format!("# Task\n{task}"),
        },
    )
}

fn with_conditions(setup: &Setup, task: String) -> String {
    let mut parts: Vec<String> = setup
        .settings
        .gate
        .iter()
        .chain(&setup.checks.commands)
        .map(|command| format!("The gate also runs `{command}`."))
        .collect();
    parts.extend(setup.scope.iter().map(|scope| format!("You may change only these files: {scope}.")));
    parts.extend(setup.checks.allow.iter().filter_map(|allowance| match allowance {
        Allowance::Weakening(kind, None) => Some(format!("The user allows {}.", kind.as_str())),
        Allowance::Weakening(kind, Some(scope)) => Some(format!("The user allows {} in {scope}.", kind.as_str())),
        Allowance::ExistingFailures | Allowance::NoChange => None,
    }));
    parts.push(task);
    parts.join("\n\n")
}

pub fn step_task(setup: &Setup, plan: &Plan, index: usize) -> String {
    let steps: String = plan.steps.iter().map(ToString::to_string).collect();
    let (title, number, step) = (&plan.title, index + 1, &plan.steps[index].step);
    with_conditions(
        setup,
        format!(
            "# Task\nThe user has approved this plan, and you may change files now.\n{title}\n{steps}\n\
         Do step {number} only: {step}\nSee that its check holds, then reply without a tool call. forge ticks it once the gate is green."
        ),
    )
}

/// The instructions for the folders above `path` that are not in `instructed` yet.
pub fn instructions_for(workspace: &Workspace, path: &RepoPath, instructed: &mut BTreeSet<RepoPath>) -> Vec<String> {
    let folders = path.parent().ancestors().filter(|folder| !folder.is_root() && instructed.insert(folder.clone()));
    let mut found: Vec<String> =
        folders.filter_map(|folder| instructions_in(workspace, &folder, NESTED_INSTRUCTIONS_BUDGET)).collect();
    found.reverse();
    found
}

fn instructions_in(workspace: &Workspace, folder: &RepoPath, budget: usize) -> Option<String> {
    INSTRUCTION_FILES.iter().find_map(|name| {
        let file = name.split('/').try_fold(folder.clone(), |folder, name| child_named(workspace, &folder, name))?;
        let text = String::from_utf8_lossy(&content(workspace, file.as_str())?.1).replace("\r\n", "\n");
        let text = text.trim_start_matches('\u{feff}').trim();
        (!text.is_empty()).then(|| format!("# {file}\n{}", clip(text, budget)))
    })
}

/// The files that `text` names as `@path`, as `read` would show them.
pub fn mentions(workspace: &Workspace, text: &str, seen: &mut Seen) -> Vec<String> {
    const MOST: usize = 8;
    let starts = text.match_indices('@').filter(|(at, _)| !text[..*at].ends_with(char::is_alphanumeric));
    let names = starts.take(200).filter_map(|(at, _)| match text[at + 1..].strip_prefix('"') {
        Some(quoted) => quoted.split('"').next(),
        None => text[at + 1..]
            .split(char::is_whitespace)
            .next()
            .map(|name| name.trim_end_matches([',', '.', ':', ';', '?', '!', ')'])),
    });
    let files: std::collections::BTreeMap<_, _> =
        names.filter_map(|name| content(workspace, name)).take(MOST).collect();
    let show = |(path, bytes): (&RepoPath, &Vec<u8>)| {
        let (view, last) =
            seen.show(path, bytes, std::slice::from_ref(&(0..usize::MAX)), MENTIONS_BUDGET / files.len(), None);
        if last < forge_hashline::Document::new(bytes).len() {
            format!("{view}\n(cut here; read on with start={})", last + 1)
        } else {
            view
        }
    };
    files.iter().map(show).collect()
}

/// Through `resolve`, so that a link cannot pass off a secret or an outside file.
fn content(workspace: &Workspace, name: &str) -> Option<(RepoPath, Vec<u8>)> {
    let path = workspace.resolve(name).ok()?;
    let file = Some(path.on_disk(workspace.root()))
        .filter(|file| fs::metadata(file).is_ok_and(|found| found.is_file() && found.len() < 16 << 20))?;
    Some((path, fs::read(file).ok().filter(|bytes| !is_binary(bytes))?))
}

/// The child of `folder` that is called `name`, whatever its letter case.
fn child_named(workspace: &Workspace, folder: &RepoPath, name: &str) -> Option<RepoPath> {
    let names = fs::read_dir(folder.on_disk(workspace.root()))
        .ok()?
        .flatten()
        .filter_map(|child| child.file_name().into_string().ok());
    names.filter(|found| found.eq_ignore_ascii_case(name)).min().map(|name| folder.child(&name))
}
