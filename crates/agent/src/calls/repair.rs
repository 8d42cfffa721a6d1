//! Making a call fit its tool's schema, where there is no doubt about what was meant.

use std::sync::LazyLock;

use forge_model::ToolCall;
use regex::Regex;
use serde_json::{Map, Value};

use super::catalogue::{Parameter, TOOLS, Tool};

/// What other agents call our tools and their arguments, in lower case and without punctuation.
const TOOL_NAMES: &[(&str, &[&str])] = &[
    (
        "read",
        &["readfile", "view", "viewfile", "cat", "open", "openfile", "ls", "listdir", "listdirectory", "listfiles"],
    ),
    ("search", &["grep", "rg", "ripgrep", "searchfiles", "grepsearch", "glob", "findfiles"]),
    ("edit", &["editfile", "editlines"]),
    ("replace", &["strreplace", "searchreplace", "replaceinfile", "replacetext"]),
    ("write", &["writefile", "create", "createfile", "writetofile"]),
    ("delete", &["deletefile", "remove", "removefile", "rm"]),
    ("shell", &["bash", "sh", "run", "exec", "runcommand", "execcommand", "executecommand", "runshellcommand"]),
    ("move", &["mv", "movefile", "renamefile", "movesymbol"]),
    ("rename", &["renamesymbol"]),
    ("check", &["gate", "runtests", "runchecks"]),
    ("ask", &["askuser", "askuserquestion", "question"]),
    ("plan", &["presentplan", "submitplan", "exitplanmode"]),
];
const ARGUMENT_NAMES: &[(&str, &[&str])] = &[
    ("path", &["file", "filepath", "filename", "targetfile", "directory", "dir"]),
    ("old", &["oldstring", "oldstr", "oldtext", "search", "find"]),
    ("new", &["newstring", "newstr", "newtext", "replace", "replacement"]),
    ("content", &["contents", "text", "filetext", "code"]),
    ("command", &["cmd", "script"]),
    ("pattern", &["query", "regex"]),
    ("glob", &["include", "path", "filepattern"]),
    ("start", &["startline", "linestart", "offset"]),
    ("end", &["endline", "lineend"]),
    ("symbol", &["name", "symbolname", "oldname", "old", "from"]),
    ("to", &["newname", "new", "newpath", "destination", "target"]),
    ("from", &["source", "path", "oldpath"]),
    ("what", &["action", "kind", "operation"]),
    ("questions", &["question", "queries"]),
    ("ops", &["input", "operations"]),
    ("reason", &["message", "question"]),
    ("title", &["goal", "summary", "name"]),
    ("steps", &["items", "checklist", "plan"]),
    ("step", &["title", "description", "text", "task"]),
    ("files", &["file", "paths"]),
    ("check", &["verify", "test", "verification"]),
];

fn bare(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphanumeric).collect::<String>().to_lowercase()
}

fn is_called(own: &str, given: &str, table: &[(&str, &[&str])]) -> bool {
    own == given || table.iter().any(|(name, others)| *name == own && others.contains(&given))
}

fn tool(given: &str) -> Option<&'static Tool> {
    let given = bare(given.trim_start_matches("functions."));
    TOOLS.iter().find(|tool| is_called(tool.name, &given, TOOL_NAMES))
}

fn parameter(tool: &'static Tool, given: &str) -> Option<&'static Parameter> {
    let given = bare(given);
    tool.parameters.iter().find(|parameter| is_called(parameter.name, &given, ARGUMENT_NAMES))
}

pub fn tool_called(given: &str) -> Option<&'static str> {
    Some(tool(given)?.name)
}

pub fn argument_called(tool_name: &str, given: &str) -> Option<&'static str> {
    Some(parameter(tool(tool_name)?, given)?.name)
}

/// What cannot be repaired is left as it is, and is then refused with the reason.
pub fn repair(call: &mut ToolCall) {
    let Some(mut found) = tool(&call.name) else { return };
    let Some(mut given) = unwrapped(&call.arguments) else { return call.name = found.name.into() };
    given.retain(|_, value| !value.is_null());
    let has = |tool: &str, name| given.keys().any(|key| argument_called(tool, key) == Some(name));
    // Most agents' `edit` is our `replace`.
    if found.name == "edit" && has("replace", "old") && !has("edit", "ops") {
        found = tool("replace").expect("a tool");
    }
    let mut arguments = Map::new();
    for (key, value) in &given {
        match parameter(found, key).filter(|known| known.name == key || !given.contains_key(known.name)) {
            Some(known) => arguments.insert(known.name.into(), coerced(value, known)),
            None => arguments.insert(key.clone(), value.clone()),
        };
    }
    match (found.name, bare(&call.name).as_str()) {
        ("read", "ls" | "listdir" | "listdirectory" | "listfiles") => _ = arguments.entry("path").or_insert(".".into()),
        ("search", "glob" | "findfiles") => {
            let glob = arguments.insert("pattern".into(), "".into());
            arguments.extend(glob.map(|glob| ("glob".into(), glob)));
        }
        ("search", _) if arguments.contains_key("glob") => _ = arguments.entry("pattern").or_insert("".into()),
        _ => {}
    }
    call.name = found.name.into();
    if serde_json::from_str::<Map<String, Value>>(&call.arguments).ok().as_ref() != Some(&arguments) {
        call.arguments = Value::Object(arguments).to_string();
    }
}

/// The arguments, taken out of any string, list or object that was wrapped around them.
pub fn unwrapped(text: &str) -> Option<Map<String, Value>> {
    let mut value: Value = serde_json::from_str(if text.trim().is_empty() { "{}" } else { text }).ok()?;
    loop {
        value = match value {
            Value::String(inner) => serde_json::from_str(&inner).ok()?,
            Value::Array(mut items) if items.len() == 1 => items.pop()?,
            Value::Object(mut fields) => {
                let is_wrapper = |key: &&str| {
                    let holds_more =
                        |inner: &Value| inner.is_object() || inner.as_str().is_some_and(|s| s.starts_with('{'));
                    fields.get(*key).is_some_and(holds_more)
                        && fields.keys().all(|other| other == key || other == "name")
                };
                match ["arguments", "args", "parameters", "params", "input"].into_iter().find(is_wrapper) {
                    Some(key) => fields.remove(key)?,
                    None => return Some(fields),
                }
            }
            Value::Null => return Some(Map::new()),
            _ => return None,
        };
    }
}

fn coerced(value: &Value, parameter: &Parameter) -> Value {
    static LINK: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\[([^\]]+)\]\((?:https?://)?([^)]+)\)").expect("a pattern"));
    match (value, parameter.kind, parameter.name) {
        (Value::String(text), "integer", _) => text.trim().parse::<u64>().map_or(value.clone(), Into::into),
        (Value::String(text), "boolean", _) => {
            text.trim().to_lowercase().parse::<bool>().map_or(value.clone(), Into::into)
        }
        (Value::Number(number), "integer", _) => number
            .as_f64()
            .filter(|number| number.fract() == 0.0)
            .map_or(value.clone(), |number| (number as u64).into()),
        (Value::String(text), _, "questions") => {
            serde_json::from_str(text).ok().filter(Value::is_array).unwrap_or([value.clone()].into())
        }
        (Value::String(text), _, "what") => text.trim().to_lowercase().into(),
        (Value::String(text), "array", _) => serde_json::from_str(text)
            .ok()
            .filter(Value::is_array)
            .map_or(value.clone(), |items| coerced(&items, parameter)),
        (Value::Array(items), _, "steps") => items.iter().map(plan_step).collect(),
        (Value::String(text), _, "path" | "from" | "to") => {
            let unlink = |link: &regex::Captures| link[usize::from(link[1] == link[2])].to_owned();
            LINK.replace_all(text.trim().trim_matches('`'), unlink).into()
        }
        (Value::Number(_) | Value::Bool(_), "string", _) => value.to_string().into(),
        (Value::Object(_), _, "content") => format!("{value:#}\n").into(),
        (Value::Array(items), _, "ops" | "command") => {
            let Some(words) = items.iter().map(Value::as_str).collect::<Option<Vec<_>>>() else { return value.clone() };
            let quoted = || words.iter().map(|word| forge_seam::shell::Word::literal(*word)).collect::<Vec<_>>();
            let is_lines = parameter.name == "ops" || words.len() == 1;
            if is_lines { words.join("\n") } else { forge_seam::shell::join(&quoted()) }.into()
        }
        _ => value.clone(),
    }
}

fn plan_step(given: &Value) -> Value {
    let field = |name: &'static str| {
        let value = given.as_object()?.iter().find(|(key, _)| is_called(name, &bare(key), ARGUMENT_NAMES))?.1;
        let list = value.as_str().filter(|_| name == "files").map(|list| crate::plan::files_in(list).into());
        Some((name.to_owned(), list.unwrap_or(value.clone())))
    };
    Value::Object(["step", "files", "check"].into_iter().filter_map(field).collect())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn each_kind_of_slip_is_repaired() {
        let path = || json!({"path": "a.x"});
        let cases = [
            ("functions.read_file", json!({"arguments": {"file_path": "`a.x`", "end": null}}), "read", path()),
            ("read", json!(path().to_string()), "read", path()),
            ("Read", json!([{"path": "[a.x](http://a.x)", "start": "3"}]), "read", json!({"path": "a.x", "start": 3})),
            ("read", json!({"path": "app/[id](edit)/a.x"}), "read", json!({"path": "app/[id](edit)/a.x"})),
            ("ls", json!({}), "read", json!({"path": "."})),
            ("glob", json!({"pattern": "*.x"}), "search", json!({"pattern": "", "glob": "*.x"})),
            ("edit", json!({"oldString": "a", "newString": 2}), "replace", json!({"old": "a", "new": "2"})),
            ("bash", json!({"cmd": ["echo", "a b"]}), "shell", json!({"command": "echo 'a b'"})),
            ("write", json!({"content": "a", "text": "b"}), "write", json!({"content": "a", "text": "b"})),
            (
                "present_plan",
                json!({"items": json!([{"title": "a", "files": "b, c", "verify": "d", "done": true}]).to_string()}),
                "plan",
                json!({"steps": [{"step": "a", "files": ["b", "c"], "check": "d"}]}),
            ),
            // A missing text is not an empty one.
            ("replace", json!({"old": "a", "new": null}), "replace", json!({"old": "a"})),
        ];
        for (name, arguments, tool, expected) in cases {
            let mut call = ToolCall { name: name.into(), arguments: arguments.to_string(), ..ToolCall::default() };
            repair(&mut call);
            assert_eq!((&*call.name, serde_json::from_str::<Value>(&call.arguments).unwrap()), (tool, expected));
        }
    }
}
