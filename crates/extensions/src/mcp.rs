//! The MCP client.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use forge_agent::ExternalTool;
use forge_config::McpServer;
use forge_host::{Child, Launcher, Program, clip};
use forge_model::ToolSpec;
use rmcp::model::{CallToolRequestParams, ContentBlock, ResourceContents};
use rmcp::service::{RoleClient, RunningService, ServiceError, ServiceExt};
use rmcp::transport::StreamableHttpClientTransport;
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use serde_json::{Map, Value};
use tokio::time::timeout;

use crate::errors::explained;

const LONGEST_DESCRIPTION: usize = 600;
/// What the strictest providers accept.
const LONGEST_NAME: usize = 64;

struct Connection {
    name: String,
    client: RunningService<RoleClient, ()>,
    deadline: Duration,
    _child: Option<Child>,
}

struct McpTool {
    connection: Arc<Connection>,
    own_name: String,
    spec: ToolSpec,
    is_read_only: bool,
}

/// Gives its tools, each named `mcp__NAME__TOOL`.
pub async fn connect_mcp(
    server: &McpServer,
    name: &str,
    root: &Path,
    launcher: &Launcher,
) -> Result<Vec<Arc<dyn ExternalTool>>, String> {
    let seconds = server.start_seconds.unwrap_or(30);
    let starting = async {
        let (client, _child) = open(server, root, launcher).await?;
        let tools = client.list_all_tools().await.map_err(|error| explained(&error))?;
        let deadline = Duration::from_secs(server.call_seconds.unwrap_or(120).into());
        Ok::<_, String>((Arc::new(Connection { name: name.into(), client, deadline, _child }), tools))
    };
    let started = timeout(Duration::from_secs(seconds.into()), starting).await;
    let (connection, mut tools) = started.map_err(|_| format!("it did not answer within {seconds} s"))??;
    if let Some(missing) = server.tools.iter().flatten().find(|wanted| tools.iter().all(|tool| tool.name != **wanted)) {
        return Err(format!("it has no tool `{missing}`"));
    }
    tools.retain(|tool| server.tools.as_ref().is_none_or(|wanted| wanted.iter().any(|name| *name == tool.name)));
    let mut taken = BTreeSet::new();
    let offer = |tool: rmcp::model::Tool| {
        let offered_name = unique_name(&format!("mcp__{name}__{}", tool.name), &mut taken);
        let (description, mut parameters) =
            (tool.description.as_deref().unwrap_or_default(), tool.schema_as_json_value());
        // Strict servers refuse the one, and ask for the other.
        parameters.as_object_mut().into_iter().for_each(|schema| {
            schema.remove("$schema");
            schema.entry("properties").or_insert(Map::new().into());
        });
        let spec = ToolSpec { name: offered_name, description: clip(description, LONGEST_DESCRIPTION), parameters };
        let is_read_only = tool.annotations.as_ref().and_then(|notes| notes.read_only_hint) == Some(true);
        Arc::new(McpTool { connection: connection.clone(), own_name: tool.name.into(), spec, is_read_only }) as _
    };
    Ok(tools.into_iter().map(offer).collect())
}

async fn open(
    server: &McpServer,
    root: &Path,
    launcher: &Launcher,
) -> Result<(RunningService<RoleClient, ()>, Option<Child>), String> {
    match (&server.command, &server.url) {
        (Some(command), None) => {
            let mut program = Program::new(std::iter::once(command).chain(&server.args), root);
            program.env.extend(server.env.clone());
            let (mut child, stdin, stdout) =
                launcher.start(&program).map_err(|error| format!("cannot start `{command}`: {error}"))?;
            let last_words = tokio::spawn(child.last_words());
            match ().serve((stdout, stdin)).await {
                Ok(client) => Ok((client, Some(child))),
                Err(error) => {
                    let said = timeout(Duration::from_secs(1), last_words).await.ok().and_then(Result::ok);
                    Err(said
                        .filter(|said| !said.is_empty())
                        .map_or(explained(&error), |said| format!("it ended, saying: {}", clip(&said, 400))))
                }
            }
        }
        (None, Some(url)) => {
            let header = |(name, value): (&String, &String)| {
                name.parse().ok().zip(value.parse().ok()).ok_or(format!("`{name}` is no valid header"))
            };
            let headers = server.headers.iter().map(header).collect::<Result<_, _>>()?;
            let config = StreamableHttpClientTransportConfig::with_uri(url.as_str()).custom_headers(headers);
            Ok((
                ().serve(StreamableHttpClientTransport::from_config(config))
                    .await
                    .map_err(|error| clip(&explained(&error), 400))?,
                None,
            ))
        }
        _ => Err("it needs either `command` or `url`".into()),
    }
}

#[async_trait]
impl ExternalTool for McpTool {
    fn spec(&self) -> ToolSpec {
        self.spec.clone()
    }

    fn is_read_only(&self) -> bool {
        self.is_read_only
    }

    async fn call(&self, arguments: Map<String, Value>) -> Result<String, String> {
        let Connection { name, client, deadline, .. } = &*self.connection;
        let calling = client.call_tool(CallToolRequestParams::new(self.own_name.clone()).with_arguments(arguments));
        let result = match timeout(*deadline, calling).await {
            Ok(Ok(result)) => result,
            Ok(Err(ServiceError::McpError(error))) => return Err(error.message.into()),
            Ok(Err(_)) => return Err(format!("the MCP server `{name}` has gone away. Do without its tools")),
            Err(_) => return Err(format!("the MCP server `{name}` did not answer within {} s", deadline.as_secs())),
        };
        let text_of = |block: &ContentBlock| match block {
            ContentBlock::Text(text) => text.text.clone(),
            ContentBlock::ResourceLink(link) => link.uri.clone(),
            ContentBlock::Resource(embedded)
                if let ResourceContents::TextResourceContents { text, .. } = &embedded.resource =>
            {
                text.clone()
            }
            _ => "(content that is not text)".into(),
        };
        let texts: Vec<String> = result.content.iter().map(text_of).collect();
        let structured = result.structured_content.filter(|_| texts.is_empty());
        let text = structured.map_or(texts.join("\n"), |value| value.to_string());
        if result.is_error == Some(true) { Err(text) } else { Ok(text) }
    }
}

/// `wanted` as providers accept it, which may make two names one.
fn unique_name(wanted: &str, taken: &mut BTreeSet<String>) -> String {
    let plain = wanted.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_");
    let endings = std::iter::once(String::new()).chain((2..).map(|number| format!("_{number}")));
    let mut names = endings.map(|ending| format!("{plain:.0$}{ending}", LONGEST_NAME - ending.len()));
    names.find(|name| taken.insert(name.clone())).expect("the numbers do not end")
}

#[test]
fn tools_whose_names_are_spelt_alike_are_told_apart() {
    let (long, mut taken) = ("x".repeat(70), BTreeSet::new());
    let names = ["a.b", "a b", &long, &format!("{long}y")].map(|name| unique_name(name, &mut taken));
    assert_eq!(names, ["a_b", "a_b_2", &long[..64], &format!("{}_2", &long[..62])]);
}
