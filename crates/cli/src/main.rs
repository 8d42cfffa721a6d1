//! The `forge` command: wires the core to an adapter, a model and a terminal.

mod args;
mod base;
mod commands;
mod exit;
mod home;
mod model;
mod repo;
mod report;
mod settings;

use std::process::ExitCode;

use clap::Parser;

use args::{Cli, Subcommand};
use exit::{Exit, Failure};

fn main() -> ExitCode {
    let cli = Cli::parse();
    // Otherwise a child could read the key from this process's environment or memory.
    #[cfg(target_os = "linux")]
    let _ = nix::sys::prctl::set_dumpable(false);
    let runtime = tokio::runtime::Runtime::new().expect("the system can start threads");
    let result = runtime.block_on(async {
        let result = dispatch(cli).await;
        forge_host::end_all_children().await;
        result
    });
    runtime.shutdown_timeout(std::time::Duration::from_secs(2));
    let exit = result.unwrap_or_else(|failure| {
        report::failure(&failure.fault);
        failure.exit
    });
    ExitCode::from(exit as u8)
}

async fn dispatch(cli: Cli) -> Result<Exit, Failure> {
    let start = cli.dir.unwrap_or_else(|| ".".into());
    match cli.command {
        Subcommand::Run(args) => commands::run::run(&start, args).await,
        Subcommand::Gate(args) => commands::until_interrupted(commands::gate::gate(&start, args)).await,
        Subcommand::Doctor(args) => commands::until_interrupted(commands::doctor::doctor(&start, args)).await,
        Subcommand::Init(args) => commands::init::init(&start, &args),
        Subcommand::Demo(args) => commands::demo::demo(args).await,
    }
}
