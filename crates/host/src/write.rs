//! Writing a file so that it is whole at every moment, and nobody else's change is overwritten.

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
use std::path::Path;

pub(crate) const DRAFT_PREFIX: &str = ".forge-";

#[derive(Debug, thiserror::Error)]
pub enum WriteError {
    #[error("it was changed by someone else just now")]
    ChangedMeanwhile,
    #[error("it is read-only")]
    ReadOnly,
    #[error("{0}")]
    Io(#[from] io::Error),
}

/// Replaces a file that holds `expected` with `content`. `None` stands for no file.
pub(crate) fn swap(path: &Path, expected: Option<&[u8]>, content: Option<&[u8]>) -> Result<(), WriteError> {
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|metadata| metadata.permissions().readonly()) {
        return Err(WriteError::ReadOnly);
    }
    let unchanged = || match fs::read(path).ok().as_deref() == expected {
        true => Ok(()),
        false => Err(WriteError::ChangedMeanwhile),
    };
    let Some(content) = content else {
        unchanged()?;
        return Ok(fs::remove_file(path)?);
    };
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    let for_a_new_file = Permissions::from_mode(0o666);
    let mut draft = tempfile::Builder::new().prefix(DRAFT_PREFIX).permissions(for_a_new_file).tempfile_in(folder)?;
    draft.write_all(content)?;
    if let Some(metadata) = &existing {
        // Only root may give a file away, and only then is there a need.
        let _ = fchown(draft.as_file(), Some(metadata.uid()), Some(metadata.gid()));
        draft.as_file().set_permissions(metadata.permissions())?;
    }
    draft.as_file().sync_data()?;
    unchanged()?;
    match existing {
        // A rename would part the file from its other names. The draft has shown that there is room.
        Some(metadata) if metadata.nlink() > 1 => {
            draft.close()?;
            let mut file = File::options().write(true).open(path)?;
            file.write_all(content)?;
            file.set_len(content.len() as u64)?;
        }
        _ => drop(draft.persist(path).map_err(io::Error::from)?),
    }
    Ok(())
}

/// Removes the drafts that a forge which was killed in the middle of a write has left in `folder`.
pub(crate) fn remove_drafts(folder: &Path) {
    let children = fs::read_dir(folder).into_iter().flatten().flatten();
    children
        .filter(|child| child.file_name().to_str().is_some_and(is_draft))
        .for_each(|draft| drop(fs::remove_file(draft.path())));
}

/// Whether it is the name of a temporary file of a write.
pub fn is_draft(name: &str) -> bool {
    const RANDOM_LETTERS: usize = 6;
    name.strip_prefix(DRAFT_PREFIX)
        .is_some_and(|rest| rest.len() == RANDOM_LETTERS && rest.bytes().all(|byte| byte.is_ascii_alphanumeric()))
}
