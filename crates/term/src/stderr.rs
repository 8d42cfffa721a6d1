//! Standard error, which whoever draws the screen can take over.

use std::io::Write;
use std::sync::{Mutex, MutexGuard, PoisonError};

use tokio::sync::mpsc;

pub fn print(text: &str) {
    match &*diversion() {
        Some(screen) => drop(screen.send(text.into())),
        None => drop(writeln!(anstream::stderr(), "{text}")),
    }
}

pub(crate) fn diversion() -> MutexGuard<'static, Option<mpsc::UnboundedSender<String>>> {
    static DIVERSION: Mutex<Option<mpsc::UnboundedSender<String>>> = Mutex::new(None);
    DIVERSION.lock().unwrap_or_else(PoisonError::into_inner)
}

/// While this is held, whoever draws the screen gets what would go to standard error.
pub struct Diversion;

pub fn divert() -> (Diversion, mpsc::UnboundedReceiver<String>) {
    let (sender, receiver) = mpsc::unbounded_channel();
    *diversion() = Some(sender);
    (Diversion, receiver)
}

impl Drop for Diversion {
    fn drop(&mut self) {
        *diversion() = None;
    }
}
