//! Exit codes.

use forge_agent::{Ending, Summary};
use forge_host::interruption;
use forge_seam::{Fault, FaultKind, Verdict};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Green = 0,
    Red = 1,
    Usage = 2,
    NoVerdict = 3,
    ModelFailed = 4,
    NeedsUser = 5,
    Interrupted = 130,
}

impl From<Verdict> for Exit {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Green => Self::Green,
            Verdict::Red => Self::Red,
            Verdict::NoVerdict => Self::NoVerdict,
        }
    }
}

impl From<&Fault> for Exit {
    fn from(fault: &Fault) -> Self {
        match fault.kind {
            FaultKind::Usage => Self::Usage,
            FaultKind::Model => Self::ModelFailed,
            FaultKind::Environment | FaultKind::Sandbox | FaultKind::NotInstalled | FaultKind::NoRoom => {
                Self::NoVerdict
            }
        }
    }
}

impl Exit {
    pub fn of_run(summary: &Summary, accepts_no_change: bool) -> Self {
        match summary.ending {
            Ending::Green => Self::Green,
            Ending::NoChange if accepts_no_change => Self::Green,
            Ending::NoChange | Ending::Blocked { .. } | Ending::Planned { .. } => Self::NeedsUser,
            Ending::Answered => summary.report.as_ref().map_or(Self::NoVerdict, |report| report.verdict().into()),
            Ending::Stuck { .. } => Self::Red,
            Ending::NoVerdict(_) => Self::NoVerdict,
            Ending::ModelFailed(_) => Self::ModelFailed,
            Ending::Interrupted => Self::Interrupted,
        }
    }
}

pub async fn until_interrupted(work: impl Future<Output = Result<Exit, Fault>>) -> Result<Exit, Fault> {
    tokio::select! {
        () = interruption() => Ok(Exit::Interrupted),
        result = work => result,
    }
}
