//! Playwright and the official TypeScript SDKs of MCP and ACP, with the scripts that use them.

use serde_json::json;

use super::Repo;

pub struct Sdks(Repo);

impl Sdks {
    pub fn new() -> Self {
        let packages = json!({
            "@agentclientprotocol/sdk": "2.16.0",
            "@modelcontextprotocol/client": "2.6.0",
            "@modelcontextprotocol/node": "2.1.3",
            "@modelcontextprotocol/server": "2.6.0",
            "playwright-core": "1.66.1",
            "zod": "4.7.3",
        });
        Self(
            Repo::with_tools(packages, json!({}))
                .sh(&format!("cp '{}'/../../tests/support/*.mjs .", env!("CARGO_MANIFEST_DIR"))),
        )
    }

    pub fn script(&self, name: &str) -> String {
        self.0.root.join(name).display().to_string()
    }
}
