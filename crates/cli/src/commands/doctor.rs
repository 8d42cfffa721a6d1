//! `forge doctor`.

use std::path::Path;
use std::time::{Duration, Instant};

use forge_config::{CheckOptions, ModelOptions, REPO_FILE};
use forge_host::Git;
use forge_model::{Client, Message, Model, Request, ToolSpec};
use forge_seam::{Detected, Fault};

use crate::base;
use crate::exit::Exit;
use crate::repo::Repo;
use crate::report::{self, Spinner};

const PATIENCE: Duration = Duration::from_secs(180);

pub async fn doctor(start: &Path, args: ModelOptions) -> Result<Exit, Fault> {
    let repo = Repo::find(start)?;
    let chooser = repo.models(&args)?;
    let stack = repo.stack(chooser.key_variables(), None)?;
    let fact = |topic: &str, found: String, why: &str| Detected { topic: topic.into(), found, why: why.into() };
    let settings = crate::settings::gate_settings(&repo.settings, &CheckOptions::default());

    let mut facts = Vec::new();
    if repo.detected {
        facts.push(fact(
            "project",
            repo.root.display().to_string(),
            &format!("the nearest {} project or its workspace", stack.adapter.name()),
        ));
        facts.extend(stack.adapter.gate(&repo.root, settings.options.clone()).explain(&stack.scan().await?));
    }
    facts.extend(settings.commands.iter().map(|command| fact("command", command.clone(), "`gate` in the settings")));
    let base = Git::at(&repo.root).map(|git| base::find(&git, None));
    facts.push(match base {
        Some(Ok(Some(base))) => fact("base", format!("{:.12}", base.commit), &base.why),
        Some(Err(failure)) => fact("base", "not found".into(), &failure.cause),
        _ => fact("base", "none".into(), "with no commit to compare with, the additions of `forge gate` only warn"),
    });
    for file in [repo.root.join(REPO_FILE), repo.home.config.clone()] {
        facts.push(fact(
            "settings",
            file.display().to_string(),
            if file.exists() { "read" } else { "not there, and not needed" },
        ));
    }
    let states = repo.rule_book(&stack, &settings.options.rules)?.list(&*stack.scan().await?);
    let on = states
        .iter()
        .filter(|state| state.level != forge_seam::Level::Off)
        .filter_map(|state| state.code.rsplit_once('/'));
    let packs: std::collections::BTreeSet<&str> = on.map(|(pack, _)| pack).collect();
    facts.push(fact("rules", Vec::from_iter(packs).join(", "), "`forge rules` says why"));
    let lessons = repo.state().lessons_file();
    facts.extend(lessons.exists().then(|| fact("lessons", lessons.display().to_string(), "part of the briefing")));
    let ground = crate::launch::Ground::new(&repo, &repo.settings, &Default::default(), &chooser)?;
    let effect = if ground.is_sandboxed {
        "for a run's commands and checks"
    } else {
        "so each command asks, and `forge run` has no shell"
    };
    facts.push(fact("sandbox", ground.level, effect));
    report::facts(&facts);
    let obstacle = repo.nothing_to_run(&settings).or_else(|| stack.adapter.toolchain().obstacle(&repo.root));
    obstacle.iter().for_each(report::failure);

    let choice = chooser.choose().await?;
    let client = chooser.client(&choice.model, &choice.endpoint)?;
    report::facts(&[fact("model", client.label(), choice.because.as_deref().unwrap_or("configured"))]);
    let (started, spinner) = (Instant::now(), Spinner::start("asking the model"));
    let calls_tools = try_a_call(&client).await?;
    drop(spinner);
    let how = if calls_tools {
        "it called a tool when asked to"
    } else {
        "but it did not call a tool when asked to, and may do poorly"
    };
    report::facts(&[fact(
        "connection",
        format!("answered in {}", report::duration(started.elapsed().as_millis() as u64)),
        how,
    )]);
    report::facts(&Vec::from_iter(
        client.window().map(|tokens| fact("window", format!("{tokens} tokens"), "from the profile or the server")),
    ));
    Ok(if obstacle.is_some() { Exit::NoVerdict } else { Exit::Green })
}

async fn try_a_call(client: &Client) -> Result<bool, Fault> {
    let parameters = serde_json::json!({"type": "object", "properties": {}});
    let tools = [ToolSpec { name: "ping".into(), description: "Confirms the connection.".into(), parameters }];
    let messages = [
        Message::System { text: "You are being tested.".into() },
        Message::User { text: "Call the tool `ping`.".into() },
    ];
    let mut listener = |_: forge_model::Delta| {};
    let asking = client.reply(Request { messages: &messages, tools: &tools, harder: false }, &mut listener);
    let silent =
        Fault::new(format!("the model gave no answer within {} s", PATIENCE.as_secs()), "Look at the server's log.");
    let replied =
        tokio::time::timeout(PATIENCE, asking).await.map_err(|_| silent.of_kind(forge_seam::FaultKind::Model))?;
    Ok(!replied?.calls.is_empty())
}
