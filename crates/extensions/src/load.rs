//! Finding what the user and the repo add to a run: MCP servers, the web, skills and hooks.

use std::collections::BTreeMap;
use std::sync::Arc;

use forge_agent::{Extensions, ExternalTool, Skill};
use forge_config::{McpServer, Switches};
use forge_gate::Repo;
use forge_host::{Launcher, in_place};
use forge_model::ModelChooser;
use forge_seam::{Fault, OWN_FOLDER};

use crate::hooks::{CommandHooks, HookFile};
use crate::mcp::connect_mcp;
use crate::skills::SkillFolder;
use crate::web::web_tools;
use crate::{memory, trust};

/// In bytes. Each request pays for every tool.
const TOOLS_BUDGET: usize = 40_000;

#[derive(Default)]
pub struct Loaded {
    pub extensions: Extensions,
    /// The user's hooks that forge does not run.
    pub unsupported_hooks: Vec<String>,
    /// The skills and servers that do not work, each with why. The task may not need them.
    pub warnings: Vec<String>,
}

/// `more` are the MCP servers that an editor asks for. What `on_start` gives is held while servers start.
pub async fn load<T>(
    repo: &Repo,
    chooser: &ModelChooser,
    off: Switches,
    more: BTreeMap<String, McpServer>,
    on_start: impl FnOnce() -> T,
) -> Result<Loaded, Fault> {
    let Loaded { mut extensions, mut unsupported_hooks, mut warnings } = Loaded::default();
    if !off.no_memory {
        extensions.recall = Some(memory::recall);
    }
    if !off.no_skills {
        extensions.skills = in_place(|| skills(repo, &mut warnings))?;
    }
    if !off.no_hooks {
        let (users, repos) = (HookFile::of_user(repo.home())?, HookFile::of_repo(&repo.root)?);
        let hooks = users.hooks.into_iter().chain(repos.hooks.into_iter().filter(|_| trust::is_trusted(repo)));
        extensions.hooks = Some(Arc::new(CommandHooks(hooks.collect())));
        unsupported_hooks = [users.unsupported, repos.unsupported].concat();
        unsupported_hooks.dedup();
    }
    if !off.no_web {
        extensions.tools = web_tools(&repo.settings.web);
    }
    let servers: BTreeMap<String, McpServer> =
        trust::mcp_servers(repo).into_iter().chain(more).filter(|_| !off.no_mcp).collect();
    if !servers.is_empty() {
        let _starting = on_start();
        extensions.tools.extend(connect(&servers, repo, chooser, &mut warnings).await);
    }
    Ok(Loaded { extensions, unsupported_hooks, warnings })
}

#[tracing::instrument(name = "start_mcp_servers", level = "debug", skip_all)]
async fn connect(
    servers: &BTreeMap<String, McpServer>,
    repo: &Repo,
    chooser: &ModelChooser,
    warnings: &mut Vec<String>,
) -> Vec<Arc<dyn ExternalTool>> {
    let hidden = chooser.key_variables();
    let launcher = Launcher::new(hidden.clone());
    let connecting = servers.iter().map(async |(name, server)| {
        let mut server = server.clone();
        for value in server.env.values_mut().chain(server.headers.values_mut()).chain(&mut server.args) {
            *value =
                expanded(value, |name| forge_config::variable(name).filter(|_| hidden.iter().all(|key| key != name)))?;
        }
        connect_mcp(&server, name, &repo.root, &launcher).await
    });
    let (results, mut all) = (futures::future::join_all(connecting).await, Vec::<Arc<dyn ExternalTool>>::new());

    for (name, result) in servers.keys().zip(results) {
        let size = |tools: &[Arc<dyn ExternalTool>]| {
            tools.iter().map(|tool| forge_model::tokens_in(&tool.spec()) as usize * 4).sum::<usize>()
        };
        let too_many =
            |count: usize| format!("its {count} tools would take too much of each request. Choose some with `tools`");
        match result.and_then(|tools| {
            if size(&all) + size(&tools) > TOOLS_BUDGET { Err(too_many(tools.len())) } else { Ok(tools) }
        }) {
            Ok(tools) => tools.into_iter().for_each(|tool| {
                all.extend(all.iter().all(|other| other.spec().name != tool.spec().name).then_some(tool))
            }),
            Err(why) => warnings.push(format!("The MCP server `{name}` is left out: {why}")),
        }
    }
    all
}

/// `text` with each `${NAME}` filled in.
fn expanded(text: &str, variable: impl Fn(&str) -> Option<String>) -> Result<String, String> {
    let mut pieces = text.split("${");
    let start = pieces.next().unwrap_or_default().to_owned();
    pieces.try_fold(start, |done, piece| match piece.split_once('}') {
        Some((name, rest)) => {
            Ok(done + &variable(name).ok_or(format!("`{name}` is not set, or is the model's key"))? + rest)
        }
        None => Ok(format!("{done}${{{piece}")),
    })
}

/// Of two with one name, the repo's counts.
fn skills(repo: &Repo, warnings: &mut Vec<String>) -> Result<Vec<Arc<dyn Skill>>, Fault> {
    let secrets = repo.project()?.workspace.secrets().clone();
    let in_repo = [OWN_FOLDER, ".agents", ".claude"].map(|folder| repo.root.join(folder).join("skills"));
    let mut found = BTreeMap::new();
    for place in in_repo.into_iter().chain([repo.home().config.with_file_name("skills")]) {
        for folder in std::fs::read_dir(place).into_iter().flatten().flatten().map(|entry| entry.path()) {
            let leaves_the_repo =
                folder.starts_with(&repo.root) && !folder.canonicalize().is_ok_and(|real| real.starts_with(&repo.root));
            match if leaves_the_repo {
                Err("it is a link that leaves the repo".into())
            } else {
                SkillFolder::read(&folder, &secrets)
            } {
                Ok(skill) => skill
                    .into_iter()
                    .for_each(|skill| _ = found.entry(skill.name().to_owned()).or_insert(Arc::new(skill) as _)),
                Err(why) => warnings.push(format!("The skill in {} is left out: {why}", folder.display())),
            }
        }
    }
    Ok(found.into_values().collect())
}
