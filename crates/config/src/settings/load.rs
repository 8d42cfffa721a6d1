//! Reading a settings file, and refusing what it may not hold.

use std::io::ErrorKind;
use std::path::Path;

use forge_seam::{CheckName, Fault, Scope};

use super::{REPLACEABLE, REPO_FILE, Settings, VERSION};
use crate::{MOST_REVIEWERS, Mode, Web, is_loopback, merge};

impl Settings {
    /// `more` are lines of `KEY=VALUE` that outrank the file.
    pub fn of_user(file: &Path, more: &[String]) -> Result<Self, Fault> {
        let name = file.display().to_string();
        let text = read(file, &name)?;
        let settings = Self::parse(&text, &name)?;
        more.iter()
            .try_fold((settings, text), |(_, text), line| {
                let name = format!("--set {line}");
                let misshapen = || Fault::usage(format!("{name} is no setting"), "Give one such as model.expert=NAME.");
                let (key, value) = line.split_once('=').ok_or_else(misshapen)?;
                let as_text = |_| toml::from_str(&format!("{key}={}", toml::Value::from(value)));
                let mut all: serde_json::Value = toml::from_str(&text).map_err(|_| misshapen())?;
                merge(&mut all, toml::from_str(line).or_else(as_text).map_err(|_| misshapen())?);
                let text = toml::to_string(&all).map_err(|_| misshapen())?;
                let invalid = |error: toml::de::Error| {
                    Fault::usage(format!("{name}: {}", error.message()), "`forge schema` lists the keys.")
                };
                Ok((toml::from_str::<Self>(&text).map_err(invalid)?.validated(&name)?, text))
            })
            .map(|(settings, _)| settings)
    }

    pub fn of_repo(root: &Path, user_file: &Path) -> Result<Self, Fault> {
        let repo = Self::parse(&read(&root.join(REPO_FILE), REPO_FILE)?, REPO_FILE)?;

        if let Some(key) = repo.model.first_key_for_the_user() {
            let cause = format!("{REPO_FILE} sets `model.{key}`, but a repo may not choose the endpoint or hold a key");
            return Err(Fault::usage(cause, format!("Move it to {}, or to the environment.", user_file.display())));
        }
        let loosening = [
            ("policy.mode", repo.policy.mode == Some(Mode::Bypass)),
            ("policy.allow", !repo.policy.allow.is_empty()),
            ("web", repo.web != Web::default()),
            ("sandbox.enabled", repo.sandbox.enabled == Some(false)),
            ("sandbox.allow", !repo.sandbox.allow.is_empty()),
        ];
        if let Some((key, _)) = loosening.into_iter().find(|(_, is_given)| *is_given) {
            let cause = format!("`{key}` in {REPO_FILE} loosens the policy, which a repo may only tighten");
            return Err(Fault::usage(cause, format!("Move it to {}, or pass it as a flag.", user_file.display())));
        }
        if let Some((name, flag)) = repo.recipes.iter().find_map(|(name, recipe)| Some((name, recipe.loosening()?))) {
            let cause = format!("the recipe `{name}` in {REPO_FILE} passes {flag}, which only the user may");
            return Err(Fault::usage(
                cause,
                format!("Move the recipe to {}, or pass that flag yourself.", user_file.display()),
            ));
        }
        Ok(repo)
    }

    fn parse(text: &str, name: &str) -> Result<Self, Fault> {
        let settings: Self = toml::from_str(text).map_err(|error| {
            // The library's own message would quote the line, which may hold a key.
            let line = text[..error.span().map_or(0, |span| span.start)].matches('\n').count() + 1;
            Fault::usage(format!("{name}:{line}: {}", error.message()), "Fix or remove that line.")
        })?;
        settings.validated(name)
    }

    fn validated(self, name: &str) -> Result<Self, Fault> {
        let refuse = |cause: String, remedy: &str| Err(Fault::usage(format!("{name}: {cause}"), remedy));
        if let Some(version) = self.version.filter(|version| *version > VERSION) {
            return refuse(format!("it is of version {version}"), "Upgrade forge.");
        }
        if self.model.review.len() > MOST_REVIEWERS {
            return refuse(format!("`model.review` has more than {} models", MOST_REVIEWERS), "Take some out.");
        }
        let is_valid = |check: &CheckName, line: &str| {
            REPLACEABLE.contains(check) || (*check, line) == (CheckName::Acceptance, "")
        };
        if let Some((check, _)) = self.checks.iter().find(|(check, line)| !is_valid(check, line)) {
            return refuse(
                format!("`checks.{check}` cannot be replaced"),
                "Only types, lint, tests and format can. Acceptance can be switched off with \"\".",
            );
        }
        if let Some(error) = self.rules.values().find_map(|setting| Scope::new(&setting.except).err()) {
            return refuse(error.to_string(), "Give `except` globs such as \"scripts/**\".");
        }
        if self.coverage.is_some_and(|percent| !(0.0..=100.0).contains(&percent)) {
            return refuse("`coverage` is not a percentage".into(), "Give a number from 0 to 100.");
        }
        if self.boot.as_ref().is_some_and(|boot| !boot.url.starts_with("http://") || !is_loopback(&boot.url)) {
            return refuse(
                "`boot.url` is not a plain HTTP address on this machine".into(),
                "Give one such as http://localhost:3000/.",
            );
        }
        Ok(self)
    }

    /// The repo's settings in `text`. A base whose file is faulty had no settings in force.
    pub fn at_base(text: Option<&str>) -> Self {
        text.and_then(|text| Self::parse(text, REPO_FILE).ok()).unwrap_or_default()
    }
}

/// A file that is not there sets nothing.
fn read(file: &Path, name: &str) -> Result<String, Fault> {
    let unreadable =
        |error| Fault::usage(format!("cannot read {name}: {error}"), "It must be a readable file in UTF-8.");
    std::fs::read_to_string(file)
        .or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(String::new()) } else { Err(unreadable(error)) })
}
