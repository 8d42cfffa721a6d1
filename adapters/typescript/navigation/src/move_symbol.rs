//! Moving a top-level declaration to another file, with what it needs and those who need it.

use std::collections::BTreeSet;
use std::sync::Arc;

use forge_host::in_place;
use forge_seam::{EntryKind, RepoPath, VisibleFiles};
use forge_ts_graph::Resolver;
use forge_ts_syntax::declarations::with_its_comment;
use forge_ts_syntax::files::is_source;
use forge_ts_syntax::{Ending, Scopes, Splice, has_word, range, spliced};
use forge_ts_tools::Context;
use oxc::ast::{AstKind, AstType};
use oxc::semantic::{NodeId, SymbolId};
use oxc::span::GetSpan;

use crate::draft::Draft;
use crate::move_file::respell;

struct Move<'a> {
    name: &'a str,
    from: &'a RepoPath,
    to: &'a RepoPath,
    /// For the tree in which both files exist.
    resolver: Resolver,
    ending: Ending,
}

/// A name that the moved code takes from elsewhere.
struct NeededImport {
    local: String,
    /// The export: `default`, `*` or a name.
    theirs: String,
    module: String,
    is_type: bool,
}

/// What leaves the old file.
struct Extracted {
    code: String,
    /// What that declares.
    names: Vec<String>,
    needs: Vec<NeededImport>,
    /// The old file without it.
    rest: String,
    /// A line in the old file's style, for a new file to follow.
    sample: String,
}

pub async fn move_symbol<'a>(
    cx: &Context,
    visible: &'a VisibleFiles,
    name: &str,
    from: &RepoPath,
    to: &RepoPath,
) -> Result<Draft<'a>, String> {
    let tree = &visible.tree;
    let text = in_place(|| tree.text(from)).ok_or_else(|| format!("{from} does not exist"))?;
    if !is_source(from) || !is_source(to) || from == to {
        return Err("`from` and `to` must be two different source files".into());
    }
    let both = Arc::new(tree.with((!tree.contains(to)).then(|| (to.clone(), Some((EntryKind::File, Vec::new()))))));
    let source = from.clone();
    let (ending, importers) = cx
        .graph
        .ask(tree, move |graph| (graph.usual_ending(&source), graph.importers_of(&source).cloned().collect::<Vec<_>>()))
        .await;
    in_place(|| {
        let moving = Move { name, from, to, resolver: Resolver::new(&cx.root, &both), ending };
        rewrite(visible, &moving, &text, &importers)
    })
}

fn rewrite<'a>(
    visible: &'a VisibleFiles,
    moving: &Move,
    text: &str,
    importers: &[RepoPath],
) -> Result<Draft<'a>, String> {
    let (&Move { from, to, .. }, tree) = (moving, &visible.tree);
    let mut draft = Draft::new(visible);
    let unparsed = |path: &RepoPath| format!("{path} does not parse. Fix that first");

    let mut is_reached_whole = false;
    for path in importers.iter().filter(|path| *path != from) {
        let text = tree.text(path).unwrap_or_default();
        let redirected = Scopes::read(path, &text, |scopes| {
            is_reached_whole |= moving.takes_it_whole(scopes);
            moving.redirect(scopes)
        });
        draft.put(path, spliced(&text, redirected.unwrap_or_default()))?;
    }
    let extracted =
        Scopes::read(from, text, |scopes| moving.extract(scopes, is_reached_whole)).ok_or_else(|| unparsed(from))??;
    let present = draft.text(to).unwrap_or_default();
    let arrived = Scopes::read(to, if present.trim().is_empty() { &extracted.sample } else { &present }, |scopes| {
        moving.insert(scopes, &extracted, present.trim().is_empty())
    });
    draft.put(to, arrived.ok_or_else(|| unparsed(to))??)?;
    draft.put(from, extracted.rest)?;
    let old = forge_ts_syntax::files::stem(from).rsplit('/').next().unwrap_or_default();
    draft.note_leftovers("A mock of the old file", |line| line.contains("mock(") && has_word(line, old));
    Ok(draft)
}

fn top_level(scopes: &Scopes, name: &str) -> Option<SymbolId> {
    scopes.semantic.scoping().get_root_binding(name.into())
}

fn statement_around(scopes: &Scopes, node: NodeId) -> NodeId {
    std::iter::once(node)
        .chain(scopes.ancestors(node))
        .find(|above| scopes.parent(*above) == NodeId::ROOT)
        .unwrap_or(node)
}

/// The statements that declare `symbol`: several for overloads, or for a type and a value of one name.
fn statements_of(scopes: &Scopes, symbol: SymbolId) -> BTreeSet<NodeId> {
    let declares = |node: &NodeId| {
        scopes.kind(*node).as_binding_identifier().is_some_and(|binding| binding.symbol_id.get() == Some(symbol))
    };
    scopes.all().filter(declares).map(|node| statement_around(scopes, node)).collect()
}

fn bound_by(scopes: &Scopes, statement: NodeId) -> impl Iterator<Item = SymbolId> {
    let (scoping, bindings) = (
        scopes.semantic.scoping(),
        scopes.subtree(statement).filter_map(|node| scopes.kind(node).as_binding_identifier()),
    );
    bindings
        .filter_map(|binding| binding.symbol_id.get())
        .filter(|symbol| scoping.symbol_scope_id(*symbol) == scoping.root_scope_id())
}

/// Adds the declarations that nothing else uses.
fn with_private_helpers(scopes: &Scopes, mut moved: BTreeSet<NodeId>) -> BTreeSet<NodeId> {
    let is_theirs_alone = |statement: NodeId, moved: &BTreeSet<NodeId>| {
        let users: BTreeSet<NodeId> = bound_by(scopes, statement)
            .flat_map(|symbol| scopes.references(symbol))
            .map(|by| statement_around(scopes, by.node_id()))
            .filter(|user| *user != statement)
            .collect();
        !scopes.kind(statement).is_module_declaration()
            && !is_exported(scopes, statement)
            && !users.is_empty()
            && users.is_subset(moved)
    };
    let candidates = |moved: &BTreeSet<NodeId>| -> BTreeSet<NodeId> {
        let used = moved.iter().flat_map(|statement| scopes.subtree(*statement)).filter_map(|node| scopes.symbol(node));
        used.map(|symbol| statement_around(scopes, scopes.declaration(symbol)))
            .filter(|statement| !moved.contains(statement))
            .collect()
    };
    while let Some(helper) = candidates(&moved).into_iter().find(|statement| is_theirs_alone(*statement, &moved)) {
        moved.extend(bound_by(scopes, helper).flat_map(|symbol| statements_of(scopes, symbol)));
    }
    moved
}

fn is_exported(scopes: &Scopes, statement: NodeId) -> bool {
    scopes.kind(statement).ty() == AstType::ExportDeclaration
}

impl Move<'_> {
    fn leads_to_the_old_file(&self, scopes: &Scopes, module: &str) -> bool {
        self.resolver.resolve(scopes.path, module).as_ref() == Some(self.from)
    }

    /// Through `export *`, a namespace, `import()` or `require`, where the name cannot be split off.
    fn takes_it_whole(&self, scopes: &Scopes) -> bool {
        let is_namespace = |taken: NodeId| scopes.kind(taken).ty() == AstType::ImportNamespaceSpecifier;
        scopes.specifiers().filter(|(_, module)| self.leads_to_the_old_file(scopes, module)).any(|(node, _)| {
            match scopes.kind(scopes.parent(node)).ty() {
                AstType::ExportAllDeclaration => true,
                AstType::ExportFromDeclaration => false,
                AstType::ImportDeclaration if !scopes.children(scopes.parent(node)).any(is_namespace) => false,
                _ => has_word(scopes.text, self.name),
            }
        })
    }

    /// Has one of the old file's importers take the name from the new one.
    fn redirect(&self, scopes: &Scopes) -> Vec<Splice> {
        let mut splices = Vec::new();
        for (node, module) in scopes.specifiers().filter(|(_, module)| self.leads_to_the_old_file(scopes, module)) {
            let (statement, name) = (scopes.parent(node), self.name);
            let new_module = respell(&self.resolver, (module, self.from), scopes.path, self.to);
            let (keyword, items, removal): (&str, Vec<_>, _) = match scopes.kind(statement) {
                AstKind::ImportDeclaration(import) => {
                    let is_it = |taken: &oxc::ast::ast::ImportDeclarationSpecifier| {
                        scopes.imported(taken.local().symbol_id()).is_some_and(|imported| imported.name == name)
                    };
                    let items = import.specifiers.iter().flatten().map(|taken| (taken.span(), is_it(taken))).collect();
                    (
                        if import.import_kind.is_type() { "import type" } else { "import" },
                        items,
                        scopes.without_imported(import, is_it),
                    )
                }
                AstKind::ExportFromDeclaration(export) => {
                    let items: Vec<_> =
                        export.specifiers.iter().map(|named| (named.span, named.local.name() == name)).collect();
                    let removal = scopes.without_items(export.span, &items);
                    (if export.export_kind.is_type() { "export type" } else { "export" }, items, removal)
                }
                _ => continue,
            };
            let taken: Vec<&str> =
                items.iter().filter(|(_, goes)| *goes).map(|(span, _)| span.source_text(scopes.text)).collect();
            let (inner, end) = (scopes.span(node).shrink(1), scopes.span(statement).end as usize);
            match taken.len() {
                0 => {}
                _ if scopes.path == self.to => splices.extend(removal),
                all if all == items.len() => splices.push((range(inner), new_module)),
                _ => {
                    let line = scopes.module_line(&format!("{keyword} {{ {} }}", taken.join(", ")), &new_module);
                    splices.extend(removal.into_iter().chain([(end..end, format!("{}{line}", scopes.newline()))]));
                }
            }
        }
        splices
    }

    fn extract(&self, scopes: &Scopes, is_reached_whole: bool) -> Result<Extracted, String> {
        let (Self { name, from, .. }, scoping) = (self, scopes.semantic.scoping());
        let symbol = top_level(scopes, name).filter(|symbol| scopes.imported(*symbol).is_none());
        let symbol = symbol.ok_or_else(|| format!("{from} does not declare `{name}` at its top level"))?;
        let own_statements = statements_of(scopes, symbol);
        let statements = with_private_helpers(scopes, own_statements.clone());
        let is_moved = |node: NodeId| statements.contains(&statement_around(scopes, node));
        let nodes = || statements.iter().flat_map(|statement| scopes.subtree(*statement));
        let is_outer = |symbol: &SymbolId| scoping.symbol_scope_id(*symbol) == scoping.root_scope_id();
        let bound: BTreeSet<SymbolId> = statements.iter().flat_map(|statement| bound_by(scopes, *statement)).collect();
        if own_statements.iter().flat_map(|statement| bound_by(scopes, *statement)).any(|other| other != symbol)
            || nodes().any(|node| scopes.kind(node).ty() == AstType::ExportDefaultDeclaration)
        {
            return Err(format!(
                "`{name}` is a default export, or is declared along with other names. Give it a plain declaration first"
            ));
        }
        let used: BTreeSet<SymbolId> = nodes()
            .filter_map(|node| scopes.symbol(node))
            .filter(|one| is_outer(one) && !bound.contains(one))
            .collect();
        // An import cannot be assigned to.
        let is_assigned_across = |one: &&SymbolId| {
            scopes.references(**one).any(|by| by.is_write() && is_moved(by.node_id()) != (**one == symbol))
        };
        if let Some(torn) = used.iter().chain([&symbol]).find(is_assigned_across) {
            return Err(format!("`{}` would be assigned to from another file", scoping.symbol_name(*torn)));
        }

        let (mut splices, mut needs): (Vec<Splice>, Vec<NeededImport>) = Default::default();
        for &other in &used {
            let (local, declaration) =
                (scoping.symbol_name(other).to_owned(), statement_around(scopes, scopes.declaration(other)));
            let is_type = scopes
                .references(other)
                .filter(|by| is_moved(by.node_id()))
                .all(|by| !by.is_value() || by.flags().is_value_as_type());
            let (theirs, module) = match (scopes.imported(other), scopes.kind(declaration).ty()) {
                (Some(imported), AstType::ImportDeclaration) => {
                    (imported.name.into(), self.seen_from_the_new_file(imported.module))
                }
                (_, AstType::ExportDefaultDeclaration) => ("default".into(), self.ending.relative(self.to, from)),
                _ => {
                    let is_listed = scopes.references(other).any(|by| {
                        scopes
                            .kind(scopes.parent(by.node_id()))
                            .as_export_specifier()
                            .is_some_and(|named| named.exported.name() == local)
                    });
                    let private =
                        statements_of(scopes, other).into_iter().filter(|one| !is_listed && !is_exported(scopes, *one));
                    splices.extend(
                        private.map(|one| (range(oxc::span::Span::empty(scopes.span(one).start)), "export ".into())),
                    );
                    (local.clone(), self.ending.relative(self.to, from))
                }
            };
            needs.push(NeededImport { local, theirs, module, is_type });
        }
        let stays_in_use = |symbol: SymbolId| scopes.references(symbol).any(|by| !is_moved(by.node_id()));
        for import in scopes.imports() {
            splices.extend(scopes.without_imported(import, |taken| {
                used.contains(&taken.local().symbol_id()) && !stays_in_use(taken.local().symbol_id())
            }));
        }
        let (mut code, newline) = (Vec::new(), scopes.newline());
        for &statement in &statements {
            let (own, whole) = (scopes.span(statement), with_its_comment(scopes, scopes.span(statement)));
            let inner = scopes.specifiers().filter(|(node, _)| scopes.holds(statement, *node));
            let mut edits: Vec<Splice> = inner
                .map(|(node, module)| (range(scopes.span(node).shrink(1)), self.seen_from_the_new_file(module)))
                .collect();
            edits.extend(
                (own_statements.contains(&statement) && !is_exported(scopes, statement))
                    .then(|| (own.start as usize..own.start as usize, "export ".into())),
            );
            code.push(spliced(&scopes.text[..whole.end as usize], edits).split_off(whole.start as usize));
            let gone = scopes.whole_lines(whole);
            let blank = if scopes.text[gone.end..].starts_with(newline) { newline.len() } else { 0 };
            splices.push((gone.start..gone.end + blank, String::new()));
        }

        let kind = if scoping.symbol_flags(symbol).is_value() { "" } else { "type " };
        let line = |keyword: &str| {
            scopes.module_line(&format!("{keyword} {kind}{{ {name} }}"), &self.ending.relative(from, self.to))
        };
        let was_exported = statements.iter().any(|statement| is_exported(scopes, *statement));
        let lines = [(stays_in_use(symbol), "import"), (was_exported && is_reached_whole, "export")];
        let lines: Vec<String> =
            lines.into_iter().filter(|(is_needed, _)| *is_needed).map(|(_, keyword)| line(keyword)).collect();
        // Of two files that import each other, one loads before the other's values are there.
        let is_needed_to_load = |one: SymbolId, by_the_moved: bool| {
            let uses = scopes.references(one).filter(|by| by.is_value() && is_moved(by.node_id()) == by_the_moved);
            let mut users = uses
                .map(|by| by.node_id())
                .filter(|node| scopes.kind(scopes.parent(*node)).ty() != AstType::ExportSpecifier);
            scopes.imported(one).is_none()
                && users.any(|node| !scopes.ancestors(node).any(|above| scopes.is_function(above)))
        };
        let is_circular = !lines.is_empty()
            && needs.iter().any(|need| !need.is_type && need.module == self.ending.relative(self.to, from));
        let early = used
            .iter()
            .find(|one| is_needed_to_load(**one, true))
            .or(Some(&symbol).filter(|one| is_needed_to_load(**one, false)));
        if let Some(early) = early.filter(|_| is_circular) {
            return Err(format!(
                "the two files would import each other, and `{}` is needed while they load. Move what `{name}` uses first",
                scoping.symbol_name(*early)
            ));
        }
        let rest = spliced(scopes.text, splices);
        let rest = Scopes::read(from, &rest, |scopes| spliced(&rest, vec![scopes.among_imports(&lines)]))
            .unwrap_or(rest.clone());
        let rest = if rest.trim().is_empty() { "export {};" } else { rest.trim_start_matches(['\r', '\n']).trim_end() };
        Ok(Extracted {
            names: bound.iter().map(|one| scoping.symbol_name(*one).into()).collect(),
            code: code.join(&newline.repeat(2)),
            needs,
            rest: format!("{rest}{newline}"),
            sample: scopes.module_line("import a", "a") + newline,
        })
    }

    fn seen_from_the_new_file(&self, module: &str) -> String {
        let target = self.resolver.resolve(self.from, module);
        target.map_or(module.into(), |target| respell(&self.resolver, (module, &target), self.to, &target))
    }

    /// The new file's text. If it `is_new`, `scopes` only shows the style.
    fn insert(&self, scopes: &Scopes, extracted: &Extracted, is_new: bool) -> Result<String, String> {
        let (to, newline) = (self.to, scopes.newline());
        let present = |name: &str| top_level(scopes, name).filter(|_| !is_new);
        let clash =
            |name: &str| Err(format!("`{name}` already means something else in {to}. Rename one of the two first"));
        if let Some(name) = extracted.names.iter().find(|name| present(name).is_some()) {
            return clash(name);
        }
        let mut lines: Vec<String> = Vec::new();
        let mut named: Vec<(&str, Vec<(String, bool)>)> = Vec::new();
        for NeededImport { local, theirs, module, is_type } in &extracted.needs {
            let origin = self.resolver.resolve(to, module);
            let is_same = |symbol| match scopes.imported(symbol) {
                Some(imported) => {
                    imported.name == theirs
                        && (imported.module == module
                            || (origin.is_some() && self.resolver.resolve(to, imported.module) == origin))
                }
                None => origin.as_ref() == Some(to),
            };
            let kind = if *is_type { "type " } else { "" };
            match (present(local), theirs.as_str()) {
                (Some(symbol), _) if is_same(symbol) => {}
                (Some(_), _) => return clash(local),
                (None, "default") => lines.push(scopes.module_line(&format!("import {kind}{local}"), module)),
                (None, "*") => lines.push(scopes.module_line(&format!("import {kind}* as {local}"), module)),
                (None, _) => {
                    named.extend(named.iter().all(|(other, _)| other != module).then(|| (module.as_str(), Vec::new())));
                    let item = if theirs == local { local.clone() } else { format!("{theirs} as {local}") };
                    named
                        .iter_mut()
                        .filter(|(other, _)| other == module)
                        .for_each(|(_, items)| items.push((item.clone(), *is_type)));
                }
            }
        }
        lines.extend(named.iter().map(|(module, items)| {
            let only_types = items.iter().all(|(_, is_type)| *is_type);
            let items = items
                .iter()
                .map(|(item, is_type)| format!("{}{item}", if *is_type && !only_types { "type " } else { "" }));
            let head = format!(
                "import {}{{ {} }}",
                if only_types { "type " } else { "" },
                items.collect::<Vec<_>>().join(", ")
            );
            scopes.module_line(&head, module)
        }));
        let code = extracted.code.replace("\r\n", "\n").replace('\n', newline);
        if is_new {
            return Ok(format!("{}{newline}{newline}{code}{newline}", lines.join(newline)).trim_start().into());
        }
        // It goes before its first user, which may run as the file loads.
        let user = scopes.all().find(|node| scopes.name(*node) == Some(self.name));
        let place = match user
            .map(|node| with_its_comment(scopes, scopes.span(statement_around(scopes, node))).start as usize)
        {
            Some(at) => (at..at, format!("{code}{newline}{newline}")),
            None => (scopes.text.trim_end().len()..scopes.text.len(), format!("{newline}{newline}{code}{newline}")),
        };
        Ok(spliced(scopes.text, vec![scopes.among_imports(&lines), place]))
    }
}
