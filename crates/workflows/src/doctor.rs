//! `forge doctor`.

use std::time::{Duration, Instant};

use forge_agent::lessons_file;
use forge_config::{CheckOptions, ModelOptions, REPO_FILE};
use forge_gate::{Gate, GateRequest, Project, ProjectOptions, Repo, find_base};
use forge_host::{Git, in_place};
use forge_model::{Client, Message, Model, ModelChooser, Request, ToolSpec};
use forge_seam::{Detected, Fault, duration, millis_since};

use crate::app::model_chooser;
use crate::context::sandboxed_project;
use crate::exit::Exit;
use crate::ui::Ui;

const PATIENCE: Duration = Duration::from_secs(180);

fn fact(topic: &str, found: String, why: &str) -> Detected {
    Detected { topic: topic.into(), found, why: why.into() }
}

pub async fn doctor(ui: &dyn Ui, repo: &Repo, model: &ModelOptions) -> Result<Exit, Fault> {
    let chooser = model_chooser(repo, model)?;
    let project =
        repo.project_with(ProjectOptions { hidden_variables: chooser.key_variables(), ..ProjectOptions::default() })?;
    ui.facts(&facts_about(repo, &project, &chooser).await?);
    let obstacle = repo
        .validate(&project, &CheckOptions::default())
        .err()
        .or_else(|| project.adapter.toolchain().obstacle(&repo.root));
    obstacle.iter().for_each(|fault| ui.error(fault));
    try_the_model(ui, &chooser).await?;
    Ok(if obstacle.is_some() { Exit::NoVerdict } else { Exit::Green })
}

async fn facts_about(repo: &Repo, project: &Project, chooser: &ModelChooser) -> Result<Vec<Detected>, Fault> {
    let (tree, mut facts) = (project.workspace.scan().await?, Vec::new());
    if repo.detected {
        facts.push(fact(
            "project",
            repo.root.display().to_string(),
            &format!("the nearest {} project or its workspace", project.adapter.name()),
        ));
        facts.extend(Gate::open(repo, project.clone(), GateRequest::default()).await?.explain(&tree));
    }
    facts.extend(repo.settings.gate.iter().map(|command| fact("command", command.clone(), "`gate` in the settings")));
    let base = Git::at(&repo.root).map(|git| in_place(|| find_base(&git, None)));
    facts.push(match base {
        Some(Ok(Some(base))) => fact("base", format!("{:.12}", base.commit), &base.why),
        Some(Err(failure)) => fact("base", "not found".into(), &failure.cause),
        _ => fact("base", "none".into(), "with no commit to compare with, the additions of `forge gate` only warn"),
    });
    for file in [repo.root.join(REPO_FILE), repo.home().config.clone()] {
        facts.push(fact(
            "settings",
            file.display().to_string(),
            if file.exists() { "read" } else { "not there, and not needed" },
        ));
    }
    let states = repo.rule_book(project, &[])?.list(&tree);
    let on = states
        .iter()
        .filter(|state| state.level != forge_seam::Level::Off)
        .filter_map(|state| state.code.rsplit_once('/'));
    let packs: std::collections::BTreeSet<&str> = on.map(|(pack, _)| pack).collect();
    facts.push(fact("rules", Vec::from_iter(packs).join(", "), "`forge rules` says why"));
    let lessons = lessons_file(&repo.state());
    facts.extend(lessons.exists().then(|| fact("lessons", lessons.display().to_string(), "part of the briefing")));
    let sandbox = sandboxed_project(repo, &repo.settings, &Default::default(), chooser)?.sandbox;
    let effect = if sandbox.is_full() {
        "for a run's commands and checks"
    } else {
        "so each command asks, and `forge run` has no shell"
    };
    facts.push(fact("sandbox", sandbox.to_string(), effect));
    Ok(facts)
}

async fn try_the_model(ui: &dyn Ui, chooser: &ModelChooser) -> Result<(), Fault> {
    let choice = chooser.choose().await?;
    let client = chooser.client(&choice.model, &choice.endpoint)?;
    ui.facts(&[fact("model", client.label(), choice.because.as_deref().unwrap_or("configured"))]);
    let (started, spinner) = (Instant::now(), ui.spinner("asking the model"));
    let calls_tools = try_a_call(&client).await?;
    drop(spinner);
    let how = if calls_tools {
        "it called a tool when asked to"
    } else {
        "but it did not call a tool when asked to, and may do poorly"
    };
    ui.facts(&[fact("connection", format!("answered in {}", duration(millis_since(started))), how)]);
    ui.facts(&Vec::from_iter(
        client.window().map(|tokens| fact("window", format!("{tokens} tokens"), "from the profile or the server")),
    ));
    Ok(())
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
