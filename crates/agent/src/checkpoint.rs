//! The best tree that a run has reached, and when to go back to it.

use std::cmp::Reverse;
use std::sync::Arc;

use forge_seam::{CheckName, Finding, Tree};

const NEAR_GREEN: usize = 2;
/// How many more errors than the checkpoint's are clearly worse.
const MARGIN: usize = 3;
const MOST_ROLLBACKS: usize = 3;

#[derive(Clone)]
pub struct Checkpoint {
    pub tree: Arc<Tree>,
    pub errors: Vec<Finding>,
}

#[derive(Default)]
pub struct Checkpoints {
    best: Option<Checkpoint>,
    /// The errors of the check before, if it was clearly worse.
    worse_before: Option<usize>,
    rollbacks: usize,
}

/// Greater is nearer to green.
fn rank(errors: &[Finding]) -> (bool, Option<CheckName>, Reverse<usize>) {
    (errors.is_empty(), errors.iter().map(|error| error.check).min(), Reverse(errors.len()))
}

impl Checkpoints {
    /// Someone else has changed the files, so no earlier tree is the model's to go back to.
    pub fn forget(&mut self) {
        (self.best, self.worse_before) = (None, None);
    }

    /// Takes in a full check. Gives the checkpoint if it is time to go back to it.
    pub fn weigh(&mut self, tree: &Arc<Tree>, errors: &[Finding], is_untouched: bool) -> Option<Checkpoint> {
        let is_near = errors.len() <= NEAR_GREEN && errors.iter().all(|error| !error.hides_others);
        if is_near && !is_untouched && self.best.as_ref().is_none_or(|best| rank(errors) >= rank(&best.errors)) {
            self.best = Some(Checkpoint { tree: tree.clone(), errors: errors.to_vec() });
        }
        let best = self.best.as_ref()?;
        // Errors of a later stage were only hidden. New files, and tests written first, are expected to fail.
        let is_damage = |error: &&Finding| {
            let [then, now] = [&best.tree, tree].map(|tree| tree.digest(error.path.as_ref()?));
            best.errors.iter().all(|old| error.check <= old.check)
                && then.is_some()
                && (then == now || !error.check.runs_code())
        };
        let damage =
            Some(errors.iter().filter(is_damage).count()).filter(|damage| *damage > best.errors.len() + MARGIN);
        // Fewer than before is a large change that is being worked off.
        let is_time =
            damage.zip(std::mem::replace(&mut self.worse_before, damage)).is_some_and(|(now, then)| now >= then);
        (is_time && self.rollbacks < MOST_ROLLBACKS).then(|| {
            (self.rollbacks, self.worse_before) = (self.rollbacks + 1, None);
            best.clone()
        })
    }

    pub fn better_than(&self, errors: &[Finding]) -> Option<&Checkpoint> {
        self.best.as_ref().filter(|best| rank(&best.errors) > rank(errors))
    }
}
