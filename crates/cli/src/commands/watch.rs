//! `forge gate --watch`.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use forge_core::Stack;
use forge_seam::{Fault, Tree};

use super::gate::GateArgs;
use crate::exit::Exit;
use crate::report::{self, GateFormat, Spinner};
use crate::standing::StandingGate;

const SHORTEST_PAUSE: Duration = Duration::from_millis(40);

/// Runs until it is interrupted.
pub async fn watch(start: &Path, args: &GateArgs) -> Result<Exit, Fault> {
    if !matches!(args.format, GateFormat::Text | GateFormat::Json) {
        return Err(Fault::usage("--watch prints one verdict after another", "Use --format text or json with it."));
    }
    let mut gate = StandingGate::open(start, args).await?;
    loop {
        let StandingGate { judge, judgement, tree, .. } = &mut gate;
        let (started, spinner, stack) = (Instant::now(), Spinner::start("checking"), judge.stack());
        let is_code = |path: &_| judge.depends_on(path);
        // Other files may be a check's own output, and the judge sees to those.
        let judged = tokio::select! {
            judged = judge.check() => Some(judged),
            changed = next_change(stack, tree, is_code) => changed.map(|_| None)?,
        };
        drop(spinner);
        if let Some(judged) = judged {
            let after = stack.scan().await?;
            let is_current = !after.visible_changes_since(tree).iter().any(|change| is_code(&change.path));
            (judgement.report, judgement.fault) =
                judged.map_or_else(|fault| (Default::default(), Some(fault)), |(_, report)| (report, None));
            if is_current || judgement.fault.is_some() {
                report::watched(judgement, args.format, started.elapsed().as_millis() as u64);
                next_change(stack, &after, |_| true).await?;
            }
        }
        match gate.catch_up(args).await {
            // Settings that are being typed are often faulty for a moment.
            Err(fault) if fault.kind == forge_seam::FaultKind::Usage => report::failure(&fault),
            other => other?,
        }
    }
}

/// Polls, spending at most a twentieth of a core on it. Unlike notifications, that works on every file system.
async fn next_change(
    stack: &Stack,
    tree: &Arc<Tree>,
    counts: impl Fn(&forge_seam::RepoPath) -> bool,
) -> Result<(), Fault> {
    loop {
        let started = Instant::now();
        if stack.scan().await?.visible_changes_since(tree).iter().any(|change| counts(&change.path)) {
            return Ok(());
        }
        tokio::time::sleep((started.elapsed() * 20).clamp(SHORTEST_PAUSE, Duration::from_secs(2))).await;
    }
}
