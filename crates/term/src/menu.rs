//! Completions: commands after `/`, files after `@`, and a search of the history.

use std::ops::Range;

use crate::editor::Editor;
use crate::fuzzy::best_matches;
use crate::style::{BOLD, CYAN, DIM, PLAIN, paint};

const MOST_ROWS: usize = 8;

struct Item {
    label: String,
    about: &'static str,
    insert: String,
    /// Enter on it also sends it.
    is_complete: bool,
}

pub struct MenuCommand {
    pub name: &'static str,
    /// With its arguments.
    pub usage: String,
    pub about: &'static str,
}

#[derive(Default)]
pub struct Menu {
    commands: Vec<MenuCommand>,
    items: Vec<Item>,
    chosen: usize,
    replaces: Range<usize>,
    is_searching: bool,
    files: Option<Vec<String>>,
}

fn file_query(editor: &Editor) -> Option<&str> {
    editor.text()[editor.word()].strip_prefix('@')
}

impl Menu {
    pub fn new(commands: Vec<MenuCommand>) -> Self {
        Self { commands, ..Self::default() }
    }

    pub fn is_open(&self) -> bool {
        !self.items.is_empty()
    }

    pub fn close(&mut self) {
        self.items.clear();
        self.is_searching = false;
    }

    pub fn needs_files(&self, editor: &Editor) -> bool {
        self.files.is_none() && file_query(editor).is_some()
    }

    pub fn know_files(&mut self, mut files: Vec<String>) {
        // Among equal matches, the order stays.
        files.sort_by_key(|file| (file.starts_with('.'), file.len()));
        self.files = Some(files);
    }

    pub fn forget_files(&mut self) {
        self.files = None;
    }

    pub fn search_history(&mut self, editor: &Editor) {
        self.is_searching = true;
        self.update(editor);
    }

    pub fn update(&mut self, editor: &Editor) {
        const MOST_ITEMS: usize = 100;
        let (text, word) = (editor.text(), editor.word());
        let item = |label: &str, insert: String| Item { label: label.into(), about: "", insert, is_complete: false };
        (self.chosen, self.replaces) = (0, if self.is_searching { 0..text.len() } else { word.clone() });
        self.items = if self.is_searching {
            let entries =
                best_matches(text, editor.history.iter().rev().map(String::as_str)).into_iter().take(MOST_ITEMS);
            entries.map(|entry| item(&entry.replace('\n', " "), entry.into())).collect()
        } else if editor.is_browsing() {
            Vec::new()
        } else if let Some(start) = text.strip_prefix('/').filter(|_| word == (0..text.len())) {
            let mut commands =
                Vec::from_iter(self.commands.iter().filter(|command| command.name.starts_with(&start.to_lowercase())));
            // One that is typed in full comes before those that it is the start of.
            commands.sort_by_key(|command| command.name.len() > start.len());
            commands
                .into_iter()
                .map(|command| Item {
                    about: command.about,
                    is_complete: true,
                    ..item(&command.usage, format!("/{} ", command.name))
                })
                .collect()
        } else if let Some((query, files)) = file_query(editor).zip(self.files.as_ref()) {
            let mention = |file: &str| if file.contains(' ') { format!("@\"{file}\" ") } else { format!("@{file} ") };
            best_matches(query, files.iter().map(String::as_str))
                .into_iter()
                .take(MOST_ITEMS)
                .map(|file| item(file, mention(file)))
                .collect()
        } else {
            Vec::new()
        };
        self.is_searching &= self.is_open();
    }

    pub fn step(&mut self, by: isize) {
        self.chosen = (self.chosen + self.items.len()).saturating_add_signed(by) % self.items.len();
    }

    /// Says whether the input is now complete.
    pub fn accept(&mut self, editor: &mut Editor) -> bool {
        let item = self.items.swap_remove(self.chosen);
        self.close();
        // A key that moves the cursor or changes the text has refreshed or closed the menu, unless a question took the text away.
        if editor.text().get(self.replaces.clone()).is_some() {
            editor.replace(self.replaces.clone(), &item.insert);
        }
        item.is_complete
    }

    pub fn rows(&self) -> Vec<String> {
        let row = |(at, item): (usize, &Item)| {
            let (mark, style) =
                if at == self.chosen { ('›', CYAN.effects(BOLD.get_effects())) } else { (' ', PLAIN) };
            format!(
                "{} {}",
                paint(style, &format!("{mark} {:<18}", item.label.replace(['\n', '\t'], " "))),
                paint(DIM, item.about)
            )
        };
        self.items
            .iter()
            .enumerate()
            .skip((self.chosen + 1).saturating_sub(MOST_ROWS))
            .take(MOST_ROWS)
            .map(row)
            .collect()
    }
}
