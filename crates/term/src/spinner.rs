//! Progress on standard error.

use std::sync::LazyLock;
use std::time::Duration;

use indicatif::{MultiProgress, ProgressBar, ProgressStyle};

use crate::stderr::{self, diversion};
use crate::style::{brief, inert};

static SPINNERS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// Shows nothing unless standard error is a terminal.
pub struct Spinner(ProgressBar);

impl Spinner {
    pub fn start(doing: &str) -> Self {
        let style =
            ProgressStyle::with_template("{spinner:.cyan} {elapsed:>3.dim} {wide_msg}").expect("a valid template");
        let is_free = diversion().is_none();
        let spinner = Self(if is_free {
            SPINNERS.add(ProgressBar::new_spinner().with_style(style))
        } else {
            ProgressBar::hidden()
        });
        spinner.set(doing);
        if !spinner.0.is_hidden() {
            spinner.0.enable_steady_tick(Duration::from_millis(100));
        }
        spinner
    }

    /// The same, but where there is no terminal it prints one line.
    pub fn announce(doing: &str) -> Self {
        let spinner = Self::start(doing);
        if spinner.0.is_hidden() {
            stderr::print(&inert(doing));
        }
        spinner
    }

    /// With a bar that `count` moves.
    pub fn counting(what: &str, total: usize) -> Self {
        let (spinner, template) =
            (Self::start(what), "{spinner:.cyan} {elapsed:>3.dim} {bar:30.cyan/dim} {pos} of {len} {msg}");
        spinner.0.set_style(ProgressStyle::with_template(template).expect("a valid template"));
        spinner.0.set_length(total as u64);
        spinner
    }

    pub fn count(&self, done: &str) {
        self.0.inc(1);
        self.print(&inert(&brief(&format!("[{}/{}] {done}", self.0.position(), self.0.length().unwrap_or(0)))));
    }

    pub fn reset_elapsed(&self) {
        self.0.reset_elapsed();
    }

    pub fn set(&self, doing: &str) {
        self.0.set_message(inert(&brief(doing)));
    }

    pub fn print(&self, text: &str) {
        self.0.suspend(|| stderr::print(text));
    }
}

impl Drop for Spinner {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}
