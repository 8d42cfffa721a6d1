//! What is made of one or more runs: the headless run, a race, a build, a review and an evaluation.

mod app;
pub mod build;
mod context;
pub mod demo;
pub mod doctor;
pub mod eval;
mod exit;
pub mod init;
mod notify;
mod race;
pub mod review;
pub mod run;
pub mod stop_hook;
mod task;
mod ui;

pub use app::{App, model_chooser};
pub use context::RunContext;
pub use exit::{Exit, until_interrupted};
pub use notify::notify;
pub use race::race;
pub use task::{LONGEST_TASK, checked_task};
pub use ui::{Progress, RunView, Ui, is_no, is_one_of, is_yes};
