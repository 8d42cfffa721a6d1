//! Working out which commands are a project's own checks.

use forge_seam::{CheckName, Tree};

use super::script::Unfolder;
use super::{Package, Step, Tool};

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
];
/// Scripts that do many things, of which only the known checkers are taken, and only for a check that has no other.
const MIXED_SCRIPTS: &[&str] = &["check", "types", "validate", "verify", "ci", "build"];
const NPM_PLACEHOLDER: &str = "no test specified";

#[derive(Default)]
pub struct Plan {
    steps: Vec<(CheckName, Step)>,
}

impl Plan {
    pub fn new(packages: &[Package], tree: &Tree) -> Self {
        let mut plan = Self::default();
        for package in packages {
            let own = Self::of_package(packages, package, tree);
            own.steps.into_iter().for_each(|(check, step)| plan.add(check, step));
        }
        plan
    }

    fn of_package(packages: &[Package], package: &Package, tree: &Tree) -> Self {
        let mut plan = Self::default();
        let scripts = &package.manifest.scripts;
        for &(check, names) in SCRIPTS {
            let name =
                names.iter().find(|name| scripts.get(**name).is_some_and(|line| !line.contains(NPM_PLACEHOLDER)));
            for step in name.map(|name| Unfolder::unfold(packages, package, name)).unwrap_or_default() {
                // A compiler that writes output before the tests is how they are built.
                let builds = check == CheckName::Tests && step.tool == Tool::Tsc && !step.has(&["--noEmit"]);
                plan.add(step.tool.check().filter(|_| !builds).unwrap_or(check), step);
            }
        }
        for name in MIXED_SCRIPTS {
            let known = Unfolder::unfold(packages, package, name)
                .into_iter()
                .filter_map(|step| Some((step.tool.check()?, step)));
            let wanted: Vec<_> = known.filter(|(check, _)| plan.steps(*check).next().is_none()).collect();
            wanted.into_iter().for_each(|(check, step)| plan.add(check, step));
        }
        for (check, step) in unscripted(package, tree) {
            if plan.steps(check).next().is_none() {
                plan.add(check, step);
            }
        }
        plan
    }

    fn add(&mut self, check: CheckName, step: Step) {
        if !self.steps(check).any(|known| known.does_the_same_as(&step)) {
            self.steps.push((check, step));
        }
    }

    pub fn steps(&self, check: CheckName) -> impl Iterator<Item = &Step> {
        self.steps.iter().filter(move |(name, _)| *name == check).map(|(_, step)| step)
    }
}

/// The checks that a package's files show it to have, though no script runs them.
fn unscripted(package: &Package, tree: &Tree) -> Vec<(CheckName, Step)> {
    let file = |prefixes: &[&str]| {
        let here = tree.paths().filter(|path| path.within(&package.dir).is_some_and(|rest| !rest.contains('/')));
        here.into_iter()
            .find(|path| prefixes.iter().any(|prefix| path.name().starts_with(prefix)))
            .map(|path| format!("{path} exists"))
    };
    let dependency = |name: &str| package.manifest.depends_on(name).then(|| format!("{name} is a dependency"));
    let candidates: [(_, &[&str], _); 3] = [
        (CheckName::Types, &["tsc", "--noEmit"], file(&["tsconfig.json"])),
        (CheckName::Lint, &["eslint", "."], file(&["eslint.config.", ".eslintrc"])),
        (CheckName::Tests, &["vitest", "run"], file(&["vitest.config."]).or_else(|| dependency("vitest"))),
    ];
    candidates.into_iter().filter_map(|(check, argv, why)| Some((check, Step::of(&package.dir, argv, why?)))).collect()
}
