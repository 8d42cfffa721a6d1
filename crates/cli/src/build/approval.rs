//! Having a plan made, and put to the user until they approve it.

use std::io::{IsTerminal, Write};
use std::sync::Arc;

use forge_core::{Judge, Lookout, Reader, Readings, Setup};
use forge_seam::{Builder, Fault, PLAN_FILE, PRODUCT_VERSION, Product, Stage};

use super::papers::Papers;
use crate::repl::{NO, YES, is_one_of};
use crate::report::{self, Spinner};

pub fn is_attended() -> bool {
    std::io::stdin().is_terminal() && std::io::stderr().is_terminal()
}

/// `None` at the end of the input.
pub async fn ask(question: &str) -> Option<String> {
    write!(anstream::stderr(), "{} ", report::style::paint(report::style::BOLD, question)).ok()?;
    let line = tokio::task::spawn_blocking(|| std::io::stdin().lines().next()).await.ok()??.ok()?;
    Some(line.trim().into())
}

/// With a plan there already, `words` say how to change it.
pub async fn draft(setup: &Setup, builder: &dyn Builder, papers: &mut Papers, words: &str) -> Result<(), Fault> {
    let (_spinner, stack) = (Spinner::announce("planning"), &setup.stack);
    let (tree, mut masker) = (stack.scan().await?, setup.masker.clone());
    masker.learn(stack.workspace.secrets(), &tree);
    let lookout = Lookout::new(Arc::new(Judge::new(stack.clone(), setup.gate.clone(), None)), tree);
    let model = setup.models.plan.as_ref().unwrap_or(&setup.models.code);
    let reader = Reader {
        model: &**model,
        lookout: &lookout,
        policy: &setup.policy,
        readings: &Readings::default(),
        mask: &|text| masker.mask(text),
    };
    let blank = Product {
        version: PRODUCT_VERSION,
        template: stack.adapter.template().name().into(),
        description: words.into(),
        slices: Vec::new(),
    };
    let product = reader
        .plan(
            builder,
            papers.product.as_ref().unwrap_or(&blank),
            &papers.begun(),
            papers.product.as_ref().map(|_| words),
        )
        .await;
    let failed = |why| {
        Fault::new(
            format!("the planner failed: {why}"),
            format!("Try again with `forge build`, or write {PLAN_FILE} yourself."),
        )
        .of_kind(forge_seam::FaultKind::Model)
    };
    Ok(papers.propose(product.map_err(failed)?)?)
}

/// Says whether all slices are approved now.
pub async fn approve(setup: &Setup, builder: &dyn Builder, papers: &mut Papers, is_yes: bool) -> Result<bool, Fault> {
    let root = setup.stack.workspace.root();
    loop {
        let no_plan = || {
            Fault::usage("this project has no plan yet", "Say what to build, as in: forge build \"a list of books\"")
        };
        let product = papers.product.clone().ok_or_else(no_plan)?;
        let slices =
            builder.ordered(&product).map_err(|why| Fault::usage(format!("{PLAN_FILE}: {why}"), "Mend it."))?;
        let open: Vec<_> = slices.into_iter().filter(|slice| papers.stage(&slice.id).is_none()).collect();
        if open.is_empty() {
            return Ok(true);
        }
        report::aside(&format!(
            "\n{}\nThe whole plan is in {}.",
            open.iter().copied().map(outline).collect::<String>(),
            root.join(PLAN_FILE).display()
        ));
        let answer = match is_yes {
            false if is_attended() => ask("Build it? [y]es, [n]ot now, or say what to change:").await,
            false => None,
            true => Some("yes".into()),
        };
        // The user may have edited the file meanwhile.
        *papers = Papers::read(root).map_err(Fault::into_usage)?;
        match answer.filter(|answer| !is_one_of(answer, NO)).as_deref() {
            None => return Ok(false),
            Some("") => {}
            Some(answer) if is_one_of(answer, YES) => {
                let all = papers.product.iter().flat_map(|product| &product.slices);
                all.for_each(|slice| _ = papers.progress.slices.entry(slice.id.clone()).or_insert(Stage::Approved));
                papers.save_progress()?;
            }
            Some(words) => draft(setup, builder, papers, words).await?,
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
