//! The tools that a model is offered.

use forge_config::ActionKind;
use forge_model::ToolSpec;
use serde_json::{Map, Value, json};

pub struct Tool {
    pub name: &'static str,
    description: &'static str,
    pub parameters: &'static [Parameter],
    pub offered: Offered,
}

#[derive(Clone, Copy)]
pub enum Offered {
    Always,
    /// Unless the policy denies all of that kind.
    For(ActionKind),
    WhileImplementing,
    WhilePlanning,
    /// While planning with someone there to answer.
    ForQuestions,
    WithAnExplorer,
    WithSkills,
}

impl Tool {
    pub fn only_reads(&self) -> bool {
        matches!(self.offered, Offered::For(ActionKind::Read))
    }

    pub fn spec(&self) -> ToolSpec {
        let properties: Map<String, Value> = self.parameters.iter().map(|p| (p.name.into(), p.schema())).collect();
        let required: Vec<&str> = self.parameters.iter().filter(|p| p.required).map(|p| p.name).collect();
        let parameters = json!({"type": "object", "properties": properties, "required": required});
        ToolSpec { name: self.name.into(), description: self.description.trim().into(), parameters }
    }
}

pub struct Parameter {
    pub name: &'static str,
    pub kind: &'static str,
    pub required: bool,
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
        offered: Offered::For(ActionKind::Read),
    },
    Tool {
        name: "search",
        description: "Finds lines that match a regular expression, in files that match `glob`. An empty pattern lists the files.",
        parameters: &[text("pattern"), optional("glob", "string")],
        offered: Offered::For(ActionKind::Read),
    },
    Tool {
        name: "navigate",
        description: "Looks up `symbol`, such as `total` or `Cart.add`, also one from a dependency. `path` says in which file it is declared or used. With only `path`, outlines that file.",
        parameters: &[optional("symbol", "string"), optional("what", "string"), optional("path", "string")],
        offered: Offered::For(ActionKind::Read),
    },
    Tool {
        name: "explore",
        description: "Has helpers read the code side by side, one for each question, and gives their short answers. For what would take many reads.",
        parameters: &[Parameter { name: "questions", kind: "array", required: true }],
        offered: Offered::WithAnExplorer,
    },
    Tool {
        name: "skill",
        description: "Loads a skill's instructions, or with `file`, a file that they mention.",
        parameters: &[text("name"), optional("file", "string")],
        offered: Offered::WithSkills,
    },
    Tool {
        name: "edit",
        description: include_str!("../prompts/edit.md"),
        parameters: &[text("path"), text("hash"), text("ops")],
        offered: Offered::For(ActionKind::Write),
    },
    Tool {
        name: "replace",
        description: "Replaces `old`, which must occur exactly once in the file, with `new`. Needs no earlier read.",
        parameters: &[text("path"), text("old"), text("new")],
        offered: Offered::For(ActionKind::Write),
    },
    Tool {
        name: "write",
        description: "Creates a file, or overwrites one that you have read. Give the whole content.",
        parameters: &[text("path"), text("content")],
        offered: Offered::For(ActionKind::Write),
    },
    Tool {
        name: "delete",
        description: "Deletes a file.",
        parameters: &[text("path")],
        offered: Offered::For(ActionKind::Delete),
    },
    Tool {
        name: "rename",
        description: "Renames a symbol and all its uses, in every file. `path` says in which file it is declared.",
        parameters: &[text("symbol"), text("to"), optional("path", "string")],
        offered: Offered::For(ActionKind::Write),
    },
    Tool {
        name: "move",
        description: "Moves a file or folder, or with `symbol` one top-level declaration from file to file, and updates all imports.",
        parameters: &[text("from"), text("to"), optional("symbol", "string")],
        offered: Offered::For(ActionKind::Write),
    },
    Tool {
        name: "shell",
        description: "Runs a command in the repo's root, with no input and a time limit. Nothing stays running afterwards, unless `background` is set, as for a dev server.",
        parameters: &[text("command"), optional("background", "boolean")],
        offered: Offered::For(ActionKind::Shell),
    },
    Tool {
        name: "check",
        description: "Runs the gate now, and gives its first failures or says that it is green.",
        parameters: &[],
        offered: Offered::WhileImplementing,
    },
    Tool {
        name: "blocked",
        description: "Ends the run and hands over to the user, when the task cannot be done honestly or needs their decision. Your edits are kept. To ask for permission to change a test, set `allow` to `test-edits:PATH`; likewise `suppressions` or `config`.",
        parameters: &[text("reason"), optional("allow", "string")],
        offered: Offered::Always,
    },
    Tool {
        name: "ask",
        description: "Asks the user one question that the code cannot answer, and gives their reply.",
        parameters: &[text("question")],
        offered: Offered::ForQuestions,
    },
    Tool {
        name: "plan",
        description: include_str!("../prompts/plan.md"),
        parameters: &[text("title"), Parameter { name: "steps", kind: "array", required: true }],
        offered: Offered::WhilePlanning,
    },
];

impl Parameter {
    fn schema(&self) -> Value {
        let text = json!({"type": "string"});
        let fields = json!({"step": text, "files": {"type": "array", "items": text}, "check": text});
        match self.name {
            "steps" => {
                json!({"type": "array", "items": {"type": "object", "properties": fields, "required": ["step", "files", "check"]}})
            }
            "questions" => json!({"type": "array", "items": text}),
            "what" => {
                json!({"type": "string", "enum": ["source", "definition", "references", "callers", "type", "outline"]})
            }
            _ => json!({"type": self.kind}),
        }
    }

    pub fn sample(&self) -> Value {
        match self.kind {
            "integer" => json!(1),
            "boolean" => json!(false),
            "array" if self.name == "questions" => json!(["…"]),
            "array" => json!([{"step": "…", "files": ["…"], "check": "…"}]),
            _ => json!("…"),
        }
    }

    pub fn takes(&self, given: &Value) -> bool {
        match self.kind {
            "integer" => given.is_u64(),
            "boolean" => given.is_boolean(),
            "array" => given.as_array().is_some_and(|items| !items.is_empty()),
            _ => given.is_string(),
        }
    }
}

pub fn read_only_specs() -> Vec<ToolSpec> {
    TOOLS.iter().filter(|tool| tool.only_reads()).map(Tool::spec).collect()
}
