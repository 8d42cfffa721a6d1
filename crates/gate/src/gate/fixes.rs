//! Letting tools fix what they can, and taking back a fix that makes things worse.

use std::sync::Arc;

use forge_changes::{Task, Tracker};
use forge_seam::{Fault, Finding, Fix, Reach, RepoPath, Report, Status, Tree, Verdict};

use super::Gate;

/// Enough for imports, then lint, then format, with one to spare.
const MOST_ROUNDS: usize = 4;

/// Whoever owns the files that are fixed.
pub trait FixTarget {
    fn may_fix(&self, path: &RepoPath) -> bool;

    /// Says whether the file held `before`, and now holds `after`.
    fn put(&mut self, path: &RepoPath, before: &[u8], after: &[u8]) -> bool;
}

struct InPlace<'a>(&'a Gate, Tracker);

impl FixTarget for InPlace<'_> {
    fn may_fix(&self, path: &RepoPath) -> bool {
        self.0.base.as_ref().is_none_or(|base| base.digest(path) != self.1.tree().digest(path))
    }

    fn put(&mut self, path: &RepoPath, before: &[u8], after: &[u8]) -> bool {
        self.1.write(path, Some(before), Some(after)).is_ok()
    }
}

impl Gate {
    /// Fixes the files that differ from the base, or all if there is none. That is one step for undo.
    pub async fn fix_in_place(&self, report: Report) -> Result<(Report, Vec<Fix>), Fault> {
        if report.verdict() != Verdict::Red {
            return Ok((report, Vec::new()));
        }
        let session = format!("fix-{}", std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos());
        let task = Task { session: &session, goal: 0, title: "forge gate --fix", is_judged: false };
        let tracker =
            Tracker::open(self.project.workspace.clone(), self.state.clone(), self.state.lock()?, task, drop).await?;
        let tree = tracker.tree().clone();
        let ((_, report), kept) = self.fix_at(&mut InPlace(self, tracker), (tree, report), Reach::Everything).await?;
        Ok((report, kept))
    }

    /// Gives the verdict after the fixes, and those that were kept.
    pub async fn fix(
        &self,
        target: &mut impl FixTarget,
        judged: (Arc<Tree>, Report),
    ) -> Result<((Arc<Tree>, Report), Vec<Fix>), Fault> {
        self.fix_at(target, judged, self.reach_of_a_check()).await
    }

    async fn fix_at(
        &self,
        target: &mut impl FixTarget,
        mut judged: (Arc<Tree>, Report),
        reach: Reach,
    ) -> Result<((Arc<Tree>, Report), Vec<Fix>), Fault> {
        let (mut kept, mut harmed): (Vec<Fix>, Vec<RepoPath>) = Default::default();
        for _ in 0..MOST_ROUNDS {
            let (tree, report) = judged.clone();
            let mut errors = report.errors();
            errors
                .retain(|error| error.path.as_ref().is_some_and(|path| target.may_fix(path) && !harmed.contains(path)));
            let mut fixes = if errors.is_empty() {
                Vec::new()
            } else {
                self.live.gate().fixes(&self.job(&tree, reach), &errors).await
            };
            let before = |fix: &Fix| tree.raw(&fix.path).unwrap_or_default();
            fixes.retain(|fix| target.put(&fix.path, &before(fix), &fix.content));
            if fixes.is_empty() {
                break;
            }
            judged = self.on_a_steady_tree(reach).await?;
            let (harmful, good): (Vec<Fix>, Vec<Fix>) =
                fixes.into_iter().partition(|fix| has_harmed(&fix.path, &report, &judged.1));
            for fix in good {
                let earlier = kept
                    .iter()
                    .position(|other| other.path == fix.path)
                    .map(|at| kept.remove(at).done)
                    .unwrap_or_default();
                kept.push(Fix { done: [earlier, fix.done].concat(), ..fix });
            }
            if !harmful.is_empty() {
                harmed.extend(
                    harmful
                        .iter()
                        .filter(|fix| target.put(&fix.path, &fix.content, &before(fix)))
                        .map(|fix| fix.path.clone()),
                );
                judged = self.on_a_steady_tree(reach).await?;
            }
        }
        Ok((judged, kept))
    }
}

/// A check that had not been reached may only now show what was there all along, so it does not count.
fn has_harmed(path: &RepoPath, before: &Report, after: &Report) -> bool {
    let in_file = |report: &Report| {
        report.errors().into_iter().filter(|error| error.path.as_ref() == Some(path)).collect::<Vec<Finding>>()
    };
    let stage = in_file(before).iter().map(|error| error.check).max();
    let up_to_it = |report: &Report| in_file(report).iter().filter(|error| Some(error.check) <= stage).count();
    let has_turned = |result: &forge_seam::CheckResult| {
        result.outcome.status() == Status::Failed
            && before.of(result.check).is_some_and(|then| then.status() == Status::Passed)
            && result.check.name != forge_seam::CheckName::Format
            && result.check.name != forge_seam::CheckName::Lint
    };
    let is_earlier = in_file(after).iter().any(|error| in_file(before).iter().all(|old| error.check < old.check));
    after.verdict() == Verdict::Red
        && (up_to_it(after) > up_to_it(before) || is_earlier || after.checks.iter().any(has_turned))
}
