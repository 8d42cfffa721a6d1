//! Running the model's tools, and keeping account of what they change.

mod catalogue;
mod edit;
mod read;
mod repair;
mod rollback;
mod search;
mod seen;
mod shell;
mod vet;

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use forge_seam::{Digest, Fault, RepoPath, Tree};

pub use catalogue::{Call, specs};
pub use read::is_binary;
pub use repair::{argument_called, repair, tool_called};
pub use vet::PLACEHOLDER_PATTERN;

use crate::event::Events;
use crate::ledger::Ledger;
use crate::{Event, FileChange, Judge, Setup};
use seen::Seen;

/// What a tool says to the model, whether it worked or not.
type Answer = Result<String, String>;

pub struct Used {
    pub answer: Answer,
    pub edited: bool,
    /// The answer, or the tree that it left, is one that this run has not had before.
    pub novel: bool,
}

pub struct Toolbox {
    setup: Arc<Setup>,
    judge: Arc<Judge>,
    events: Events,
    /// The repo after the latest tool.
    tree: Arc<Tree>,
    seen: Seen,
    /// Each file that a tool has changed, with what it held before the first such change.
    originals: BTreeMap<RepoPath, Option<Vec<u8>>>,
    edits: usize,
    ledger: Ledger,
    /// Changed, and not yet in the ledger.
    unnoted: Vec<RepoPath>,
    /// The tree before a command whose effects have not been accounted for yet.
    before_command: Option<(Arc<Tree>, std::time::SystemTime)>,
    familiar: HashSet<Digest>,
    /// The most bytes of a file that one answer shows.
    view_budget: usize,
    /// Someone else has changed a file that matters.
    others_have_written: bool,
}

impl Toolbox {
    pub fn new(setup: Arc<Setup>, judge: Arc<Judge>, events: Events, base: Arc<Tree>, ledger: Ledger) -> Self {
        let familiar = HashSet::from([base.id()]);
        Self {
            setup,
            judge,
            events,
            tree: base,
            seen: Seen::default(),
            originals: BTreeMap::new(),
            edits: 0,
            ledger,
            unnoted: Vec::new(),
            before_command: None,
            familiar,
            view_budget: read::VIEW_BUDGET,
            others_have_written: false,
        }
    }

    pub fn tree(&self) -> &Arc<Tree> {
        &self.tree
    }

    pub async fn run(&mut self, call: Call) -> Result<Used, Fault> {
        let edits = self.edits;
        if !matches!(call, Call::Read { .. }) {
            self.settle().await?;
        }
        let answer = match call {
            Call::Read { path, start, end } => self.read(&path, start, end),
            Call::Search { pattern, glob } => self.search(&pattern, glob),
            Call::Edit { path, hash, ops } => self.edit(&path, &hash, &ops),
            Call::Replace { path, old, new } => self.replace(&path, &old, &new),
            Call::Write { path, content } => self.write(&path, &content),
            Call::Delete { path } => self.delete(&path),
            Call::Shell { command } => self.shell(&command).await?,
            Call::Check {} | Call::Blocked { .. } => unreachable!("the loop answers these itself"),
        };
        let edited = self.edits > edits;
        if edited {
            self.settle().await?;
        }
        let novel = match &answer {
            _ if edited => self.familiar.insert(self.tree.id()),
            // Times and process ids make the same output look new.
            Ok(text) => self.familiar.insert(Digest::of(text.replace(|c: char| c.is_ascii_digit(), "").as_bytes())),
            Err(_) => false,
        };
        Ok(Used { answer, edited, novel })
    }

    /// Looks at the repo again.
    pub async fn settle(&mut self) -> Result<(), Fault> {
        if self.before_command.is_some() {
            return self.account_for_command().await.map(drop);
        }
        let before = std::mem::replace(&mut self.tree, self.setup.stack.scan().await?);
        let matters = |path: &RepoPath| self.judge.depends_on(path) || self.originals.contains_key(path);
        let mut changes = self.tree.visible_changes_since(&before).into_iter();
        self.others_have_written |= changes.any(|change| !self.unnoted.contains(&change.path) && matters(&change.path));
        if self.unnoted.is_empty() { Ok(()) } else { self.update_ledger(&before) }
    }

    fn update_ledger(&mut self, before: &Tree) -> Result<(), Fault> {
        self.ledger.note(&std::mem::take(&mut self.unnoted), before, &self.tree).map_err(cannot_keep_state)
    }

    /// Closes the account after a green. Says whether anything was open.
    pub fn settle_ledger(&mut self) -> Result<bool, Fault> {
        let was_open = self.ledger.files().next().is_some();
        self.ledger.settle().map_err(cannot_keep_state)?;
        Ok(was_open)
    }

    /// The net effect of the tools so far.
    pub fn changes(&self) -> Vec<FileChange> {
        let now = |path: &RepoPath| self.tree.raw(path).or_else(|| self.content(path).ok().flatten());
        let sides = self.originals.iter().map(|(path, before)| (path, before, now(path)));
        let changed = sides.filter(|(_, before, after)| *before != after);
        changed.map(|(path, before, after)| FileChange::between(path, before.as_deref(), after.as_deref())).collect()
    }

    fn record(&mut self, path: &RepoPath, before: Option<&[u8]>, after: Option<&[u8]>) {
        self.edits += 1;
        self.unnoted.push(path.clone());
        if self.tree.opaque().iter().any(|folder| path.within(folder).is_some()) {
            self.setup.stack.workspace.start_epoch();
        }
        self.originals.entry(path.clone()).or_insert_with(|| before.map(<[u8]>::to_vec));
        self.events.emit(Event::FileChanged(FileChange::between(path, before, after)));
    }

    fn resolve(&self, asked: &str) -> Result<RepoPath, String> {
        self.setup.stack.workspace.resolve(asked.trim()).map_err(|refusal| refusal.to_string())
    }

    fn may_change(&self, path: &RepoPath) -> bool {
        self.setup.scope.as_ref().is_none_or(|scope| scope.contains(path))
    }
}

fn cannot_keep_state(error: std::io::Error) -> Fault {
    Fault::new(format!("cannot note what has changed: {error}"), "Make room in forge's state folder.")
}
