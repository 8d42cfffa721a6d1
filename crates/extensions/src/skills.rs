//! Skills: folders with a SKILL.md, listed by description and loaded on demand.

use std::path::{Path, PathBuf};

use forge_agent::{Call, Skill, Subject, permit, tool_called};
use forge_config::{ActionKind, Rule};
use forge_host::{SecretFiles, clip};
use forge_seam::{Scope, one_line};
use serde::Deserialize;

const LONGEST_TEXT: usize = 16_000;

pub struct SkillFolder {
    name: String,
    description: String,
    folder: PathBuf,
    secrets: SecretFiles,
    instructions: String,
    /// `None` narrows nothing.
    tools: Option<Vec<String>>,
    paths: Option<Scope>,
}

/// Other tools have more keys, which are passed over.
#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Manifest {
    name: Option<String>,
    description: Option<String>,
    allowed_tools: Option<List>,
    allowed_paths: Option<List>,
    #[serde(default)]
    disable_model_invocation: bool,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum List {
    Items(Vec<String>),
    Line(String),
}

impl List {
    /// A line is split at spaces and commas, but not inside brackets.
    fn items(self) -> Vec<String> {
        let mut depth = 0;
        let is_gap = |c: char| {
            depth += i32::from("({".contains(c)) - i32::from(")}".contains(c));
            depth == 0 && (c == ',' || c.is_whitespace())
        };
        match self {
            Self::Items(items) => items,
            Self::Line(line) => line.split(is_gap).filter(|item| !item.is_empty()).map(Into::into).collect(),
        }
    }
}

impl SkillFolder {
    /// `None` if the folder holds no skill for a model.
    pub fn read(folder: &Path, secrets: &SecretFiles) -> Result<Option<Self>, String> {
        let mut files = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.file_name());
        let Some(file) = files.find(|name| name.eq_ignore_ascii_case("skill.md")) else { return Ok(None) };
        let text = text_in(folder, file.as_ref(), secrets)?.replace("\r\n", "\n");
        let parts = text
            .trim_start_matches('\u{feff}')
            .trim_start()
            .strip_prefix("---")
            .and_then(|rest| rest.split_once("\n---"));
        let (head, body) = parts.unwrap_or(("", &text));
        let manifest: Manifest = serde_saphyr::from_str(head)
            .or_else(|_| serde_saphyr::from_str(&quoted(head)))
            .map_err(|error| error.to_string())?;
        let description = manifest
            .description
            .as_deref()
            .or(body.lines().find(|line| !line.trim().is_empty()))
            .ok_or("it is empty")?;
        let paths = manifest
            .allowed_paths
            .map(|globs| Scope::new(&globs.items()))
            .transpose()
            .map_err(|error| error.to_string())?;
        Ok((!manifest.disable_model_invocation).then(|| Self {
            name: manifest.name.unwrap_or_else(|| folder.file_name().unwrap_or_default().to_string_lossy().into()),
            description: one_line(description),
            folder: folder.into(),
            secrets: secrets.clone(),
            instructions: body.trim_start_matches('-').trim().into(),
            tools: manifest.allowed_tools.map(List::items),
            paths,
        }))
    }
}

impl Skill for SkillFolder {
    fn name(&self) -> &str {
        &self.name
    }

    fn description(&self) -> &str {
        &self.description
    }

    fn paths(&self) -> Option<&Scope> {
        self.paths.as_ref()
    }

    fn text(&self, file: Option<&str>) -> Result<String, String> {
        if let Some(file) = file.filter(|file| !file.trim().is_empty()) {
            return text_in(&self.folder, file.trim().as_ref(), &self.secrets).map(|text| clip(&text, LONGEST_TEXT));
        }
        let tools = self
            .tools
            .iter()
            .map(|tools| format!("\nFor the rest of the task, use only these tools: {}.", tools.join(", ")));
        let paths = self
            .paths
            .iter()
            .map(|paths| format!("\nFor the rest of the task, only these files are in reach: {paths}."));
        Ok(format!("{}\n{}", clip(&self.instructions, LONGEST_TEXT), tools.chain(paths).collect::<String>())
            .trim_end()
            .into())
    }

    fn allows(&self, tool: &str, call: &Call) -> bool {
        let names = |entry: &String| {
            let (name, inner) = entry.split_once('(').unwrap_or((entry, ""));
            let rule = || format!("shell({inner}").parse::<Rule>();
            match (tool_called(name).unwrap_or(name), call) {
                ("shell", Call::Shell { command, .. }) if !inner.is_empty() => {
                    rule().is_ok_and(|rule| permit(&[rule], ActionKind::Shell, Subject::Line(command)))
                }
                ("read" | "search", Call::Navigate { .. })
                | ("edit" | "replace", Call::Edit { .. } | Call::Replace { .. }) => true,
                ("WebFetch", _) => tool == "web_fetch",
                ("WebSearch", _) => tool == "web_search",
                (name, _) => tool == name || tool.starts_with(&format!("{name}__")),
            }
        };
        matches!(call, Call::Skill { .. }) || self.tools.as_ref().is_none_or(|tools| tools.iter().any(names))
    }
}

/// People write `description: Use when: it breaks`, which is no YAML. Lists that narrow are left to be read strictly.
fn quoted(head: &str) -> String {
    let line = |line: &str| match line
        .split_once(": ")
        .filter(|(key, _)| ["description", "argument-hint", "when_to_use"].contains(key))
    {
        Some((key, value)) if !value.starts_with(['|', '>']) => format!("{key}: {}\n", serde_json::json!(value.trim())),
        _ => format!("{line}\n"),
    };
    head.lines().chain(["_: 0"]).map(line).collect()
}

/// A link cannot pass off a secret or an outside file as a part of the skill.
fn text_in(folder: &Path, file: &Path, secrets: &SecretFiles) -> Result<String, String> {
    let unreadable = |error: std::io::Error| format!("cannot read {}: {error}", file.display());
    let (folder, real) =
        (folder.canonicalize().map_err(unreadable)?, folder.join(file).canonicalize().map_err(unreadable)?);
    let is_own = forge_seam::RepoPath::below(&folder, &real).is_some_and(|path| !secrets.contains(&path));
    if !is_own || real.metadata().is_ok_and(|found| !found.is_file() || found.len() > 1 << 20) {
        return Err(format!("{} is not a file of the skill, or is over 1 MB", file.display()));
    }
    Ok(String::from_utf8_lossy(&std::fs::read(real).map_err(unreadable)?).into_owned())
}
