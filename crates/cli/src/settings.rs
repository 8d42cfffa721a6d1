//! The gate's settings.

use forge_config::{CheckOptions, REPO_FILE, Settings};
use forge_core::{Allowances, GateSettings};
use forge_seam::{CheckName, Finding, GateOptions, Grant, PLAN_FILE, Product, RepoPath, Tree};

pub fn gate_settings(settings: &Settings, args: &CheckOptions) -> GateSettings {
    let (commands, prepare) = (settings.checks.clone(), settings.prepare.clone());
    GateSettings {
        commands: [&settings.gate[..], &args.commands].concat(),
        deadline: settings.check_deadline(),
        boot: settings.boot(),
        options: GateOptions {
            proof: (args.prove).then(|| settings.proof_time()),
            commands,
            prepare,
            coverage: settings.coverage,
            rules: settings.rule_settings(&args.profile),
            ..GateOptions::default()
        },
        only: Vec::new(),
        allowed: Allowances {
            given: args.allow.clone(),
            lowered: settings.integrity.warn.clone(),
            follow_customs: false,
        },
        audit,
        autofix: settings.autofix != Some(false),
    }
}

fn audit(base: &Tree, tree: &Tree) -> Vec<Finding> {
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
