//! Editing a file's imports and re-exports in its own style.

use std::ops::Range;

use oxc::ast::ast::{ImportDeclaration, ImportDeclarationSpecifier};
use oxc::ast::{AstKind, AstType};
use oxc::semantic::NodeId;
use oxc::span::{GetSpan, Span};

use crate::scopes::Scopes;
use crate::splice::{Splice, range};

const LOADERS: [&str; 11] = [
    "require",
    "resolve",
    "mock",
    "doMock",
    "unmock",
    "doUnmock",
    "importActual",
    "importMock",
    "requireActual",
    "unstable_mockModule",
    "module",
];

pub fn is_named(taken: &ImportDeclarationSpecifier) -> bool {
    matches!(taken, ImportDeclarationSpecifier::ImportSpecifier(_))
}

impl<'a> Scopes<'a> {
    pub fn imports(&self) -> impl Iterator<Item = &'a ImportDeclaration<'a>> {
        self.children(NodeId::ROOT).filter_map(|statement| self.kind(statement).as_import_declaration())
    }

    /// Whether the string `node` names a module: in an import, a re-export, `require`, a test's mock or `new URL`.
    pub fn names_a_module(&self, node: NodeId) -> bool {
        use AstType::*;
        let parent = self.parent(node);
        let callee = || self.children(parent).next().map_or("", |callee| self.source(callee));
        let is_first =
            || self.children(parent).find(|child| self.kind(*child).as_string_literal().is_some()) == Some(node);
        match self.kind(parent).ty() {
            CallExpression => {
                callee() != "path.resolve"
                    && LOADERS.contains(&callee().rsplit('.').next().unwrap_or_default())
                    && is_first()
            }
            NewExpression => callee() == "URL" && self.source(parent).contains("import.meta.url"),
            ImportDeclaration
            | ExportFromDeclaration
            | ExportAllDeclaration
            | ImportExpression
            | TSImportType
            | TSExternalModuleReference => true,
            _ => self.text[..self.span(node).start as usize].trim_end().ends_with("declare module"),
        }
    }

    pub fn specifiers(&self) -> impl Iterator<Item = (NodeId, &'a str)> {
        let strings =
            self.all().filter(|node| self.kind(*node).as_string_literal().is_some() && self.names_a_module(*node));
        strings.filter_map(|node| Some((node, self.string(node)?)))
    }

    pub fn newline(&self) -> &'static str {
        if self.text.contains("\r\n") { "\r\n" } else { "\n" }
    }

    /// `head from "module"`, in the file's own quotes and semicolons.
    pub fn module_line(&self, head: &str, module: &str) -> String {
        let first_string = self.all().find(|node| matches!(self.kind(*node), AstKind::StringLiteral(_)));
        let quote = first_string.and_then(|node| self.source(node).chars().next()).unwrap_or('"');
        let has_semicolons = self
            .imports()
            .last()
            .map_or(self.text.contains(';'), |import| self.text[range(import.span)].ends_with(';'));
        format!("{head} from {quote}{module}{quote}{}", if has_semicolons { ";" } else { "" })
    }

    /// Puts `lines` after the last import.
    pub fn among_imports(&self, lines: &[String]) -> Splice {
        let (text, newline) = (self.text, self.newline());
        let preamble = self.kind(NodeId::ROOT).as_program().and_then(|program| {
            program.directives.last().map(GetSpan::span).or(program.hashbang.as_ref().map(GetSpan::span))
        });
        let lines = lines.join(newline);
        match self.imports().last().map(GetSpan::span).or(preamble).map(|span| span.end as usize) {
            _ if lines.is_empty() => (0..0, lines),
            Some(end) => {
                let comment =
                    text[end..].find(['\r', '\n']).filter(|at| text[end..end + at].trim_start().starts_with("//"));
                let end = end + comment.unwrap_or(0);
                (end..end, format!("{newline}{lines}"))
            }
            None => (0..0, format!("{lines}{newline}{newline}")),
        }
    }

    /// A statement, with its line end if nothing else follows it.
    pub fn whole_lines(&self, span: Span) -> Range<usize> {
        let rest = self.text[span.end as usize..].split_inclusive('\n').next().filter(|rest| rest.trim().is_empty());
        span.start as usize..span.end as usize + rest.map_or(0, str::len)
    }

    /// Takes the marked items out of the braces of a statement.
    pub fn without_items(&self, statement: Span, items: &[(Span, bool)]) -> Vec<Splice> {
        let Some(last_kept) = items.iter().rposition(|(_, goes)| !goes) else {
            return vec![(self.whole_lines(statement), String::new())];
        };
        // Each goes with the comma after it, and those at the end with the one before.
        let gone = |at: usize| match at < last_kept {
            true => Span::new(items[at].0.start, items[at + 1].0.start),
            false => Span::new(items[at - 1].0.end, items[at].0.end),
        };
        (0..items.len()).filter(|at| items[*at].1).map(|at| (range(gone(at)), String::new())).collect()
    }

    pub fn without_imported(
        &self,
        import: &ImportDeclaration,
        goes: impl Fn(&ImportDeclarationSpecifier) -> bool,
    ) -> Vec<Splice> {
        let marked = |named: bool| -> Vec<(Span, bool)> {
            let taken = import.specifiers.iter().flatten().filter(|taken| is_named(taken) == named);
            taken.map(|taken| (taken.span(), goes(taken))).collect()
        };
        let (whole, named) = (marked(false), marked(true));
        let all_go = |items: &[(Span, bool)]| items.iter().all(|(_, goes)| *goes);
        let brace = |from: u32, brace: char| from as usize + self.text[from as usize..].find(brace).unwrap_or(0);
        match (&whole[..], named.last()) {
            ([], None) => Vec::new(),
            ([(default, false)], Some((last, _))) if all_go(&named) => {
                vec![(default.end as usize..brace(last.end, '}') + 1, String::new())]
            }
            ([(default, true)], Some(_)) if !all_go(&named) => {
                let default = (default.start as usize..brace(default.end, '{'), String::new());
                std::iter::once(default).chain(self.without_items(import.span, &named)).collect()
            }
            (_, Some(_)) => self.without_items(import.span, &named),
            (_, None) => self.without_items(import.span, &whole),
        }
    }
}
