//! Everything that touches the machine: the repo's files, the content store and child processes.

mod access;
mod capture;
mod copy;
mod git;
mod outline;
mod process;
mod reaper;
mod scan;
mod secrets;
pub mod shell;
mod store;
mod workspace;
mod write;

pub use access::{Refusal, Scope};
pub use capture::{clip, plain};
pub use copy::TreeCopy;
pub use git::Git;
pub use process::{Child, Ending, Finished, Launcher, Program};
pub use reaper::end_all_children;
pub use secrets::{MASK, Masker, is_secret};
pub use store::{Store, private_folder};
pub use workspace::Workspace;
pub use write::{WriteError, write_private};
