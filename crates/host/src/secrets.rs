//! Files that hold secrets, and masking what is in them.

use std::path::Path;

use forge_seam::{Layout, RepoPath, Scope, Tree};

/// What a secret is replaced with.
pub const MASK: &str = "[secret hidden by forge]";

const NAMES: &[&str] = &[
    ".env",
    ".envrc",
    ".dev.vars",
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

/// Which files hold secrets.
#[derive(Clone)]
pub struct SecretFiles {
    pub(crate) layout: &'static Layout,
    /// Those that the user has named.
    pub(crate) private: Option<Scope>,
}

impl SecretFiles {
    pub fn contains(&self, path: &RepoPath) -> bool {
        has_a_secret_name(self.layout, path) || self.private.as_ref().is_some_and(|private| private.contains(path))
    }
}

pub(crate) fn has_a_secret_name(layout: &Layout, path: &RepoPath) -> bool {
    let name = path.name().to_lowercase();
    let is_sample = name.split('.').any(|word| SAMPLE_WORDS.contains(&word));
    let by_name = NAMES.iter().chain(layout.registry_files).any(|known| *known == name)
        || name.starts_with(".env.")
        || EXTENSIONS.iter().any(|extension| extension.eq_ignore_ascii_case(path.extension()));
    (by_name && !is_sample) || path.parts().any(|part| FOLDERS.iter().any(|folder| folder.eq_ignore_ascii_case(part)))
}

/// A package manager's settings are a secret only if they hold one, and it does not work without them.
pub(crate) fn is_only_settings(layout: &Layout, path: &RepoPath, tree: &Tree) -> bool {
    let holds_one = |text: String| {
        ["auth", "token", "password"].iter().any(|word| text.to_lowercase().contains(word))
            || text.lines().any(|line| credentials_in(line).is_some())
    };
    layout.registry_files.contains(&path.name()) && tree.text(path).is_some_and(|text| !holds_one(text))
}

/// The variables in forge's environment that hold a credential, by their name or as part of an address.
pub(crate) fn secret_variables() -> impl Iterator<Item = (String, String)> {
    const ENDINGS: &[&str] = &["KEY", "SECRET", "TOKEN", "PASSWORD", "PASSWD", "PASS", "CREDENTIALS", "DSN"];
    let all =
        std::env::vars_os().filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)));
    all.filter(|(name, value)| {
        let is_named = name.to_uppercase().split('_').any(|word| ENDINGS.iter().any(|ending| word.ends_with(ending)));
        (is_named && !value.starts_with('/') && !name.starts_with("GIT_CONFIG_")) || credentials_in(value).is_some()
    })
}

/// The user and the password in an address.
fn credentials_in(value: &str) -> Option<(&str, &str)> {
    value.split_once("://").and_then(|(_, rest)| rest.rsplit_once('@')?.0.split_once(':'))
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

    /// Adds what can be found without a scan: in the environment, in git's settings and at the top of the repo.
    pub(crate) fn learn_environment(&mut self, root: &Path, secrets: &SecretFiles) {
        let children = std::fs::read_dir(root)
            .into_iter()
            .flatten()
            .flatten()
            .filter_map(|child| RepoPath::new(child.file_name()));
        let files = children.filter(|path| secrets.contains(path)).map(|path| path.on_disk(root));
        let small = files.filter(|file| file.metadata().is_ok_and(|found| found.is_file() && found.len() < 1 << 20));
        small.filter_map(|file| std::fs::read_to_string(file).ok()).for_each(|text| self.learn_text(&text));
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

    /// Adds the values in the secret files of `tree`.
    pub fn learn(&mut self, secrets: &SecretFiles, tree: &Tree) {
        for text in tree.entries().keys().filter(|path| secrets.contains(path)).filter_map(|path| tree.text(path)) {
            self.learn_text(&text);
        }
    }

    fn learn_text(&mut self, text: &str) {
        let lines = text.trim_start_matches('\u{feff}').lines().map(str::trim);
        lines.filter(|line| !line.starts_with('#')).for_each(|line| self.learn_line(line));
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
        self.hidden.iter().fold(text, present)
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
