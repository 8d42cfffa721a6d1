//! Finding sibling modules that import each other. A module and its children count as one.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, anyhow};
use proc_macro2::{Delimiter, TokenStream, TokenTree};

type ModulePath = Vec<String>;
type Graph = BTreeMap<ModulePath, BTreeSet<ModulePath>>;

#[derive(Default)]
struct Module {
    /// Each path that it mentions, as written.
    paths: Vec<ModulePath>,
    /// Those that it imports, by the name that they get.
    imports: BTreeMap<String, ModulePath>,
}

/// `files` are named from `src`, and without their ending.
pub fn among<'a>(files: impl Iterator<Item = (&'a str, &'a str)>) -> Result<Vec<String>> {
    let mut modules = BTreeMap::<ModulePath, Module>::new();
    for (file, text) in files {
        let name = file.split('/').filter(|part| !["lib", "main", "mod"].contains(part)).map(String::from).collect();
        read(text.parse().map_err(|error| anyhow!("{file}.rs: {error}"))?, modules.entry(name).or_default());
    }
    let mut graph = Graph::new();
    for (from, module) in &modules {
        for to in module.paths.iter().map(|path| resolve(&modules, from, path)) {
            if let Some(at) = from.iter().zip(&to).position(|(one, other)| one != other) {
                graph.entry(from[..=at].to_vec()).or_default().insert(to[..=at].to_vec());
            }
        }
    }
    // Each cycle is reported once, from its first module.
    let cycles = graph.keys().filter_map(|start| way_back(&graph, start, start, &mut BTreeSet::new()));
    Ok(cycles.map(|cycle| cycle.iter().map(|module| module.join("::")).collect::<Vec<_>>().join(" -> ")).collect())
}

/// Works on tokens, so that it also sees into the arguments of macros.
fn read(tokens: TokenStream, module: &mut Module) {
    let tokens: Vec<TokenTree> = tokens.into_iter().collect();
    let mut rest = &tokens[..];
    while let [first, after @ ..] = rest {
        rest = match (first, after) {
            (TokenTree::Ident(word), [TokenTree::Ident(name), _, after @ ..]) if word == "mod" && name == "tests" => {
                after
            }
            (TokenTree::Ident(word), _) if word == "use" => read_path(after, Vec::new(), true, module),
            (TokenTree::Ident(word), _) if word == "crate" || word == "super" => {
                read_path(rest, Vec::new(), false, module)
            }
            (TokenTree::Group(group), _) => {
                read(group.stream(), module);
                after
            }
            _ => after,
        };
    }
}

/// Gives the tokens that follow the path.
fn read_path<'a>(
    tokens: &'a [TokenTree],
    mut path: ModulePath,
    is_import: bool,
    module: &mut Module,
) -> &'a [TokenTree] {
    let is = |token: &TokenTree, mark| matches!(token, TokenTree::Punct(found) if found.as_char() == mark);
    match tokens {
        [TokenTree::Ident(name), one, two, after @ ..] if is(one, ':') && is(two, ':') => {
            path.push(name.to_string());
            read_path(after, path, is_import, module)
        }
        [TokenTree::Group(group), after @ ..] if group.delimiter() == Delimiter::Brace => {
            for part in Vec::from_iter(group.stream()).split(|token| is(token, ',')) {
                read_path(part, path.clone(), is_import, module);
            }
            after
        }
        [TokenTree::Ident(name), after @ ..] => {
            path.extend((name != "self").then(|| name.to_string()));
            let given = match after {
                [TokenTree::Ident(word), alias, ..] if word == "as" => Some(alias.to_string()),
                _ => path.last().cloned(),
            };
            module.imports.extend(given.filter(|_| is_import).map(|name| (name, path.clone())));
            module.paths.push(path);
            after
        }
        _ => {
            module.paths.push(path);
            tokens
        }
    }
}

/// The module that defines what `path` names in `from`, through any re-exports. For another crate's item, the last of this crate's.
fn resolve(modules: &BTreeMap<ModulePath, Module>, from: &ModulePath, path: &[String]) -> ModulePath {
    let mut at = from.clone();
    for (index, name) in path.iter().enumerate() {
        let child = [&at[..], std::slice::from_ref(name)].concat();
        match (name.as_str(), modules.get(&at).and_then(|module| module.imports.get(name))) {
            ("crate", _) => at.clear(),
            ("super", _) => drop(at.pop()),
            ("self", _) => {}
            _ if modules.contains_key(&child) => at = child,
            (_, Some(imported)) if index > 0 => return resolve(modules, &at, imported),
            _ => break,
        }
    }
    at
}

fn way_back<'a>(
    graph: &'a Graph,
    at: &'a ModulePath,
    start: &'a ModulePath,
    seen: &mut BTreeSet<&'a ModulePath>,
) -> Option<Vec<&'a ModulePath>> {
    let rest = graph.get(at)?.iter().find_map(|next| match next == start {
        true => Some(vec![start]),
        false => (next > start && seen.insert(next)).then(|| way_back(graph, next, start, seen))?,
    })?;
    Some([vec![at], rest].concat())
}

#[cfg(test)]
mod tests {
    fn cycles(files: &[(&str, &str)]) -> Vec<String> {
        super::among(files.iter().copied()).unwrap()
    }

    #[test]
    fn a_cycle_is_found_through_re_exports_children_and_macros() {
        let files = [
            ("lib", "pub use b::{Inner as Thing};"),
            ("a", "use crate::{Thing, other};"),
            ("b/mod", "pub use inner::Inner;"),
            ("b/inner", "use crate::c::*;"),
            ("c", "fn f() { println!(\"{}\", super::a::X); }"),
        ];
        assert_eq!(cycles(&files), ["a -> b -> c -> a"]);
        assert_eq!(
            cycles(&[("a/mod", ""), ("a/x", "use super::y::Y;"), ("a/y", "use crate::a::x;")]),
            ["a::x -> a::y -> a::x"]
        );
    }

    #[test]
    fn a_parent_and_its_child_and_a_modules_tests_make_none() {
        let files = [
            ("a/mod", "use x::X; use crate::b::B;"),
            ("a/x", "use super::A;"),
            ("b", "mod tests { use crate::a::A; }"),
        ];
        assert_eq!(cycles(&files), [""; 0]);
    }
}
