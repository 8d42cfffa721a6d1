//! The only place where forge writes to git: in a project that it is building.

use std::path::Path;

use forge_host::in_place;
use forge_seam::Fault;

fn git(root: &Path, arguments: &[&str]) -> Result<String, Fault> {
    // A hook may run code that a model has written, and nothing confines it here.
    let guarded = ["-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false"].iter().chain(arguments);
    let failed = |why: String| Fault::new(format!("git failed: {why}"), "Fix that, and run the command again.");
    let command = duct::cmd("git", guarded).dir(root).stdin_null().stderr_capture().stdout_capture().unchecked();
    let done = in_place(|| command.run()).map_err(|error| failed(error.to_string()))?;
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).trim().to_owned();
    if done.status.success() { Ok(text(&done.stdout)) } else { Err(failed(text(&[done.stdout, done.stderr].concat()))) }
}

pub fn init(root: &Path) -> Result<(), Fault> {
    let branch = git(root, &["config", "init.defaultBranch"]).unwrap_or("main".into());
    git(root, &["-c", &format!("init.defaultBranch={branch}"), "init", "--quiet"]).map(drop)
}

/// Apart from forge's own files.
pub fn has_uncommitted_work(root: &Path) -> Result<bool, Fault> {
    Ok(!git(root, &["status", "--porcelain", "--", ".", &format!(":!{}", forge_seam::OWN_FOLDER)])?.is_empty())
}

/// Everything in `root`, under the user's name, or under forge's if git knows none.
pub fn commit(root: &Path, message: &str) -> Result<(), Fault> {
    let has_name = ["GIT_AUTHOR_IDENT", "GIT_COMMITTER_IDENT"].iter().all(|role| git(root, &["var", role]).is_ok());
    let name: &[&str] = if has_name { &[] } else { &["-c", "user.name=forge", "-c", "user.email=forge@localhost"] };
    git(root, &["add", "--all", "."])?;
    git(root, &[name, &["commit", "--quiet", "--allow-empty", "--message", message, "--", "."]].concat()).map(drop)
}
