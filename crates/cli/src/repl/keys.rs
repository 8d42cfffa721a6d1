//! What each key does.

use crossterm::event::{Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};
use forge_agent::Command;
use forge_config::Mode;
use forge_host::in_place;
use forge_seam::Fault;
use nix::sys::signal::{Signal, raise};

use super::{Repl, lost_terminal};

pub const HELP: &[(&str, &str)] = &[
    ("Enter", "send; during a run, it steers the next turn"),
    ("Ctrl-J, Alt-Enter", "new line; so does \\ before Enter"),
    ("@", "pick a file to show the model"),
    ("Up, Ctrl-R", "earlier input, and a search of it"),
    ("Shift-Tab", "next mode: default, plan, ask"),
    ("Ctrl-G", "edit the input in $EDITOR"),
    ("Ctrl-C, Esc", "stop the turn; the session stays"),
    ("Ctrl-D", "exit"),
];

impl Repl {
    pub(super) async fn handle(&mut self, event: Event) -> Result<(), Fault> {
        let before = self.editor.text().len();
        match event {
            Event::Key(key) if key.kind != KeyEventKind::Release => self.press(key).await?,
            Event::Paste(text) => self.editor.insert(&text),
            _ => {}
        }
        if self.editor.text().len() != before {
            self.offer_completions().await?;
        }
        Ok(())
    }

    async fn press(&mut self, key: KeyEvent) -> Result<(), Fault> {
        let (is_plain, is_empty) = (key.modifiers.is_empty(), self.editor.text().is_empty());
        let control = key.code.as_char().filter(|_| key.modifiers == KeyModifiers::CONTROL);
        self.view.hint = None;
        match (key.code, control) {
            (KeyCode::Up, _) if self.menu.is_open() => self.menu.step(-1),
            (KeyCode::Down, _) | (_, Some('r')) if self.menu.is_open() => self.menu.step(1),
            (KeyCode::Esc, _) if self.menu.is_open() => self.menu.close(),
            (KeyCode::Tab, _) if self.menu.is_open() => drop(self.menu.accept(&mut self.editor)),
            (KeyCode::Enter, _) if is_plain && self.menu.is_open() => {
                if self.menu.accept(&mut self.editor) {
                    self.submit().await?;
                }
            }
            (KeyCode::Enter, _) if is_plain && self.editor.text()[..self.editor.word().end].ends_with('\\') => {
                let end = self.editor.word().end;
                self.editor.replace(end - 1..end, "\n");
            }
            (KeyCode::Enter, _) if is_plain => self.submit().await?,
            (KeyCode::Esc, _) | (_, Some('c')) if self.busy_since.is_some() => self.engine.send(Command::Interrupt),
            (_, Some('c')) if is_empty => self.view.hint = Some("Ctrl-D or /exit quits"),
            (_, Some('c')) => {
                let draft = self.editor.take();
                self.editor.history.push(draft);
                self.menu.close();
            }
            (_, Some('d')) if is_empty => self.leave(),
            (_, Some('g')) => self.edit()?,
            (_, Some('l')) => self.screen.clear().map_err(lost_terminal)?,
            (_, Some('r')) => self.menu.search_history(&self.editor),
            (_, Some('z')) => drop(self.screen.lend(|| raise(Signal::SIGTSTP)).map_err(lost_terminal)?),
            (KeyCode::BackTab, _) if self.busy_since.is_none() => self.set_mode(match self.context.mode() {
                Mode::Default => Mode::Plan,
                Mode::Plan => Mode::Ask,
                Mode::Ask | Mode::Bypass => Mode::Default,
            }),
            _ => {
                self.editor.press(key);
                if key.code.as_char().is_none() && key.code != KeyCode::Backspace {
                    self.menu.close();
                }
            }
        }
        Ok(())
    }

    async fn offer_completions(&mut self) -> Result<(), Fault> {
        if self.menu.needs_files(&self.editor) {
            let workspace = self.context.project()?.workspace;
            self.menu.know_files(in_place(|| workspace.list()));
        }
        self.menu.update(&self.editor);
        Ok(())
    }
}
