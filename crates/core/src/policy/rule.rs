//! One rule of a policy, such as `write(migrations/**)` or `shell(git push)`.

use std::fmt;

use forge_seam::{Scope, shell};

use super::{Kind, Subject, commands};

#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Rule {
    text: String,
    kind: Kind,
    pattern: Pattern,
}

#[derive(Clone, Debug)]
enum Pattern {
    All,
    Paths(Scope),
    Words(Vec<String>),
    /// A tool, or all that begin with this and `__`.
    Name(String),
}

impl std::str::FromStr for Rule {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let wrong = || {
            format!(
                "`{text}` is no rule: give read, write, delete, shell, install or tool, with an optional (GLOB), (COMMAND) or (NAME)"
            )
        };
        let (name, inner) = match text.split_once('(') {
            Some((name, rest)) => {
                (name, Some(rest.strip_suffix(')').map(str::trim).filter(|inner| !inner.is_empty()).ok_or_else(wrong)?))
            }
            None => (text, None),
        };
        let kind = match name.trim().to_lowercase().as_str() {
            "read" | "search" => Kind::Read,
            "write" | "edit" | "replace" => Kind::Write,
            "delete" => Kind::Delete,
            "shell" => Kind::Shell,
            "install" => Kind::Install,
            "tool" => Kind::Tool,
            _ => return Err(wrong()),
        };
        let pattern = match (inner, kind) {
            (None, _) => Pattern::All,
            (Some(line), Kind::Shell | Kind::Install) => {
                // Other tools end such a prefix with a star.
                let [command] = &shell::split(line.trim_end_matches('*').trim_end_matches(':')).ok_or_else(wrong)?[..]
                else {
                    return Err(wrong());
                };
                Pattern::Words(command.words.iter().map(|word| word.value.clone()).collect())
            }
            (Some(name), Kind::Tool) => Pattern::Name(name.trim_end_matches('*').trim_end_matches("__").into()),
            (Some(glob), _) => Pattern::Paths(Scope::new(&[glob.into()]).map_err(|error| error.to_string())?),
        };
        Ok(Self { text: text.into(), kind, pattern })
    }
}

impl TryFrom<String> for Rule {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Rule> for String {
    fn from(rule: Rule) -> Self {
        rule.text
    }
}

impl PartialEq for Rule {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Rule {
    /// The files whose reading it is about.
    pub fn read_glob(&self) -> Option<String> {
        match &self.pattern {
            Pattern::Paths(scope) if self.kind == Kind::Read => Some(scope.to_string()),
            _ => None,
        }
    }

    pub(super) fn is_about_commands(&self) -> bool {
        matches!(self.kind, Kind::Shell | Kind::Install)
    }

    pub(super) fn names_a_program(&self) -> bool {
        matches!(self.pattern, Pattern::Words(_))
    }

    fn is_about(&self, kind: Kind) -> bool {
        self.kind == kind || matches!((self.kind, kind), (Kind::Write, Kind::Delete) | (Kind::Shell, Kind::Install))
    }

    /// For a rule that restricts: in doubt, it does.
    pub(crate) fn may_cover(&self, kind: Kind, subject: Subject) -> bool {
        self.is_about(kind)
            && match (&self.pattern, subject) {
                (Pattern::All, _) => true,
                (Pattern::Paths(scope), Subject::Path(path)) => scope.contains(path),
                (Pattern::Words(words), Subject::Line(line)) => commands::may_run(line, words),
                (Pattern::Name(own), Subject::Tool { name, .. }) => {
                    name.strip_prefix(own).is_some_and(|rest| rest.is_empty() || rest.starts_with("__"))
                }
                _ => false,
            }
    }
}

/// For rules that allow: in doubt, they do not.
pub fn permit(rules: &[Rule], kind: Kind, subject: Subject) -> bool {
    // Leave for the shell as a whole is none for the network.
    let rules = || {
        rules.iter().filter(|rule| {
            rule.is_about(kind)
                && (rule.kind == kind || !matches!((kind, &rule.pattern), (Kind::Install, Pattern::All)))
        })
    };
    let names = |command: &Vec<String>| {
        rules().any(|rule| matches!(&rule.pattern, Pattern::Words(words) if command.starts_with(words)))
    };
    match subject {
        Subject::Line(line) if commands::plain(line).is_some_and(|all| all.iter().all(names)) => true,
        _ => rules().any(|rule| !rule.names_a_program() && rule.may_cover(kind, subject)),
    }
}
