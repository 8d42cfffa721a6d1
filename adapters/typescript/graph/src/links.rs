//! Which file uses which names of which other, with barrels seen through.

use std::collections::{HashMap, HashSet};

use forge_seam::RepoPath;
use rayon::prelude::*;

use crate::View;

pub struct Link {
    pub user: RepoPath,
    /// The file that declares the name.
    pub provider: RepoPath,
    /// `None` if it is not known which names are used.
    pub name: Option<String>,
}

impl View {
    pub fn links(&self) -> Vec<Link> {
        let exports: HashMap<&RepoPath, HashMap<&str, (&RepoPath, &str)>> =
            self.nodes.par_iter().map(|(path, _)| (path, self.exports_of(path, &mut HashSet::new()))).collect();
        let of_user = |(user, node): (&RepoPath, &super::Node)| {
            let mut links = Vec::new();
            for alias in &node.module.imports {
                let Some((target, offered)) =
                    node.targets[alias.request].as_ref().and_then(|path| exports.get_key_value(path))
                else {
                    continue;
                };
                let used: Vec<&(&RepoPath, &str)> = match (&alias.theirs, &alias.ours) {
                    (Some(name), _) => offered.get(name.as_str()).into_iter().collect(),
                    (None, Some(space)) => {
                        let taken = offered.iter().filter(|(name, _)| !node.module.uses_of(&[space, name]).is_empty());
                        taken.map(|(_, origin)| origin).collect()
                    }
                    (None, None) => Vec::new(),
                };
                let link = |provider: &RepoPath, name: Option<&str>| Link {
                    user: user.clone(),
                    provider: provider.clone(),
                    name: name.map(Into::into),
                };
                links.extend(used.is_empty().then(|| link(target, None)));
                links.extend(used.into_iter().map(|(provider, name)| link(provider, Some(name))));
            }
            links.sort_by(|one, other| (&one.provider, &one.name).cmp(&(&other.provider, &other.name)));
            links
        };
        self.nodes.par_iter().flat_map_iter(of_user).collect()
    }

    /// Each name that `path` offers, with the file that declares it and its name there.
    fn exports_of<'a>(
        &'a self,
        path: &'a RepoPath,
        open: &mut HashSet<&'a RepoPath>,
    ) -> HashMap<&'a str, (&'a RepoPath, &'a str)> {
        const MOST_BARRELS: usize = 2000;
        let Some(node) = self.nodes.get(path).filter(|_| open.len() < MOST_BARRELS && open.insert(path)) else {
            return HashMap::new();
        };
        let (module, mut offered, mut inner) = (&node.module, HashMap::new(), HashMap::new());
        let passed_on = module.exports.iter().filter_map(|(local, exported)| {
            Some((module.imports.iter().find(|alias| alias.ours.as_ref() == Some(local))?, Some(exported)))
        });
        for (alias, ours) in module.reexports.iter().map(|alias| (alias, alias.ours.as_ref())).chain(passed_on) {
            let Some(target) = &node.targets[alias.request] else { continue };
            let mut theirs =
                || inner.entry(target).or_insert_with(|| std::rc::Rc::new(self.exports_of(target, open))).clone();
            match (&alias.theirs, ours) {
                (Some(name), Some(ours)) => {
                    _ = offered.insert(ours.as_str(), theirs().get(name.as_str()).copied().unwrap_or((target, name)))
                }
                (None, Some(ours)) => _ = offered.insert(ours.as_str(), (target, ours.as_str())),
                (_, None) => offered.extend(theirs().iter().map(|(name, origin)| (*name, *origin))),
            }
        }
        module
            .exports
            .iter()
            .for_each(|(local, exported)| _ = offered.entry(exported.as_str()).or_insert((path, local.as_str())));
        offered
    }
}
