//! `forge mcp`: the gate and the navigator, for another agent.

use std::path::{Path, PathBuf};

use forge_agent::{MAP_BUDGET, ReadTools, Seen, read_only_specs};
use forge_gate::{Context, GateRequest, WarmGate, feedback};
use forge_seam::{Aspect, Fault, Verdict};
use forge_workflows::{App, Exit};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool, ToolAnnotations,
};
use rmcp::service::{RequestContext, RoleServer};
use rmcp::{ErrorData, ServerHandler, ServiceExt};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::Mutex;

use super::gate::ServeArgs;

const INSTRUCTIONS: &str = "Call `gate` after you edit and before you finish. The work is done only when it is green.";

struct Server {
    context: Context,
    start: PathBuf,
    request: GateRequest,
    /// Opened on first use, so that a faulty repo gets an answer and not a dead server.
    gate: Mutex<Option<WarmGate>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
enum Request {
    Gate {
        #[serde(default)]
        full: bool,
    },
    Explain {
        code: String,
    },
    Map {
        task: Option<String>,
        tokens: Option<u16>,
    },
    Navigate {
        symbol: Option<String>,
        path: Option<String>,
        what: Option<Aspect>,
    },
}

pub async fn mcp(app: &App, start: &Path, args: ServeArgs) -> Result<Exit, Fault> {
    let server =
        Server { context: app.context.clone(), start: start.into(), request: args.into(), gate: Mutex::default() };
    let lost = |error: &dyn std::fmt::Display| {
        Fault::new(format!("the MCP session failed: {error}"), "`forge mcp` is for an MCP client to start.")
    };
    let running = server.serve((tokio::io::stdin(), tokio::io::stdout())).await.map_err(|error| lost(&error))?;
    running.waiting().await.map_err(|error| lost(&error))?;
    Ok(Exit::Green)
}

fn tools() -> Vec<Tool> {
    let tool = |name: &str, description: &str, schema: Value| {
        let tool = Tool::new(name.to_owned(), description.to_owned(), schema.as_object().cloned().unwrap_or_default());
        // The gate runs the project's tests, which may do anything.
        tool.with_annotations(ToolAnnotations::new().read_only(name != "gate").destructive(false).open_world(false))
    };
    let taking = |properties: Value, required: &[&str]| json!({"type": "object", "properties": properties, "required": required});
    let own = [
        tool(
            "gate",
            "Judges the repo: its type check, lint and tests, and whether the change weakened them. It answers at the first failure, unless `full` is set. Green always covers everything.",
            taking(json!({"full": {"type": "boolean"}}), &[]),
        ),
        tool(
            "explain",
            "Explains a finding's code, such as TS2532 or react/jsx-key, and how to fix it.",
            taking(json!({"code": {"type": "string"}}), &["code"]),
        ),
        tool(
            "map",
            "Lists the files that matter most to `task`, with their exports, in about `tokens` tokens.",
            taking(json!({"task": {"type": "string"}, "tokens": {"type": "integer"}}), &[]),
        ),
    ];
    let navigate = read_only_specs().into_iter().filter(|spec| spec.name == "navigate");
    own.into_iter().chain(navigate.map(|spec| tool(&spec.name, &spec.description, spec.parameters))).collect()
}

impl Server {
    async fn answer(&self, request: Request) -> Result<CallToolResult, Fault> {
        let mut slot = self.gate.lock().await;
        let warm = match &mut *slot {
            Some(gate) => gate.catch_up().await.map(|()| gate)?,
            none => none.insert(WarmGate::open(self.context.find_repo(&self.start)?, self.request.clone()).await?),
        };
        let (gate, tree) = (&warm.gate, &warm.tree);
        let (read_tools, masker) = (ReadTools::new(gate.clone(), tree.clone()), gate.project().workspace.masker());
        let said = |text: String| vec![ContentBlock::text(masker.mask(text))];
        Ok(match request {
            Request::Gate { full } => {
                let report = if full { gate.full().await? } else { gate.check().await?.1 };
                let mut result = CallToolResult::success(said(feedback::for_an_agent(&report)));
                result.is_error = Some(report.verdict() == Verdict::NoVerdict);
                // Some clients show the model only this.
                let findings = masker.mask(feedback::list_for_an_agent(&report.errors()));
                result.structured_content = Some(json!({"verdict": report.verdict(), "findings": findings}));
                result
            }
            Request::Explain { code } => {
                let book = warm.repo.rule_book(gate.project(), &[])?;
                CallToolResult::success(said(book.explain(code.trim())?))
            }
            Request::Map { task, tokens } => {
                let map = read_tools
                    .map(&task.unwrap_or_default(), Vec::new(), tokens.map_or(2 * MAP_BUDGET, Into::into))
                    .await;
                CallToolResult::success(said(map.iter().map(ToString::to_string).collect()))
            }
            Request::Navigate { symbol, path, what } => {
                let answer = read_tools.navigate(symbol.as_deref(), path.as_deref(), what, &mut Seen::default()).await;
                answer.map_or_else(|why| CallToolResult::error(said(why)), |text| CallToolResult::success(said(text)))
            }
        })
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let config = ServerConfig::new(ServerCapabilities::builder().enable_tools().build());
        config.with_server_info(Implementation::new("forge", env!("CARGO_PKG_VERSION"))).with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(tools()))
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        if tools().iter().all(|tool| tool.name != call.name) {
            return Err(ErrorData::invalid_params(format!("there is no tool `{}`", call.name), None));
        }
        let failed = |text: String| CallToolResult::error(vec![ContentBlock::text(text)]);
        let result = match Request::deserialize(json!({call.name: call.arguments.unwrap_or_default()})) {
            Ok(request) => {
                context.ct.run_until_cancelled(self.answer(request)).await.unwrap_or(Ok(failed("cancelled".into())))
            }
            Err(error) => Ok(failed(error.to_string())),
        };
        Ok(result.unwrap_or_else(|failure| failed(failure.in_a_line())).into())
    }
}
