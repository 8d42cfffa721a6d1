//! The settings that decide a verdict, and how a change may loosen them.

use std::path::Path;
use std::time::Duration;

use forge_config::{Boot, CheckOptions, REPO_FILE, Settings};
use forge_seam::{CheckName, EntryKind, Finding, GateOptions, Grant, PLAN_FILE, Product, RepoPath, Tree};

#[derive(Clone)]
pub struct GateSettings {
    /// Command lines of the user's that must succeed too.
    pub commands: Vec<String>,
    /// The longest that one check may take.
    pub deadline: Duration,
    pub boot: Option<Boot>,
    pub options: GateOptions,
    /// The checks to run. Empty means all.
    pub only: Vec<CheckName>,
}

impl GateSettings {
    pub fn new(settings: &Settings, flags: &CheckOptions) -> Self {
        Self {
            commands: [&settings.gate[..], &flags.commands].concat(),
            deadline: settings.check_deadline(),
            boot: settings.boot(),
            options: GateOptions {
                proof: flags.prove.then(|| settings.proof_time()),
                commands: settings.checks.clone(),
                prepare: settings.prepare.clone(),
                coverage: settings.coverage,
                rules: settings.rule_settings(&flags.profile),
                ..GateOptions::default()
            },
            only: Vec::new(),
        }
    }
}

/// The repo's settings file as `tree` has it.
pub fn text_in(tree: &Tree, root: &Path) -> Option<String> {
    let path = RepoPath::root().child(REPO_FILE);
    // A link that leaves the repo leads to a file that no change to the repo can have touched.
    let target = || {
        tree.file(&path)
            .filter(|(kind, _)| *kind == EntryKind::Symlink)
            .and_then(|(_, name)| String::from_utf8(name).ok())
    };
    tree.text(&path).or_else(|| std::fs::read_to_string(root.join(target()?)).ok())
}

/// Where forge's own settings are looser in `tree` than in `base`.
pub fn loosened(base: &Tree, tree: &Tree) -> Vec<Finding> {
    let path = RepoPath::root().child(REPO_FILE);
    let [then, now] = [base, tree].map(|tree| Settings::at_base(tree.text(&path).as_deref()));
    let finding = |fault| Finding {
        grant: Some(Grant::Config),
        ..Finding::error(CheckName::Integrity, "integrity/forge-settings", fault).in_file(path.clone())
    };
    now.looser_than(&then).into_iter().map(finding).chain(loosened_plan(base, tree)).collect()
}

/// Acceptance holds the application to the slices that were begun, so those may not change unnoticed.
fn loosened_plan(base: &Tree, tree: &Tree) -> Option<Finding> {
    let ((then, begun), now) = (Product::begun_in(base).ok()??, Product::begun_in(tree).ok().flatten());
    let is_kept = |id: &&String| {
        now.as_ref().is_some_and(|(now, begun)| {
            begun.contains(id) && (now.slice(id), &now.template) == (then.slice(id), &then.template)
        })
    };
    let message = format!(
        "The plan for {} has changed, and with it what acceptance asks.",
        begun.iter().find(|id| !is_kept(id))?
    );
    Some(Finding {
        grant: Some(Grant::Config),
        path: RepoPath::new(PLAN_FILE),
        ..Finding::error(CheckName::Integrity, "integrity/product-plan", message)
    })
}
