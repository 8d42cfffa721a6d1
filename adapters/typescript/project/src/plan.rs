//! Working out which commands are a project's own checks.

use std::path::Path;

use forge_seam::{CheckName, GateOptions, RepoPath, Tree};

use crate::script::Expander;
use crate::source::Source;
use crate::tasks::TaskGraphs;
use crate::{Package, Step, Tool, TsConfig, installed, version_of};

/// For each check, the scripts that may stand for it. The first that a package has is taken.
const SCRIPTS: &[(CheckName, &[&str])] = &[
    (
        CheckName::Types,
        &[
            "typecheck",
            "type-check",
            "check-types",
            "check:types",
            "types:check",
            "test:types",
            "lint:types",
            "check:type",
            "test:typecheck",
            "lint:tsc",
            "ts:check",
            "tsc",
        ],
    ),
    (CheckName::Lint, &["lint:check", "lint", "check:lint", "lint:ci", "eslint"]),
    (CheckName::Tests, &["test", "test:unit", "test:run", "test:ci"]),
    (
        CheckName::Format,
        &[
            "format:check",
            "fmt:check",
            "check:format",
            "prettier:check",
            "format-check",
            "check-format",
            "lint:format",
            "test:format",
        ],
    ),
];
/// Scripts that do many things, of which only the known checkers are taken, and only for a check that has no other.
const MIXED_SCRIPTS: &[&str] = &["check", "types", "validate", "verify", "ci", "format", "fmt", "prettier", "build"];
/// The names that Nx's plugins give to the targets that they infer.
const NX_TARGETS: [(CheckName, &str); 3] =
    [(CheckName::Types, "typecheck"), (CheckName::Lint, "lint"), (CheckName::Tests, "test")];
const NPM_PLACEHOLDER: &str = "no test specified";

#[derive(Clone)]
pub struct Planned {
    pub check: CheckName,
    pub step: Step,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Checks,
    /// It runs before a checker in the same script, as code generation or a build does.
    Prepares,
    /// A member's own check that the root's script leaves out. It counts when a change affects that member.
    ChecksIfAffected,
    /// The compiler, for a member that no script checks. Only its new errors count, when a change affects that member.
    Floor,
}

impl Role {
    pub fn is_own_check(self) -> bool {
        matches!(self, Self::Checks | Self::ChecksIfAffected)
    }
}

pub struct Planner<'a> {
    pub root: &'a Path,
    pub tree: &'a Tree,
    pub packages: &'a [Package],
    pub graphs: &'a TaskGraphs,
}

#[derive(Default)]
struct Plan(Vec<Planned>);

impl Plan {
    fn has(&self, check: CheckName) -> bool {
        self.0.iter().any(|planned| planned.check == check && planned.role.is_own_check())
    }

    fn add(&mut self, check: CheckName, step: Step, role: Role) {
        let is_duplicate = |known: &Planned| known.step.does_the_same_as(&step) && known.step.tool == step.tool;
        if !self.0.iter().any(is_duplicate) {
            self.0.push(Planned { check, step, role });
        }
    }
}

impl Planner<'_> {
    pub fn plan(&self, options: &GateOptions) -> Vec<Planned> {
        let (root, members) = (&self.packages[0], &self.packages[1..]);
        let mut plan = self.scripted(root);
        // The checks for which the root has a script.
        let led: Vec<CheckName> = SCRIPTS.iter().map(|(check, _)| *check).filter(|check| plan.has(*check)).collect();
        for (check, target) in NX_TARGETS.into_iter().filter(|(check, _)| !led.contains(check)) {
            self.add_script(&mut plan, check, self.nx_target(target));
        }
        for member in members {
            let mut own = self.scripted(member);
            let has_target =
                |check| plan.0.iter().any(|planned| planned.check == check && planned.step.dir == member.dir);
            self.add_unscripted(&mut own, member, |check| !led.contains(&check) && !has_target(check));
            if !own.has(CheckName::Types) && !has_target(CheckName::Types) {
                let mut floor = Plan::default();
                self.add_unscripted(&mut floor, member, |check| check == CheckName::Types);
                own.0.extend(floor.0.into_iter().map(|planned| Planned { role: Role::Floor, ..planned }));
            }
            for Planned { check, step, role } in own.0 {
                match role {
                    Role::Checks if led.contains(&check) => plan.add(check, step, Role::ChecksIfAffected),
                    Role::Prepares if led.contains(&check) => {}
                    role => plan.add(check, step, role),
                }
            }
        }
        // A root tsconfig that lists nothing is only there for the members to extend.
        let config = TsConfig::load(self.root, self.tree, &root.dir.child("tsconfig.json"));
        let mut own = Plan::default();
        self.add_unscripted(&mut own, root, |check| {
            let lists_files = config.files.is_some() || config.include.is_some();
            !plan.has(check) || (check == CheckName::Types && lists_files && !led.contains(&check))
        });
        plan.0.extend(own.0);
        for step in self.packages.iter().flat_map(|package| self.angular_compilers(package)) {
            plan.add(CheckName::Types, step, Role::Checks);
        }

        for (&check, line) in &options.commands {
            plan.0.retain(|planned| planned.check != check);
            let steps = self.expander().expand_line(line, &Source::CheckSetting(check));
            let mut own = Plan::default();
            self.add_script(&mut own, check, steps);
            own.0.into_iter().for_each(|planned| plan.0.push(Planned { check, ..planned }));
        }
        plan.0
    }

    fn expander(&self) -> Expander<'_> {
        Expander::new(self.packages, self.graphs)
    }

    /// An Nx workspace often has no scripts at all.
    fn nx_target(&self, target: &str) -> Vec<Step> {
        let config = RepoPath::root().child("nx.json");
        if !self.tree.contains(&config) || !self.packages[0].manifest.depends_on("nx") {
            return Vec::new();
        }
        let (line, source) = (format!("nx run-many -t {target}"), Source::Config(config));
        let command = Step::of(&RepoPath::root(), &Vec::from_iter(line.split(' ')), source.clone());
        self.graphs.of(&command).map(|_| self.expander().expand_line(&line, &source)).unwrap_or_default()
    }

    /// `tsc` does not look into templates.
    fn angular_compilers(&self, package: &Package) -> Vec<Step> {
        const COMPILER: &str = "@angular/compiler-cli";
        let workspace =
            package.manifest.depends_on(COMPILER).then(|| self.tree.text(&package.dir.child("angular.json")));
        let workspace =
            workspace.flatten().and_then(|text| forge_ts_syntax::parse_json(&text).ok()).unwrap_or_default();
        let step = |project: &serde_json::Value| {
            let build = &project.get("architect").or(project.get("targets"))?["build"];
            let config =
                build["options"]["tsConfig"].as_str().or(build["configurations"]["development"]["tsConfig"].as_str())?;
            Some(Step::of(&package.dir, &["ngc", "-p", config], Source::Dependency(COMPILER)))
        };
        workspace["projects"].as_object().into_iter().flat_map(|all| all.values()).filter_map(step).collect()
    }

    fn scripted(&self, package: &Package) -> Plan {
        let mut plan = Plan::default();
        let scripts = &package.manifest.scripts;
        for &(check, names) in SCRIPTS {
            let name =
                names.iter().find(|name| scripts.get(**name).is_some_and(|line| !line.contains(NPM_PLACEHOLDER)));
            self.add_script(
                &mut plan,
                check,
                name.map(|name| self.expander().expand(package, name)).unwrap_or_default(),
            );
        }
        for name in MIXED_SCRIPTS {
            // It takes seconds to ask Nx, and a build is not what it would be asked for.
            let unasked = TaskGraphs::default();
            let known = Expander::new(self.packages, if *name == "build" { &unasked } else { self.graphs })
                .expand(package, name)
                .into_iter()
                .filter_map(|step| Some((step.tool.check()?, step)));
            // Biome's `check` is more than its `lint`, and is run without its `--write`.
            let is_whole_biome = |step: &Step| step.is_whole_biome() && (!step.rewrites_files() || *name == "check");
            let is_wanted = |(check, step): &(CheckName, Step)| match is_whole_biome(step) {
                true => !plan.0.iter().any(|planned| planned.step.is_whole_biome()),
                false => !plan.has(*check) && !step.rewrites_files(),
            };
            for (check, step) in known.filter(is_wanted).collect::<Vec<_>>() {
                let is_part_of_it = |other: &Step| {
                    matches!(other.tool, Tool::Biome(_)) && other.dir == step.dir && other.words[2..] == step.words[2..]
                };
                plan.0.retain(|planned| !(step.is_whole_biome() && is_part_of_it(&planned.step)));
                plan.add(check, step, Role::Checks);
            }
        }
        plan
    }

    /// Sorts a script's steps into the checks that they belong to.
    fn add_script(&self, plan: &mut Plan, check: CheckName, mut steps: Vec<Step>) {
        // A script that only prints something checks nothing.
        steps.retain(|step| !step.is_no_op());
        // Nor does a formatter that forge cannot tell to check, and a gate changes no file.
        steps.retain(|step| step.tool != Tool::Opaque(CheckName::Format) || !step.rewrites_files());
        let first_checker = steps.iter().position(|step| step.tool.check() == Some(check));
        for (position, step) in steps.into_iter().enumerate() {
            let leads = first_checker.is_some_and(|first| position < first);
            let role = if leads { Role::Prepares } else { Role::Checks };
            // In a test script, a compiler that writes output is also how the tests are built.
            if check == CheckName::Tests && step.tool == Tool::Tsc && self.emits(&step) {
                plan.add(check, Step { tool: Tool::Other, ..step.clone() }, role);
            }
            match step.tool {
                // It may need what the steps before it have built.
                tool if tool.is_opaque() && !leads => plan.add(check, step, Role::Checks),
                tool => {
                    plan.add(tool.check().unwrap_or(check), step, if tool == Tool::Other { role } else { Role::Checks })
                }
            }
        }
    }

    fn emits(&self, step: &Step) -> bool {
        let configs = step.tsc_command(self.tree).load(self.root, self.tree);
        !step.has(&["--noEmit"]) && configs.iter().any(|config| !config.is_on("noEmit") && !config.only_refers())
    }

    /// Adds the checks that a package's files show it to have, though no script runs them.
    fn add_unscripted(&self, plan: &mut Plan, package: &Package, wanted: impl Fn(CheckName) -> bool) {
        let inside: Vec<&RepoPath> = self.tree.paths().filter(|path| path.within(&package.dir).is_some()).collect();
        let file = |prefixes: &[&str]| {
            let is_it = |path: &&&RepoPath| {
                prefixes.iter().any(|prefix| path.name().starts_with(prefix)) && path.parent() == package.dir
            };
            inside.iter().find(is_it).map(|path| Source::Config((*path).clone()))
        };
        let uses = |name| package.manifest.depends_on(name).then_some(Source::Dependency(name));
        let tests = || {
            inside
                .iter()
                .filter(|path| forge_ts_syntax::files::is_test(path) && forge_ts_syntax::files::is_source(path))
        };
        let with_tests = |source: Option<Source>| source.filter(|_| tests().next().is_some());
        let tests_import = |module: &'static str| {
            let found = tests().take(5).find(|path| self.tree.text(path).is_some_and(|text| text.contains(module)));
            found.map(|path| Source::Import { test: (*path).clone(), module })
        };
        let reads_eslintrc =
            installed(&package.dir.on_disk(self.root), "eslint").is_some_and(|folder| version_of(&folder).0 < 9);
        let typed = file(&["tsconfig.json"]);
        let has_references = TsConfig::load(self.root, self.tree, &package.dir.child("tsconfig.json")).only_refers();
        let candidates: [(_, &[&str], _); 11] = [
            (
                CheckName::Types,
                if has_references { &["vue-tsc", "--build"] } else { &["vue-tsc", "--noEmit"] },
                typed.as_ref().and(uses("vue-tsc")),
            ),
            (CheckName::Types, &["svelte-check"], typed.as_ref().and(uses("svelte-check"))),
            (CheckName::Types, &["astro", "check"], typed.as_ref().and(uses("@astrojs/check"))),
            (CheckName::Types, &["tsc", "--noEmit"], typed.clone()),
            (
                CheckName::Lint,
                &["eslint", "."],
                file(&["eslint.config."]).or_else(|| file(&[".eslintrc"]).filter(|_| reads_eslintrc)),
            ),
            (CheckName::Lint, &["biome", "lint"], file(&["biome.json"])),
            (CheckName::Lint, &["oxlint"], file(&[".oxlintrc", "oxlint.config."])),
            (CheckName::Tests, &["vitest", "run"], with_tests(file(&["vitest.config."]).or_else(|| uses("vitest")))),
            (CheckName::Tests, &["jest"], with_tests(file(&["jest.config."]).or_else(|| uses("jest")))),
            (CheckName::Tests, &["bun", "test"], tests_import("bun:test")),
            (CheckName::Tests, &["node", "--test"], tests_import("node:test")),
        ];
        for (check, argv, source) in candidates {
            if let Some(source) = source.filter(|_| wanted(check) && !plan.has(check)) {
                plan.add(check, Step::of(&package.dir, argv, source), Role::Checks);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use forge_ts_syntax::fixtures::tree_of;

    use super::*;
    use crate::Project;

    fn plan_of(files: &[(&str, &str)], options: &GateOptions) -> Vec<String> {
        let project = Project::read(Path::new("/nowhere"), &tree_of(files), options);
        project.plan.iter().map(|Planned { check, step, .. }| format!("{check}: {step} ({})", step.source)).collect()
    }

    #[test]
    fn a_script_is_expanded_through_the_scripts_that_it_calls() {
        let manifest = r#"{"scripts": {"test": "npm run types && vitest run", "types": "tsgo --noEmit"}}"#;
        assert_eq!(
            plan_of(&[("package.json", manifest)], &GateOptions::default()),
            [
                "types: tsgo --noEmit (the `types` script in package.json)",
                "tests: vitest run (the `test` script in package.json)"
            ]
        );
    }

    #[test]
    fn biomes_check_is_never_run_as_its_lint() {
        for (scripts, expected) in [
            (r#""lint": "biome lint", "check": "biome check""#, "biome check"),
            (r#""check": "biome check --write""#, "biome check --write"),
        ] {
            let files = [("package.json", &format!(r#"{{"scripts": {{{scripts}}}}}"#)[..]), ("biome.json", "{}")];
            assert_eq!(
                plan_of(&files, &GateOptions::default()),
                [format!("lint: {expected} (the `check` script in package.json)")]
            );
        }
    }

    #[test]
    fn without_scripts_the_files_show_the_checks_and_a_setting_overrides_them() {
        let files = [
            ("package.json", "{}"),
            ("tsconfig.json", "{}"),
            (".oxlintrc.json", "{}"),
            ("a.test.ts", "import 'node:test';"),
        ];
        let options = GateOptions { commands: [(CheckName::Lint, "xo".into())].into(), ..GateOptions::default() };
        assert_eq!(
            plan_of(&files, &options),
            [
                "types: tsc --noEmit (tsconfig.json exists)",
                "tests: node --test (a.test.ts uses node:test)",
                "lint: xo (`checks.lint` in the settings)"
            ]
        );
    }

    fn plan_with(files: &[(&str, &str)], answer: serde_json::Value) -> Vec<String> {
        let (root, tree, options) = (Path::new("/nowhere"), tree_of(files), GateOptions::default());
        let commands = Project::read(root, &tree, &options).task_commands;
        let ask = |command: &Step| {
            let tasks = match command.has(&["test"]) {
                true => crate::TaskRunner::of(&command.words).unwrap().tasks_in(&answer, command, &tree),
                false => Some(Vec::new()),
            };
            (command.key(), tasks)
        };
        let project = Project::read_with(root, &tree, &options, &TaskGraphs::new(commands.iter().map(ask).collect()));
        let show = |Planned { step, role, .. }: &Planned| {
            format!("{}{step} in {}", if *role == Role::Prepares { "first " } else { "" }, step.place())
        };
        project.plan.iter().map(show).collect()
    }

    #[test]
    fn nx_keeps_the_tasks_that_only_it_can_run_and_all_of_them_if_its_answer_is_not_understood() {
        use serde_json::json;
        let task = |project, target| json!({"target": {"project": project, "target": target}, "overrides": {"__overrides_unparsed__": []}});
        let node = |root, test| json!({"data": {"root": root, "targets": {"test": test}}});
        let answer = json!({
            "tasks": {"tasks": {"a": task("a", "test"), "b": task("b", "test"), "c": task("a", "build")}},
            "graph": {"nodes": {
                "a": node("a", json!({"executor": "nx:run-commands", "options": {"command": "vitest run", "cwd": "a"}})),
                "b": node("b", json!({"executor": "@nx/jest:jest"})),
            }},
        });
        let files = [("package.json", r#"{"devDependencies": {"nx": "24"}}"#), ("nx.json", "{}")];
        assert_eq!(
            plan_with(&files, answer),
            [
                "first nx run-many -t build -p a '--output-style=static' in the repo's root",
                "vitest run in a",
                "nx run-many -t test -p b '--output-style=static' in the repo's root"
            ]
        );
        assert_eq!(plan_with(&files, json!({})), ["nx run-many -t test in the repo's root"]);
    }

    #[test]
    fn turborepo_says_which_packages_have_a_task_and_what_comes_first() {
        let task = |package, task, command| serde_json::json!({"package": package, "directory": package, "task": task, "command": command});
        let files = [
            ("package.json", r#"{"workspaces": ["*"], "scripts": {"test": "turbo run test"}}"#),
            ("a/package.json", r#"{"name": "a", "scripts": {"test": "jest", "codegen": "make"}}"#),
            ("b/package.json", r#"{"name": "b"}"#),
        ];
        let tasks = [task("a", "test", "jest"), task("a", "codegen", "make"), task("b", "test", "<NONEXISTENT>")];
        assert_eq!(
            plan_with(&files, serde_json::json!({"tasks": tasks})),
            ["first turbo run 'a#codegen' in the repo's root", "jest in a"]
        );
    }
}
