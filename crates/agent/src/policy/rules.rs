//! What a rule covers.

use forge_config::{ActionKind, Pattern, Rule};
use forge_seam::RepoPath;

use super::commands;

#[derive(Clone, Copy)]
pub enum Subject<'a> {
    /// Not known yet, as when a tool is offered.
    Any,
    Path(&'a RepoPath),
    Line(&'a str),
    Tool {
        name: &'a str,
        is_read_only: bool,
        arguments: &'a str,
    },
}

fn is_about(rule: &Rule, kind: ActionKind) -> bool {
    rule.kind == kind
        || matches!(
            (rule.kind, kind),
            (ActionKind::Write, ActionKind::Delete) | (ActionKind::Shell, ActionKind::Install)
        )
}

/// For a rule that restricts: in doubt, it does.
pub fn may_cover(rule: &Rule, kind: ActionKind, subject: Subject) -> bool {
    is_about(rule, kind)
        && match (&rule.pattern, subject) {
            (Pattern::All, _) => true,
            (Pattern::Paths(scope), Subject::Path(path)) => scope.contains(path),
            (Pattern::Words(words), Subject::Line(line)) => commands::may_run(line, words),
            (Pattern::Name(own), Subject::Tool { name, .. }) => {
                name.strip_prefix(own).is_some_and(|rest| rest.is_empty() || rest.starts_with("__"))
            }
            _ => false,
        }
}

/// For rules that allow: in doubt, they do not.
pub fn permit(rules: &[Rule], kind: ActionKind, subject: Subject) -> bool {
    // Permission for the shell as a whole is none for the network.
    let rules = || {
        rules.iter().filter(|rule| {
            is_about(rule, kind)
                && (rule.kind == kind || !matches!((kind, &rule.pattern), (ActionKind::Install, Pattern::All)))
        })
    };
    let names = |command: &Vec<String>| {
        rules().any(|rule| matches!(&rule.pattern, Pattern::Words(words) if command.starts_with(words)))
    };
    match subject {
        Subject::Line(line) if commands::plain(line).is_some_and(|all| all.iter().all(names)) => true,
        _ => rules().any(|rule| !rule.names_a_program() && may_cover(rule, kind, subject)),
    }
}
