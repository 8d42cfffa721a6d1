//! A run on a real terminal.

use std::sync::mpsc;

use crate::support::*;

#[test]
fn a_terminal_gets_a_spinner_and_colour_and_the_models_text_cannot_drive_it() {
    let (release, released) = mpsc::channel();
    let slow = later(move |_| released.recv().map(|()| fixes(BUG)).unwrap());
    let server = Server::new([slow, says("Fixed.\x1b]0;hijacked\x07\x1b[2J\n::error::forged")]);
    let repo = Repo::new().swap(BUG).commit();
    let terminal = Terminal::start(&repo, &server, "run Fix.");
    terminal.wait_for("turn 1: waiting for the model");
    release.send(()).unwrap();
    let screen = terminal.wait_for("exit code 0");
    assert_has(&screen, &["• replace src/invoice.ts", "Fixed.\n: :error::forged", "green\n"]);
    assert!(!screen.contains("waiting for the model"), "the spinner leaves no trace:\n{screen}");
    assert_has(&terminal.tmux(&["capture-pane", "-p", "-e", "-S", "-"]), &["\x1b[32m+  return Math.ceil("]);
    assert!(!terminal.tmux(&["display", "-p", "#{pane_title}"]).contains("hijacked"));
}

#[test]
fn control_c_stops_a_run_and_says_what_it_changed() {
    let (repo, server) = (Repo::bare(), Server::new([runs("touch made; sleep 600")]));
    let terminal = Terminal::start(&repo, &server, "run Wait. --gate true");
    wait_for("the command", || repo.has("made"));
    terminal.tmux(&["send-keys", "C-c"]);
    assert_has(&terminal.wait_for("exit code 130"), &["A made", "interrupted", "1 file changed, not checked"]);
}
