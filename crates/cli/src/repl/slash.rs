//! The slash commands. One table drives the parser, the menu and the help.

use forge_agent::{Assignment, Session, list_sessions};
use forge_changes::{Direction, changes_of};
use forge_config::{Allowance, Mode, Permit, Recipe, Rule, SessionOptions};
use forge_extensions::memory;
use forge_seam::Fault;
use forge_term::{MenuCommand, style};

use super::{Repl, keys};
use crate::report::{self, sessions};
use crate::run_args::with_recipe;

#[derive(Clone, Copy)]
enum Action {
    Help,
    Plan,
    Gate,
    Diff,
    Undo(Direction),
    Resume,
    Files,
    Model,
    Mode,
    Allow,
    Recipe,
    Remember,
    Compact,
    Clear,
    Cost,
    Sessions,
    Edit,
    Exit,
}

pub struct Slash {
    pub name: &'static str,
    argument: &'static str,
    pub about: &'static str,
    action: Action,
}

const fn slash(name: &'static str, argument: &'static str, action: Action, about: &'static str) -> Slash {
    Slash { name, argument, about, action }
}

pub const COMMANDS: &[Slash] = &[
    slash("help", "", Action::Help, "list the commands and keys"),
    slash("plan", "[TASK]", Action::Plan, "plan before changing anything, or stop doing so"),
    slash("gate", "", Action::Gate, "run the gate now"),
    slash("diff", "", Action::Diff, "show what this session has changed"),
    slash("undo", "", Action::Undo(Direction::Undo), "take back the last turn's changes"),
    slash("redo", "", Action::Undo(Direction::Redo), "bring them back"),
    slash("resume", "", Action::Resume, "go on with the unfinished task or plan"),
    slash("files", "[GLOB…]", Action::Files, "show or set the files that may change; * for all"),
    slash("model", "[NAME]", Action::Model, "list the server's models, or switch to one"),
    slash("mode", "[MODE]", Action::Mode, "show or set when to ask: plan, ask, default, bypass"),
    slash("allow", "[WHAT]", Action::Allow, "show or add permissions, as in test-edits, install, network"),
    slash("recipe", "[NAME…]", Action::Recipe, "list the recipes, or run one"),
    slash("remember", "[TEXT]", Action::Remember, "note something for later tasks"),
    slash("compact", "", Action::Compact, "sum up the earlier turns to free the context"),
    slash("clear", "", Action::Clear, "start a new session"),
    slash("cost", "", Action::Cost, "show this session's tokens, cost and time"),
    slash("sessions", "[ID]", Action::Sessions, "list this repo's sessions, or switch to one"),
    slash("edit", "", Action::Edit, "write the input, or edit the plan, in $EDITOR"),
    slash("exit", "", Action::Exit, "end the conversation"),
];

impl Slash {
    pub fn usage(&self) -> String {
        format!("/{} {}", self.name, self.argument)
    }
}

pub fn menu() -> Vec<MenuCommand> {
    COMMANDS
        .iter()
        .map(|command| MenuCommand { name: command.name, usage: command.usage(), about: command.about })
        .collect()
}

/// A path, as in "/api/users returns 500", is no command.
pub fn parse(text: &str) -> Option<(&str, &str)> {
    let (name, argument) =
        text.strip_prefix('/').map(|rest| rest.split_once(char::is_whitespace).unwrap_or((rest, "")))?;
    name.chars().all(char::is_alphabetic).then_some((name, argument.trim()))
}

fn help() -> String {
    let row = |(left, right): (String, &str)| format!("{} {right}", style::paint(style::CYAN, &format!("{left:<18}")));
    let commands = COMMANDS.iter().map(|command| (command.usage(), command.about)).chain([(String::new(), "")]);
    commands
        .chain(keys::HELP.iter().map(|(key, about)| (key.to_string(), *about)))
        .map(row)
        .collect::<Vec<_>>()
        .join("\n")
}

impl Repl {
    pub(super) async fn run_command(&mut self, name: &str, argument: &str) -> Result<(), Fault> {
        let name = if name == "quit" { "exit" } else { name };
        let command = COMMANDS.iter().find(|command| command.name.eq_ignore_ascii_case(name));
        let command =
            command.ok_or_else(|| Fault::usage(format!("there is no command /{name}"), "/help lists them."))?;
        if command.argument.is_empty() && !argument.is_empty() {
            return Err(Fault::usage(format!("/{name} takes no argument"), "Give it by itself."));
        }
        let only_looks =
            matches!(command.action, Action::Help | Action::Diff | Action::Cost | Action::Edit | Action::Exit);
        if self.busy_since.is_some() && !only_looks {
            return Err(Fault::usage(format!("/{name} has to wait for this turn"), "Ctrl-C stops it."));
        }
        let state = self.context.repo.state();
        match command.action {
            Action::Help => self.print(&help()),
            Action::Plan if argument.is_empty() && self.context.mode() == Mode::Plan => {
                self.context.leave_plan_mode();
                self.set_mode(self.context.mode());
                self.note("Plan mode is off.");
            }
            Action::Plan => {
                self.set_mode(Mode::Plan);
                match argument {
                    "" => self.note("Plan mode: nothing changes until you approve a plan."),
                    task => self.start_task(task)?,
                }
            }
            Action::Gate => self.start(Assignment::Check)?,
            Action::Compact => self.start(Assignment::Compact)?,
            Action::Resume => self.start(Assignment::Resume)?,
            Action::Diff => {
                let changes = changes_of(&state, &self.context.project()?.workspace, &self.trace.session)?;
                changes.iter().for_each(|change| self.screen.print(&report::diff(change, usize::MAX)));
                changes.is_empty().then(|| self.note("This session has changed nothing."));
            }
            Action::Undo(direction) => {
                let undone = forge_changes::undo(&state, &self.context.project()?.workspace, direction).await?;
                self.print(&sessions::undone(undone.as_ref(), direction, "/"));
                undone.iter().for_each(|_| self.view.gate = None);
                self.menu.forget_files();
            }
            Action::Files => self.files(argument)?,
            Action::Model => self.model(argument).await?,
            Action::Mode if argument.is_empty() => self.note(&format!("The mode is {}.", self.context.mode().as_str())),
            Action::Mode => self
                .set_mode(argument.parse().map_err(|why| Fault::usage(format!("there is no mode `{argument}`"), why))?),
            Action::Allow => self.allow(argument)?,
            Action::Recipe => self.recipe(argument)?,
            Action::Remember if argument.is_empty() => {
                self.note(&format!("What you have me remember is in {}.", memory::file()))
            }
            Action::Remember => {
                let project = self.context.project()?;
                memory::remember(&project.workspace, &self.context.masker(&project).mask(argument.into()))?;
                self.note(&format!("Noted in {}.", memory::file()));
            }
            Action::Cost => self.print(&sessions::trace(&self.trace)),
            Action::Clear => {
                self.enter(Session::new(&state));
                self.note("A new session. /sessions lists the earlier ones.");
            }
            Action::Sessions if argument.is_empty() => {
                self.print(&sessions::list(&list_sessions(&state), Some(&self.trace.session)))
            }
            Action::Sessions if self.trace.session.starts_with(argument) => self.note("That is this session."),
            Action::Sessions => {
                let session = Session::resume(&state, Some(argument))?;
                self.context.options = self.given_options.clone().over(&session.options);
                self.enter(session);
            }
            Action::Edit => self.edit()?,
            Action::Exit => self.leave(),
        }
        Ok(())
    }

    pub(super) fn set_mode(&mut self, mode: Mode) {
        self.context.set_mode(mode);
        self.pending.take_if(|_| mode != Mode::Plan);
    }

    fn recipe(&mut self, words: &str) -> Result<(), Fault> {
        if words.is_empty() {
            let recipes = self.context.repo.settings.recipes.iter();
            let lines: Vec<String> =
                recipes.map(|(name, recipe)| format!("{name}: {}", style::brief(&recipe.task))).collect();
            self.note(&if lines.is_empty() { "There are no recipes.".into() } else { lines.join("\n") });
            return Ok(());
        }
        let (name, input) = words.split_once(char::is_whitespace).unwrap_or((words, ""));
        let recipe = Recipe::named(&self.context.repo.settings.recipes, name)?;
        let (task, usual) = (recipe.task_with(input)?, self.context.options.clone());
        if !usual.off.no_recipes {
            let own = with_recipe(recipe, [format!("--recipe={name}")])?.work.session;
            let files = if usual.files.is_empty() { own.files.clone() } else { usual.files.clone() };
            self.context.options =
                SessionOptions { attended: true, off: usual.off, files, ..own }.over(&serde_json::json!(usual));
        }
        self.before_recipe = Some(usual.clone());
        self.start_task(&task).inspect_err(|_| (self.context.options, self.before_recipe) = (usual, None))
    }

    fn files(&mut self, globs: &str) -> Result<(), Fault> {
        if !globs.is_empty() {
            let globs = forge_seam::shell::split(globs).into_iter().flatten().flat_map(|command| command.words);
            let globs: Vec<String> = globs.map(|word| word.value.trim_start_matches('@').to_owned()).collect();
            let invalid = |why: String| {
                Fault::usage(format!("those are no globs: {why}"), "Give some such as src/**/*.ts, or * for all.")
            };
            forge_seam::Scope::new(&globs).map_err(|error| invalid(error.to_string()))?;
            self.context.options.files =
                Some(globs).filter(|globs| !globs.is_empty()).ok_or_else(|| invalid("quote any brackets".into()))?;
        }
        let scope = self.context.scope()?.map(|scope| scope.to_string()).filter(|scope| scope != "*");
        self.note(&scope.map_or("Any file may change.".into(), |scope| format!("Only these may change: {scope}")));
        Ok(())
    }

    async fn model(&mut self, name: &str) -> Result<(), Fault> {
        const MOST: usize = 30;
        let chooser = if name.is_empty() { self.context.chooser.clone() } else { self.context.chooser.for_model(name) };
        let endpoint = chooser.choose().await?.endpoint;
        let listed = tokio::time::timeout(std::time::Duration::from_secs(3), endpoint.models()).await;
        let listed = listed.ok().and_then(Result::ok).unwrap_or_default();
        if !name.is_empty() {
            let connection = chooser.connect().await?;
            (self.context.models, self.context.profile, self.context.chooser) =
                (connection.models, connection.profile, chooser);
            self.view.context = None;
        }
        self.note(&format!("The model is {}.", self.context.models.code.label()));
        if !listed.is_empty() && !listed.iter().any(|listed| listed == name) {
            let mut names = forge_term::best_matches(name, listed.iter().map(String::as_str));
            names.extend(listed.iter().map(String::as_str).filter(|_| names.is_empty()).collect::<Vec<_>>());
            let lead = if name.is_empty() { "The server offers" } else { "The server does not list it, but offers" };
            self.note(&format!(
                "{lead}: {}{}",
                names[..names.len().min(MOST)].join(", "),
                if names.len() > MOST { ", …" } else { "" }
            ));
        }
        Ok(())
    }

    fn allow(&mut self, what: &str) -> Result<(), Fault> {
        let options = &mut self.context.options;
        match (what.parse::<Allowance>(), what.parse::<Permit>(), what.parse::<Rule>()) {
            (Ok(allowance), ..) => options.checks.allow.push(allowance),
            (_, Ok(permit), _) => options.sandbox_allow.push(permit),
            (.., Ok(rule)) => options.permit.push(rule),
            _ if what.is_empty() => {}
            _ => {
                let kinds = "Give test-edits, suppressions, config, rules or proof, each with an optional :GLOB; existing-failures; network, read:PATH or write:PATH; or a rule such as install or shell(git status).";
                return Err(Fault::usage(format!("`{what}` is nothing that can be allowed"), kinds));
            }
        }
        let all = options
            .checks
            .allow
            .iter()
            .map(ToString::to_string)
            .chain(options.sandbox_allow.iter().map(ToString::to_string));
        let all: Vec<String> = all.chain(options.permit.iter().map(ToString::to_string)).collect();
        self.note(&if all.is_empty() {
            "Nothing is allowed beyond the settings.".into()
        } else {
            format!("Allowed in this session: {}", all.join(", "))
        });
        Ok(())
    }
}
