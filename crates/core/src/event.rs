//! The one stream that every front end consumes.

use forge_model::Usage;
use forge_seam::{ChangeKind, CheckResult, Fault, Finding, RepoPath, Report};
use serde::{Deserialize, Serialize};
use tokio::sync::mpsc;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", tag = "event")]
pub enum Event {
    Started {
        task: String,
        model: String,
    },
    /// A check's result on the tree as the run found it.
    Baseline(CheckResult),
    /// A request has gone to the model.
    Asking {
        turn: usize,
    },
    Text {
        text: String,
    },
    Reasoning {
        text: String,
    },
    /// The model is writing a call.
    Calling {
        tool: String,
    },
    /// What the model has said in this turn is void.
    Retrying {
        cause: String,
        wait_millis: u64,
    },
    Replied {
        usage: Usage,
        millis: u64,
    },
    ToolStarted {
        tool: String,
        subject: String,
    },
    ToolFinished {
        tool: String,
        ok: bool,
        output: String,
    },
    FileChanged(FileChange),
    /// The errors that the latest edits brought in.
    Probed {
        findings: Vec<Finding>,
        millis: u64,
    },
    Checking,
    Checked {
        report: Report,
        millis: u64,
    },
    Notice {
        text: String,
    },
    /// Always the last event of a task.
    Finished(Summary),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileChange {
    pub path: RepoPath,
    pub kind: ChangeKind,
    pub added: usize,
    pub removed: usize,
    /// The hunks of a unified diff. Empty for a binary or secret file.
    pub diff: String,
}

impl FileChange {
    pub(crate) fn between(path: &RepoPath, before: Option<&[u8]>, after: Option<&[u8]>) -> Self {
        let kind = match (before, after) {
            (None, _) => ChangeKind::Created,
            (_, None) => ChangeKind::Deleted,
            _ => ChangeKind::Modified,
        };
        let sides = [before, after].map(Option::unwrap_or_default);
        let shown = !forge_host::is_secret(path) && !sides.iter().any(|bytes| crate::tools::is_binary(bytes));
        let [old, new] = sides.map(|bytes| String::from_utf8_lossy(if shown { bytes } else { &[] }));
        let diff = similar::TextDiff::configure().timeout(std::time::Duration::from_millis(500)).diff_lines(&old, &new);
        let count = |tag| diff.iter_all_changes().filter(|change| change.tag() == tag).count();
        let (added, removed) = (count(similar::ChangeTag::Insert), count(similar::ChangeTag::Delete));
        let hunks = diff.unified_diff().context_radius(2).missing_newline_hint(false).to_string();
        Self { path: path.clone(), kind, added, removed, diff: forge_host::clip(&hunks, 64 << 10) }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", tag = "outcome")]
pub enum Ending {
    Green,
    /// The gate is green, and the model never changed a file.
    NoChange,
    Stuck {
        reason: String,
    },
    Blocked {
        reason: String,
    },
    NoVerdict(Fault),
    ModelFailed(Fault),
    Interrupted,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    #[serde(flatten)]
    pub ending: Ending,
    /// The gate's answer for the final tree, if it was asked about that tree.
    pub report: Option<Report>,
    /// The values of `--allow` that the work needs, or that the model asks for.
    pub needs: Vec<String>,
    /// For whoever takes over from a run that is stuck.
    pub note: Option<String>,
    pub files: Vec<FileChange>,
    pub turns: usize,
    pub usage: Usage,
    /// Set if the server did not count tokens, so that they were reckoned from bytes.
    pub usage_is_estimated: bool,
    pub millis: u64,
    pub model_millis: u64,
    pub gate_millis: u64,
}

#[derive(Clone)]
pub(crate) struct Events(pub mpsc::UnboundedSender<Event>);

impl Events {
    pub fn emit(&self, event: Event) {
        // A front end that has gone away also drops its commands, which stops the run.
        let _ = self.0.send(event);
    }

    pub fn notice(&self, text: impl Into<String>) {
        self.emit(Event::Notice { text: text.into() });
    }
}

pub(crate) fn millis_since(start: std::time::Instant) -> u64 {
    start.elapsed().as_millis() as u64
}
