//! Telling from a file's metadata whether it has changed.

use std::fs::{self, Metadata};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::{Duration, SystemTime};

use rayon::prelude::*;

/// A file this fresh could be written again without its times changing.
const CLOCK_STEP: Duration = Duration::from_secs(2);

pub fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Differs after every write.
pub fn stamp_of(about: &Metadata) -> u64 {
    hash((about.dev(), about.ino(), about.len(), about.mtime(), about.mtime_nsec(), about.ctime(), about.ctime_nsec()))
}

pub fn is_settled(about: &Metadata, now: SystemTime) -> bool {
    changed_at(about) + CLOCK_STEP < now
}

/// When the file's content or attributes last changed. Unlike the modification time, no program can set it.
pub fn changed_at(about: &Metadata) -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::new(about.ctime().unsigned_abs(), about.ctime_nsec() as u32)
}

/// Differs once a file at or below `path` has been written, added or removed. Hidden folders at its top are tools' caches,
/// but for `hidden_packages`.
pub fn stamp_of_all(path: &Path, hidden_packages: &[&str]) -> u64 {
    let is_cache = |name: &std::ffi::OsStr| {
        name.as_encoded_bytes().starts_with(b".") && !hidden_packages.iter().any(|own| name == *own)
    };
    let own = path.metadata().ok().filter(Metadata::is_file).map_or(0, |about| stamp_of(&about));
    own ^ sum_below(path, &is_cache)
}

fn sum_below(folder: &Path, is_cache: &(dyn Fn(&std::ffi::OsStr) -> bool + Sync)) -> u64 {
    let (mut sum, mut folders) = (0u64, Vec::new());
    for child in fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = child.file_name();
        if child.file_type().is_ok_and(|kind| kind.is_dir()) {
            folders.extend((!is_cache(&name)).then(|| child.path()));
        } else if let Ok(about) = child.metadata() {
            // Linking a file into another project, as package managers do, changes only its attributes.
            sum = sum.wrapping_add(hash((
                folder.as_os_str(),
                name,
                about.ino(),
                about.len(),
                about.mtime(),
                about.mtime_nsec(),
            )));
        }
    }
    folders
        .par_iter()
        .map(|inner| sum_below(inner, &|name| name == ".cache"))
        .reduce(|| 0, u64::wrapping_add)
        .wrapping_add(sum)
}
