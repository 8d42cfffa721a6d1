//! `forge hook`: Claude Code's Stop hook.

use std::path::Path;

use forge_seam::{Fault, Verdict};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::gate::ServeArgs;
use crate::exit::Exit;
use crate::repo::Repo;
use crate::report::{self, Judgement};

/// An agent that stops so often without an edit has given up, and holding it would only burn tokens.
const MOST_IDLE_STOPS: u32 = 3;
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Held {
    version: u32,
    tree: String,
    stops: u32,
}

/// The answer is JSON on standard output. Only an error of forge's own gives another exit code, and never 2, which would hold the agent.
pub async fn hook(start: &Path, args: ServeArgs) -> Result<Exit, Fault> {
    let input: Value = serde_json::from_reader(std::io::stdin()).unwrap_or_default();
    let answer = decide(start, args, input["stop_hook_active"] == true).await;
    answer
        .map_err(|failure| failure.of_kind(forge_seam::FaultKind::Environment))?
        .into_iter()
        .for_each(|answer| report::out(&answer.to_string()));
    Ok(Exit::Green)
}

async fn decide(start: &Path, args: ServeArgs, is_held_already: bool) -> Result<Option<Value>, Fault> {
    let repo = Repo::find(start)?;
    let judge = super::gate::open(&repo, &args.into(), None, &mut Judgement::of(&repo.root)).await?;
    let (tree, report) = judge.check().await?;
    let masker = judge.stack().workspace.masker(Some(&tree));
    let (file, text) = (repo.state().0.join("held.json"), masker.mask(report::for_an_agent(&report)));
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
