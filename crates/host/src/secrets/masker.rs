//! Hiding secrets in text: the values that are known, and whatever has a known format.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::formats;
use super::names::{credentials_in, secret_variables};

/// What a secret is replaced with.
pub const MASK: &str = "[secret hidden by forge]";

const SECRET_WORDS: &[&str] =
    &["key", "secret", "token", "pass", "pwd", "auth", "credential", "private", "salt", "dsn"];

#[derive(Clone, Default)]
pub struct Masker {
    /// Each text with its replacement, longest first.
    hidden: Vec<(String, String)>,
}

impl Masker {
    pub fn hide(&mut self, value: &str) {
        // A local server's placeholder key, such as "ollama", is an ordinary word elsewhere.
        if !is_wordlike(value) {
            self.replace(value, MASK);
        }
    }

    fn replace(&mut self, text: &str, with: &str) {
        if !self.hidden.iter().any(|(known, _)| known == text) {
            self.hidden.push((text.to_owned(), with.to_owned()));
            self.hidden.sort_by_key(|(text, _)| std::cmp::Reverse(text.len()));
        }
    }

    /// Adds the secrets in the environment and in git's settings.
    pub(crate) fn learn_environment(&mut self, root: &Path) {
        for (name, value) in secret_variables() {
            match credentials_in(&value) {
                Some(_) => self.learn_line(&format!("{name}={value}")),
                None => self.hide(&value),
            }
        }
        for line in std::fs::read_to_string(root.join(".git/config")).unwrap_or_default().lines().map(str::trim) {
            if line.to_lowercase().starts_with("extraheader") {
                line.rsplit(' ').take(1).for_each(|token| self.hide(token));
            } else if credentials_in(line).is_some() {
                self.learn_line(line);
            }
        }
    }

    /// Adds the values in a secret file. One that is commented out is often still valid.
    pub(crate) fn learn_secret_file(&mut self, text: &str) {
        for line in text.trim_start_matches('\u{feff}').lines().map(str::trim) {
            self.learn_line(line.trim_start_matches(['#', ';', '/', ' ', '\t']));
        }
        self.learn_settings(text);
    }

    /// Adds the values that are named as secrets and look the part, however many share a line.
    pub(crate) fn learn_settings(&mut self, text: &str) {
        static PAIR: LazyLock<Regex> = LazyLock::new(|| {
            let pattern = r#"(?i-u)(?:secret|token|passw(?:or)?d|pwd|(?:api|private|access|secret)[_-]?key)["']?[ \t]*[:=][ \t]*["']?([\w!#%&*+./=?@^~-]{8,})"#;
            Regex::new(pattern).expect("a valid pattern")
        });
        let values = PAIR.captures_iter(text).filter_map(|found| Some(found.get(1)?.as_str()));
        values.filter(|value| formats::looks_random(value)).take(1000).for_each(|value| self.hide(value));
    }

    fn learn_line(&mut self, line: &str) {
        let is_key_material = |text: &str| {
            let alphabet = text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/=_-".contains(&byte));
            text.len() >= 24 && alphabet && text.contains(|c: char| c.is_ascii_digit()) && !text.starts_with('/')
        };
        let pair = line
            .split_once('=')
            .or_else(|| line.split_once(':'))
            .filter(|(_, value)| !value.trim_matches('=').is_empty());
        let Some((name, value)) = pair else {
            return if is_key_material(line) {
                self.hide(line)
            };
        };
        let value = value.split(" #").next().unwrap_or(value).trim().trim_end_matches(',').trim_matches(['"', '\'']);
        if let Some((user, password)) = credentials_in(value) {
            self.replace(&format!("{user}:{password}@"), &format!("{user}:{MASK}@"));
            self.hide(password);
        } else if !value.is_empty() && SECRET_WORDS.iter().any(|word| name.to_lowercase().contains(word)) {
            self.replace(line, &format!("{name}={MASK}"));
            self.hide(value);
        } else if is_key_material(value) {
            self.hide(value);
        }
    }

    pub fn adopt(&mut self, other: &Self) {
        other.hidden.iter().for_each(|(text, with)| self.replace(text, with));
    }

    pub fn mask(&self, text: String) -> String {
        let present = |text: String, (secret, with): &(String, String)| {
            if text.contains(secret) { text.replace(secret, with) } else { text }
        };
        let mut text = self.hidden.iter().fold(text, present);
        for secret in formats::find(&text).into_iter().rev() {
            text.replace_range(secret, MASK);
        }
        text
    }
}

/// Too short or too plain to be told from the words and numbers of ordinary code.
fn is_wordlike(value: &str) -> bool {
    let plain = value.bytes().all(|byte| byte.is_ascii_alphabetic()) || value.bytes().all(|byte| byte.is_ascii_digit());
    let port = ["http://localhost", "http://127.0.0.1"].iter().find_map(|origin| value.strip_prefix(origin));
    let is_local_origin =
        port.is_some_and(|port| port.trim_matches([':', '/']).bytes().all(|byte| byte.is_ascii_digit()));
    value.len() < 7 || (plain && value.len() < 14) || is_local_origin
}
