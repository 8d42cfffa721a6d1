//! Scratch repos, a scripted server and a terminal.

mod repo;
mod sdks;
mod server;
mod tmux;
mod tools;

pub use repo::*;
pub use sdks::*;
pub use server::*;
pub use tmux::*;
pub use tools::*;

use std::time::{Duration, Instant};

/// Long enough for a whole build on a busy machine.
const PATIENCE: Duration = Duration::from_mins(5);

/// Asserts that a text holds each of the given parts.
#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in:\n{text}");
    }
}

/// Polls until `ready` holds. The limit only keeps a broken test from hanging.
#[track_caller]
pub fn wait_for(what: &str, mut ready: impl FnMut() -> bool) {
    let started = Instant::now();
    while !ready() {
        assert!(started.elapsed() < 2 * PATIENCE, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}
