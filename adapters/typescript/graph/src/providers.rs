//! Where a name that a file lacks could come from.

use std::collections::BTreeSet;

use forge_seam::RepoPath;
use forge_ts_syntax::Ending;
use forge_ts_syntax::files::{is_declaration, is_foreign, is_source, is_test_support};

use crate::View;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    File(RepoPath),
    Package(String),
}

pub struct Provider {
    pub origin: Origin,
    pub ending: Ending,
}

impl View {
    /// The one file of `user`'s package that exports `name`, or the one package that other files take it from.
    pub fn only_provider(&self, user: &RepoPath, name: &str) -> Option<Provider> {
        let tree = self.tree.as_ref()?;
        let package = |path: &RepoPath| path.ancestors().find(|dir| tree.contains(&dir.child("package.json")));
        let (own, mut origins) = (package(user), BTreeSet::new());
        let is_usable =
            |path: &RepoPath| is_source(path) && !is_foreign(path) && (is_test_support(user) || !is_test_support(path));
        for (path, node) in self.nodes.iter().filter(|(path, _)| is_usable(path) && package(path) == own) {
            let module = &node.module;
            let imported = module.imports.iter().find(|alias| alias.ours.as_deref() == Some(name));
            match imported {
                Some(alias) if node.targets[alias.request].as_ref().is_none_or(|target| package(target) != own) => {
                    // A default or a renamed import is not offered, but it is a rival.
                    let request = Some(&module.requests[alias.request])
                        .filter(|request| alias.theirs.as_deref() == Some(name) && !request.starts_with('.'))?;
                    origins.insert(Origin::Package(request.clone()));
                }
                None if path != user
                    && !is_declaration(path)
                    && module.exports.iter().any(|(_, exported)| exported == name) =>
                {
                    origins.insert(Origin::File(path.clone()));
                }
                _ => {}
            }
        }
        let origin = origins.pop_first().filter(|_| origins.is_empty())?;
        Some(Provider { origin, ending: self.usual_ending(user) })
    }

    /// How relative imports end in `user`, or else in the nearest file that has one.
    pub fn usual_ending(&self, user: &RepoPath) -> Ending {
        let in_file = |node: &super::Node| {
            let mut requests =
                node.module.requests.iter().zip(&node.targets).filter(|(request, _)| request.starts_with('.'));
            requests.find_map(|(request, target)| match target.as_ref().filter(|target| is_source(target))? {
                target if forge_ts_syntax::files::is_javascript(target) && request.ends_with("js") => {
                    Some(Ending::Output)
                }
                target => Some(Ending::of(request, target)),
            })
        };
        let within = |place: RepoPath| {
            self.nodes.iter().filter(|(path, _)| path.within(&place).is_some()).find_map(|(_, node)| in_file(node))
        };
        user.ancestors().find_map(within).unwrap_or_default()
    }
}
