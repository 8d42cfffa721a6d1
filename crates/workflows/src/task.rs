//! The task that a user gives.

use forge_seam::Fault;

pub const LONGEST_TASK: usize = 256 << 10;

pub fn checked_task(task: &str) -> Result<String, Fault> {
    match task.trim_start_matches('\u{feff}').trim() {
        "" => Err(Fault::usage("the task is empty", "Say what to do, as in: forge run \"Make the checks pass.\"")),
        _ if task.len() > LONGEST_TASK => {
            Err(Fault::usage("the task is over 256 KB", "Put the details in a file, and name that file."))
        }
        task => Ok(task.to_owned()),
    }
}
