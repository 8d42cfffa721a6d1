//! Files that hold secrets, and masking what is in them.

use forge_seam::{RepoPath, Tree};

/// What a secret is replaced with.
pub const MASK: &str = "[secret hidden by forge]";

const NAMES: &[&str] = &[
    ".env",
    ".envrc",
    ".dev.vars",
    ".npmrc",
    ".yarnrc.yml",
    ".netrc",
    ".pgpass",
    ".pypirc",
    ".git-credentials",
    "id_rsa",
    "id_dsa",
    "id_ecdsa",
    "id_ed25519",
    "credentials.json",
    "service-account.json",
];
const EXTENSIONS: &[&str] = &["env", "pem", "key", "p12", "pfx", "jks", "keystore", "ppk", "tfvars"];
const FOLDERS: &[&str] = &[".ssh", ".aws", ".gnupg"];
const SAMPLE_WORDS: &[&str] = &["example", "sample", "template", "dist", "defaults"];
const SECRET_WORDS: &[&str] =
    &["key", "secret", "token", "pass", "pwd", "auth", "credential", "private", "salt", "dsn"];

pub fn is_secret(path: &RepoPath) -> bool {
    let name = path.name().to_lowercase();
    let is_sample = name.split('.').any(|word| SAMPLE_WORDS.contains(&word));
    let by_name = NAMES.contains(&name.as_str())
        || name.starts_with(".env.")
        || EXTENSIONS.iter().any(|extension| extension.eq_ignore_ascii_case(path.extension()));
    (by_name && !is_sample) || path.parts().any(|part| FOLDERS.iter().any(|folder| folder.eq_ignore_ascii_case(part)))
}

/// Hides known secret values in text that is about to leave the machine.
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

    /// Adds the values in the secret files of `tree`.
    pub fn learn(&mut self, tree: &Tree) {
        for text in tree.entries().keys().filter(|path| is_secret(path)).filter_map(|path| tree.text(path)) {
            text.lines().map(str::trim).filter(|line| !line.starts_with('#')).for_each(|line| self.learn_line(line));
        }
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
        let credentials = value.split_once("://").and_then(|(_, rest)| rest.rsplit_once('@')?.0.split_once(':'));
        if let Some((user, password)) = credentials {
            self.replace(&format!("{user}:{password}@"), &format!("{user}:{MASK}@"));
            self.hide(password);
        } else if !value.is_empty() && SECRET_WORDS.iter().any(|word| name.to_lowercase().contains(word)) {
            self.replace(line, &format!("{name}={MASK}"));
            self.hide(value);
        } else if is_key_material(value) {
            self.hide(value);
        }
    }

    pub fn mask(&self, text: String) -> String {
        let present = |text: String, (secret, with): &(String, String)| {
            if text.contains(secret) { text.replace(secret, with) } else { text }
        };
        self.hidden.iter().fold(text, present)
    }
}

/// Too short or too plain to be told from the words and numbers of ordinary code.
fn is_wordlike(value: &str) -> bool {
    let plain = value.bytes().all(|byte| byte.is_ascii_alphabetic()) || value.bytes().all(|byte| byte.is_ascii_digit());
    value.len() < 7 || (plain && value.len() < 14)
}
