//! The command line.

use std::path::PathBuf;

use clap::parser::ValueSource;
use clap::{CommandFactory, FromArgMatches, Parser};
use forge_config::ModelOptions;

use crate::acp::AcpArgs;
use crate::adapters::ABOUT;
use crate::commands::auth::AuthCommand;
use crate::commands::build::{BuildArgs, NewArgs};
use crate::commands::converse::ReplArgs;
use crate::commands::demo::DemoArgs;
use crate::commands::eval::EvalArgs;
use crate::commands::gate::{GateArgs, ServeArgs};
use crate::commands::init::InitArgs;
use crate::commands::map::MapArgs;
use crate::commands::resume::ResumeArgs;
use crate::commands::review::ReviewArgs;
use crate::commands::rules::RulesArgs;
use crate::commands::sessions::{SessionsArgs, TraceArgs};
use crate::run_args::RunArgs;

#[derive(Parser)]
#[command(name = "forge", version, about = ABOUT, long_about = format!("{ABOUT}.\n\nWith no command, forge starts a conversation."), after_help = EXIT_CODES)]
pub struct Cli {
    /// Work as if forge were started in DIR
    #[arg(short = 'C', long, global = true, value_name = "DIR")]
    pub dir: Option<PathBuf>,
    #[command(subcommand)]
    pub command: Option<Subcommand>,
    #[command(flatten, next_help_heading = "Options of the conversation")]
    pub repl: ReplArgs,
}

impl Cli {
    /// An option of the conversation before a command would have no effect, so it is an error.
    pub fn read() -> Self {
        let mut parser = Self::command();
        let matches = parser.get_matches_mut();
        let is_misplaced = |option: &&clap::Arg| {
            !option.is_global_set()
                && matches.ids().any(|id| id == option.get_id())
                && matches.value_source(option.get_id().as_str()) == Some(ValueSource::CommandLine)
        };
        if let Some((command, option)) = matches.subcommand_name().zip(parser.get_arguments().find(is_misplaced)) {
            let message = format!("{option} must come after `{command}`");
            Self::command().error(clap::error::ErrorKind::ArgumentConflict, message).exit();
        }
        Self::from_arg_matches(&matches).unwrap_or_else(|error| error.exit())
    }
}

const EXIT_CODES: &str = "Exit codes: 0 green, 1 red, 2 wrong usage or settings, 3 no verdict, \
    4 the model failed, 5 the run needs you, 130 interrupted.";

#[derive(clap::Subcommand)]
pub enum Subcommand {
    /// Have a model do a task, until the gate is green
    Run(RunArgs),
    /// Go on with a session that was interrupted, stuck or blocked
    Resume(ResumeArgs),
    /// Take back what the last run or turn changed
    Undo,
    /// Bring back what `undo` took
    Redo,
    /// Judge the repo as it is, with no model
    Gate(GateArgs),
    /// Have models review the change since the base
    Review(ReviewArgs),
    /// Start a project from a template; with a description, plan it and build it
    New(NewArgs),
    /// Build this project's plan slice by slice; with a description, make or revise that plan first
    Build(BuildArgs),
    /// Measure models and settings on specs, and compare them
    Eval(EvalArgs),
    #[command(hide = true)]
    EvalTrial,
    /// List the rules, with their state here and why
    Rules(RulesArgs),
    /// Describe a rule, a pack or a common compiler error
    Explain {
        /// Such as security/no-child-process-exec, drizzle or TS2322
        code: String,
    },
    /// Show the files that matter most, to a task or to the repo as a whole
    Map(MapArgs),
    /// Serve the gate, explain, map and navigate to another agent, over MCP on standard input and output
    Mcp(ServeArgs),
    /// Let an editor host forge, over the Agent Client Protocol on standard input and output
    Acp(AcpArgs),
    /// Act as Claude Code's Stop hook; `forge init --hook claude` sets that up
    Hook(ServeArgs),
    /// List this repo's sessions, and show the disk use
    Sessions(SessionsArgs),
    /// Sum up a session: turns, time, repairs, guards and cost
    Trace(TraceArgs),
    /// Store, list or remove API keys
    Auth {
        #[command(subcommand)]
        command: Option<AuthCommand>,
    },
    /// Let this repo start its programs that are not checks: MCP servers, hooks and `notify`
    Trust {
        /// Take that back
        #[arg(long)]
        revoke: bool,
    },
    /// Show what was detected and why, and test the model
    Doctor(ModelOptions),
    /// Write a commented forge.toml and, on request, a workflow or a hook
    Init(InitArgs),
    /// Print completions for a shell
    Completions { shell: clap_complete::Shell },
    /// Print the man page
    Man,
    /// Print the JSON Schema of forge.toml and config.toml
    Schema,
    /// Drive a small broken project to green in a scratch folder
    Demo(DemoArgs),
}
