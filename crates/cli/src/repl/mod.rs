//! `forge` with no command: a conversation at the bottom of the terminal.

mod answers;

mod keys;

mod slash;
mod view;

use std::time::{Duration, Instant};

use crossterm::event::EventStream;
use forge_agent::{
    Assignment, Command, Ending, Engine, Event, Plan, Question, Session, Summary, Trace, find_session, prompt_history,
};
use forge_changes::prune_once_a_day;
use forge_config::{ModelOptions, SessionOptions};
use forge_gate::Repo;
use forge_host::stop_signals;
use forge_seam::Fault;
use forge_term::{Editor, Menu, Screen, style};
use forge_workflows::{App, Exit, RunContext, checked_task, model_chooser, notify};
use futures::{FutureExt, StreamExt};

use crate::report::{self, Surface, hint};
use view::View;

const FRAME_TIME: Duration = Duration::from_millis(100);

struct Repl {
    context: RunContext,
    engine: Engine,
    /// Its figures so far.
    trace: Trace,
    screen: Screen,
    /// Absent while another program reads the terminal.
    input: Option<EventStream>,
    editor: Editor,
    menu: Menu,
    view: View,
    /// When the engine began what it is working on.
    busy_since: Option<Instant>,
    pending: Option<Pending>,
    /// The user's edit of the pending plan, while it does not parse.
    faulty_plan: Option<String>,
    /// What was being typed when a question came up.
    set_aside: String,
    /// Sent to steer the run, and not yet heard by the model.
    queued: Vec<String>,

    /// The options to go back to when a recipe has ended.
    before_recipe: Option<SessionOptions>,
    /// Those of the command line, which also hold for another session.
    given_options: SessionOptions,
    is_leaving: bool,
}

/// What the next input answers.
enum Pending {
    Question(Question),
    /// With its Markdown, which the user may have edited.
    Approval(Plan, String),
}

pub async fn converse(
    app: &App,
    repo: Repo,
    model: &ModelOptions,
    options: SessionOptions,
    session: Session,
) -> Result<Exit, Fault> {
    let chooser = model_chooser(&repo, model)?;
    let models = chooser.connect().await?;
    let given_options = SessionOptions { attended: true, ..options };
    let mut context = RunContext::new(
        app.ui,
        repo,
        chooser,
        models,
        given_options.clone().over(&session.options),
        Default::default(),
    )
    .await?;
    context.setup()?;
    let mut repl = Repl {
        engine: Engine::start(Session::new(&context.repo.state())),
        trace: Trace::default(),
        screen: Screen::open().map_err(lost_terminal)?,
        input: None,
        editor: Editor::default(),
        menu: Menu::new(slash::menu()),
        view: View::default(),
        busy_since: None,
        pending: None,
        faulty_plan: None,
        set_aside: String::new(),
        queued: Vec::new(),

        before_recipe: None,
        given_options,
        is_leaving: false,
        context,
    };
    repl.editor.history = prompt_history::load(&repl.context.repo.state());
    repl.greet()?;
    repl.enter(session);
    let result = repl.serve().await;
    if !repl.trace.tasks.is_empty() {
        repl.note(&format!("`forge resume {}` takes this session up again.", repl.trace.session));
    }
    prune_once_a_day(repl.context.repo.home());
    result
}

fn lost_terminal(error: std::io::Error) -> Fault {
    Fault::new(format!("cannot use the terminal: {error}"), "`forge --continue` takes the session up again.")
}

impl Repl {
    async fn serve(&mut self) -> Result<Exit, Fault> {
        let (_diversion, mut notes) = forge_term::stderr::divert();
        let [mut interrupt, mut terminate, mut hangup] = stop_signals();
        let mut exit = Exit::Green;
        while !self.is_leaving || self.busy_since.is_some() {
            let frame = self.frame();
            let is_gone = self.screen.draw(&frame).is_err();
            let input = self.input.get_or_insert_with(EventStream::new);
            let must_leave = tokio::select! {
                typed = input.next(), if !self.is_leaving => self.take_input(typed).await,
                event = self.engine.next_event() => {
                    self.on_event(event?);
                    while let Some(event) = self.engine.ready_event() {
                        self.on_event(event);
                    }
                    false
                }
                Some(text) = notes.recv() => { self.print(&text); false }
                _ = interrupt.recv() => { self.engine.send(Command::Interrupt); false }
                _ = terminate.recv() => true,
                _ = hangup.recv() => true,
                () = tokio::time::sleep(FRAME_TIME), if self.busy_since.is_some() => false,
            };
            if must_leave || is_gone {
                exit = Exit::Interrupted;
                self.leave();
            }
        }
        Ok(exit)
    }

    /// Takes all that has arrived, so that a long paste costs one frame. Says whether the terminal is gone.
    async fn take_input(&mut self, mut typed: Option<std::io::Result<crossterm::event::Event>>) -> bool {
        loop {
            let Some(Ok(event)) = typed else { return true };
            if let Err(failure) = self.handle(event).await {
                self.print(&report::describe(&failure));
            }
            let has_more =
                !self.is_leaving && self.input.is_some() && crossterm::event::poll(Duration::ZERO).unwrap_or(false);
            let Some(more) = self.input.as_mut().filter(|_| has_more).and_then(|input| input.next().now_or_never())
            else {
                return false;
            };
            typed = more;
        }
    }

    fn leave(&mut self) {
        self.is_leaving = true;
        self.engine.send(Command::Interrupt);
    }

    fn print(&mut self, text: &str) {
        self.screen.print(&forge_term::wrap(text, Screen::size().0));
    }

    fn note(&mut self, text: &str) {
        self.print(&hint(style::DIM, text));
    }

    fn greet(&mut self) -> Result<(), Fault> {
        let (level, name) = (
            self.context.project()?.sandbox,
            self.context.repo.root.file_name().unwrap_or_default().to_string_lossy().into_owned(),
        );
        self.print(&format!(
            "{} {}",
            style::paint(style::BOLD, "forge"),
            style::paint(style::PLAIN, &format!("in {name}"))
        ));
        self.note(&format!(
            "Model: {}. Sandbox: {level}.\nType a task or a question. / lists commands, @ picks a file.",
            self.context.models.code.label()
        ));
        report::untrusted_note(&self.context.repo).iter().for_each(|note| self.note(note));
        Ok(())
    }

    /// Makes `session` the current one.
    fn enter(&mut self, session: Session) {
        let earlier = find_session(&self.context.repo.state(), Some(&session.id)).and_then(|listed| Trace::of(&listed));
        self.trace = earlier.unwrap_or_else(|_| Trace { session: session.id.clone(), ..Trace::default() });
        (self.view, self.pending) = (View::default(), None);

        if let Some((task, _)) = self.trace.tasks.last() {
            let head = format!(
                "\nSession {}, after {}. Last: {}",
                session.id,
                forge_seam::count(self.trace.turns, "turn"),
                style::brief(task)
            );
            self.note(&head);
            self.show_text(&format!("{}\n", forge_host::clip(session.last_words().unwrap_or_default(), 1500)));
        }
        match (session.unfinished(), &session.draft) {
            (None, Some(plan)) if self.context.mode() == forge_config::Mode::Plan => {
                self.present(plan.clone(), plan.to_string())
            }
            (Some(goal), _) => self.note(&format!("/resume goes on with: {}", style::brief(&goal))),
            _ => {}
        }
        self.engine = Engine::start(session);
    }

    fn start(&mut self, assignment: Assignment) -> Result<(), Fault> {
        self.engine.send(Command::Start(self.context.reloaded_setup()?, assignment));
        (self.busy_since, self.pending) = (Some(Instant::now()), None);
        self.view.activity = "starting".into();
        Ok(())
    }

    fn start_task(&mut self, text: &str) -> Result<(), Fault> {
        self.start(Assignment::Task(checked_task(text)?))
    }

    fn on_event(&mut self, event: Event) {
        self.trace.add(&event);
        self.show(&event);
        match event {
            Event::Question(question) => self.ask(question),
            Event::Steered { text } => {
                drop(self.queued.iter().position(|message| *message == text).map(|at| self.queued.remove(at)))
            }
            Event::Finished(summary) => self.conclude(summary),
            _ => {}
        }
    }

    fn conclude(&mut self, summary: Summary) {
        self.close_question();
        self.busy_since = None;
        self.menu.forget_files();
        if let Some(options) = self.before_recipe.take_if(|_| !matches!(summary.ending, Ending::Planned { .. })) {
            self.context.options = options;
        }
        match &summary.ending {
            Ending::Answered => {}
            Ending::Planned { plan } => self.present(plan.clone(), plan.to_string()),
            _ => self.print(&report::closing(&summary, Exit::of_run(&summary, false), Surface::Repl)),
        }
        if summary.ending != Ending::Interrupted {
            self.notify(summary.millis, summary.ending.name());
        }
        // What the model never heard is the next task, unless the user has to see something first.
        let unheard = std::mem::take(&mut self.queued).join("\n");
        let goes_on = matches!(summary.ending, Ending::Green | Ending::Answered) && !self.is_leaving;
        if !unheard.is_empty() && (!goes_on || self.start_task(&unheard).is_err()) {
            self.editor.insert(&unheard);
        } else if !unheard.is_empty() {
            self.echo(&unheard);
        }
    }

    fn notify(&mut self, millis: u64, status: &str) {
        if let Some((project, (task, _))) = self.context.project().ok().zip(self.trace.tasks.last()) {
            tokio::spawn(notify(self.context.ui, &self.context.repo, &project.launcher, millis, status, task));
        }
    }

    fn present(&mut self, plan: Plan, markdown: String) {
        self.print(&format!("\n{}", report::plan(&plan)));
        (self.pending, self.faulty_plan) = (Some(Pending::Approval(plan, markdown)), None);
    }
}
