//! One file for each command.

pub mod auth;
pub mod demo;
pub mod describe;
pub mod doctor;
pub mod gate;
pub mod hook;
pub mod init;
pub mod map;
pub mod mcp;
pub mod race;
pub mod resume;
pub mod review;
pub mod rules;
pub mod run;
pub mod sessions;
pub mod trust;
pub mod undo;
mod watch;

use forge_seam::Fault;
use tokio::signal::unix::{Signal, SignalKind, signal};

use crate::exit::Exit;

/// SIGINT, SIGTERM and SIGHUP. From the first call on, none of them ends forge by itself.
pub fn stop_signals() -> [Signal; 3] {
    let kinds = [SignalKind::interrupt(), SignalKind::terminate(), SignalKind::hangup()];
    kinds.map(|kind| signal(kind).expect("signals can be caught"))
}

/// Ends when forge is asked to stop. It listens from the moment of the call.
pub fn interruption() -> impl Future<Output = ()> {
    let [mut interrupt, mut terminate, mut hangup] = stop_signals();
    async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
            _ = hangup.recv() => {}
        }
    }
}

pub async fn until_interrupted(work: impl Future<Output = Result<Exit, Fault>>) -> Result<Exit, Fault> {
    tokio::select! {
        () = interruption() => Ok(Exit::Interrupted),
        result = work => result,
    }
}
