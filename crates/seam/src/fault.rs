//! The one error type: what went wrong, and what the user can do about it.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fault {
    pub cause: String,
    pub remedy: String,
    #[serde(skip)]
    pub kind: FaultKind,
}

/// What code may branch on. The cause is only for people.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FaultKind {
    /// A tool, a file or the machine is not as it must be.
    #[default]
    Environment,
    /// A flag, a setting or an input file is wrong.
    Usage,
    /// The model or its server failed.
    Model,
    /// The sandbox refused something that a check needs.
    Sandbox,
    /// One of forge's own tools could not be downloaded.
    NotInstalled,
    /// A copy of the repo, or another temporary file, could not be made.
    NoRoom,
}

impl fmt::Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}\n{}", self.cause, self.remedy)
    }
}

impl Fault {
    pub fn new(cause: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { cause: cause.into(), remedy: remedy.into(), kind: FaultKind::Environment }
    }

    pub fn usage(cause: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self::new(cause, remedy).into_usage()
    }

    /// For what cannot be done in the temporary folder.
    pub fn no_room(to: &str, error: impl fmt::Display) -> Self {
        Self::new(format!("cannot {to}: {error}"), "Make room in the temporary folder.").of_kind(FaultKind::NoRoom)
    }

    pub fn of_kind(self, kind: FaultKind) -> Self {
        Self { kind, ..self }
    }

    pub fn into_usage(self) -> Self {
        self.of_kind(FaultKind::Usage)
    }

    pub fn in_a_line(&self) -> String {
        format!("{}. {}", self.cause, self.remedy)
    }
}
