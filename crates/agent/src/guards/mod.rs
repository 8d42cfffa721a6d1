//! Stream guards: rules that watch what a model is writing, and stop it or remind it.

mod decode;
mod lexer;
mod watch;

use forge_seam::{Grant, RepoPath, Scope};
use regex::Regex;
use serde::Deserialize;

use lexer::{Lexer, Part};
pub(crate) use watch::{GuardHistory, Hit};

const VERSION: u32 = 1;

/// A comment that stands in for code which was left out, such as `// ... rest of the class`.
pub const PLACEHOLDER_PATTERN: &str = r"(?imx) ^[\ \t]* (?: // | \{?/\* | \# | <!-- ) [\ \t(\[]* (?:
          (?:\.\.\.|…) [\ (\[]* (?:the\ )? (?: rest\b | existing | remaining | previous | unchanged | same\ as | keep\ | other\ [a-z\ ]* (?:as\ before|unchanged|same) )
        | (?:the\ )? (?: rest\ of\ (?:the\ )?(?:code|file|class|function|component|implementation|methods|tests) | (?:existing|remaining|previous)\ (?:code|methods|imports|implementation) )
          [\ (]* (?: \.\.\. | … | (?:is\ )?unchanged | (?:remains?|stays?)\ (?:the\ same|unchanged) | (?:goes\ )?here | as\ before | (?:\*/\}?)?\s*$ )
        ) .*";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(rename = "version")]
    _version: Option<u32>,
    guards: Vec<Rule>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Rule {
    name: String,
    pattern: String,
    #[serde(default)]
    scope: Part,
    #[serde(default)]
    files: Vec<String>,
    #[serde(default)]
    except: Vec<String>,
    #[serde(default)]
    action: Action,
    unless_allowed: Option<Grant>,
    guidance: String,
    /// For how many turns it keeps quiet after it has fired.
    repeat_gap: Option<usize>,
    matches: String,
    spares: String,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Action {
    Interrupt,
    #[default]
    Remind,
}

pub struct Guard {
    rule: Rule,
    pattern: Regex,
    files: Option<Scope>,
    except: Option<Scope>,
}

impl Guard {
    /// Reads a file of rules, and tries each on its two examples.
    pub fn all_in(yaml: &str) -> Result<Vec<Self>, String> {
        let file: Option<File> = forge_seam::from_versioned_yaml(yaml, VERSION)?;
        let checked = |rule: Rule| {
            let name = rule.name.clone();
            Self::new(rule).map_err(|why| format!("the guard `{name}`: {why}"))
        };
        file.into_iter().flat_map(|file| file.guards).map(checked).collect()
    }

    /// The rule that holds for any stack.
    pub fn against_placeholders() -> Self {
        let rule = Rule {
            name: "placeholder".into(),
            pattern: PLACEHOLDER_PATTERN.into(),
            scope: Part::Added,
            files: Vec::new(),
            except: vec!["*.{md,mdx,txt}".into()],
            action: Action::Interrupt,
            unless_allowed: None,
            guidance: "That comment stands in for code that would be lost. Edit only the lines that change.".into(),
            repeat_gap: None,
            matches: "// ... rest of the code".into(),
            spares: "// The rest of the code assumes cents.".into(),
        };
        Self::new(rule).expect("a valid rule")
    }

    fn new(rule: Rule) -> Result<Self, String> {
        let scope = |globs: &[String]| {
            (!globs.is_empty()).then(|| Scope::new(globs)).transpose().map_err(|error| error.to_string())
        };
        let pattern = Regex::new(&rule.pattern).map_err(|error| error.to_string())?;
        let guard = Self { pattern, files: scope(&rule.files)?, except: scope(&rule.except)?, rule };
        match [&guard.rule.matches, &guard.rule.spares].map(|example| guard.is_in(example)) {
            [false, _] => Err("its pattern does not match the example in `matches`".into()),
            [_, true] => Err("its pattern matches the example in `spares`".into()),
            _ => Ok(guard),
        }
    }

    fn is_in(&self, text: &str) -> bool {
        let mut lexer = Lexer::default();
        text.lines().any(|line| self.pattern.is_match(lexer.line(line).view(self.rule.scope)))
    }

    fn covers(&self, path: &RepoPath) -> bool {
        self.files.as_ref().is_none_or(|files| files.contains(path))
            && self.except.as_ref().is_none_or(|except| !except.contains(path))
    }
}
