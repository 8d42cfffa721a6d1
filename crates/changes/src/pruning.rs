//! Keeping forge's state small.

use std::fs;
use std::path::Path;
use std::time::Duration;

use forge_config::Home;
use forge_host::in_place;

use crate::state::{StateDir, open_store};

pub const DAY: Duration = Duration::from_secs(24 * 60 * 60);
const USUAL_DAYS: u32 = 30;
const SPARED: usize = 20;
const LARGEST_STORE: u64 = 1 << 30;

pub fn prune_once_a_day(home: &Home) {
    let mark = home.state.join("pruned");
    let age = fs::metadata(&mark).and_then(|found| found.modified()).ok().and_then(|time| time.elapsed().ok());
    if age.is_none_or(|age| age > DAY) && fs::write(&mark, "\n").is_ok() {
        in_place(|| {
            StateDir::all(home).for_each(|state| state.prune(DAY * USUAL_DAYS, SPARED));
            shrink_store(home, LARGEST_STORE);
        });
    }
}

/// What any repo's undo or unfinished run needs stays.
pub fn shrink_store(home: &Home, most_bytes: u64) {
    let needed: String = StateDir::all(home).map(|state| state.references()).collect();
    open_store(home).iter().for_each(|store| store.prune(most_bytes, &needed));
}

pub fn bytes_in(folder: &Path) -> u64 {
    let size = |child: fs::DirEntry| {
        child.metadata().ok().map(|about| if about.is_dir() { bytes_in(&child.path()) } else { about.len() })
    };
    fs::read_dir(folder).into_iter().flatten().flatten().filter_map(size).sum()
}
