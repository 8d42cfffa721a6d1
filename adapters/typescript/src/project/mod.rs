//! A project as its files describe it: its packages, and the commands that check them.

mod invocation;
mod manifest;
mod members;
mod plan;
mod script;
mod step;

use forge_seam::{CheckName, Detected, Digest, Fault, RepoPath, Tree};

pub use manifest::{Manager, Manifest, parse_json};
pub use members::member_patterns;
pub use step::{Step, Tool};

use crate::detect::installed;
use crate::site::Site;
use plan::Plan;

pub struct Package {
    pub dir: RepoPath,
    pub manifest: Manifest,
}

pub struct Project {
    /// The root first.
    packages: Vec<Package>,
    plan: Plan,
    /// Set if a manifest cannot be read, so that the plan is incomplete.
    pub fault: Option<Fault>,
}

impl Project {
    /// Equal for trees that give the same project.
    pub fn inputs_of(tree: &Tree) -> Digest {
        let mut hasher = blake3::Hasher::new();
        for (path, entry) in tree.entries().iter().filter(|(_, entry)| !entry.ignored) {
            hasher.update(path.as_str().as_bytes());
            if matches!(path.name(), "package.json" | "pnpm-workspace.yaml") {
                hasher.update(entry.digest.to_string().as_bytes());
            }
        }
        hasher.finalize().into()
    }

    pub fn read(tree: &Tree) -> Self {
        let mut fault = None;
        let mut package = |dir: RepoPath| {
            let path = dir.child("package.json");
            let json = parse_json(&tree.text(&path).unwrap_or_default()).unwrap_or_else(|error| {
                fault = Some(Fault::new(format!("{path} is not valid JSON: {error}"), "Mend that file."));
                serde_json::Value::Null
            });
            Package { dir, manifest: Manifest::new(json) }
        };
        let root = package(RepoPath::root());
        let patterns = member_patterns(&root.manifest, tree.text(&root.dir.child("pnpm-workspace.yaml")));
        let has_own = tree.contains(&root.dir.child("package.json"));
        let folders = tree.paths().filter(|path| path.name() == "package.json").map(RepoPath::parent);
        let is_member =
            |dir: &RepoPath| if has_own { patterns.matches(dir.as_str()) } else { dir.parts().count() <= 2 };
        let members = folders.filter(|dir| !dir.is_root() && is_member(dir)).map(&mut package);
        let packages: Vec<Package> = std::iter::once(root).chain(members).collect();
        Self { plan: Plan::new(&packages, tree), packages, fault }
    }

    pub fn steps(&self, check: CheckName) -> impl Iterator<Item = &Step> {
        self.plan.steps(check)
    }

    pub fn why_absent(check: CheckName) -> &'static str {
        match check {
            CheckName::Types => "no tsconfig.json and no typecheck script",
            CheckName::Lint => "no lint script and no linter config",
            CheckName::Tests => "no test script and no test runner",
            _ => "no script for it",
        }
    }

    pub fn explain(&self, site: &Site, checks: &[CheckName]) -> Vec<Detected> {
        let detected = |topic: &str, found: String, why: &str| Detected { topic: topic.into(), found, why: why.into() };
        let mut facts =
            vec![detected("manager", Manager::of(&site.root).to_string(), "by package.json and the lockfile")];
        if self.packages.len() > 1 {
            facts.push(detected(
                "workspace",
                forge_seam::count(self.packages.len() - 1, "package"),
                "each has a package.json",
            ));
        }
        for &check in checks {
            if self.steps(check).next().is_none() {
                facts.push(detected(check.as_str(), "none".into(), Self::why_absent(check)));
            }
            for step in self.steps(check) {
                let version = step.tool.package().map(|name| match installed(&step.dir.on_disk(&site.root), name) {
                    Some(folder) => format!(" ({name} {})", Manifest::on_disk(&folder).version),
                    None => format!(" ({name} is not in node_modules)"),
                });
                facts.push(detected(check.as_str(), format!("{step}{}", version.unwrap_or_default()), &step.why));
            }
        }
        facts
    }
}
