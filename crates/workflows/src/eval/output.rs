//! The folder for results, transcripts and reports.

use std::fs;
use std::path::{Path, PathBuf};

use forge_seam::Fault;

pub fn unwritable(path: &Path, error: std::io::Error) -> Fault {
    Fault::new(format!("cannot write {}: {error}", path.display()), "Make room, or name another folder.")
}

/// A folder that forge makes keeps itself out of git.
pub fn prepared(out: &Path) -> Result<PathBuf, Fault> {
    let is_new = !out.exists();
    let made =
        fs::create_dir_all(out).and_then(|()| if is_new { fs::write(out.join(".gitignore"), "*\n") } else { Ok(()) });
    made.and_then(|()| out.canonicalize()).map_err(|error| unwritable(out, error))
}

pub fn write_report(out: &Path, name: &str, text: &str) -> Result<(), Fault> {
    let file = prepared(out)?.join(name);
    fs::write(&file, format!("{text}\n")).map_err(|error| unwritable(&file, error))
}
