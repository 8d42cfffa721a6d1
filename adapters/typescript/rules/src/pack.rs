//! A pack as its folder holds it: `pack.yaml`, `rules.yaml` and perhaps `guards.yaml`.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::OnceLock;

use forge_seam::{Grant, Level, Profile, from_versioned_yaml, from_yaml};
use serde::Deserialize;
use serde_json::Value;

use crate::builtin::Builtin;
use crate::data::{DataMatcher, TextMatcher};
use crate::matcher::Matcher;
use crate::pattern::{Expression, Globs, Names, one_or_many};

const VERSION: u32 = 1;
pub const FILES: [&str; 3] = ["pack.yaml", "rules.yaml", "guards.yaml"];

pub struct Pack {
    pub name: String,
    /// Where a user's pack lies. `None` for one of forge's.
    pub origin: Option<String>,
    pub header: Header,
    pub guards: Option<Cow<'static, str>>,
    text: Cow<'static, str>,
    /// Most packs are never needed, so their rules are read on demand.
    rules: OnceLock<Result<Vec<Rule>, String>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Header {
    #[serde(rename = "version")]
    _version: u32,
    name: Option<String>,
    pub description: String,
    /// With neither, it is always on.
    #[serde(default)]
    pub dependencies: Names,
    #[serde(default)]
    pub files: Globs,
    #[serde(default)]
    pub conventions: BTreeMap<Profile, Vec<String>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RulesFile {
    /// A place for YAML anchors.
    #[serde(default, rename = "shared")]
    _shared: serde::de::IgnoredAny,
    rules: Vec<Rule>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    pub name: String,
    #[serde(default = "only_recommended", deserialize_with = "one_or_many")]
    pub profile: Vec<Profile>,
    #[serde(default)]
    pub level: Level,
    /// The profiles in which it is an error, whatever its level.
    #[serde(default, deserialize_with = "one_or_many")]
    pub error_in: Vec<Profile>,
    pub message: String,
    pub why: String,
    pub fix: String,
    pub allow: Option<Grant>,

    #[serde(default)]
    pub files: Globs,
    #[serde(default)]
    pub except: Globs,
    #[serde(default)]
    pub tests: Tests,
    pub dependencies: Option<Names>,
    /// The first major version of a dependency for which it holds.
    #[serde(default)]
    pub since: BTreeMap<String, u32>,

    pub code: Option<Matcher>,
    pub comment: Option<Expression>,
    pub data: Option<DataMatcher>,
    pub text: Option<TextMatcher>,
    /// It matches each of `files` if the package has none of these.
    pub missing: Option<Globs>,
    pub oxlint: Option<String>,
    pub options: Option<Value>,
    /// A file without this is not handed to oxlint.
    pub mentions: Option<Expression>,
    /// Keeps those of the matches that the rest of the project confirms.
    pub builtin: Option<Builtin>,
    #[serde(default)]
    pub more_than: usize,

    pub example_file: Option<String>,
    #[serde(deserialize_with = "one_or_many")]
    pub bad: Vec<Example>,
    #[serde(deserialize_with = "one_or_many")]
    pub good: Vec<Example>,
}

fn only_recommended() -> Vec<Profile> {
    vec![Profile::Recommended]
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Tests {
    #[default]
    Never,
    Only,
    Too,
}

#[derive(Deserialize)]
#[serde(untagged)]
pub enum Example {
    One(String),
    Files(BTreeMap<String, String>),
}

impl Pack {
    /// `file` gives the text of each of `FILES`.
    pub fn read(
        folder: &str,
        origin: Option<String>,
        file: impl Fn(&str) -> Option<Cow<'static, str>>,
    ) -> Result<Self, String> {
        let header = file(FILES[0]).ok_or("it has no pack.yaml")?;
        let header: Header = from_versioned_yaml(&header, VERSION).map_err(|why| format!("pack.yaml: {why}"))?;
        let (name, guards) = (header.name.clone().unwrap_or(folder.into()), file(FILES[2]));
        if name.is_empty() || name.contains(|c: char| !c.is_ascii_alphanumeric() && !"-_".contains(c)) {
            return Err(format!(
                "`{name}` is not a valid pack name: set `name` in pack.yaml to letters, digits and dashes"
            ));
        }
        let text =
            file(FILES[1]).or_else(|| guards.as_ref().map(|_| "rules: []".into())).ok_or("it has no rules.yaml")?;
        Ok(Self { name, origin, header, guards, text, rules: OnceLock::new() })
    }

    /// Empty if they cannot be read, which `validate` reports.
    pub fn rules(&self) -> &[Rule] {
        self.parsed().unwrap_or_default()
    }

    fn parsed(&self) -> Result<&[Rule], String> {
        let parsed = self.rules.get_or_init(|| from_yaml::<RulesFile>(&self.text).map(|file| file.rules));
        parsed.as_deref().map_err(|why| format!("rules.yaml: {why}"))
    }

    pub fn validate(&self) -> Result<(), String> {
        self.header.files.compiled()?;
        let rules = self.parsed()?;
        rules.iter().enumerate().try_for_each(|(at, rule)| {
            let is_twin = rules[..at].iter().any(|earlier| earlier.name == rule.name);
            if is_twin { Err("it is defined twice".into()) } else { rule.validate() }
                .map_err(|why| format!("the rule `{}`: {why}", rule.name))
        })
    }
}

impl Rule {
    fn validate(&self) -> Result<(), String> {
        let Self { code, comment, data, text, missing, oxlint, .. } = self;
        let ways =
            [code.is_some(), comment.is_some(), data.is_some(), text.is_some(), missing.is_some(), oxlint.is_some()];
        if ways.iter().filter(|is_given| **is_given).count() != 1 {
            return Err("it needs exactly one of code, comment, data, text, missing and oxlint".into());
        } else if code.as_ref().is_some_and(|code| code.triggers().is_empty()) {
            return Err("`code` needs one of kind, call, name, import, element, assign and extends".into());
        } else if !self.is_about_code() && self.files.written.is_empty() {
            return Err("it needs `files`".into());
        } else if self.bad.is_empty() || self.good.is_empty() {
            return Err("it needs a bad and a good example".into());
        }
        let inner = code.iter().flat_map(Matcher::expressions).chain(data.iter().flat_map(DataMatcher::expressions));
        let mut expressions =
            inner.chain(text.iter().flat_map(TextMatcher::expressions)).chain(comment).chain(&self.mentions);
        expressions.try_for_each(|expression| expression.compiled().map(drop))?;
        [&self.files, &self.except].into_iter().chain(missing).try_for_each(|globs| globs.compiled().map(drop))
    }

    pub fn is_about_code(&self) -> bool {
        self.code.is_some() || self.comment.is_some() || self.oxlint.is_some()
    }

    /// Whether its verdict on a file can change while that file does not.
    pub fn is_cross_file(&self) -> bool {
        self.builtin.is_some() || self.missing.is_some()
    }

    pub fn files_of<'a>(&'a self, example: &'a Example) -> Vec<(&'a str, &'a str)> {
        let usual = if self.tests == Tests::Only { "src/example.test.tsx" } else { "src/example.tsx" };
        match example {
            Example::One(text) => vec![(self.example_file.as_deref().unwrap_or(usual), text)],
            Example::Files(files) => files.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect(),
        }
    }
}
