//! The one stream that every front end consumes.

use forge_changes::FileChange;
use forge_config::ActionKind;
use forge_model::Usage;
use forge_seam::{CheckResult, Fault, Finding, RepoPath, Report};
use serde::{Deserialize, Serialize};

use crate::Plan;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", tag = "event")]
pub enum Event {
    Started {
        task: String,
        model: String,
        session: String,
    },
    /// A check's result on the tree as the run found it.
    Baseline(CheckResult),
    /// A request has gone to the model.
    Asking {
        turn: usize,
        /// About how much of the window it fills, in tokens.
        tokens: u64,
        window: Option<u64>,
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
    /// Other models have been at work, as explorers or reviewers.
    Consulted {
        role: String,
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
        topic: Topic,
        text: String,
    },
    /// The work waits for `Command::Answer`.
    Question(Question),
    /// The model has been told what the user added.
    Steered {
        text: String,
    },
    /// The state of an approved plan, before each step and at its end.
    Progressed {
        file: RepoPath,
        plan: Plan,
    },
    /// Always the last event of a task.
    Finished(Summary),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Topic {
    General,
    /// A call was made to fit its tool.
    Repair,
    /// A guard stopped a reply.
    Interrupt,
    Reminder,
    /// A stalled run got more help.
    Stall,
    Compaction,
    Rollback,
    /// A tool fixed a file.
    Fix,
    Hook,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", tag = "about")]
pub enum Question {
    Permission {
        kind: ActionKind,
        subject: String,
        why: String,
        change: Option<FileChange>,
    },
    /// The model's own.
    Task {
        text: String,
    },
}

pub enum Answer {
    Yes,
    /// Yes, and the same is not asked again in this session.
    Always,
    /// What the user says instead, which may be nothing.
    Words(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case", tag = "outcome")]
#[strum(serialize_all = "snake_case")]
pub enum Ending {
    Green,
    /// The gate is green, and the model never changed a file.
    NoChange,
    /// The model answered the user and changed nothing, so no gate ran.
    Answered,
    /// The plan waits for approval.
    Planned {
        plan: Plan,
    },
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

impl Ending {
    /// As in JSON.
    pub fn name(&self) -> &'static str {
        self.into()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    #[serde(flatten)]
    pub ending: Ending,
    pub session: String,
    /// The gate's answer for the final tree, if it was asked about that tree.
    pub report: Option<Report>,
    /// The values of `--allow` that the work needs, or that the model asks for.
    pub needs: Vec<String>,
    /// For whoever takes over from a run that is stuck.
    pub note: Option<String>,
    pub files: Vec<FileChange>,
    pub turns: usize,
    pub usage: Usage,
    /// Set if the server did not count tokens, so that they were estimated from bytes.
    pub usage_is_estimated: bool,
    pub millis: u64,
    pub model_millis: u64,
    pub gate_millis: u64,
}

impl Summary {
    /// With what the planning before it has spent.
    pub fn including(mut self, planning: &Self) -> Self {
        self.turns += planning.turns;
        self.usage += planning.usage;
        self.millis += planning.millis;
        self.model_millis += planning.model_millis;
        self
    }
}
