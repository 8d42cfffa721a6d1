//! The words of a policy: its modes, and rules such as `write(migrations/**)` or `shell(git push)`.

use std::fmt;

use forge_seam::{Scope, shell};
use serde::{Deserialize, Serialize};

/// The strictest first.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    schemars::JsonSchema,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", ascii_case_insensitive, parse_err_ty = String, parse_err_fn = list_modes)]
pub enum Mode {
    Plan,
    Ask,
    #[default]
    Default,
    Bypass,
}

impl Mode {
    pub const ALL: &[Self] = <Self as strum::VariantArray>::VARIANTS;

    pub fn as_str(self) -> &'static str {
        self.into()
    }
}

fn list_modes(_: &str) -> String {
    "the modes are plan, ask, default and bypass".into()
}

/// What a model does with a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ActionKind {
    Read,
    Write,
    Delete,
    Shell,
    /// A command that installs dependencies, and so gets the network.
    Install,
    /// One that works outside the sandbox: an MCP server's, or one for the web.
    Tool,
}

#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Rule {
    text: String,
    pub kind: ActionKind,
    pub pattern: Pattern,
}

#[derive(Clone, Debug)]
pub enum Pattern {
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
            "read" | "search" => ActionKind::Read,
            "write" | "edit" | "replace" => ActionKind::Write,
            "delete" => ActionKind::Delete,
            "shell" => ActionKind::Shell,
            "install" => ActionKind::Install,
            "tool" => ActionKind::Tool,
            _ => return Err(wrong()),
        };
        let pattern = match (inner, kind) {
            (None, _) => Pattern::All,
            (Some(line), ActionKind::Shell | ActionKind::Install) => {
                // Other tools end such a prefix with a star.
                let [command] = &shell::split(line.trim_end_matches('*').trim_end_matches(':')).ok_or_else(wrong)?[..]
                else {
                    return Err(wrong());
                };
                Pattern::Words(command.words.iter().map(|word| word.value.clone()).collect())
            }
            (Some(name), ActionKind::Tool) => Pattern::Name(name.trim_end_matches('*').trim_end_matches("__").into()),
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
    pub fn is_about_commands(&self) -> bool {
        matches!(self.kind, ActionKind::Shell | ActionKind::Install)
    }

    pub fn names_a_program(&self) -> bool {
        matches!(self.pattern, Pattern::Words(_))
    }

    /// The files whose reading it is about.
    pub fn read_glob(&self) -> Option<String> {
        match &self.pattern {
            Pattern::Paths(scope) if self.kind == ActionKind::Read => Some(scope.to_string()),
            _ => None,
        }
    }
}
