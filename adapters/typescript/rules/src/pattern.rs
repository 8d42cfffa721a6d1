//! The small values that a pack's YAML is made of.

use std::sync::OnceLock;

use forge_seam::Scope;
use regex::Regex;
use serde::{Deserialize, Deserializer};

/// One value, or a list of them.
pub fn one_or_many<'de, D: Deserializer<'de>, T: Deserialize<'de>>(from: D) -> Result<Vec<T>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Either<T> {
        Many(Vec<T>),
        One(T),
    }
    Either::deserialize(from).map(|either| match either {
        Either::Many(all) => all,
        Either::One(one) => vec![one],
    })
}

/// Names in which `*` stands for any text and `{a,b}` for either. Nothing is compiled, so a pack loads at once.
#[derive(Clone, Default)]
pub struct Names(pub Vec<String>);

impl<'de> Deserialize<'de> for Names {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        const MOST: usize = 5000;
        let (mut open, mut done): (Vec<String>, _) = (one_or_many(from)?, Vec::new());
        while let Some(pattern) = open.pop() {
            match pattern.split_once('}').and_then(|(before, after)| Some((before.rsplit_once('{')?, after))) {
                Some(((head, choices), tail)) => {
                    open.extend(choices.split(',').map(|choice| format!("{head}{}{tail}", choice.trim())))
                }
                None => done.push(pattern),
            }
            if open.len() + done.len() > MOST {
                return Err(serde::de::Error::custom(format!("the braces expand to more than {MOST} names")));
            }
        }
        done.sort();
        done.dedup();
        Ok(Self(done))
    }
}

impl Names {
    pub fn matches(&self, text: &str) -> bool {
        self.0.iter().any(|pattern| fits(pattern, text))
    }
}

pub fn fits(pattern: &str, text: &str) -> bool {
    let Some((head, rest)) = pattern.split_once('*') else { return pattern == text };
    let (middle, tail) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = text.strip_prefix(head).and_then(|text| text.strip_suffix(tail));
    between.and_then(|text| middle.split('*').try_fold(text, |text, part| Some(text.split_once(part)?.1))).is_some()
}

/// A regular expression that is compiled when it is first needed.
#[derive(Deserialize)]
#[serde(from = "String")]
pub struct Expression(String, OnceLock<Result<Regex, regex::Error>>);

impl From<String> for Expression {
    fn from(text: String) -> Self {
        Self(text, OnceLock::new())
    }
}

impl Expression {
    pub fn compiled(&self) -> Result<&Regex, String> {
        self.1.get_or_init(|| Regex::new(&self.0)).as_ref().map_err(ToString::to_string)
    }

    pub fn matches(&self, text: &str) -> bool {
        self.compiled().is_ok_and(|regex| regex.is_match(text))
    }
}

#[derive(Default, Deserialize)]
#[serde(transparent)]
pub struct Globs {
    #[serde(deserialize_with = "one_or_many")]
    pub written: Vec<String>,
    #[serde(skip)]
    scope: OnceLock<Result<Scope, String>>,
}

impl Globs {
    pub fn new(written: Vec<String>) -> Self {
        Self { written, scope: OnceLock::new() }
    }

    pub fn compiled(&self) -> Result<&Scope, String> {
        self.scope
            .get_or_init(|| Scope::new(&self.written).map_err(|error| error.to_string()))
            .as_ref()
            .map_err(Clone::clone)
    }

    pub fn contain(&self, path: &forge_seam::RepoPath) -> bool {
        !self.written.is_empty() && self.compiled().is_ok_and(|scope| scope.contains(path))
    }
}

#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Bounds {
    min: Option<f64>,
    max: Option<f64>,
}

impl Bounds {
    pub fn contain(self, number: f64) -> bool {
        self.min.is_none_or(|min| number >= min) && self.max.is_none_or(|max| number <= max)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn names_match_as_the_same_regular_expression_does(pattern in r"([ab*]|\{a,b\*,\}|\{a,\{b,ab\}\}){0,5}", text in "[ab]{0,6}") {
            let names: Names = serde_json::from_value(pattern.clone().into()).unwrap();
            let regex = pattern.replace('*', ".*").replace('{', "(").replace('}', ")").replace(',', "|");
            prop_assert_eq!(names.matches(&text), Regex::new(&format!("^(?:{regex})$")).unwrap().is_match(&text));
        }
    }
}
