//! Runs a program in a sandbox: a view of the machine in which only some paths and addresses can be reached.

mod journal;
#[cfg(target_os = "linux")]
mod linux;
mod policy;
#[cfg(any(not(target_os = "linux"), test))]
mod seatbelt;

pub use journal::{Earlier, Journal, JournalEntry, Taken};
#[cfg(target_os = "linux")]
pub use linux::{act_as_helper, command_prefix};
pub use policy::{Access, Background, Network, Policy};
#[cfg(not(target_os = "linux"))]
pub use seatbelt::{act_as_helper, command_prefix};

/// How much of a policy a machine can enforce.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Strength {
    Full,
    /// Only that nothing is written outside the writable paths.
    WritesOnly,
    /// Nothing is limited, and only the journals are kept.
    JournalsOnly,
}
