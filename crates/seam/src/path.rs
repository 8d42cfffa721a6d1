//! Paths inside a repo.

use std::borrow::{Borrow, Cow};
use std::ffi::{OsStr, OsString};
use std::fmt;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// Where a repo keeps plans and guards, which are the user's to change.
pub const OWN_FOLDER: &str = ".forge";

/// A normalised path relative to the repo's root, with forward slashes. The root itself is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct RepoPath(Arc<str>);

/// A byte of a name that is not UTF-8 is held as the private-use character this far above it.
const ESCAPE: u32 = 0x10_FF00;

fn escaped(name: &OsStr) -> Cow<'_, str> {
    let chunk = |chunk: std::str::Utf8Chunk| {
        let invalid = chunk.invalid().iter().filter_map(|byte| char::from_u32(ESCAPE + u32::from(*byte)));
        chunk.valid().chars().chain(invalid).collect::<String>()
    };
    name.to_str().map_or_else(|| name.as_bytes().utf8_chunks().map(chunk).collect(), Cow::Borrowed)
}

fn unescaped(name: &str) -> OsString {
    let bytes = |c: char| match u32::from(c).checked_sub(ESCAPE) {
        Some(byte @ 0x80..) => vec![byte as u8],
        _ => c.to_string().into_bytes(),
    };
    OsString::from_vec(name.chars().flat_map(bytes).collect())
}

impl TryFrom<String> for RepoPath {
    type Error = String;

    fn try_from(path: String) -> Result<Self, String> {
        Self::new(&path).ok_or_else(|| format!("{path} is not a relative path inside the repo"))
    }
}

impl RepoPath {
    pub fn root() -> Self {
        Self::default()
    }

    /// `None` if `path` is absolute or climbs out of the repo.
    pub fn new(path: impl AsRef<Path>) -> Option<Self> {
        Self::root().join(path)
    }

    /// The part of an absolute `path` below `root`.
    pub fn below(root: &Path, path: impl AsRef<Path>) -> Option<Self> {
        Self::new(path.as_ref().strip_prefix(root).ok()?)
    }

    /// `None` if `relative` is absolute or climbs out of the repo.
    pub fn join(&self, relative: impl AsRef<Path>) -> Option<Self> {
        let mut parts: Vec<Cow<str>> = self.parts().map(Cow::Borrowed).collect();
        for component in relative.as_ref().components() {
            match component {
                Component::Normal(name) => parts.push(escaped(name)),
                Component::CurDir => {}
                Component::ParentDir => drop(parts.pop()?),
                Component::RootDir | Component::Prefix(_) => return None,
            }
        }
        Some(Self(parts.join("/").into()))
    }

    /// The entry called `name` in this folder.
    pub fn child(&self, name: impl AsRef<OsStr>) -> Self {
        let name = escaped(name.as_ref());
        Self(if self.is_root() { name.into() } else { format!("{}/{name}", self.0).into() })
    }

    pub fn parent(&self) -> Self {
        Self(self.0.rsplit_once('/').map_or("", |(parent, _)| parent).into())
    }

    /// This path, then each folder above it, ending with the root.
    pub fn ancestors(&self) -> impl Iterator<Item = Self> + use<> {
        std::iter::successors(Some(self.clone()), |path| (!path.is_root()).then(|| path.parent()))
    }

    pub fn parts(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.0.split('/').filter(|part| !part.is_empty())
    }

    pub fn name(&self) -> &str {
        self.parts().next_back().unwrap_or("")
    }

    pub fn extension(&self) -> &str {
        self.name().rsplit_once('.').map_or("", |(_, extension)| extension)
    }

    pub fn is_lockfile(&self) -> bool {
        self.name().split(['.', '-']).skip(1).any(|word| ["lock", "lockb"].contains(&word))
    }

    /// Whether it lies in [`OWN_FOLDER`].
    pub fn is_forges_own(&self) -> bool {
        self.parts().next() == Some(OWN_FOLDER)
    }

    pub fn is_root(&self) -> bool {
        self.0.is_empty()
    }

    /// The rest of this path if it is `folder` or lies in it.
    pub fn within(&self, folder: &Self) -> Option<&str> {
        match self.0.strip_prefix(folder.as_str())? {
            rest if folder.is_root() || rest.is_empty() => Some(rest),
            rest => rest.strip_prefix('/'),
        }
    }

    pub fn on_disk(&self, root: &Path) -> PathBuf {
        match self.as_str() {
            "" => root.to_owned(),
            plain if plain.is_ascii() => root.join(plain),
            other => root.join(unescaped(other)),
        }
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl Borrow<str> for RepoPath {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for RepoPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(if self.is_root() { "." } else { &self.0 })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dots_are_resolved_but_cannot_leave_the_repo() {
        assert_eq!(RepoPath::new("./src//x/../a.ts").unwrap().as_str(), "src/a.ts");
        assert_eq!(RepoPath::new("src/../../a.ts"), None);
        assert_eq!(RepoPath::new("/etc/hosts"), None);
    }

    #[test]
    fn a_name_that_is_not_utf8_leads_to_its_file_also_after_it_was_stored() {
        let name = Path::new(OsStr::from_bytes(b"n\xc3\xa9/caf\xe9\xff.txt"));
        let stored = RepoPath::new(name).unwrap().to_string();
        assert_eq!(RepoPath::try_from(stored).unwrap().on_disk("/".as_ref()), Path::new("/").join(name));
    }

    #[test]
    fn a_folder_does_not_contain_its_longer_sibling() {
        let folder = RepoPath::new("src").unwrap();
        assert_eq!(RepoPath::new("src/a.ts").unwrap().within(&folder), Some("a.ts"));
        assert_eq!(RepoPath::new("src2/a.ts").unwrap().within(&folder), None);
    }
}
