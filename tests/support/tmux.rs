//! A real terminal.

use std::path::PathBuf;
use std::process::Command;

use super::{FORGE, Ran, Repo, Server, wait_for};

/// A tmux server of its own, 80 columns wide, which ends when this is dropped.
pub struct Terminal {
    socket: PathBuf,
    _folder: tempfile::TempDir,
}

impl Terminal {
    /// Runs forge with `arguments`, as a shell reads them, and then prints its exit code.
    pub fn start(repo: &Repo, server: &Server, arguments: &str) -> Self {
        let folder = tempfile::TempDir::new().unwrap();
        let socket = folder.path().join("tmux");
        let line = format!("trap : INT; '{FORGE}' {arguments}; echo \"exit code $?\"; sleep 600");
        let mut tmux = repo.command_with("tmux", server);
        tmux.env_remove("NO_COLOR").env("SHELL", "/bin/sh").args(["-u", "-f", "/dev/null", "-S"]).arg(&socket);
        Ran::of(tmux.args(["new-session", "-d", "-x", "80", "-y", "40", &line])).exits(0);
        Self { socket, _folder: folder }
    }

    pub fn tmux(&self, arguments: &[&str]) -> String {
        Ran::of(Command::new("tmux").args(["-u", "-S"]).arg(&self.socket).args(arguments)).stdout
    }

    /// Everything on the screen and above it, once it shows `text`.
    #[track_caller]
    pub fn wait_for(&self, text: &str) -> String {
        let screen = || self.tmux(&["capture-pane", "-p", "-J", "-S", "-"]);
        wait_for(text, || screen().contains(text) || screen().contains("exit code"));
        let screen = screen();
        super::assert_has(&screen, &[text]);
        screen
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.tmux(&["kill-server"]);
    }
}
