//! Reading from git. Nothing here writes to the index, the refs or the object store.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use bstr::ByteSlice;
use forge_seam::{Contents, Digest, Entry, EntryKind, RepoPath, Tree};

#[derive(Clone)]
pub struct Git {
    root: PathBuf,
}

impl Git {
    /// `None` if `root` is not in a work tree, or is a folder that the repo around it ignores.
    pub fn at(root: &Path) -> Option<Self> {
        let top = Self::top_of(root)?;
        let git = Self { root: root.to_owned() };
        (top == root || git.bytes(&["check-ignore", "-q", "."], &[]).is_err()).then_some(git)
    }

    /// The top of the work tree that `start` lies in.
    pub fn top_of(start: &Path) -> Option<&Path> {
        start.ancestors().find(|folder| folder.join(".git").exists())
    }

    /// The `.git` that all work trees of the repo share. It is asked for in each scan, so git is not started.
    pub(crate) fn common_folder(top: &Path) -> PathBuf {
        let follow = |folder: PathBuf, file: &str, prefix: &str| {
            let text = std::fs::read_to_string(folder.join(file)).ok()?;
            Some(folder.join(text.strip_prefix(prefix)?.trim_end()))
        };
        let own = follow(top.into(), ".git", "gitdir: ").unwrap_or_else(|| top.join(".git"));
        follow(own.clone(), "commondir", "").unwrap_or(own)
    }

    /// The output of a command, or what it said when it failed.
    fn bytes(&self, arguments: &[&str], input: &[u8]) -> Result<Vec<u8>, String> {
        // A repo's own config could name a program as its file system monitor.
        let guarded =
            ["-c", "core.fsmonitor=false", "--no-optional-locks", "--no-replace-objects"].iter().chain(arguments);
        let command =
            duct::cmd("git", guarded).dir(&self.root).env_remove("FORGE_API_KEY").env("GIT_TERMINAL_PROMPT", "0");
        let _span = tracing::debug_span!("git", ?arguments).entered();
        let done = crate::in_place(|| command.stdin_bytes(input).stdout_capture().stderr_capture().unchecked().run());
        let done = done.map_err(|error| format!("cannot run git: {error}"))?;
        if done.status.success() { Ok(done.stdout) } else { Err(done.stderr.to_str_lossy().trim().to_owned()) }
    }

    pub fn text(&self, arguments: &[&str]) -> Result<String, String> {
        Ok(self.bytes(arguments, &[])?.to_str_lossy().trim().to_owned())
    }

    fn records(&self, arguments: &[&str]) -> Result<Vec<String>, String> {
        let output = self.bytes(arguments, &[])?;
        Ok(output
            .split_str("\0")
            .filter(|record| !record.is_empty())
            .map(|record| RepoPath::root().child(OsStr::from_bytes(record)).as_str().to_owned())
            .collect())
    }

    /// The commit that `name` stands for.
    pub fn commit(&self, name: &str) -> Option<String> {
        self.text(&["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{name}^{{commit}}")]).ok()
    }

    /// The files in the index, which count even if an ignore file names them.
    pub fn tracked(&self) -> Vec<RepoPath> {
        self.records(&["ls-files", "-z"]).unwrap_or_default().iter().filter_map(RepoPath::new).collect()
    }

    /// From the header of the index, since there is no time to start git. `None` unless `root` is the top of a plain checkout.
    pub fn files_in_index(root: &Path) -> Option<u32> {
        let mut header = [0; 12];
        std::io::Read::read_exact(&mut std::fs::File::open(root.join(".git/index")).ok()?, &mut header).ok()?;
        header.last_chunk().copied().map(u32::from_be_bytes)
    }

    /// The tracked files that differ from HEAD.
    pub fn uncommitted(&self) -> Vec<RepoPath> {
        let arguments = ["diff", "--name-only", "--no-renames", "--no-ext-diff", "--relative", "-z", "HEAD", "--"];
        self.records(&arguments).unwrap_or_default().iter().filter_map(RepoPath::new).collect()
    }

    /// The subject and the files of each of the latest commits.
    pub fn history(&self, most: usize) -> Vec<(String, Vec<RepoPath>)> {
        let flags = ["log", "--no-merges", "--no-renames", "--no-show-signature", "--relative", "--name-only", "-z"];
        let log = self.text(&[&flags[..], &["--format=%x01%s", &format!("-{most}")]].concat()).unwrap_or_default();
        let commit = |text: &str| {
            let mut fields = text.split('\0').map(str::trim).filter(|field| !field.is_empty());
            Some((fields.next()?.to_owned(), fields.filter_map(RepoPath::new).collect()))
        };
        log.split('\x01').filter_map(commit).collect()
    }

    /// Every version of the files that are `wanted` in the latest commits of all branches and stashes.
    pub(crate) fn versions_of(&self, wanted: impl Fn(&RepoPath) -> bool) -> Result<Vec<Vec<u8>>, String> {
        const MOST_COMMITS: &str = "--max-count=5000";
        let commits = self.bytes(&["rev-list", "--all", "--reflog", MOST_COMMITS], &[])?;
        let changes = self
            .bytes(&["diff-tree", "--stdin", "--no-commit-id", "--no-renames", "--root", "-c", "-r", "-z"], &commits)?;
        let fields: Vec<&[u8]> = changes.split_str("\0").collect();
        let is_wanted =
            |[_, path]: &&[&[u8]; 2]| RepoPath::new(OsStr::from_bytes(path)).is_some_and(|path| wanted(&path));
        let words = fields.as_chunks().0.iter().filter(is_wanted).filter_map(|[about, _]| about.to_str().ok());
        let is_blob = |word: &&str| word.len() >= 40 && word.contains(|c| c != '0');
        let blobs: BTreeSet<&str> = words
            .filter(|about| !about.contains("160000 "))
            .flat_map(|about| about.split(' '))
            .filter(is_blob)
            .collect();
        self.objects(blobs.into_iter())
    }

    /// The repo as it was at `commit`, with the ignored files that it has now.
    pub fn tree_at(&self, commit: &str, now: &Tree) -> Result<Tree, String> {
        let mut then = BTreeMap::new();
        let mut submodules = Vec::new();
        for record in self.records(&["ls-tree", "-r", "-z", commit])? {
            let Some((about, path)) =
                record.split_once('\t').and_then(|(about, path)| Some((about, RepoPath::new(path)?)))
            else {
                continue;
            };
            let object = about.rsplit(' ').next().unwrap_or_default().to_owned();
            match about.split(' ').next() {
                Some("160000") => submodules.push(path),
                Some("120000") => drop(then.insert(path, (EntryKind::Symlink, object))),
                Some("100755") => drop(then.insert(path, (EntryKind::Executable, object))),
                _ => drop(then.insert(path, (EntryKind::File, object))),
            }
        }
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
        let wanted: Vec<_> = then.iter().filter(|(path, _)| suspects.contains(*path)).collect();
        let contents = self.objects(wanted.iter().map(|(_, (_, object))| object.as_str()))?;

        let restored = wanted.into_iter().zip(contents).filter_map(|((path, (kind, _)), bytes)| {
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

    fn objects<'a>(&self, names: impl Iterator<Item = &'a str>) -> Result<Vec<Vec<u8>>, String> {
        let request: String = names.map(|name| format!("{name}\n")).collect();
        let output =
            if request.is_empty() { Vec::new() } else { self.bytes(&["cat-file", "--batch"], request.as_bytes())? };
        let mut rest = output.as_slice();
        let mut objects = Vec::new();
        while let Some((header, body)) = rest.split_once_str("\n") {
            let size = header.rsplit_str(" ").next().and_then(|size| size.to_str().ok()?.parse::<usize>().ok());
            let size = size
                .filter(|size| *size < body.len())
                .ok_or_else(|| format!("git lacks an object: {}", header.as_bstr()))?;
            objects.push(body[..size].to_vec());
            rest = &body[size + 1..];
        }
        Ok(objects)
    }
}

/// A commit's files. Those that were unchanged are read from the checkout, for as long as they stay so.
struct Committed {
    git: Git,
    tree: Tree,
    objects: BTreeMap<RepoPath, (EntryKind, String)>,
}

impl Contents for Committed {
    fn read(&self, path: &RepoPath, entry: &Entry) -> Option<Vec<u8>> {
        let at_hand = self.tree.raw(path);
        match self.objects.get(path) {
            Some((_, object)) if at_hand.as_deref().map(Digest::of) != Some(entry.digest) => {
                self.git.objects([object.as_str()].into_iter()).ok()?.pop()
            }
            _ => at_hand,
        }
    }
}
