//! Moving a file or a folder, with the imports in it and of it.

use std::collections::BTreeMap;
use std::sync::Arc;

use forge_seam::{EntryKind, RepoPath, VisibleFiles};
use forge_ts_graph::Resolver;
use forge_ts_syntax::files::{has_code, is_source, stem};
use forge_ts_syntax::{Ending, Scopes, Splice, spliced};
use forge_ts_tools::Context;
use oxc::semantic::NodeId;
use rayon::prelude::*;

use crate::draft::Draft;

pub fn move_files<'a>(
    cx: &Context,
    visible: &'a VisibleFiles,
    from: &RepoPath,
    to: &RepoPath,
) -> Result<Draft<'a>, String> {
    let (tree, mut draft) = (&visible.tree, Draft::new(visible));
    let moves = moves(visible, from, to)?;
    let arrivals = moves.iter().map(|(old, new)| (new.clone(), tree.file(old)));
    let after = Arc::new(tree.with(moves.keys().map(|old| (old.clone(), None)).chain(arrivals)));
    let [before, after] = [tree, &after].map(|tree| Resolver::new(&cx.root, tree));
    let moved = |path: &RepoPath| moves.get(path).unwrap_or(path).clone();
    let rewritten = |path: &RepoPath| {
        let text = tree.text(path)?;
        let update = |specifier: &str| {
            let target = before.resolve(path, specifier).or_else(|| {
                // An asset that git ignores, or an output that is not built yet.
                path.parent().join(specifier).filter(|_| specifier.starts_with('.') && moves.contains_key(path))
            })?;
            let is_touched = moves.contains_key(path) || moves.contains_key(&target);
            is_touched.then(|| respell(&after, (specifier, &target), &moved(path), &moved(&target)))
        };
        let splices = Scopes::read(path, &text, |scopes| with_specifiers(scopes, update))?;
        (!splices.is_empty()).then(|| (path.clone(), spliced(&text, splices)))
    };
    let code: Vec<&RepoPath> = tree.paths().filter(|path| has_code(path)).collect();
    for (path, text) in code.into_par_iter().filter_map(rewritten).collect::<Vec<_>>() {
        draft.put(&path, text)?;
    }
    moves.iter().for_each(|(old, new)| draft.relocate(old, new));
    let old = if tree.contains(from) { format!("{}.", stem(from)) } else { format!("{from}/") };
    draft.note_leftovers("The old path", |text| text.contains(&old));
    Ok(draft)
}

fn moves(visible: &VisibleFiles, from: &RepoPath, to: &RepoPath) -> Result<BTreeMap<RepoPath, RepoPath>, String> {
    let tree = &visible.tree;
    let is_into_a_folder = tree.contains(from) && to.extension().is_empty() && !from.extension().is_empty();
    let to = if is_into_a_folder { to.child(from.name()) } else { to.clone() };
    let mut moves: BTreeMap<_, _> =
        tree.paths().filter_map(|path| Some((path.clone(), to.join(path.within(from)?)?))).collect();
    let snapshot = |test: &RepoPath| test.parent().child("__snapshots__").child(format!("{}.snap", test.name()));
    moves.extend(tree.contains(&snapshot(from)).then(|| (snapshot(from), snapshot(&to))));
    if moves.is_empty() || to.within(from).is_some() {
        return Err(if moves.is_empty() {
            format!("{from} does not exist")
        } else {
            format!("{from} cannot move to {to}")
        });
    }
    match moves.iter().find(|(old, new)| tree.contains(new) || tree.entries()[*old].kind != EntryKind::File) {
        Some((_, new)) if tree.contains(new) => {
            Err(format!("{new} exists already. To move a declaration into it, give `symbol`"))
        }
        Some((old, _)) => Err(format!("{old} is a symlink or an executable. Move it with the shell first")),
        None => Ok(moves),
    }
}

fn with_specifiers(scopes: &Scopes, update: impl Fn(&str) -> Option<String>) -> Vec<Splice> {
    let splice = |(node, written): (NodeId, &str)| {
        let specifier = written.split('?').next()?;
        let start = scopes.span(node).start as usize + 1;
        Some((start..start + specifier.len(), update(specifier).filter(|new| new != specifier)?))
    };
    scopes.specifiers().filter_map(splice).collect()
}

/// How `user` names `target`, in the manner in which a specifier named another file: with its ending, and its alias if that fits.
pub fn respell(
    resolver: &Resolver,
    (specifier, other): (&str, &RepoPath),
    user: &RepoPath,
    target: &RepoPath,
) -> String {
    let leads_there = |specifier: &String| resolver.resolve(user, specifier).as_ref() == Some(target);
    let ending = if other.extension().is_empty() { Ending::Own } else { Ending::of(specifier, other) };
    let ending = if ending == Ending::Own && forge_ts_syntax::files::is_javascript(other) && is_source(target) {
        Ending::Output
    } else {
        ending
    };
    let (old, new) = (ending.spell(other), ending.spell(target));
    let tails = std::iter::once(0).chain(old.match_indices('/').map(|(at, _)| at + 1));
    let aliased = tails
        .filter(|_| !specifier.starts_with('.'))
        .filter_map(|at| Some(format!("{}{}", specifier.strip_suffix(&old[at..])?, new.strip_prefix(&old[..at])?)));
    std::iter::once(specifier.to_owned())
        .chain(aliased)
        .find(leads_there)
        .unwrap_or_else(|| ending.relative(user, target))
}
