//! A large file with the bodies of its untouched functions and types left out, which ESLint gets through much sooner.

use std::ops::RangeInclusive;

use forge_seam::{Finding, RepoPath};
use forge_ts_syntax::Scopes;
use oxc::ast::AstKind;

pub struct Excerpt {
    /// What remains stands on the same lines as in the file.
    pub text: String,
    /// The lines that lie wholly inside an edited function.
    inner_lines: Vec<RangeInclusive<u32>>,
}

impl Excerpt {
    /// `edited` holds the lines of whole top-level statements.
    pub fn of(path: &RepoPath, text: &str, edited: &[RangeInclusive<u32>]) -> Option<Self> {
        Scopes::read(path, text, |scopes| {
            let (mut kept, mut inner_lines, mut done) = (String::new(), Vec::new(), 0);
            for node in scopes.all() {
                let (node, filler) = match scopes.kind(node) {
                    AstKind::FunctionBody(_) if scopes.source(node).starts_with('{') => (node, ["{", "}"]),
                    AstKind::TSInterfaceBody(_) => (node, ["{", "}"]),
                    AstKind::TSTypeAliasDeclaration(alias) => (alias.type_annotation.node_id(), ["[", "]"]),
                    _ => continue,
                };
                let span = scopes.span(node);
                let [first, last] = [span.start, span.end].map(|offset| scopes.position(offset).0);
                if edited.iter().any(|lines| first <= *lines.end() && *lines.start() <= last) {
                    let is_function = matches!(scopes.kind(node), AstKind::FunctionBody(_));
                    inner_lines.extend(is_function.then(|| first + 1..=last.saturating_sub(1)));
                } else if span.start as usize >= done && !bears_on_others(scopes, node) {
                    kept += &text[done..span.start as usize];
                    kept += &filler.join(&"\n".repeat((last - first) as usize));
                    done = span.end as usize;
                }
            }
            (!inner_lines.is_empty()).then(|| Self { text: kept + &text[done..], inner_lines })
        })?
    }

    /// Whether the whole file is sure to have this finding too. Of a plugin's rules that is not known.
    pub fn is_reliable(&self, finding: &Finding) -> bool {
        let is_known = !finding.code.contains('/') || finding.code.starts_with("@typescript-eslint/");
        let is_inside = finding.line.is_some_and(|line| self.inner_lines.iter().any(|lines| lines.contains(&line)));
        finding.is_error() && is_known && is_inside
    }
}

/// Whether a body holds a comment for ESLint, or assigns to a variable from outside it.
fn bears_on_others(scopes: &Scopes, body: oxc::semantic::NodeId) -> bool {
    let source = scopes.source(body);
    let writes_outside = |node| {
        scopes.symbol(node).is_some_and(|symbol| {
            !scopes.holds(scopes.parent(body), scopes.declaration(symbol))
                && scopes.references(symbol).any(oxc::semantic::Reference::is_write)
        })
    };
    ["/* eslint", "/*eslint", "global "].iter().any(|mark| source.contains(mark))
        || scopes.subtree(body).any(writes_outside)
}

#[cfg(test)]
mod tests {
    use forge_seam::CheckName;

    use super::*;
    use forge_ts_syntax::fixtures::path;

    #[test]
    fn only_untouched_bodies_go_and_only_findings_inside_the_edited_one_count() {
        let text =
            "let n = 0;\nfunction a() {\n  return 1;\n}\nfunction b() {\n  n++;\n}\nconst c = () => {\n  a();\n};\n";
        let excerpt = Excerpt::of(&path("a.ts"), text, &[8..=10, 20..=21]).unwrap();
        assert_eq!(excerpt.text, text.replace("  return 1;", ""));
        let at = |code: &str, line| excerpt.is_reliable(&Finding::error(CheckName::Lint, code, "").at(line, 1));
        assert_eq!([at("eqeqeq", 9), at("no-unused-vars", 8), at("other/rule", 9)], [true, false, false]);
    }
}
