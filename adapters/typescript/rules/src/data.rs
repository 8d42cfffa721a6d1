//! Matchers for files that are not code: values in JSON or YAML, and plain text.

use forge_seam::RepoPath;
use forge_ts_syntax::parse_json;
use serde::Deserialize;
use serde_json::Value;

use crate::pattern::{Expression, one_or_many};

/// A byte offset, and what is there.
pub type Found = (usize, String);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DataMatcher {
    /// Dotted paths from the top, in which `*` is every key or item. An empty one is the top itself.
    #[serde(default = "top", deserialize_with = "one_or_many")]
    at: Vec<String>,
    key: Option<Expression>,
    matches: Option<Expression>,
    unless: Option<Expression>,
    #[serde(default, deserialize_with = "one_or_many")]
    lacks: Vec<String>,
    /// The file must also have a match for this, and none for that.
    with: Option<Box<DataMatcher>>,
    without: Option<Box<DataMatcher>>,
}

/// Stands for a list's item among the keys that lead to a value.
const ITEM: &str = "";

fn top() -> Vec<String> {
    vec![String::new()]
}

pub fn parse(path: &RepoPath, text: &str) -> Option<Value> {
    if matches!(path.extension(), "yaml" | "yml") { forge_seam::from_yaml(text).ok() } else { parse_json(text).ok() }
}

fn descend<'v>(value: &'v Value, path: &str) -> Vec<(Vec<&'v str>, &'v Value)> {
    path.split('.').filter(|step| !step.is_empty()).fold(vec![(Vec::new(), value)], |places, step| {
        let inside = |(keys, value): (Vec<&'v str>, &'v Value)| {
            let fields = value.as_object().into_iter().flatten().filter(|(key, _)| step == "*" || *key == step);
            let fields: Vec<_> = fields.map(|(key, value)| ([&keys[..], &[key.as_str()]].concat(), value)).collect();
            fields.into_iter().chain(
                value
                    .as_array()
                    .into_iter()
                    .flatten()
                    .filter(|_| step == "*")
                    .map(move |item| ([&keys[..], &[ITEM]].concat(), item)),
            )
        };
        places.into_iter().flat_map(inside).collect()
    })
}

impl DataMatcher {
    pub fn find(&self, document: &Value, text: &str) -> Vec<Found> {
        let has = |other: &Self| !other.find(document, text).is_empty();
        if !self.with.as_deref().is_none_or(has) || self.without.as_deref().is_some_and(has) {
            return Vec::new();
        }
        let mut from = 0;
        let found = |(mut keys, value): (Vec<&str>, &Value)| {
            let is_item = keys.last() == Some(&ITEM);
            keys.retain(|key| *key != ITEM);
            let (written, key) = (
                value.as_str().map_or_else(|| value.to_string(), str::to_owned),
                keys.last().copied().unwrap_or_default(),
            );
            let is_hit = self.key.as_ref().is_none_or(|pattern| pattern.matches(key))
                && self.matches.as_ref().is_none_or(|pattern| pattern.matches(&written))
                && self.unless.as_ref().is_none_or(|pattern| !pattern.matches(&written))
                && self.lacks.iter().all(|path| descend(value, path).is_empty());
            is_hit.then_some(())?;
            // The parser keeps no places, so the keys and then the value are looked for in turn.
            let find = |from: usize, part: &str| text[from..].find(part).map(|at| from + at);
            let start = keys.iter().fold(0, |from, key| {
                find(from, &format!("{key}:")).or_else(|| find(from, &format!("\"{key}\""))).unwrap_or(from)
            });
            let matched = self.matches.as_ref().and_then(|pattern| pattern.compiled().ok()?.find(&written));
            let line = value.as_str().and_then(|text| text[matched.map_or(0, |found| found.start())..].lines().next());
            let place = line
                .filter(|line| !line.is_empty())
                .and_then(|line| find(start.max(from), line).or_else(|| find(start, line)))
                .unwrap_or(start);
            from = text.ceil_char_boundary(place + 1);
            Some((place, if is_item && value.is_string() { written } else { key.to_owned() }))
        };
        self.at.iter().flat_map(|path| descend(document, path)).filter_map(found).collect()
    }

    pub fn expressions(&self) -> Vec<&Expression> {
        let inner = [&self.with, &self.without].into_iter().flatten().flat_map(|other| other.expressions());
        [&self.key, &self.matches, &self.unless].into_iter().flatten().chain(inner).collect()
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TextMatcher {
    /// Its first group, if it has one, is the subject.
    matches: Expression,
    unless: Option<Expression>,
    file_lacks: Option<Expression>,
}

impl TextMatcher {
    pub fn find(&self, text: &str) -> Vec<Found> {
        let Some(regex) = self
            .matches
            .compiled()
            .ok()
            .filter(|_| self.file_lacks.as_ref().is_none_or(|pattern| !pattern.matches(text)))
        else {
            return Vec::new();
        };
        let hits = regex
            .captures_iter(text)
            .filter(|found| self.unless.as_ref().is_none_or(|pattern| !pattern.matches(&found[0])));
        hits.filter_map(|found| found.get(1).or(found.get(0)))
            .map(|found| (found.start(), found.as_str().trim().to_owned()))
            .collect()
    }

    pub fn expressions(&self) -> Vec<&Expression> {
        std::iter::once(&self.matches).chain(&self.unless).chain(&self.file_lacks).collect()
    }
}
