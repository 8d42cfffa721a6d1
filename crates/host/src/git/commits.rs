//! A commit's files, as a checkout of it would have them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use bstr::ByteSlice;
use forge_seam::{Contents, Digest, Entry, EntryKind, RepoPath, Tree};

use super::Git;

/// The kind and the object's name of each file.
type Files = BTreeMap<RepoPath, (EntryKind, String)>;

impl Git {
    /// The repo as it was at `commit`, with the ignored files that it has now, and with what a merge in progress brings in.
    pub fn tree_at(&self, commit: &str, now: &Tree) -> Result<Tree, String> {
        let (mut then, submodules) = self.files_at(commit)?;
        let differing =
            self.records(&["diff-index", "--name-only", "--no-renames", "--relative", "-z", commit, "--"])?;
        let mut suspects: BTreeSet<RepoPath> = differing.iter().filter_map(RepoPath::new).collect();
        // git does not look at files that were marked as unchanged. One outside a sparse checkout is not deleted.
        for record in self.records(&["ls-files", "-v", "-z"])?.iter().filter(|record| !record.starts_with('H')) {
            let sparse = |path: &RepoPath| {
                !now.contains(path) && self.text(&["config", "core.sparseCheckout"]).as_deref() == Ok("true")
            };
            suspects.extend(RepoPath::new(&record[2..]).filter(|path| !sparse(path)));
        }
        let mut merged = self.take_in_the_merge(&mut then, &mut suspects)?;
        let wanted: Vec<_> = then.iter().filter(|(path, _)| suspects.contains(*path)).collect();
        let contents =
            self.checked_out(&Vec::from_iter(wanted.iter().map(|(path, (_, object))| (*path, &**object))))?;

        let restored = wanted.into_iter().zip(contents).filter_map(|((path, (kind, _)), bytes)| {
            let bytes = merged.remove(path).unwrap_or(bytes);
            // A checkout may have other line ends than the commit.
            let unchanged =
                now.raw(path).is_some_and(|current| current.replace("\r\n", "\n") == bytes.replace("\r\n", "\n"));
            (!unchanged).then(|| (path.clone(), Some((*kind, bytes))))
        });
        let is_new = |path: &&RepoPath| {
            !then.contains_key(*path) && !submodules.iter().any(|folder| path.within(folder).is_some())
        };
        let committed =
            self.text(&["show", "--no-patch", "--no-show-signature", "--format=%ct", commit])?.parse().unwrap_or(0);
        let tree = now.with(restored.chain(now.paths().filter(is_new).map(|path| (path.clone(), None))));
        let contents = Committed { git: self.clone(), tree: tree.clone(), objects: then };
        Ok(tree.read_from(Arc::new(contents)).dated(SystemTime::UNIX_EPOCH + Duration::from_secs(committed)))
    }

    /// Also gives the submodules.
    fn files_at(&self, commit: &str) -> Result<(Files, Vec<RepoPath>), String> {
        let (mut files, mut submodules) = (Files::new(), Vec::new());
        for record in self.records(&["ls-tree", "-r", "-z", commit])? {
            let Some((about, path)) =
                record.split_once('\t').and_then(|(about, path)| Some((about, RepoPath::new(path)?)))
            else {
                continue;
            };
            let object = about.rsplit(' ').next().unwrap_or_default().to_owned();
            match about.split(' ').next() {
                Some("160000") => submodules.push(path),
                Some("120000") => drop(files.insert(path, (EntryKind::Symlink, object))),
                Some("100755") => drop(files.insert(path, (EntryKind::Executable, object))),
                _ => drop(files.insert(path, (EntryKind::File, object))),
            }
        }
        Ok((files, submodules))
    }

    /// Applies to `files` what the branch that is being merged has changed. Gives the content of those that both changed.
    fn take_in_the_merge(
        &self,
        files: &mut Files,
        touched: &mut BTreeSet<RepoPath>,
    ) -> Result<BTreeMap<RepoPath, Vec<u8>>, String> {
        let mut merged = BTreeMap::new();
        let Ok(fork) = self.text(&["merge-base", "HEAD", "MERGE_HEAD"]) else { return Ok(merged) };
        let (earlier, theirs) = (self.files_at(&fork)?.0, self.files_at("MERGE_HEAD")?.0);
        let changed = earlier.keys().chain(theirs.keys()).filter(|path| earlier.get(*path) != theirs.get(*path));
        for path in BTreeSet::from_iter(changed) {
            touched.insert(path.clone());
            match [files.get(path), earlier.get(path), theirs.get(path)] {
                [ours, earlier, None] if ours == earlier => drop(files.remove(path)),
                [ours, earlier, Some(theirs)] if ours == earlier => drop(files.insert(path.clone(), theirs.clone())),
                [Some(ours), Some(earlier), Some(theirs)] => {
                    let arguments = ["merge-file", "--stdout", "--ours", "--object-id", &ours.1, &earlier.1, &theirs.1];
                    merged.extend(self.bytes(&arguments, &[]).ok().map(|bytes| (path.clone(), bytes)));
                }
                _ => {}
            }
        }
        Ok(merged)
    }

    /// The objects' contents, after the filters that their paths have, such as Git LFS or git-crypt.
    fn checked_out(&self, files: &[(&RepoPath, &str)]) -> Result<Vec<Vec<u8>>, String> {
        let mut contents = self.objects(files.iter().map(|(_, object)| *object))?;
        if files.is_empty() {
            return Ok(contents);
        }
        let names: String = files.iter().map(|(path, _)| format!("{path}\0")).collect();
        let asked = ["check-attr", "--stdin", "-z", "filter", "working-tree-encoding", "ident"];
        let answers = self.bytes(&asked, names.as_bytes())?;
        let fields: Vec<&[u8]> = answers.split_str("\0").collect();
        let is_set = |[_, _, value]: &&[&[u8]; 3]| !matches!(*value, b"unspecified" | b"unset");
        let filtered: BTreeSet<&[u8]> = fields.as_chunks().0.iter().filter(is_set).map(|[path, ..]| *path).collect();
        let prefix = if filtered.is_empty() { String::new() } else { self.text(&["rev-parse", "--show-prefix"])? };
        for ((path, object), content) in files.iter().zip(&mut contents) {
            if filtered.contains(path.as_str().as_bytes()) {
                *content = self.bytes(&["cat-file", "--filters", &format!("--path={prefix}{path}"), object], &[])?;
            }
        }
        Ok(contents)
    }
}

/// A commit's files. Those that were unchanged are read from the checkout, for as long as they stay so.
struct Committed {
    git: Git,
    tree: Tree,
    objects: Files,
}

impl Contents for Committed {
    fn read(&self, path: &RepoPath, entry: &Entry) -> Option<Vec<u8>> {
        let at_hand = self.tree.raw(path);
        match self.objects.get(path) {
            Some((_, object)) if at_hand.as_deref().map(Digest::of) != Some(entry.digest) => {
                self.git.checked_out(&[(path, object)]).ok()?.pop()
            }
            _ => at_hand,
        }
    }
}
