//! One session of an editor's: prompts go to the engine, and its events and questions come back.

use std::collections::BTreeMap;
use std::path::Path;

use agent_client_protocol::v1::schema::{
    AvailableCommand, AvailableCommandsUpdate, ContentBlock, CurrentModeUpdate, NewSessionResponse, PermissionOption,
    PermissionOptionKind, PromptResponse, RequestPermissionOutcome, RequestPermissionRequest, SessionId, SessionMode,
    SessionModeState, SessionNotification, SessionUpdate, SetSessionModeResponse, StopReason, ToolCallUpdate,
};
use agent_client_protocol::v1::{ConnectionTo, Responder};
use agent_client_protocol::{Client, Error};
use forge_agent::{Answer, Assignment, Command, Ending, Engine, Event, Plan, Question, Session, Summary};
use forge_changes::Direction;
use forge_config::{McpServer, Mode, SessionOptions};
use forge_seam::Fault;
use forge_workflows::{App, Exit, RunContext, checked_task, model_chooser};
use futures::future::{BoxFuture, FutureExt, OptionFuture};
use tokio::sync::mpsc;

use super::updates::{Updates, said, text_of};
use super::{AcpArgs, error_for};
use crate::report::{self, Surface};

const COMMANDS: [(&str, &str); 3] =
    [("gate", "Run the gate now"), ("undo", "Take back the last turn's changes"), ("redo", "Bring them back")];

pub enum Request {
    Prompt(Vec<ContentBlock>, Responder<PromptResponse>),
    Mode(String, Responder<SetSessionModeResponse>),
    Cancel,
}

impl Request {
    pub fn refuse(self, error: Error) -> Result<(), Error> {
        match self {
            Self::Prompt(_, responder) => responder.respond_with_error(error),
            Self::Mode(_, responder) => responder.respond_with_error(error),
            Self::Cancel => Ok(()),
        }
    }
}

/// What the user's choice is about.
enum Choice {
    Permission,
    Plan(Plan),
}

pub struct EditorSession {
    pub id: SessionId,
    editor: ConnectionTo<Client>,
    context: RunContext,
    engine: Engine,
    updates: Updates,
    /// The prompt that is being worked on.
    turn: Option<Responder<PromptResponse>>,
    /// The protocol has no open question, so the model's ends the turn, and the next prompt answers it.
    awaits_words: bool,
    choice: Option<BoxFuture<'static, (Choice, Option<PermissionOptionKind>)>>,
}

impl EditorSession {
    pub async fn open(
        app: &App,
        folder: &Path,
        args: &AcpArgs,
        servers: BTreeMap<String, McpServer>,
        editor: ConnectionTo<Client>,
    ) -> Result<Self, Fault> {
        let repo = app.context.find_repo(folder)?;
        let (chooser, session) = (model_chooser(&repo, &args.model)?, Session::new(&repo.state()));
        let (models, updates) = (chooser.connect().await?, Updates::new(&repo.root));
        let mut context = RunContext::new(
            app.ui,
            repo,
            chooser,
            models,
            SessionOptions { attended: true, ..args.session.clone() },
            servers,
        )
        .await?;
        context.setup()?;
        let (id, engine) = (SessionId::new(session.id.clone()), Engine::start(session));
        Ok(Self { id, editor, context, engine, updates, turn: None, awaits_words: false, choice: None })
    }

    pub fn description(&self) -> NewSessionResponse {
        let about =
            ["Change nothing until a plan is approved", "Ask before each change", "Ask before installs", "Never ask"];
        let modes = Mode::ALL
            .iter()
            .zip(about)
            .map(|(mode, about)| SessionMode::new(mode.as_str(), mode.as_str()).description(about));
        NewSessionResponse::new(self.id.clone())
            .modes(SessionModeState::new(self.context.mode().as_str(), modes.collect()))
    }

    pub async fn serve(mut self, mut inbox: mpsc::UnboundedReceiver<Request>) {
        let commands = COMMANDS.map(|(name, about)| AvailableCommand::new(name, about));
        self.tell(SessionUpdate::AvailableCommandsUpdate(AvailableCommandsUpdate::new(commands.into())));
        loop {
            let result = tokio::select! {
                request = inbox.recv() => match request { Some(request) => self.on_request(request).await, None => return },
                event = self.engine.next_event() => match event { Ok(event) => self.on_event(event), Err(_) => return },
                Some((about, chosen)) = OptionFuture::from(self.choice.as_mut()) => self.decide(about, chosen),
            };
            if let Err(failure) = result {
                self.turn.take().map(|turn| turn.respond_with_error(error_for(failure)));
            }
        }
    }

    /// An editor that has gone ends the whole connection, so a failure to send needs no handling.
    fn tell(&self, update: SessionUpdate) {
        self.editor.send_notification(SessionNotification::new(self.id.clone(), update)).ok();
    }

    fn end_turn(&mut self, reason: StopReason) {
        self.turn.take().map(|turn| turn.respond(PromptResponse::new(reason)));
    }

    fn start(&mut self, assignment: Assignment) -> Result<(), Fault> {
        self.engine.send(Command::Start(self.context.reloaded_setup()?, assignment));
        Ok(())
    }

    async fn on_request(&mut self, request: Request) -> Result<(), Fault> {
        match request {
            busy @ Request::Prompt(..) if self.turn.is_some() => {
                _ = busy.refuse(Error::invalid_request().data("a prompt is under way"))
            }
            Request::Prompt(blocks, responder) => {
                self.turn = Some(responder);
                return self.prompt(checked_task(&text_of(&blocks, &self.context.repo.root))?).await;
            }
            Request::Mode(name, responder) => {
                let set = name
                    .parse()
                    .map(|mode| self.context.set_mode(mode))
                    .map_err(|why: String| Error::invalid_params().data(why));
                responder.respond_with_result(set.map(|()| SetSessionModeResponse::new())).ok();
            }
            Request::Cancel => self.engine.send(Command::Interrupt),
        }
        Ok(())
    }

    async fn prompt(&mut self, text: String) -> Result<(), Fault> {
        let direction = match text.as_str() {
            _ if std::mem::take(&mut self.awaits_words) => {
                self.engine.send(Command::Answer(Answer::Words(text)));
                return Ok(());
            }
            "/gate" => return self.start(Assignment::Check),
            "/undo" => Direction::Undo,
            "/redo" => Direction::Redo,
            _ => return self.start(Assignment::Task(text)),
        };
        let undone =
            forge_changes::undo(&self.context.repo.state(), &self.context.project()?.workspace, direction).await?;
        self.tell(said(&report::sessions::undone(undone.as_ref(), direction, "/")));
        self.end_turn(StopReason::EndTurn);
        Ok(())
    }

    fn on_event(&mut self, event: Event) -> Result<(), Fault> {
        self.updates.of(&event).into_iter().for_each(|update| self.tell(update));
        match event {
            Event::Question(Question::Task { text }) => {
                self.tell(said(&text));
                self.awaits_words = true;
                self.end_turn(StopReason::EndTurn);
            }

            Event::Question(question) => {
                let options = [
                    ("Allow", PermissionOptionKind::AllowOnce),
                    ("Always allow", PermissionOptionKind::AllowAlways),
                    ("Refuse", PermissionOptionKind::RejectOnce),
                ];
                self.ask(self.updates.about(&question), &options, Choice::Permission);
            }
            Event::Finished(summary) => return self.conclude(summary),
            _ => {}
        }
        Ok(())
    }

    fn conclude(&mut self, summary: Summary) -> Result<(), Fault> {
        (self.choice, self.awaits_words) = (None, false);
        match &summary.ending {
            Ending::Planned { plan } => {
                let options = [
                    ("Implement it", PermissionOptionKind::AllowOnce),
                    ("Keep planning", PermissionOptionKind::RejectOnce),
                ];
                self.ask(self.updates.approval(plan), &options, Choice::Plan(plan.clone()));
            }
            Ending::ModelFailed(fault) => return Err(fault.clone()),
            Ending::Interrupted => self.end_turn(StopReason::Cancelled),
            Ending::Answered => self.end_turn(StopReason::EndTurn),
            _ => {
                self.tell(said(&report::closing(&summary, Exit::of_run(&summary, false), Surface::Repl)));
                self.end_turn(StopReason::EndTurn);
            }
        }
        Ok(())
    }

    fn ask(&mut self, call: ToolCallUpdate, options: &[(&str, PermissionOptionKind)], about: Choice) {
        let options: Vec<_> =
            options.iter().map(|(name, kind)| PermissionOption::new(format!("{kind:?}"), *name, *kind)).collect();
        let asking = self
            .editor
            .send_request(RequestPermissionRequest::new(self.id.clone(), call, options.clone()))
            .block_task();
        let chosen = async move {
            let RequestPermissionOutcome::Selected(selected) = asking.await.ok()?.outcome else { return None };
            options.into_iter().find(|option| option.option_id == selected.option_id).map(|option| option.kind)
        };
        self.choice = Some(chosen.map(|chosen| (about, chosen)).boxed());
    }

    /// With nothing chosen, the user has cancelled the turn.
    fn decide(&mut self, about: Choice, chosen: Option<PermissionOptionKind>) -> Result<(), Fault> {
        self.choice = None;
        let is_yes = matches!(chosen, Some(PermissionOptionKind::AllowOnce | PermissionOptionKind::AllowAlways));
        match about {
            Choice::Permission => self.engine.send(match chosen {
                None => Command::Interrupt,
                Some(PermissionOptionKind::AllowOnce) => Command::Answer(Answer::Yes),
                Some(PermissionOptionKind::AllowAlways) => Command::Answer(Answer::Always),
                Some(_) => Command::Answer(Answer::Words(String::new())),
            }),
            Choice::Plan(plan) => {
                let update = self.updates.approved(is_yes);
                self.tell(update);
                if is_yes {
                    self.context.leave_plan_mode();
                    self.tell(SessionUpdate::CurrentModeUpdate(CurrentModeUpdate::new(self.context.mode().as_str())));
                    return self.start(Assignment::Implement(plan.clone(), plan.to_string()));
                }
                self.end_turn(if chosen.is_some() { StopReason::EndTurn } else { StopReason::Cancelled });
            }
        }
        Ok(())
    }
}
