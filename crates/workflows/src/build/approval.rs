//! Having a plan made, and put to the user until they approve it.

use std::sync::Arc;

use forge_agent::{ReadTools, Setup, Subagents};
use forge_gate::{Gate, GateRequest};
use forge_seam::{Builder, Fault, PLAN_FILE, PRODUCT_VERSION, Product, Stage};

use super::files::BuildFiles;
use super::planner::plan;
use crate::ui::{Ui, is_no, is_yes};

/// With a plan there already, `words` say how to change it.
pub async fn draft(
    ui: &dyn Ui,
    setup: &Setup,
    builder: &dyn Builder,
    files: &mut BuildFiles,
    words: &str,
) -> Result<(), Fault> {
    let (_spinner, project) = (ui.announce("planning"), &setup.project);
    let (tree, mut masker) = (project.workspace.scan().await?, setup.masker.clone());
    masker.adopt(&project.workspace.masker());
    let gate = Gate::open(&setup.repo, project.clone(), GateRequest::default()).await?;
    let subagents = Subagents::new(ReadTools::new(Arc::new(gate), tree), setup.policy.clone(), masker);
    let model = setup.models.plan.as_ref().unwrap_or(&setup.models.code);

    let blank = Product {
        version: PRODUCT_VERSION,
        template: project.adapter.template().name().into(),
        description: words.into(),
        slices: Vec::new(),
    };
    let product = plan(
        &subagents,
        &**model,
        builder,
        files.product.as_ref().unwrap_or(&blank),
        &files.begun(),
        files.product.as_ref().map(|_| words),
    )
    .await;
    let failed = |why| {
        Fault::new(
            format!("the planner failed: {why}"),
            format!("Try again with `forge build`, or write {PLAN_FILE} yourself."),
        )
        .of_kind(forge_seam::FaultKind::Model)
    };
    files.propose(product.map_err(failed)?)
}

/// Says whether all slices are approved now.
pub async fn approve(
    ui: &dyn Ui,
    setup: &Setup,
    builder: &dyn Builder,
    files: &mut BuildFiles,
    is_approved: bool,
) -> Result<bool, Fault> {
    let root = setup.project.workspace.root();
    loop {
        let no_plan = || {
            Fault::usage("this project has no plan yet", "Say what to build, as in: forge build \"a list of books\"")
        };
        let product = files.product.clone().ok_or_else(no_plan)?;
        let slices = builder.ordered(&product).map_err(|why| Fault::usage(format!("{PLAN_FILE}: {why}"), "Fix it."))?;
        let open: Vec<_> = slices.into_iter().filter(|slice| files.stage(&slice.id).is_none()).collect();
        if open.is_empty() {
            return Ok(true);
        }
        ui.info(&format!(
            "\n{}\nThe whole plan is in {}.",
            open.iter().copied().map(outline).collect::<String>(),
            root.join(PLAN_FILE).display()
        ));
        let answer = if is_approved {
            Some("yes".into())
        } else {
            ui.ask("Build it? [y]es, [n]ot now, or say what to change:").await
        };
        // The user may have edited the file meanwhile.
        *files = BuildFiles::read(root).map_err(Fault::into_usage)?;
        match answer.filter(|answer| !is_no(answer)).as_deref() {
            None => return Ok(false),
            Some("") => {}
            Some(answer) if is_yes(answer) => {
                let all = files.product.iter().flat_map(|product| &product.slices);
                all.for_each(|slice| _ = files.progress.slices.entry(slice.id.clone()).or_insert(Stage::Approved));
                files.save_progress()?;
            }
            Some(words) => draft(ui, setup, builder, files, words).await?,
        }
    }
}

/// A slice in brief: for each list among its parts, the first word or two of each item.
fn outline(slice: &forge_seam::Slice) -> String {
    let item = |item: &serde_json::Value| {
        let words = item.as_object().map_or(vec![item], |fields| fields.values().take(2).collect());
        words.into_iter().filter_map(serde_json::Value::as_str).collect::<Vec<_>>().join(": ")
    };
    let lists = slice
        .parts
        .iter()
        .filter_map(|(name, value)| Some((name, value.as_array().filter(|items| !items.is_empty())?)));
    let parts =
        lists.map(|(name, items)| format!("  {name}: {}\n", items.iter().map(item).collect::<Vec<_>>().join(", ")));
    let rules = slice
        .must
        .iter()
        .map(|rule| format!("  must: {rule}\n"))
        .chain(slice.must_not.iter().map(|rule| format!("  must not: {rule}\n")));
    format!("{}: {}\n{}", slice.id, slice.description, parts.chain(rules).collect::<String>())
}
