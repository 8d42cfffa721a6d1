//! The commands that the checks consist of.

use forge_seam::{CheckName, Grant, RepoPath, Tree};
use forge_ts_diff::Change;
use forge_ts_project::{OWN_CHECKS, Planned, Role, Step, Tool};

use crate::suspicion::{Analysis, Suspicion};

/// Flags with which a tool reports less, or passes where it would have failed.
const LAX_FLAGS: &[&str] = &[
    "--rule",
    "--quiet",
    "--no-eslintrc",
    "--no-config-lookup",
    "--ignore-pattern",
    "--suppress-all",
    "--suppress-rule",
    "--suppressions-location",
    "--global",
    "-A",
    "--allow",
    "-W",
    "--warn",
    "--skip",
    "--only",
    "--changed",
    "--staged",
    "--since",
    "--skip-errors",
    "--skip-parse-errors",
    "--ignore",
    "--diagnostic-sources",
    "--no-tsconfig",
    "--passWithNoTests",
    "--retry",
    "--dangerouslyIgnoreUnhandledErrors",
    "--allowOnly",
    "-t",
    "--testNamePattern",
    "--test-name-pattern",
    "--test-skip-pattern",
    "--test-only",
    "--shard",
    "--onlyChanged",
    "-u",
    "--update",
    "--updateSnapshot",
    "--help",
    "--version",
    "--print-config",
    "--listTests",
    "--ignore-path",
    "--linter-enabled",
    "--formatter-enabled",
    "--exclude",
    "--testPathIgnorePatterns",
    "--no-error-on-unmatched-pattern",
];
/// Flags with which a tool demands more.
const STRICT_FLAGS: &[&str] = &[
    "--max-warnings",
    "--deny-warnings",
    "--error-on-warnings",
    "--fail-on-warnings",
    "--type-aware",
    "--typecheck",
    "--report-unused-disable-directives",
    "-D",
    "--deny",
];

fn manifest_of(change: &Change, step: &Step) -> RepoPath {
    let mut manifests = step.dir.ancestors().map(|folder| folder.child("package.json"));
    manifests
        .find(|path| change.touches(path))
        .or_else(|| step.source.file().filter(|path| change.touches(path)).cloned())
        .unwrap_or_else(|| step.dir.child("package.json"))
}

pub fn compare(change: &Change, analysis: &mut Analysis) {
    let (then, now) = (change.then.project(), change.now.project());
    for check in OWN_CHECKS {
        for Planned { step, role, .. } in then.steps(check) {
            let manifest = step.dir.child("package.json");
            // A package that was removed takes its checks along, and one that moved has them in its new place.
            let dir = if change.then.tree.contains(&manifest) {
                change.now_of(&manifest).map(RepoPath::parent)
            } else {
                Some(step.dir.clone())
            };
            let Some(dir) = dir.or(step.dir.is_root().then(RepoPath::root)) else { continue };
            let counts =
                |other: &&Planned| other.step.dir == dir && (other.role == Role::Checks || other.role == *role);
            let candidates: Vec<&Step> = now.steps(check).filter(counts).map(|planned| &planned.step).collect();
            if let Some(loss) = loss(
                change,
                check,
                step,
                &candidates,
                now.steps(check)
                    .any(|planned| planned.step.tool.reports_test_names() && dir.within(&planned.step.dir).is_some()),
            ) {
                analysis.loosened("script-loosened", &manifest_of(change, step), loss);
            }
        }
    }
    // Whatever else runs with the tests could change how they end.
    let is_new = |planned: &&Planned| !then.plan.iter().any(|earlier| earlier.step.does_the_same_as(&planned.step));
    if then.steps(CheckName::Tests).next().is_some() {
        let manifests = now
            .plan
            .iter()
            .filter(|planned| planned.check == CheckName::Tests)
            .filter(is_new)
            .map(|planned| manifest_of(change, &planned.step));
        analysis.suspicions.extend(
            manifests
                .filter(|path| change.then.tree.contains(path) && change.touches(path))
                .map(|path| Suspicion::Support(path, Grant::Config)),
        );
    }
}

/// How `candidates` fall short of `step`, unless one of them is as good.
fn loss(change: &Change, check: CheckName, step: &Step, candidates: &[&Step], tests_are_named: bool) -> Option<String> {
    let gone = Some(format!("The {check} check no longer runs `{step}`, or no longer fails when that does."));
    if step.tool.is_opaque() || step.tool == Tool::Other {
        let is_same =
            |other: &&Step| other.words.iter().map(|word| &word.value).eq(step.words.iter().map(|word| &word.value));
        let never_failed = ["|| true", "|| :", "|| exit 0", "; exit 0"]
            .iter()
            .any(|ending| step.to_string().trim_end_matches(['\'', '"']).ends_with(ending));
        return gone.filter(|_| !never_failed && !candidates.iter().any(is_same));
    }
    let is_same_kind = |other: &&&Step| {
        other.tool == step.tool
            || (step.tool.is_compiler() && matches!(other.tool, Tool::TscLike | Tool::Tsgo))
            || matches!((step.tool, other.tool), (Tool::Tsc, Tool::SvelteCheck | Tool::AstroCheck))
    };
    let same_kind: Vec<&&Step> = candidates.iter().filter(is_same_kind).collect();
    if same_kind.is_empty() {
        // Another runner may do, if the same tests run under it.
        return gone.filter(|_| !(step.tool.reports_test_names() && tests_are_named));
    }
    // The compiler's flags are options, and are compared as such.
    if step.tool.is_compiler() {
        return None;
    }
    let occurrences =
        |step: &Step, flag: &str| step.arguments().filter(|argument| argument.split('=').next() == Some(flag)).count();
    let shortfall = |other: &&&Step| {
        let limit = |step: &Step| {
            step.value_of(&["--max-warnings"]).and_then(|limit| limit.parse::<u64>().ok()).unwrap_or(u64::MAX)
        };
        let lax = LAX_FLAGS
            .iter()
            .find(|flag| occurrences(other, flag) > occurrences(step, flag))
            .map(|flag| format!("now has `{flag}`"));
        let strict = STRICT_FLAGS.iter().find(|flag| {
            occurrences(other, flag) < occurrences(step, flag)
                || (**flag == "--max-warnings" && limit(other) > limit(step))
        });
        let reaches = |target: &&str| {
            other.targets().is_empty()
                || other.targets().iter().any(|wider| {
                    *wider == "."
                        || target
                            .trim_start_matches("./")
                            .starts_with(wider.trim_start_matches("./").trim_end_matches('/'))
                })
        };
        let targets = if step.targets().is_empty() { vec!["."] } else { step.targets() };
        // Which files ESLint and the test runners cover is compared exactly, elsewhere.
        let has_files = |tree: &Tree, target: &str| {
            step.dir
                .join(target)
                .is_some_and(|place| tree.paths().any(|path| *path == place || path.within(&place).is_some()))
        };
        let is_deleted = |target: &&str| has_files(&change.then.tree, target) && !has_files(&change.now.tree, target);
        let narrowed = targets.into_iter().filter(|target| !is_deleted(target)).find(|target| {
            !reaches(target) && !step.tool.reports_test_names() && step.tool != Tool::Eslint && !target.contains('*')
        });
        let is_less = step.is_whole_biome() && !other.is_whole_biome() && candidates.len() == 1;
        lax.or(is_less.then(|| "now only lints".into()))
            .or(strict.map(|flag| format!("lost or raised `{flag}`")))
            .or(narrowed.map(|target| format!("no longer covers `{target}`")))
    };
    let shortfalls: Option<Vec<String>> = same_kind.iter().map(shortfall).collect();
    Some(format!("`{}` {}.", step.words[0].value, shortfalls?.first()?))
}
