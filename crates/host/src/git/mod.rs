//! Reading from git. Nothing here writes to the index, the refs or the object store.

mod commits;

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use forge_seam::RepoPath;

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

    /// The repo's other work trees that lie inside `root`.
    pub fn worktrees_in(root: &Path) -> Vec<RepoPath> {
        let listed = Self::top_of(root).and_then(|top| Self::common_folder(top).join("worktrees").read_dir().ok());
        let place = |entry: std::fs::DirEntry| {
            let link = entry.path().join(std::fs::read_to_string(entry.path().join("gitdir")).ok()?.trim_end());
            Some(RepoPath::below(root, link.canonicalize().ok()?)?.parent())
        };
        listed.into_iter().flatten().flatten().filter_map(place).filter(|folder| !folder.is_root()).collect()
    }

    /// The output of a command, or what it said when it failed.
    fn bytes(&self, arguments: &[&str], input: &[u8]) -> Result<Vec<u8>, String> {
        // A repo's own config could name a program as its file system monitor.
        let guarded =
            ["-c", "core.fsmonitor=false", "--no-optional-locks", "--no-replace-objects"].iter().chain(arguments);
        let command =
            duct::cmd("git", guarded).dir(&self.root).env_remove("FORGE_API_KEY").env("GIT_TERMINAL_PROMPT", "0");
        // Without a network, a large file reads as its pointer.
        let command = command.env("GIT_LFS_SKIP_DOWNLOAD_ERRORS", "1");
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

    /// The files with a conflict that is not marked as resolved.
    pub fn unmerged(&self) -> BTreeSet<RepoPath> {
        let records = self.records(&["ls-files", "--unmerged", "-z"]).unwrap_or_default();
        records.iter().filter_map(|record| RepoPath::new(record.split_once('\t')?.1)).collect()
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
