//! Undo steps: what each task has changed.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

use forge_host::{Workspace, Written, write_durably};
use forge_seam::{Entry, Fault, RepoPath};
use serde::{Deserialize, Serialize};

use crate::diff::FileChange;
use crate::ledger::{Ledger, Pending};
use crate::state::{StateDir, cannot_keep_state};

const VERSION: u32 = 1;

/// One task's changes.
#[derive(Serialize, Deserialize)]
pub(crate) struct Step {
    version: u32,
    pub session: String,
    /// The task's place in its session, by which a resumed run finds its step again.
    pub goal: usize,
    pub task: String,
    pub began: SystemTime,
    pub is_undone: bool,
    pub files: BTreeMap<RepoPath, Swap>,
    /// What commands have removed that was too large to keep. A new file may be its only copy.
    pub lost: BTreeSet<RepoPath>,
    pub under_way: Option<UnderWay>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum UnderWay {
    Write {
        path: RepoPath,
        before: Option<Entry>,
        after: Option<Entry>,
    },
    /// One whose changes a scan has to find.
    Command {
        since: SystemTime,
    },
    JournaledCommand,
}

/// Undoing and redoing both exchange `present` for `other`.
#[derive(Serialize, Deserialize)]
pub(crate) struct Swap {
    pub present: Option<Entry>,
    pub other: Option<Entry>,
    /// What the ledger says while `other` is in place, so that neither direction launders a change.
    #[serde(rename = "unsettled")]
    pub pending: Option<Pending>,
    /// Someone else changed the file between two of forge's changes, and `other` is their version.
    pub is_partial: bool,
    pub is_undone: bool,
    /// Only checks have changed it, so it is no work of the task.
    #[serde(default)]
    pub is_by_checks: bool,
}

impl Swap {
    /// Ignored files are no work that a gate judges.
    pub fn is_work(&self) -> bool {
        !self.is_by_checks && !self.present.or(self.other).is_some_and(|entry| entry.ignored)
    }

    pub fn has_changed(&self) -> bool {
        !Entry::are_same(self.present, self.other)
    }
}

/// The files of the steps, oldest first.
pub(crate) fn step_files(state: &StateDir) -> Vec<(u64, PathBuf)> {
    let files = fs::read_dir(state.undo_folder()).into_iter().flatten().flatten();
    let mut numbered: Vec<_> = files
        .filter_map(|file| Some((file.file_name().to_str()?.strip_suffix(".json")?.parse().ok()?, file.path())))
        .collect();
    numbered.sort();
    numbered
}

impl Step {
    pub fn new(session: &str, goal: usize, task: &str) -> Self {
        let (session, task, began) = (session.to_owned(), forge_host::clip(task, 200), SystemTime::now());
        Self {
            version: VERSION,
            session,
            goal,
            task,
            began,
            is_undone: false,
            files: BTreeMap::new(),
            lost: BTreeSet::new(),
            under_way: None,
        }
    }

    pub fn read(file: &Path) -> Result<Self, Fault> {
        let step = fs::read(file)
            .and_then(|json| Ok(serde_json::from_slice::<Self>(&json)?))
            .map_err(|error| error.to_string());
        let step =
            step.and_then(|step| if step.version > VERSION { Err("a newer forge wrote it".into()) } else { Ok(step) });
        step.map_err(|why| {
            Fault::new(format!("cannot read {}: {why}", file.display()), "Upgrade forge, or delete that file.")
        })
    }

    pub fn save(&self, file: &Path) -> Result<(), Fault> {
        serde_json::to_vec(self)
            .map_err(io::Error::from)
            .and_then(|json| write_durably(file, &json))
            .map_err(cannot_keep_state)
    }

    pub fn note(&mut self, Written { path, before, after }: &Written, is_by_checks: bool, ledger: &Ledger) {
        let first = |is_partial| Swap {
            present: *after,
            other: *before,
            pending: ledger.entry(path),
            is_partial,
            is_undone: false,
            is_by_checks,
        };
        match self.files.get_mut(path) {
            Some(swap) if swap.is_undone => *swap = first(false),
            Some(swap) if Entry::are_same(swap.present, *before) => {
                (swap.present, swap.is_by_checks) = (*after, swap.is_by_checks && is_by_checks)
            }
            // The checks' journal is read late, and this has been noted meanwhile.
            Some(swap) if is_by_checks && Entry::are_same(swap.present, *after) => {}
            Some(swap) => *swap = first(true),
            None => drop(self.files.insert(path.clone(), first(false))),
        }
    }

    pub fn has_changes(&self) -> bool {
        self.files.values().any(Swap::has_changed)
    }
}

/// How the files that a session has changed differ from what they were before it.
pub fn changes_of(state: &StateDir, workspace: &Workspace, session: &str) -> Result<Vec<FileChange>, Fault> {
    let mut originals = BTreeMap::new();
    for (_, file) in step_files(state).into_iter().rev() {
        let step = Step::read(&file)?;
        let is_shown = |swap: &Swap| step.session == session && !step.is_undone && swap.is_work();
        originals.extend(
            step.files.iter().filter(|(_, swap)| is_shown(swap)).map(|(path, swap)| (path.clone(), swap.other)),
        );
    }
    let content = |entry: Option<Entry>| {
        entry.map(|entry| workspace.store().and_then(|store| store.get(entry.digest)).unwrap_or_default())
    };
    let sides = originals
        .iter()
        .map(|(path, then)| (path, *then, workspace.keep(path).ok().flatten()))
        .filter(|(_, then, now)| !Entry::are_same(*then, *now));
    Ok(sides
        .map(|(path, then, now)| {
            FileChange::between(workspace, path, content(then).as_deref(), content(now).as_deref())
        })
        .collect())
}
