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
        Self::start_with(repo, server, "", arguments)
    }

    pub fn start_with(repo: &Repo, server: &Server, variables: &str, arguments: &str) -> Self {
        let folder = tempfile::TempDir::new().unwrap();
        let socket = folder.path().join("tmux");
        let line = format!("trap : INT; {variables} '{FORGE}' {arguments}; echo \"exit code $?\"; cd /; sleep 900");
        let mut tmux = repo.command_with("tmux", server);
        tmux.env_remove("NO_COLOR").env("SHELL", "/bin/sh").args(["-u", "-f", "/dev/null", "-S"]).arg(&socket);
        Ran::of(tmux.args(["new-session", "-d", "-x", "80", "-y", "40", &line])).exits(0);
        Self { socket, _folder: folder }
    }

    pub fn tmux(&self, arguments: &[&str]) -> String {
        Ran::of(Command::new("tmux").args(["-u", "-S"]).arg(&self.socket).args(arguments)).stdout
    }

    pub fn press(&self, keys: &[&str]) {
        self.tmux(&[&["send-keys"], keys].concat());
    }

    pub fn type_in(&self, text: &str) {
        self.press(&["-l", text]);
    }

    pub fn say(&self, text: &str) {
        self.type_in(text);
        self.press(&["Enter"]);
    }

    /// Everything on the screen and above it, once it shows `text`.
    #[track_caller]
    pub fn wait_for(&self, text: &str) -> String {
        self.watch(text, |_| true)
    }

    #[track_caller]
    pub fn wait_until_idle(&self, text: &str) -> String {
        self.watch(text, |screen| !screen.contains("Ctrl-C stops"))
    }

    #[track_caller]
    fn watch(&self, text: &str, is_ready: fn(&str) -> bool) -> String {
        let (mut screen, started) = (String::new(), std::time::Instant::now());
        wait_for(text, || {
            screen = self
                .tmux(&["capture-pane", "-p", "-J", "-S", "-"])
                .lines()
                .map(|line| format!("{}\n", line.trim_end()))
                .collect();
            (screen.contains(text) && is_ready(&screen))
                || screen.contains("exit code")
                || started.elapsed() > super::PATIENCE
        });
        super::assert_has(&screen, &[text]);
        screen
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.tmux(&["kill-server"]);
    }
}
