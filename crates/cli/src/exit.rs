//! Exit codes.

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
            FaultKind::Environment | FaultKind::Sandbox | FaultKind::NotInstalled => Self::NoVerdict,
        }
    }
}
