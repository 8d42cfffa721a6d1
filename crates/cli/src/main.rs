//! The `forge` command: wires the core to an adapter, a model and a terminal.

mod acp;
mod adapters;
mod args;
mod base;
mod build;
mod commands;
mod eval;
mod exit;
mod extras;

mod housekeeping;

mod launch;

mod notify;

#[cfg(test)]
mod reference;
mod repl;
mod repo;
mod report;
mod settings;
mod standing;
mod terms;

use std::process::ExitCode;

use forge_core::Direction;
use forge_seam::Fault;

use args::{Cli, Subcommand};
use exit::Exit;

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
    let result = result.and_then(|exit| report::loss().map_or(Ok(exit), |fault| Err(fault)));
    let exit = result.unwrap_or_else(|failure| {
        report::failure(&failure);
        Exit::from(&failure)
    });
    ExitCode::from(exit as u8)
}

async fn dispatch(cli: Cli) -> Result<Exit, Fault> {
    let start = cli.dir.unwrap_or_else(|| ".".into());
    let Some(command) = cli.command else { return repl::repl(&start, cli.repl).await };
    match command {
        Subcommand::Run(args) => commands::run::run(&start, args).await,
        Subcommand::Resume(args) => commands::resume::resume(&start, args).await,
        Subcommand::Undo => commands::undo::undo(&start, Direction::Undo).await,
        Subcommand::Redo => commands::undo::undo(&start, Direction::Redo).await,
        Subcommand::Sessions(args) => commands::sessions::sessions(&start, &args),
        Subcommand::Trace(args) => commands::sessions::trace(&start, &args),
        Subcommand::Trust { revoke } => commands::trust::trust(&start, revoke),
        Subcommand::Auth { command } => commands::auth::auth(command),
        Subcommand::Rules(args) => commands::until_interrupted(commands::rules::rules(&start, args)).await,
        Subcommand::Explain { code } => commands::rules::explain(&start, &code),
        Subcommand::Gate(args) => commands::until_interrupted(commands::gate::gate(&start, args)).await,
        Subcommand::New(args) => build::new(&start, args).await,
        Subcommand::Build(args) => build::build(&start, args).await,
        Subcommand::Review(args) => commands::until_interrupted(commands::review::review(&start, args)).await,
        Subcommand::Eval(args) => commands::until_interrupted(eval::eval(&start, args)).await,
        Subcommand::EvalTrial => eval::trial::serve().await,
        Subcommand::Map(args) => commands::map::map(&start, &args).await,
        Subcommand::Mcp(args) => commands::until_interrupted(commands::mcp::mcp(&start, args)).await,
        Subcommand::Acp(args) => commands::until_interrupted(acp::acp(args)).await,
        Subcommand::Hook(args) => commands::until_interrupted(commands::hook::hook(&start, args)).await,
        Subcommand::Doctor(args) => commands::until_interrupted(commands::doctor::doctor(&start, args)).await,
        Subcommand::Init(args) => commands::init::init(&start, &args),
        Subcommand::Completions { shell } => Ok(print(&commands::describe::completions(shell))),
        Subcommand::Man => Ok(print(&commands::describe::man_page())),
        Subcommand::Schema => Ok(print(&format!("{:#}", forge_config::schema()))),
        Subcommand::Demo(args) => commands::demo::demo(args).await,
    }
}

fn print(text: &str) -> Exit {
    report::out(text.trim_end());
    Exit::Green
}
