//! The `forge` command: flags in, and views of events out.

mod acp;
mod adapters;
mod args;
mod commands;
mod describe;
mod log;
#[cfg(test)]
mod reference;
mod repl;
mod report;
mod run_args;

use std::process::ExitCode;
use std::sync::Arc;

use forge_changes::Direction;
use forge_config::Home;
use forge_gate::Context;
use forge_seam::Fault;
use forge_workflows::doctor::doctor;
use forge_workflows::{App, Exit, build, until_interrupted};

use args::{Cli, Subcommand};

fn main() -> ExitCode {
    forge_host::act_as_helper();
    let cli = Cli::read();
    // Otherwise a child could read the key from this process's environment or memory.
    #[cfg(target_os = "linux")]
    let _ = nix::sys::prctl::set_dumpable(false);
    // Parsers ask for far more stack than they use, and would otherwise map it anew for each file.
    rayon::ThreadPoolBuilder::new().stack_size(256 << 20).build_global().ok();
    let runtime = tokio::runtime::Runtime::new().expect("the system can start threads");
    let result = runtime.block_on(async {
        let result = dispatch(cli).await;
        forge_host::end_all_children().await;
        result
    });
    runtime.shutdown_timeout(std::time::Duration::from_secs(2));
    let result = result.and_then(|exit| report::loss().map_or(Ok(exit), Err));
    let exit = result.unwrap_or_else(|failure| {
        report::failure(&failure);
        Exit::from(&failure)
    });
    ExitCode::from(exit as u8)
}

async fn dispatch(cli: Cli) -> Result<Exit, Fault> {
    log::start()?;
    let context = Context { home: Home::find()?, adapters: Arc::new(adapters::adapters) };
    let (app, start) = (&App { context, ui: &report::Terminal }, &cli.dir.unwrap_or_else(|| ".".into()));
    let Some(command) = cli.command else { return commands::converse::converse(app, start, cli.repl).await };
    match command {
        Subcommand::Run(args) => commands::run::run(app, start, args).await,
        Subcommand::Resume(args) => commands::resume::resume(app, start, args).await,
        Subcommand::Undo => commands::undo::undo(app, start, Direction::Undo).await,
        Subcommand::Redo => commands::undo::undo(app, start, Direction::Redo).await,
        Subcommand::Sessions(args) => commands::sessions::sessions(app, start, &args),
        Subcommand::Trace(args) => commands::sessions::trace(app, start, &args),
        Subcommand::Trust { revoke } => commands::trust::trust(app, start, revoke),
        Subcommand::Auth { command } => commands::auth::auth(&app.context.home, command),
        Subcommand::Rules(args) => until_interrupted(commands::rules::rules(app, start, args)).await,
        Subcommand::Explain { code } => commands::rules::explain(app, start, &code),
        Subcommand::Gate(args) => until_interrupted(commands::gate::gate(app, start, args)).await,
        Subcommand::New(args) => commands::build::new(app, start, args).await,
        Subcommand::Build(args) => build::build(app, start, args.description.as_deref(), &args.work).await,
        Subcommand::Review(args) => until_interrupted(commands::review::review(app, start, args)).await,
        Subcommand::Eval(args) => until_interrupted(commands::eval::eval(app, start, args)).await,
        Subcommand::EvalTrial => commands::eval::trial(app).await,
        Subcommand::Map(args) => commands::map::map(app, start, &args).await,
        Subcommand::Mcp(args) => until_interrupted(commands::mcp::mcp(app, start, args)).await,
        Subcommand::Acp(args) => until_interrupted(acp::acp(app.clone(), args)).await,
        Subcommand::Hook(args) => until_interrupted(commands::gate::hook(app, start, args)).await,
        Subcommand::Doctor(args) => until_interrupted(doctor(app.ui, &app.context.find_repo(start)?, &args)).await,
        Subcommand::Init(args) => commands::init::init(app, start, &args),
        Subcommand::Completions { shell } => Ok(print(&describe::completions(shell))),
        Subcommand::Man => Ok(print(&describe::man_page())),
        Subcommand::Schema => Ok(print(&format!("{:#}", forge_config::schema()))),
        Subcommand::Demo(args) => commands::demo::demo(app, args).await,
    }
}

fn print(text: &str) -> Exit {
    report::out(text.trim_end());
    Exit::Green
}
