//! Automation for this repository: `cargo xtask TASK`.
#![expect(clippy::print_stdout, reason = "a task reports to the person who ran it")]

mod tidy;

use std::path::Path;

use anyhow::{Result, bail};

fn main() -> Result<()> {
    match std::env::args().nth(1).as_deref() {
        Some("tidy") => tidy::run(root()),
        _ => bail!("usage: cargo xtask tidy"),
    }
}

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask lies in the repository")
}
