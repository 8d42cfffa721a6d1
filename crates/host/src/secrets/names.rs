//! The files and variables that hold secrets, going by their names.

use forge_seam::{Layout, RepoPath, Scope};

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
    ".htpasswd",
    ".secrets",
    ".secret",
    "kubeconfig",
    "terraform.tfstate.backup",
];
const EXTENSIONS: &[&str] = &[
    "env",
    "pem",
    "key",
    "p12",
    "pfx",
    "jks",
    "keystore",
    "ppk",
    "tfvars",
    "tfstate",
    "kdbx",
    "p8",
    "secret",
    "secrets",
    "kubeconfig",
];
const FOLDERS: &[&str] = &[".ssh", ".aws", ".gnupg"];
const SAMPLE_WORDS: &[&str] = &["example", "sample", "template", "dist", "defaults"];
/// The formats in which settings are written.
const DATA_EXTENSIONS: &[&str] =
    &["json", "jsonc", "json5", "yaml", "yml", "toml", "ini", "conf", "cfg", "properties", "txt"];
/// Parts of the name of a data file that holds secrets, without any separators.
const DATA_NAMES: &[&str] = &["secret", "credential", "serviceaccount", "privatekey", "apikey"];
/// What follows `env.` in the name of a file of variables.
const STAGES: &[&str] = &[
    "local",
    "dev",
    "development",
    "prod",
    "production",
    "stage",
    "staging",
    "test",
    "qa",
    "ci",
    "bak",
    "backup",
    "old",
    "txt",
];
/// Here a file named after secrets only has the words for them.
const TEXT_FOLDERS: &[&str] =
    &["locales", "locale", "i18n", "lang", "messages", "translations", "docs", ".github", "schemas"];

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
    let words: Vec<&str> = name.split(['.', '-', '_']).filter(|word| !word.is_empty()).collect();
    let is_sample = words.iter().any(|word| SAMPLE_WORDS.contains(word) || *word == "schema");
    let is_one_of = |extensions: &[&str]| extensions.iter().any(|known| known.eq_ignore_ascii_case(path.extension()));
    let has_variables = match words[..] {
        ["env", ..] if name.starts_with('.') => true,
        ["env", .., last] => STAGES.contains(&last),
        _ => false,
    };
    let is_named_data = || {
        let joined = words[..words.len() - 1].concat();
        let is_about =
            |part: &&str| joined.trim_end_matches('s').ends_with(part) || (joined.contains(part) && part.len() > 8);
        let is_first = ["secret", "secrets", "credentials"].contains(&words[0]) || name.starts_with("client_secret");
        (is_first || DATA_NAMES.iter().any(is_about) || joined.contains("adminsdk"))
            && !path.parts().any(|part| TEXT_FOLDERS.contains(&part))
    };
    let by_name = NAMES.iter().chain(layout.registry_files).any(|known| *known == name)
        || has_variables
        || is_one_of(EXTENSIONS)
        || (is_one_of(DATA_EXTENSIONS) && is_named_data());
    (by_name && !is_sample) || path.parts().any(|part| FOLDERS.iter().any(|folder| folder.eq_ignore_ascii_case(part)))
}

/// Whether it is in a format for settings. If git ignores it, it may have a secret among them.
pub(crate) fn is_settings(path: &RepoPath) -> bool {
    DATA_EXTENSIONS.contains(&path.extension())
}

/// A package manager's settings are a secret only if they hold one, and it does not work without them.
pub(crate) fn is_only_settings(layout: &Layout, path: &RepoPath, root: &std::path::Path) -> bool {
    let holds_one = |text: String| {
        ["auth", "token", "password"].iter().any(|word| text.to_lowercase().contains(word))
            || text.lines().any(|line| credentials_in(line).is_some())
    };
    layout.registry_files.contains(&path.name())
        && std::fs::read_to_string(path.on_disk(root)).is_ok_and(|text| !holds_one(text))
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
pub(super) fn credentials_in(value: &str) -> Option<(&str, &str)> {
    value.split_once("://").and_then(|(_, rest)| rest.rsplit_once('@')?.0.split_once(':'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secret_files_are_told_from_code_and_samples_with_similar_names() {
        let is_secret = |name: &&str| has_a_secret_name(&Layout::PLAIN, &RepoPath::new(name).unwrap());
        let secrets = [
            ".env-prod",
            ".env_local",
            "env.local",
            "api/Env.Production",
            "secrets.json",
            "config/secrets.prod.yaml",
            "app.secret.toml",
            "serviceAccountKey.json",
            "app-firebase-adminsdk-x1.json",
            "client_secret_12.json",
            "aws-credentials.ini",
            "terraform.tfstate",
        ];
        let others = [
            "src/env.ts",
            "env.d.ts",
            "env.test.ts",
            "src/secrets.ts",
            ".env-example",
            "secrets.sample.json",
            "locales/en/secrets.json",
            "secretary.json",
            "settings.json",
            ".json",
            "environment.json",
        ];
        assert_eq!((secrets.iter().find(|name| !is_secret(name)), others.into_iter().find(is_secret)), (None, None));
    }
}
