//! Making sure that Node is there, and recent enough.

use std::path::Path;
use std::time::Duration;

use forge_host::{Ending, Launcher, Program};
use forge_seam::Fault;
use tokio::sync::OnceCell;
use tracing::instrument;

const OLDEST_MAJOR: u32 = 26;

/// Runs `work`, unless Node is missing or too old. Node is asked beside the work, until it has once been found fit.
pub async fn with_node<T>(launcher: &Launcher, root: &Path, work: impl Future<Output = T>) -> Result<T, Fault> {
    let (done, ()) = tokio::try_join!(async { Ok(work.await) }, require_node(launcher, root))?;
    Ok(done)
}

/// It asks in `root`, since a version manager chooses by the folder.
pub async fn require_node(launcher: &Launcher, root: &Path) -> Result<(), Fault> {
    static FIT: OnceCell<()> = OnceCell::const_new();
    FIT.get_or_try_init(|| ask(launcher, version_command(root))).await.copied()
}

/// Through a shell, a missing program has the same exit code in the sandbox and outside it.
fn version_command(root: &Path) -> Program {
    Program::shell("node --version", root)
}

#[instrument(name = "node_version", level = "debug", skip_all)]
async fn ask(launcher: &Launcher, command: Program) -> Result<(), Fault> {
    // Whatever else stops it stops the tools too, and they say more about it.
    let Ok(done) = launcher.run(&command, Duration::from_secs(10), 1000).await else { return Ok(()) };
    let version = done.stdout.lines().find_map(|line| line.trim().strip_prefix('v'));
    let major = version.and_then(|version| version.split('.').next()?.parse::<u32>().ok());
    let found = match (done.ending, version.zip(major)) {
        (Ending::Exited(126 | 127), _) => "there is no `node` on the PATH".to_owned(),
        (_, Some((version, major))) if major < OLDEST_MAJOR => format!("the `node` on the PATH is {version}"),
        _ => return Ok(()),
    };
    Err(Fault::new(
        format!("forge needs Node {OLDEST_MAJOR} or later, and {found}"),
        format!("Install Node {OLDEST_MAJOR} or later from https://nodejs.org, and put it first on the PATH."),
    ))
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    /// With `script` as `node`, or with no `node` at all.
    async fn answer(script: Option<&str>) -> Result<(), Fault> {
        let bin = tempfile::TempDir::new().unwrap();
        symlink("/bin/sh", bin.path().join("sh")).unwrap();
        let mut command = version_command(bin.path()).with_env("PATH", bin.path().to_str().unwrap());
        if let (Some(script), Some(line)) = (script, command.argv.last_mut()) {
            *line = format!("node() {{ {script}; }}; {line}");
        }
        ask(&Launcher::new([]), command).await
    }

    #[tokio::test]
    async fn an_old_or_a_missing_node_is_a_fault_that_names_the_needed_version() {
        let old = answer(Some("echo v24.9.0")).await.unwrap_err();
        let missing = answer(None).await.unwrap_err();
        assert_eq!(old.cause, "forge needs Node 26 or later, and the `node` on the PATH is 24.9.0");
        assert_eq!(missing.cause, "forge needs Node 26 or later, and there is no `node` on the PATH");
        assert_eq!(old.remedy, missing.remedy);
    }

    #[tokio::test]
    async fn a_recent_node_passes_and_so_does_one_that_does_not_say() {
        for script in ["echo v26.0.0", "echo Using the default; echo v100.1.0-nightly", "exit 9"] {
            assert!(answer(Some(script)).await.is_ok(), "{script}");
        }
    }
}
