//! Answering `navigate`.

use std::collections::BTreeSet;

use forge_host::in_place;
use forge_seam::{Aspect, Location, Lookup, RepoPath, Symbol, count};
use forge_ts_syntax::declarations::{Declaration, Rank, declarations, function_around, name_of};
use forge_ts_syntax::{Lines, Scopes};
use oxc::ast::AstType;
use oxc::semantic::NodeId;
use tracing::instrument;

use crate::checker::{Checker, offsets};
use crate::locate::{Located, Occurrence, locate};

const MOST_DECLARATIONS: usize = 12;

#[instrument(name = "lookup", level = "debug", skip_all, fields(symbol = symbol.name))]
pub async fn lookup(checker: &Checker<'_>, symbol: &Symbol, aspect: Aspect) -> Result<Lookup, String> {
    if aspect == Aspect::Outline
        && symbol.name.is_empty()
        && let Some(path) = &symbol.path
    {
        return in_place(|| outline(checker, path, None));
    }
    let located = in_place(|| locate(checker.visible, symbol))?;
    match aspect {
        Aspect::Definition | Aspect::Source if located.declared.is_empty() => {
            through_imports(checker, &located, aspect).await
        }
        Aspect::Definition | Aspect::Source => {
            let shown = located.declared.iter().take(MOST_DECLARATIONS);
            let more = located.declared.len().saturating_sub(MOST_DECLARATIONS);
            let text = if more > 0 { format!("{more} more are not shown; give `path`.") } else { String::new() };
            Ok(Lookup { text, places: shown.map(|(path, found)| location_of(path, found, aspect)).collect() })
        }
        _ if let Err(unclear) = located.ensure_one() => Err(unclear),
        Aspect::Outline if located.declared.is_empty() => through_imports(checker, &located, Aspect::Source).await,
        Aspect::Outline => in_place(|| outline(checker, &located.occurrence.path, Some(&located.name))),
        Aspect::Type => match checker.type_at(&located.occurrence).await? {
            // Of an interface or a class, the compiler only gives the name back.
            own if own.trim_start_matches("typeof ").split('<').next() == Some(&located.name) => {
                Box::pin(lookup(checker, symbol, Aspect::Outline)).await
            }
            other => Ok(Lookup { text: format!("{}: {other}", located.name), places: Vec::new() }),
        },
        Aspect::References | Aspect::Callers => {
            let mut occurrences = checker.references(&located).await?.occurrences;
            occurrences.retain(|occurrence| !(checker.visible.is_hidden)(&occurrence.path));
            Ok(in_place(|| uses(checker, &occurrences, aspect)))
        }
    }
}

fn location_of(path: &RepoPath, found: &Declaration, aspect: Aspect) -> Location {
    let lines = if aspect == Aspect::Source { found.lines.clone() } else { found.line..=found.line };
    Location { path: path.clone(), lines, within: None }
}

/// The repo's own declarations are shown as its lines, and those of a dependency as text.
async fn through_imports(checker: &Checker<'_>, located: &Located, aspect: Aspect) -> Result<Lookup, String> {
    let mut all = Lookup::default();
    for extent in checker.declarations(&located.occurrence).await?.iter().take(MOST_DECLARATIONS) {
        let own = RepoPath::below(&checker.cx.root, &extent.file);
        let path = own.clone().or_else(|| RepoPath::new(extent.file.trim_start_matches('/')));
        let is_shown = |path: &RepoPath| !(checker.visible.is_hidden)(path) && forge_ts_syntax::files::is_source(path);
        let Some((path, bytes)) = path.filter(is_shown).zip(in_place(|| std::fs::read(&extent.file)).ok()) else {
            continue;
        };
        let text = String::from_utf8_lossy(&bytes);
        let (text, offset) = (text.trim_start_matches('\u{feff}'), offsets(text.trim_start_matches('\u{feff}')));
        let inside = offset(extent.start) as u32..offset(extent.end) as u32;
        let Some(found) =
            in_place(|| declarations(&path, text, |_| true)).into_iter().find(|found| inside.contains(&found.at))
        else {
            continue;
        };
        let place = location_of(&path, &found, aspect);
        if checker.visible.tree.contains(&path) {
            all.places.push(place);
        } else {
            let lines = text.lines().skip(*found.lines.start() as usize - 1).take(found.lines.clone().count());
            let shown = if aspect == Aspect::Source { lines.collect::<Vec<_>>().join("\n") } else { found.signature };
            all.text +=
                &format!("{}:{}\n{shown}\n", own.as_ref().map_or(extent.file.as_str(), RepoPath::as_str), found.line);
        }
    }
    if all.text.is_empty() && all.places.is_empty() {
        return Err(format!(
            "`{}` is used in {}, but no declaration of it was found",
            located.name, located.occurrence.path
        ));
    }
    Ok(all)
}

fn outline(checker: &Checker, path: &RepoPath, only: Option<&str>) -> Result<Lookup, String> {
    let text = checker.visible.tree.text(path).or_else(|| std::fs::read_to_string(path.on_disk(&checker.cx.root)).ok());
    let mut all = declarations(path, &text.ok_or_else(|| format!("{path} is not a file"))?, |_| true);
    let outer: BTreeSet<String> =
        all.iter().filter(|found| found.owner.is_none()).map(|found| found.name.clone()).collect();
    all.retain(|found| match &found.owner {
        _ if only == Some(&found.name) => true,
        None => only.is_none_or(|name| name == found.name),
        Some(owner) => {
            found.rank <= Rank::Property
                && only.map_or(found.rank == Rank::Member && outer.contains(owner), |name| name == owner)
        }
    });
    all.retain(|found| found.rank != Rank::Local);
    all.dedup_by(|one, other| one.signature == other.signature);
    let line = |found: &Declaration| {
        let indent = if found.owner.is_some() { "  " } else { "" };
        format!("{indent}{}-{}: {}\n", found.lines.start(), found.lines.end(), found.signature)
    };
    let lines: String = all.iter().map(line).collect();
    Ok(Lookup {
        text: format!("{path}\n{}", if all.is_empty() { "(it declares nothing)" } else { &lines }),
        places: Vec::new(),
    })
}

fn uses(checker: &Checker, occurrences: &BTreeSet<Occurrence>, aspect: Aspect) -> Lookup {
    let (occurrences, mut places): (Vec<&Occurrence>, Vec<Location>) = (occurrences.iter().collect(), Vec::new());
    for in_file in occurrences.chunk_by(|one, other| one.path == other.path) {
        let (path, starts) = (&in_file[0].path, BTreeSet::from_iter(in_file.iter().map(|occurrence| occurrence.at)));
        let text = checker.visible.tree.text(path).unwrap_or_default();
        let place = |line: u32, within| Location { path: path.clone(), lines: line..=line, within };
        if aspect == Aspect::References {
            let lines = Lines::of(&text);
            places.extend(starts.iter().map(|at| place(lines.position(*at).0, None)));
            continue;
        }
        Scopes::read(path, &text, |scopes| {
            let named = scopes
                .all()
                .filter(|node| name_of(scopes, *node).is_some() && starts.contains(&scopes.span(*node).start));
            let calls = named.filter(|node| is_called(scopes, *node));
            places.extend(calls.map(|node| place(scopes.place(node).0, function_around(scopes, node))));
        });
    }
    places.sort_by_key(|place| forge_ts_syntax::files::is_test_support(&place.path));
    let files = places.chunk_by(|one, other| one.path == other.path).count();
    let noun = if aspect == Aspect::References { "reference" } else { "call" };
    Lookup { text: format!("{} in {}.", count(places.len(), noun), count(files, "file")), places }
}

fn is_called(scopes: &Scopes, name: NodeId) -> bool {
    use AstType::*;
    let parent = scopes.parent(name);
    let is_member =
        matches!(scopes.kind(parent).ty(), StaticMemberExpression | PrivateFieldExpression | JSXMemberExpression);
    let callee = scopes.wrapped(if is_member && scopes.children(parent).last() == Some(name) { parent } else { name });
    let call = scopes.parent(callee);
    [CallExpression, NewExpression, TaggedTemplateExpression, JSXOpeningElement, Decorator]
        .contains(&scopes.kind(call).ty())
        && scopes.children(call).next() == Some(callee)
}
