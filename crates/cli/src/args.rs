//! The command line.

use std::path::PathBuf;

use clap::{Args, Parser, ValueEnum};

/// Drives a TypeScript repo to green: a model edits, and a gate of types, lint and tests judges.
#[derive(Parser)]
#[command(name = "forge", version, after_help = EXIT_CODES)]
pub struct Cli {
    /// Work as if forge were started in DIR
    #[arg(short = 'C', long, global = true, value_name = "DIR")]
    pub dir: Option<PathBuf>,
    #[command(subcommand)]
    pub command: Subcommand,
}

const EXIT_CODES: &str = "Exit codes: 0 green, 1 red, 2 wrong usage or settings, 3 no verdict, \
    4 the model failed, 5 the run needs you, 130 interrupted.";

#[derive(clap::Subcommand)]
pub enum Subcommand {
    /// Have a model do a task, until the gate is green
    Run(RunArgs),
    /// Judge the repo as it is, with no model
    Gate(GateArgs),
    /// Show what was detected and why, and test the model
    Doctor(ModelArgs),
    /// Drive a small broken project to green in a scratch folder
    Demo(DemoArgs),
}

#[derive(Args, Default)]
pub struct ModelArgs {
    /// The model's name [env: FORGE_MODEL]
    #[arg(long, value_name = "NAME")]
    pub model: Option<String>,
    /// An OpenAI-compatible API, such as http://localhost:8000/v1 [env: FORGE_BASE_URL]
    #[arg(long, value_name = "URL")]
    pub base_url: Option<String>,
}

#[derive(Args, Default)]
pub struct CheckArgs {
    /// A command that must succeed too; may be repeated
    #[arg(long = "gate", value_name = "CMD")]
    pub commands: Vec<String>,
}

#[derive(Args, Default)]
pub struct RunArgs {
    /// What to do, in plain words; `-` reads it from standard input
    pub task: String,
    /// Let only the files that match change; may be repeated
    #[arg(long, value_name = "GLOB")]
    pub files: Vec<String>,
    /// Accept what would otherwise not count as success
    #[arg(long, value_name = "KIND")]
    pub allow: Vec<Allowance>,
    #[command(flatten)]
    pub checks: CheckArgs,
    #[command(flatten)]
    pub model: ModelArgs,
    /// Save the model's replies to FILE
    #[arg(long, value_name = "FILE")]
    pub record: Option<PathBuf>,
    /// Take the model's replies from a recording
    #[arg(long, value_name = "FILE", conflicts_with = "record")]
    pub replay: Option<PathBuf>,
    /// What goes to standard output
    #[arg(long, value_enum, default_value_t)]
    pub format: RunFormat,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Allowance {
    /// Exit 0 when the gate is green and the model changed nothing
    NoChange,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum RunFormat {
    /// A summary
    #[default]
    Text,
    /// The summary as one JSON object
    Json,
    /// Every event as a line of JSON
    Jsonl,
}

#[derive(Args)]
pub struct GateArgs {
    #[command(flatten)]
    pub checks: CheckArgs,
    /// What goes to standard output
    #[arg(long, value_enum, default_value_t)]
    pub format: GateFormat,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum GateFormat {
    #[default]
    Text,
    Json,
}

#[derive(Args)]
pub struct DemoArgs {
    #[command(flatten)]
    pub model: ModelArgs,
    /// Use the recording even if a model is configured
    #[arg(long)]
    pub recorded: bool,
}
