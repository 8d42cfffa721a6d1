//! Everything that touches the machine: the repo's files, the content store, and child processes with their sandbox.

mod access;
mod blocking;
mod capture;
mod copy;
mod git;
mod outline;
mod process;
mod program;
mod reaper;
mod sandbox;
mod scan;
mod scratch;
mod secrets;
mod signals;
mod store;
mod watcher;
mod workspace;
mod write;

pub use access::Refusal;
pub use blocking::{in_background, in_place};
pub use capture::{clip, is_binary, plain};
pub use copy::TreeCopy;
pub use forge_config::{private_folder, write_durably, write_private};
pub use forge_sandbox::{Journal, act_as_helper};
pub use git::Git;
pub use process::{Child, Ending, Finished, Launcher};
pub use program::Program;
pub use reaper::{end_all_children, stamp_at_the_end, wait_for_ending_children};
pub use sandbox::{Journals, Role, Sandbox, SandboxOptions, fresh_stamp};
pub use scratch::{is_full, scratch_folder};
pub use secrets::{MASK, Masker, SecretFiles};
pub use signals::{interruption, stop_signals};
pub use store::Store;
pub use watcher::Watcher;
pub use workspace::{Workspace, Written};
pub use write::{WriteError, is_draft};
