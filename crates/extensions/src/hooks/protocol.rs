//! The JSON that a hook reads and writes, as Claude Code has it.

use std::path::Path;

use forge_agent::{Call, HookEvent, HookResult, HookedCall};
use forge_host::clip;
use forge_seam::RepoPath;
use serde_json::{Value, json};

pub const LONGEST_TEXT: usize = 4000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(ascii_case_insensitive)]
pub enum HookKind {
    PreToolUse,
    PostToolUse,
    UserPromptSubmit,
    Stop,
}

pub fn input_for(event: HookEvent, root: &Path) -> (HookKind, Value) {
    let (kind, mut input) = match event {
        HookEvent::Prompt(words) => (HookKind::UserPromptSubmit, json!({"prompt": words})),
        HookEvent::BeforeCall(call) => (HookKind::PreToolUse, about_a_call(call, root)),
        HookEvent::AfterCall(call, output) => {
            let mut input = about_a_call(call, root);
            input["tool_response"] = json!({"success": true, "output": output});
            (HookKind::PostToolUse, input)
        }
        HookEvent::Stop { is_repeat, last_words } => {
            (HookKind::Stop, json!({"stop_hook_active": is_repeat, "last_assistant_message": last_words}))
        }
    };
    (input["hook_event_name"], input["cwd"]) = (json!(kind.to_string()), json!(root));
    (kind, input)
}

/// A call under the names that Claude Code has for it, so that a hook which was written for that works.
fn about_a_call(HookedCall { made, call, file }: HookedCall, root: &Path) -> Value {
    let mut input: Value = serde_json::from_str(&made.arguments).ok().filter(Value::is_object).unwrap_or(json!({}));
    file.map(RepoPath::as_str).or(call.path()).into_iter().for_each(|path| {
        input["file_path"] = json!(root.join(path.trim()).components().collect::<std::path::PathBuf>())
    });
    match call {
        Call::Replace { old, new, .. } => (input["old_string"], input["new_string"]) = (json!(old), json!(new)),
        Call::Edit { ops, .. } => {
            input["new_string"] =
                json!(ops.lines().filter_map(|line| line.strip_prefix('+')).collect::<Vec<_>>().join("\n"));
        }
        _ => {}
    }
    let name = match made.name.as_str() {
        "read" | "navigate" => "Read",
        "search" => "Grep",
        "edit" | "replace" | "rename" | "move" | "delete" => "Edit",
        "write" => "Write",
        "shell" => "Bash",
        "web_fetch" => "WebFetch",
        "web_search" => "WebSearch",
        other => other,
    };
    json!({"tool_name": name, "forge_tool_name": made.name, "tool_input": input})
}

/// A hook's "allow" is passed over: only the policy allows.
pub fn read_output(result: &mut HookResult, kind: HookKind, input: &Value, output: &str) {
    let Some(said) = serde_json::from_str::<Value>(output).ok().filter(Value::is_object) else {
        return result
            .context
            .extend((kind == HookKind::UserPromptSubmit && !output.is_empty()).then(|| clip(output, LONGEST_TEXT)));
    };
    let (own, text) =
        (&said["hookSpecificOutput"], |value: &Value| value.as_str().map(|text| clip(text, LONGEST_TEXT)));
    let reason = text(&own["permissionDecisionReason"]).or(text(&said["reason"])).unwrap_or_default();
    match own["permissionDecision"].as_str().or(said["decision"].as_str()) {
        Some("deny" | "block") => result.objection = Some(reason),
        Some("ask") => result.question = Some(reason),
        _ => {}
    }
    // The model has to know what it has done, so no call is changed behind its back.
    if own["updatedInput"].as_object().into_iter().flatten().any(|(name, value)| input["tool_input"][name] != *value) {
        result.objection.get_or_insert(format!(
            "make the call with {} instead",
            clip(&own["updatedInput"].to_string(), LONGEST_TEXT)
        ));
    }
    if said["continue"] == false {
        result.halt = Some(text(&said["stopReason"]).unwrap_or("a hook ended the run".into()));
    }
    result.context.extend(text(&own["additionalContext"]));
    result.notices.extend(text(&said["systemMessage"]));
}
