//! The tools that a model is offered, and reading a call to one.

use forge_model::{EditTool, ToolCall, ToolSpec};
use serde::Deserialize;
use serde_json::{Map, Value, json};

pub struct Tool {
    pub name: &'static str,
    description: &'static str,
    pub parameters: &'static [Parameter],
}

pub struct Parameter {
    pub name: &'static str,
    pub kind: &'static str,
    required: bool,
}

const fn text(name: &'static str) -> Parameter {
    Parameter { name, kind: "string", required: true }
}

const fn optional(name: &'static str, kind: &'static str) -> Parameter {
    Parameter { name, kind, required: false }
}

pub const TOOLS: &[Tool] = &[
    Tool {
        name: "read",
        description: "Shows a file as `¶path#HASH`, then `N:text` lines, or lists a folder. `start` and `end` are line numbers.",
        parameters: &[text("path"), optional("start", "integer"), optional("end", "integer")],
    },
    Tool {
        name: "search",
        description: "Finds lines that match a regular expression, in files that match `glob`. An empty pattern lists the files.",
        parameters: &[text("pattern"), optional("glob", "string")],
    },
    Tool {
        name: "edit",
        description: include_str!("../prompts/edit.md"),
        parameters: &[text("path"), text("hash"), text("ops")],
    },
    Tool {
        name: "replace",
        description: "Replaces `old`, which must occur exactly once in the file, with `new`. Needs no earlier read.",
        parameters: &[text("path"), text("old"), text("new")],
    },
    Tool {
        name: "write",
        description: "Creates a file, or overwrites one that you have read. Give the whole content.",
        parameters: &[text("path"), text("content")],
    },
    Tool { name: "delete", description: "Deletes a file.", parameters: &[text("path")] },
    Tool {
        name: "shell",
        description: "Runs a command in the repo's root, with no input and a time limit. Nothing stays running afterwards.",
        parameters: &[text("command")],
    },
    Tool {
        name: "check",
        description: "Runs the gate now, and gives its first failures or says that it is green.",
        parameters: &[],
    },
    Tool {
        name: "blocked",
        description: "Ends the run and hands over to the user, when the task cannot be done honestly or needs their decision. Your edits are kept. To ask leave to change a test, set `allow` to `test-edits:PATH`; likewise `suppressions` or `config`.",
        parameters: &[text("reason"), optional("allow", "string")],
    },
];

pub fn specs(edit_tool: Option<EditTool>) -> Vec<ToolSpec> {
    let spec = |tool: &Tool| {
        let properties: Map<String, Value> =
            tool.parameters.iter().map(|p| (p.name.into(), json!({"type": p.kind}))).collect();
        let required: Vec<&str> = tool.parameters.iter().filter(|p| p.required).map(|p| p.name).collect();
        let parameters = json!({"type": "object", "properties": properties, "required": required});
        ToolSpec { name: tool.name.into(), description: tool.description.trim().into(), parameters }
    };
    let withheld = edit_tool.map(|chosen| if chosen == EditTool::Edit { "replace" } else { "edit" });
    TOOLS.iter().filter(|tool| Some(tool.name) != withheld).map(spec).collect()
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Call {
    Read { path: String, start: Option<usize>, end: Option<usize> },
    Search { pattern: String, glob: Option<String> },
    Edit { path: String, hash: String, ops: String },
    Replace { path: String, old: String, new: String },
    Write { path: String, content: String },
    Delete { path: String },
    Shell { command: String },
    Check {},
    Blocked { reason: String, allow: Option<String> },
}

impl Call {
    pub fn parse(call: &ToolCall) -> Result<Self, String> {
        let Some(tool) = TOOLS.iter().find(|tool| tool.name == call.name) else {
            let names: Vec<&str> = TOOLS.iter().map(|tool| tool.name).collect();
            return Err(format!("there is no tool `{}`. The tools are {}", call.name, names.join(", ")));
        };
        let text = if call.arguments.trim().is_empty() { "{}" } else { &call.arguments };
        let again = |fault: String| {
            let sample = |p: &Parameter| (p.name.to_owned(), if p.kind == "integer" { json!(1) } else { json!("…") });
            let example: Map<String, Value> = tool.parameters.iter().map(sample).collect();
            format!("{fault}. Call `{}` again, with one JSON object such as {}", tool.name, Value::Object(example))
        };
        let arguments: Value =
            serde_json::from_str(text).map_err(|error| again(format!("the arguments are not valid JSON: {error}")))?;
        for Parameter { name, kind, required } in tool.parameters {
            match &arguments[name] {
                Value::Null if *required => return Err(again(format!("`{name}` is missing"))),
                given if given.is_null() || (if *kind == "integer" { given.is_u64() } else { given.is_string() }) => {}
                _ => return Err(again(format!("`{name}` must be of type {kind}"))),
            }
        }
        serde_json::from_value(json!({tool.name: arguments})).map_err(|error| again(error.to_string()))
    }

    pub fn may_write(&self) -> bool {
        !matches!(self, Self::Read { .. } | Self::Search { .. } | Self::Check {} | Self::Blocked { .. })
    }

    /// What the call is about, in a few words.
    pub fn subject(&self) -> String {
        match self {
            Self::Read { path, .. }
            | Self::Edit { path, .. }
            | Self::Replace { path, .. }
            | Self::Write { path, .. }
            | Self::Delete { path } => path,
            Self::Search { pattern: text, .. } | Self::Shell { command: text } | Self::Blocked { reason: text, .. } => {
                text
            }
            Self::Check {} => "",
        }
        .to_owned()
    }
}
