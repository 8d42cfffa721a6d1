//! Reading a call to a tool.

use forge_model::{ToolCall, ToolSpec};
use forge_seam::Aspect;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::catalogue::{Parameter, TOOLS, Tool, read_only_specs};
use crate::plan::PlanStep;

#[derive(Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Call {
    Read { path: String, start: Option<usize>, end: Option<usize> },
    Search { pattern: String, glob: Option<String> },
    Edit { path: String, hash: String, ops: String },
    Replace { path: String, old: String, new: String },
    Write { path: String, content: String },
    Delete { path: String },
    Navigate { symbol: Option<String>, path: Option<String>, what: Option<Aspect> },
    Rename { symbol: String, path: Option<String>, to: String },
    Move { from: String, to: String, symbol: Option<String> },
    Explore { questions: Vec<String> },
    Skill { name: String, file: Option<String> },
    External { name: String, arguments: Map<String, Value> },
    Shell { command: String, background: Option<bool> },
    Check {},
    Blocked { reason: String, allow: Option<String> },
    Ask { question: String },
    Plan { title: String, steps: Vec<PlanStep> },
}

pub fn unknown_tool(call: &ToolCall, offered: Vec<ToolSpec>) -> String {
    let names: Vec<String> = offered.into_iter().map(|spec| spec.name).collect();
    format!("there is no tool `{}`. The tools are {}", call.name, names.join(", "))
}

impl Call {
    pub(crate) fn parse_read_only(call: &ToolCall) -> Result<Self, String> {
        let tool = TOOLS.iter().find(|tool| tool.name == call.name && tool.only_reads());
        Self::of(tool.ok_or_else(|| unknown_tool(call, read_only_specs()))?, call)
    }

    pub(crate) fn of(tool: &Tool, call: &ToolCall) -> Result<Self, String> {
        let text = if call.arguments.trim().is_empty() { "{}" } else { &call.arguments };
        let again = |fault: String| {
            let example: Map<String, Value> = tool.parameters.iter().map(|p| (p.name.to_owned(), p.sample())).collect();
            format!("{fault}. Call `{}` again, with one JSON object such as {}", tool.name, Value::Object(example))
        };
        let arguments: Value =
            serde_json::from_str(text).map_err(|error| again(format!("the arguments are not valid JSON: {error}")))?;
        for parameter @ Parameter { name, kind, required } in tool.parameters {
            match &arguments[name] {
                Value::Null if *required => return Err(again(format!("`{name}` is missing"))),
                given if given.is_null() || parameter.takes(given) => {}
                _ => return Err(again(format!("`{name}` must be of type {kind}"))),
            }
        }
        serde_json::from_value(json!({tool.name: arguments})).map_err(|error| again(error.to_string()))
    }

    pub fn may_write(&self) -> bool {
        !matches!(
            self,
            Self::Read { .. } | Self::Search { .. } | Self::Navigate { .. } | Self::Explore { .. } | Self::Skill { .. }
        )
    }

    pub fn path(&self) -> Option<&str> {
        match self {
            Self::Read { path, .. }
            | Self::Edit { path, .. }
            | Self::Replace { path, .. }
            | Self::Write { path, .. }
            | Self::Delete { path }
            | Self::Move { from: path, .. } => Some(path),
            Self::Navigate { path, .. } | Self::Rename { path, .. } => {
                path.as_deref().filter(|path| !path.trim().is_empty())
            }
            _ => None,
        }
    }

    /// What the call is about, in a few words.
    pub fn subject(&self) -> String {
        match self {
            Self::Search { pattern: text, .. }
            | Self::Shell { command: text, .. }
            | Self::Blocked { reason: text, .. }
            | Self::Skill { name: text, .. }
            | Self::Navigate { symbol: Some(text), .. }
            | Self::Plan { title: text, .. } => text.clone(),
            Self::Rename { symbol: from, to, .. }
            | Self::Move { symbol: Some(from), to, .. }
            | Self::Move { from, to, .. } => format!("{from} to {to}"),
            Self::Explore { questions } => questions.join(" "),
            Self::External { arguments, .. } => Value::from(arguments.clone()).to_string(),
            _ => self.path().unwrap_or_default().into(),
        }
    }
}
