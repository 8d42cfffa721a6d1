//! From a symbol's name to a place in the code.

use forge_seam::{RepoPath, Symbol, VisibleFiles};
use forge_ts_syntax::declarations::{Declaration, Rank, declarations, name_of};
use forge_ts_syntax::files::{has_code, is_foreign, is_test_support};
use forge_ts_syntax::{Scopes, has_word};
use oxc::semantic::NodeId;
use rayon::prelude::*;

/// Where an identifier starts, in bytes from after any BOM.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Occurrence {
    pub path: RepoPath,
    pub at: u32,
}

pub struct Located {
    pub name: String,
    /// All that the name may mean. If it is empty, only the compiler knows what `occurrence` refers to.
    pub declared: Vec<(RepoPath, Declaration)>,
    pub occurrence: Occurrence,
}

/// The code files that hold `word`, with their texts.
pub fn mentioning(visible: &VisibleFiles, word: &str) -> Vec<(RepoPath, String)> {
    let code: Vec<&RepoPath> = visible.paths().filter(|path| has_code(path)).collect();
    let read = |path: &RepoPath| Some((path.clone(), visible.tree.text(path).filter(|text| has_word(text, word))?));
    code.into_par_iter().filter_map(read).collect()
}

pub fn locate(visible: &VisibleFiles, symbol: &Symbol) -> Result<Located, String> {
    let written = symbol.name.trim().trim_matches('`').trim_end_matches("()");
    let mut parts = written.rsplit('.');
    let (name, owner) = match (parts.next().unwrap_or_default(), parts.next()) {
        ("constructor", Some(class)) => (class, None),
        pair => pair,
    };
    if name.is_empty() {
        return Err("give `symbol`, a name such as `total` or `Cart.add`".into());
    }
    let mut files = mentioning(visible, name);
    files.retain(|(path, _)| symbol.path.as_ref().is_none_or(|given| path.within(given).is_some()));
    let priority = |path: &RepoPath| (is_foreign(path), is_test_support(path));
    files.sort_by_key(|(path, _)| priority(path));
    let declared_in = |(path, text): &(RepoPath, String)| {
        let all = declarations(path, text, |other| other == name).into_iter();
        let owned = all.filter(|found| owner.is_none_or(|owner| found.owner.as_deref() == Some(owner)));
        owned.map(|found| (path.clone(), found)).collect::<Vec<_>>()
    };
    let mut declared: Vec<(RepoPath, Declaration)> = files.par_iter().flat_map_iter(declared_in).collect();
    let order = |(path, found): &(RepoPath, Declaration)| (found.rank > Rank::Member, priority(path), found.rank);
    let best = declared.iter().map(order).min();
    declared.retain(|one| Some(order(one)) == best);
    let used = |kind: UseKind| {
        files.iter().find_map(|(path, text)| {
            let at = Scopes::read(path, text, |scopes| first_use(scopes, (owner, name), kind)).flatten()?;
            Some(Occurrence { path: path.clone(), at })
        })
    };
    let own = declared.first().map(|(path, found)| Occurrence { path: path.clone(), at: found.at });
    let imported = (best.is_none_or(|(.., rank)| rank > Rank::TopLevel)).then(|| used(UseKind::Imported)).flatten();
    declared.retain(|_| imported.is_none());
    let occurrence =
        imported.or(own).or_else(|| used(UseKind::AsWritten)).or_else(|| used(UseKind::AnyMember)).ok_or_else(
            || match &symbol.path {
                Some(path) => {
                    format!("{path} neither declares nor uses `{written}`. Leave `path` out to look everywhere")
                }
                None => format!("no code declares or uses `{written}`. `search` finds text"),
            },
        )?;
    Ok(Located { name: name.into(), declared, occurrence })
}

#[derive(Clone, Copy)]
enum UseKind {
    Imported,
    AsWritten,
    /// Of whatever, in a file that mentions the owner.
    AnyMember,
}

fn first_use(scopes: &Scopes, (owner, name): (Option<&str>, &str), kind: UseKind) -> Option<u32> {
    let fits = |node: &NodeId| {
        let (parent, is_member) =
            (scopes.parent(*node), scopes.text[..scopes.span(*node).start as usize].ends_with('.'));
        match (kind, owner) {
            (UseKind::Imported, _) => {
                owner.is_none() && scopes.kind(scopes.parent(parent)).as_import_declaration().is_some()
            }
            (_, None) => true,
            (UseKind::AsWritten, Some(owner)) => {
                is_member && scopes.children(parent).next().is_some_and(|object| scopes.source(object) == owner)
            }
            (UseKind::AnyMember, Some(owner)) => is_member && has_word(scopes.text, owner),
        }
    };
    scopes.all().filter(|node| name_of(scopes, *node) == Some(name)).find(fits).map(|node| scopes.span(node).start)
}

impl Located {
    /// Overloads, and a type and a value of one name, are one symbol.
    pub fn ensure_one(&self) -> Result<(), String> {
        let mut meanings: Vec<_> = self.declared.iter().collect();
        meanings.dedup_by_key(|(path, found)| (path, &found.owner));
        let describe = |(path, found): &&(RepoPath, Declaration)| {
            let owner = found.owner.as_ref().map(|owner| format!("{owner}.")).unwrap_or_default();
            format!("{owner}{} in {path}:{}", found.name, found.line)
        };
        let listed: Vec<String> = meanings.iter().take(8).map(describe).collect();
        let (name, count, listed) = (&self.name, meanings.len(), listed.join(", "));
        (count <= 1).then_some(()).ok_or(format!(
            "`{name}` is declared in {count} places: {listed}. Say which, with `path` or as `Owner.{name}`"
        ))
    }
}
