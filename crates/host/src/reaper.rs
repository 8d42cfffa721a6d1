//! Sees to it that no child outlives forge, even when forge is killed.

use std::io::Write;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::{LazyLock, Mutex, PoisonError};
use std::time::SystemTime;

use nix::unistd::Pid;
use tokio_util::task::TaskTracker;

/// The environment variable by which this process's descendants are known.
pub(crate) const MARK: &str = "FORGE_PARENT";

static WATCHDOG: Mutex<Option<Child>> = Mutex::new(None);
static ENDING: LazyLock<TaskTracker> = LazyLock::new(TaskTracker::new);

pub(crate) fn mark() -> &'static str {
    static VALUE: LazyLock<String> = LazyLock::new(|| {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        format!("{}-{}", std::process::id(), now.as_nanos())
    });
    &VALUE
}

pub(crate) fn watch(group: Pid) {
    let mut watchdog = WATCHDOG.lock().unwrap_or_else(PoisonError::into_inner);
    if watchdog.is_none() {
        let mut command = Command::new("sh");
        command.args(["-c", include_str!("reaper.sh"), "forge-reaper", &format!("{MARK}={}", mark())]);
        command.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path))).current_dir("/").process_group(0);
        *watchdog = command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok();
    }
    tell(&mut watchdog, '+', group);
}

pub(crate) fn forget(group: Pid) {
    tell(&mut WATCHDOG.lock().unwrap_or_else(PoisonError::into_inner), '-', group);
}

fn tell(watchdog: &mut Option<Child>, sign: char, group: Pid) {
    if let Some(stdin) = watchdog.as_mut().and_then(|child| child.stdin.as_mut()) {
        // Without a watchdog, children are still ended as they are dropped.
        let _ = stdin.write_all(format!("{sign} {group}\n").as_bytes());
    }
}

/// Outside a runtime nothing can be awaited, and the watchdog ends the child instead.
pub(crate) fn finish_later(ending: impl Future<Output = ()> + Send + 'static) {
    if let Ok(runtime) = tokio::runtime::Handle::try_current() {
        ENDING.spawn_on(ending, &runtime);
    }
}

/// Ends every child that is still running, and waits for that. To be called last.
pub async fn end_all_children() {
    ENDING.close();
    ENDING.wait().await;
    if let Some(mut watchdog) = WATCHDOG.lock().unwrap_or_else(PoisonError::into_inner).take() {
        // Waiting closes its input first.
        let _ = watchdog.wait();
    }
}
