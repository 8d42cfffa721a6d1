//! The names in the repo's folders. A folder is only read again once it has changed.

use std::collections::HashMap;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use forge_seam::RepoPath;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use rayon::prelude::*;

use super::stamps::{is_settled, stamp_of};
use crate::secrets::is_settings;
use crate::{Git, SecretFiles};

#[derive(Default)]
pub struct Folder {
    /// Its own stamp and its ignore rules' key, unless it could change again without that showing.
    read_at: Option<(u64, u64)>,
    has_ignore_file: bool,
    /// Each with whether an ignore file names it.
    pub files: Vec<(RepoPath, bool)>,
    folders: Vec<RepoPath>,
    pub opaque: Vec<RepoPath>,
    pub repository: Option<RepoPath>,
    pub secrets: Vec<RepoPath>,
    /// Ignored files of settings.
    pub local_settings: Vec<RepoPath>,
}

/// The ignore files that apply in a folder, weakest first.
#[derive(Clone, Default)]
struct Rules {
    all: Vec<Arc<Gitignore>>,
    key: u64,
}

impl Rules {
    fn ignore(&self, path: &Path, is_folder: bool) -> bool {
        let ruling = self.all.iter().rev().map(|rules| rules.matched(path, is_folder)).find(|found| !found.is_none());
        ruling.is_some_and(|ruling| ruling.is_ignore())
    }
}

pub struct Lister {
    root: PathBuf,
    secrets: SecretFiles,
    /// forge's own files.
    unseen: Vec<RepoPath>,
    known: HashMap<RepoPath, Arc<Folder>>,
    /// By the hash of the file's name and text.
    ignore_files: Mutex<HashMap<u64, Arc<Gitignore>>>,
}

impl Lister {
    pub fn new(root: PathBuf, secrets: SecretFiles, unseen: Vec<RepoPath>) -> Self {
        Self { root, secrets, unseen, known: HashMap::new(), ignore_files: Mutex::default() }
    }

    pub fn unseen(&self) -> &[RepoPath] {
        &self.unseen
    }

    /// Every folder that is not opaque.
    pub fn list(&mut self) -> io::Result<Vec<Arc<Folder>>> {
        fs::read_dir(&self.root)?;
        let all = self.walk(&RepoPath::root(), &self.outer_rules(), SystemTime::now());
        self.known = all.iter().cloned().collect();
        Ok(all.into_iter().map(|(_, folder)| folder).collect())
    }

    /// For each file, which need not exist, whether an ignore file names it or a folder around it.
    pub fn are_ignored(&self, files: &[&RepoPath]) -> Vec<bool> {
        // `None` for an ignored folder.
        let mut inside: HashMap<RepoPath, Option<Rules>> = HashMap::new();
        let outer = self.outer_rules();
        let is_ignored = |file: &&RepoPath| {
            let mut rules = Some(outer.clone());
            for folder in Vec::from_iter(file.parent().ancestors()).into_iter().rev() {
                let on_disk = folder.on_disk(&self.root);
                let enter = || {
                    rules
                        .filter(|rules| folder.is_root() || !rules.ignore(&on_disk, true))
                        .map(|rules| self.with_own(rules, &on_disk))
                };
                rules = inside.entry(folder.clone()).or_insert_with(enter).clone();
            }
            rules.is_none_or(|rules| rules.ignore(&file.on_disk(&self.root), false))
        };
        files.iter().map(is_ignored).collect()
    }

    fn walk(&self, path: &RepoPath, outer: &Rules, now: SystemTime) -> Vec<(RepoPath, Arc<Folder>)> {
        let on_disk = path.on_disk(&self.root);
        let Ok(about) = fs::symlink_metadata(&on_disk) else { return Vec::new() };
        let stamp = stamp_of(&about);
        let known = self.known.get(path).filter(|known| known.read_at.is_some_and(|(then, _)| then == stamp));
        let own = known.is_none_or(|known| known.has_ignore_file).then(|| self.with_own(outer.clone(), &on_disk));
        let rules = own.as_ref().unwrap_or(outer);
        let folder = known.filter(|known| known.read_at == Some((stamp, rules.key))).cloned().unwrap_or_else(|| {
            let read_at = is_settled(&about, now).then_some((stamp, rules.key));
            Arc::new(Folder { read_at, ..self.read(path, rules) })
        });
        let mut all: Vec<_> = folder.folders.par_iter().flat_map_iter(|inner| self.walk(inner, rules, now)).collect();
        all.push((path.clone(), folder));
        all
    }

    fn read(&self, path: &RepoPath, rules: &Rules) -> Folder {
        let mut folder = Folder::default();
        for child in fs::read_dir(path.on_disk(&self.root)).into_iter().flatten().flatten() {
            let (path, Ok(kind)) = (path.child(child.file_name()), child.file_type()) else { continue };
            let ignored = rules.ignore(&child.path(), kind.is_dir());
            folder.has_ignore_file |= path.name() == ".gitignore";
            if path.name() == ".git" {
                folder.repository = Some(path);
            } else if self.unseen.contains(&path) {
                continue;
            } else if self.secrets.layout.is_dependency_folder(path.name()) || (kind.is_dir() && ignored) {
                folder.opaque.push(path);
            } else if kind.is_dir() {
                folder.folders.push(path);
            } else if kind.is_file() || kind.is_symlink() {
                folder.secrets.extend(self.secrets.contains(&path).then(|| path.clone()));
                folder.local_settings.extend((ignored && is_settings(&path)).then(|| path.clone()));
                folder.files.push((path, ignored));
            }
        }
        folder
    }

    /// The rules that reach the root from outside it.
    fn outer_rules(&self) -> Rules {
        let root = &self.root;
        let Some(top) = Git::top_of(root) else { return Rules::default() };
        let excluded = self.with_file(Rules::default(), top, &Git::common_folder(top).join("info/exclude"));
        let above: Vec<&Path> = root.ancestors().skip(1).take_while(|folder| folder.starts_with(top)).collect();
        let rules = above.into_iter().rfold(excluded, |rules, folder| self.with_own(rules, folder));
        // A project inside an ignored folder is no part of the repo around it.
        let disowns = |rules: &Arc<Gitignore>| rules.matched_path_or_any_parents(root, true).is_ignore();
        if root != top && rules.all.iter().any(disowns) { Rules::default() } else { rules }
    }

    fn with_own(&self, rules: Rules, folder: &Path) -> Rules {
        self.with_file(rules, folder, &folder.join(".gitignore"))
    }

    fn with_file(&self, mut rules: Rules, folder: &Path, file: &Path) -> Rules {
        let Ok(text) = fs::read(file) else { return rules };
        let mut hasher = DefaultHasher::new();
        (file, text).hash(&mut hasher);
        let mut compiled = self.ignore_files.lock().unwrap_or_else(PoisonError::into_inner);
        let own = compiled.entry(hasher.finish()).or_insert_with(|| {
            let mut builder = GitignoreBuilder::new(folder);
            // Like git, pass over a line that is not a valid pattern.
            let _ = builder.add(file);
            Arc::new(builder.build().unwrap_or_else(|_| Gitignore::empty()))
        });
        rules.all.push(own.clone());
        rules.key = rules.key.wrapping_add(hasher.finish());
        rules
    }
}
