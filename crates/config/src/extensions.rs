//! The settings of MCP servers and of the tools for the web.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Deserialize, Serialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct McpServer {
    /// A server on standard input and output, started in the repo's root.
    pub command: Option<String>,
    /// Its arguments.
    pub args: Vec<String>,
    /// Its environment variables.
    pub env: BTreeMap<String, String>,
    /// A server on streamable HTTP. There is no OAuth.
    pub url: Option<String>,
    /// Its HTTP headers.
    pub headers: BTreeMap<String, String>,
    /// The tools to offer; all by default.
    pub tools: Option<Vec<String>>,
    /// How long to wait for its start; 30 by default.
    pub start_seconds: Option<u32>,
    /// How long to wait for a call; 120 by default.
    pub call_seconds: Option<u32>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Web {
    /// Offer `web_fetch`.
    pub fetch: bool,
    /// The address of a SearXNG, for `web_search`.
    pub searxng: Option<String>,
    /// The private addresses that may be reached, each `HOST` or `HOST:PORT`.
    pub allow_private: Vec<String>,
}
