//! Whether the lockfile still agrees with each package.json, as an install in CI demands.

use std::collections::BTreeSet;

use forge_seam::{CheckName, Finding, RepoPath, Tree, not_in};
use forge_ts_syntax::parse_json;
use nodejs_semver::{Range, Version};
use serde_json::Value;

use crate::{Manager, Package};

const GROUPS: [&str; 3] = ["dependencies", "devDependencies", "optionalDependencies"];
const LOCKFILES: [(Manager, &str); 4] = [
    (Manager::Npm, "package-lock.json"),
    (Manager::Pnpm, "pnpm-lock.yaml"),
    (Manager::Yarn, "yarn.lock"),
    (Manager::Bun, "bun.lock"),
];

enum Lockfile {
    Npm(Value),
    /// The `importers`.
    Pnpm(Value),
    /// Each `name@range` that it resolves.
    Yarn(BTreeSet<String>),
    Bun(Value),
}

/// The dependencies that the lockfile of `manager` lacks in `tree`, and did not lack in `base`.
pub fn stale_lockfile(manager: Manager, packages: &[Package], base: &Tree, tree: &Tree) -> Vec<Finding> {
    let lockfile = LOCKFILES.iter().find(|(other, _)| *other == manager).map(|(_, name)| RepoPath::root().child(name));
    let files = packages.iter().map(|package| package.dir.child("package.json")).chain(lockfile.clone());
    let has_changed = files.into_iter().any(|path| base.digest(&path) != tree.digest(&path));
    let Some(lockfile) = lockfile.filter(|path| has_changed && tree.is_visible(path)) else { return Vec::new() };
    let [before, now] = [base, tree].map(|tree| missing(manager, &lockfile, packages, tree).unwrap_or_default());
    not_in(&now, &before).into_iter().cloned().collect()
}

fn missing(manager: Manager, lockfile: &RepoPath, packages: &[Package], tree: &Tree) -> Option<Vec<Finding>> {
    let lock = Lockfile::parse(manager, &tree.text(lockfile)?)?;
    let top = &packages[0].manifest.json;
    let settings = tree.text(&RepoPath::root().child("pnpm-workspace.yaml")).unwrap_or_default();
    let overrides = format!(
        "{}{}{}{}",
        top["overrides"],
        top["resolutions"],
        top["pnpm"]["overrides"],
        section(&settings, "overrides")
    );
    let mut findings = Vec::new();
    for package in packages {
        let path = package.dir.child("package.json");
        let text = tree.text(&path).unwrap_or_default();
        let json = parse_json(&text).unwrap_or_default();
        for (name, range) in GROUPS.iter().filter_map(|group| json[group].as_object()).flatten() {
            let is_member = packages.iter().any(|package| package.manifest.name == *name);
            let range = range.as_str().unwrap_or_default();
            if !overrides.contains(name) && !lock.has(&package.dir, name, range, is_member) {
                let message = format!(
                    "{lockfile} lacks {name}@{range}, so an install from it fails in CI. Run `{manager} install`."
                );
                let line = text.lines().position(|line| line.contains(&format!("\"{name}\"")) && line.contains(range));
                let finding = Finding::error(CheckName::Rules, "stale-lockfile", message).in_file(path.clone());
                findings.push(Finding { line: line.map(|index| index as u32 + 1), ..finding });
            }
        }
    }
    Some(findings)
}

/// What is indented under the last `name:` at the top of some YAML. The rest of a lockfile is too large to parse for nothing.
fn section(yaml: &str, name: &str) -> String {
    let start = format!("\n{yaml}").rfind(&format!("\n{name}:")).unwrap_or(yaml.len());
    let lines = yaml[start..].lines().skip(1).take_while(|line| line.is_empty() || line.starts_with(' '));
    lines.collect::<Vec<_>>().join("\n")
}

impl Lockfile {
    /// `None` for a version of the format that does not say what was asked for.
    fn parse(manager: Manager, text: &str) -> Option<Self> {
        Some(match manager {
            Manager::Npm => Self::Npm(serde_json::from_str::<Value>(text).ok()?.get_mut("packages")?.take()),
            Manager::Bun => Self::Bun(parse_json(text).ok()?.get_mut("workspaces")?.take()),
            Manager::Pnpm => {
                Self::Pnpm(serde_saphyr::from_str(&section(text, "importers")).ok().filter(Value::is_object)?)
            }
            Manager::Yarn => {
                let heads =
                    text.lines().filter(|line| !line.starts_with([' ', '#'])).filter_map(|line| line.strip_suffix(':'));
                Self::Yarn(
                    heads.flat_map(|head| head.split(", ")).map(|entry| entry.trim_matches('"').to_owned()).collect(),
                )
            }
        })
    }

    fn has(&self, dir: &RepoPath, name: &str, range: &str, is_member: bool) -> bool {
        let asks = |package: &Value| {
            GROUPS.iter().any(|group| package[group][name] == range || package[group][name]["specifier"] == range)
        };
        match self {
            Self::Pnpm(importers) => asks(&importers[if dir.is_root() { "." } else { dir.as_str() }]),
            Self::Bun(workspaces) => asks(&workspaces[dir.as_str()]),
            Self::Yarn(entries) => {
                // Yarn rewrites ranges with a protocol, and its first version leaves members out.
                let is_rewritten = is_member || range.contains(':') && !range.starts_with("npm:");
                is_rewritten
                    || ["", "npm:"].iter().any(|protocol| entries.contains(&format!("{name}@{protocol}{range}")))
            }
            // npm only wants a version that fits.
            Self::Npm(packages) => {
                let locked =
                    dir.ancestors().find_map(|folder| packages.get(folder.child("node_modules").child(name).as_str()));
                let fits = |locked: &Value| {
                    let version = Version::parse(locked["version"].as_str()?).ok()?;
                    Some(Range::parse(range).ok()?.satisfies(&version))
                };
                asks(&packages[dir.as_str()]) || locked.is_some_and(|locked| fits(locked) != Some(false))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use forge_ts_syntax::fixtures::tree_of;

    use super::*;
    use crate::Manifest;

    /// The lines of the findings, after the dependencies have gone from `a@^1.0.0` and the stale `old` to `now`.
    fn stale(manager: Manager, lock: &str, now: &str) -> Vec<u32> {
        let name = LOCKFILES.iter().find(|(other, _)| *other == manager).unwrap().1;
        let [base, tree] = ["\"a\": \"^1.0.0\"", now].map(|dependencies| {
            tree_of(&[
                ("package.json", &format!("{{\"dependencies\": {{\"old\": \"1\",\n{dependencies}}}}}")),
                (name, lock),
            ])
        });
        let packages = [Package { dir: RepoPath::root(), manifest: Manifest::default() }];
        stale_lockfile(manager, &packages, &base, &tree).iter().map(|finding| finding.line.unwrap()).collect()
    }

    #[test]
    fn each_managers_lockfile_must_have_a_new_dependency_and_a_new_range() {
        let npm = r#"{"packages": {"": {"dependencies": {"a": "^1.0.0"}}, "node_modules/a": {"version": "1.2.0"}}}"#;
        let pnpm = "importers:\r\n  .: {}\r\n---\r\nimporters:\r\n\r\n  .:\r\n    dependencies:\r\n      a:\r\n        specifier: ^1.0.0\r\npackages:\r\n";
        for (manager, lock) in [
            (Manager::Npm, npm),
            (Manager::Pnpm, pnpm),
            (Manager::Yarn, "# yarn\n\"a@^0.1.0\", a@^1.0.0:\n  version \"1.2.0\"\n"),
            (Manager::Yarn, "\"a@npm:^0.1.0, a@npm:^1.0.0\":\n  version: 1.2.0\n"),
            (Manager::Bun, r#"{"workspaces": {"": {"dependencies": {"a": "^1.0.0",},},},}"#),
        ] {
            assert_eq!(stale(manager, lock, " \"a\": \"^1.0.0\""), [0; 0], "{manager}");
            assert_eq!(stale(manager, lock, "\"a\": \"^2.0.0\",\n\"b\": \"1\""), [2, 3], "{manager}");
            assert_eq!(stale(manager, lock, "\"a\": \"^1.1.0\"").is_empty(), manager == Manager::Npm, "{manager}");
        }
    }
}
