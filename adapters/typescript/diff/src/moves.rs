//! Which files of two trees are the same file, and which code has moved between them.

use std::collections::{BTreeMap, HashMap, HashSet};

use forge_seam::{ChangeKind, RepoPath, Tree};
use forge_ts_syntax::declarations::top_level_names;
use forge_ts_syntax::files::stem;
use forge_ts_syntax::words;

/// One file on both sides. A created file has no `then`, and a deleted one no `now`.
pub struct FileChange {
    pub then: Option<RepoPath>,
    pub now: Option<RepoPath>,
}

impl FileChange {
    pub fn path(&self) -> &RepoPath {
        self.now.as_ref().or(self.then.as_ref()).expect("a file is on at least one side")
    }
}

/// Takes a deleted and a created file for one that moved if most of their lines agree, or their names and some lines.
pub fn pair_up(base: &Tree, tree: &Tree) -> Vec<FileChange> {
    let changes = tree.visible_changes_since(base);
    let of_kind = |kind| changes.iter().filter(move |change| change.kind == kind).map(|change| &change.path);
    let lines = |tree: &Tree, path| -> HashSet<String> {
        let bare =
            |line: &str| line.chars().filter(|c| !c.is_whitespace() && !"'\";,".contains(*c)).collect::<String>();
        tree.text(path).unwrap_or_default().lines().map(bare).filter(|line| line.len() > 3).collect()
    };
    let deleted: Vec<(&RepoPath, HashSet<String>)> =
        of_kind(ChangeKind::Deleted).map(|path| (path, lines(base, path))).collect();
    let mut holders: HashMap<&str, Vec<usize>> = HashMap::new();
    for (index, (_, lines)) in deleted.iter().enumerate() {
        lines.iter().for_each(|line| holders.entry(line).or_default().push(index));
    }
    let mut candidates = Vec::new();
    for created in of_kind(ChangeKind::Created).filter(|_| !deleted.is_empty()) {
        let own = lines(tree, created);
        let mut shared: BTreeMap<usize, usize> = BTreeMap::new();
        own.iter()
            .filter_map(|line| holders.get(line.as_str()))
            .flatten()
            .for_each(|&index| *shared.entry(index).or_default() += 1);
        for (index, count) in shared {
            let (path, theirs) = &deleted[index];
            let same_name = stem(path).rsplit('/').next() == stem(created).rsplit('/').next();
            let percent = 200 * count / (own.len() + theirs.len()) + if same_name { 30 } else { 0 };
            candidates.extend((percent >= 50).then_some((std::cmp::Reverse(percent), *path, created)));
        }
    }
    candidates.sort();
    let mut moved: HashSet<&RepoPath> = HashSet::new();
    let mut files = Vec::new();
    for (_, then, now) in candidates {
        if !moved.contains(then) && !moved.contains(now) {
            moved.extend([then, now]);
            files.push(FileChange { then: Some(then.clone()), now: Some(now.clone()) });
        }
    }
    let side = |change: &forge_seam::Change, lacking| (change.kind != lacking).then(|| change.path.clone());
    let others = changes.iter().filter(|change| !moved.contains(&change.path));
    files.extend(
        others.map(|change| FileChange {
            then: side(change, ChangeKind::Created),
            now: side(change, ChangeKind::Deleted),
        }),
    );
    files
}

/// Whether `text` declares a name that a file has lost, in words that were mostly that file's.
pub fn has_moved((from, then, now): (&RepoPath, &str, &str), path: &RepoPath, text: &str) -> bool {
    let (had, has) = (top_level_names(from, then), top_level_names(from, now));
    let (own, theirs): (HashSet<&str>, HashSet<&str>) = (words(text).collect(), words(then).collect());
    own.intersection(&theirs).count() * 10 >= own.len() * 6
        && top_level_names(path, text).iter().any(|name| had.contains(name) && !has.contains(name))
}
