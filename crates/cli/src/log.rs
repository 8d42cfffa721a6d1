//! `FORGE_LOG`: what forge is doing and how long each step takes, on standard error.

use forge_config::variable;
use forge_seam::Fault;
use forge_term::{stderr, style};
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::fmt::format::FmtSpan;
use tracing_subscriber::fmt::time::uptime;
use tracing_subscriber::prelude::*;

pub fn start() -> Result<(), Fault> {
    let Some(wanted) = variable("FORGE_LOG") else { return Ok(()) };
    // The libraries' own logs may hold a key, so only forge's can be asked for.
    let is_own = |targets: &Targets| {
        targets.default_level().is_none() && targets.iter().all(|(target, _)| target.starts_with("forge"))
    };
    let filter = match wanted.parse::<LevelFilter>() {
        Ok(level) => Some(Targets::new().with_target("forge", level)),
        Err(_) => wanted.parse().ok().filter(is_own),
    };
    let invalid = || {
        Fault::usage(
            format!("FORGE_LOG={wanted} is no filter"),
            "Give `debug`, or a crate and a level, as in `forge_gate=debug`.",
        )
    };
    let lines =
        tracing_subscriber::fmt::layer().with_timer(uptime()).with_span_events(FmtSpan::CLOSE).with_writer(|| Line);
    tracing_subscriber::registry().with(lines).with(filter.ok_or_else(invalid)?).init();
    Ok(())
}

struct Line;

impl std::io::Write for Line {
    fn write(&mut self, line: &[u8]) -> std::io::Result<usize> {
        stderr::print(&style::inert(String::from_utf8_lossy(line).trim_end()));
        Ok(line.len())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}
