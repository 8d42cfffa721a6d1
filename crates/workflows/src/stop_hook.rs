//! `forge hook`: Claude Code's Stop hook.

use forge_gate::{Gate, Repo, feedback};
use forge_seam::{Fault, Verdict};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// An agent that stops so often without an edit has given up, and holding it would only burn tokens.
const MOST_IDLE_STOPS: u32 = 3;
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Held {
    version: u32,
    tree: String,
    stops: u32,
}

/// What to answer the agent, if anything. `is_held_already` says that an earlier stop of this turn was refused.
pub async fn decide(repo: &Repo, gate: &Gate, is_held_already: bool) -> Result<Option<Value>, Fault> {
    let (tree, report) = gate.check().await?;
    let masker = gate.project().workspace.masker();
    let (file, text) = (repo.state().file("held.json"), masker.mask(feedback::for_an_agent(&report)));
    let earlier = std::fs::read(&file)
        .ok()
        .and_then(|json| serde_json::from_slice::<Held>(&json).ok())
        .filter(|held| held.version == VERSION);
    let stops =
        earlier.filter(|held| is_held_already && held.tree == tree.id().to_string()).map_or(0, |held| held.stops) + 1;
    let is_noted = forge_host::write_private(
        &file,
        json!(Held { version: VERSION, tree: tree.id().to_string(), stops }).to_string().as_bytes(),
    )
    .is_ok();
    Ok(match report.verdict() {
        Verdict::Green => None,
        Verdict::Red if stops <= MOST_IDLE_STOPS && (is_noted || !is_held_already) => {
            Some(json!({"decision": "block", "reason": text}))
        }
        _ => Some(json!({"systemMessage": format!("forge is not green. {text}")})),
    })
}
