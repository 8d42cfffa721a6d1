//! Writing a file so that it is whole at every moment, and nobody else's change is overwritten.

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
use std::path::Path;

use rustix::fs::{CWD, RenameFlags, renameat_with};
use rustix::io::Errno;
use tempfile::TempPath;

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
    let is_expected = |file: &Path| fs::read(file).ok().as_deref() == expected;
    let Some(content) = content else { return replace(path, None, is_expected) };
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
    match existing {
        // A rename would part the file from its other names. The draft has shown that there is room.
        Some(metadata) if metadata.nlink() > 1 => {
            draft.close()?;
            is_expected(path).then_some(()).ok_or(WriteError::ChangedMeanwhile)?;
            let mut file = File::options().write(true).open(path)?;
            file.write_all(content)?;
            Ok(file.set_len(content.len() as u64)?)
        }
        _ => replace(path, Some(draft.into_temp_path()), is_expected),
    }
}

/// Puts `draft`, or else nothing, in the place of a file that `is_expected`. The file is looked at again once it is out
/// of the way, and put back if someone has saved it just then.
pub(crate) fn replace(
    path: &Path,
    draft: Option<TempPath>,
    is_expected: impl Fn(&Path) -> bool,
) -> Result<(), WriteError> {
    let unless_saved = |is_same: bool| if is_same { Ok(()) } else { Err(WriteError::ChangedMeanwhile) };
    let is_there = path.symlink_metadata().is_ok_and(|found| !found.is_dir());
    unless_saved(is_expected(path))?;
    match draft {
        None if !is_there => Ok(()),
        None => {
            let aside =
                tempfile::Builder::new().prefix(DRAFT_PREFIX).tempfile_in(path.with_file_name(""))?.into_temp_path();
            fs::rename(path, &aside)?;
            unless_saved(is_expected(&aside)).inspect_err(|_| drop(aside.persist_noclobber(path)))
        }
        Some(draft) if !is_there => match draft.persist_noclobber(path) {
            Err(failure) if failure.error.kind() == io::ErrorKind::AlreadyExists => unless_saved(false),
            other => Ok(other.map_err(io::Error::from)?),
        },
        Some(draft) => {
            let exchange = || renameat_with(CWD, &*draft, CWD, path, RenameFlags::EXCHANGE);
            match exchange() {
                Ok(()) if is_expected(&draft) => Ok(()),
                Ok(()) => exchange().map_err(|error| io::Error::from(error).into()).and_then(|()| unless_saved(false)),
                Err(Errno::NOENT) => unless_saved(false),
                // Network file systems cannot exchange.
                Err(_) => Ok(draft.persist(path).map_err(io::Error::from)?),
            }
        }
    }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_save_that_lands_right_after_the_check_is_kept() {
        for (before, after) in [(Some("old"), Some("new")), (Some("old"), None), (None, Some("new"))] {
            let folder = tempfile::tempdir().unwrap();
            let [file, draft] = ["file", "draft"].map(|name| folder.path().join(name));
            before.iter().for_each(|text| fs::write(&file, text).unwrap());
            let draft =
                after.map(|text| fs::write(&draft, text).and_then(|()| TempPath::try_from_path(&draft)).unwrap());
            let is_expected = |looked_at: &Path| {
                let answer = fs::read_to_string(looked_at).ok().as_deref() == before;
                (looked_at == file).then(|| fs::write(&file, "saved").unwrap());
                answer
            };
            assert!(matches!(replace(&file, draft, is_expected), Err(WriteError::ChangedMeanwhile)));
            assert_eq!(
                (fs::read_to_string(&file).unwrap(), folder.path().read_dir().unwrap().count()),
                ("saved".into(), 1)
            );
        }
    }
}
