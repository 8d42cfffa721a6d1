//! Renaming a symbol wherever the compiler finds it.

use std::collections::BTreeSet;

use forge_host::in_place;
use forge_seam::{RepoPath, Symbol};
use forge_ts_syntax::declarations::{Declaration, declarations, name_of};
use forge_ts_syntax::files::is_component;
use forge_ts_syntax::{Scopes, Splice, has_word, spliced};
use oxc::ast::{AstKind, AstType};
use oxc::semantic::{NodeId, SymbolId};
use oxc::syntax::identifier::is_identifier_name;
use oxc::syntax::keyword::is_reserved_keyword;

use crate::checker::{Checker, References};
use crate::draft::Draft;
use crate::locate::{Located, Occurrence, locate};

struct Renaming<'a> {
    old: &'a str,
    new: &'a str,
    /// A variable, function, class or type, as opposed to a member of something.
    is_binding: bool,
    /// Where it is declared.
    origin: &'a Occurrence,
}

pub async fn rename<'a>(checker: &Checker<'a>, symbol: &Symbol, to: &str) -> Result<Draft<'a>, String> {
    let (located, visible) = (in_place(|| locate(checker.visible, symbol))?, checker.visible);
    located.ensure_one()?;
    let (old, new) = (located.name.as_str(), to.trim().rsplit('.').next().unwrap_or_default());
    let is_binding = |scopes: &Scopes| {
        let mut here = scopes.all().filter(|node| scopes.span(*node).start == located.occurrence.at);
        here.any(|node| symbol_of(scopes, node).is_some_and(|symbol| !is_also_a_member(scopes, symbol)))
    };
    let text = |path: &RepoPath| visible.tree.text(path).unwrap_or_default();
    let is_binding = in_place(|| Scopes::read(&located.occurrence.path, &text(&located.occurrence.path), is_binding))
        .unwrap_or(false);
    let is_valid = is_identifier_name(new.trim_start_matches('#')) && new.starts_with('#') == old.starts_with('#');
    if !is_valid || new == old || (is_binding && is_reserved_keyword(new)) {
        return Err(format!("`{new}` cannot be the new name of `{old}`"));
    }
    let is_taken = |(path, own): &(RepoPath, Declaration)| {
        declarations(path, &text(path), |name| name == new)
            .iter()
            .any(|other| !is_binding && other.owner == own.owner && other.rank == own.rank)
    };
    if in_place(|| located.declared.iter().any(is_taken)) {
        return Err(format!("there is a member `{new}` beside `{old}` already. Choose another name"));
    }
    let references = checker.references(&located).await?;
    if let Some(file) = &references.in_dependency {
        return Err(format!("`{old}` belongs to a dependency ({file}), so it cannot be renamed"));
    } else if references.occurrences.is_empty() {
        return Err(format!("the compiler does not know `{old}` in {}", located.occurrence.path));
    }
    let renaming = Renaming { old, new, is_binding, origin: &located.occurrence };
    in_place(|| rewrite(checker, &renaming, &located, &references))
}

fn rewrite<'a>(
    checker: &Checker<'a>,
    renaming: &Renaming,
    located: &Located,
    references: &References,
) -> Result<Draft<'a>, String> {
    let (&Renaming { old, is_binding, .. }, visible) = (renaming, checker.visible);
    let text = |path: &RepoPath| visible.tree.text(path).unwrap_or_default();
    let mut draft = Draft::new(visible);
    let occurrences: Vec<&Occurrence> = references.occurrences.iter().collect();
    for in_file in occurrences.chunk_by(|one, other| one.path == other.path) {
        let (path, starts) = (&in_file[0].path, in_file.iter().map(|occurrence| occurrence.at).collect());
        let text = text(path);
        let splices = Scopes::read(path, &text, |scopes| renaming.splices(scopes, starts));
        draft.put(path, spliced(&text, splices.ok_or_else(|| format!("{path} does not parse. Fix that first"))??))?;
    }
    let exporters: BTreeSet<RepoPath> = occurrences.iter().map(|occurrence| occurrence.path.clone()).collect();
    let is_export = is_binding && located.declared.iter().all(|(_, found)| found.owner.is_none());
    let resolver = std::cell::LazyCell::new(|| forge_ts_graph::Resolver::new(&checker.cx.root, &visible.tree));
    for path in visible.paths().filter(|path| is_export && is_component(path)) {
        // The compiler does not read a component's template, so it keeps the old name for its own use.
        let (text, exports_it) =
            (text(path), |module: &str| resolver.resolve(path, module).is_some_and(|file| exporters.contains(&file)));
        let splices = Scopes::read(path, &text, |scopes| renaming.aliases(scopes, &exports_it)).unwrap_or_default();
        draft.put(path, spliced(&text, splices))?;
    }
    // A member's name is common, and what the compiler misses of one is in a string.
    let is_quoted = |line: &str| ['"', '\'', '`'].iter().any(|quote| line.contains(&format!("{quote}{old}{quote}")));
    draft.note_leftovers(&format!("`{old}`"), |line| if is_binding { has_word(line, old) } else { is_quoted(line) });
    Ok(draft)
}

fn symbol_of(scopes: &Scopes, node: NodeId) -> Option<SymbolId> {
    scopes.kind(node).as_binding_identifier().map_or_else(|| scopes.symbol(node), |binding| binding.symbol_id.get())
}

/// A constructor's `private a`, or an enum's member.
fn is_also_a_member(scopes: &Scopes, symbol: SymbolId) -> bool {
    match scopes.kind(scopes.declaration(symbol)) {
        AstKind::FormalParameter(parameter) => parameter.has_modifier(),
        kind => kind.ty() == AstType::TSEnumMember,
    }
}

/// Whether `node` is the value of `{ a }`, in an object or a pattern.
fn is_shorthand(scopes: &Scopes, node: NodeId) -> bool {
    let above = scopes.ancestors(node).find(|above| scopes.kind(*above).ty() != AstType::AssignmentPattern);
    above.is_some_and(|above| {
        scopes.span(above).start == scopes.span(node).start
            && match scopes.kind(above) {
                AstKind::ObjectProperty(property) => property.shorthand,
                AstKind::BindingProperty(property) => property.shorthand,
                kind => kind.ty() == AstType::AssignmentTargetPropertyIdentifier,
            }
    })
}

impl Renaming<'_> {
    fn splices(&self, scopes: &Scopes, mut starts: BTreeSet<u32>) -> Result<Vec<Splice>, String> {
        let (Self { old, new, .. }, mut splices) = (self, Vec::new());
        let named: Vec<NodeId> = scopes.all().filter(|node| name_of(scopes, *node) == Some(old)).collect();
        let place = |at: u32| at as usize..at as usize + old.len();
        let scoping = scopes.semantic.scoping();
        // What `const { a } = b` makes is another variable, unless it is the one to rename.
        let is_taken_apart = |symbol: SymbolId| {
            let at = scoping.symbol_span(symbol).start;
            (scopes.path, at) != (&self.origin.path, self.origin.at)
                && named.iter().any(|node| scopes.span(*node).start == at && is_shorthand(scopes, *node))
        };
        for &node in &named {
            let (at, symbol) = (scopes.span(node).start, symbol_of(scopes, node));
            let is_variable =
                matches!(scopes.kind(node).ty(), AstType::BindingIdentifier | AstType::IdentifierReference);
            if !is_variable || !starts.remove(&at) {
                continue;
            }
            let is_ours = match symbol {
                Some(symbol) if is_also_a_member(scopes, symbol) => true,
                _ => self.is_binding && !symbol.is_some_and(is_taken_apart),
            };
            if is_ours && self.would_clash(scopes, node) {
                let line = scopes.place(node).0;
                return Err(format!(
                    "`{new}` already means something else at {}:{line}. Choose another name",
                    scopes.path
                ));
            }
            if is_ours
                && new.starts_with(char::is_lowercase)
                && scopes.kind(scopes.parent(node)).ty() == AstType::JSXOpeningElement
            {
                return Err(format!("`{old}` is used as a JSX tag, so its name must start with a capital"));
            }
            let is_key = scopes.kind(node).ty() == AstType::BindingIdentifier || !self.is_binding;
            match (is_shorthand(scopes, node), is_ours) {
                (true, true) => splices.push((place(at), format!("{old}: {new}"))),
                (true, false) if is_key => splices.push((place(at), format!("{new}: {old}"))),
                (false, true) => splices.push((place(at), (*new).into())),
                _ => {}
            }
        }
        // What is left are members, and names in strings and comments.
        Ok(splices.into_iter().chain(starts.into_iter().map(|at| (place(at), (*new).into()))).collect())
    }

    /// The new name would be hidden at `node`, or would hide something that the file uses.
    fn would_clash(&self, scopes: &Scopes, node: NodeId) -> bool {
        let (scoping, scope) = (scopes.semantic.scoping(), scopes.semantic.nodes().get_node(node).scope_id());
        let is_global_in_use = scopes.kind(node).ty() == AstType::BindingIdentifier
            && scoping.root_unresolved_references().keys().any(|name| name.as_str() == self.new);
        is_global_in_use || scoping.find_binding(scope, self.new.into()).is_some()
    }

    fn aliases(&self, scopes: &Scopes, exports_it: &dyn Fn(&str) -> bool) -> Vec<Splice> {
        let taken = scopes.all().filter_map(|node| {
            let (taken, import) =
                (scopes.kind(node).as_import_specifier()?, scopes.kind(scopes.parent(node)).as_import_declaration()?);
            (taken.imported.name() == self.old && exports_it(import.source.value.as_str()?)).then_some(taken)
        });
        let splice = |taken: &oxc::ast::ast::ImportSpecifier| {
            let start = oxc::span::GetSpan::span(&taken.imported).start;
            (start as usize..taken.local.span.end as usize, format!("{} as {}", self.new, taken.local.name))
        };
        taken.map(splice).collect()
    }
}
