//! A repo's programs that are not checks start only once the user has trusted them, and only until they change.

use std::collections::BTreeMap;

use forge_config::{McpServer, write_private};
use forge_gate::Repo;
use forge_seam::Fault;
use forge_seam::shell::{self, Word};
use serde_json::json;

use crate::hooks::HookFile;

const FILE: &str = "trusted.json";

pub fn programs(repo: &Repo) -> Vec<String> {
    let server = |(name, server): (&String, &McpServer)| {
        let pairs = server.env.iter().chain(&server.headers).map(|(name, value)| format!("{name}={value}"));
        let words = pairs.chain(server.command.clone()).chain(server.args.clone()).chain(server.url.clone());
        format!("the MCP server {name}: {}", shell::join(&words.map(Word::literal).collect::<Vec<_>>()))
    };
    let hooks = HookFile::of_repo(&repo.root).unwrap_or_default().hooks.into_iter();
    let hooks = hooks.map(|hook| format!("a {} hook: {}", hook.kind, hook.command()));
    repo.own_settings.notify.iter().cloned().chain(repo.own_settings.mcp.iter().map(server)).chain(hooks).collect()
}

fn record(programs: &[String]) -> String {
    json!({"version": 1, "programs": programs}).to_string()
}

pub fn is_trusted(repo: &Repo) -> bool {
    std::fs::read_to_string(repo.state().file(FILE)).is_ok_and(|saved| saved == record(&programs(repo)))
}

pub fn set_trusted(repo: &Repo, programs: &[String]) -> Result<(), Fault> {
    let unwritable = |error| Fault::usage(format!("cannot note that: {error}"), "Set FORGE_HOME to a writable folder.");
    write_private(&repo.state().file(FILE), record(programs).as_bytes()).map_err(unwritable)
}

pub(crate) fn mcp_servers(repo: &Repo) -> BTreeMap<String, McpServer> {
    repo.own_settings
        .mcp
        .clone()
        .into_iter()
        .filter(|_| is_trusted(repo))
        .chain(repo.user_settings.mcp.clone())
        .collect()
}

pub fn notify_command(repo: &Repo) -> Option<&str> {
    repo.own_settings.notify.as_deref().filter(|_| is_trusted(repo)).or(repo.user_settings.notify.as_deref())
}
