//! A repo's files, with the adapter that understands them and the means to start programs in them.

use std::fmt;
use std::sync::Arc;

use forge_config::Permit;
use forge_host::{Launcher, Workspace};
use forge_seam::StackAdapter;

#[derive(Clone)]
pub struct Project {
    pub workspace: Arc<Workspace>,
    pub adapter: Arc<dyn StackAdapter>,
    pub launcher: Launcher,
    pub sandbox: SandboxStatus,
}

#[derive(Clone)]
pub enum SandboxStatus {
    /// With what the user has opened it for.
    Full(Vec<Permit>),
    /// With why it can do no more.
    WritesOnly(String),
    Unavailable(String),
    Off,
}

impl SandboxStatus {
    pub fn is_full(&self) -> bool {
        matches!(self, Self::Full(_))
    }
}

impl fmt::Display for SandboxStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Full(permits) => {
                f.write_str("full")?;
                permits.iter().try_for_each(|permit| write!(f, ", open for {permit}"))
            }
            Self::WritesOnly(why) => write!(f, "writes only ({why})"),
            Self::Unavailable(why) => write!(f, "none ({why})"),
            Self::Off => f.write_str("none (it is switched off)"),
        }
    }
}
