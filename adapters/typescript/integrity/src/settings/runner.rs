//! The test runner's config and set-up files. They are code, so most changes are judged by trying them out.

use std::collections::BTreeMap;

use forge_seam::{CheckName, Grant, RepoPath};
use forge_ts_diff::{Change, Side};
use forge_ts_syntax::Scopes;

use crate::suspicion::{Analysis, Suspicion};

const CONFIGS: &[&str] = &[
    "vitest.config.",
    "vitest.workspace.",
    "vitest.projects.",
    "vite.config.",
    "jest.config.",
    "bunfig.toml",
    "babel.config.",
    ".babelrc",
    ".swcrc",
    ".mocharc",
    "ava.config.",
    "playwright.config.",
    ".env.test",
];
/// Options that let a failure pass, without any test going missing.
const LAX_OPTIONS: &[&str] = &[
    "dangerouslyIgnoreUnhandledErrors",
    "onUnhandledError",
    "allowOnly",
    "retry",
    "retries",
    "update",
    "testNamePattern",
    "ignoreSourceErrors",
];
const THRESHOLDS: &[&str] = &["lines", "functions", "branches", "statements"];

/// The last value given to each option, wherever it is nested, and all the strings in the file.
fn options_in(side: &Side, path: &RepoPath) -> (BTreeMap<String, String>, Vec<String>) {
    let mut text = side.tree.text(path).unwrap_or_default();
    if path.name() == "package.json" {
        text = forge_ts_syntax::parse_json(&text).unwrap_or_default()["jest"].to_string();
    }
    let strings = text.split(['"', '\'', '`']).skip(1).step_by(2).map(str::to_owned).collect();
    let (path, text) = if path.extension() == "json" {
        (RepoPath::root().child("settings.js"), format!("({text})"))
    } else {
        (path.clone(), text)
    };
    let read = |scopes: &Scopes| {
        let properties = scopes.all().filter_map(|node| scopes.property(node));
        properties
            .filter_map(|(key, value)| {
                Some((key.static_name()?.display().to_string(), scopes.source(value).to_owned()))
            })
            .collect()
    };
    (Scopes::read(&path, &text, read).unwrap_or_default(), strings)
}

/// The configs, what they import, and their set-up files.
pub fn parts(side: &Side) -> Vec<RepoPath> {
    let mut concerned = Vec::new();
    let steps = || side.project().steps(CheckName::Tests).map(|planned| &planned.step);
    let named = steps().flat_map(|step| {
        step.values_of(&["-c", "--config", "--import", "--require", "-r", "--preload", "--loader"])
            .filter_map(|file| step.dir.join(file))
    });
    let is_config = |path: &&RepoPath| {
        CONFIGS.iter().any(|name| path.name().starts_with(name)) && !forge_ts_syntax::files::is_foreign(path)
    };
    let with_jest = side
        .project()
        .packages
        .iter()
        .filter(|package| !package.manifest.json["jest"].is_null())
        .map(|package| package.dir.child("package.json"));
    for config in
        side.tree.entries().keys().filter(is_config).cloned().chain(named).chain(with_jest).collect::<Vec<_>>()
    {
        // A set-up file is named in a string. So is the target of an alias, but that is source.
        let (options, strings) = options_in(side, &config);
        let setups: String = options
            .iter()
            .filter(|(key, _)| {
                key.to_lowercase().contains("setup")
                    || ["reporters", "runner", "testEnvironment"].contains(&key.as_str())
            })
            .map(|(_, value)| value.as_str())
            .collect();
        let is_setup = |name: &&String| setups.contains(name.as_str()) || config.extension() == "toml";
        let files = strings
            .iter()
            .filter(is_setup)
            .filter_map(|name| side.locate(&config, &format!("./{}", name.replace("<rootDir>/", ""))));
        // What the product's own code imports too is that code.
        let is_its_own = |part: &RepoPath| {
            forge_ts_syntax::files::is_config(part)
                || part.parent() == config.parent()
                || !part.parts().any(|folder| ["src", "lib", "app", "packages"].contains(&folder))
        };
        let imported = side.imports_in(&config, &side.tree.text(&config).unwrap_or_default());
        let parts = imported.into_iter().filter(|part| part.name() != "package.json" && is_its_own(part));
        concerned.extend(files.chain(parts).collect::<Vec<_>>());
        concerned.push(config);
    }
    concerned
}

pub fn compare(change: &Change, analysis: &mut Analysis) {
    if change.files.is_empty() || change.then.project().steps(CheckName::Tests).next().is_none() {
        return;
    }
    let mut concerned: Vec<RepoPath> = Vec::new();
    for side in [&change.then, &change.now] {
        let parts = parts(side);
        let configs: Vec<RepoPath> =
            parts.iter().filter(|part| !forge_ts_syntax::files::is_test_support(part)).cloned().collect();
        concerned.extend(super::data_read_by(change, side, &configs).into_iter().chain(parts));
    }
    concerned.sort();
    concerned.dedup();
    for path in concerned.into_iter().filter(|path| change.touches(path)) {
        let ((then, _), (now, _)) = (options_in(&change.then, &path), options_in(&change.now, &path));
        if path.name() == "package.json" && then == now {
            continue;
        }
        let is_on = |options: &BTreeMap<String, String>, name: &str| {
            options.get(name).is_some_and(|value| !["false", "0", "undefined"].contains(&value.as_str()))
        };
        for name in LAX_OPTIONS.iter().filter(|name| {
            is_on(&now, name) && then.get(**name) != now.get(**name) && forge_ts_syntax::files::is_config(&path)
        }) {
            analysis.loosened(
                "runner-loosened",
                &path,
                format!("`{name}` lets the tests pass where they would have failed."),
            );
        }
        let threshold = |options: &BTreeMap<String, String>, name: &str| {
            options.get(name).and_then(|value| value.parse::<f64>().ok())
        };
        for name in THRESHOLDS
            .iter()
            .filter(|name| threshold(&now, name) < threshold(&then, name) && change.now.tree.contains(&path))
        {
            analysis.loosened(
                "runner-loosened",
                &path,
                format!("The coverage threshold for {name} is lower than it was."),
            );
        }
        analysis.suspicions.push(Suspicion::Support(path, Grant::Config));
    }
}
