//! The embedded scripts that run inside Node.

use std::io;
use std::path::{Path, PathBuf};

use forge_seam::Digest;

const SCRIPTS: &[(&str, &str)] = &[
    ("browser.mjs", include_str!("../../helpers/browser.mjs")),
    ("eslint-worker.mjs", include_str!("../../helpers/eslint-worker.mjs")),
    ("node-test-reporter.mjs", include_str!("../../helpers/node-test-reporter.mjs")),
    ("prettier-worker.mjs", include_str!("../../helpers/prettier-worker.mjs")),
    ("rpc.mjs", include_str!("../../helpers/rpc.mjs")),
    ("types-worker.mjs", include_str!("../../helpers/types-worker.mjs")),
    ("vitest-worker.mjs", include_str!("../../helpers/vitest-worker.mjs")),
    ("vitest-watchdog.mjs", include_str!("../../helpers/vitest-watchdog.mjs")),
    ("vitest-reporter.mjs", include_str!("../../helpers/vitest-reporter.mjs")),
];

/// Writes the scripts under `cache`, in a folder named after their content, and gives that folder.
pub fn unpack(cache: &Path) -> io::Result<PathBuf> {
    let all: String = SCRIPTS.iter().map(|(_, text)| *text).collect();
    let folder = cache.join("helpers").join(&Digest::of(all.as_bytes()).to_string()[..16]);
    for (name, text) in SCRIPTS {
        if std::fs::read(folder.join(name)).ok().as_deref() != Some(text.as_bytes()) {
            forge_host::write_private(&folder.join(name), text.as_bytes())?;
        }
    }
    Ok(folder)
}
