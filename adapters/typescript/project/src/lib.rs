//! A project as its files describe it: its packages, and the commands that check them.

mod detect;
mod installed;
mod invocation;
mod lockfile;
mod manager;
mod manifest;
mod members;
mod plan;
mod script;
mod source;
mod step;
mod tasks;
mod tool;
mod tsc_command;
mod tsconfig;

use std::path::Path;

use forge_seam::{CheckName, Digest, Fault, GateOptions, Job, Layout, RepoPath, Tree};
use forge_ts_syntax::files::is_tsconfig;
use forge_ts_syntax::parse_json;

pub use detect::find_root;
pub use installed::{foreign_link, installed, missing_dependencies, platform, version_of};
pub use lockfile::stale_lockfile;
pub use manager::{Manager, install_for_ci, install_hint};
pub use manifest::Manifest;
pub use members::member_patterns;
pub use plan::{Planned, Role};
pub use source::Source;
pub use step::Step;
pub use tasks::{Task, TaskGraphs, TaskRunner};
pub use tool::Tool;
pub use tsc_command::TscCommand;
pub use tsconfig::{STRICT_FAMILY, TsConfig, nearest_config};

use plan::Planner;
use script::Expander;
use tsconfig::config_at;

/// The checks that a project can have commands for.
pub const OWN_CHECKS: [CheckName; 4] = [CheckName::Types, CheckName::Lint, CheckName::Tests, CheckName::Format];

/// Where Node's tools keep things.
pub const LAYOUT: Layout = Layout {
    manifest: "package.json",
    dependency_folders: &["node_modules"],
    namespace_prefixes: &["@"],
    caches: &[".cache", ".tmp", ".turbo", ".vite*"],
    hidden_packages: &[".pnpm", ".bun", ".store", ".bin", ".prisma"],
    byproducts: &["buildinfo"],
    registry_files: &[".npmrc", ".yarnrc.yml"],
    interpreters: &["node", "bun", "deno", "tsx"],
};

pub struct Package {
    pub dir: RepoPath,
    pub manifest: Manifest,
}

pub struct Project {
    /// The root first.
    pub packages: Vec<Package>,
    pub plan: Vec<Planned>,
    /// What `prepare` in the settings asks for.
    pub configured_preparation: Vec<Step>,
    /// The commands of Nx and Turborepo whose tasks the plan only guesses at.
    pub task_commands: Vec<Step>,
    switched_off: Vec<CheckName>,
    /// Set if a manifest cannot be read, so that the plan is incomplete.
    pub fault: Option<Fault>,
}

impl Project {
    /// Equal for trees that give the same project.
    pub fn inputs_of(tree: &Tree) -> Digest {
        let mut hasher = blake3::Hasher::new();
        for (path, entry) in tree.entries().iter().filter(|(path, entry)| !entry.ignored || is_tsconfig(path)) {
            hasher.update(path.as_str().as_bytes());
            if matches!(path.extension(), "json" | "yaml") {
                hasher.update(entry.digest.to_string().as_bytes());
            }
        }
        hasher.finalize().into()
    }

    pub fn read(root: &Path, tree: &Tree, options: &GateOptions) -> Self {
        Self::read_with(root, tree, options, &TaskGraphs::default())
    }

    pub fn read_with(root: &Path, tree: &Tree, options: &GateOptions, graphs: &TaskGraphs) -> Self {
        let mut fault = None;
        let mut package = |dir: RepoPath| {
            let path = dir.child("package.json");
            let json = parse_json(&tree.text(&path).unwrap_or_default()).unwrap_or_else(|error| {
                fault = Some(Fault::new(format!("{path} is not valid JSON: {error}"), "Fix that file."));
                serde_json::Value::Null
            });
            Package { dir, manifest: Manifest::new(json) }
        };
        let top = package(RepoPath::root());
        let patterns = member_patterns(&top.manifest, tree.text(&top.dir.child("pnpm-workspace.yaml")));
        let has_own = tree.contains(&top.dir.child("package.json"));
        let folders = tree.paths().filter(|path| path.name() == "package.json").map(RepoPath::parent);
        let is_member =
            |dir: &RepoPath| if has_own { patterns.matches(dir.as_str()) } else { dir.parts().count() <= 2 };
        let members = folders.filter(|dir| !dir.is_root() && is_member(dir)).map(&mut package);
        let packages: Vec<Package> = std::iter::once(top).chain(members).collect();
        Self {
            plan: Planner { root, tree, packages: &packages, graphs }.plan(options),
            task_commands: graphs.take_unknown(),
            configured_preparation: options
                .prepare
                .iter()
                .flat_map(|line| {
                    Expander::new(&packages, &TaskGraphs::default()).expand_line(line, &Source::PrepareSetting)
                })
                .collect(),
            switched_off: options
                .commands
                .iter()
                .filter(|(_, line)| line.trim().is_empty())
                .map(|(check, _)| *check)
                .collect(),
            packages,
            fault,
        }
    }

    pub fn steps(&self, check: CheckName) -> impl Iterator<Item = &Planned> {
        self.plan.iter().filter(move |planned| planned.check == check && planned.role.is_own_check())
    }

    /// The compilers of the members that no script checks.
    pub fn floor_steps(&self) -> impl Iterator<Item = &Step> {
        self.plan.iter().filter(|planned| planned.role == Role::Floor).map(|planned| &planned.step)
    }

    pub fn scripted_preparation(&self) -> impl Iterator<Item = &Planned> {
        self.plan.iter().filter(|planned| planned.role == Role::Prepares)
    }

    pub fn script(&self, package: &Package, name: &str) -> Vec<Step> {
        Expander::new(&self.packages, &TaskGraphs::default()).expand(package, name)
    }

    /// Each tsconfig that the types check uses, with the options of its command line, and the step that uses it.
    pub fn tsconfigs(&self, root: &Path, tree: &Tree) -> Vec<(&Step, TsConfig)> {
        let configs_of = |step: &Step| match step.tool {
            tool if tool.is_compiler() => step.compiler_configs(root, tree).1.to_vec(),
            Tool::SvelteCheck | Tool::AstroCheck => {
                let named =
                    step.dir.join(step.value_of(&["--tsconfig"]).unwrap_or(".")).and_then(|path| config_at(path, tree));
                named.iter().map(|path| TsConfig::load(root, tree, path)).collect()
            }
            _ => Vec::new(),
        };
        self.steps(CheckName::Types)
            .flat_map(|planned| configs_of(&planned.step).into_iter().map(|config| (&planned.step, config)))
            .collect()
    }

    pub fn is_switched_off(&self, check: CheckName) -> bool {
        self.switched_off.contains(&check)
    }

    pub fn why_absent(&self, check: CheckName) -> &'static str {
        match check {
            _ if self.is_switched_off(check) => "switched off in the settings",
            CheckName::Types => "no tsconfig.json and no typecheck script",
            CheckName::Lint => "no lint script and no linter config",
            CheckName::Tests => "no test script and no test runner",
            _ => "no script that checks it",
        }
    }

    pub(crate) fn uses(user: &Package, used: &Package) -> bool {
        let name = used.manifest.name.as_str();
        !name.is_empty()
            && !used.dir.is_root()
            && (user.manifest.depends_on(name) || !user.manifest.json["peerDependencies"][name].is_null())
    }

    /// `start`, and what can be reached from it by `leads_to`. Each package comes after those that it leads to.
    fn reachable<'a>(&'a self, start: Vec<&'a Package>, leads_to: fn(&Package, &Package) -> bool) -> Vec<&'a Package> {
        let (mut entered, mut ordered) = (Vec::<&RepoPath>::new(), Vec::new());
        let mut pending: Vec<(&Package, bool)> = start.into_iter().rev().map(|package| (package, false)).collect();
        while let Some((package, is_leaving)) = pending.pop() {
            if is_leaving {
                ordered.push(package);
            } else if !entered.contains(&&package.dir) {
                entered.push(&package.dir);
                pending.push((package, true));
                pending
                    .extend(self.packages.iter().filter(|other| leads_to(package, other)).map(|other| (other, false)));
            }
        }
        ordered
    }

    pub fn with_dependencies<'a>(&'a self, package: &'a Package) -> Vec<&'a Package> {
        self.reachable(vec![package], Self::uses)
    }

    /// The members that other packages use, in the order in which to build them.
    pub fn depended_on(&self) -> Vec<&Package> {
        self.reachable(
            self.packages.iter().filter(|used| self.packages.iter().any(|user| Self::uses(user, used))).collect(),
            Self::uses,
        )
    }

    /// The folders of the packages that were changed, or that depend on one that was.
    pub fn affected(&self, job: &Job) -> Vec<&RepoPath> {
        let changes =
            job.base.as_ref().filter(|_| self.packages.len() > 1).map(|base| job.tree.visible_changes_since(base));
        let is_changed = |package: &&Package| {
            changes
                .as_ref()
                .is_none_or(|changes| changes.iter().any(|change| change.path.within(&package.dir).is_some()))
        };
        let changed = self.packages[1..].iter().filter(is_changed).collect();
        self.reachable(changed, |used, user| Self::uses(user, used)).into_iter().map(|package| &package.dir).collect()
    }
}
