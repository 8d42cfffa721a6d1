//! What was detected in a project, and why.

use std::sync::Arc;

use forge_seam::{Detected, Job, Reach, Tree, count};
use forge_ts_checkers::preparations;
use forge_ts_project::{Manager, Manifest, OWN_CHECKS, Project, Role, installed};
use forge_ts_tools::Context;

pub fn facts(cx: &Context, project: &Project, tree: &Arc<Tree>) -> Vec<Detected> {
    let fact = |topic: &str, found: String, why: &str| Detected { topic: topic.into(), found, why: why.into() };
    let mut facts = vec![fact("manager", Manager::of(&cx.root).to_string(), "by package.json and the lockfile")];
    facts.extend(project.fault.iter().map(|fault| fact("error", fault.cause.clone(), "so no check can run")));
    if project.packages.len() > 1 {
        facts.push(fact("workspace", count(project.packages.len() - 1, "package"), "each has a package.json"));
    }
    let before = preparations(cx, project, &Job::on(tree.clone(), Reach::Everything));
    facts.extend(
        before
            .iter()
            .map(|preparation| fact("prepare", preparation.step.to_string(), &preparation.step.source.to_string())),
    );
    for check in OWN_CHECKS {
        if project.steps(check).next().is_none() {
            facts.push(fact(check.as_str(), "none".into(), project.why_absent(check)));
        }
        for planned in project.steps(check) {
            let step = &planned.step;
            let version = step.tool.package().map(|name| match installed(&step.dir.on_disk(&cx.root), name) {
                Some(folder) => format!(" ({name} {})", Manifest::on_disk(&folder).version),
                None => format!(" ({name} is not in node_modules)"),
            });
            let when = if planned.role == Role::ChecksIfAffected { ", when a change affects that package" } else { "" };
            facts.push(fact(
                check.as_str(),
                format!("{step}{}", version.unwrap_or_default()),
                &format!("{}{when}", step.source),
            ));
        }
    }
    facts
}
