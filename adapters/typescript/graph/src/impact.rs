//! From an edit to the statements that may break.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ops::RangeInclusive;

use forge_seam::{RepoPath, Tree};

use crate::View;
use crate::module::{LOADED, Module, Statement, Use};

/// For each file, the runs of lines to look at.
pub type Regions = BTreeMap<RepoPath, Vec<RangeInclusive<u32>>>;

/// A name as a file declares it, or as it exports it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Named {
    Local(RepoPath, Vec<String>),
    Exported(RepoPath, Vec<String>),
}

/// How many declarations are followed outward from an edit.
pub(super) const MOST_FOLLOWED: usize = 200;

impl View {
    /// The names whose statements differ by `key` between `since` and now, and the statements that are new.
    pub(super) fn edits_in(
        &self,
        since: &Tree,
        path: &RepoPath,
        key: fn(&Statement) -> u64,
    ) -> (Vec<Named>, Vec<usize>) {
        let empty = Module::default();
        let then = self.module_in(since, path);
        let (then, now) =
            (then.as_deref().unwrap_or(&empty), self.nodes.get(path).map_or(&empty, |node| &*node.module));
        let only_in = |one: &Module, other: &Module| -> Vec<usize> {
            let others: HashSet<u64> = other.statements.iter().map(key).collect();
            (0..one.statements.len()).filter(|&index| !others.contains(&key(&one.statements[index]))).collect()
        };
        let (gone, new) = (only_in(then, now), only_in(now, then));
        let names: BTreeSet<&String> = gone
            .iter()
            .flat_map(|&index| &then.statements[index].names)
            .chain(new.iter().flat_map(|&index| &now.statements[index].names))
            .collect();
        let mut named: Vec<Named> =
            names.iter().map(|name| Named::Local(path.clone(), vec![(*name).clone()])).collect();
        let passed_on =
            then.reexports.iter().filter_map(|alias| alias.ours.as_ref()).filter(|name| names.contains(name));
        let withdrawn = then.exports.iter().filter(|export| !now.exports.contains(export)).map(|(_, name)| name);
        named.extend(withdrawn.chain(passed_on).map(|name| Named::Exported(path.clone(), vec![name.clone()])));
        (named, new)
    }

    /// The statements that use a name, seeing through every re-export and namespace on the way.
    pub(super) fn users_of(&self, start: Named) -> Vec<(&RepoPath, Use)> {
        let mut users = Vec::new();
        let mut seen = HashSet::from([start.clone()]);
        let mut pending = vec![start];
        let behind = |first: &String, rest: &[String]| [std::slice::from_ref(first), rest].concat();
        while let Some(named) = pending.pop() {
            let mut next = Vec::new();
            match &named {
                Named::Local(file, path) => {
                    let Some((file, node)) = self.nodes.get_key_value(file) else { continue };
                    users.extend(
                        node.module
                            .uses_of(&path.iter().map(String::as_str).collect::<Vec<_>>())
                            .iter()
                            .map(|found| (file, *found)),
                    );
                    let exported = node.module.exports.iter().filter(|(local, _)| *local == path[0]);
                    next.extend(exported.map(|(_, name)| Named::Exported(file.clone(), behind(name, &path[1..]))));
                }
                Named::Exported(file, path) => {
                    for (importer, node) in
                        self.importers_of(file).filter_map(|importer| self.nodes.get_key_value(importer))
                    {
                        let Module { imports, reexports, requests, statements, .. } = &*node.module;
                        let all = imports
                            .iter()
                            .map(|alias| (alias, false))
                            .chain(reexports.iter().map(|alias| (alias, true)));
                        for (alias, is_passed_on) in
                            all.filter(|(alias, _)| node.targets[alias.request].as_ref() == Some(file))
                        {
                            let ours = match (&alias.theirs, &alias.ours) {
                                (Some(theirs), Some(ours)) if *theirs == path[0] => behind(ours, &path[1..]),
                                (None, Some(ours)) => behind(ours, path),
                                (None, None) if !is_passed_on => {
                                    vec![LOADED.to_owned(), requests[alias.request].clone()]
                                }
                                (None, None) if path[0] != "default" => path.clone(),
                                _ => continue,
                            };
                            // The import itself is what fails when the name is gone.
                            let naming = statements
                                .iter()
                                .position(|statement| statement.names.contains(&ours[0]))
                                .filter(|_| alias.theirs.is_some() && path.len() == 1);
                            users.extend(naming.map(|index| (importer, Use::by_import(index))));
                            next.push(if is_passed_on {
                                Named::Exported(importer.clone(), ours)
                            } else {
                                Named::Local(importer.clone(), ours)
                            });
                        }
                    }
                }
            }
            let is_short =
                |named: &Named| matches!(named, Named::Local(_, path) | Named::Exported(_, path) if path.len() <= 4);
            pending.extend(next.into_iter().filter(|named| is_short(named) && seen.insert(named.clone())));
        }
        users
    }

    pub(super) fn statement(&self, file: &RepoPath, index: usize) -> &Statement {
        &self.nodes[file].module.statements[index]
    }

    /// The statements of the edited files that are new.
    pub fn edited_regions(&self, since: &Tree, edited: &[RepoPath]) -> Regions {
        let lines = |path: &RepoPath| {
            self.edits_in(since, path, |statement| statement.text)
                .1
                .into_iter()
                .map(|index| self.statement(path, index).lines.clone())
                .collect()
        };
        edited.iter().map(|path| (path.clone(), lines(path))).collect()
    }

    /// The files with an import that leads nowhere, and that names one of the `edited` files which are gone.
    fn orphaned_by(&self, edited: &[RepoPath]) -> Regions {
        let last_word = |path: &str| {
            let bare = path.rsplit('/').find(|part| part.split('.').next() != Some("index")).unwrap_or(path);
            bare.split('.').next().unwrap_or(bare).to_owned()
        };
        let gone: BTreeSet<String> =
            edited.iter().filter(|path| !self.nodes.contains_key(*path)).map(|path| last_word(path.as_str())).collect();
        let orphans = self.nodes.iter().filter(|(_, node)| {
            let mut imports = node.module.requests.iter().zip(&node.targets);
            !gone.is_empty() && imports.any(|(request, target)| target.is_none() && gone.contains(&last_word(request)))
        });
        orphans.map(|(path, _)| (path.clone(), Vec::new())).collect()
    }

    /// The statements that use what an edit has given another type: first directly, then by way of those.
    pub fn rings_of_users(&self, since: &Tree, edited: &[RepoPath]) -> [Regions; 2] {
        let mut names: Vec<Named> =
            edited.iter().flat_map(|path| self.edits_in(since, path, |statement| statement.shape).0).collect();
        let mut seen = HashSet::new();
        let mut orphans = self.orphaned_by(edited);
        [(); 2].map(|()| {
            let mut ring = std::mem::take(&mut orphans);
            for (file, found) in
                std::mem::take(&mut names).into_iter().take(MOST_FOLLOWED).flat_map(|named| self.users_of(named))
            {
                let statement = self.statement(file, found.statement as usize);
                if seen.insert((file, found.statement)) {
                    ring.entry(file.clone()).or_default().push(statement.lines.clone());
                    names.extend(
                        statement
                            .names
                            .iter()
                            .filter(|_| found.is_visible)
                            .map(|name| Named::Local(file.clone(), vec![name.clone()])),
                    );
                }
            }
            ring
        })
    }
}
