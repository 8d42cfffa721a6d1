//! The repo map: the files that matter most to a task, cut to a budget.

use forge_host::{Git, in_background};
use forge_seam::{Focus, MapEntry, RepoPath};

use super::ReadTools;

/// In tokens.
pub const MAP_BUDGET: usize = 600;
const COMMITS: usize = 500;
/// A file gets about this many tokens: its name, and two or three signatures.
const TOKENS_PER_FILE: usize = 40;

impl ReadTools {
    /// Files with uncommitted changes are in play too.
    pub async fn map(&self, task: &str, mut in_play: Vec<RepoPath>, tokens: usize) -> Vec<MapEntry> {
        let [one, other] = [(); 2].map(|()| Git::at(self.workspace().root()));
        let (history, uncommitted) = tokio::join!(
            in_background(move || one.map(|git| git.history(COMMITS)).unwrap_or_default()),
            in_background(move || other.map(|git| git.uncommitted()).unwrap_or_default())
        );
        in_play.extend(uncommitted);
        let focus = Focus { task: task.into(), files: in_play, history };
        within(
            self.gate.navigator().map(&self.visible_files(), focus, tokens.div_ceil(TOKENS_PER_FILE)).await,
            tokens * 4,
        )
    }
}

/// Names come first. Signatures are then dealt out in rounds, in which the leading files get more.
fn within(mut map: Vec<MapEntry>, mut bytes: usize) -> Vec<MapEntry> {
    let mut pay = |text: &str| bytes.checked_sub(text.len() + 3).map(|left| bytes = left).is_some();
    map.retain(|entry| pay(entry.path.as_str()));
    let turns = map.iter().enumerate().flat_map(|(file, entry)| (0..entry.signatures.len()).map(move |at| (file, at)));
    let mut turns: Vec<(usize, usize)> = turns.collect();
    turns.sort_by_key(|(file, at)| (at + 1) * (file + 3));
    let paid: Vec<_> = turns.into_iter().take_while(|(file, at)| pay(&map[*file].signatures[*at])).collect();
    for (file, entry) in map.iter_mut().enumerate() {
        entry.signatures.truncate(paid.iter().filter(|(other, _)| *other == file).count());
    }
    map
}
