//! Reading hooks.json, and telling which of its hooks an event is for.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use forge_agent::{Subject, may_cover};
use forge_config::{ActionKind, Home, Rule};
use forge_seam::{Fault, OWN_FOLDER, RepoPath};
use regex::Regex;
use serde::Deserialize;
use serde_json::Value;

use super::protocol::HookKind;

const FILE: &str = "hooks.json";

#[derive(Clone)]
pub struct Hook {
    pub kind: HookKind,
    matcher: Option<Regex>,
    pub argv: Vec<String>,
    /// Only calls that this covers.
    condition: Option<Rule>,
    pub deadline: Duration,
    /// A repo's hook runs in the checks' sandbox, since the model may have edited what it runs.
    pub is_the_repos: bool,
}

#[derive(Default)]
pub struct HookFile {
    pub hooks: Vec<Hook>,
    /// What it holds that forge does not run.
    pub unsupported: Vec<String>,
}

#[derive(Deserialize)]
struct Group {
    #[serde(default)]
    matcher: String,
    hooks: Vec<Entry>,
}

#[derive(Deserialize)]
struct Entry {
    command: Option<String>,
    args: Option<Vec<String>>,
    r#if: Option<String>,
    timeout: Option<Value>,
}

impl HookFile {
    pub fn of_user(home: &Home) -> Result<Self, Fault> {
        Self::read(&home.config.with_file_name(FILE), false)
    }

    pub fn of_repo(root: &Path) -> Result<Self, Fault> {
        Self::read(&root.join(OWN_FOLDER).join(FILE), true)
    }

    /// A faulty file is an error, since a hook may be a guard.
    fn read(file: &Path, is_the_repos: bool) -> Result<Self, Fault> {
        if !file.exists() {
            return Ok(Self::default());
        }
        let faulty = |why: String| Fault::usage(format!("{}: {why}", file.display()), "Fix it, or pass --no-hooks.");
        let bytes = std::fs::read(file).map_err(|error| faulty(error.to_string()))?;
        let text = String::from_utf8_lossy(&bytes);
        let parsed = jsonc_parser::parse_to_serde_value(text.trim_start_matches('\u{feff}'), &Default::default());
        parsed
            .map_err(|error| error.to_string())
            .and_then(|settings| Self::parse(&settings, is_the_repos))
            .map_err(faulty)
    }

    fn parse(settings: &Value, is_the_repos: bool) -> Result<Self, String> {
        let events = BTreeMap::<String, Vec<Group>>::deserialize(&settings["hooks"])
            .map_err(|error| format!("`hooks`: {error}"))?;
        let (mut hooks, mut unsupported) = (Vec::new(), Vec::new());
        for (event, groups) in events {
            let kind = event.parse::<HookKind>().ok();
            for (Group { matcher, .. }, entry) in
                groups.iter().flat_map(|group| group.hooks.iter().map(move |entry| (group, entry)))
            {
                let Some((kind, command)) = kind.zip(entry.command.clone()) else {
                    unsupported.push(if kind.is_some() {
                        format!("a {event} hook that is no command")
                    } else {
                        event.clone()
                    });
                    continue;
                };
                let matcher = Some(matcher).filter(|text| !["", "*"].contains(&text.as_str()));
                let matcher = matcher
                    .map(|text| Regex::new(&format!("^(?i:{text})$")))
                    .transpose()
                    .map_err(|error| error.to_string())?;
                let deadline = Duration::try_from_secs_f32(
                    entry.timeout.as_ref().map_or(Some(60.0), Value::as_f64).unwrap_or(-1.0) as f32,
                )
                .map_err(|_| format!("the `timeout` of `{command}` is no number of seconds"))?;
                // With a condition that forge cannot follow, a guard had better run too often.
                let condition = entry.r#if.as_ref().and_then(|rule| rule.replacen("Bash", "shell", 1).parse().ok());
                let argv = entry
                    .args
                    .clone()
                    .map_or(vec!["sh".into(), "-c".into(), command.clone()], |args| [vec![command], args].concat());
                hooks.push(Hook { kind, matcher, argv, condition, deadline, is_the_repos });
            }
        }
        Ok(Self { hooks, unsupported })
    }
}

impl Hook {
    pub fn command(&self) -> String {
        self.argv.strip_prefix(&["sh".to_owned(), "-c".into()]).unwrap_or(&self.argv).join(" ")
    }

    pub(crate) fn is_for(&self, kind: HookKind, input: &Value) -> bool {
        let names = || ["tool_name", "forge_tool_name"].into_iter().filter_map(|field| input[field].as_str());
        let (given, path) = (&input["tool_input"], |file: &str| RepoPath::below(input["cwd"].as_str()?.as_ref(), file));
        let is_covered = |rule: &Rule| match (given["command"].as_str(), given["file_path"].as_str().and_then(path)) {
            (Some(line), _) => may_cover(rule, ActionKind::Shell, Subject::Line(line)),
            (_, Some(path)) => may_cover(
                rule,
                if input["tool_name"] == "Read" { ActionKind::Read } else { ActionKind::Write },
                Subject::Path(&path),
            ),
            _ => false,
        };
        self.kind == kind
            && self.condition.as_ref().is_none_or(is_covered)
            && self
                .matcher
                .as_ref()
                .is_none_or(|matcher| names().count() == 0 || names().any(|name| matcher.is_match(name)))
    }
}
