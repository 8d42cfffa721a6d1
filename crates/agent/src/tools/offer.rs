//! Which tools a run offers. The same holds again when one is called.

use forge_config::{ActionKind, EditTool, Mode};
use forge_model::{ToolCall, ToolSpec};

use crate::calls::{Call, Offered, TOOLS, Tool, unknown_tool};
use crate::policy::{Decision, Subject};
use crate::setup::Setup;

pub fn specs(setup: &Setup) -> Vec<ToolSpec> {
    let other_edit_tool = setup.edit_tool.map(|chosen| if chosen == EditTool::Edit { "replace" } else { "edit" });
    let own = TOOLS
        .iter()
        .filter(|tool| Some(tool.name) != other_edit_tool && withheld(tool, setup).is_none())
        .map(Tool::spec);
    let external =
        setup.extensions.tools.iter().map(|tool| (tool.spec(), tool.is_read_only())).filter(|(spec, is_read_only)| {
            let subject = Subject::Tool { name: &spec.name, is_read_only: *is_read_only, arguments: "" };
            !matches!(setup.policy.decide(ActionKind::Tool, subject), Decision::Deny(_))
        });
    own.chain(external.map(|(spec, _)| spec)).collect()
}

pub fn parse_call(call: &ToolCall, setup: &Setup) -> Result<Call, String> {
    match TOOLS.iter().find(|tool| tool.name == call.name).map(|tool| (tool, withheld(tool, setup))) {
        Some((tool, Some(why))) => Err(format!("`{}` is refused: {why}", tool.name)),
        Some((tool, None)) => Call::of(tool, call),
        None if setup.extensions.tools.iter().any(|tool| tool.spec().name == call.name) => {
            let arguments = serde_json::from_str(if call.arguments.trim().is_empty() { "{}" } else { &call.arguments });
            let arguments = arguments.map_err(|error| format!("the arguments are not one JSON object: {error}"))?;
            Ok(Call::External { name: call.name.clone(), arguments })
        }
        None => Err(unknown_tool(call, specs(setup))),
    }
}

/// Why it is withheld, if it is.
fn withheld(tool: &Tool, setup: &Setup) -> Option<String> {
    let (policy, is_planning) = (&setup.policy, setup.policy.mode == Mode::Plan);
    match tool.offered {
        Offered::For(kind) => match policy.decide(kind, Subject::Any) {
            Decision::Deny(why) => Some(why),
            _ => None,
        },
        Offered::WhileImplementing if is_planning => Some("nothing is checked in plan mode".into()),
        Offered::WhilePlanning | Offered::ForQuestions if !is_planning => Some("it is only for plan mode".into()),
        Offered::ForQuestions if !policy.is_attended => Some("nobody is there to answer".into()),
        Offered::WithAnExplorer if setup.models.explore.is_none() => Some("no model is set for it".into()),
        Offered::WithSkills if setup.extensions.skills.is_empty() => Some("there are no skills".into()),
        _ => None,
    }
}
