//! A tree laid out again in a scratch folder, so that checks can run on it while the repo moves on.

use std::fs::{self, Permissions};
use std::io::{self, Read};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use forge_seam::{Entry, EntryKind, Layout, RepoPath, Tree};
use rayon::prelude::*;
use tempfile::{TempDir, TempPath};

/// Removed when dropped.
pub struct TreeCopy {
    _scratch: TempDir,
    root: PathBuf,
}

impl TreeCopy {
    pub(crate) fn new(tree: &Tree, original: &Path, layout: &Layout) -> io::Result<Self> {
        let scratch = crate::scratch_folder()?;
        let root = scratch.path().canonicalize()?.join(original.file_name().unwrap_or("repo".as_ref()));
        fs::create_dir(&root)?;
        let copy = Self { _scratch: scratch, root };
        // A work tree inside another may use the dependencies of that one.
        for name in layout.dependency_folders {
            let above = original.ancestors().skip(1).map(|folder| folder.join(name)).find(|folder| folder.is_dir());
            above.map(|folder| symlink(folder, copy.root.with_file_name(name))).transpose()?;
        }
        for path in tree.opaque() {
            let (from, to) = (path.on_disk(original), path.on_disk(&copy.root));
            fs::create_dir_all(path.parent().on_disk(&copy.root))?;
            if layout.is_dependency_folder(path.name()) {
                copy.mirror_dependencies(&from, &to, original, layout)?;
            } else {
                copy_or_link(&from, &to)?;
            }
        }
        tree.entries().par_iter().try_for_each(|(path, entry)| match tree.raw(path) {
            Some(content) => lay(&copy.root, path, entry, &content),
            // A file that is too large to be read, or whose content is lost. Only the first kind can be taken as it is now.
            None => match path.on_disk(original) {
                file if file.metadata().is_ok_and(|found| found.len() > crate::store::LARGEST_FILE) => {
                    fs::create_dir_all(path.parent().on_disk(&copy.root))?;
                    fs::remove_file(path.on_disk(&copy.root)).ok();
                    copy_or_link(&file, &path.on_disk(&copy.root))
                }
                file if entry.ignored
                    || fs::File::open(&file).is_err_and(|error| error.kind() == io::ErrorKind::PermissionDenied) =>
                {
                    Ok(())
                }
                _ => Err(io::Error::other(format!("the content of {path} is lost"))),
            },
        })?;
        tree.removed().iter().for_each(|path| drop(fs::remove_file(path.on_disk(&copy.root))));
        Ok(copy)
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Links each installed package, but points a link to one of the repo's own packages at its copy.
    fn mirror_dependencies(&self, from: &Path, to: &Path, original: &Path, layout: &Layout) -> io::Result<()> {
        fs::create_dir_all(to)?;
        for child in fs::read_dir(from).into_iter().flatten().flatten() {
            let (source, link) = (child.path(), to.join(child.file_name()));
            let Ok(real) = source.canonicalize() else { continue };
            let own = RepoPath::below(original, &real)
                .filter(|path| !path.parts().any(|part| layout.is_dependency_folder(part)));
            match (own, child.file_name().to_string_lossy()) {
                (Some(own), _) => symlink(own.on_disk(&self.root), link)?,
                (None, name) if layout.is_namespace(&name) => {
                    self.mirror_dependencies(&source, &link, original, layout)?
                }
                (None, name) if layout.is_cache(&name) => {}
                (None, _) => symlink(real, link)?,
            }
        }
        Ok(())
    }
}

/// Build output is copied, so that a build in the copy cannot overwrite the repo's. A folder that is too
/// large is left out, and a single file is linked.
fn copy_or_link(from: &Path, to: &Path) -> io::Result<()> {
    const MOST_FILES: usize = 20_000;
    const MOST_BYTES: u64 = 256 << 20;
    let walk = ignore::WalkBuilder::new(from).standard_filters(false).build();
    let found: Vec<_> = walk.flatten().take(MOST_FILES).collect();
    let bytes: u64 = found.iter().filter_map(|entry| entry.metadata().ok()).map(|metadata| metadata.len()).sum();
    match (found.len() == MOST_FILES || bytes > MOST_BYTES, from.is_dir()) {
        (true, true) => return Ok(()),
        (true, false) => return symlink(from, to),
        (false, false) => return copy_output(from, to),
        (false, true) => {}
    }
    for entry in found {
        let target = to.join(entry.path().strip_prefix(from).unwrap_or(entry.path()));
        match entry.file_type() {
            Some(kind) if kind.is_dir() => fs::create_dir_all(target)?,
            Some(kind) if kind.is_symlink() => symlink(fs::read_link(entry.path())?, target)?,

            Some(kind) if kind.is_file() => copy_output(entry.path(), &target)?,
            _ => {}
        }
    }
    Ok(())
}

/// Output that vanishes or cannot be read is of no use to a check either.
fn copy_output(from: &Path, to: &Path) -> io::Result<()> {
    fs::copy(from, to).map(drop).or_else(|error| if fs::File::open(from).is_err() { Ok(()) } else { Err(error) })
}

/// Puts an entry at `path`, in place of whatever file or link is there.
pub(crate) fn lay(root: &Path, path: &RepoPath, entry: &Entry, content: &[u8]) -> io::Result<()> {
    let folder = path.parent().on_disk(root);
    fs::create_dir_all(&folder)?;
    if folder.canonicalize()?.starts_with(root) {
        draft_in(&folder, entry, content)?.persist(path.on_disk(root))?;
    }
    Ok(())
}

/// A temporary file or link that is what `entry` says.
pub(crate) fn draft_in(folder: &Path, entry: &Entry, mut content: impl Read) -> io::Result<TempPath> {
    let mode = if entry.kind == EntryKind::Executable { 0o777 } else { 0o666 };
    let mut draft = tempfile::Builder::new();
    draft.prefix(crate::write::DRAFT_PREFIX).permissions(Permissions::from_mode(mode));
    if entry.kind == EntryKind::Symlink {
        let mut target = Vec::new();
        content.read_to_end(&mut target)?;
        return Ok(draft.make_in(folder, |link| symlink(std::ffi::OsStr::from_bytes(&target), link))?.into_temp_path());
    }
    let mut file = draft.tempfile_in(folder)?;
    io::copy(&mut content, &mut file)?;
    entry.mode.map(|mode| file.as_file().set_permissions(Permissions::from_mode(mode))).transpose()?;
    Ok(file.into_temp_path())
}
