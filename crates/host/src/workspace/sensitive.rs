//! Finding the repo's secrets, to hide them from commands and to mask them in text.

use std::collections::BTreeSet;
use std::fs;
use std::sync::{Arc, MutexGuard, PoisonError};

use forge_seam::RepoPath;

use super::Workspace;
use crate::scan::{Folder, Scanner};
use crate::secrets::is_only_settings;
use crate::{Git, Masker, in_place};

const LARGEST_FILE: u64 = 1 << 20;
const MOST_SETTINGS: usize = 100;

#[derive(Default)]
pub struct Sensitive {
    /// As of the latest listing.
    secrets: Vec<RepoPath>,
    local_settings: Vec<RepoPath>,
    /// The secret files in ignored folders, as of the latest survey.
    hidden: Vec<RepoPath>,
    in_history: Option<Masker>,
}

impl Sensitive {
    pub fn note(&mut self, folders: &[Arc<Folder>]) {
        self.secrets = folders.iter().flat_map(|folder| folder.secrets.clone()).collect();
        // The root comes last.
        self.local_settings =
            folders.iter().rev().flat_map(|folder| folder.local_settings.clone()).take(MOST_SETTINGS).collect();
    }
}

impl Workspace {
    pub(super) fn sensitive(&self) -> MutexGuard<'_, Sensitive> {
        self.sensitive.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn children(&self, folder: &RepoPath) -> impl Iterator<Item = RepoPath> {
        const MOST: usize = 2000;
        fs::read_dir(folder.on_disk(&self.root))
            .into_iter()
            .flatten()
            .flatten()
            .take(MOST)
            .map(|child| folder.child(child.file_name()))
    }

    /// A folder that is a secret as a whole stands for its files. Of a large ignored one, only the top is looked at.
    pub(super) fn find_secrets(&self, scanner: &Scanner, folders: &[Arc<Folder>]) {
        let ignored = folders.iter().flat_map(|folder| &folder.opaque).filter(|path| !self.is_dependency_folder(path));
        let inside = |folder: &RepoPath| {
            scanner.files_if_small(folder).unwrap_or_else(|| self.children(folder).chain([folder.clone()]).collect())
        };
        let mut sensitive = self.sensitive();
        sensitive.hidden = ignored.flat_map(inside).filter(|path| self.is_secret(path)).collect();
        let all = sensitive
            .secrets
            .iter()
            .chain(&sensitive.hidden)
            .filter(|path| !is_only_settings(self.layout, path, &self.root));
        let outermost =
            |path: &RepoPath| path.ancestors().filter(|above| !above.is_root() && self.is_secret(above)).last();
        let secrets: BTreeSet<RepoPath> = all.filter_map(outermost).collect();
        drop(sensitive);
        self.protected().secrets = Vec::from_iter(secrets);
    }

    /// Knows the secrets in the environment, at the top of the repo, and in the files that scans have met.
    pub fn masker(&self) -> Masker {
        let mut masker = Masker::default();
        masker.learn_environment(&self.root);
        let text = |path: &RepoPath| {
            let file = Some(path.on_disk(&self.root))
                .filter(|file| file.metadata().is_ok_and(|found| found.is_file() && found.len() < LARGEST_FILE))?;
            Some(String::from_utf8_lossy(&fs::read(file).ok()?).into_owned())
        };
        let root = RepoPath::root();
        let (sensitive, at_the_top) = (self.sensitive(), self.children(&root).filter(|path| self.is_secret(path)));
        let secrets: BTreeSet<RepoPath> =
            at_the_top.chain(sensitive.secrets.iter().chain(&sensitive.hidden).cloned()).collect();
        secrets.iter().filter_map(text).for_each(|text| masker.learn_secret_file(&text));
        sensitive.local_settings.iter().filter_map(text).for_each(|text| masker.learn_settings(&text));
        sensitive.in_history.iter().for_each(|earlier| masker.adopt(earlier));
        masker
    }

    /// Has later maskers know the secret files that were once committed. It reads git's history the first time.
    pub fn learn_secrets_in_history(&self) {
        if self.sensitive().in_history.is_none() {
            let versions =
                Git::at(&self.root).and_then(|git| in_place(|| git.versions_of(|path| self.is_secret(path))).ok());
            let mut masker = Masker::default();
            let small = versions.iter().flatten().filter(|bytes| (bytes.len() as u64) < LARGEST_FILE);
            small.for_each(|bytes| masker.learn_secret_file(&String::from_utf8_lossy(bytes)));
            self.sensitive().in_history = Some(masker);
        }
    }
}
