//! Finding what the user and the repo add to a run: MCP servers, the web, skills and hooks.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use forge_config::{McpServer, Switches};
use forge_core::{Extras, Hook, OutsideTool, Skill};
use forge_host::Launcher;
use forge_model::ModelChooser;
use forge_seam::{Fault, OWN_FOLDER};

use crate::repo::Repo;
use crate::report::{self, Spinner};

const HOOKS_FILE: &str = "hooks.json";
/// In bytes. Each request pays for every tool.
const TOOLS_BUDGET: usize = 40_000;

/// `more` are the MCP servers that an editor asks for.
pub async fn gather(
    repo: &Repo,
    chooser: &ModelChooser,
    off: Switches,
    more: BTreeMap<String, McpServer>,
) -> Result<Extras, Fault> {
    let mut extras = Extras { has_map: !off.no_map, has_memory: !off.no_memory, ..Extras::default() };
    if !off.no_skills {
        extras.skills = skills(repo)?;
    }
    if !off.no_hooks {
        let (mut hooks, mut left_out) = hooks_in(&repo.home.config.with_file_name(HOOKS_FILE), false)?;
        let (own, more) = repos_hooks(&repo.root)?;
        hooks.extend(own.into_iter().filter(|_| repo.is_trusted()));
        left_out.extend(more);
        left_out.dedup();
        (!left_out.is_empty())
            .then(|| report::note(&format!("forge does not run these hooks: {}.", left_out.join(", "))));
        extras.hooks = hooks;
    }
    if !off.no_web {
        extras.tools = forge_outside::web_tools(&repo.settings.web);
    }
    let servers: BTreeMap<String, McpServer> =
        repo.mcp_servers().into_iter().chain(more).filter(|_| !off.no_mcp).collect();
    if !servers.is_empty() {
        extras.tools.extend(connect(&servers, repo, chooser).await);
    }
    Ok(extras)
}

/// A server that does not work is a warning, since the task may not need it.
async fn connect(
    servers: &BTreeMap<String, McpServer>,
    repo: &Repo,
    chooser: &ModelChooser,
) -> Vec<Arc<dyn OutsideTool>> {
    let (spinner, hidden) = (Spinner::start("starting MCP servers"), chooser.key_variables());
    let launcher = Launcher::new(hidden.clone());
    let connecting = servers.iter().map(async |(name, server)| {
        let mut server = server.clone();
        for value in server.env.values_mut().chain(server.headers.values_mut()).chain(&mut server.args) {
            *value =
                expanded(value, |name| forge_config::variable(name).filter(|_| hidden.iter().all(|key| key != name)))?;
        }
        forge_outside::connect_mcp(&server, name, &repo.root, &launcher).await
    });
    let (results, mut all) = (futures::future::join_all(connecting).await, Vec::<Arc<dyn OutsideTool>>::new());
    drop(spinner);
    for (name, result) in servers.keys().zip(results) {
        let size = |tools: &[Arc<dyn OutsideTool>]| {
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
            Err(why) => report::warning(&format!("The MCP server `{name}` is left out: {why}")),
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
fn skills(repo: &Repo) -> Result<Vec<Arc<Skill>>, Fault> {
    let secrets = repo.stack(Vec::new(), None)?.workspace.secrets().clone();
    let in_repo = [OWN_FOLDER, ".agents", ".claude"].map(|folder| repo.root.join(folder).join("skills"));
    let mut found = BTreeMap::new();
    for place in in_repo.into_iter().chain([repo.home.config.with_file_name("skills")]) {
        for folder in std::fs::read_dir(place).into_iter().flatten().flatten().map(|entry| entry.path()) {
            let leaves_the_repo =
                folder.starts_with(&repo.root) && !folder.canonicalize().is_ok_and(|real| real.starts_with(&repo.root));
            match if leaves_the_repo {
                Err("it is a link that leaves the repo".into())
            } else {
                Skill::in_folder(&folder, &secrets)
            } {
                Ok(skill) => {
                    skill.into_iter().for_each(|skill| _ = found.entry(skill.name.clone()).or_insert(Arc::new(skill)))
                }
                Err(why) => report::warning(&format!("The skill in {} is left out: {why}", folder.display())),
            }
        }
    }
    Ok(found.into_values().collect())
}

pub fn repos_hooks(root: &Path) -> Result<(Vec<Hook>, Vec<String>), Fault> {
    hooks_in(&root.join(OWN_FOLDER).join(HOOKS_FILE), true)
}

/// A faulty file is an error, since a hook may be a guard.
fn hooks_in(file: &Path, is_the_repos: bool) -> Result<(Vec<Hook>, Vec<String>), Fault> {
    if !file.exists() {
        return Ok(Default::default());
    }
    let faulty = |why: String| Fault::usage(format!("{}: {why}", file.display()), "Mend it, or pass --no-hooks.");
    let bytes = std::fs::read(file).map_err(|error| faulty(error.to_string()))?;
    let text = String::from_utf8_lossy(&bytes);
    let parsed = jsonc_parser::parse_to_serde_value(text.trim_start_matches('\u{feff}'), &Default::default());
    let hooks = parsed.map_err(|error| error.to_string()).and_then(|settings| Hook::all_in(&settings, is_the_repos));
    hooks.map_err(faulty)
}
