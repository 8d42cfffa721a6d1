//! `forge acp`: the Agent Client Protocol, through which an editor hosts forge.

mod session;
mod updates;

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex, PoisonError};

use agent_client_protocol::schema::ProtocolVersion;
use agent_client_protocol::v1::schema::{
    AgentCapabilities, CancelNotification, Implementation, InitializeRequest, InitializeResponse, McpCapabilities,
    McpServer, NewSessionRequest, PromptCapabilities, PromptRequest, SessionId, SetSessionModeRequest,
};
use agent_client_protocol::{Agent, Error, Stdio, on_receive_notification, on_receive_request};
use forge_config::{ModelOptions, SessionOptions};
use forge_seam::Fault;
use forge_workflows::{App, Exit};
use tokio::sync::mpsc;

use session::{EditorSession, Request};

#[derive(clap::Args)]
pub struct AcpArgs {
    #[command(flatten)]
    pub model: ModelOptions,
    #[command(flatten)]
    pub session: SessionOptions,
}

#[derive(Clone, Default)]
struct Sessions(Arc<Mutex<HashMap<SessionId, mpsc::UnboundedSender<Request>>>>);

impl Sessions {
    fn send(&self, id: &SessionId, request: Request) -> Result<(), Error> {
        let session = self.0.lock().unwrap_or_else(PoisonError::into_inner).get(id).cloned();
        let unsent = match session {
            Some(session) => session.send(request).err().map(|unsent| unsent.0),
            None => Some(request),
        };
        unsent.map_or(Ok(()), |request| request.refuse(Error::invalid_params().data("there is no such session")))
    }
}

fn error_for(failure: Fault) -> Error {
    Error::new(Error::internal_error().code, failure.in_a_line())
}

pub async fn acp(app: App, args: AcpArgs) -> Result<Exit, Fault> {
    let (args, sessions) = (Arc::new(args), Sessions::default());
    let [opened, prompted, switched, cancelled] = [(); 4].map(|()| sessions.clone());
    let agent = Agent
        .v1()
        .on_receive_request(
            async |_: InitializeRequest, responder, _| {
                let abilities = AgentCapabilities::new()
                    .prompt_capabilities(PromptCapabilities::new().embedded_context(true))
                    .mcp_capabilities(McpCapabilities::new().http(true));
                let own = Implementation::new("forge", env!("CARGO_PKG_VERSION"));
                responder
                    .respond(InitializeResponse::new(ProtocolVersion::V1).agent_capabilities(abilities).agent_info(own))
            },
            on_receive_request!(),
        )
        .on_receive_request(
            async move |request: NewSessionRequest, responder, editor| match EditorSession::open(
                &app,
                &request.cwd,
                &args,
                servers(request.mcp_servers),
                editor,
            )
            .await
            {
                Ok(session) => {
                    let (requests, inbox) = mpsc::unbounded_channel();
                    opened.0.lock().unwrap_or_else(PoisonError::into_inner).insert(session.id.clone(), requests);
                    responder.respond(session.description())?;
                    tokio::spawn(session.serve(inbox));
                    Ok(())
                }
                Err(failure) => responder.respond_with_error(error_for(failure)),
            },
            on_receive_request!(),
        )
        .on_receive_request(
            async move |request: PromptRequest, responder, _| {
                prompted.send(&request.session_id, Request::Prompt(request.prompt, responder))
            },
            on_receive_request!(),
        )
        .on_receive_request(
            async move |request: SetSessionModeRequest, responder, _| {
                switched.send(&request.session_id, Request::Mode(request.mode_id.to_string(), responder))
            },
            on_receive_request!(),
        )
        .on_receive_notification(
            async move |notice: CancelNotification, _| cancelled.send(&notice.session_id, Request::Cancel),
            on_receive_notification!(),
        );
    let lost =
        |error| Fault::new(format!("the editor's session failed: {error}"), "`forge acp` is for an editor to start.");
    agent.connect_to(Stdio::new()).await.map_err(lost)?;
    Ok(Exit::Green)
}

fn servers(given: Vec<McpServer>) -> BTreeMap<String, forge_config::McpServer> {
    let ours = |server| match server {
        McpServer::Stdio(server) => {
            let (command, env) = (
                Some(server.command.to_string_lossy().into()),
                server.env.into_iter().map(|one| (one.name, one.value)),
            );
            Some((
                server.name,
                forge_config::McpServer { command, args: server.args, env: env.collect(), ..Default::default() },
            ))
        }
        McpServer::Http(server) => {
            let headers = server.headers.into_iter().map(|one| (one.name, one.value)).collect();
            Some((server.name, forge_config::McpServer { url: Some(server.url), headers, ..Default::default() }))
        }
        _ => None,
    };
    given.into_iter().filter_map(ours).collect()
}
