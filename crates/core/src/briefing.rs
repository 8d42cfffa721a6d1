//! What the model is told before it starts.

use std::fs;
use std::path::Path;

use forge_host::clip;
use forge_seam::RepoPath;

use crate::{Allowance, Setup};

pub const SYSTEM_PROMPT: &str = include_str!("prompts/system.md");

const OUTLINE_BUDGET: usize = 1500;
const INSTRUCTIONS_BUDGET: usize = 12_000;

/// The first message. All that differs from repo to repo is here, so the system prompt can stay cached.
pub fn opening(setup: &Setup, task: &str) -> String {
    let workspace = &setup.stack.workspace;
    let mut parts = vec![
        format!("# Project\n{}", setup.stack.adapter.conventions().briefing(workspace.root())),
        format!("# Files\n{}", workspace.outline(&RepoPath::root(), OUTLINE_BUDGET).trim_end()),
    ];
    // Through `resolve`, so that a link cannot pass off a secret or an outside file as instructions.
    let instructions = named(workspace.root(), "AGENTS.md").and_then(|name| workspace.resolve(&name).ok());
    if let Some(bytes) = instructions.and_then(|path| fs::read(path.on_disk(workspace.root())).ok()) {
        let text = String::from_utf8_lossy(&bytes).replace("\r\n", "\n");
        parts.push(format!("# AGENTS.md\n{}", clip(text.trim_start_matches('\u{feff}').trim(), INSTRUCTIONS_BUDGET)));
    }
    parts.extend(setup.gate.commands.iter().map(|command| format!("The gate also runs `{command}`.")));
    parts.extend(setup.scope.iter().map(|scope| format!("You may change only these files: {scope}.")));
    parts.extend(setup.gate.allowed.given.iter().filter_map(|allowance| match allowance {
        Allowance::Weakening(kind, None) => Some(format!("The user allows {}.", kind.as_str())),
        Allowance::Weakening(kind, Some(scope)) => Some(format!("The user allows {} in {scope}.", kind.as_str())),
        Allowance::ExistingFailures | Allowance::NoChange => None,
    }));
    parts.push(format!("# Task\n{task}"));
    parts.join("\n\n")
}

/// How `name` is spelt in `folder`, whatever its letter case.
fn named(folder: &Path, name: &str) -> Option<String> {
    let names = fs::read_dir(folder).ok()?.flatten().filter_map(|child| child.file_name().into_string().ok());
    names.filter(|found| found.eq_ignore_ascii_case(name)).min()
}
